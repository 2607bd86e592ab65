package files

import (
	"context"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

// pattern is a path in which * stands for any run of characters, slashes included.
type pattern struct {
	text string
	// prefix is what comes before the first *.
	prefix string
}

func newPattern(text string) pattern {
	prefix, _, _ := strings.Cut(text, "*")
	return pattern{text, prefix}
}

// mayBeBelow reports whether the pattern could match something in a directory of that name.
func (p pattern) mayBeBelow(name string) bool {
	return strings.HasPrefix(p.prefix, name+"/") || p.text != p.prefix && strings.HasPrefix(name+"/", p.prefix)
}

// collectionOf returns the index of the first pattern that matches a file, or -1. A link that no pattern matches
// belongs to the first pattern that could match files behind the link, so that the link is reported.
func (s *Store) collectionOf(f file) int {
	i := slices.IndexFunc(s.patterns, func(p pattern) bool { return names.Match(p.text, f.name()) })
	if i < 0 && f.isLink() && !s.excluded(f) {
		return slices.IndexFunc(s.patterns, func(p pattern) bool { return p.mayBeBelow(f.name()) })
	}
	return i
}

func (s *Store) excluded(f file) bool {
	return slices.ContainsFunc(s.exclude, func(p pattern) bool {
		return names.Match(p.text, f.name()) || f.isLink() && names.Match(p.text, f.name()+"/")
	})
}

// Catalog counts the files of each collection, and groups all other files by their top directory. If the config lists
// no collection, all files form the single entry *.
func (s *Store) Catalog(ctx context.Context) ([]adapters.Listing, error) {
	family := func(name string, covered bool) adapters.Listing {
		return adapters.Listing{Name: name, Kind: "files", Covered: covered,
			Key: []string{adapters.FieldKey}, Fields: []string{adapters.FieldKey, adapters.FieldValue}}
	}
	var all []adapters.Listing
	for _, p := range s.patterns {
		all = append(all, family(p.text, true))
	}
	others := map[string]adapters.Listing{}
	err := s.tree.list(ctx, "", "", func(f file, _ bool) error {
		if i := s.collectionOf(f); i >= 0 {
			all[i].Records++
			return ctx.Err()
		}
		name := "*"
		if top, _, nested := strings.Cut(f.name(), "/"); nested && len(s.patterns) > 0 {
			name = strings.ToValidUTF8(top, "*") + "/*"
		}
		h, seen := others[name]
		if !seen {
			h = family(name, true)
		}
		h.Records++
		h.Covered = h.Covered && s.excluded(f)
		others[name] = h
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		all = append(all, others[name])
	}
	return all, nil
}
