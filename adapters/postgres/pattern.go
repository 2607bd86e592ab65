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

// listing is the list, with a way from a table to the collections that name it.
type listing struct {
	names.List
	places map[string][]int // in Collections, by configName
}

func newListing(o adapters.Options) listing {
	l := listing{listOf(o), map[string][]int{}}
	for i, c := range o.Collections {
		name := configName(splitName(c.Name))
		l.places[name] = append(l.places[name], i)
	}
	return l
}

// matches compares the schema and the table apart. A pattern without a schema takes only bare names.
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
	Own          bool // it is one of ownTables; no pattern matches any other
}

// spellings are its names in a config: with its schema and, where the search path finds it, without.
func (c candidate) spellings() []string {
	if c.Visible {
		return []string{configName(c.Schema, c.Name), configName(c.Name)}
	}
	return []string{configName(c.Schema, c.Name)}
}

// Both queries give a child before its parent, so that a child that matches keeps its own rows.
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

// matchable reports whether a pattern may take a table.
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

// entries returns, in order, the collections that could cover any of these tables, each pattern followed by its members.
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

// withoutTenant names a table by the * of a pattern that matches its schema, which may be a customer's.
func (s *session) withoutTenant(schema, table string) string {
	for _, i := range s.list.Patterns() {
		if pattern, _ := splitName(s.list.Collections[i].Name); schema != "public" && names.IsPattern(pattern) && names.Match(pattern, schema) {
			return configName(pattern, table)
		}
	}
	return configName(schema, table)
}

// label is what a reason may call a table.
func (s *session) label(schema, table string) string {
	for _, name := range (candidate{Schema: schema, Name: table, Visible: true}).spellings() {
		if e, _ := s.list.Find(name); e.Pattern != "" {
			return e.Pattern
		}
	}
	return s.withoutTenant(schema, table)
}

// constraint is what a reason may call a constraint. Its name is mostly made from its table's.
func (s *session) constraint(kind, name string) string {
	if s.list.HasPattern() {
		return "a " + kind
	}
	return "the " + kind + " " + name
}
