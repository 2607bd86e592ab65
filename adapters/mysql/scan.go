package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// smallestRange is the size in bytes below which a range is not worth finding. Tests lower it.
var smallestRange int64 = 64 << 20

// Split cuts a table at evenly spaced keys.
func (s *Store) Split(ctx context.Context, collection string, n int) ([]string, error) {
	ranges := []string{""}
	err := s.InTable(ctx, sqlstore.Reading, collection, func(tx *session, t *table) error {
		if n = min(n, int(t.bytes/smallestRange)); !t.pageable || n < 2 {
			return nil
		}
		// The server has to count its way to each cut, so a step is kept short enough to end well within the timeout.
		const longestStep = 2_000_000
		var cuts [][]string
		var passed sqlstore.Span
		for len(cuts) < n-1 {
			rows, err := tx.rows(ctx, fmt.Sprintf("SELECT %s %s ORDER BY %s LIMIT 1 OFFSET %d",
				sqlstore.Join(t.Key, ", ", func(c *column) string { return c.KeyText }), t.within(passed), t.KeyList(), min(t.rows/int64(n), longestStep)))
			if err != nil {
				return err
			} else if rows == nil {
				break
			}
			cuts, passed.After = append(cuts, rows[0]), rows[0]
		}
		ranges = t.Ranges(cuts)
		return nil
	})
	return ranges, err
}

// Scan streams a table in pages along its key. Without an index to page by, it uses one statement, which reads from one snapshot.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	var paged *table
	var filter string
	err := s.InTable(ctx, sqlstore.Reading, collection, func(tx *session, t *table) error {
		having := t.Filter(scan.Having, holdsAny)
		if filter = cmp.Or(having, t.Filter(t.Owners(scan.Owners), holdsAny)); t.pageable && having == "" {
			paged = t
			return nil
		}
		if err := t.CheckKey(ctx, tx.Exists); err != nil {
			return err
		}
		l := t.Layout(false)
		return tx.stream(ctx, l.Select()+t.From+filter, nil, l.Visitor(scan.Visit))
	})
	if err != nil || paged == nil {
		return err
	}
	span, err := paged.ParseSpan(cmp.Or(scan.Resume, scan.Range))
	if err != nil {
		return err
	}
	l := paged.Layout(false)
	return s.ScanByKey(ctx, l, span, scan, func(tx *session, span sqlstore.Span, size int, row func([][]byte) error) error {
		return tx.stream(ctx, fmt.Sprintf("%s%s%s ORDER BY %s LIMIT %d", l.Select(), paged.within(span), filter, paged.KeyList(), size), nil, row)
	})
}

// within is the FROM and WHERE clauses for the rows in a span.
func (t *table) within(span sqlstore.Span) string {
	// MySQL would not use the index for (a, b) > (1, 2), so that is written as a > 1 OR a = 1 AND (b > 2).
	compare := func(parts []string, operator, lastOperator string) string {
		if parts == nil {
			return ""
		}
		last := len(parts) - 1
		condition := t.Key[last].SQL + lastOperator + operand(t.Key[last], parts[last])
		for i, c := range slices.Backward(t.Key[:last]) {
			condition = fmt.Sprintf("%s%s%s OR %[1]s = %[3]s AND (%s)", c.SQL, operator, operand(c, parts[i]), condition)
		}
		return " AND (" + condition + ")"
	}
	return t.From + compare(span.After, " > ", " > ") + compare(span.Through, " < ", " <= ")
}

// holdsAny returns a condition that keeps at least the rows whose column has one of the values. The value "" also
// matches NULL.
func holdsAny(c *column, steps, values []string) string {
	if len(steps) > 0 || c.Kind == adapters.JSON || !slices.Contains([]string{numbers, texts, uuids}, c.Category) {
		return ""
	}
	condition := c.SQL + " IN (NULL" + sqlstore.Join(values, "", func(value string) string { return ", " + operand(c, value) }) + ")"
	if slices.Contains(values, "") {
		condition += " OR " + c.SQL + " IS NULL"
	}
	if c.Category == texts { // the column may hold a JSON list of owners, so also return every such list
		condition += " OR " + c.SQL + " LIKE '[%'"
	}
	return condition
}

// Query streams the rows of one SELECT.
func (s *Store) Query(ctx context.Context, query string, visit func(*adapters.Record) error) error {
	return s.Transact(ctx, sqlstore.Reading, "the directory query", func(tx *session) error {
		var l sqlstore.Layout
		describe := func(columns []*sql.ColumnType) {
			for _, c := range columns {
				l.AddField(newColumn(c.Name(), strings.TrimPrefix(strings.ToLower(c.DatabaseTypeName()), "unsigned "), ""), "")
			}
		}
		err := tx.stream(ctx, "SELECT * FROM (\n"+strings.TrimRight(query, "; \t\r\n")+"\n) t", describe, l.Visitor(func(r *adapters.Record) error {
			// MariaDB returns JSON as plain text, so mark text that is a JSON array as JSON
			for i, f := range r.Fields {
				if f.Kind == adapters.Text && len(f.Value) > 0 && f.Value[0] == '[' && json.Valid(f.Value) {
					r.Fields[i].Kind = adapters.JSON
				}
			}
			return visit(r)
		}))
		if is(err, 1064) {
			return adapters.Faultf(adapters.Failed, err, "the directory query is not a valid SELECT; try it in the mysql client, and write texts in single quotes")
		}
		return err
	})
}
