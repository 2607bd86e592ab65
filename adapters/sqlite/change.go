package sqlite

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

type batch = sqlstore.Batch[*table]

// Delete deletes one row after another, each by its rowid or primary key.
func (s *session) Delete(ctx context.Context, batches []*batch) ([]sqlstore.Effect, error) {
	seen := newObserved()
	for _, b := range batches {
		t := b.Table
		for _, key := range b.Keys {
			if err := s.watch(ctx, seen, t, "DELETE "+t.From+t.compare("="), t.locked[key].handle); err != nil {
				return nil, err
			}
			seen.deleted[t.name]--
		}
	}
	s.deleted = batches
	return s.effects(ctx, seen), nil
}

func (s *session) Update(ctx context.Context, t *table, old *adapters.Record, assignments []sqlstore.Assignment) ([]sqlstore.Effect, error) {
	var values row
	for _, a := range assignments {
		value, err := t.assigned(old.Key, a)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	seen, set := newObserved(), sqlstore.Join(assignments, ", ", func(a sqlstore.Assignment) string { return a.Column.SQL + " = ?" })
	err := s.watch(ctx, seen, t, "UPDATE "+quote(t.name)+" SET "+set+t.compare("="), append(values, t.locked[old.Key].handle...))
	if t.fullText() && seen.deleted[t.name] > 0 {
		seen.deleted[t.name]-- // do not count this delete: a full-text table updates a row by deleting and inserting it
	}
	return s.effects(ctx, seen), err
}

func (s *session) Holds(ctx context.Context, t *table, key string, a sqlstore.Assignment) (bool, error) {
	rows, err := s.fetch(ctx, t, key, true)
	if len(rows) == 0 {
		return false, err
	}
	now := t.value(rows[0].values, a.Column)
	asked, err := t.assigned(key, a)
	return (now == nil) == (asked == nil) && bytes.Equal(valueText(now), valueText(asked)), err
}

// assigned returns an assignment's value, in the type that the locked row's value has.
func (t *table) assigned(key string, a sqlstore.Assignment) (any, error) {
	old := t.value(t.locked[key].values, a.Column)
	switch _, isText := old.(string); {
	case a.Field != nil:
		return storedAs(old, *a.Field), nil
	case a.Vector == nil:
		return nil, nil
	case !isText:
		return sqlstore.Pack(a.Vector.Values), nil
	}
	list, err := json.Marshal(a.Vector.Values)
	if err != nil {
		return nil, sqlstore.Refuse("the new vector for %s is not finite; check the embedder", a.Column.Name)
	}
	return string(list), nil
}

func storedAs(old any, f adapters.Field) any {
	switch old.(type) {
	case []byte:
		return append([]byte{}, f.Value...)
	case nil:
		if f.Kind == adapters.Binary {
			return append([]byte{}, f.Value...)
		}
	case int64, float64:
		if n, err := strconv.ParseInt(string(f.Value), 10, 64); err == nil {
			return n
		} else if x, err := strconv.ParseFloat(string(f.Value), 64); err == nil {
			return x
		}
	}
	return string(f.Value)
}
