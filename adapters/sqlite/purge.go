package sqlite

import (
	"context"
	"os"
	"path/filepath"

	"unrecall/adapters"
)

// PurgeSteps writes the whole file afresh. Unrecall's own deletes leave zeros, but the app's earlier ones and its edits may not have.
func (s *Store) PurgeSteps(_ context.Context, changes adapters.Changes) ([]adapters.PurgeStep, error) {
	info, err := os.Stat(s.path)
	if err != nil {
		return nil, adapters.Faultf(adapters.Unreachable, err, "the SQLite file cannot be opened; check that the worker's machine has it at that path, and may read it")
	}
	return []adapters.PurgeStep{
		{ID: "indexes", What: "the full-text indexes and the statistics", Lock: "writes wait", Run: func(ctx context.Context) error {
			return s.TidyMembers(ctx, "the file", changes.Collections)
		}},
		// VACUUM makes a copy, and then writes that through the log.
		{ID: "file", What: "the file and its log", Lock: "writes wait, and without a write-ahead log reads too", Bytes: 2 * info.Size(), Dir: filepath.Dir(s.path), Run: s.vacuum},
	}, nil
}

func (s *Store) vacuum(ctx context.Context) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return s.Fault(err, "the file")
	}
	defer conn.Close()
	var busy, pages, written int
	// A journal that the app keeps for reuse goes with it, since this connection deletes its own.
	if _, err = conn.ExecContext(ctx, "PRAGMA busy_timeout = 1000; VACUUM"); err == nil {
		err = conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &written)
	}
	switch {
	case err != nil:
		return s.Fault(err, "the file")
	case busy != 0:
		return adapters.Faultf(adapters.Timeout, nil, "a reader of the SQLite file still needs its old pages; end that transaction, and purge again")
	}
	return nil
}
