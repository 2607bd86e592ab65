package postgres

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/effects"
)

// Rewrite updates one row, and undoes the update if it did not take or did more.
func (s *Store) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	outcome := adapters.Result{Outcome: adapters.Absent}
	err := s.inTable(ctx, writing, collection, func(tx *session, t *table) error {
		held, err := tx.lock(ctx, t.layout(true), []string{key})
		if err != nil {
			return err
		}
		if outcome = t.admit(held, key, guard); outcome.Outcome != adapters.Done {
			return nil
		}
		u := update{table: t}
		reason := u.plan(change)
		if reason == "" && u.columns != nil {
			reason, err = tx.attempt(ctx, t, func() (string, error) { return tx.apply(ctx, &u, &held.rows[key][0]) })
		}
		if err == nil {
			outcome, err = tx.outcome(ctx, t, reason)
		}
		return err
	})
	if err != nil {
		return adapters.Result{}, err
	}
	return outcome, nil
}

// update is a change as SQL: an expression for each column.
type update struct {
	table   *table
	columns []*column
	values  []string
	args    params
}

// plan returns a reason if the change does not fit the table.
func (u *update) plan(change adapters.Change) (reason string) {
	set := func(name string, value func(*column) string) {
		switch c := findColumn(u.table.columns, name); {
		case c == nil:
			reason = u.table.name + " has no column " + name + "; correct the config"
		case c.fixed, c.Base == "_bytea":
			reason = "the column " + name + " of " + u.table.name + " cannot be changed; delete the record instead"
		case slices.Contains(u.columns, c):
			reason = "the change names the column " + name + " twice; correct the config"
		default:
			u.columns, u.values = append(u.columns, c), append(u.values, value(c))
		}
	}
	for _, field := range change.Set {
		set(field.Name, func(c *column) string { return u.encode(c, field.Value) })
	}
	for _, name := range change.Clear {
		set(name, func(c *column) string { return "NULL::" + c.Cast })
	}
	for _, vector := range change.Vectors {
		set(vector.Name, func(c *column) string { return u.args.add(formatVector(c.dataType, vector.Values)) + "::" + c.Cast })
	}
	return reason
}

// encode undoes column.value.
func (u *update) encode(c *column, value []byte) string {
	text := string(value)
	var pairs map[string]*string
	switch {
	case c.Base == "bytea":
		text = `\x` + hex.EncodeToString(value)
	case c.Base == "tsvector":
		return "to_tsvector(" + u.args.add(text) + ")"
	case c.Base == "hstore" && json.Unmarshal(value, &pairs) == nil:
		var list []string
		for name, value := range pairs {
			quoted := "NULL"
			if value != nil {
				quoted = quoteElement(*value)
			}
			list = append(list, quoteElement(name)+"=>"+quoted)
		}
		text = strings.Join(list, ",")
	case c.nested():
		return fmt.Sprintf("(SELECT v FROM json_to_record(json_build_object('v', %s::json)) AS x(v %s))", u.args.add(text), c.Cast)
	}
	return u.args.add(text) + "::" + c.Cast
}

// apply runs the update, and returns a reason if it has to be undone.
func (s *session) apply(ctx context.Context, u *update, old *adapters.Record) (string, error) {
	t := u.table
	var assignments, checks []string
	for i, c := range u.columns {
		assignments = append(assignments, quote(c.name)+" = "+u.values[i])
		checks = append(checks, c.sql+"::text IS NOT DISTINCT FROM ("+u.values[i]+")::text")
	}
	at := " AND " + t.at([]string{old.Key}, &u.args)
	_, seen, err := s.watch(ctx, "UPDATE "+t.sql+" t SET "+strings.Join(assignments, ", ")+" WHERE "+t.scope+at, u.args, t)
	if err != nil {
		return "", err
	}
	rows, err := s.fetch(ctx, t.layout(true), []string{old.Key}, "")
	if err != nil {
		return "", err
	}
	// A row that moves to another partition is deleted and inserted.
	if own := seen.on(t); len(rows[old.Key]) != 1 || own.Deleted > own.Inserted {
		return "a trigger or rule on " + t.name + " adds or removes rows on an update; let this role's updates through", nil
	}
	now := &rows[old.Key][0]

	// A trigger may adjust a new value, but not keep the old one.
	kept := ""
	_, err = s.stream(ctx, "SELECT "+strings.Join(checks, ", ")+" "+t.from()+at, u.args, nil, func(asked [][]byte) error {
		for i, c := range u.columns {
			if string(asked[i]) != "t" && sameValue(old, now, c.name) {
				kept = c.name
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if kept != "" {
		return "a trigger or rule on " + t.name + " keeps the old value of " + kept + "; let this role's updates through", nil
	}
	if reason, err := s.unlink(ctx, t, []adapters.Record{*old}); reason != "" || err != nil {
		return reason, err
	}
	return s.judge(ctx, seen, func() []string {
		return effects.Gone(t.excerpts([]adapters.Record{*old}), t.excerpts(rows[old.Key]))
	})
}

func sameValue(a, b *adapters.Record, name string) bool {
	if x, y := a.Field(name), b.Field(name); x != nil || y != nil {
		return x != nil && y != nil && bytes.Equal(x.Value, y.Value)
	}
	vector := func(r *adapters.Record) []float32 {
		for _, v := range r.Vectors {
			if v.Name == name {
				return v.Values
			}
		}
		return nil
	}
	return slices.Equal(vector(a), vector(b))
}
