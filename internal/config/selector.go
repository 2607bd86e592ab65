package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
)

// link is an `of` that waits for every collection to be known.
type link struct {
	at   value
	from *Collection
	// resolve is given the collection that it names.
	resolve func(*Config, *Collection)
}

func (v value) link(from *Collection, resolve func(*Config, *Collection)) {
	v.required()
	v.r.links = append(v.r.links, link{v, from, resolve})
}

func resolveLinks(links []link, cfg *Config) {
	for _, l := range links {
		d, name := cfg.Destination(l.from.Destination), l.at.text()
		if before, after, ok := strings.Cut(name, "/"); ok && cfg.Destination(before) != nil {
			d, name = cfg.Destination(before), after
		}
		if i := slices.IndexFunc(d.Collections, func(c *Collection) bool { return sameName(d.Driver(), c.Name, name) }); i >= 0 {
			l.resolve(cfg, d.Collections[i])
			continue
		}
		var refs []string
		for _, c := range cfg.Collections() {
			refs = append(refs, c.Ref())
		}
		l.at.fail("names no listed collection; %s", suggest(l.at.text(), refs))
	}
}

// links reads `source`, `joins` or `notes_on`.
func (v value) links(c *Collection) (all []*Source) {
	if v.set() {
		all = []*Source{}
	}
	for _, item := range v.list() {
		m := item.mapping("field", "of", "key", "where")
		source := &Source{Field: m.get("field").selectors(), Key: m.get("key").paths()}
		if where := m.get("where").where(); where != nil && len(source.Field) > 0 {
			source.Field[0].Where = where
		}
		if len(source.Field) == 0 {
			m.get("field").fail("is required: the field that holds the other record's key")
		} else if len(source.Key) > 0 && len(source.Key) != len(source.Field) {
			m.get("key").fail("must name as many fields as `field` does")
		}
		if len(all) > 0 && source.reads() != all[0].reads() {
			source.Tag = source.reads() + "\x00"
		}
		m.get("of").link(c, func(cfg *Config, of *Collection) {
			source.Of = of
			own := cfg.Destination(c.Destination)
			if keyOf := own.Driver().KeyOf; keyOf != nil && len(source.Field) == 1 && source.Field[0].Path == adapters.FieldKey && source.Field[0].Pattern == nil {
				source.KeyOf = func(stored string) (string, bool) { return keyOf(own.URL, stored) }
			}
		})
		all = append(all, source)
	}
	return all
}

// reads is the same for selectors that pick the same values. Stored digests have it, so its form must not change.
func (s Selector) reads() string { return fmt.Sprintf("{%s %v %v}", s.Path, s.Pattern, s.Where) }

func (s *Source) reads() string {
	var fields []string
	for _, field := range s.Field {
		fields = append(fields, field.reads())
	}
	return fmt.Sprint(fields)
}

// people reads `owner` or `refers`, whose entries may have these further keys.
func (v value) people(c *Collection, keys ...string) []Selector {
	all := v.selectors(keys...)
	for i, item := range v.list() {
		if !item.set() || item.isScalar() {
			continue
		}
		m, s := item.mapping(), &all[i]
		if s.Details = m.get("details").paths(); slices.Contains(s.Details, s.Path) {
			m.get("details").fail("%s is the id itself; list the other fields that describe that person", s.Path)
		}
		if as := m.get("as"); slices.Contains(keys, "as") && (as.set() || len(s.Details) > 0) {
			s.As = Role(as.oneOf(string(Reference), string(Reference), string(Party), string(About)))
		}
		if of := m.get("of"); of.set() && !of.leftOut() {
			of.link(c, func(_ *Config, people *Collection) {
				if s.Of = people.Ref(); len(people.Owner) == 0 {
					of.fail("%s is no table of people; give it `owner` with its own key", s.Of)
				}
			})
		}
	}
	return all
}

func (v value) selectors(moreKeys ...string) []Selector {
	var all []Selector
	for _, item := range v.list() {
		if !item.set() || item.isScalar() {
			all = append(all, Selector{Path: item.fieldPath()})
			continue
		}
		m := item.mapping(append([]string{"field", "pattern", "where"}, moreKeys...)...)
		s := Selector{Path: m.get("field").fieldPath(), Where: m.get("where").where()}
		if pattern := m.get("pattern"); pattern.set() && !pattern.leftOut() {
			var err error
			if s.Pattern, err = regexp.Compile(pattern.text()); err != nil || s.Pattern.NumSubexp() != 1 {
				pattern.fail("expected a regular expression with one (group), round the part to pick")
			}
		}
		all = append(all, s)
	}
	return all
}

func (v value) where() map[string][]string {
	if !v.set() {
		return nil
	}
	m, where := v.mapping(), map[string][]string{}
	for _, path := range m.keys {
		if where[path] = m.get(path).texts(); len(where[path]) == 0 {
			m.get(path).fail("is required: the value that the field must have, or a list of them")
		}
	}
	return where
}

func (v value) paths() []string {
	var all []string
	for _, item := range v.list() {
		all = append(all, item.fieldPath())
	}
	return all
}

// fieldPath refuses what could never select anything, since such an owner would find nothing, quietly.
func (v value) fieldPath() string {
	path := v.required()
	parts := strings.Split(path, ".")
	switch {
	case path == "":
	case strings.HasPrefix(path, "$") && !slices.Contains(pseudoFields, parts[0]):
		v.fail("unknown pseudo-field; %s", suggest(parts[0], pseudoFields))
	case slices.Contains(parts, "") || strings.Contains(path, "->") || strings.Contains(path, ","):
		v.fail("expected a field or a dotted path, such as meta.user_id; write several as [a, b]")
	}
	return path
}

// NarrowedOwner returns the place of the owner that is this reference's field with a `where`, or -1.
// In the records that the `where` leaves out, such a field may still be the owner.
func (c *Collection) NarrowedOwner(reference Selector) int {
	return slices.IndexFunc(c.Owner, func(owner Selector) bool {
		return owner.Path == reference.Path && owner.Where != nil && reference.Where == nil
	})
}
