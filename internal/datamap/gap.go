package datamap

import (
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// Gap is something that the config should declare but does not. It names a collection and a field, and never
// a value.
type Gap struct {
	Destination string `json:"destination"`
	Collection  string `json:"collection"`
	// Field is empty if the gap applies to the whole collection.
	Field string `json:"field,omitempty"`
	// Problem says what is unknown. Lines is the config to add to the collection's entry to fix it.
	Problem string `json:"problem"`
	Lines   string `json:"lines"`
}

func gap(c *config.Collection, field, problem, lines string, args ...any) *Gap {
	return &Gap{c.Destination, c.Name, field, problem, fmt.Sprintf(lines, args...)}
}

// Mapped reports whether the config says who owns a collection's records, or that nobody does. Caches and
// graph edges always count: caches have their own rule, and an edge follows its nodes.
func (m *Map) Mapped(c *config.Collection) bool {
	return len(c.Owner)+len(c.Sources)+len(c.Conversation) > 0 || c.Shared || c.Layer == config.Cache || c.Layer == config.Edge || m.IsAttached(c)
}

// IsAttached reports whether some collection `joins` the records of c.
func (m *Map) IsAttached(c *config.Collection) bool {
	return slices.ContainsFunc(m.linked[c], func(l Linking) bool { return l.Link == Attached(c, "") })
}

// Gaps returns the gaps in a destination that are visible from the config and the foreign keys. A scan may
// find more.
func (m *Map) Gaps(d *config.Destination) (gaps []Gap) {
	for _, c := range d.Collections {
		if !m.Mapped(c) {
			gaps = append(gaps, *Unowned(c))
		}
	}
	for _, fk := range m.Ties.Schemas[d.Name].ForeignKeys {
		c := m.Config.Collection(d.Name, fk.From)
		if c == nil || c.Layer == config.Cache {
			continue
		}
		if _, field := m.pointing(c, fk); field != "" {
			gaps = AddGap(gaps, *Roleless(c, field, proposeRole(c, field, &adapters.Record{})))
		}
	}
	return gaps
}

// AddGap records something that the config leaves unmapped (a gap), unless there is one for that field or collection already.
func AddGap(gaps []Gap, g Gap) []Gap {
	if slices.ContainsFunc(gaps, g.Same) {
		return gaps
	}
	return append(gaps, g)
}

// Same reports whether two gaps in the config are about the same field or collection.
func (g Gap) Same(other Gap) bool {
	return g.Destination == other.Destination && g.Collection == other.Collection && g.Field == other.Field && (g.Field != "" || g.Problem == other.Problem)
}

// Unowned returns the gap to report when the config does not say whose records a collection holds.
func Unowned(c *config.Collection) *Gap {
	return gap(c, "", "has no owner, source or conversation, so a record of the subject's that does not name them may stay",
		"`owner: FIELD`, `source: {field: FIELD, of: COLLECTION}`, or `shared: true` if nobody owns these")
}

// Unnamed returns the config gap to report for a file collection whose files are owned through rows, when some files have no row.
func Unnamed(c *config.Collection) *Gap {
	return gap(c, "", "has files that no row names, so one of the subject's that does not name them may stay",
		"an `owner` that reads the id from `$key`, or `shared: true` if nobody owns those")
}

// Roleless returns the config gap to report for a field that holds people's ids but has no declared role. It suggests a role.
func Roleless(c *config.Collection, field string, role Role) *Gap {
	lines := fmt.Sprintf("`refers: {field: %s, as: %s", field, role.As)
	if len(role.Details) > 0 {
		lines += ", details: [" + strings.Join(role.Details, ", ") + "]"
	}
	if lines += "}`"; len(c.Owner) == 0 && !c.Shared {
		lines = "`owner: " + field + "`, or " + lines
	}
	return gap(c, field, "holds people's ids, and has no role", "%s (`as` is reference, party or about)", lines)
}
