package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
	"unrecall/adapters/internal/sqlstore"
)

// Examine checks each collection's rights, key, triggers, rules and foreign keys.
func (s *Store) Examine(ctx context.Context) ([]adapters.Finding, error) {
	// Connect once before checking the tables, so that a refused login is one error and not a problem reported for each table.
	var limits map[uint32][]adapters.Finding
	catalogNames := map[string]string{}
	err := s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		entries, listed, err := tx.everyMember(ctx)
		for _, m := range listed {
			if m.Root {
				catalogNames[entries[m.Entry].Name] = tx.label(m.Schema, m.Name)
			}
		}
		if err == nil {
			limits, err = tx.limits(ctx)
		}
		return err
	})
	if errors.Is(err, errStandby) || errors.Is(err, errTooOld) {
		finding, _ := result.Blocking("", err, adapters.Denied)
		return []adapters.Finding{finding}, nil
	} else if err != nil {
		return nil, err
	}
	return s.ExamineTables(ctx, s, catalogNames, func(tx *session, t *table, f *sqlstore.Findings) (bool, error) {
		for _, c := range t.Columns {
			if c.Base == "oid" {
				f.Add(false, "the column "+c.Name+" may point to large objects, which go with their rows but are not searched", "make the role their owner, or a member of that")
			}
		}
		for _, limit := range limits[t.tree[0].OID] {
			f.Add(limit.Blocks, limit.Problem, limit.Fix)
		}
		if err := tx.examineTriggers(ctx, t, f); err != nil {
			return false, err
		}
		readable, err := tx.examineRights(ctx, t, f)
		if readable { // try a read, since the catalog does not show missing rights on a view's tables
			_, err = tx.exec(ctx, "SELECT t.* "+t.From+" LIMIT 0", nil)
		}
		return readable, err
	})
}

func (s *session) examineTriggers(ctx context.Context, t *table, f *sqlstore.Findings) error {
	if err := f.AddRefusal(s.obstacle(t)); err != nil {
		return err
	}
	// In tgtype, 8 is DELETE and 16 is UPDATE. In ev_type, 2 is UPDATE and 4 is DELETE.
	reactions, err := lookUp[struct{ Kind, Name, Event string }](ctx, s, `
		SELECT 'trigger', tgname, CASE tgtype & 24 WHEN 8 THEN 'delete' WHEN 16 THEN 'update' ELSE 'delete and update' END
		FROM pg_trigger WHERE tgrelid = ANY($1) AND NOT tgisinternal AND tgenabled <> 'D' AND tgtype & 24 <> 0
		UNION
		SELECT 'rule', rulename, CASE ev_type WHEN '4' THEN 'delete' ELSE 'update' END
		FROM pg_rewrite WHERE ev_class = ANY($1) AND ev_enabled <> 'D' AND ev_type IN ('2', '4')
		ORDER BY 1, 2`, t.oids())
	for _, r := range reactions {
		f.Trigger(fmt.Sprintf("the %s %s runs on %s", r.Kind, r.Name, r.Event))
	}
	return err
}

const rightsQuery = `
	SELECT quote_ident(current_user), quote_ident(n.nspname), format('%I.%I', n.nspname, c.relname),
		has_schema_privilege(n.oid, 'USAGE'),
		ARRAY(SELECT p FROM unnest(ARRAY['SELECT', 'UPDATE', 'DELETE']) p
			WHERE NOT has_table_privilege(c.oid, p) AND (p = 'SELECT' OR c.relkind <> 'm')),
		row_security_active(c.oid),
		c.relkind = 'v' AND pg_relation_is_updatable(c.oid, true) & 16 = 0,
		current_setting('default_transaction_read_only')::bool
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.oid = $1`

// examineRights adds a problem to doctor's report for each missing right. It returns false if the table cannot be read at all.
func (s *session) examineRights(ctx context.Context, t *table, f *sqlstore.Findings) (bool, error) {
	rows, err := lookUp[struct {
		Role, Schema, Table           string
		Usage                         bool
		Lacking                       []string
		Hidden, Undeletable, ReadOnly bool
	}](ctx, s, rightsQuery, t.tree[0].OID)
	if len(rows) == 0 {
		return false, err
	}
	r := rows[0]
	if !r.Usage {
		f.Add(true, "the role cannot use its schema", fmt.Sprintf("GRANT USAGE ON SCHEMA %s TO %s;", r.Schema, r.Role))
	}
	if lacking := strings.Join(r.Lacking, ", "); lacking != "" {
		f.Add(true, "the role lacks "+lacking, fmt.Sprintf("GRANT %s ON %s TO %s;", lacking, r.Table, r.Role))
	}
	if r.Hidden {
		f.Add(true, "row-level security would hide rows from the role", fmt.Sprintf("ALTER ROLE %s BYPASSRLS;", r.Role))
	}
	if r.Undeletable {
		f.Add(true, "rows cannot be deleted through this view", "list the tables behind it instead")
	}
	if r.ReadOnly {
		f.Add(true, "the connection is read-only", "connect to the primary server, as a role that may write")
	}
	grant, err := s.maintenanceGrant(ctx, t.oids())
	switch {
	case grant == "":
	case t.kind == "m":
		f.Add(true, "the role cannot refresh it", grant)
	default:
		f.Add(false, "the role cannot run ANALYZE on it or on a partition, so pg_stats may keep erased values until autovacuum does", grant)
	}
	return r.Usage && !r.Hidden && !slices.Contains(r.Lacking, "SELECT"), err
}
