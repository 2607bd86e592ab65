package postgres

import (
	"context"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

func listOf(o adapters.Options) names.List {
	list := names.Of(o, nil)
	list.Match = matches
	return list
}

// listing is a names.List with an index from a table's name to its entries.
type listing struct {
	names.List
	places map[string][]int // indexes into Collections, by configName
}

func newListing(o adapters.Options) listing {
	l := listing{listOf(o), map[string][]int{}}
	for i, c := range o.Collections {
		name := configName(splitName(c.Name))
		l.places[name] = append(l.places[name], i)
	}
	return l
}

// matches compares the schema and the table separately. A pattern without a schema matches only names without one.
func matches(pattern, name string) bool {
	if !namePattern.MatchString(name) {
		return false
	}
	wantSchema, wantTable := splitName(pattern)
	schema, table := splitName(name)
	return (wantSchema == "") == (schema == "") && names.Match(wantSchema, schema) && names.Match(wantTable, table)
}

// candidate is a table that a collection could cover.
type candidate struct {
	Schema, Name string
	Visible      bool
	Own          bool // the table is the app's own (see ownTables), so a pattern may match it
}

// spellings returns the names that a config may use for the table: with its schema and, if it is on the search path,
// without.
func (c candidate) spellings() []string {
	if c.Visible {
		return []string{configName(c.Schema, c.Name), configName(c.Name)}
	}
	return []string{configName(c.Schema, c.Name)}
}

// Both queries return a child table before its parent, so that a pattern which matches both assigns the child's rows to
// the child.
const (
	candidatesQuery = `
SELECT n.nspname, c.relname, coalesce(pg_table_is_visible(c.oid), false), true
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE ` + ownTables + ` ORDER BY c.oid DESC`
	relativesQuery = `
		WITH RECURSIVE tree(oid, depth) AS (
			SELECT c.oid, 0 FROM (SELECT $1::text AS schema, $2::text AS name) l, LATERAL (` + relationQuery + `) c
			UNION
			SELECT next.* FROM tree, LATERAL (
				SELECT inhrelid, depth + 1 FROM pg_inherits WHERE inhparent = tree.oid AND depth >= 0
				UNION ALL SELECT inhparent, least(depth, 0) - 1 FROM pg_inherits WHERE inhrelid = tree.oid) next)
		SELECT found.* FROM tree, LATERAL (
			SELECT n.nspname, c.relname, coalesce(pg_table_is_visible(c.oid), false), ` + ownTables + `
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = tree.oid OFFSET 0) found
		ORDER BY depth DESC`
)

// matchable reports whether a pattern may match a table: it must be the app's own, and not excluded in the config.
func (s *session) matchable(c candidate) bool {
	return c.Own && !s.excluded(c.Schema, c.Name, c.Visible)
}

// Names returns the tables that a pattern can match, in each spelling.
func (s *Store) Names(ctx context.Context) (tables []string, err error) {
	err = s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		found, err := lookUp[candidate](ctx, tx, candidatesQuery)
		for _, c := range found {
			if tx.matchable(c) {
				tables = append(tables, c.spellings()...)
			}
		}
		return err
	})
	return tables, err
}

// entries returns, in order, the config entries that could cover any of these tables, each pattern followed by its members.
func (s *session) entries(found []candidate) (entries []names.Entry) {
	places := slices.Clone(s.list.Patterns())
	for _, table := range found {
		places = append(places, s.list.places[configName(table.Schema, table.Name)]...)
		if table.Visible {
			places = append(places, s.list.places[configName("", table.Name)]...)
		}
	}
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		entries = s.appendEntries(entries, s.list.Collections[i], found)
	}
	return entries
}

func (s *session) appendEntries(entries []names.Entry, c adapters.Collection, found []candidate) []names.Entry {
	if entries = append(entries, names.Entry{Collection: c}); !names.IsPattern(c.Name) {
		return entries
	}
	for _, table := range found {
		for _, name := range table.spellings() {
			if name != c.Name && matches(c.Name, name) && s.matchable(table) {
				entries = append(entries, names.Member(c, name))
			}
		}
	}
	return entries
}

// withoutTenant returns a table's name with its schema replaced by a matching pattern, such as tenant_*.users, since a
// schema may be named after a customer.
func (s *session) withoutTenant(schema, table string) string {
	for _, i := range s.list.Patterns() {
		if pattern, _ := splitName(s.list.Collections[i].Name); schema != "public" && names.IsPattern(pattern) && names.Match(pattern, schema) {
			return configName(pattern, table)
		}
	}
	return configName(schema, table)
}

// label returns a name for the table that is safe to put in a message.
func (s *session) label(schema, table string) string {
	for _, name := range (candidate{Schema: schema, Name: table, Visible: true}).spellings() {
		if e, _ := s.list.Find(name); e.Pattern != "" {
			return e.Pattern
		}
	}
	return s.withoutTenant(schema, table)
}

// constraint describes a constraint for a message. If the config has patterns, it omits the name, which may contain a
// customer's id.
func (s *session) constraint(kind, name string) string {
	if s.list.HasPattern() {
		return "a " + kind
	}
	return "the " + kind + " " + name
}
