// Package sqlite erases from an SQLite file, which an app may be using at the same time. It is a dialect of sqlstore.
// It may depend on package adapters, its internal packages and modernc.org/sqlite.
package sqlite

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// Store is one SQLite database.
type Store struct {
	sqlstore.Store[*session, *table]
	db   *sql.DB
	path string
}

var _ interface {
	adapters.Store
	adapters.Relational
	adapters.BatchRewriter
	adapters.Querier
	adapters.Tidier
	adapters.Examiner
	adapters.Transactional
	adapters.Purger
} = (*Store)(nil)

// Open checks the options. It does not touch the file, and the store never creates it.
func Open(options adapters.Options) (*Store, error) {
	path := options.URL
	if strings.HasPrefix(path, "file:") || strings.Contains(path, "://") {
		// Reject a URL with parameters, because some of them hide the app's writes or ignore its locks.
		path = ""
		if u, err := url.Parse(options.URL); err == nil && u.Scheme == "file" && u.RawQuery == "" && (u.Host == "" || u.Host == "localhost") {
			relative, _ := url.PathUnescape(u.Opaque) // empty if it is malformed
			path = cmp.Or(u.Path, relative)
		}
	}
	absolute, err := filepath.Abs(path)
	if err != nil || path == "" || path == ":memory:" {
		return nil, adapters.Faultf(adapters.Unsupported, err, "the SQLite URL does not name a file; give a path, or a file: URL without parameters")
	}
	options.Timeout = cmp.Or(options.Timeout, adapters.DefaultTimeout)
	source := url.URL{Scheme: "file", Path: absolute, RawQuery: url.Values{"mode": {"rw"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", min(options.Timeout, longestWait).Milliseconds()), "foreign_keys(1)", "secure_delete(1)",
	}}.Encode()}
	connector, err := sqlite.NewConnector(source.String())
	if err != nil {
		return nil, fault(err, "the file")
	}
	db := sql.OpenDB(connector)
	// Keep no idle connections. An open one would go on reading the old file after a backup is moved into its place.
	db.SetMaxIdleConns(0)
	s := &Store{db: db, path: absolute}
	s.List, s.Timeout, s.Begin, s.Translate = listOf(options), options.Timeout, s.begin, fault
	return s, nil
}

// longestWait bounds a wait for the app's lock, which cannot be cancelled.
const longestWait = 3 * time.Second

// Close releases the store.
func (s *Store) Close() error { return s.db.Close() }

// row holds values as SQLite stores them: nil, int64, float64, string or []byte.
type row []any

func (r row) text(i int) string { return string(valueText(r[i])) }
func (r row) flag(i int) bool   { return r[i] != nil && r[i] != int64(0) }

func (r row) has(text string) bool {
	return slices.ContainsFunc(r, func(value any) bool { return bytes.Contains(valueText(value), []byte(text)) })
}

func (r row) size() (n int) {
	for _, value := range r {
		switch value := value.(type) {
		case string:
			n += len(value)
		case []byte:
			n += len(value)
		}
	}
	return n
}

// query returns a statement's rows and the names of its columns. It stops early once the rows exceed most bytes.
func (s *session) query(ctx context.Context, most int, statement string, args ...any) ([]row, []string, error) {
	ctx, cancel := context.WithTimeout(ctx, s.store.Timeout)
	defer cancel()
	rows, err := s.conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, nil, err
	}
	var all []row
	targets := make([]any, len(columns))
	for most >= 0 && rows.Next() {
		r := make(row, len(columns))
		for i := range r {
			targets[i] = &r[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, nil, err
		}
		all, most = append(all, r), most-r.size()
	}
	return all, columns, rows.Err()
}

func (s *session) rows(ctx context.Context, statement string, args ...any) ([]row, error) {
	rows, _, err := s.query(ctx, math.MaxInt, statement, args...)
	return rows, err
}

func (s *session) Exists(ctx context.Context, query string) (bool, error) {
	rows, err := s.rows(ctx, query+" LIMIT 1")
	return rows != nil, err
}

var quote = sqlstore.Quote

// code returns an error's extended result code, or zero.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return 0
}

// fault explains an error by its code alone, since a trigger's message can quote values.
func fault(err error, subject string) *adapters.Fault {
	switch primary := code(err) & 0xff; {
	case errors.Is(err, context.DeadlineExceeded), primary == codes.SQLITE_INTERRUPT:
		return adapters.Faultf(adapters.Timeout, err, "a statement on %s timed out; raise the timeout", subject)
	case primary == codes.SQLITE_BUSY, primary == codes.SQLITE_LOCKED:
		return adapters.Faultf(adapters.Timeout, err, "another program keeps the SQLite file locked; end its transaction")
	case primary == codes.SQLITE_CANTOPEN:
		return adapters.Faultf(adapters.Unreachable, err, "the SQLite file cannot be opened; check that the worker's machine has it at that path, and may read it")
	case primary == codes.SQLITE_READONLY, primary == codes.SQLITE_PERM:
		return adapters.Faultf(adapters.Denied, err, "the SQLite file cannot be written; let the worker write to it and to its directory")
	case primary == codes.SQLITE_NOTADB, primary == codes.SQLITE_CORRUPT:
		return adapters.Faultf(adapters.Unsupported, err, "the file is encrypted, damaged or not an SQLite database; check the path")
	}
	return adapters.Faultf(adapters.Failed, err, "SQLite answered code %d about %s; check whether its schema needs a function or an extension that only the app loads", code(err), subject)
}
