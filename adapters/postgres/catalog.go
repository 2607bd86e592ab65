package postgres

import (
	"context"

	"unrecall/adapters"
)

// ownTables is a SQL condition on pg_class c and pg_namespace n. It selects the app's tables, without those of the
// system or of extensions.
const ownTables = `c.relkind IN ('r', 'p', 'm', 'f') AND NOT c.relispartition AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
		AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`

// catalogQuery reads pg_class, because information_schema omits materialized views and tables that the role cannot
// read.
const catalogQuery = `
	SELECT c.oid, n.nspname, c.relname, coalesce(pg_table_is_visible(c.oid), false),
		CASE c.relkind WHEN 'm' THEN 'materialized view' WHEN 'f' THEN 'foreign table' ELSE 'table' END,
		c.reltuples::int8, (` + uniqueKeys + ` LIMIT 1), a.fields, a.vectors
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (
		SELECT array_agg(attname::text ORDER BY attnum) FILTER (WHERE typname <> ALL($1)) AS fields,
			array_agg(attname::text ORDER BY attnum) FILTER (WHERE typname = ANY($1)) AS vectors
		FROM pg_attribute JOIN pg_type y ON y.oid = atttypid WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) a
	WHERE ` + ownTables + `
	ORDER BY n.nspname, c.relname`

// Catalog lists the tables, materialized views and foreign tables outside the system's schemas.
func (s *Store) Catalog(ctx context.Context) ([]adapters.Listing, error) {
	var listings []adapters.Listing
	err := s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		holders, err := tx.holders(ctx)
		if err != nil {
			return err
		}
		keys, err := lookUp[foreignKey](ctx, tx, foreignKeysQuery)
		if err != nil {
			return err
		}
		references := map[uint32][]adapters.Reference{}
		for _, k := range keys {
			references[k.From] = append(references[k.From], adapters.Reference{Fields: k.Fields, To: configName(k.ToSchema, k.ToName), ToFields: k.ToFields})
		}
		relations, err := lookUp[struct {
			OID                  uint32
			Schema, Name         string
			Visible              bool
			Kind                 string
			Records              int64
			Key, Fields, Vectors []string
		}](ctx, tx, catalogQuery, vectorTypes)
		for _, r := range relations {
			listings = append(listings, adapters.Listing{
				Name: configName(r.Schema, r.Name), Kind: r.Kind, Records: r.Records,
				Pattern: holders[r.OID].pattern(), Covered: holders[r.OID].listed || tx.excluded(r.Schema, r.Name, r.Visible),
				Key: r.Key, Fields: r.Fields, Vectors: r.Vectors, References: references[r.OID],
			})
		}
		return err
	})
	return listings, err
}
