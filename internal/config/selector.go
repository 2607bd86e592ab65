package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
)

// link is an `of` setting that names a collection. It is resolved after all collections are read.
type link struct {
	at   value
	from *Collection
	// resolve is called with the collection that the setting names.
	resolve func(*Config, *Collection)
}

func (v value) link(from *Collection, resolve func(*Config, *Collection)) {
	v.required()
	v.r.links = append(v.r.links, link{v, from, resolve})
}

func resolveLinks(links []link, cfg *Config) {
	for _, l := range links {
		ref := l.at.text()
		if before, _, ok := strings.Cut(ref, "/"); !ok || cfg.Destination(before) == nil {
			ref = l.from.Destination + "/" + ref
		}
		if c := cfg.Lookup(ref); c != nil {
			l.resolve(cfg, c)
			continue
		}
		var refs []string
		for _, c := range cfg.Collections() {
			refs = append(refs, c.Ref())
		}
		l.at.fail("names no listed collection; %s", suggest(l.at.text(), refs))
	}
}

// links parses a collection's `source`, `joins` or `notes_on` setting, each of which links it to other collections.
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

// reads returns a string that is equal for selectors that pick the same values. Stored digests
// include this string, so its format must not change.
func (s Selector) reads() string { return fmt.Sprintf("{%s %v %v}", s.Path, s.Pattern, s.Where) }

func (s *Source) reads() string {
	var fields []string
	for _, field := range s.Field {
		fields = append(fields, field.reads())
	}
	return fmt.Sprint(fields)
}

// people reads `owner` or `refers`. keys are the extra keys, such as "as", that an entry may have.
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

// fieldPath reads a field's path. It rejects a path that could never match, because an `owner` with
// such a path would silently find nothing.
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

// NarrowedOwner returns the index of an owner that has the same field as this reference plus a
// `where`, or -1. In records that the `where` excludes, that field may still hold the real owner.
func (c *Collection) NarrowedOwner(reference Selector) int {
	return slices.IndexFunc(c.Owner, func(owner Selector) bool {
		return owner.Path == reference.Path && owner.Where != nil && reference.Where == nil
	})
}
