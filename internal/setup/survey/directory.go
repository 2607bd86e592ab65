package survey

import (
	"regexp"
	"slices"
	"strings"

	"unrecall/internal/setup/profile"
)

type directory struct{ destination, query string }

// directory lists the people, if they are all in one table: it knows them by id alone, and staff 7 is not customer 7.
func (a *app) directory() *directory {
	if len(a.people) != 1 || a.people[0].Covered || a.people[0].pattern() || a.people[0].PerTenant {
		return nil
	}
	t := a.people[0]
	field := func(paths []string) string {
		if own := those(paths, func(path string) bool { return slices.Contains(t.Fields, path) }); len(own) > 0 {
			return sqlName(own[0])
		}
		return ""
	}
	id := t.Identity()
	name := field(id.Name)
	if len(id.Name) > 1 {
		name = "trim(" + strings.Join(each(id.Name, func(path string) string { return "coalesce(" + sqlName(path) + ", '')" }), " || ' ' || ") + ")"
	}
	if name == "" {
		return nil
	}
	parent := ""
	if c := t.Column("parent_id"); c != nil && !slices.ContainsFunc(c.Links, func(l *profile.Link) bool { return l.To.Table != t.Table }) {
		parent = c.Path
	}
	var columns []string
	for pair := range slices.Chunk([]string{
		sqlName(t.ID().Path), "id", field([]string{"kind"}), "kind", name, "name", field([]string{"aliases"}), "aliases",
		field(append([]string{"emails"}, id.Email...)), "emails", field(id.Phone), "phones", parent, "parent_id",
	}, 2) {
		if pair[0] == pair[1] {
			columns = append(columns, pair[0])
		} else if pair[0] != "" {
			columns = append(columns, pair[0]+" AS "+pair[1])
		}
	}
	from := sqlName(t.Name)
	if schema, bare, _ := strings.Cut(t.Name, "."); t.Driver.Qualified && strings.Contains(t.Name, `"`) {
		from = t.Name
	} else if t.Driver.Qualified {
		from = sqlName(schema) + "." + sqlName(bare)
	}
	return &directory{t.Destination, "SELECT " + strings.Join(columns, ", ") + " FROM " + from}
}

var bareSQL = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func sqlName(name string) string {
	if bareSQL.MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
