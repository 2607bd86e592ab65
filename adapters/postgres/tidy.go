package postgres

import (
	"context"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// tidying records when a table's last successful ANALYZE began. The channel turn is a lock, held while ANALYZE runs.
type tidying struct {
	turn  chan struct{}
	began time.Time
}

// Tidy renews the planner's statistics, which hold sample values. It skips the work if another ANALYZE began after this
// call.
func (s *Store) Tidy(ctx context.Context, collection string) error {
	asked := time.Now()
	known, _ := s.tidyings.LoadOrStore(collection, &tidying{turn: make(chan struct{}, 1)})
	last, _ := known.(*tidying)
	select {
	case last.turn <- struct{}{}:
		defer func() { <-last.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if last.began.After(asked) {
		return nil
	}
	began := time.Now()
	err := s.tidy(ctx, collection)
	if err == nil {
		last.began = began
	}
	return err
}

func (s *Store) tidy(ctx context.Context, collection string) error {
	var stale bool
	err := s.InTable(ctx, maintaining, collection, func(tx *session, t *table) error {
		err := tx.analyze(ctx, t)
		if err == nil {
			stale, err = tx.hasOldSamples(ctx, t)
		}
		if err == nil {
			err = tx.Commit(ctx)
		}
		return err
	})
	if err == nil && stale {
		return adapters.Faultf(adapters.Unsupported, nil, "pg_stats may still show erased values of %s; "+
			"run ANALYZE as its owner, once it has rows, and give the role the right that `starter doctor` prints", s.list.Label(collection))
	}
	return err
}

// mayMaintain is a SQL condition: the role may run ANALYZE and VACUUM on relation c. Each partition needs its own
// right.
const mayMaintain = `(pg_has_role(c.relowner, 'USAGE') OR pg_has_role((SELECT datdba FROM pg_database WHERE datname = current_database()), 'USAGE')
	OR CASE WHEN current_setting('server_version_num')::int >= 170000 THEN has_table_privilege(c.oid, 'MAINTAIN') ELSE false END)`

// hasOldSamples reports whether pg_stats has samples that ANALYZE could not renew. Postgres gives no error in that
// case.
func (s *session) hasOldSamples(ctx context.Context, t *table) (bool, error) {
	found, err := lookUp[struct{ OID uint32 }](ctx, s, `
SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = ANY($1) AND c.relkind IN ('r', 'p', 'm') AND (c.reltuples = 0 OR NOT `+mayMaintain+`)
	AND (c.reltuples > 0 AND NOT has_table_privilege(c.oid, 'SELECT') -- which pg_stats needs, to show them
		OR EXISTS (SELECT FROM pg_stats s WHERE s.schemaname = n.nspname AND s.tablename = c.relname AND (c.relkind = 'p' OR NOT s.inherited)
			AND (most_common_vals IS NOT NULL OR histogram_bounds IS NOT NULL OR most_common_elems IS NOT NULL) OFFSET 0))`, t.oids())
	return len(found) > 0, err
}

// analyzed returns how many tables at the start of t.tree need their own ANALYZE. Partitions are analyzed with their
// parent.
func (t *table) analyzed() int {
	if t.kind == "p" {
		return 1
	}
	return len(t.tree)
}

func (s *session) analyze(ctx context.Context, t *table) error {
	for _, m := range t.tree[:t.analyzed()] {
		if m.Kind == "v" || m.Kind == "f" {
			continue
		}
		if _, err := s.exec(ctx, "ANALYZE "+quote(m.Schema, m.Name), nil); err != nil {
			return err
		}
	}
	// ANALYZE keeps the old statistics of an emptied table, so they must be cleared. Only Postgres 18 and later can do that.
	if able, err := s.exists(ctx, "SELECT WHERE current_setting('server_version_num')::int >= 180000", nil); !able {
		return err
	}
	_, err := lookUp[struct{ Cleared bool }](ctx, s, `
			SELECT pg_clear_attribute_stats(s.schemaname::text, s.tablename::text, s.attname::text, s.inherited) IS NOT NULL
			FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
				LATERAL (SELECT * FROM pg_stats WHERE schemaname = n.nspname AND tablename = c.relname OFFSET 0) s
			WHERE c.oid = ANY($1) AND c.reltuples = 0 AND (c.relkind = 'p' OR NOT s.inherited) AND has_table_privilege(c.oid, 'MAINTAIN')`, t.oids())
	return err
}

// maintenanceGrant returns the statements that would let the role analyze and vacuum these relations, or "" if it
// already may.
func (s *session) maintenanceGrant(ctx context.Context, oids []uint32) (string, error) {
	type grant struct{ Statement string }
	grants, err := lookUp[grant](ctx, s, `
		SELECT format(CASE WHEN current_setting('server_version_num')::int >= 170000 THEN 'GRANT MAINTAIN ON %I.%I TO %I;' ELSE 'ALTER TABLE %I.%I OWNER TO %I;' END,
			n.nspname, c.relname, current_user)
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.oid = ANY($1) AND c.relkind IN ('r', 'p', 'm') AND NOT `+mayMaintain+` ORDER BY c.oid`, oids)
	return sqlstore.Join(grants, " ", func(g grant) string { return g.Statement }), err
}
