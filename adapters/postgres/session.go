package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// session is one transaction. Each statement has a deadline, in case the server stops answering.
type session struct {
	store  *Store
	list   listing
	leased *pgxpool.Conn
	conn   *pgx.Conn
	mode   sqlstore.Mode
	limit  time.Duration
	// pooled is true behind a pooler, where the next transaction may not find a statement that this one prepares.
	pooled bool
	// counting is false where track_counts is off.
	counting bool
}

func (s *Store) begin(ctx context.Context, mode sqlstore.Mode) (_ *session, err error) {
	tx := &session{store: s, list: s.list, mode: mode, limit: s.Timeout + grace}
	ctx, cancel := context.WithTimeout(ctx, tx.limit)
	defer cancel()
	if tx.leased, err = s.pool.Acquire(ctx); err != nil {
		return nil, err
	}
	tx.conn = tx.leased.Conn()
	results, err := tx.conn.PgConn().Exec(ctx, begins[mode]+fmt.Sprintf(settings, max(1, s.Timeout.Milliseconds()))).ReadAll()
	if err == nil {
		server := results[slices.IndexFunc(results, func(r *pgconn.Result) bool { return len(r.Rows) > 0 })].Rows[0]
		tx.counting = string(server[3]) == "t"
		switch tx.pooled = string(server[2]) != fmt.Sprint(tx.conn.PgConn().PID()); {
		case string(server[0]) == "t":
			err = errStandby
		case string(server[1]) != "t":
			err = errTooOld
		default:
			return tx, nil
		}
	}
	tx.Close(ctx)
	return nil, err
}

func (s *session) Commit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	tag, err := s.conn.Exec(ctx, "COMMIT")
	if err == nil && tag.String() == "ROLLBACK" {
		return pgx.ErrTxCommitRollback
	}
	return err
}

func (s *session) Close(ctx context.Context) {
	defer s.leased.Release() // this also ends an open transaction, because Release then closes the connection
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if s.mode == reading || s.mode == snapshot {
		_ = s.Commit(ctx) // commit a read-only transaction, because monitoring would count a rollback as a failure
	} else if s.conn.PgConn().TxStatus() != 'I' {
		_, _ = s.conn.Exec(ctx, "ROLLBACK") // on failure the connection is closed, which also rolls back
	}
}

// params are a statement's parameters, all in text form.
type params [][]byte

// add returns the placeholder of a new text parameter.
func (p *params) add(value string) string {
	*p = append(*p, append([]byte{}, value...)) // copy into a non-nil slice, because nil would be sent as NULL
	return fmt.Sprintf("$%d::text", len(*p))
}

// list returns the placeholder of a new text[] parameter.
func (p *params) list(values []string) string {
	return p.add("{"+sqlstore.Join(values, ",", quoteElement)+"}") + "[]"
}

var elementEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// quoteElement quotes a string inside the text form of an array or an hstore.
func quoteElement(s string) string { return `"` + elementEscaper.Replace(s) + `"` }

func quote(parts ...string) string { return pgx.Identifier(parts).Sanitize() }

// stream runs a statement and returns how many rows it returned or changed. For speed it skips pgx's decoding, so the
// values point into the connection's buffer and are valid only until row returns.
func (s *session) stream(ctx context.Context, sql string, args params, formats []int16, row func(values [][]byte) error) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	reader := s.conn.PgConn().ExecParams(ctx, sql, args, nil, nil, formats)
	for reader.NextRow() {
		if err := row(reader.Values()); err != nil {
			// Close reads all the remaining rows. If that takes long, cancel it, since a new connection is cheaper.
			defer time.AfterFunc(100*time.Millisecond, cancel).Stop()
			_, _ = reader.Close() // the first error is the one that matters
			return 0, err
		}
	}
	tag, err := reader.Close()
	return int(tag.RowsAffected()), err
}

func (s *session) exec(ctx context.Context, sql string, args params) (int, error) {
	return s.stream(ctx, sql, args, nil, func([][]byte) error { return nil })
}

func (s *session) exists(ctx context.Context, sql string, args params) (bool, error) {
	n, err := s.exec(ctx, sql+" LIMIT 1", args)
	return n > 0, err
}

func (s *session) Exists(ctx context.Context, query string) (bool, error) {
	return s.exists(ctx, query, nil)
}

// records streams the records of a statement that starts with l.Select().
func (s *session) records(ctx context.Context, l *sqlstore.Layout, sql string, args params, visit func(*adapters.Record) error) (int, error) {
	return s.stream(ctx, sql, args, l.Formats, l.Visitor(visit))
}

// lookUp runs a query on the system catalogs, and fills one T's fields, in order, from each row.
func lookUp[T any](ctx context.Context, s *session, sql string, args ...any) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	if s.pooled {
		args = append([]any{pgx.QueryExecModeCacheDescribe}, args...)
	}
	rows, err := s.conn.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}
