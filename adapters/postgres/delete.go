package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/effects"
	"unrecall/adapters/internal/result"
)

// batch is the rows of one table that are to go.
type batch struct {
	table *table
	keys  []string
	rows  map[string][]adapters.Record // it may have more than the keys
}

// Delete deletes rows in one transaction, and keeps only the deletes that did what they said.
func (s *Store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	var results map[string]adapters.Result
	err := s.inTable(ctx, writing, collection, func(tx *session, t *table) (err error) {
		var b batch
		switch b, results, err = tx.prepare(ctx, t, keys, guard); {
		case err != nil || b.keys == nil:
			return err
		case t.kind == "m":
			return tx.refresh(ctx, b, results)
		}
		return tx.narrow(ctx, b, results)
	})
	if err != nil {
		return nil, err
	}
	return result.InOrder(keys, results), nil
}

// prepare locks rows, and returns those that may go, and a result for each that exists.
func (s *session) prepare(ctx context.Context, t *table, keys []string, guard adapters.Guard) (batch, map[string]adapters.Result, error) {
	l, err := s.lock(ctx, t.layout(false), keys)
	if err != nil {
		return batch{}, nil, err
	}
	b, results := batch{table: t, rows: l.rows}, map[string]adapters.Result{}
	for _, key := range keys {
		if _, seen := results[key]; seen || l.rows[key] == nil {
			continue
		}
		if results[key] = t.admit(l, key, guard); results[key].Outcome == adapters.Done {
			b.keys = append(b.keys, key)
		}
	}
	return b, results, nil
}

// locked are rows as they were reread for a change.
type locked struct {
	rows map[string][]adapters.Record
	// unlocked says, of those that could not be locked, what stands in the way.
	unlocked map[string]adapters.Result
}

// lock rereads rows for a change. It passes over those that another transaction has locked.
func (s *session) lock(ctx context.Context, l *layout, keys []string) (locked, error) {
	t, held := l.table, locked{rows: map[string][]adapters.Record{}, unlocked: map[string]adapters.Result{}}
	obstacle, err := s.obstacle(ctx, t)
	if err == nil && obstacle == "" && t.kind != "m" {
		obstacle, err = s.attempt(ctx, t, func() (string, error) {
			rows, err := s.fetch(ctx, l, keys, " FOR UPDATE SKIP LOCKED")
			if cannotLock(err) {
				return "the rows of " + t.name + " cannot be locked, as with a view that groups them, Citus's shards or TimescaleDB's compressed chunks; `starter doctor` says what to do", nil
			}
			maps.Copy(held.rows, rows)
			return "", err
		})
		obstacle = cmp.Or(obstacle, inUse)
	}
	if t.unique { // otherwise one key may have several rows, and all must be locked
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return held.rows[key] != nil })
	}
	if err != nil || len(keys) == 0 {
		return held, err
	}
	rest, err := s.fetch(ctx, l, keys, "")
	var why adapters.Result
	for key, rows := range rest {
		if len(rows) > len(held.rows[key]) && err == nil {
			if why.Outcome == 0 {
				why, err = s.outcome(ctx, t, obstacle)
			}
			held.rows[key], held.unlocked[key] = rows, why
		}
	}
	return held, err
}

// admit returns Done if the rows at one key may be changed. Rows with one digest are one record.
func (t *table) admit(l locked, key string, guard adapters.Guard) adapters.Result {
	switch rows := l.rows[key]; {
	case len(rows) == 0:
		return adapters.Result{Outcome: adapters.Absent}
	case len(rows) > 1 && t.key != nil:
		return result.Refused(t.badKey().Hint)
	case !guard(&rows[0]):
		return adapters.Result{Outcome: adapters.Changed}
	}
	return cmp.Or(l.unlocked[key], adapters.Result{Outcome: adapters.Done})
}

// narrow halves a batch that cannot go until only the keys at fault are left. It keeps their order,
// so children that are given first go first.
func (s *session) narrow(ctx context.Context, b batch, results map[string]adapters.Result) error {
	reason, err := s.attempt(ctx, b.table, func() (string, error) { return s.remove(ctx, b) })
	switch {
	case err != nil || reason == "":
		return err
	case len(b.keys) == 1:
		results[b.keys[0]], err = s.outcome(ctx, b.table, reason)
		return err
	}
	half := len(b.keys) / 2
	if err := s.narrow(ctx, batch{b.table, b.keys[:half], b.rows}, results); err != nil {
		return err
	}
	return s.narrow(ctx, batch{b.table, b.keys[half:], b.rows}, results)
}

func (b batch) records() (rows []adapters.Record) {
	for _, key := range b.keys {
		rows = append(rows, b.rows[key]...)
	}
	return rows
}

func (b batch) from(args *params) string { return b.table.from() + " AND " + b.table.at(b.keys, args) }

// remove deletes rows in one statement, and returns a reason if that has to be undone.
func (s *session) remove(ctx context.Context, batches ...batch) (string, error) {
	var args params
	var tables []*table
	var others []string
	sql := "DELETE " + batches[0].from(&args)
	for i, b := range batches {
		if tables = append(tables, b.table); i > 0 {
			others = append(others, fmt.Sprintf(`"$%d" AS (DELETE %s)`, i, b.from(&args)))
		}
	}
	if others != nil {
		sql = "WITH " + strings.Join(others, ", ") + " " + sql
	}
	count, seen, err := s.watch(ctx, sql, args, tables...)
	if err != nil {
		return "", err
	}
	for _, b := range batches {
		t, args, want := b.table, params{}, 0
		left, err := s.exists(ctx, "SELECT "+b.from(&args), args)
		if err != nil {
			return "", err
		}
		for _, other := range batches {
			if holds(t.tree, other.table.tree[0].OID) {
				want += len(other.records())
			}
		}
		deleted := seen.on(t).Deleted
		if !seen.counted { // then nothing reacts to the statement, or there would have been an obstacle
			if deleted = want; others == nil {
				deleted = count
			}
		}
		switch {
		case left || deleted < want:
			return "a trigger or rule on " + t.name + " keeps the row instead of deleting it; let this role's deletes through, or list the table behind the view", nil
		case deleted > want:
			return effects.TakesOwn(t.name), nil
		}
	}
	for _, b := range batches {
		if reason, err := s.unlink(ctx, b.table, b.records()); reason != "" || err != nil {
			return reason, err
		}
	}
	return s.judge(ctx, seen, func() (erased []string) {
		for _, b := range batches {
			erased = append(erased, b.table.excerpts(b.records())...)
		}
		return erased
	})
}

// refresh is all that can be done to a materialized view.
func (s *session) refresh(ctx context.Context, b batch, results map[string]adapters.Result) error {
	t := b.table
	// It holds no other lock yet, and a view that is read all the time is never free at once.
	if _, err := s.exec(ctx, "SET LOCAL lock_timeout = 200", nil); err != nil {
		return err
	}
	if _, err := s.exec(ctx, "REFRESH MATERIALIZED VIEW "+t.sql, nil); err != nil {
		return err
	}
	left, err := s.fetch(ctx, t.layout(false), b.keys, "")
	for _, key := range b.keys {
		if left[key] != nil {
			results[key] = result.Refused("the materialized view " + t.name + " still has the row after a refresh; list the tables that it reads, so that they are erased first")
		}
	}
	return err
}
