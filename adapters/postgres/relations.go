package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

type foreignKey struct {
	Name, OnDelete   string
	From, To         uint32
	Schema, Table    string
	Visible          bool
	ToSchema, ToName string
	Fields, ToFields []string
	// FromParts and ToParts are the partitions of the two tables. A config may list a partition without its parent.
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

// holders returns, by oid, the collection that each listed relation belongs to.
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
	err = s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		holders, err := tx.holders(ctx)
		if err != nil {
			return err
		}
		keys, err := lookUp[foreignKey](ctx, tx, foreignKeysQuery)
		if err != nil {
			return err
		}
		seen := map[string]bool{} // used to drop duplicates, since each partition may declare the same foreign key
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

// Referred needs the right to SELECT the referring columns.
func (s *session) Referred(ctx context.Context, t *table, keys []string, fk adapters.ForeignKey) (sqlstore.Rows, error) {
	child := sqlstore.Child(fk)
	if !namePattern.MatchString(child) {
		return nil, adapters.Faultf(adapters.Failed, nil, "the foreign key is not one of the schema's; read the schema again")
	}
	schema, name := splitName(child)
	from := "FROM " + quote(slices.DeleteFunc([]string{schema, name}, func(part string) bool { return part == "" })...) + " t"
	if collection, listed := s.list.Find(child); listed && !fk.FromExcluded {
		referring, err := s.Describe(ctx, child, collection)
		if referring == nil || err != nil {
			return nil, err
		}
		from = referring.From
	}
	// Inside the subquery, t is the referring table.
	return s.fetch(ctx, t, keys, false, " AND ("+sqlstore.ColumnList("t.", fk.ToFields)+") IN (SELECT "+sqlstore.ColumnList("t.", fk.Fields)+" "+from+")")
}
