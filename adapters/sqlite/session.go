package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	codes "modernc.org/sqlite/lib"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

// session is one connection. Closing it rolls back whatever was not committed.
type session struct {
	conn    *sql.Conn
	options *adapters.Options
	list    names.List
	// schema holds the relations, by their names in lower case, as of a version of the schema.
	schema  map[string]relation
	version string
	// copies are the excluded full-text tables that hold their own text.
	copies []string
}

const (
	reading = "PRAGMA query_only = 1; BEGIN"
	// It waits for the write lock while it holds none. A commit that waited for the app's readers would keep new ones out, so it soon gives up.
	writing = "PRAGMA busy_timeout = %d; BEGIN IMMEDIATE; PRAGMA busy_timeout = 100"
)

// held keeps sessions between calls, by how their transactions begin. A Store is its key in a context.
type held map[string]*session

// Hold lets calls made one after another with the context share connections. Each new one parses the
// whole schema, which with thousands of tables takes far longer than reading one of them.
func (s *Store) Hold(ctx context.Context) (context.Context, func()) {
	sessions := held{}
	return context.WithValue(ctx, s, sessions), func() {
		for _, tx := range sessions {
			_ = tx.conn.Close() // it has no transaction open
		}
	}
}

// connect runs do in a transaction, and turns what goes wrong into a Fault about subject.
func (s *Store) connect(ctx context.Context, begin, subject string, do func(*session) error) error {
	sessions, _ := ctx.Value(s).(held)
	tx := sessions[begin]
	if delete(sessions, begin); tx == nil {
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return fault(err, subject)
		}
		tx = &session{conn: conn, options: &s.options, list: s.list}
	}
	defer func() {
		if sessions[begin] != tx {
			_ = tx.conn.Close()
		}
	}()
	err := tx.exec(ctx, strings.Replace(begin, "%d", fmt.Sprint(min(s.options.Timeout, longestWait).Milliseconds()), 1))
	if err == nil {
		err = do(tx)
	}
	if err != nil {
		return fault(err, subject)
	}
	// ROLLBACK would fail after a commit; after a savepoint there is always something to roll back.
	if sessions != nil && tx.exec(ctx, "SAVEPOINT last; ROLLBACK") == nil {
		sessions[begin] = tx
	}
	return nil
}

// inTable runs do on a collection as it is defined at this moment. For an optional collection that
// does not exist, it does nothing.
func (s *Store) inTable(ctx context.Context, begin, collection string, do func(*session, *table) error) error {
	return s.connect(ctx, begin, s.list.Label(collection), func(tx *session) error {
		t, err := tx.describe(ctx, collection)
		if err != nil || t == nil {
			return err
		}
		return do(tx, t)
	})
}

func (s *session) exec(ctx context.Context, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	_, err := s.conn.ExecContext(ctx, statement, args...)
	return err
}

// Mark needs to stand for nothing, since there is one writer at a time.
func (s *Store) Mark(context.Context) (string, error) { return "now", nil }

// AwaitWriters takes the write lock, and gives it back.
func (s *Store) AwaitWriters(ctx context.Context, _ string) error {
	err := s.connect(ctx, writing, "the file", func(*session) error { return nil })
	if code(err)&0xff == codes.SQLITE_READONLY {
		return nil // a delete will say so, if one is needed
	}
	return err
}
