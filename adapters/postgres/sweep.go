package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

const (
	smallestSweep = 8 << 20 // bytes
	firstWindow   = 8       // pages
	largestWindow = 8192
)

// swept is a sweep's checkpoint: all rows before Page that were visible in a snapshot with this Horizon have been
// visited.
type swept struct {
	Page           int
	Horizon, Files string
}

// sweep reads a table in the order of its disk pages, which is several times faster than following an index of random
// keys. It uses one snapshot throughout, because an update can move a row to any page.
func (s *Store) sweep(ctx context.Context, t *table, bounds sqlstore.Span, scan adapters.Scan) error {
	w := sweeper{table: t, bounds: bounds, scan: scan, largest: largestWindow}
	for {
		err := s.Transact(ctx, snapshot, t.Name, func(tx *session) error { return w.run(ctx, tx) })
		if !w.overran || w.window == 1 || !sqlstore.TimedOut(ctx, err) {
			return err
		}
		w.largest = max(1, w.window/4) // the statement timed out after some rows, so read fewer pages at a time
	}
}

type sweeper struct {
	table           *table
	bounds          sqlstore.Span
	scan            adapters.Scan
	window, largest int
	overran         bool // a statement failed after it had returned some rows
}

func (w *sweeper) run(ctx context.Context, tx *session) error {
	t, l := w.table, w.table.Layout(false)
	w.overran = false
	// Lock the table before taking the snapshot. If ALTER TABLE rewrote it after the snapshot, it would look empty.
	if _, err := tx.exec(ctx, "LOCK "+t.sql+" IN ACCESS SHARE MODE", nil); err != nil {
		return err
	}
	stored, err := tx.storage(ctx, t)
	if err != nil {
		return err
	}
	var earlier swept
	if json.Unmarshal(w.bounds.Swept, &earlier) != nil || earlier.Files != stored.Files {
		earlier = swept{}
	}
	visit := l.Visitor(w.scan.Visit)
	w.window = min(firstWindow, w.largest)
	for page := 0; ; {
		var args params
		end := page + w.window
		sql := l.Select() + t.within(w.bounds, w.scan.Owners, &args) + fmt.Sprintf(" AND t.ctid >= '(%d,0)'", page)
		if page < earlier.Page {
			// In the pages that an earlier attempt has read, look only at rows that were written since then.
			sql += " AND age(t.xmin) <= age(" + args.add(earlier.Horizon) + "::xid)"
			end = min(end, earlier.Page)
		}
		last := end >= stored.Pages && page >= earlier.Page
		if !last {
			sql += fmt.Sprintf(" AND t.ctid < '(%d,0)'", end)
		}
		began := time.Now()
		_, err := tx.stream(ctx, sql, args, l.Formats, func(values [][]byte) error {
			err := visit(values)
			w.overran = err == nil
			return err
		})
		if err != nil || last {
			return err
		}
		w.overran, w.window, page = false, min(w.largest, tx.store.NextPage(w.window, time.Since(began))), end
		if page > earlier.Page {
			w.bounds.Swept, _ = json.Marshal(swept{Page: page, Horizon: stored.Horizon, Files: stored.Files}) // it always encodes
		}
		if w.scan.Checkpoint != nil {
			if err := w.scan.Checkpoint(w.bounds.String()); err != nil {
				return sqlstore.FromCaller(err)
			}
		}
	}
}
