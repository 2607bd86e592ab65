package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// examination gathers the findings on one collection.
type examination struct {
	*session
	collection string
	table      *table
	findings   []adapters.Finding
}

func (e *examination) block(problem, fix string) {
	e.findings = append(e.findings, adapters.Finding{Collection: e.collection, Blocks: true, Problem: problem, Fix: fix})
}

func (e *examination) warn(problem, fix string) {
	e.findings = append(e.findings, adapters.Finding{Collection: e.collection, Problem: problem, Fix: fix})
}

// Examine checks each collection's rights, key, triggers, rules and foreign keys.
func (s *Store) Examine(ctx context.Context) ([]adapters.Finding, error) {
	// Asked first, so that a refused login is not taken for a finding on each table.
	var keys []foreignKey
	var holders map[uint32]side
	var limits map[uint32][]adapters.Finding
	err := s.transact(ctx, reading, "the catalog", func(tx *session) (err error) {
		if keys, err = lookUp[foreignKey](ctx, tx, foreignKeysQuery); err == nil {
			holders, err = tx.holders(ctx)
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
	keysTo := map[uint32][]foreignKey{}
	for _, k := range keys {
		keysTo[k.To] = append(keysTo[k.To], k)
	}
	entries, err := s.list.Expand(ctx, s.Names)
	if err != nil {
		return nil, err
	}
	var findings []adapters.Finding
	for _, collection := range entries {
		e := examination{collection: collection.Name}
		err := s.inTable(ctx, reading, collection.Name, func(tx *session, t *table) error {
			e.session, e.table = tx, t
			e.columns(collection.Collection)
			for _, m := range t.tree {
				e.references(keysTo[m.OID], holders)
			}
			for _, f := range limits[t.tree[0].OID] {
				f.Collection = collection.Name
				e.findings = append(e.findings, f)
			}
			if err := e.reactions(ctx); err != nil {
				return err
			}
			if readable, err := e.rights(ctx); !readable {
				return err
			}
			// The catalogs do not show what a view's own tables would deny.
			if _, err := tx.exec(ctx, "SELECT t.* "+t.from()+" LIMIT 0", nil); err != nil {
				return err
			}
			return tx.checkKey(ctx, t)
		})
		findings = append(findings, e.findings...)
		if finding, ok := result.Blocking(collection.Name, err, adapters.Missing, adapters.Unsupported, adapters.Denied); ok {
			findings = append(findings, finding)
		} else if err != nil {
			return nil, err
		}
	}
	return findings, nil
}

func (e *examination) columns(collection adapters.Collection) {
	t := e.table
	if t.key == nil && t.kind != "m" {
		e.warn("it has no key, so its rows can be deleted but not rewritten, and each batch reads the whole table",
			"set its key to columns that identify one row")
	}
	for _, path := range collection.Owner {
		if c, _ := t.ownerColumn(path); c == nil {
			e.warn("it has no column for the owner "+path, "correct its owner")
		}
	}
	for _, name := range collection.Vectors {
		if findColumn(t.columns, name) == nil {
			e.block("it has no vector column "+name, "correct its vector")
		}
	}
	for _, c := range t.columns {
		if c.Base == "oid" {
			e.warn("the column "+c.name+" may point to large objects, which go with their rows but are not searched",
				"make the role their owner, or a member of that")
		}
	}
}

func (e *examination) references(keys []foreignKey, holders map[uint32]side) {
	for _, k := range keys {
		if k.OnDelete == "n" || k.OnDelete == "d" { // SET NULL and SET DEFAULT delete nothing
			continue
		}
		from, listed := e.label(k.Schema, k.Table), holders[k.From].listed
		by := k.Name
		if e.list.HasPattern() {
			by = strings.Join(k.Fields, ", ") // the same in every member
		}
		problem := "rows of " + from + " refer to it by " + by + ", so a delete is refused while they remain"
		if k.OnDelete == "c" {
			problem = "a delete cascades to " + from + " by " + by + ", so it is refused while rows there depend on it"
		}
		switch {
		case listed:
			e.warn(problem, "give "+from+" an owner or a source that finds those rows, so that they go first")
		case k.OnDelete != "c":
			e.warn(problem, "list "+from)
		case !e.excluded(k.Schema, k.Table, k.Visible):
			e.warn(problem, "list "+from+", or exclude it if it holds no user content")
		}
	}
}

func (e *examination) reactions(ctx context.Context) error {
	obstacle, err := e.obstacle(ctx, e.table)
	if err != nil {
		return err
	}
	if problem, fix, ok := strings.Cut(obstacle, "; "); ok {
		e.block(problem, fix)
	}
	// In tgtype, 8 is DELETE and 16 is UPDATE. In ev_type, 2 is UPDATE and 4 is DELETE.
	reactions, err := lookUp[struct{ Kind, Name, Event string }](ctx, e.session, `
		SELECT 'trigger', tgname, CASE tgtype & 24 WHEN 8 THEN 'delete' WHEN 16 THEN 'update' ELSE 'delete and update' END
		FROM pg_trigger WHERE tgrelid = ANY($1) AND NOT tgisinternal AND tgenabled <> 'D' AND tgtype & 24 <> 0
		UNION
		SELECT 'rule', rulename, CASE ev_type WHEN '4' THEN 'delete' ELSE 'update' END
		FROM pg_rewrite WHERE ev_class = ANY($1) AND ev_enabled <> 'D' AND ev_type IN ('2', '4')
		ORDER BY 1, 2`, e.table.oids())
	for _, r := range reactions {
		e.warn(fmt.Sprintf("the %s %s runs on %s", r.Kind, r.Name, r.Event),
			"check that it neither keeps the old row nor deletes others, and list any table that it copies to")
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

// rights reports whether the table can be read at all.
func (e *examination) rights(ctx context.Context) (bool, error) {
	rows, err := lookUp[struct {
		Role, Schema, Table           string
		Usage                         bool
		Lacking                       []string
		Hidden, Undeletable, ReadOnly bool
	}](ctx, e.session, rightsQuery, e.table.tree[0].OID)
	if len(rows) == 0 {
		return false, err
	}
	r := rows[0]
	if !r.Usage {
		e.block("the role cannot use its schema", fmt.Sprintf("GRANT USAGE ON SCHEMA %s TO %s;", r.Schema, r.Role))
	}
	if lacking := strings.Join(r.Lacking, ", "); lacking != "" {
		e.block("the role lacks "+lacking, fmt.Sprintf("GRANT %s ON %s TO %s;", lacking, r.Table, r.Role))
	}
	if r.Hidden {
		e.block("row-level security would hide rows from the role", fmt.Sprintf("ALTER ROLE %s BYPASSRLS;", r.Role))
	}
	if r.Undeletable {
		e.block("rows cannot be deleted through this view", "list the tables behind it instead")
	}
	if r.ReadOnly {
		e.block("the connection is read-only", "connect to the primary server, as a role that may write")
	}
	grant, err := e.maintenanceGrant(ctx, e.table.oids())
	switch {
	case grant == "":
	case e.table.kind == "m":
		e.block("the role cannot refresh it", grant)
	default:
		e.warn("the role cannot run ANALYZE on it or on a partition, so pg_stats may keep erased values until autovacuum does", grant)
	}
	return r.Usage && !r.Hidden && !slices.Contains(r.Lacking, "SELECT"), err
}
