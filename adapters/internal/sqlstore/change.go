package sqlstore

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// Batch is the rows of one table that were reread for a change.
type Batch[T Described] struct {
	Table T
	// Keys are those that may be changed, in the caller's order, and Rows holds their rows.
	// Session.Delete may take a key out, if it also sets that key's result.
	Keys []string
	Rows Rows
	// Results has the outcome for each key that exists. It is Done for Keys.
	Results map[string]adapters.Result
}

// Records returns the rows at the batch's keys.
func (b *Batch[T]) Records() []adapters.Record {
	return slices.Concat(Map(b.Keys, func(key string) []adapters.Record { return b.Rows[key] })...)
}

// prepare locks the rows at these keys, and asks the guard about each.
func (s *Store[S, T]) prepare(ctx context.Context, tx S, t T, keys []string, guard adapters.Guard, withVectors bool) (*Batch[T], error) {
	locked, obstacle := tx.Lock(ctx, t, keys, withVectors)
	if _, refused := errors.AsType[Refusal](obstacle); obstacle != nil && !refused {
		return nil, obstacle
	}
	// Lock returns no row that is absent or that someone else has locked. Read those keys without a lock, to tell the two apart. Without a
	// unique index, read every key, because Lock may have returned only some of a key's rows.
	var all Rows
	if rest := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return t.Core().Unique && locked[key] != nil }); len(rest) > 0 {
		var err error
		if all, err = tx.Fetch(ctx, t, rest, withVectors); err != nil {
			return nil, err
		}
	}
	b := &Batch[T]{Table: t, Rows: locked, Results: map[string]adapters.Result{}}
	for _, key := range keys {
		rows, unlocked := locked[key], len(all[key]) > len(locked[key])
		if unlocked {
			rows = all[key]
		}
		switch _, seen := b.Results[key]; {
		case seen || rows == nil:
		case len(rows) > 1 && t.Core().Key != nil: // refuse a key that matches several rows; a keyless table may have identical rows
			b.Results[key] = result.Refused(t.Core().BadKey().Hint)
		case !guard(&rows[0]):
			b.Results[key] = adapters.Result{Outcome: adapters.Changed}
		case unlocked:
			if obstacle == nil {
				obstacle = tx.Explain(ctx, t, t.Core().Busy(""))
			}
			refusal, ok := errors.AsType[Refusal](obstacle)
			if !ok {
				return nil, obstacle
			}
			b.Results[key] = adapters.Result(refusal)
		default:
			b.Keys, b.Results[key] = append(b.Keys, key), adapters.Result{Outcome: adapters.Done}
		}
	}
	return b, nil
}

// finish commits a change that gave no error. Otherwise it returns the refusal, or the error if a retry might help.
func (s *Store[S, T]) finish(ctx context.Context, tx S, t T, err error) (adapters.Result, error) {
	if err == nil {
		err = tx.Commit(ctx)
	}
	if _, explained := errors.AsType[*adapters.Fault](err); err != nil && !explained {
		err = tx.Explain(ctx, t, err)
	}
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return adapters.Result(refusal), nil
	}
	return adapters.Result{Outcome: adapters.Done}, err
}

// Delete deletes rows in short transactions, and commits only the deletes that did exactly what was asked.
func (s *Store[S, T]) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	results := map[string]adapters.Result{}
	for batch := range slices.Chunk(keys, BatchSize) {
		if err := s.deleteOrHalve(ctx, collection, batch, guard, results); err != nil {
			return nil, err
		}
	}
	return result.InOrder(keys, results), nil
}

// deleteOrHalve deletes a batch. If the batch is refused, it retries each half in order, to find the keys that cause
// the refusal. Each attempt is a new transaction and not a savepoint, because a SQLite trigger can roll back past a
// savepoint, and a deferred foreign key is checked only at commit.
func (s *Store[S, T]) deleteOrHalve(ctx context.Context, collection string, keys []string, guard adapters.Guard, results map[string]adapters.Result) error {
	var refused []string
	err := s.InTable(ctx, Writing, collection, func(tx S, t T) error {
		b, err := s.prepare(ctx, tx, t, keys, guard, false)
		if err != nil {
			return err
		}
		if b.Keys != nil {
			outcome, err := s.finish(ctx, tx, t, s.remove(ctx, tx, b))
			if err != nil {
				return err
			}
			for _, key := range b.Keys {
				if b.Results[key] = outcome; outcome.Outcome != adapters.Done && len(b.Keys) > 1 {
					refused = b.Keys
					delete(b.Results, key)
				}
			}
		}
		maps.Copy(results, b.Results)
		return nil
	})
	if err != nil || refused == nil {
		return err
	}
	if err := s.deleteOrHalve(ctx, collection, refused[:len(refused)/2], guard, results); err != nil {
		return err
	}
	return s.deleteOrHalve(ctx, collection, refused[len(refused)/2:], guard, results)
}

// DeleteTogether deletes rows of several tables in one transaction, with their foreign keys checked at its end.
func (s *Store[S, T]) DeleteTogether(ctx context.Context, keys map[string][]string, guard func(string, *adapters.Record) bool) (adapters.Result, error) {
	outcome := adapters.Result{Outcome: adapters.Done}
	err := s.Transact(ctx, WritingCycle, "the tables of a cycle", func(tx S) (err error) {
		var batches []*Batch[T]
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			err := s.withTable(ctx, tx, name, func(tx S, t T) error {
				b, err := s.prepare(ctx, tx, t, keys[name], func(r *adapters.Record) bool { return guard(name, r) }, false)
				if err != nil {
					return err
				}
				for _, key := range slices.Backward(keys[name]) {
					if r, found := b.Results[key]; found && r.Outcome != adapters.Done {
						outcome = r
					}
				}
				if b.Keys != nil {
					batches = append(batches, b)
				}
				return nil
			})
			if err != nil || outcome.Outcome != adapters.Done {
				return err
			}
		}
		if batches != nil {
			outcome, err = s.finish(ctx, tx, batches[0].Table, s.remove(ctx, tx, batches...))
		}
		return err
	})
	if err != nil {
		return adapters.Result{}, err
	}
	return outcome, nil
}

// remove deletes the batches' rows, and returns a Refusal if that has to be rolled back.
func (s *Store[S, T]) remove(ctx context.Context, tx S, batches ...*Batch[T]) error {
	effects, err := tx.Delete(ctx, batches)
	if err != nil {
		return err
	}
	for _, b := range batches {
		t := b.Table.Core()
		left, err := tx.Fetch(ctx, b.Table, b.Keys, false)
		switch extra := extraDeletes(effects, t); {
		case err != nil:
			return err
		case extra < 0 || slices.ContainsFunc(b.Keys, func(key string) bool { return left[key] != nil }):
			return Refuse("a trigger or rule on %s keeps the row instead of deleting it; let Unrecall's deletes through, or list the table behind the view", t.Name)
		case extra > 0:
			return TakesOwn(t.Name)
		}
	}
	return judge(effects, func() []string {
		return slices.Concat(Map(batches, func(b *Batch[T]) []string { return b.Table.Core().excerpts(b.Records()) })...)
	})
}

// Assignment is a new value for a column: a field, a vector, or null if both are nil.
type Assignment struct {
	Column *Column
	Field  *adapters.Field
	Vector *adapters.Vector
}

// Rewrite updates one row, and rolls the update back if it did less or more than was asked.
func (s *Store[S, T]) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	return s.RewriteTogether(ctx, collection, []adapters.Edit{{Key: key, Guard: guard, Change: change}})
}

// longestHold is how long a batch of rewrites may hold its rows' locks before it gives up, as when a slow trigger runs on each.
const longestHold = 2 * time.Second

// RewriteTogether updates all the rows or none. It locks and checks each row just before its update, since a trigger on
// an earlier row may have changed it.
func (s *Store[S, T]) RewriteTogether(ctx context.Context, collection string, edits []adapters.Edit) (adapters.Result, error) {
	outcome := adapters.Result{Outcome: adapters.Absent}
	err := s.InTable(ctx, Writing, collection, func(tx S, t T) (failure error) {
		for i, began := 0, time.Now(); i < len(edits) && failure == nil; i++ {
			if time.Since(began) > longestHold {
				failure = Refuse("these rewrites would keep the app waiting; make them one by one")
				break
			}
			e := edits[i]
			b, err := s.prepare(ctx, tx, t, []string{e.Key}, e.Guard, true)
			if err != nil {
				return err
			}
			if outcome = result.InOrder([]string{e.Key}, b.Results)[0]; outcome.Outcome != adapters.Done {
				return nil
			}
			failure = s.update(ctx, tx, t, &b.Rows[e.Key][0], e.Change)
		}
		outcome, failure = s.finish(ctx, tx, t, failure)
		return failure
	})
	if err != nil {
		return adapters.Result{}, err
	}
	return outcome, nil
}

// assignments returns a Refusal if the change does not fit the table.
func (t *Table) assignments(change adapters.Change) (all []Assignment, refusal error) {
	add := func(name string, a Assignment) {
		switch a.Column = t.Column(name); {
		case a.Column == nil:
			refusal = Refuse("%s has no column %s; correct the config", t.Name, name)
		case a.Column.Fixed:
			refusal = t.CannotChange(a.Column)
		case slices.ContainsFunc(all, func(earlier Assignment) bool { return earlier.Column == a.Column }):
			refusal = Refuse("the change names the column %s twice; correct the config", name)
		}
		all = append(all, a)
	}
	for _, field := range change.Set {
		add(field.Name, Assignment{Field: &field})
	}
	for _, name := range change.Clear {
		add(name, Assignment{})
	}
	for _, vector := range change.Vectors {
		add(vector.Name, Assignment{Vector: &vector})
	}
	return all, refusal
}

// update changes a row, and returns a Refusal if that has to be rolled back.
func (s *Store[S, T]) update(ctx context.Context, tx S, table T, old *adapters.Record, change adapters.Change) error {
	t := table.Core()
	assignments, err := t.assignments(change)
	if err != nil || assignments == nil {
		return err
	}
	effects, err := tx.Update(ctx, table, old, assignments)
	if err != nil {
		return err
	}
	rows, err := tx.Fetch(ctx, table, []string{old.Key}, true)
	if err != nil {
		return err
	} else if len(rows[old.Key]) != 1 || extraDeletes(effects, t) > 0 {
		return Refuse("a trigger, rule or conflict clause adds or removes rows on an update, so the change would reach other rows of %s; let Unrecall's updates through", t.Name)
	}
	// A trigger may adjust a new value, but it may not keep the old one.
	for _, a := range assignments {
		if !sameValue(old, &rows[old.Key][0], a.Column.Name) {
			continue
		}
		if asked, err := tx.Holds(ctx, table, old.Key, a); err != nil {
			return err
		} else if !asked {
			return Refuse("a trigger, rule or conflict clause on %s keeps the old value of %s; let Unrecall's updates through, or delete the record instead", t.Name, a.Column.Name)
		}
	}
	return judge(effects, func() []string { return removedFrom(t.excerpts([]adapters.Record{*old}), t.excerpts(rows[old.Key])) })
}

// sameValue reports whether a field or a vector is the same in two records.
func sameValue(a, b *adapters.Record, name string) bool {
	if x, y := a.Field(name), b.Field(name); x != nil || y != nil {
		return x != nil && y != nil && bytes.Equal(x.Value, y.Value)
	}
	vector := func(r *adapters.Record) []float32 {
		if i := slices.IndexFunc(r.Vectors, func(v adapters.Vector) bool { return v.Name == name }); i >= 0 {
			return r.Vectors[i].Values
		}
		return nil
	}
	return slices.Equal(vector(a), vector(b))
}
