package datamap

import (
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// Missing is a setting that names fields which a table does not have. An erasure would then miss records.
type Missing struct {
	Setting string
	// In is the table that lacks the fields: the collection's own, or the one that a link points to.
	In     *adapters.Listing
	Fields []string
}

// Check returns the fields that a collection's config names but the catalog lacks. listing returns a
// collection's table, or nil.
func Check(c *config.Collection, listing func(*config.Collection) *adapters.Listing) (all []Missing) {
	// require checks that the paths exist. If each is false, one path is enough, since a preset lists the fields of several app versions.
	require := func(in *adapters.Listing, setting string, paths []string, each bool) {
		if in == nil {
			return
		}
		missing := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return Has(in, path) })
		if len(missing) > 0 && (each || len(missing) == len(paths)) {
			all = append(all, Missing{setting, in, missing})
		}
	}
	own := listing(c)
	require(own, "owner", Paths(c.Owner), false)
	require(own, "conversation", Paths(c.Conversation), false)
	if !c.Optional {
		require(own, "refers", Paths(c.Refers), true)
		require(own, "identity", c.Identity.Paths(), true)
	}
	for _, s := range slices.Concat(c.Owner, c.Refers, c.SourceFields()) {
		require(own, "where", slices.Sorted(maps.Keys(s.Where)), true)
		require(own, "details", s.Details, true)
	}
	if c.Order != "" {
		require(own, "order", []string{c.Order}, true)
	}
	if c.Retain != nil { // check strictly: a misspelled field would be emptied instead of kept
		require(own, "retain.fields", c.Retain.Fields, true)
	}
	for i, links := range [][]*config.Source{c.Sources, c.Joins, c.NotesOn} {
		setting := []string{"source", "joins", "notes_on"}[i]
		for _, link := range links {
			require(own, setting+".field", Paths(link.Field), true)
			require(listing(link.Of), setting+".key", link.Key, true)
			if i > 0 {
				require(own, "where", slices.Sorted(maps.Keys(link.Field[0].Where)), true)
			}
		}
	}
	return all
}

// Listings returns a function that finds a collection's table in a destination's catalog. For a pattern it
// finds the first match. It returns nil for views, aliases and catch-alls.
func Listings(d *config.Destination, catalog []adapters.Listing) func(*config.Collection) *adapters.Listing {
	byName := map[string]*adapters.Listing{}
	for i := range slices.Backward(catalog) {
		if l := &catalog[i]; l.Covered {
			byName[l.Name], byName[l.Pattern] = l, l
			for _, bare, more := strings.Cut(l.Name, "."); more && d.Driver().Qualified; _, bare, more = strings.Cut(bare, ".") {
				byName[bare] = l
			}
		}
	}
	return func(c *config.Collection) *adapters.Listing {
		if c.Destination != d.Name {
			return nil
		}
		return byName[c.Name]
	}
}

// Has reports whether a table has the field that a path starts in.
func Has(in *adapters.Listing, path string) bool {
	return strings.HasPrefix(path, "$") || slices.ContainsFunc(in.Fields, func(field string) bool { return path == field || strings.HasPrefix(path, field+".") })
}

// Paths returns the selectors' paths.
func Paths(selectors []config.Selector) (paths []string) {
	for _, s := range selectors {
		paths = append(paths, s.Path)
	}
	return paths
}
