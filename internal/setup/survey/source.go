package survey

import (
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

var held, shelves, pointers = rules.Get("held"), rules.Get("shelf"), rules.Get("pointer")

// source says that a column holds a value of the column key in the table of, so its record is
// deleted with that table's record. link is nil if this was inferred from values and not from a
// profile.Link.
type source struct {
	selector
	of  *table
	key *profile.Column
}

func linkSource(l *profile.Link, of *table) *source {
	return &source{selector{Column: l.From, by: l.From.Type, when: l.When, link: l}, of, l.To}
}

// composite returns the fields that hold the source's key, if that key has several fields.
func (s *source) composite() []string {
	return (&profile.Link{From: s.Column, To: s.key, ForeignKey: s.foreignKey()}).Composite()
}

func (s *source) foreignKey() *adapters.Reference {
	if s.link == nil {
		return nil
	}
	return s.link.ForeignKey
}

// instead reports whether two sources are alternatives, so that no record has both. An example is a
// comment on either a post or a photo.
func (s *source) instead(other *source) bool {
	if s.Column == other.Column {
		return s.when != nil
	}
	return len(s.Values) > 0 && len(other.Values) > 0 && !s.Beside(other.Column)
}

// sources returns the sources that are written into the table's config entry.
func (t *table) sources() []*source {
	if t.source == nil {
		return nil
	}
	return append([]*source{t.source}, t.moreSources...)
}

// reached reports whether an erasure can find a customer's records in the table by an owner or a
// link, and not only by their text.
func (t *table) reached() bool {
	if t.declared != nil && len(t.declared.Owner)+len(t.declared.Sources) > 0 {
		return true
	}
	return len(t.owner) > 0 || t.source != nil || t.joined || t.unsure && !t.Tenant()
}

func (t *table) derivesFrom(other *table) bool {
	above := []*table{t}
	for i := 0; i < len(above); i++ {
		at := above[i]
		if at == other || at.declared != nil && other.declared != nil && at.declared.DerivesFrom(other.declared) {
			return true
		}
		for _, s := range at.sources() {
			if !slices.Contains(above, s.of) {
				above = append(above, s.of)
			}
		}
	}
	return false
}

// guessSources finds the sources of the tables without owners. It tries the most reliable method
// first, and starts over whenever a table is linked. Finally it chooses each source again, with all
// links known.
func (a *app) guessSources() {
	open := filter(a.tables, func(t *table) bool {
		return !t.People() && (t.declared == nil || len(t.declared.Owner)+len(t.declared.Sources) == 0 && !t.declared.Shared)
	})
	alone := func(t *table) bool { return !t.reached() && len(t.refers) == 0 }
	ways := []func(*table) bool{
		func(t *table) bool { return t.source == nil && !t.Files() && a.guessSource(t) },
		func(t *table) bool { return alone(t) && a.holder(t) },
		func(t *table) bool { return alone(t) && t.addressed() },
		func(t *table) bool { return alone(t) && a.join(t) },
		func(t *table) bool { return !t.Files() && !t.unsure && !t.joined && !t.Tenant() && a.adopt(t) },
	}
	for way := 0; way < len(ways); way++ {
		if len(filter(open, ways[way])) > 0 {
			way = -1
		}
	}
	for _, t := range open {
		if t.source != nil && t.source.link != nil && !slices.ContainsFunc(t.moreSources, func(s *source) bool { return s.link == nil }) {
			a.guessSource(t)
		}
	}
	for _, t := range open {
		a.widen(t)
	}
}

// addressed makes a record's e-mail field its owner, as in a guest's order or a newsletter's list.
func (t *table) addressed() bool {
	if email := t.Email(); email != nil && email.Field() && t.Relational() && !t.Tenant() {
		t.owner = []selector{{Column: email}}
	}
	return t.owner != nil
}

// widen handles records that may be merged from several customers' sources, such as graph entities.
// If another table stores the same link as a joined list ("a,b"), this one is read as a list too. A
// record with a list of sources is not owned by a person whose id is inside one of its file names.
func (a *app) widen(t *table) {
	if t.source == nil {
		return
	}
	joined := ""
	for _, other := range a.tables {
		if s := other.source; s != nil && s.Joined() && s.key == t.source.key {
			joined = s.Pattern
		}
	}
	if joined != "" && t.source.Pattern == "" && t.source.Parent != nil && !t.source.List {
		t.source.Column = t.source.As(joined)
	}
	if !t.source.List {
		return
	}
	for _, part := range filter(t.owner, func(s selector) bool { return s.Pattern != "" && s.Path[0] != '$' }) {
		t.owner = slices.DeleteFunc(t.owner, part.same)
		names := part.Whole
		if joined != "" {
			names = names.As(joined)
		}
		// Make the file name a source link. When the file is deleted, its whole name is then removed from the record's list of files.
		of := t.source.of
		if i := slices.IndexFunc(of.owner, func(s selector) bool { return s.Pattern != "" && names.Most(s.Whole.Holds) }); i >= 0 {
			if up := of.source; up != nil && len(up.of.owner) > 0 && up.of.owner[0].Pattern != "" && names.Most(up.of.owner[0].Whole.Holds) {
				of, i = up.of, 0
			}
			t.moreSources = append(t.moreSources, &source{selector: selector{Column: names}, of: of, key: of.owner[i].Whole})
		} else {
			t.refers = append(t.refers, part)
		}
	}
}

func (t *table) attaches(other *table) bool {
	return slices.ContainsFunc(t.joins, func(s *source) bool { return s.of == other })
}

// parents returns the table's possible sources: its links to records that an erasure can find.
func (a *app) parents(t *table) (all []*source) {
	for _, l := range t.Links() {
		of := a.byKey[l.To.Table]
		role := l.From.Role(of.Table)
		switch {
		case l.ToPerson(), !of.reached(), of.ownerlessPreset() && t.declared == nil && len(t.owner) > 0, of != t &&
			of.derivesFrom(t), t.attaches(of), pointers.Any(l.From.Words):
		case slices.ContainsFunc(t.owner, func(s selector) bool { return s.Column == l.From.Whole }):
		case of.People() && role != profile.Holder && role != profile.Author && (!of.PerTenant || len(l.From.Words) > 0): // skip: it only mentions a person
		case of.pattern() && !l.To.Distinctive(): // skip an ambiguous key: every table of the pattern has a row 7
		case len(of.Key) > 1 && l.To.Counters() && !l.To.Unique() && l.Composite() == nil: // skip an ambiguous key: every tenant has a row 7
		case of == t && (l.ForeignKey != nil || len(t.owner) == 0):
		default:
			all = append(all, linkSource(l, of))
		}
	}
	return all
}

func (a *app) guessSource(t *table) bool {
	all := a.parents(t)
	derived := len(t.Vectors) > 0 || !t.Relational() && t.layer() != config.Node
	best := filter(all, func(s *source) bool {
		switch {
		case s.List && a.sharesKeys(t):
			return false // the list holds what was made from this record, and not its sources
		case derived:
			return true
		case !t.Relational(), t.Tenant(), t.ID() != nil && s.Parent != nil && len(t.owner) > 0 && t.owner[0].Pattern == "":
			return false
		case !s.keyed():
			return true // keep this source: without a foreign key, nothing else finds these records
		case t.unsure, s.of.unsure && s.of.English(), len(t.owner) > 0 && t.owner[0].Filled():
			return false
		case s.link.OnDelete() == adapters.SetNull:
			return len(all) == 1 && len(t.owner) == 0 && t.Rows > 0 && s.Filled() && t.Prose()
		}
		return s.link.OnDelete() == adapters.Cascade || s.Filled() || len(t.owner) == 0 &&
			slices.ContainsFunc(all, func(other *source) bool { return other != s && other.instead(s) })
	})
	possible := best
	for _, likelier := range []func(*source) bool{
		func(s *source) bool { return s.of != t },
		func(s *source) bool { return s.keyed() || s.Counters() || s.Tokens() }, // plain words may match by chance
		func(s *source) bool { return s.Parent == nil && !s.List },
		func(s *source) bool {
			return len(s.of.Noun()) > 0 && slices.Contains(t.Noun(), s.of.Noun()[len(s.of.Noun())-1])
		},
		func(s *source) bool { return s.when != nil || s.Filled() },
		func(s *source) bool { return s.link.OnDelete() == adapters.Cascade },
		// Prefer a bill or someone's own work, unless the table only files that work somewhere. For
		// example, collection_posts belongs to the collection, and not to the post.
		func(s *source) bool {
			return s.of.billing() || s.of.Is(ownWork) && !slices.ContainsFunc(best, func(other *source) bool {
				return other.of != s.of && (t.namedAfter(other.of, s.of) || t.shelves(other, s))
			})
		},
		func(s *source) bool { // prefer the nearer parent: a message, and not its thread
			return !slices.ContainsFunc(best, func(other *source) bool { return other.of != s.of && other.of.derivesFrom(s.of) })
		},
	} {
		best = prefer(best, likelier)
	}
	slices.SortStableFunc(best, func(x, y *source) int { return y.link.Rows - x.link.Rows })
	t.source = nil
	// With two foreign keys to choose from, choose neither. The wrong one would delete someone
	// else's rows, while having no source only leads to review.
	if len(best) == 1 || len(best) > 1 && (derived || t.onlyLinks() || !best[0].keyed()) {
		t.source = best[0]
	}
	t.moreSources = filter(all, func(s *source) bool {
		return t.source != nil && s != t.source && s.instead(t.source) && (slices.Contains(possible, s) || s.link.OnDelete() == adapters.Cascade)
	})
	t.otherSources = filter(all, func(s *source) bool {
		return !slices.Contains(t.sources(), s) && (!s.keyed() || t.source == nil && len(t.owner) == 0)
	})
	// In a table with a source, a `refers` field is cleared without review, so the record would stay and only lose its author. Move the
	// fields that probably hold the author to `owner` instead.
	if t.source != nil && t.unsure {
		made := func(s selector) bool {
			return s.role == profile.Creator || s.role == profile.Unknown && s.Field() && !t.English()
		}
		t.owner, t.refers, t.unsure = filter(t.refers, made), slices.DeleteFunc(t.refers, made), false
	}
	return t.source != nil
}

// sharesKeys reports whether the table has the same distinctive keys as a table that has an owner.
func (a *app) sharesKeys(t *table) bool {
	return t.ID() != nil && t.ID().Distinctive() && slices.ContainsFunc(a.tables, func(other *table) bool {
		return other != t && len(other.owner) > 0 && other.ID() != nil && t.ID().Most(other.ID().Holds) && len(t.Vectors) == 0
	})
}

// namedAfter reports whether the table's name joins two other tables' names, as collection_posts
// does.
func (t *table) namedAfter(first, second *table) bool {
	return len(first.Noun()) > 0 && slices.Equal(t.Noun(), slices.Concat(first.Noun(), second.Noun()))
}

// shelves reports whether the table's rows put something into a user's collection, as a bookmark puts another user's post into a
// folder. shelf is the link to the folder, and kept is the link to the post. The messages of a chat never count.
func (t *table) shelves(shelf, kept *source) bool {
	return shelf.of.Is(shelves) && shelf.keyed() && kept.keyed() && !kept.of.Is(privateTalks) && !t.namedAfter(kept.of, shelf.of) && !t.onlyLinks()
}

// holder handles a table that exactly one other table points to, such as addresses. It makes that
// other table the source, so a row is deleted with the last row that points to it.
func (a *app) holder(t *table) bool {
	if !t.Relational() || !t.Is(held) || t.pattern() || slices.ContainsFunc(t.Links(), func(l *profile.Link) bool { return l.To.Table.Tenant() }) {
		return false
	}
	var holders []*source
	for _, from := range a.tables {
		for _, l := range from.Links() {
			switch {
			case l.To != t.ID() || from == t || from.Files():
			case from.reached() && l.When == nil && l.From.Pattern == "" && !from.pattern():
				holders = append(holders, &source{selector: selector{Column: l.To}, of: from, key: l.From})
			case l.ForeignKey == nil:
				return false // give up: no foreign key would stop us from deleting a row that the table from still uses
			}
		}
	}
	if len(holders) != 1 {
		return false
	}
	t.source = holders[0]
	return true
}
