package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// Query streams the rows of one SELECT, with the same kinds of field as a table's.
func (s *Store) Query(ctx context.Context, query string, visit func(*adapters.Record) error) error {
	query = strings.TrimRight(query, "; \t\r\n")
	return s.Transact(ctx, reading, "the directory query", func(tx *session) error {
		bounded, cancel := context.WithTimeout(ctx, tx.limit)
		defer cancel()
		statement, err := tx.conn.PgConn().Prepare(bounded, "", "SELECT * FROM (\n"+query+"\n) t", nil)
		// No row has been read yet, so the server's message can quote only the query, and is safe to show.
		if bad, ok := errors.AsType[*pgconn.PgError](err); ok && strings.HasPrefix(bad.Code, "42") && bad.Code != "42501" {
			return adapters.Faultf(fault(err, "").Code, err, "the directory query is not a valid SELECT: %s; correct it", bad.Message)
		} else if err != nil {
			return err
		}
		oids, aliases := make([]uint32, len(statement.Fields)), make([]string, len(statement.Fields))
		for i, field := range statement.Fields {
			oids[i], aliases[i] = field.DataTypeOID, fmt.Sprint("c", i)
		}
		types, err := tx.types(ctx, oids)
		if err != nil {
			return err
		}
		var l sqlstore.Layout
		for i, field := range statement.Fields {
			c := newColumn(types[i].Type, field.Name, "t."+aliases[i])
			l.AddField(c, c.Whole)
		}
		return tx.cursor(ctx, l.Select()+"FROM (\n"+query+"\n) t("+strings.Join(aliases, ", ")+")", nil, &l, visit)
	})
}
