package postgres

import (
	"context"
	"fmt"
	"sync"

	"unrecall/adapters/internal/names"
)

// tinyBytes is the most that a table may take on disk to be read with one statement.
const tinyBytes = 32 << 10

// plain is an ordinary table with no parent and no child.
type plain struct {
	candidate
	OID      uint32
	Reactive bool
	Bytes    int64
	// Shape is a text that changes whenever the table's columns or key do. It is nil if a column has a domain type, whose changes it would miss.
	Shape *string
}

const plainQuery = `
SELECT n.nspname, c.relname, coalesce(pg_table_is_visible(c.oid), false), ` + ownTables + `, c.oid, c.relhastriggers OR c.relhasrules,
	coalesce(pg_relation_size(c.oid), 0) + coalesce(pg_relation_size(c.reltoastrelid), 0),
	(SELECT CASE WHEN bool_and(y.typtype <> 'd') THEN
			array_agg((attnum, attname, atttypid, y.xmin, y.typnamespace::regnamespace, attnotnull, attgenerated, attidentity) ORDER BY attnum)::text END
		FROM pg_attribute, LATERAL (SELECT xmin, typtype, typnamespace FROM pg_type WHERE oid = atttypid OFFSET 0) y
		WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
	|| ARRAY(SELECT (conkey, pg_get_constraintdef(oid)) FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c' ORDER BY oid)::text
	|| ARRAY(SELECT (indkey, indnkeyatts, indisprimary) FROM pg_index
		WHERE indrelid = c.oid AND indisunique AND indisvalid AND indpred IS NULL ORDER BY indexrelid)::text
FROM (SELECT $1::text AS schema, $2::text AS name) l, LATERAL (` + relationQuery + `) found,
	LATERAL (SELECT * FROM pg_class WHERE oid = found.oid OFFSET 0) c,
	LATERAL (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace OFFSET 0) n
WHERE c.relkind = 'r' AND NOT c.relhassubclass AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid OFFSET 0)`

// plainTable describes an ordinary table. It returns nil for any other relation, or if the table does not exist.
func (s *session) plainTable(ctx context.Context, name string) (*plain, error) {
	schema, relation := splitName(name)
	found, err := lookUp[plain](ctx, s, plainQuery, schema, relation)
	if err != nil || len(found) == 0 || found[0].Shape == nil {
		return nil, err
	}
	return &found[0], nil
}

// first returns the name of the first config entry that refers to this table, or "".
func (p *plain) first(entries []names.Entry) string {
	for _, e := range entries {
		if schema, name := splitName(e.Name); name == p.Name && (schema == p.Schema || schema == "" && p.Visible) {
			return e.Name
		}
	}
	return ""
}

// shapes caches table descriptions by their columns and key. An app with a schema per tenant has thousands of identical
// tables, and describing one costs several times as much as reading it.
type shapes struct {
	mu    sync.Mutex
	known map[string]*table
}

func (c *shapes) get(shape string) *table {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.known[shape]
}

func (c *shapes) put(shape string, t *table) {
	const most = 1000
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil || len(c.known) == most {
		c.known = map[string]*table{}
	}
	c.known[shape] = t
}

func (s *session) describePlain(ctx context.Context, p *plain, collection names.Entry) (*table, error) {
	t := newTable(collection, []member{{Root: true, OID: p.OID, Schema: p.Schema, Name: p.Name, Kind: "r", Populated: true, Reactive: p.Reactive}}, "true")
	t.tiny = p.Bytes <= tinyBytes
	shape := fmt.Sprintf("%q %q %s", collection.Key, collection.Vectors, *p.Shape)
	if like := s.store.shapes.get(shape); like != nil {
		t.Columns, t.Key, t.Unique = like.Columns, like.Key, like.Unique
		return t, nil
	}
	if err := s.describeColumns(ctx, t); err != nil {
		return nil, err
	}
	// Cache the description only if the table was not altered while it was being described.
	again, err := s.plainTable(ctx, configName(p.Schema, p.Name))
	if again != nil && again.OID == p.OID && *again.Shape == *p.Shape {
		s.store.shapes.put(shape, t)
	}
	return t, err
}
