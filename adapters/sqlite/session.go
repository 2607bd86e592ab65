package sqlite

import (
	"context"
	"database/sql"
	"fmt"

	codes "modernc.org/sqlite/lib"

	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/sqlstore"
)

// session is one connection, and its transaction.
type session struct {
	store *Store
	conn  *sql.Conn
	list  names.List
	mode  sqlstore.Mode
	// deleted are the batches that this transaction has deleted.
	deleted []*batch
	// schema holds the relations, by their names in lower case, as of a version of the schema.
	schema  map[string]relation
	version string
	// copies are the full-text tables that the config excludes from the search, but that store their own copy of the
	// indexed text. Erased text could survive in them, so they are checked after a change.
	copies []string
}

const reading, writing = sqlstore.Reading, sqlstore.Writing

// held keeps one session per mode between calls. It is stored in a context, with the Store as the key.
type held map[sqlstore.Mode]*session

// Hold lets consecutive calls with the returned context share connections. A new connection parses the whole schema,
// which is slow with thousands of tables.
func (s *Store) Hold(ctx context.Context) (context.Context, func()) {
	sessions := held{}
	return context.WithValue(ctx, s, sessions), func() {
		for _, tx := range sessions {
			_ = tx.conn.Close() // it has no transaction open
		}
	}
}

func (s *Store) begin(ctx context.Context, mode sqlstore.Mode) (*session, error) {
	sessions, _ := ctx.Value(s).(held)
	tx := sessions[mode]
	if delete(sessions, mode); tx == nil {
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return nil, err
		}
		tx = &session{store: s, conn: conn, list: s.List, mode: mode}
	}
	begin := "PRAGMA query_only = 1; BEGIN"
	if mode != reading {
		// Wait for the write lock at the start, while we hold no lock. The commit waits only briefly, since waiting
		// there would block the app's new readers.
		begin = fmt.Sprintf("PRAGMA busy_timeout = %d; BEGIN IMMEDIATE; PRAGMA busy_timeout = 100; PRAGMA defer_foreign_keys = %t",
			min(s.Timeout, longestWait).Milliseconds(), mode == sqlstore.WritingCycle)
	}
	if err := tx.exec(ctx, begin); err != nil {
		_ = tx.conn.Close() // the first error is the one that matters
		return nil, err
	}
	return tx, nil
}

func (s *session) Commit(ctx context.Context) error {
	if s.mode == sqlstore.WritingCycle {
		if err := s.checkOrphans(ctx); err != nil {
			return err
		}
	}
	return s.exec(ctx, "COMMIT")
}

func (s *session) Close(ctx context.Context) {
	// Roll back, and keep the connection for reuse. The SAVEPOINT opens a transaction, because ROLLBACK would fail after a commit.
	if sessions, _ := ctx.Value(s.store).(held); sessions != nil && sessions[s.mode] == nil && s.exec(ctx, "SAVEPOINT last; ROLLBACK") == nil {
		sessions[s.mode], s.deleted = s, nil
	} else {
		_ = s.conn.Close() // closing rolls back
	}
}

func (s *session) exec(ctx context.Context, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, s.store.Timeout)
	defer cancel()
	_, err := s.conn.ExecContext(ctx, statement, args...)
	return err
}

// Mark returns a fixed text. SQLite has one writer at a time, so AwaitWriters needs no point in time.
func (s *Store) Mark(context.Context) (string, error) { return "now", nil }

// AwaitWriters takes the write lock and releases it, which proves that no other writer is active.
func (s *Store) AwaitWriters(ctx context.Context, _ string) error {
	err := s.Transact(ctx, writing, "the file", func(*session) error { return nil })
	if code(err)&0xff == codes.SQLITE_READONLY {
		return nil // ignore a read-only file here; a later delete reports it
	}
	return err
}
