// Package names decides which collection in the config a table or class belongs to. In a pattern, * matches any run of
// characters, and nothing else is special. The package depends only on package adapters.
package names

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
)

// IsPattern reports whether a name has a * in it.
func IsPattern(name string) bool { return strings.Contains(name, "*") }

// Match reports whether a name fits a pattern, or equals it.
func Match(pattern, name string) bool {
	piece, pattern, wild := strings.Cut(pattern, "*")
	name, ok := strings.CutPrefix(name, piece)
	for ok && wild {
		if piece, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(name, piece)
		}
		_, name, ok = strings.Cut(name, piece)
	}
	return ok && name == ""
}

// Expression returns a regular expression, valid in Go and Java, that matches any of the patterns. It is "" if there
// are none.
func Expression(patterns ...string) string {
	if len(patterns) == 0 {
		return ""
	}
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	}
	return `(?s)\A(?:` + strings.Join(quoted, "|") + `)\z`
}

// List holds the collections that a config lists and excludes, and the store's rules for comparing names.
type List struct {
	Collections []adapters.Collection
	Exclude     []string
	// Fold, if set, normalizes a name, so that two spellings of one name compare equal.
	Fold func(string) string
	// Match, if set, is used instead of the function Match to compare a name with a listed pattern.
	Match func(pattern, name string) bool

	// byName and patterns hold indexes into Collections. They make lookups fast when a config lists thousands of names.
	byName   map[string][]int
	patterns []int
}

// Of returns the options' list. Fold may be nil.
func Of(o adapters.Options, fold func(string) string) List {
	l := List{Collections: o.Collections, Exclude: o.Exclude, Fold: fold, byName: map[string][]int{}}
	for i, c := range l.Collections {
		name := l.fold(c.Name)
		if l.byName[name] = append(l.byName[name], i); IsPattern(name) {
			l.patterns = append(l.patterns, i)
		}
	}
	return l
}

// Has reports whether a collection is listed in exactly this spelling.
func (l List) Has(collection string) bool {
	return slices.ContainsFunc(l.byName[l.fold(collection)], func(i int) bool { return l.Collections[i].Name == collection })
}

// Patterns returns the indexes in Collections of the names that contain a *.
func (l List) Patterns() []int { return l.patterns }

func (l List) fold(name string) string {
	if l.Fold == nil {
		return name
	}
	return l.Fold(name)
}

// Entry is a collection that is listed by its own name, or a member of a pattern.
type Entry struct {
	// For a member of a pattern, Collection has the member's own Name and is Optional, since the app may drop the
	// member.
	adapters.Collection
	// Pattern is the listed pattern that the member matched. It is empty for a collection that is listed by name.
	Pattern string
}

// Label returns the name as the config has it. Unlike a member's own name, it never contains a customer's id.
func (e Entry) Label() string { return cmp.Or(e.Pattern, e.Name) }

// Member returns the config entry that applies to one of the names that a pattern matches, such as chat_1 for chat_*.
func Member(pattern adapters.Collection, name string) Entry {
	e := Entry{Collection: pattern, Pattern: pattern.Name}
	e.Name, e.Optional = name, true
	if slices.Contains(e.Owner, adapters.FieldCollection) {
		e.Owner = nil // $collection is not a stored field, so the store must not filter by it
	}
	return e
}

// Find returns the first listed collection that matches a name. Exclude overrides a pattern, but not a name listed
// exactly.
func (l List) Find(name string) (Entry, bool) {
	match, folded := l.Match, l.fold(name)
	if match == nil {
		match = Match
	}
	named := l.byName[folded]
	for _, i := range l.patterns {
		if named != nil && named[0] <= i {
			break
		}
		if c := l.Collections[i]; match(l.fold(c.Name), folded) && !l.excludes(folded) {
			return Member(c, name), true
		}
	}
	if named != nil {
		return Entry{Collection: l.Collections[named[0]]}, true
	}
	return Entry{}, false
}

func (l List) excludes(folded string) bool {
	return slices.ContainsFunc(l.Exclude, func(pattern string) bool { return Match(l.fold(pattern), folded) })
}

// Listed reports whether a collection covers a name.
func (l List) Listed(name string) bool {
	_, ok := l.Find(name)
	return ok
}

// Excluded reports whether the config excludes a name from the search, and does not also list it as a collection.
func (l List) Excluded(name string) bool { return l.excludes(l.fold(name)) && !l.Listed(name) }

// Label returns the name to use in messages: the pattern for a member, and otherwise the name itself.
func (l List) Label(name string) string {
	e, _ := l.Find(name)
	return cmp.Or(e.Pattern, name)
}

// Side returns a table's names for one side of a ForeignKey, such as "chat_*" and "chat_42". Member is "" without a
// pattern.
func (l List) Side(table string) (name, member string) {
	e, _ := l.Find(table)
	if e.Pattern != "" {
		return e.Pattern, table
	}
	return cmp.Or(e.Name, table), ""
}

// Mark sets Covered and Pattern on an entry of the catalog, according to the config.
func (l List) Mark(listing *adapters.Listing) {
	e, listed := l.Find(listing.Name)
	listing.Covered, listing.Pattern = listed || l.Excluded(listing.Name), e.Pattern
}

// HasPattern reports whether any collection is a pattern.
func (l List) HasPattern() bool { return l.patterns != nil }

// Members returns, sorted, those of a store's names that belong to a listed collection.
func (l List) Members(collection string, all []string) []string {
	members := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		e, ok := l.Find(name)
		return !ok || e.Label() != collection
	})
	slices.Sort(members)
	return members
}

// Expand returns the collections with each pattern replaced by its members, as Examine needs them.
func (l List) Expand(ctx context.Context, all func(context.Context) ([]string, error)) (entries []Entry, err error) {
	var existing []string
	if l.HasPattern() {
		if existing, err = all(ctx); err != nil {
			return nil, err
		}
	}
	for _, c := range l.Collections {
		if IsPattern(c.Name) {
			for _, name := range l.Members(c.Name, existing) {
				e, _ := l.Find(name)
				entries = append(entries, e)
			}
		} else if e, _ := l.Find(c.Name); e.Pattern == "" {
			entries = append(entries, Entry{Collection: c})
		}
	}
	return entries, nil
}
