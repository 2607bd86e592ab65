package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// Scan streams a table in pages. Each page is one statement, sized to end well before the timeout.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	var keyed *table
	var stored storage
	var few []adapters.Record
	err := s.InTable(ctx, reading, collection, func(tx *session, t *table) (err error) {
		var args params
		l := t.Layout(false)
		if wanted := t.having(scan.Having, &args); wanted != "" { // no ORDER BY, so that the filter can use an index
			return tx.cursor(ctx, l.Select()+t.From+wanted, args, l, scan.Visit)
		}
		if t.Unique && t.tiny && scan.Range == "" && scan.Resume == "" {
			if few, err = tx.readFew(ctx, t, scan.Owners); !errors.Is(err, errMany) {
				return err
			}
		}
		if t.Unique {
			keyed = t
			stored, err = tx.storage(ctx, t)
			return err
		}
		// Without a unique key to page by, read the whole table from one snapshot, so that no row is missed.
		if err := t.CheckKey(ctx, tx.Exists); err != nil {
			return err
		}
		sql := l.Select() + t.within(sqlstore.Span{}, scan.Owners, &args)
		return tx.cursor(ctx, sql, args, l, scan.Visit)
	})
	for i := 0; i < len(few) && err == nil; i++ {
		err = scan.Visit(&few[i])
	}
	if err != nil || keyed == nil {
		return err
	}
	bounds, err := keyed.ParseSpan(cmp.Or(scan.Resume, scan.Range))
	if err != nil {
		return err
	}
	whole := bounds.After == nil && bounds.Through == nil
	if stored.Sweepable && stored.Bytes >= smallestSweep && (whole || !stored.Ordered) {
		return s.sweep(ctx, keyed, bounds, scan)
	}
	l := keyed.Layout(false)
	return s.ScanByKey(ctx, l, bounds, scan, func(tx *session, span sqlstore.Span, size int, row func([][]byte) error) error {
		var args params
		sql := l.Select() + keyed.within(span, scan.Owners, &args) + fmt.Sprintf(" ORDER BY %s LIMIT %d", keyed.KeyList(), size)
		_, err := tx.stream(ctx, sql, args, l.Formats, row)
		return err
	})
}

// within is the FROM and WHERE clauses for the owners' rows in a span.
func (t *table) within(span sqlstore.Span, owners []string, args *params) string {
	compare := func(operator string, parts []string) string {
		if parts == nil {
			return ""
		}
		values := make([]string, len(parts))
		for i, part := range parts {
			values[i] = args.add(part) + "::" + t.Key[i].Cast
		}
		return fmt.Sprintf(" AND (%s) %s (%s)", t.KeyList(), operator, strings.Join(values, ", "))
	}
	return t.From + t.having(t.Owners(owners), args) + compare(">", span.After) + compare("<=", span.Through)
}

// errMany means that a table has more rows than its size on disk suggests, for example because it is compressed.
var errMany = errors.New("the table is not tiny")

// readFew reads a tiny table in the transaction that described it.
func (s *session) readFew(ctx context.Context, t *table, owners []string) (records []adapters.Record, err error) {
	const mostRows, mostBytes = 500, 1 << 20
	var args params
	l, size := t.Layout(false), 0
	sql := l.Select() + t.within(sqlstore.Span{}, owners, &args) + fmt.Sprintf(" ORDER BY %s LIMIT %d", t.KeyList(), mostRows)
	keep := l.Visitor(func(r *adapters.Record) error {
		records = append(records, r.Clone())
		return nil
	})
	_, err = s.stream(ctx, sql, args, l.Formats, func(values [][]byte) error {
		for _, value := range values {
			size += len(value)
		}
		if size > mostBytes {
			return nil
		}
		return keep(values)
	})
	if err == nil && (size > mostBytes || len(records) == mostRows) {
		err = errMany
	}
	if err != nil {
		return nil, err
	}
	return records, nil
}

// cursor streams a query from one snapshot. The statement timeout applies to each fetch.
func (s *session) cursor(ctx context.Context, sql string, args params, l *sqlstore.Layout, visit func(*adapters.Record) error) error {
	if _, err := s.exec(ctx, "DECLARE scan NO SCROLL CURSOR FOR "+sql, args); err != nil {
		return err
	}
	// Limit the rows of one FETCH, because the server gathers them before it sends them, and too many would spill to disk.
	const largestFetch = 8000
	for size := 100; ; {
		began := time.Now()
		n, err := s.records(ctx, l, fmt.Sprintf("FETCH %d FROM scan", size), nil, visit)
		if err != nil || n < size {
			return err
		}
		size = min(largestFetch, s.store.NextPage(size, time.Since(began)))
	}
}
