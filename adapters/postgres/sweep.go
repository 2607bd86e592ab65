package postgres

import (
	"context"
	"fmt"
	"time"

	"unrecall/adapters"
)

const (
	smallestSweep = 8 << 20 // bytes
	firstWindow   = 8       // pages
	largestWindow = 8192
)

// swept says that every row which lay before Page, in a snapshot with this Horizon, has been visited.
type swept struct {
	Page           int
	Horizon, Files string
}

// sweep reads a table in the order of its pages, which is several times as fast as following an
// index of random keys. An update moves a row to any page, so one snapshot serves the whole sweep.
func (s *Store) sweep(ctx context.Context, t *table, bounds span, scan adapters.Scan) error {
	w := sweeper{table: t, bounds: bounds, scan: scan, largest: largestWindow}
	for {
		err := s.transact(ctx, snapshot, t.name, func(tx *session) error { return w.run(ctx, tx) })
		if !w.overran || w.window == 1 || !timedOut(ctx, err) {
			return err
		}
		w.largest = max(1, w.window/4) // slow, but not stuck
	}
}

type sweeper struct {
	table           *table
	bounds          span
	scan            adapters.Scan
	window, largest int
	overran         bool // a statement failed while it was giving rows
}

func (w *sweeper) run(ctx context.Context, tx *session) error {
	t, l := w.table, w.table.layout(false)
	w.overran = false
	// Before the snapshot: to an older one, a table that ALTER TABLE has rewritten looks empty.
	if _, err := tx.exec(ctx, "LOCK "+t.sql+" IN ACCESS SHARE MODE", nil); err != nil {
		return err
	}
	stored, err := tx.storage(ctx, t)
	if err != nil {
		return err
	}
	var earlier swept
	if w.bounds.Swept != nil && w.bounds.Swept.Files == stored.Files {
		earlier = *w.bounds.Swept
	}
	w.window = min(firstWindow, w.largest)
	for page := 0; ; {
		var args params
		end := page + w.window
		sql := l.selection() + t.from() + t.ownedBy(w.scan.Owners, &args) +
			t.compare(">", w.bounds.After, &args) + t.compare("<=", w.bounds.Through, &args) + fmt.Sprintf(" AND t.ctid >= '(%d,0)'", page)
		if page < earlier.Page {
			// Of the pages already swept, only rows written since can have been missed.
			sql += " AND age(t.xmin) <= age(" + args.add(earlier.Horizon) + "::xid)"
			end = min(end, earlier.Page)
		}
		last := end >= stored.Pages && page >= earlier.Page
		if !last {
			sql += fmt.Sprintf(" AND t.ctid < '(%d,0)'", end)
		}
		began := time.Now()
		_, err := tx.stream(ctx, sql, args, l.formats, func(values [][]byte) error {
			err := l.visit(values, w.scan.Visit)
			w.overran = err == nil
			return err
		})
		if err != nil || last {
			return err
		}
		w.overran, w.window, page = false, min(w.largest, nextPage(w.window, time.Since(began), tx.options.Timeout)), end
		if page > earlier.Page {
			w.bounds.Swept = &swept{Page: page, Horizon: stored.Horizon, Files: stored.Files}
		}
		if w.scan.Checkpoint != nil {
			if err := w.scan.Checkpoint(w.bounds.String()); err != nil {
				return fromCaller(err)
			}
		}
	}
}
