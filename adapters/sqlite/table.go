package sqlite

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/sqlstore"
)

// relation is a table or similar object that the database's schema lists.
type relation struct {
	name, kind   string // table, view, virtual or shadow
	withoutRowid bool
	definition   string
	// module is a virtual table's module, such as fts5. closed is true for a virtual table that we cannot open, and for the internal
	// (shadow) tables that hold its data.
	module string
	closed bool
}

// strictType matches declared types under which SQLite would store any text, but the app could not read it back.
var strictType = regexp.MustCompile(`(?i)^(uuid|guid|uniqueidentifier|enum|inet|cidr|date|time|json)`)

func (s *session) relations(ctx context.Context) (map[string]relation, error) {
	version, err := s.rows(ctx, "PRAGMA schema_version")
	if err != nil || version[0].text(0) == s.version {
		return s.schema, err
	}
	// Use two queries, because joining them would take quadratic time in the number of tables.
	rows, err := s.rows(ctx, "SELECT name, sql FROM sqlite_schema WHERE type IN ('table', 'view')")
	if err != nil {
		return nil, err
	}
	kinds, err := s.rows(ctx, "SELECT name, type, wr FROM pragma_table_list WHERE schema = 'main' AND substr(name, 1, 7) <> 'sqlite_'")
	if err != nil {
		return nil, err
	}
	definitions := map[string]string{}
	for _, r := range rows {
		definitions[r.text(0)] = r.text(1)
	}
	schema := map[string]relation{}
	for _, r := range kinds {
		schema[lower(r.text(0))] = relation{name: r.text(0), kind: r.text(1), withoutRowid: r.flag(2), definition: definitions[r.text(0)]}
	}
	if err := s.describeVirtual(ctx, schema); err != nil {
		return nil, err
	}
	s.schema, s.version, s.copies = schema, version[0].text(0), nil
	for _, key := range slices.Sorted(maps.Keys(schema)) {
		if r := schema[key]; r.fullText() && r.erasable() && s.list.Excluded(r.name) {
			s.copies = append(s.copies, r.name)
		}
	}
	return s.schema, nil
}

// sameName compares names as SQLite does, which folds only ASCII letters.
func sameName(a, b string) bool { return lower(a) == lower(b) }

func lower(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}

// For a sqlite-vec vector, a column's Base is the element type, such as float. Kind is JSON if the column is declared
// as JSON.
type column = sqlstore.Column

// quantized is true of a sqlite-vec vector whose elements are bytes or bits.
func quantized(c *column) bool { return c.Base != "" && c.Base[0] != 'f' }

// table is a collection as the schema describes it now.
type table struct {
	sqlstore.Table
	relation
	schema map[string]relation
	// handle is the rowid, or else the primary key. Unlike a key, it is never null or repeated.
	handle []string
	// locked holds, by key, the rows that were read for a change.
	locked map[string]*stored
}

// Describe also returns nil for a table that is listed twice, an index over a listed table, and an index that cannot be
// searched.
func (s *session) Describe(ctx context.Context, name string, collection names.Entry) (*table, error) {
	t := &table{Table: sqlstore.Table{Name: collection.Label(), From: "FROM " + quote(name), Collection: collection.Collection, Fold: lower}}
	var err error
	if t.schema, err = s.relations(ctx); err != nil {
		return nil, err
	}
	found, exists := t.schema[lower(name)]
	switch {
	case t.Collection.Name != name, found.gap(name) != "", s.follows(found):
		return nil, nil
	case !exists:
		return nil, sqlstore.NoTable(t.Collection)
	}
	switch t.relation = found; {
	case t.kind == "view":
		return nil, adapters.Faultf(adapters.Unsupported, nil, "%s is a view; list the tables behind it", name)
	case t.kind == "shadow":
		return nil, adapters.Faultf(adapters.Unsupported, nil, "%s is a shadow table, which only its virtual table may change; list that one", name)
	case t.kind == "virtual" && !t.fullText() && !t.vectors():
		return nil, adapters.Faultf(adapters.Unsupported, nil, "%s is a virtual table of a kind that cannot be erased here; name it under retained", name)
	case !t.erasable():
		return nil, adapters.Faultf(adapters.Unsupported, nil, "%s indexes text that it does not hold; list the table that does", name)
	}
	return t, s.describeColumns(ctx, t)
}

func (s *session) describeColumns(ctx context.Context, t *table) error {
	rows, err := s.rows(ctx, `SELECT name, "notnull", hidden, type LIKE 'json', type FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid`, t.name)
	if err != nil {
		return err
	}
	elements := t.elements()
	for _, r := range rows {
		c := newColumn(r.text(0))
		c.Base, c.Required, c.Generated, c.Typed = elements[lower(c.Name)], r.flag(1), r.flag(2), strictType.MatchString(r.text(4))
		c.Vector, c.Fixed = c.Base != "" || slices.Contains(t.Collection.Vectors, c.Name), c.Generated || quantized(c)
		if r.flag(3) {
			c.Kind = adapters.JSON
		}
		t.Columns = append(t.Columns, c)
	}
	t.MarkChoices(t.definition)
	rowid := slices.DeleteFunc([]string{"rowid", "_rowid_", "oid"}, func(name string) bool { return t.Column(name) != nil })
	if t.vectors() { // the first column of a sqlite-vec table is its key
		first := t.Columns[0]
		t.handle, first.Required = []string{first.SQL}, first.Required || len(t.Collection.Key) == 0
		return t.ChooseKey([]string{first.Name})
	} else if t.withoutRowid {
		rows, err := s.rows(ctx, `SELECT x.name, x.coll FROM pragma_index_list(?) l, pragma_index_xinfo(l.name) x
			WHERE l.origin = 'pk' AND x.key ORDER BY x.seqno`, t.name)
		if err != nil {
			return err
		}
		for _, r := range rows {
			t.handle = append(t.handle, quote(r.text(0))+" COLLATE "+quote(r.text(1)))
		}
	} else if t.handle = rowid[:min(1, len(rowid))]; len(rowid) == 0 {
		return adapters.Faultf(adapters.Unsupported, nil, "the columns of %s hide its rowid under every name; rename one", t.name)
	}

	key, err := s.declaredKey(ctx, t.name)
	if err != nil {
		return err
	} else if key == nil {
		key = t.handle
	}
	chosen := t.Collection.Key
	if len(chosen) == 0 {
		chosen = key
	}
	for _, name := range chosen {
		if t.Column(name) == nil && !t.withoutRowid && slices.Contains(rowid, name) { // when the rowid is the key, add it as a column
			t.Columns = append(t.Columns, newColumn(name))
			t.Column(name).Required = true
		}
	}
	return t.ChooseKey(key)
}

func newColumn(name string) *column {
	return &column{Field: adapters.Field{Name: name}, SQL: quote(name), KeyText: quote(name)}
}

// declaredKey returns the primary key, or else the columns of a unique index that covers every row.
func (s *session) declaredKey(ctx context.Context, table string) ([]string, error) {
	rows, err := s.rows(ctx, "SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", table)
	if err == nil && rows == nil {
		rows, err = s.rows(ctx, `SELECT name FROM pragma_index_info((
			SELECT l.name FROM pragma_index_list(?1) l WHERE l."unique" AND NOT l.partial AND NOT EXISTS (
				SELECT 1 FROM pragma_index_info(l.name) i LEFT JOIN pragma_table_info(?1) c USING (cid) WHERE c."notnull" IS NOT 1)
			ORDER BY l.name LIMIT 1)) ORDER BY seqno`, table)
	}
	return sqlstore.Map(rows, func(r row) string { return r.text(0) }), err
}

func (t *table) value(values row, c *column) any { return values[slices.Index(t.Columns, c)] }

// compare returns a WHERE clause that compares a row's handle with parameters, such as WHERE (rowid) > (?).
func (t *table) compare(operator string) string {
	return " WHERE (" + strings.Join(t.handle, ", ") + ") " + operator + " " + t.parameters()
}

func (t *table) parameters() string { return "(?" + strings.Repeat(", ?", len(t.handle)-1) + ")" }
