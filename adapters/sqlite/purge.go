package sqlite

import (
	"context"
	"os"
	"path/filepath"

	"unrecall/adapters"
)

// PurgeSteps rewrites the whole file. Unrecall's own deletes zero their bytes, but the app's earlier edits may have
// left old text.
func (s *Store) PurgeSteps(_ context.Context, changes adapters.Changes) ([]adapters.PurgeStep, error) {
	info, err := os.Stat(s.path)
	if err != nil {
		return nil, adapters.Faultf(adapters.Unreachable, err, "the SQLite file cannot be opened; check that the worker's machine has it at that path, and may read it")
	}
	return []adapters.PurgeStep{
		{ID: "indexes", What: "the full-text indexes and the statistics", Lock: "writes wait", Run: func(ctx context.Context) error {
			return s.TidyMembers(ctx, "the file", changes.Collections)
		}},
		// VACUUM needs twice the file's size: once for a copy, and once for the log.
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
	// VACUUM also removes a journal file that the app keeps for reuse, because this connection deletes its journal on
	// commit.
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
