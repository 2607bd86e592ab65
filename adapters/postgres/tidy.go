package postgres

import "context"

// Tidy renews the planner's statistics, which hold sample values. If the role may not, Postgres
// only warns, and so does Examine.
func (s *Store) Tidy(ctx context.Context, collection string) error {
	return s.inTable(ctx, writing, collection, func(tx *session, t *table) error {
		for _, m := range t.tree {
			// Partitions are analyzed with their parent.
			if m.Kind == "v" || m.Kind == "f" || t.kind == "p" && !m.Root {
				continue
			}
			if _, err := tx.exec(ctx, "ANALYZE "+quote(m.Schema, m.Name), nil); err != nil {
				return err
			}
		}
		// ANALYZE leaves the statistics of an emptied table as they were. Only Postgres 18 can clear them.
		if able, err := tx.exists(ctx, "SELECT WHERE current_setting('server_version_num')::int >= 180000", nil); !able {
			return err
		}
		_, err := lookUp[struct{ Cleared bool }](ctx, tx, `
			SELECT pg_clear_attribute_stats(s.schemaname::text, s.tablename::text, s.attname::text, s.inherited) IS NOT NULL
			FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			JOIN pg_stats s ON s.schemaname = n.nspname AND s.tablename = c.relname
			WHERE c.oid = ANY($1) AND c.reltuples = 0 AND (c.relkind = 'p' OR NOT s.inherited) AND has_table_privilege(c.oid, 'MAINTAIN')`, t.oids())
		return err
	})
}
