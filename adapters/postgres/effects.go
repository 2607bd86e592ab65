package postgres

import (
	"context"
	"fmt"
	"slices"

	"unrecall/adapters/internal/sqlstore"
)

// effect is what a statement did to one table, including through triggers, rules and cascades.
type effect struct {
	OID                        uint32
	Schema, Name               string // for a partition, these name its parent
	Visible                    bool
	Deleted, Inserted, Updated int
}

// observed holds the effects of one statement on all tables. The targets are the tables that it was meant to change.
type observed struct {
	targets []*table
	tables  []effect
}

// effectsQuery returns the same counts as pg_stat_xact_user_tables, without that view's slow joins.
const effectsQuery = `
	SELECT c.oid, n.nspname, r.relname, coalesce(pg_table_is_visible(r.oid), false), deleted, inserted, updated
	FROM (SELECT oid, pg_stat_get_xact_tuples_deleted(oid) AS deleted, pg_stat_get_xact_tuples_inserted(oid) AS inserted,
			pg_stat_get_xact_tuples_updated(oid) AS updated
		FROM pg_class WHERE oid >= 16384 AND relkind = 'r' AND relpersistence <> 't') c
	JOIN pg_class r ON r.oid = coalesce(pg_partition_root(c.oid), c.oid)
	JOIN pg_namespace n ON n.oid = r.relnamespace
	WHERE deleted + inserted + updated > 0 ORDER BY c.oid`

// obstacle returns a Refusal if the effects of a change to the table could not be checked.
func (s *session) obstacle(t *table) error {
	if slices.ContainsFunc(t.tree, func(m member) bool { return m.Kind == "f" }) {
		return sqlstore.Refuse("%s has rows on another server, where cascades cannot be seen; make that server a destination of its own", t.Name)
	}
	if !s.counting && !t.Derived && slices.ContainsFunc(t.tree, func(m member) bool { return m.Reactive }) {
		return sqlstore.Refuse("track_counts is off, so what the triggers and cascades of %s do cannot be seen; turn it on", t.Name)
	}
	return nil
}

// watch runs a statement and compares the row counters before and after. The counters do not start at zero, because
// they can include the connection's earlier transactions.
func (s *session) watch(ctx context.Context, sql string, args params, targets ...*table) (count int, e observed, err error) {
	e.targets = targets
	before, err := lookUp[effect](ctx, s, effectsQuery)
	if err != nil {
		return 0, e, err
	}
	if count, err = s.exec(ctx, sql, args); err != nil {
		return 0, e, err
	}
	after, err := lookUp[effect](ctx, s, effectsQuery)
	earlier := map[uint32]effect{}
	for _, b := range before {
		earlier[b.OID] = b
	}
	for _, a := range after {
		b := earlier[a.OID]
		a.Deleted, a.Inserted, a.Updated = a.Deleted-b.Deleted, a.Inserted-b.Inserted, a.Updated-b.Updated
		e.tables = append(e.tables, a)
	}
	for _, t := range targets {
		if err == nil && t.kind == "v" {
			err = s.adoptBase(ctx, t)
		}
	}
	return count, e, err
}

// adoptBase adds the tables that a view reads to t.tree, so that changes to them count as changes to the view.
func (s *session) adoptBase(ctx context.Context, t *table) error {
	bases, err := lookUp[struct{ OID uint32 }](ctx, s, `
		WITH RECURSIVE base(oid) AS (
			SELECT $1::oid
			UNION
			SELECT next FROM base, LATERAL (
				SELECT d.refobjid FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
				WHERE r.ev_class = base.oid AND r.ev_type = '1' AND d.refclassid = 'pg_class'::regclass
				UNION ALL
				SELECT inhrelid FROM pg_inherits WHERE inhparent = base.oid) n(next))
		SELECT oid FROM base`, t.tree[0].OID)
	for _, base := range bases {
		if !holds(t.tree, base.OID) {
			t.tree = append(t.tree, member{OID: base.OID})
		}
	}
	return err
}

// on adds up the effects on a table, its partitions and its child tables.
func (e observed) on(t *table) (sum effect) {
	for _, other := range e.tables {
		if holds(t.tree, other.OID) {
			sum.Deleted, sum.Inserted = sum.Deleted+other.Deleted, sum.Inserted+other.Inserted
		}
	}
	return sum
}

// sideEffects returns the effects on the tables that the statement was not aimed at.
func (s *session) sideEffects(ctx context.Context, e observed) (effects []sqlstore.Effect, _ error) {
	for _, other := range e.tables {
		if other.Deleted+other.Inserted+other.Updated == 0 || slices.ContainsFunc(e.targets, func(t *table) bool { return holds(t.tree, other.OID) }) {
			continue
		}
		effect := sqlstore.Effect{Name: s.label(other.Schema, other.Name), ExtraDeletes: other.Deleted}
		if s.excluded(other.Schema, other.Name, other.Visible) {
			_, listed, err := s.membersAround(ctx, configName(other.Schema, other.Name))
			if err != nil {
				return nil, err
			}
			effect.Excluded = !holds(listed, other.OID)
		}
		if effect.Excluded && other.Inserted+other.Updated > 0 {
			effect.FindCopy = func(excerpts []string) error {
				return s.findCopy(ctx, quote(other.Schema, other.Name), effect.Name, excerpts)
			}
		}
		effects = append(effects, effect)
	}
	return effects, nil
}

// findCopy returns a Refusal if a row that this transaction wrote to the table contains one of the excerpts.
func (s *session) findCopy(ctx context.Context, table, label string, excerpts []string) error {
	var args params
	sql := fmt.Sprintf("SELECT FROM %s t WHERE age(t.xmin) <= 0 AND EXISTS (SELECT FROM unnest(%s) u(excerpt) WHERE strpos(ROW(t.*)::text, u.excerpt) > 0)", table, args.list(excerpts))
	copied, err := s.exists(ctx, sql, args)
	if hasCode(err, "42501") {
		return sqlstore.Refuse("a trigger writes to %s, which the role cannot check for a copy; grant it SELECT there", label)
	} else if copied {
		return sqlstore.Copies(label)
	}
	return err
}
