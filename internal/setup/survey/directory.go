package survey

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/setup/profile"
)

type directory struct{ destination, query string }

// directoryColumn is a column of the customer directory's query, and the fields that it is selected
// from. Several fields, such as first and last name, are joined with spaces.
type directoryColumn struct {
	name   string
	fields []string
}

// directory drafts the query that lists the customers. It returns nil unless there is exactly one
// table of people, because the directory has only ids, and staff 7 would be confused with customer
// 7.
func (a *app) directory() *directory {
	if len(a.people) != 1 || a.people[0].Covered || a.people[0].pattern() || a.people[0].PerTenant {
		return nil
	}
	t := a.people[0]
	first := func(paths ...string) []string {
		own := filter(paths, func(path string) bool {
			return slices.Contains(t.Fields, path) || t.documents() && t.Column(path) != nil
		})
		return own[:min(len(own), 1)]
	}
	id := t.Identity()
	name := id.Name
	if len(name) == 1 {
		name = first(name...)
	}
	if len(name) == 0 {
		return nil
	}
	var parent []string
	if c := t.Column("parent_id"); c != nil && !slices.ContainsFunc(c.Links, func(l *profile.Link) bool { return l.To.Table != t.Table }) {
		parent = []string{c.Path}
	}
	columns := filter([]directoryColumn{
		{"id", []string{t.ID().Path}}, {"kind", first("kind")}, {"name", name}, {"aliases", first("aliases")},
		{"emails", first(append([]string{"emails"}, id.Email...)...)}, {"phones", first(id.Phone...)}, {"parent_id", parent},
	}, func(c directoryColumn) bool { return len(c.fields) > 0 })
	if t.documents() {
		return &directory{t.Destination, t.pipeline(columns)}
	}
	return &directory{t.Destination, t.selection(columns)}
}

func exampleDirectory(p *destination) *directory {
	if p.driver.Shape == adapters.Documents {
		return &directory{p.Name, `customers [{"$project": {"id": "$_id", "name": 1, "aliases": 1, "emails": 1, "phones": 1}}]`}
	}
	return &directory{p.Name, "SELECT id, kind, name, aliases, emails, phones, parent_id FROM customers"}
}

func (t *table) documents() bool { return t.Driver.Shape == adapters.Documents }

// pipeline writes the MongoDB aggregation that lists the customers, for `directory` in the config.
func (t *table) pipeline(columns []directoryColumn) string {
	members := each(columns, func(c directoryColumn) string {
		if len(c.fields) == 1 {
			return fmt.Sprintf("%q: %q", c.name, "$"+c.fields[0])
		}
		parts := each(c.fields, func(path string) string { return fmt.Sprintf(`{"$ifNull": [%q, ""]}`, "$"+path) })
		return fmt.Sprintf(`%q: {"$concat": [%s]}`, c.name, strings.Join(parts, `, " ", `))
	})
	return t.Name + ` [{"$project": {` + strings.Join(members, ", ") + "}}]"
}

// selection writes the SQL query that lists the customers, for `directory` in the config.
func (t *table) selection(columns []directoryColumn) string {
	selected := each(columns, func(c directoryColumn) string {
		value := sqlName(c.fields[0])
		if len(c.fields) > 1 {
			value = "trim(" + strings.Join(each(c.fields, func(path string) string { return "coalesce(" + sqlName(path) + ", '')" }), " || ' ' || ") + ")"
		}
		if value == c.name {
			return value
		}
		return value + " AS " + c.name
	})
	from := sqlName(t.Name)
	if schema, bare, _ := strings.Cut(t.Name, "."); t.Driver.Qualified && strings.Contains(t.Name, `"`) {
		from = t.Name
	} else if t.Driver.Qualified {
		from = sqlName(schema) + "." + sqlName(bare)
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + from
}

var bareSQL = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func sqlName(name string) string {
	if bareSQL.MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
