package memory

import (
	"context"
	"maps"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
	"unrecall/adapters/internal/sqlstore"
)

// address identifies a row.
type address struct {
	table *table
	key   string
}

func (db *DB) foreignKeys() (all []adapters.ForeignKey) {
	for _, name := range slices.Sorted(maps.Keys(db.tables)) {
		all = append(all, db.tables[name].ForeignKeys...)
	}
	return all
}

// matching returns the rows whose columns hold these values. Nothing matches a null.
func (t *table) matching(columns, values []string) (found []address) {
	for key, row := range t.rows {
		if values != nil && slices.Equal(row.values(columns), values) {
			found = append(found, address{t, key})
		}
	}
	return found
}

func (db *DB) referrers(fk adapters.ForeignKey, to Row) []address {
	return db.tables[fk.From].matching(fk.Fields, to.values(fk.ToFields))
}

func broken(table string) string {
	return "a foreign key of " + table + " would be broken"
}

// write stores a row. It returns "" on success, and otherwise the reason for refusing.
func (db *DB) write(t *table, row Row, vectors []adapters.Vector) string {
	if reason := t.misfit(row); reason != "" {
		return reason
	}
	key := t.key(row)
	for _, fk := range db.foreignKeys() {
		if values := row.values(fk.Fields); fk.From == t.Name && values != nil {
			itself := fk.To == t.Name && slices.Equal(values, row.values(fk.ToFields))
			if !itself && db.tables[fk.To].matching(fk.ToFields, values) == nil {
				return broken(t.Name)
			}
		}
		if old := t.rows[key]; fk.To == t.Name && !slices.Equal(old.values(fk.ToFields), row.values(fk.ToFields)) && db.referrers(fk, old) != nil {
			return broken(t.Name)
		}
	}
	t.rows[key], t.vectors[key] = row, vectors
	return ""
}

// remove deletes rows like one SQL statement, or returns the reason for refusing. A cascade may reach only allowed
// tables.
func (db *DB) remove(rows []address, allowed func(table string) bool, label func(table string) string) string {
	type tie struct {
		fk   adapters.ForeignKey
		from address
	}
	var ties []tie
	for i := 0; i < len(rows); i++ {
		for _, fk := range db.foreignKeys() {
			if fk.To != rows[i].table.Name {
				continue
			}
			for _, from := range db.referrers(fk, rows[i].table.rows[rows[i].key]) {
				if fk.OnDelete == adapters.Cascade && allowed(fk.From) && !slices.Contains(rows, from) {
					rows = append(rows, from)
				}
				ties = append(ties, tie{fk, from})
			}
		}
	}
	ties = slices.DeleteFunc(ties, func(t tie) bool { return slices.Contains(rows, t.from) })
	for _, t := range ties {
		switch {
		case t.fk.OnDelete == adapters.Cascade:
			return "the change would also delete rows of " + label(t.fk.From)
		case t.fk.OnDelete == adapters.Restrict, slices.ContainsFunc(t.fk.Fields, func(name string) bool { return t.from.table.column(name).Required }):
			return broken(label(t.fk.From))
		}
	}
	for _, t := range ties {
		row := maps.Clone(t.from.table.rows[t.from.key])
		maps.DeleteFunc(row, func(name, _ string) bool { return slices.Contains(t.fk.Fields, name) })
		t.from.table.rows[t.from.key] = row
	}
	for _, a := range rows {
		delete(a.table.rows, a.key)
		delete(a.table.vectors, a.key)
	}
	return ""
}

func (s *source) remove(rows ...address) string {
	return s.db.remove(rows, s.list.Excluded, s.list.Label)
}

// Schema gives the foreign keys from or to a listed table. There are no triggers.
func (s *source) Schema(ctx context.Context) (schema adapters.Schema, err error) {
	err = s.locked(ctx, func() error {
		schema = sqlstore.SchemaOf(s.list, s.db.foreignKeys(), nil)
		return nil
	})
	return schema, err
}

// Referenced returns the keys to which a row refers.
func (s *source) Referenced(ctx context.Context, fk adapters.ForeignKey, keys []string) (found []string, err error) {
	fk.From = sqlstore.Child(fk)
	err = s.inTable(ctx, sqlstore.Parent(fk), func(t *table) error {
		found = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return s.db.tables[fk.From] == nil || s.db.referrers(fk, t.rows[key]) == nil })
		return nil
	})
	return found, err
}

// DeleteTogether deletes all of the records or none.
func (s *source) DeleteTogether(ctx context.Context, keys map[string][]string, guard func(string, *adapters.Record) bool) (outcome adapters.Result, err error) {
	err = s.locked(ctx, func() error {
		var rows []address
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			t, err := s.table(name)
			if err != nil {
				return err
			}
			for _, key := range keys[name] {
				if t.rows[key] == nil {
					continue
				}
				if !guard(name, t.record(key, false)) {
					outcome.Outcome = adapters.Changed
					return nil
				}
				rows = append(rows, address{t, key})
			}
		}
		outcome = result.Of(s.remove(rows...))
		return nil
	})
	return outcome, err
}
