package postgres

import (
	"context"
	"slices"

	"unrecall/adapters"
)

// deletion is one call of Delete.
type deletion struct {
	*session
	table   *table
	rows    map[string][]adapters.Record
	results map[string]adapters.Result
}

func refused(reason string) adapters.Result {
	return adapters.Result{Outcome: adapters.Refused, Reason: reason}
}

// Delete deletes rows in one transaction, and keeps only the deletes that did what they said.
func (s *Store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	outcomes := map[string]adapters.Result{}
	err := s.inTable(ctx, writing, collection, func(tx *session, t *table) error {
		d := &deletion{session: tx, table: t, results: outcomes}
		return d.run(ctx, keys, guard)
	})
	if err != nil {
		return nil, err
	}
	results := make([]adapters.Result, len(keys))
	for i, key := range keys {
		if results[i] = outcomes[key]; results[i].Outcome == 0 {
			results[i].Outcome = adapters.Absent
		} else if results[i].Outcome == adapters.Done {
			delete(outcomes, key) // a key given twice counts once
		}
	}
	return results, nil
}

func (d *deletion) run(ctx context.Context, keys []string, guard adapters.Guard) error {
	rows, obstacle, err := d.lock(ctx, d.table.layout(false), keys)
	if err != nil {
		return err
	}
	d.rows = rows
	var accepted []string
	for _, key := range keys {
		if _, seen := d.results[key]; seen || rows[key] == nil {
			continue
		}
		if d.results[key] = d.table.admit(rows[key], guard, obstacle); d.results[key].Outcome == adapters.Done {
			accepted = append(accepted, key)
		}
	}
	switch {
	case accepted == nil:
		return nil
	case d.table.kind == "m":
		return d.refresh(ctx, accepted)
	}
	return d.narrow(ctx, accepted)
}

// lock rereads rows for a change. If none can be made, it reads them unlocked and says why.
func (s *session) lock(ctx context.Context, l *layout, keys []string) (rows map[string][]adapters.Record, obstacle string, err error) {
	t := l.table
	if obstacle, err = s.obstacle(ctx, t); err != nil {
		return nil, "", err
	}
	if obstacle == "" && t.kind != "m" {
		// In key order, so that two cases cannot deadlock.
		obstacle, err = s.attempt(ctx, t, func() (string, error) {
			rows, err = s.fetch(ctx, l, keys, " ORDER BY "+t.keyList()+" FOR UPDATE")
			return "", err
		})
		if err != nil || obstacle == "" {
			return rows, "", err
		}
	}
	rows, err = s.fetch(ctx, l, keys, "")
	return rows, obstacle, err
}

// admit returns Done if the rows at one key may be changed. Rows with one digest are one record.
func (t *table) admit(rows []adapters.Record, guard adapters.Guard, obstacle string) adapters.Result {
	switch {
	case len(rows) == 0:
		return adapters.Result{Outcome: adapters.Absent}
	case len(rows) > 1 && t.key != nil:
		return refused(t.badKey().Hint)
	case !guard(&rows[0]):
		return adapters.Result{Outcome: adapters.Changed}
	case obstacle != "":
		return refused(obstacle)
	}
	return adapters.Result{Outcome: adapters.Done}
}

// narrow halves a batch that cannot go until only the keys at fault are left.
func (d *deletion) narrow(ctx context.Context, keys []string) error {
	reason, err := d.attempt(ctx, d.table, func() (string, error) { return d.remove(ctx, keys) })
	switch {
	case err != nil || reason == "":
		return err
	case len(keys) == 1:
		d.results[keys[0]] = refused(reason)
		return nil
	}
	if err := d.narrow(ctx, keys[:len(keys)/2]); err != nil {
		return err
	}
	return d.narrow(ctx, keys[len(keys)/2:])
}

// remove deletes rows, and returns a reason if that has to be undone.
func (d *deletion) remove(ctx context.Context, keys []string) (string, error) {
	t := d.table
	var rows []adapters.Record
	for _, key := range keys {
		rows = append(rows, d.rows[key]...)
	}
	var args params
	where := t.from() + " AND " + t.at(keys, &args)
	count, effects, err := d.watch(ctx, t, "DELETE "+where, args)
	if err != nil {
		return "", err
	}
	left, err := d.exists(ctx, "SELECT "+where, args)
	if err != nil {
		return "", err
	}
	own := effects.own()
	if !effects.counted {
		own.Deleted = count
	}
	switch {
	case left || own.Deleted < len(rows):
		return "a trigger or rule on " + t.name + " keeps the row instead of deleting it; let this role's deletes through, or list the table behind the view", nil
	case own.Deleted > len(rows):
		return "the delete would take other rows of " + t.name + " with it; erase or detach them first, or make the foreign key ON DELETE SET NULL", nil
	}
	return d.judge(ctx, effects, func() []string { return t.excerpts(rows) })
}

// refresh is all that can be done to a materialized view.
func (d *deletion) refresh(ctx context.Context, keys []string) error {
	t := d.table
	if _, err := d.exec(ctx, "REFRESH MATERIALIZED VIEW "+t.sql, nil); err != nil {
		return err
	}
	left, err := d.fetch(ctx, t.layout(false), keys, "")
	for key := range left {
		if slices.Contains(keys, key) {
			d.results[key] = refused("the materialized view " + t.name + " still has the row after a refresh; list the tables that it reads, so that they are erased first")
		}
	}
	return err
}
