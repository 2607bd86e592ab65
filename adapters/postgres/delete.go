package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters/internal/result"
	"unrecall/adapters/internal/sqlstore"
)

type batch = sqlstore.Batch[*table]

// Delete uses one statement for all batches, because Postgres checks foreign keys only at the end of a statement.
func (s *session) Delete(ctx context.Context, batches []*batch) ([]sqlstore.Effect, error) {
	if batches[0].Table.Derived {
		return nil, s.refresh(ctx, batches[0])
	}
	var args params
	statements := sqlstore.Map(batches, func(b *batch) string { return "DELETE " + b.Table.From + " AND " + b.Table.at(b.Keys, &args) })
	sql, others := statements[0], statements[1:]
	for i := range others {
		others[i] = fmt.Sprintf(`"$%d" AS (%s)`, i, others[i])
	}
	if len(others) > 0 {
		sql = "WITH " + strings.Join(others, ", ") + " " + sql
	}
	count, seen, err := s.watch(ctx, sql, args, sqlstore.Map(batches, func(b *batch) *table { return b.Table })...)
	if err != nil {
		return nil, err
	}
	effects, err := s.sideEffects(ctx, seen)
	for i := 0; i < len(batches) && err == nil; i++ {
		t := batches[i].Table
		extra := seen.on(t).Deleted
		for _, other := range batches {
			if holds(t.tree, other.Table.tree[0].OID) {
				extra -= len(other.Records())
			}
		}
		// With track_counts off, Postgres has no statistics on deleted rows, so use the DELETE's own row count. That is enough, because the
		// function obstacle has checked that no trigger or cascade can run.
		if !s.counting && len(others) == 0 {
			extra += count
		} else if !s.counting {
			extra = 0
		}
		effects, err = append(effects, sqlstore.Effect{Target: &t.Table, ExtraDeletes: extra}), s.unlink(ctx, t, batches[i].Records())
	}
	return effects, err
}

// refresh is the only way to change a materialized view. It refuses the keys that are still there afterwards.
func (s *session) refresh(ctx context.Context, b *batch) error {
	// A database view that the app reads constantly is always locked, so wait a little for its lock. That is safe,
	// since we hold no other lock yet.
	for _, sql := range []string{"SET LOCAL lock_timeout = 200", "REFRESH MATERIALIZED VIEW " + b.Table.sql} {
		if _, err := s.exec(ctx, sql, nil); err != nil {
			return s.store.Fault(err, b.Table.Name)
		}
	}
	left, err := s.Fetch(ctx, b.Table, b.Keys, false)
	b.Keys = slices.DeleteFunc(b.Keys, func(key string) bool {
		if left[key] != nil {
			b.Results[key] = result.Refused("the materialized view " + b.Table.Name + " still has the row after a refresh; list the tables that it reads, so that they are erased first")
		}
		return left[key] != nil
	})
	return err
}
