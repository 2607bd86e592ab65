package postgres

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters/internal/names"
)

const namePart = `("(?:[^"\x00]|"")+"|[^."\x00]+)`

// namePattern matches table or schema.table. Names are case-sensitive, and quotes are needed only around a part with a
// dot.
var namePattern = regexp.MustCompile(`^(?:` + namePart + `\.)?` + namePart + `$`)

func splitName(name string) (schema, relation string) {
	parts := namePattern.FindStringSubmatch(name)[1:]
	for i, part := range parts {
		if strings.HasPrefix(part, `"`) {
			parts[i] = strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
		}
	}
	return parts[0], parts[1]
}

// configName writes a table's name as a config would list it.
func configName(parts ...string) string {
	for i, part := range parts {
		if strings.ContainsAny(part, `."`) {
			parts[i] = quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// member is a listed relation, or a partition or child of one.
type member struct {
	Entry        int // the index of the listed entry that it belongs to
	Root         bool
	OID          uint32
	Schema, Name string
	Kind         string // pg_class.relkind
	Columns      int
	Populated    bool
	Reactive     bool // it has triggers, foreign keys or rules
}

// relationQuery finds the relation l.schema, l.name in pg_class, since to_regclass fails on a schema that the role
// cannot use. It searches by the schema's oid, because thousands of schemas may have a table of the same name.
const relationQuery = `
	SELECT oid FROM pg_class WHERE relname = l.name::name AND relkind IN ('r', 'p', 'v', 'm', 'f')
		AND relnamespace = ANY(ARRAY(SELECT oid FROM pg_namespace
			WHERE nspname = ANY(CASE l.schema WHEN '' THEN current_schemas(true) ELSE ARRAY[l.schema::name] END)))
		AND (l.schema <> '' OR pg_table_is_visible(oid)) OFFSET 0`

const membersQuery = `
	WITH RECURSIVE tree(collection, root, oid) AS (
		SELECT l.i - 1, true, c.oid
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY l(schema, name, i), LATERAL (` + relationQuery + `) c
		UNION
		SELECT collection, false, inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid)
	SELECT collection, root, c.oid, n.nspname, c.relname, c.relkind::text,
		(SELECT count(*) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
		c.relispopulated, c.relhastriggers OR c.relhasrules
	FROM tree, LATERAL (SELECT * FROM pg_class WHERE oid = tree.oid OFFSET 0) c,
		LATERAL (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace OFFSET 0) n
	ORDER BY collection, root DESC, c.oid`

// everyMember finds every relation that the listed collections cover.
func (s *session) everyMember(ctx context.Context) (entries []names.Entry, _ []member, err error) {
	var found []candidate
	if s.list.HasPattern() {
		if found, err = lookUp[candidate](ctx, s, candidatesQuery); err != nil {
			return nil, nil, err
		}
	}
	for _, c := range s.list.Collections {
		entries = s.appendEntries(entries, c, found)
	}
	return s.members(ctx, entries)
}

// membersAround is like everyMember, but only for one table, its parents and its children. It stays fast with a long
// config.
func (s *session) membersAround(ctx context.Context, name string) ([]names.Entry, []member, error) {
	schema, relation := splitName(name)
	found, err := lookUp[candidate](ctx, s, relativesQuery, schema, relation)
	if err != nil {
		return nil, nil, err
	}
	// Postgres truncates long names, so add the requested name in case the query returned a shorter one.
	return s.members(ctx, s.entries(append(found, candidate{Schema: schema, Name: relation})))
}

func (s *session) members(ctx context.Context, entries []names.Entry) ([]names.Entry, []member, error) {
	var schemas, tables []string
	for _, e := range entries {
		schema, name := splitName(e.Name)
		schemas, tables = append(schemas, schema), append(tables, name)
	}
	found, err := lookUp[member](ctx, s, membersQuery, schemas, tables)
	return entries, found, err
}

func holds(members []member, oid uint32) bool {
	return slices.ContainsFunc(members, func(m member) bool { return m.OID == oid })
}

// excluded reports whether Options.Exclude names a table. A bare name counts only where the search
// path finds it.
func (s *session) excluded(schema, name string, visible bool) bool {
	return slices.ContainsFunc(s.list.Exclude, func(pattern string) bool {
		return names.Match(pattern, configName(schema, name)) || visible && names.Match(pattern, configName(name))
	})
}
