package survey

import (
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

var (
	ownerNames, textNames = rules.Get("owner_field").List(), rules.Get("text_field").List()
	migrations, caches    = rules.Get("migrations"), rules.Get("cache")
)

// guess is what a collection's entry will say.
type guess struct {
	owner, refers []selector
	// unsure is true if one of its references may be the only sign of whose a record is.
	unsure       bool
	conversation *profile.Column
	order        string
	// source is its likeliest. moreSources are listed with it, and otherSources offered in comments.
	source                    *source
	moreSources, otherSources []*source
	// notesOn is empty, and not nil, where its rows only look like remarks on a customer.
	joins, notesOn []*source
	// joined is true if another table's rows attach its own.
	joined bool
	retain []string
	// shared says why it has `shared: true`, and doubt why it is left unmapped.
	shared, doubt string
	// folders are entries for some of its files, which go before its own.
	folders []*table
}

// app is every table of every store.
type app struct {
	// tables are those that have an entry, or will get one.
	tables []*table
	byKey  map[*profile.Table]*table
	people []*table
}

func guessAll(ctx context.Context, destinations []*destination) *app {
	a := &app{byKey: map[*profile.Table]*table{}}
	var profiles []*profile.Table
	for _, p := range destinations {
		for _, t := range p.tables {
			if !t.Covered && p.driver.Shape.Declared() && migrations.In(t.Bare()) && !slices.ContainsFunc(t.Columns, (*profile.Column).NamesPerson) && t.References == nil {
				p.exclude = append(p.exclude, t.Name)
			} else if t.declared != nil || !p.graph() || t.catchAll() {
				profiles, a.byKey[t.Table] = append(profiles, t.Table), t
				if t.declared != nil || !t.Covered {
					a.tables = append(a.tables, t)
				}
			}
		}
	}
	for _, p := range destinations {
		p.guessServedAt(ctx, profiles)
	}
	profile.Connect(ctx, profiles, func() {
		for _, t := range a.tables {
			t.rankAsDeclared()
		}
	})
	a.people = those(a.tables, (*table).People)
	for _, t := range a.tables {
		a.guessOwner(t)
	}
	a.guessSources()
	for _, t := range a.tables {
		if t.Files() {
			a.guessFiles(t, profiles)
		} else if t.ownerlessPreset() {
			a.guessWhose(t)
		}
	}
	a.guessConversations()
	for _, t := range a.tables {
		a.guessRetained(t)
		a.guessNotes(t)
		a.guessShared(t)
		a.guessRoles(t)
	}
	for _, p := range destinations {
		p.guessGhost()
	}
	return a
}

// rankAsDeclared lets the config say which tables hold people.
func (t *table) rankAsDeclared() {
	c, id := t.declared, t.ID()
	switch {
	case c == nil || id == nil || !t.Relational():
	case slices.ContainsFunc(c.Owner, func(s config.Selector) bool { return s.Path == id.Path && s.Pattern == nil }):
		if t.Rank == 0 && id.Links == nil && !id.NamesPerson() && (!id.Emails() || len(c.Identity.Paths()) > 0) {
			t.Rank = profile.Users
		}
	case len(c.Owner)+len(c.Sources) > 0 || c.Shared:
		t.Rank = 0
	}
}

func (t *table) unowned() bool {
	return len(t.owner) == 0 && t.conversation == nil && t.source == nil && !t.joined && t.Name != adapters.AllEdges
}

func (t *table) pattern() bool { return strings.Contains(t.Name, "*") }

// entries leaves out the table's own if its folders have all its files. A folder that is made later is then unlisted, and so noticed.
func (t *table) entries() []*table {
	elsewhere := func(path string) bool {
		return !slices.ContainsFunc(t.folders, func(folder *table) bool { return strings.HasPrefix(path, strings.TrimSuffix(folder.Name, "*")) })
	}
	if len(t.folders) > 0 && t.unowned() && t.Complete && !slices.ContainsFunc(t.ID().Values, elsewhere) {
		return t.folders
	}
	return append(slices.Clone(t.folders), t)
}

func (t *table) layer() config.Layer {
	usual := config.Layer(t.Driver.Layer)
	switch {
	case t.declared != nil:
		return t.declared.Layer
	case t.Name == adapters.AllEdges:
		return config.Edge
	case usual != "" && usual != config.Content:
		return usual
	case usual == "" && caches.In(t.Name), t.Relational() && slices.Contains(t.Noun(), "cache") && (t.unowned() || t.partlyLinked()) && len(t.refers) == 0 && t.Prose():
		return config.Cache
	case len(t.Vectors) > 0 && t.source != nil && t.conversation == nil && t.retain == nil:
		return config.Embedding
	}
	return config.Content
}

// partlyLinked reports whether a source is all that says whose its records are, and they need not have one.
func (t *table) partlyLinked() bool {
	return len(t.owner) == 0 && t.source != nil && !t.source.Filled()
}

// embedded guesses the field that a vector embeds: the one it is named after, else the likeliest text.
func (t *table) embedded(vector string) string {
	stem := strings.TrimSuffix(strings.TrimSuffix(plain(vector), "embedding"), "vector")
	own := named(t.paths(), append([]string{stem}, textNames...))
	if len(own) == 0 && t.source != nil {
		own = named(t.source.of.paths(), textNames)
	}
	if len(own) == 0 {
		return ""
	}
	return own[0]
}

// paths returns its fields, and then the members of their JSON.
func (t *table) paths() []string {
	paths := slices.Clone(t.Fields)
	for _, c := range t.Columns {
		if c.Pattern == "" && !slices.Contains(t.Fields, c.Path) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// named returns the paths that spell the first of the names that any of them spells.
func named(paths, names []string) []string {
	for _, name := range names {
		if found := those(paths, func(path string) bool { return plain(path) == name }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// plain is the last part of a dotted name, in lower case and without underscores.
func plain(name string) string {
	return strings.ToLower(strings.ReplaceAll(name[strings.LastIndex(name, ".")+1:], "_", ""))
}

func those[T any](all []T, pass func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !pass(one) })
}

// prefer returns those that pass, or all if none does.
func prefer[T any](all []T, pass func(T) bool) []T {
	if some := those(all, pass); len(some) > 0 {
		return some
	}
	return all
}
