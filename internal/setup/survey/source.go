package survey

import (
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

var held, shelves, pointers = rules.Get("held"), rules.Get("shelf"), rules.Get("pointer")

// source says that a field holds the key of the record that its own goes with. Its link is nil where no key is pointed to.
type source struct {
	selector
	of  *table
	key *profile.Column
}

func linkSource(l *profile.Link, of *table) *source {
	return &source{selector{Column: l.From, by: l.From.Type, when: l.When, link: l}, of, l.To}
}

// composite returns the fields that hold the source's whole key, if it has several.
func (s *source) composite() []string {
	return (&profile.Link{From: s.Column, To: s.key, ForeignKey: s.foreignKey()}).Composite()
}

func (s *source) foreignKey() *adapters.Reference {
	if s.link == nil {
		return nil
	}
	return s.link.ForeignKey
}

// instead reports whether a record has one of two links and never both, as with a parent of either of two types.
func (s *source) instead(other *source) bool {
	if s.Column == other.Column {
		return s.when != nil
	}
	return len(s.Values) > 0 && len(other.Values) > 0 && !s.Beside(other.Column)
}

// sources are those that its entry has.
func (t *table) sources() []*source {
	if t.source == nil {
		return nil
	}
	return append([]*source{t.source}, t.moreSources...)
}

// reached reports whether a case can find a customer's records in it, other than by what they say.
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

// guessSources works outwards from the tables that have owners, the surer ways first, and then chooses again with all of them known.
func (a *app) guessSources() {
	open := those(a.tables, func(t *table) bool {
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
		if len(those(open, ways[way])) > 0 {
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

// addressed makes a record's own e-mail address its owner, as for a guest's order or a newsletter's list.
func (t *table) addressed() bool {
	if email := t.Email(); email != nil && email.Field() && t.Relational() && !t.Tenant() {
		t.owner = []selector{{Column: email}}
	}
	return t.owner != nil
}

// widen provides for a record that may be merged from several customers' sources, as an entity of a graph is.
// A field that is a joined list in one table may become one in another, and no file name in it makes the record one's own.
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
	for _, part := range those(t.owner, func(s selector) bool { return s.Pattern != "" && s.Path[0] != '$' }) {
		t.owner = slices.DeleteFunc(t.owner, part.same)
		names := part.Whole
		if joined != "" {
			names = names.As(joined)
		}
		// As a source, her file's name goes whole from the list.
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

// parents returns the links to records that a case can find.
func (a *app) parents(t *table) (all []*source) {
	for _, l := range t.Links() {
		of := a.byKey[l.To.Table]
		role := l.From.Role(of.Table)
		switch {
		case l.ToPerson(), !of.reached(), of.ownerlessPreset() && t.declared == nil && len(t.owner) > 0, of != t &&
			of.derivesFrom(t), t.attaches(of), pointers.Any(l.From.Words):
		case slices.ContainsFunc(t.owner, func(s selector) bool { return s.Column == l.From.Whole }):
		case of.People() && role != profile.Holder && role != profile.Author && (!of.PerTenant || len(l.From.Words) > 0): // by a login or a tenant's own number
		case of.pattern() && !l.To.Distinctive(): // each member has its own row 7
		case len(of.Key) > 1 && l.To.Counters() && !l.To.Unique() && l.Composite() == nil: // and so has each tenant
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
	best := those(all, func(s *source) bool {
		switch {
		case s.List && a.sharesKeys(t):
			return false // it lists what was made from it
		case derived:
			return true
		case !t.Relational(), t.Tenant(), t.ID() != nil && s.Parent != nil && len(t.owner) > 0 && t.owner[0].Pattern == "":
			return false
		case !s.keyed():
			return true // nothing else would lead to it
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
		func(s *source) bool { return s.keyed() || s.Counters() || s.Tokens() }, // a word may be the same by chance
		func(s *source) bool { return s.Parent == nil && !s.List },
		func(s *source) bool {
			return len(s.of.Noun()) > 0 && slices.Contains(t.Noun(), s.of.Noun()[len(s.of.Noun())-1])
		},
		func(s *source) bool { return s.when != nil || s.Filled() },
		func(s *source) bool { return s.link.OnDelete() == adapters.Cascade },
		func(s *source) bool { // collection_posts are no part of the posts, nor are the notes on them that a folder has
			return s.of.billing() || s.of.Is(ownWork) && !slices.ContainsFunc(best, func(other *source) bool {
				return other.of != s.of && (t.namedAfter(other.of, s.of) || t.shelves(other, s))
			})
		},
		func(s *source) bool { // of a message and its thread, the nearer
			return !slices.ContainsFunc(best, func(other *source) bool { return other.of != s.of && other.of.derivesFrom(s.of) })
		},
	} {
		best = prefer(best, likelier)
	}
	slices.SortStableFunc(best, func(x, y *source) int { return y.link.Rows - x.link.Rows })
	t.source = nil
	// With a choice of two foreign keys, the wrong one would delete someone else's rows, and none leads to review.
	if len(best) == 1 || len(best) > 1 && (derived || t.onlyLinks() || !best[0].keyed()) {
		t.source = best[0]
	}
	t.moreSources = those(all, func(s *source) bool {
		return t.source != nil && s != t.source && s.instead(t.source) && (slices.Contains(possible, s) || s.link.OnDelete() == adapters.Cascade)
	})
	t.otherSources = those(all, func(s *source) bool {
		return !slices.Contains(t.sources(), s) && (!s.keyed() || t.source == nil && len(t.owner) == 0)
	})
	// Beside a source, a reference is cleared without review, and the record would stay with no sign of who wrote it.
	if t.source != nil && t.unsure {
		made := func(s selector) bool {
			return s.role == profile.Creator || s.role == profile.Unknown && s.Field() && !t.English()
		}
		t.owner, t.refers, t.unsure = those(t.refers, made), slices.DeleteFunc(t.refers, made), false
	}
	return t.source != nil
}

// sharesKeys reports whether the table's rows are kept under the same distinctive keys as a customer's records elsewhere.
func (a *app) sharesKeys(t *table) bool {
	return t.ID() != nil && t.ID().Distinctive() && slices.ContainsFunc(a.tables, func(other *table) bool {
		return other != t && len(other.owner) > 0 && other.ID() != nil && t.ID().Most(other.ID().Holds) && len(t.Vectors) == 0
	})
}

// namedAfter reports whether the table is named after two others, in this order.
func (t *table) namedAfter(first, second *table) bool {
	return len(first.Noun()) > 0 && slices.Equal(t.Noun(), slices.Concat(first.Noun(), second.Noun()))
}

// shelves reports whether the table's rows may be someone's notes on what they keep of another's. A chat's turns never are.
func (t *table) shelves(shelf, kept *source) bool {
	return shelf.of.Is(shelves) && shelf.keyed() && kept.keyed() && !kept.of.Is(privateTalks) && !t.namedAfter(kept.of, shelf.of) && !t.onlyLinks()
}

// holder takes for its source the one table whose rows hold this one's, so that a row goes with the last that points to it.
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
				return false // nothing would keep it for that table
			}
		}
	}
	if len(holders) != 1 {
		return false
	}
	t.source = holders[0]
	return true
}
