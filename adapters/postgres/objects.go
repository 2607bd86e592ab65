package postgres

import (
	"context"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// pointsToObjects is a SQL condition: the column a has the type oid, or a domain such as lo, and so may point to a
// large object.
const pointsToObjects = `a.attnum > 0 AND NOT a.attisdropped AND a.atttypid IN (SELECT oid FROM pg_type WHERE 'oid'::regtype IN (oid, typbasetype))`

// unlink removes the large objects that these rows pointed to before a change, unless another row still points to them.
func (s *session) unlink(ctx context.Context, t *table, rows []adapters.Record) error {
	var objects []string
	for _, c := range t.Columns {
		for i := 0; i < len(rows) && c.Base == "oid"; i++ {
			if f := rows[i].Field(c.Name); f != nil && len(f.Value) > 0 {
				objects = append(objects, string(f.Value))
			}
		}
	}
	if objects == nil {
		return nil
	}
	columns, err := lookUp[struct{ Unused string }](ctx, s, `
		SELECT format('NOT EXISTS (SELECT FROM %s t WHERE t.%I = m.oid)', c.oid::regclass, a.attname)
		FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
		WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't' AND `+pointsToObjects)
	if err != nil {
		return err
	}
	var args params
	conditions := []string{"m.oid = ANY(" + args.list(objects) + "::oid[])"}
	for _, c := range columns {
		conditions = append(conditions, c.Unused)
	}
	_, err = s.exec(ctx, "SELECT lo_unlink(m.oid) FROM pg_largeobject_metadata m WHERE "+strings.Join(conditions, " AND "), args)
	if hasCode(err, "42501") {
		return sqlstore.Refuse("a row of %s points to a large object that the role cannot remove; "+
			"make the role a member of the object's owner, and grant it SELECT on every table with an oid column", t.Name)
	}
	return err
}
