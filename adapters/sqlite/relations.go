package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// foreignKeys spells tables and columns as they were created, whatever the REFERENCES clause says.
// It leaves out a key that leads to no column, which SQLite allows.
func (s *session) foreignKeys(ctx context.Context) ([]adapters.ForeignKey, error) {
	schema, err := s.relations(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.rows(ctx, `SELECT k.seq, m.name, k."table", k.on_delete, k."from",
			(SELECT c.Name FROM pragma_table_xinfo(k."table") c WHERE iif(k."to" IS NULL, c.pk = k.seq + 1, c.Name = k."to" COLLATE NOCASE))
		FROM sqlite_schema m, pragma_foreign_key_list(m.name) k WHERE m.type = 'table' ORDER BY m.name, k.id, k.seq`)
	actions := map[string]adapters.OnDelete{"CASCADE": adapters.Cascade, "SET NULL": adapters.SetNull, "SET DEFAULT": adapters.SetNull}
	var keys []adapters.ForeignKey
	for _, r := range rows {
		if !r.flag(0) {
			keys = append(keys, adapters.ForeignKey{From: r.text(1), To: schema[lower(r.text(2))].name, OnDelete: cmp.Or(actions[r.text(3)], adapters.Restrict)})
		}
		fk := &keys[len(keys)-1]
		fk.Fields, fk.ToFields = append(fk.Fields, r.text(4)), append(fk.ToFields, r.text(5))
	}
	return slices.DeleteFunc(keys, func(fk adapters.ForeignKey) bool { return slices.Contains(fk.ToFields, "") }), err
}

// referrers returns the foreign keys that can stop a delete from the table.
func referrers(keys []adapters.ForeignKey, table string) []adapters.ForeignKey {
	return slices.DeleteFunc(slices.Clone(keys), func(fk adapters.ForeignKey) bool { return fk.To != table || fk.OnDelete == adapters.SetNull })
}

// Schema reads the foreign keys and triggers of the listed tables.
func (s *Store) Schema(ctx context.Context) (schema adapters.Schema, err error) {
	err = s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		keys, err := tx.foreignKeys(ctx)
		if err != nil {
			return err
		}
		triggered, err := tx.rows(ctx, "SELECT DISTINCT tbl_name FROM sqlite_schema WHERE type = 'trigger'")
		schema = sqlstore.SchemaOf(s.List, keys, sqlstore.Map(triggered, func(r row) string { return r.text(0) }))
		return err
	})
	return schema, err
}

func (s *session) Referred(ctx context.Context, t *table, keys []string, fk adapters.ForeignKey) (sqlstore.Rows, error) {
	var handles row
	var tuples []string
	_, err := s.fetchEach(ctx, t, keys, false, func(r *stored) { handles, tuples = append(handles, r.handle...), append(tuples, t.parameters()) })
	if _, exists := t.schema[lower(sqlstore.Child(fk))]; err != nil || handles == nil || !exists {
		return nil, err
	}
	// Each column is qualified, or SQLite would read an unknown name as a string.
	// The unary plus lets the parent's type and collation decide, as in SQLite's own check.
	rows, err := s.read(ctx, t, false, fmt.Sprintf(" WHERE (%s) IN (VALUES %s) AND (%s) IN (SELECT %s FROM %s AS referring)", strings.Join(t.handle, ", "), strings.Join(tuples, ", "),
		sqlstore.ColumnList(quote(t.name)+".", fk.ToFields), sqlstore.ColumnList("+referring.", fk.Fields), quote(sqlstore.Child(fk))), handles...)
	found := sqlstore.Rows{}
	for _, r := range rows {
		found[r.Key] = append(found[r.Key], r.Record)
	}
	return found, err
}

// checkOrphans returns a Refusal if a row still refers to a deleted row. SQLite's own deferred check only keeps a
// count, so deleting an old orphan would hide a new one.
func (s *session) checkOrphans(ctx context.Context) error {
	keys, err := s.foreignKeys(ctx)
	for _, b := range s.deleted {
		t := b.Table
		for _, fk := range referrers(keys, t.name) {
			for _, key := range b.Keys {
				values := sqlstore.Map(fk.ToFields, func(name string) any { return t.value(t.locked[key].values, t.Column(name)) })
				rows, err := s.rows(ctx, fmt.Sprintf("SELECT 1 FROM %s AS referring WHERE (%s) = (?%s) LIMIT 1",
					quote(fk.From), sqlstore.ColumnList("referring.", fk.Fields), strings.Repeat(", ?", len(values)-1)), values...)
				if err != nil || rows != nil {
					return cmp.Or(err, sqlstore.Breaks("a foreign key of "+s.list.Label(fk.From)))
				}
			}
		}
	}
	return err
}
