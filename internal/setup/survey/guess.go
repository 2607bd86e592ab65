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

// guess is what init has guessed about a collection, and will write in the collection's config entry.
type guess struct {
	owner, refers []selector
	// unsure is true if the table has no owner, but one of the fields in refers may really be its
	// owner.
	unsure       bool
	conversation *profile.Column
	order        string
	// source is the most likely source. moreSources are written into the config with it, and
	// otherSources are only suggested in comments.
	source                    *source
	moreSources, otherSources []*source
	// notesOn is empty but not nil if the table is named like notes, but no link qualifies.
	joins, notesOn []*source
	// joined is true if another table's `joins` points to this table.
	joined bool
	retain []string
	// shared is the reason for writing `shared: true`, and doubt is the reason for leaving it
	// unmapped.
	shared, doubt string
	// folders has one table for each folder whose files belong to one database column, such as avatars/* for users.avatar. Each gets its
	// own config entry, so that it can have its own source. They are written before the store's entry, since the first match wins.
	folders []*table
}

// app is every table of every store.
type app struct {
	// tables are the tables that have an entry in the config, or will get one.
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
	a.people = filter(a.tables, (*table).People)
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

// rankAsDeclared corrects the guess of whether a table holds people, using what the config says.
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

// entries returns the config entries for a table: its folders, and then the table itself. The table
// is left out if its folders cover all files, so that a folder added later is reported as unlisted.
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

// partlyLinked reports whether the table has a source but no owner, and some records lack the
// source.
func (t *table) partlyLinked() bool {
	return len(t.owner) == 0 && t.source != nil && !t.source.Filled()
}

// embedded guesses which field a vector embeds: title for title_embedding, or else a usual text
// field.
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

// paths returns the table's fields, followed by the members of its JSON fields.
func (t *table) paths() []string {
	paths := slices.Clone(t.Fields)
	for _, c := range t.Columns {
		if c.Pattern == "" && !slices.Contains(t.Fields, c.Path) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// named tries the names in order, and returns the paths that match the first name that has any
// match.
func named(paths, names []string) []string {
	for _, name := range names {
		if found := filter(paths, func(path string) bool { return plain(path) == name }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// plain is the last part of a dotted name, in lower case and without underscores.
func plain(name string) string {
	return strings.ToLower(strings.ReplaceAll(name[strings.LastIndex(name, ".")+1:], "_", ""))
}

// filter returns the elements that pass a test.
func filter[T any](all []T, pass func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !pass(one) })
}

// prefer returns the elements that pass a test, or all elements if none passes.
func prefer[T any](all []T, pass func(T) bool) []T {
	if some := filter(all, pass); len(some) > 0 {
		return some
	}
	return all
}
