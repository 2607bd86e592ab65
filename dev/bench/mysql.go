package main

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"unrecall/dev/testenv"
)

// mysql is a table on a MySQL or MariaDB server of the bench's own.
type mysql struct {
	program testenv.Program
	url     string
	db      *sql.DB
}

func openMySQL(flavor string) opener {
	return func(context.Context, map[string]string, string) (store, error) {
		m := &mysql{}
		return m, m.program.Do(func() {
			// The table fits in the server's memory, and a larger redo log makes loading it quicker.
			redoLog := map[string]string{"mysql": "--innodb-redo-log-capacity=1G", "mariadb": "--innodb-log-file-size=1G"}[flavor]
			server := testenv.MySQL(&m.program, flavor, "--innodb-buffer-pool-size=1G", "--skip-log-bin", redoLog)
			m.url, m.db = server.Database(&m.program, "CREATE TABLE memories (id CHAR(36) PRIMARY KEY, customer_id VARCHAR(64) NOT NULL, content TEXT NOT NULL)")
		})
	}
}

func (m *mysql) destination(bool) string {
	// The baseline's connection is not encrypted either.
	return fmt.Sprintf("tables: {kind: mysql, url: %q, collections: [{name: memories, owner: customer_id}]", m.url+"?tls=false")
}

func (m *mysql) load(ctx context.Context, of memories, from, to int) error {
	for ; from < to; from += loadBatch {
		var values []any
		for n := from; n < min(from+loadBatch, to); n++ {
			one := of(n)
			values = append(values, one.id.String(), one.owner, one.text)
		}
		if _, err := m.db.ExecContext(ctx, "INSERT INTO memories VALUES "+strings.Repeat(", (?, ?, ?)", len(values)/3)[1:], values...); err != nil { //nolint:gosec // only placeholders
			return err
		}
	}
	_, err := m.db.ExecContext(ctx, "ANALYZE TABLE memories")
	return err
}

// stream reads the rows with one statement, and does not look at their values.
func (m *mysql) stream(ctx context.Context) (n int, _ error) {
	rows, err := m.db.QueryContext(ctx, "SELECT id, customer_id, content FROM memories")
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for rows.Next() {
		n++
	}
	return n, rows.Err()
}

func (m *mysql) drop(context.Context) error { return m.program.Close() }
