package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// session is one transaction.
type session struct {
	store *Store
	conn  *sql.Conn
	mode  sqlstore.Mode
	// mariaDB is false for MySQL. foldsNames is true if the server ignores case in table names.
	mariaDB, foldsNames bool
	// user is the account, as a GRANT statement names it, and grants are the rows of SHOW GRANTS.
	user   string
	grants [][]string
}

var errReplica = adapters.Faultf(adapters.Denied, nil, "the MySQL server is read-only or a replica, which may lack the latest rows; give the primary's address as the url")

// begin starts a transaction. It checks the server every time, since a proxy or a failover can switch servers at any
// moment.
func (s *Store) begin(ctx context.Context, mode sqlstore.Mode) (_ *session, err error) {
	connecting, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	tx := &session{store: s, mode: mode}
	if tx.conn, err = s.db.Conn(connecting); err != nil {
		return nil, err
	}
	start := "START TRANSACTION"
	if mode == sqlstore.Reading {
		start += " READ ONLY"
	}
	if err = tx.checkServer(ctx); err == nil {
		// With READ COMMITTED, InnoDB locks only rows and not the gaps between them, so the app's inserts are not
		// blocked.
		_, err = tx.exec(ctx, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", start)
	}
	if err != nil {
		tx.Close(ctx)
		return nil, err
	}
	return tx, nil
}

func (s *session) checkServer(ctx context.Context) error {
	rows, err := s.rows(ctx, "SELECT VERSION(), @@lower_case_table_names, CURRENT_USER(), @@read_only IN ('0', 'OFF') AND NOT @@innodb_read_only")
	if err != nil {
		return err
	}
	server := rows[0]
	at := strings.LastIndex(server[2], "@")
	s.mariaDB, s.foldsNames, s.user = strings.Contains(server[0], "MariaDB"), server[1] != "0", backquote(server[2][:at])+"@"+backquote(server[2][at+1:])
	if s.grants, err = s.rows(ctx, "SHOW GRANTS"); err != nil {
		return err
	}
	// Require these rights on the whole database. With fewer, the catalog would silently leave out tables and columns.
	if !s.granted("SELECT") || !s.granted("PROCESS") {
		return s.lacksRights()
	}
	sources, err := s.rows(ctx, s.choose("SHOW REPLICA STATUS", "SHOW ALL REPLICAS STATUS"))
	if isDenied(err) {
		return s.lacksRights()
	} else if server[3] != "1" || sources != nil && !s.store.allowReplica {
		return errReplica
	}
	return err
}

// choose returns the first text on MySQL, and the second on MariaDB.
func (s *session) choose(forMySQL, forMariaDB string) string {
	if s.mariaDB {
		return forMariaDB
	}
	return forMySQL
}

func (s *session) Commit(ctx context.Context) error {
	_, err := s.exec(ctx, "COMMIT")
	return err
}

func (s *session) Close(ctx context.Context) {
	statements := []string{"ROLLBACK"}
	if s.mode == sqlstore.WritingCycle {
		statements = append(statements, "SET foreign_key_checks = 1")
	}
	if _, err := s.exec(ctx, statements...); err != nil {
		_ = s.conn.Raw(func(any) error { return driver.ErrBadConn }) // this drops the connection, which rolls back
	}
	_ = s.conn.Close() // it fails only if the connection was dropped
}

// exec runs statements in turn, and returns how many rows they changed.
func (s *session) exec(ctx context.Context, statements ...string) (changed int, _ error) {
	for _, statement := range statements {
		bounded, cancel := context.WithTimeout(ctx, s.store.Timeout)
		result, err := s.conn.ExecContext(bounded, statement)
		if cancel(); err != nil {
			return 0, err
		}
		n, _ := result.RowsAffected() // the driver always knows it
		changed += int(n)
	}
	return changed, nil
}

// stream passes each row's values to visit. They are valid until it returns. If start is set, it is first given the columns.
// The timeout applies to the wait for the next few rows, so one statement can stream a table of any size.
func (s *session) stream(ctx context.Context, query string, start func([]*sql.ColumnType), visit func(values [][]byte) error) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(s.store.Timeout, func() { cancel(context.DeadlineExceeded) })
	defer idle.Stop()
	rows, err := s.conn.QueryContext(ctx, query)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	} else if start != nil {
		start(columns)
	}
	values, targets := make([][]byte, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = (*sql.RawBytes)(&values[i])
	}
	for n := 0; rows.Next(); n++ {
		if err := rows.Scan(targets...); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		} else if err := visit(values); err != nil {
			cancel(nil) // otherwise Close would read all the remaining rows
			return err
		}
		if n%16 == 0 { // resetting the timer at every row would slow the scan
			idle.Reset(s.store.Timeout)
		}
	}
	if err := rows.Err(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// rows returns a small result as text. A null becomes "".
func (s *session) rows(ctx context.Context, query string) (all [][]string, err error) {
	err = s.stream(ctx, query, nil, func(values [][]byte) error {
		all = append(all, sqlstore.Map(values, func(value []byte) string { return string(value) }))
		return nil
	})
	return all, err
}

func (s *session) Exists(ctx context.Context, query string) (bool, error) {
	rows, err := s.rows(ctx, query+" LIMIT 1")
	return rows != nil, err
}

var quote = sqlstore.Quote

// backquote writes a name for a statement that a person will run, in any SQL mode.
func backquote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// literal writes a text as SQL. It is in hex, so that nothing in it needs escaping.
func literal(text string) string { return fmt.Sprintf("_utf8mb4 X'%x'", text) }
