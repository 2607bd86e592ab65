package survey

import (
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/record"
	"unrecall/internal/setup/profile"
)

// fewestWords is how many tables with the same fields make a family, if their names differ only in
// a word (notes_red, notes_blue) and not in a number.
const fewestWords = 3

var (
	word      = regexp.MustCompile(`^[A-Za-z_-]+$`)
	separator = regexp.MustCompile(`[_.-]`)
)

// families merges the tables that an app creates for each customer or tenant into one pattern: chat_1 and chat_2 become
// chat_*. Patterns are sorted last, the longest first, because a record belongs to the first config entry that matches
// it.
func (p *destination) families(listings []adapters.Listing) (tables []*profile.Table) {
	shapes := map[string][]string{}
	for _, h := range listings {
		shapes[shape(h)] = append(shapes[shape(h)], h.Name)
	}
	patterns := map[string]*profile.Table{}
	for _, h := range listings {
		name := h.Name
		if p.driver.Shape.Declared() && !strings.Contains(name, `"`) && !p.isMem0(h) {
			name = p.family(name, shapes[shape(h)])
		}
		if patterns[name] == nil {
			patterns[name] = &profile.Table{Listing: h}
			patterns[name].Name, tables = name, append(tables, patterns[name])
		}
		if name != h.Name {
			patterns[name].Members = append(patterns[name].Members, h.Name)
		}
	}
	if p.driver.Shape.Declared() {
		rank := func(t *profile.Table) int { return min(strings.Count(t.Name, "*"), 1) * (1<<16 - len(t.Name)) }
		slices.SortStableFunc(tables, func(a, b *profile.Table) int { return rank(a) - rank(b) })
	}
	return tables
}

func shape(h adapters.Listing) string {
	return strings.Join(slices.Concat(h.Key, union(h.Fields, h.Vectors)), "\x00")
}

// isMem0 reports whether a collection has Mem0's fields. Mem0's collections all look alike, but a
// preset covers them, so they must not be merged into a pattern.
func (p *destination) isMem0(h adapters.Listing) bool {
	return slices.ContainsFunc(layouts, func(l layout) bool {
		return l.preset == "mem0" && l.kind == p.Kind && len(union(union(h.Fields, h.Vectors), l.fields)) == len(union(h.Fields, h.Vectors))
	})
}

// family returns the pattern that covers a table and others like it, or the table's own name if
// there are no others. alike lists the tables that have the same fields.
func (p *destination) family(name string, alike []string) string {
	if strings.Contains(name, "*") {
		return name
	}
	schema, bare := "", name
	if p.driver.Qualified {
		schema, bare, _ = strings.Cut(name, ".")
		tenants := filter(alike, func(other string) bool {
			return strings.HasSuffix(other, "."+bare) && !strings.HasPrefix(other, "public.")
		})
		if schema += "."; len(tenants) > 1 {
			return "*." + bare
		}
	}
	// The * replaces everything from the first part with a digit to the last such part. If no part
	// has a digit, it replaces the last word.
	parts, at := separator.Split(bare, -1), separator.FindAllStringIndex(bare, -1)
	hasDigit := func(part string) bool { return strings.ContainsAny(part, "0123456789") }
	first, last, fewest := slices.IndexFunc(parts, hasDigit), len(parts)-1, 2
	if first < 0 {
		first, fewest = last, fewestWords
	} else {
		for !hasDigit(parts[last]) {
			last--
		}
	}
	if first > 1 && len(parts[first-1]) == 1 { // include a one-letter prefix, as in u_1001
		first--
	}
	if first == 0 {
		return name
	}
	before, after := schema+bare[:at[first-1][1]], ""
	if last < len(at) {
		after = bare[at[last][0]:]
	}
	members := filter(alike, func(other string) bool { return strings.HasPrefix(other, before) && strings.HasSuffix(other, after) })
	if len(members) >= fewest || record.Distinctive(name[len(before):len(name)-len(after)]) {
		return before + "*" + after
	}
	return name
}
