package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/sqlstore"
)

// table is a collection as the catalogs describe it now.
type table struct {
	sqlstore.Table
	sql   string   // its name in SQL
	kind  string   // pg_class.relkind
	tree  []member // the table itself, then its partitions or children
	scope string   // a condition that leaves out the rows of collections listed earlier
	tiny  bool     // it has a few pages at most
}

func newTable(collection names.Entry, tree []member, scope string) *table {
	t := &table{sql: quote(tree[0].Schema, tree[0].Name), kind: tree[0].Kind, tree: tree, scope: scope}
	t.Table = sqlstore.Table{Name: collection.Label(), From: "FROM " + t.sql + " t WHERE " + scope, Collection: collection.Collection, Digest: rowDigest, Derived: t.kind == "m"}
	return t
}

// rowDigest is the key for the rows of a table that has no key. A ctid cannot be used: it changes, is reused, and
// repeats across partitions.
const rowDigest = "encode(sha256(convert_to(ROW(t.*)::text, 'UTF8')), 'hex')"

// Describe also returns nil for a materialized view that has never been filled.
func (s *session) Describe(ctx context.Context, name string, collection names.Entry) (*table, error) {
	plain, err := s.plainTable(ctx, name)
	if err != nil {
		return nil, err
	} else if plain != nil {
		if entries := s.entries([]candidate{plain.candidate}); plain.first(entries) == name {
			return s.describePlain(ctx, plain, collection)
		}
	}
	entries, listed, err := s.membersAround(ctx, name)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(entries, func(e names.Entry) bool { return e.Name == name })
	var earlier, tree []member
	for _, m := range listed {
		if m.Entry < index {
			earlier = append(earlier, m)
		} else if m.Entry == index {
			tree = append(tree, m)
		}
	}
	if tree == nil {
		return nil, sqlstore.NoTable(collection.Collection)
	} else if !tree[0].Populated {
		return nil, nil
	}
	scope := "true"
	for _, m := range tree {
		switch {
		case holds(earlier, tree[0].OID):
			scope = "false"
		case holds(earlier, m.OID):
			scope += fmt.Sprint(" AND t.tableoid <> ", m.OID)
		case m.Columns > tree[0].Columns:
			return nil, adapters.Faultf(adapters.Unsupported, nil,
				"%s inherits from %s and has more columns, which would go unsearched; list it before its parent", s.label(m.Schema, m.Name), collection.Label())
		}
	}
	t := newTable(collection, tree, scope)
	return t, s.describeColumns(ctx, t)
}

// describeColumns reads the table's columns, and chooses its key.
func (s *session) describeColumns(ctx context.Context, t *table) error {
	// Choice is true if a CHECK lists the texts that the column takes, and the empty text is not listed.
	attributes, err := lookUp[struct {
		Name                                 string
		Type                                 uint32
		NotNull, Generated, Identity, Choice bool
	}](ctx, s, `SELECT attname, atttypid, attnotnull, attgenerated <> '', attidentity = 'a',
			EXISTS (SELECT FROM pg_constraint WHERE contype = 'c' AND (conrelid = attrelid AND contypid = 0 AND conkey = ARRAY[attnum] OR conrelid = 0 AND contypid = atttypid)
				AND pg_get_constraintdef(oid) ~ '= ANY \(+ARRAY\[' AND pg_get_constraintdef(oid) !~ '[[ ]''''::')
		FROM pg_attribute
		WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, t.tree[0].OID)
	if err != nil {
		return err
	}
	oids := make([]uint32, len(attributes))
	for i, a := range attributes {
		oids[i] = a.Type
	}
	types, err := s.types(ctx, oids)
	if err != nil {
		return err
	}
	for i, a := range attributes {
		c := newColumn(types[i].Type, a.Name, "t."+quote(a.Name))
		c.Generated, c.Required, c.Typed = a.Generated, a.NotNull || types[i].NotNull, c.Typed || a.Choice && c.Kind == adapters.Text
		c.Fixed = a.Generated || a.Identity || t.kind == "m" || t.kind == "f"
		c.Vector = slices.Contains(vectorTypes, strings.TrimPrefix(c.Base, "_")) || slices.Contains(t.Collection.Vectors, a.Name)
		t.Columns = append(t.Columns, c)
	}
	type index struct{ Columns []string }
	indexes, err := lookUp[index](ctx, s, "SELECT found.* FROM pg_class c, LATERAL ("+uniqueKeys+") found WHERE c.oid = $1", t.tree[0].OID)
	if err == nil {
		err = t.ChooseKey(sqlstore.Map(indexes, func(i index) []string { return i.Columns })...)
	}
	// A unique index does not cover the tables that inherit from this one. So trust it only for a partitioned table ("p"), or for a table
	// without children.
	t.Unique = t.Unique && (t.kind == "p" || len(t.tree) == 1)
	return err
}

// uniqueKeys gives the columns of relation c's unique indexes that cover every row, the best first.
const uniqueKeys = `
	SELECT k.names FROM pg_index i, LATERAL (
		SELECT array_agg(a.attname::text ORDER BY u.n) AS names, bool_and(coalesce(a.attnotnull, false)) AS whole
		FROM unnest(i.indkey::int2[]) WITH ORDINALITY u(attnum, n)
		LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = u.attnum
		WHERE u.n <= i.indnkeyatts) k
	WHERE i.indrelid = c.oid AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND k.whole
	ORDER BY i.indisprimary DESC, i.indexrelid`

func (t *table) oids() []uint32 { return sqlstore.Map(t.tree, func(m member) uint32 { return m.OID }) }

func (s *session) Fetch(ctx context.Context, t *table, keys []string, withVectors bool) (sqlstore.Rows, error) {
	return s.fetch(ctx, t, keys, withVectors, "")
}

// fetch is Fetch with more SQL at the end of its statement.
func (s *session) fetch(ctx context.Context, t *table, keys []string, withVectors bool, suffix string) (sqlstore.Rows, error) {
	var args params
	l, rows := t.Layout(withVectors), sqlstore.Rows{}
	sql := l.Select() + t.From + " AND " + t.at(keys, &args) + suffix
	_, err := s.records(ctx, l, sql, args, rows.Add)
	return rows, err
}

// at is the condition that picks out the rows with these keys.
func (t *table) at(keys []string, args *params) string {
	key := t.Key
	if key == nil {
		key = []*column{{Type: sqlstore.Type{Cast: "text"}}}
	}
	texts := make([][]string, len(key))
	for _, k := range keys {
		parts, err := adapters.SplitKey(k, len(key))
		if err != nil || !slices.EqualFunc(key, parts, func(c *column, part string) bool { return admits(c.Type, part) }) {
			continue // no row has such a key
		}
		for i, part := range parts {
			texts[i] = append(texts[i], part)
		}
	}
	var casts, lists, columns []string
	for i, c := range key {
		columns = append(columns, fmt.Sprint("k", i))
		casts, lists = append(casts, "u."+columns[i]+"::"+c.Cast), append(lists, args.list(texts[i]))
	}
	return fmt.Sprintf("(%s) IN (SELECT %s FROM unnest(%s) u(%s))",
		t.KeyList(), strings.Join(casts, ", "), strings.Join(lists, ", "), strings.Join(columns, ", "))
}
