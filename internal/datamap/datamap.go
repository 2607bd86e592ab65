// Package datamap combines the config and the stores' catalogs into a map: who owns each record, who else is
// involved in it, and what it points to. It does no I/O, and depends on packages config, adapters, record and
// rules.
//
// The engine acts only on what is declared. Anything that the config does not say is a Gap: its records wait
// for review, and it is an exception on the receipt. propose.go has the suggestions shown to the reviewer.
package datamap

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// Map describes how the records of all collections relate to people and to each other. It is safe for
// concurrent use.
type Map struct {
	Config *config.Config
	Ties   Ties

	layouts sync.Map // of *Layout, by Table
	derived map[*config.Collection][]*config.Collection
	// linked holds the `joins` and `notes_on` settings that point to each collection.
	linked map[*config.Collection][]Linking
	byStem map[string]*config.Collection
}

// Linking is a `joins` or `notes_on` setting, with the Link that matches its two ends.
type Linking struct {
	*config.Source
	Link Link
}

// New returns the map of a config and of what the catalogs show.
func New(cfg *config.Config, ties Ties) *Map {
	m := &Map{Config: cfg, Ties: ties, derived: map[*config.Collection][]*config.Collection{},
		linked: map[*config.Collection][]Linking{}, byStem: map[string]*config.Collection{}}
	for _, c := range cfg.Collections() {
		for _, source := range c.Sources {
			if !slices.Contains(m.derived[source.Of], c) {
				m.derived[source.Of] = append(m.derived[source.Of], c)
			}
		}
		for _, l := range slices.Concat(Joins(c), NotesOn(c)) {
			m.linked[l.Of] = append(m.linked[l.Of], l)
		}
		if c.Layer == config.Content && !strings.Contains(c.Name, "*") {
			m.byStem[stemBeside(c, c.Name)] = c
		}
	}
	return m
}

// Derived returns the collections that have a source in c.
func (m *Map) Derived(c *config.Collection) []*config.Collection { return m.derived[c] }

// LinkedTo returns the `joins` and `notes_on` that lead to c.
func (m *Map) LinkedTo(c *config.Collection) []Linking { return m.linked[c] }

// Joins returns the links that a collection declares under `joins` in the config.
func Joins(c *config.Collection) (all []Linking) {
	for _, join := range c.Joins {
		all = append(all, Linking{join, Attached(join.Of, "")})
	}
	return all
}

// NotesOn returns the links that a collection declares under `notes_on` in the config.
func NotesOn(c *config.Collection) (all []Linking) {
	for _, on := range c.NotesOn {
		all = append(all, Linking{on, Link(on.Of.Ref() + "/noted(" + strings.Join(on.Key, ",") + ")")})
	}
	return all
}

// IsPeople reports whether each record of a collection is a person.
func (m *Map) IsPeople(c *config.Collection) bool { return m.Ties.Tables[c.Ref()] != "" }

// Ghost returns the placeholder user id that replaces the subject in a collection, or "" if there is none.
func (m *Map) Ghost(c *config.Collection) string {
	if d := m.Config.Destination(c.Destination); d != nil {
		return d.Ghost
	}
	return ""
}

// IsGhost reports whether an id is the placeholder user of any destination. A placeholder is never a
// customer.
func IsGhost(cfg *config.Config, id string) bool {
	return id != "" && slices.ContainsFunc(cfg.Destinations, func(d *config.Destination) bool { return d.Ghost == id })
}

// Party is a field that holds people's ids.
type Party struct {
	config.Selector
	Owner bool
	// Unlisted is true if the config does not list the field, and it was found by a foreign key or by its
	// values.
	Unlisted bool
}

// Target returns the table whose keys a field holds in a record, if that is known, and whether it is declared.
func (m *Map) Target(c *config.Collection, r *adapters.Record, field config.Selector) (target Table, declared bool) {
	in := TableOf(c, r)
	if field.Of != "" {
		return cmp.Or(m.Ties.Root(in.beside(field.Of)), in.beside(field.Of)), true
	}
	return m.Ties.Target(in, m.typeBeside(c, r, field.Path))
}

// Layout is how the records of one table point to others.
type Layout struct {
	// Parties are the owner fields, the reference fields, and then any foreign keys to people that the config
	// omits.
	Parties []Party
	// Out are the table's foreign keys. In are other tables' foreign keys to it.
	Out []Pointing
	In  []adapters.ForeignKey
}

// Refers returns the parties that are not owners.
func (l *Layout) Refers() (all []config.Selector) {
	for _, p := range l.Parties {
		if !p.Owner {
			all = append(all, p.Selector)
		}
	}
	return all
}

// IsLink reports whether a field is part of a foreign key.
func (l *Layout) IsLink(name string) bool {
	return slices.ContainsFunc(l.Out, func(fk Pointing) bool { return slices.Contains(fk.Fields, name) })
}

// Link names one way to point to a record: either a collection that has a `source`, or a foreign key's target
// fields.
type Link string

// LinkOf returns the link of a foreign key.
func LinkOf(destination string, fk adapters.ForeignKey) Link {
	return Link(destination + "/" + fk.To + "/" + fk.ToMember + "(" + strings.Join(fk.ToFields, ",") + ")")
}

// Attached returns the link that join rows use to point to the records of a table.
func Attached(c *config.Collection, member string) Link {
	return Link(c.Ref() + "/" + member + "(joined)")
}

// Use is what a foreign key means.
type Use string

// The uses of a foreign key.
const (
	Dependency Use = ""          // the record needs the record that it points to
	ToOwner    Use = "owner"     // the key is the record's owner field
	ToSource   Use = "source"    // the key is the record's `source`
	Reference  Use = "reference" // the record can exist without the key
)

// Pointing is a foreign key, and what it means.
type Pointing struct {
	adapters.ForeignKey
	Link Link
	Use  Use
	// ToPeople is true if it leads to a people table.
	ToPeople bool
}

// Layout returns the layout of the table that a record is in.
func (m *Map) Layout(c *config.Collection, r *adapters.Record) *Layout {
	table := TableOf(c, r)
	if known, ok := m.layouts.Load(table); ok {
		return known.(*Layout)
	}
	l := &Layout{}
	for i, s := range slices.Concat(c.Owner, c.Refers) {
		l.Parties = append(l.Parties, Party{Selector: s, Owner: i < len(c.Owner)})
	}
	for _, fk := range m.Ties.Schemas[c.Destination].ForeignKeys {
		if fk.To == c.Name && fk.ToMember == table.Member {
			l.In = append(l.In, fk)
		}
		if fk.From == c.Name && fk.FromMember == table.Member {
			p, unlisted := m.pointing(c, fk)
			if l.Out = append(l.Out, p); unlisted != "" {
				l.Parties = append(l.Parties, Party{Selector: config.Selector{Path: unlisted}, Unlisted: true})
			}
		}
	}
	m.layouts.Store(table, l)
	return l
}

// pointing works out what a foreign key means. If it points to people and has no role in the config, unlisted
// is its field.
func (m *Map) pointing(c *config.Collection, fk adapters.ForeignKey) (p Pointing, unlisted string) {
	key := m.Ties.Tables[c.Destination+"/"+fk.To]
	p = Pointing{ForeignKey: fk, Link: LinkOf(c.Destination, fk), ToPeople: key != ""}
	// In a composite key to a people table, only one field is the person. The others identify the tenant.
	fields := fk.Fields
	if at := slices.Index(fk.ToFields, key); at >= 0 {
		fields = fields[at : at+1]
	}
	among := func(selectors []config.Selector) bool {
		return slices.ContainsFunc(selectors, func(s config.Selector) bool { return slices.Contains(fields, s.Path) })
	}
	switch {
	case among(c.Owner) && (len(fields) == 1 || p.ToPeople):
		p.Use = ToOwner
	case slices.ContainsFunc(c.Sources, func(source *config.Source) bool {
		return source.Of.Ref() == c.Destination+"/"+fk.To && among(source.Field)
	}):
		p.Use = ToSource
	case p.ToPeople && len(fields) == 1 && !among(c.Refers):
		p.Use, unlisted = Reference, fields[0]
	case p.ToPeople || among(c.Refers) || fk.OnDelete == adapters.SetNull:
		p.Use = Reference
	}
	return p, unlisted
}

// Declares reports whether the config says what a field is.
func Declares(c *config.Collection, path string) bool {
	path = strings.TrimPrefix(path, adapters.FieldValue+".")
	picks := func(selectors []config.Selector) bool {
		return slices.ContainsFunc(selectors, func(s config.Selector) bool { return s.Path == path || slices.Contains(s.Details, path) })
	}
	return picks(c.Owner) || picks(c.Conversation) || picks(c.Refers) ||
		slices.ContainsFunc(slices.Concat(c.Sources, c.Joins, c.NotesOn), func(link *config.Source) bool { return picks(link.Field) }) ||
		slices.ContainsFunc(c.Ignore, func(ignored string) bool { return path == ignored || strings.HasPrefix(path, ignored+".") })
}
