package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"unrecall/adapters"
)

const (
	firstPage   = 1000
	largestPage = 256_000
)

// Scan streams a table in pages, each a statement of its own and far shorter than the timeout.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	var keyed *table
	var stored storage
	var few []adapters.Record
	err := s.inTable(ctx, reading, collection, func(tx *session, t *table) (err error) {
		var args params
		l := t.layout(false)
		if wanted := t.having(scan.Having, &args); wanted != "" { // in no order, so that an index can serve
			return tx.cursor(ctx, l.selection()+t.from()+wanted, args, l, scan.Visit)
		}
		if t.unique && t.tiny && scan.Range == "" && scan.Resume == "" {
			if few, err = tx.readFew(ctx, t, scan.Owners); !errors.Is(err, errMany) {
				return err
			}
		}
		if t.unique {
			keyed = t
			stored, err = tx.storage(ctx, t)
			return err
		}
		// With no unique key to page by, only one snapshot can be sure of seeing every row.
		if err := tx.checkKey(ctx, t); err != nil {
			return err
		}
		sql := l.selection() + t.from() + t.ownedBy(scan.Owners, &args)
		return tx.cursor(ctx, sql, args, l, scan.Visit)
	})
	for i := 0; i < len(few) && err == nil; i++ {
		err = scan.Visit(&few[i])
	}
	if err != nil || keyed == nil {
		return err
	}
	bounds, err := keyed.parseSpan(cmp.Or(scan.Resume, scan.Range))
	if err != nil {
		return err
	}
	whole := bounds.After == nil && bounds.Through == nil
	if stored.Sweepable && stored.Bytes >= smallestSweep && (whole || !stored.Ordered) {
		return s.sweep(ctx, keyed, bounds, scan)
	}
	return s.scanByKey(ctx, keyed, span{Key: bounds.Key, After: bounds.After, Through: bounds.Through}, scan)
}

// errMany means that a table holds more than its size on disk suggests, as a compressed or distributed one does.
var errMany = errors.New("the table is not tiny")

// readFew reads a tiny table in the transaction that described it.
func (s *session) readFew(ctx context.Context, t *table, owners []string) (records []adapters.Record, err error) {
	const mostRows, mostBytes = 500, 1 << 20
	var args params
	l, size := t.layout(false), 0
	sql := l.selection() + t.from() + t.ownedBy(owners, &args) + fmt.Sprintf(" ORDER BY %s LIMIT %d", t.keyList(), mostRows)
	_, err = s.stream(ctx, sql, args, l.formats, func(values [][]byte) error {
		for _, value := range values {
			size += len(value)
		}
		if size > mostBytes {
			return nil
		}
		r, err := l.decode(values)
		if err == nil {
			records = append(records, r.Clone())
		}
		return err
	})
	if err == nil && (size > mostBytes || len(records) == mostRows) {
		err = errMany
	}
	if err != nil {
		return nil, err
	}
	return records, nil
}

// scanByKey follows the key's index, in a transaction for each page.
func (s *Store) scanByKey(ctx context.Context, t *table, bounds span, scan adapters.Scan) error {
	l := t.layout(false)
	for size := firstPage; ; {
		var args params
		sql := l.selection() + t.from() + t.ownedBy(scan.Owners, &args) +
			t.compare(">", bounds.After, &args) + t.compare("<=", bounds.Through, &args) +
			fmt.Sprintf(" ORDER BY %s LIMIT %d", t.keyList(), size)
		began, visited, stopped := time.Now(), 0, false
		err := s.transact(ctx, reading, t.name, func(tx *session) error {
			_, err := tx.stream(ctx, sql, args, l.formats, func(values [][]byte) error {
				visited++
				err := l.visit(values, scan.Visit)
				stopped = err != nil
				return err
			})
			return err
		})
		switch {
		case err == nil && visited < size:
			return nil
		case err == nil:
			size = nextPage(size, time.Since(began), s.options.Timeout)
		case !stopped && visited > 0 && timedOut(ctx, err):
			size = max(1, visited/2) // slow, but not stuck
		default:
			return err
		}
		bounds.After = slices.Clone(l.parts)
		if scan.Checkpoint != nil {
			if err := scan.Checkpoint(bounds.String()); err != nil {
				return err
			}
		}
	}
}

// timedOut reports whether a statement ran out of time while the caller has not.
func timedOut(ctx context.Context, err error) bool {
	f, ok := errors.AsType[*adapters.Fault](err)
	return ok && f.Code == adapters.Timeout && ctx.Err() == nil
}

// nextPage sizes a page to take a second, or a tenth of the timeout if that is less.
func nextPage(size int, took, timeout time.Duration) int {
	fit := float64(size) * float64(min(time.Second, timeout/10)) / float64(max(took, 1))
	return max(1, int(min(fit, float64(4*size), largestPage)))
}

func (l *layout) visit(values [][]byte, visit func(*adapters.Record) error) error {
	r, err := l.decode(values)
	if err != nil {
		return err
	}
	return fromCaller(visit(r))
}

// cursor streams a query from one snapshot. The statement timeout applies to each fetch.
func (s *session) cursor(ctx context.Context, sql string, args params, l *layout, visit func(*adapters.Record) error) error {
	if _, err := s.exec(ctx, "DECLARE scan NO SCROLL CURSOR FOR "+sql, args); err != nil {
		return err
	}
	// A fetch is gathered on the server before it is sent, and a large one spills to disk.
	const largestFetch = 8000
	for size := 100; ; {
		began := time.Now()
		n, err := s.stream(ctx, fmt.Sprintf("FETCH %d FROM scan", size), nil, l.formats, func(values [][]byte) error {
			return l.visit(values, visit)
		})
		if err != nil || n < size {
			return err
		}
		size = min(largestFetch, nextPage(size, time.Since(began), s.options.Timeout))
	}
}
