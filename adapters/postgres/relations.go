package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
)

type foreignKey struct {
	Name, OnDelete   string
	From, To         uint32
	Schema, Table    string
	Visible          bool
	ToSchema, ToName string
	Fields, ToFields []string
	// The partitions of each side, which a config may list without their parent.
	FromParts, ToParts []uint32
}

const foreignKeysQuery = `
	SELECT k.conname, k.confdeltype::text, k.conrelid, k.confrelid, fn.nspname, f.relname, coalesce(pg_table_is_visible(f.oid), false),
		tn.nspname, t.relname,
		ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = f.oid AND attnum = ANY(k.conkey) ORDER BY array_position(k.conkey, attnum)),
		ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = t.oid AND attnum = ANY(k.confkey) ORDER BY array_position(k.confkey, attnum)),
		ARRAY(SELECT relid::oid FROM pg_partition_tree(f.oid) WHERE f.relkind = 'p' ORDER BY 1),
		ARRAY(SELECT relid::oid FROM pg_partition_tree(t.oid) WHERE t.relkind = 'p' ORDER BY 1)
	FROM pg_constraint k
	JOIN pg_class f ON f.oid = k.conrelid JOIN pg_namespace fn ON fn.oid = f.relnamespace
	JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace tn ON tn.oid = t.relnamespace
	WHERE k.contype = 'f' AND k.conparentid = 0 ORDER BY k.conname, fn.nspname, f.relname`

var onDelete = map[string]adapters.OnDelete{
	"a": adapters.Restrict, "r": adapters.Restrict, "c": adapters.Cascade, "n": adapters.SetNull, "d": adapters.SetNull,
}

// side is one end of a foreign key, as ForeignKey names it.
type side struct {
	name, member string
	listed       bool
}

func (s side) pattern() string {
	if s.member == "" {
		return ""
	}
	return s.name
}

// holders returns the collection of each relation that has one.
func (s *session) holders(ctx context.Context) (map[uint32]side, error) {
	entries, listed, err := s.everyMember(ctx)
	holders := map[uint32]side{}
	for _, m := range slices.Backward(listed) {
		holder := side{name: entries[m.Entry].Label(), listed: true}
		if entries[m.Entry].Pattern != "" {
			holder.member = entries[m.Entry].Name
		}
		holders[m.OID] = holder
	}
	return holders, err
}

// sides returns the collections that hold a table's rows, and the table itself if it is not listed.
func (s *session) sides(holders map[uint32]side, oid uint32, parts []uint32, schema, table string) []side {
	unlisted := side{name: configName(schema, table)}
	if name := s.withoutTenant(schema, table); name != unlisted.name && !s.list.Has(name) {
		unlisted = side{name: name, member: unlisted.name}
	}
	all := []side{cmp.Or(holders[oid], unlisted)}
	for _, part := range parts {
		if holder, ok := holders[part]; ok && !slices.Contains(all, holder) {
			all = append(all, holder)
		}
	}
	return all
}

// Schema reads the foreign keys, triggers and rules of the listed tables.
func (s *Store) Schema(ctx context.Context) (schema adapters.Schema, err error) {
	err = s.transact(ctx, reading, "the catalog", func(tx *session) error {
		holders, err := tx.holders(ctx)
		if err != nil {
			return err
		}
		keys, err := lookUp[foreignKey](ctx, tx, foreignKeysQuery)
		if err != nil {
			return err
		}
		seen := map[string]bool{} // partitions may each declare the same key
		for _, k := range keys {
			for _, from := range tx.sides(holders, k.From, k.FromParts, k.Schema, k.Table) {
				for _, to := range tx.sides(holders, k.To, k.ToParts, k.ToSchema, k.ToName) {
					fk := adapters.ForeignKey{
						From: from.name, FromMember: from.member, Fields: k.Fields, To: to.name, ToMember: to.member, ToFields: k.ToFields,
						FromExcluded: !from.listed && tx.excluded(k.Schema, k.Table, k.Visible), OnDelete: onDelete[k.OnDelete],
					}
					if id := fmt.Sprintf("%#v", fk); (from.listed || to.listed) && !seen[id] {
						seen[id], schema.ForeignKeys = true, append(schema.ForeignKeys, fk)
					}
				}
			}
		}
		reactions, err := lookUp[struct{ OID uint32 }](ctx, tx, `
			SELECT tgrelid FROM pg_trigger WHERE NOT tgisinternal AND tgenabled <> 'D'
			UNION SELECT ev_class FROM pg_rewrite WHERE ev_type <> '1' AND ev_enabled <> 'D'`)
		for _, r := range reactions {
			schema.Triggers = schema.Triggers || holders[r.OID].listed
		}
		return err
	})
	return schema, err
}

// Referenced returns the keys to which a row refers. The role needs SELECT on the referring columns.
func (s *Store) Referenced(ctx context.Context, fk adapters.ForeignKey, keys []string) (found []string, err error) {
	to, from := cmp.Or(fk.ToMember, fk.To), cmp.Or(fk.FromMember, fk.From)
	if !namePattern.MatchString(from) || len(fk.Fields) == 0 || len(fk.Fields) != len(fk.ToFields) {
		return nil, adapters.Faultf(adapters.Failed, nil, "the foreign key is not one of the schema's; read the schema again")
	}
	err = s.transact(ctx, reading, fk.To+" or "+fk.From, func(tx *session) error {
		t, err := tx.describe(ctx, to)
		if t == nil || err != nil {
			return err
		}
		schema, name := splitName(from)
		source := "FROM " + quote(slices.DeleteFunc([]string{schema, name}, func(part string) bool { return part == "" })...) + " t"
		if !fk.FromExcluded && s.list.Listed(from) {
			referring, err := tx.describe(ctx, from)
			if referring == nil || err != nil {
				return err
			}
			source = referring.from()
		}
		// Inside the subquery, t is the referring table.
		rows, err := tx.fetch(ctx, t.layout(false), keys, " AND ("+columnList(fk.ToFields)+") IN (SELECT "+columnList(fk.Fields)+" "+source+")")
		found = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return rows[key] == nil })
		return err
	})
	return found, err
}

func columnList(columns []string) string {
	var list []string
	for _, name := range columns {
		list = append(list, "t."+quote(name))
	}
	return strings.Join(list, ", ")
}

// DeleteTogether deletes in one statement, at whose end even a key that cannot be deferred is checked.
func (s *Store) DeleteTogether(ctx context.Context, keys map[string][]string, guard func(string, *adapters.Record) bool) (adapters.Result, error) {
	outcome := adapters.Result{Outcome: adapters.Done}
	err := s.transact(ctx, writing, "the tables of a cycle", func(tx *session) error {
		var batches []batch
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			t, err := tx.describe(ctx, name)
			if err != nil {
				return err
			} else if t == nil {
				continue
			}
			b, results, err := tx.prepare(ctx, t, keys[name], func(r *adapters.Record) bool { return guard(name, r) })
			if err != nil {
				return err
			}
			for _, key := range keys[name] {
				if r, found := results[key]; found && r.Outcome != adapters.Done {
					outcome = r
					return nil
				}
			}
			if b.keys != nil {
				batches = append(batches, b)
			}
		}
		if batches == nil {
			return nil
		}
		reason, err := tx.attempt(ctx, batches[0].table, func() (string, error) { return tx.remove(ctx, batches...) })
		if err == nil {
			outcome, err = tx.outcome(ctx, batches[0].table, reason)
		}
		return err
	})
	if err != nil {
		return adapters.Result{}, err
	}
	return outcome, nil
}
