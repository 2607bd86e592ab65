package survey

import (
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

var (
	ownWork, teamSpaces = rules.Get("own_work"), rules.Get("team_space")
	linkFields          = rules.Get("link_field")
	handles, uses       = rules.Get("handles"), rules.Get("uses")
)

// selector is a column as a config picks it.
type selector struct {
	*profile.Column
	// when are the values that the field `by` must have, if there are any.
	by   *profile.Column
	when []string

	// The rest is for a field of people. link is nil if no table lists them.
	link    *profile.Link
	role    profile.Role
	rank    profile.Rank
	as      config.Role
	details []string
	// demoted is true of a reference that would be an owner, if the record had no other.
	demoted bool
}

// byID is true if it holds the keys of a people table, and not their addresses or logins.
func (s selector) byID() bool { return s.link != nil && s.link.To == s.link.To.Table.ID() }

func (s selector) byEmail() bool {
	return s.link != nil && s.link.To.Emails() && !s.byID() || s.link == nil && s.Emails()
}

func (s selector) keyed() bool { return s.link != nil && s.link.ForeignKey != nil }

// mentions returns the fields that hold people.
func (t *table) mentions() (all []selector) {
	for _, c := range t.Columns {
		// Another system's ids may only happen to be some people's. Left out, they lead to review.
		for _, l := range those(c.Links, func(l *profile.Link) bool {
			return l.ToPerson() && !l.Chance() || l.ForeignKey != nil && l.To.Table.Rank != 0
		}) {
			all = append(all, selector{Column: c, by: c.Type, when: l.When, link: l, role: c.Role(l.To.Table), rank: l.To.Table.Rank})
		}
		unlisted := selector{Column: c, by: c.Type, role: c.Role(nil), rank: profile.Staff + 1}
		if c.Type != nil && c.Links == nil {
			unlisted.when = c.PersonTypes()
		} else if c.Unlisted && !c.NamesPerson() && unlisted.role == profile.Unknown && !t.English() {
			unlisted.role = profile.Holder
		}
		if c.Unlisted || unlisted.when != nil {
			all = append(all, unlisted)
		}
	}
	return all
}

// guessOwner divides the fields that hold people into owners and references. A record with a reference
// and no owner goes to review, and so does one with two owners: a guess that is unsure takes one of those ways.
func (a *app) guessOwner(t *table) {
	all, c := t.mentions(), t.declared
	open := those(all, func(m selector) bool { return c == nil || !picks(c.Refers, m.Path) })
	switch {
	case c != nil && (len(c.Owner) > 0 || c.Shared):
		t.owner = those(all, func(m selector) bool { return picks(c.Owner, m.Path) })
	case t.Rank != 0:
		all = those(all, func(m selector) bool { return m.Column != t.ID() })
		t.owner = append([]selector{{Column: t.ID()}}, those(all, func(m selector) bool { return m.byID() && m.link.SamePerson() })...)
	case t.PerTenant && t.Email() != nil:
		t.owner = []selector{{Column: t.Email()}}
	case !t.Relational() || !t.Tenant():
		if t.owner = a.owners(t, open); t.unreadable() {
			t.owner = nil
		}
	}
	for _, m := range all {
		switch {
		case slices.ContainsFunc(t.owner, m.same):
		case m.byEmail() && !m.keyed(): // an address is found as any mention is
		case !m.Field() && (m.role == profile.Holder || m.role == profile.Unknown) &&
			slices.ContainsFunc(t.owner, func(owner selector) bool { return m.Agrees(owner.Column) }):
		case m.link != nil || m.Field() && m.Tokens() || m.role != profile.Holder && m.role != profile.Unknown || len(t.owner) == 0:
			t.refers = append(t.refers, m)
			t.unsure = t.unsure || len(t.owner) == 0 && m.role != profile.Referred && (c == nil || len(c.Owner) == 0)
		}
	}
}

// unreadable reports whether a table has neither values nor names to show that it is not bookkeeping.
func (t *table) unreadable() bool {
	return t.Relational() && t.Rows == 0 && !t.English() && len(t.Vectors) == 0 && !t.billing() && len(t.fields((*profile.Column).Unread)) > 1
}

func (s selector) same(other selector) bool { return s.Column == other.Column && s.link == other.link }

func picks(selectors []config.Selector, path string) bool {
	return slices.ContainsFunc(selectors, func(s config.Selector) bool { return s.Path == path })
}

func (a *app) owners(t *table, all []selector) []selector {
	all = those(all, func(m selector) bool {
		inObject := m.Pattern != "" && m.Whole.Object // where it may be a mention
		return m.role != profile.Referred && (m.link == nil || m.link.ToPerson()) && !inObject && !a.looksAfter(t, m) && !t.keptForTeam(m)
	})
	best := prefer(all, func(m selector) bool { return m.Parent == nil && (m.Pattern == "" || m.Path[0] == '$') })
	best = prefer(best, func(m selector) bool { return m.Pattern == "" || m.Path[0] == '$' })
	best = prefer(best, func(m selector) bool { return !m.List })
	best = prefer(best, func(m selector) bool { return !m.byEmail() || m.role == profile.Holder })
	for rank := profile.EndUsers; rank <= profile.Staff; rank++ {
		if slices.ContainsFunc(best, func(m selector) bool { return m.rank == rank && m.role != profile.Creator }) {
			best = those(best, func(m selector) bool {
				return m.rank == rank || m.when != nil && slices.ContainsFunc(best, func(o selector) bool { return o.Column == m.Column && o.rank == rank })
			})
		}
	}
	owners := those(best, func(m selector) bool {
		return m.role == profile.Holder || m.role == profile.Author || m.role == profile.Recipient || m.role == profile.Unknown && m.when != nil
	})
	owners = prefer(owners, func(m selector) bool { return !m.byEmail() })
	switch {
	case t.onlyLinks() && len(best) > 1:
		best = prefer(best, func(m selector) bool { return m.role != profile.Creator })
		return prefer(best, func(m selector) bool { return m.role == profile.Holder })[:1]
	case len(owners) > 0:
	case t.onlyLinks():
		owners = best
	case slices.ContainsFunc(best, func(m selector) bool { return m.role == profile.Creator }) && (t.Is(ownWork) || t.layer() != config.Content):
		owners = those(best, func(m selector) bool { return m.role == profile.Creator })
	default:
		owners = those(best, func(m selector) bool { return m.role == profile.Unknown && a.holds(t, m) })
	}
	owners = those(owners, func(m selector) bool { // JSON may repeat the owner further in
		return m.Field() || !slices.ContainsFunc(owners, func(o selector) bool { return len(o.Path) < len(m.Path) && o.Filled() && o.Agrees(m.Column) })
	})
	// Some records have one field and some another, as with a message that a customer or an agent wrote.
	for _, m := range all {
		apart := !slices.ContainsFunc(owners, func(owner selector) bool { return len(owner.Values) == 0 || owner.Beside(m.Column) })
		if len(owners) > 0 && len(m.Values) > 0 && apart && (m.role == profile.Holder || m.role == profile.Author) {
			owners = append(owners, m)
		}
	}
	return owners
}

// holds reports whether structure shows the person in a field to own the record, where the field's name does not say.
// Every record has one, the record could not do without them, and nobody else's records point to it.
func (a *app) holds(t *table, m selector) bool {
	if m.link == nil || !m.Field() || m.List || !m.Filled() || m.link.OnDelete() == adapters.SetNull || handles.Any(m.Words) || uses.Any(m.Words) {
		return m.link != nil && m.Parent != nil && !m.List && !t.English() && len(m.Words) <= 1
	}
	usual := false
	for _, other := range a.tables {
		for _, l := range other.Links() {
			usual = usual || other != t && l.To == m.link.To && l.From.Path == m.Path
			if l.To.Table == t.Table && other != t && other.crosses(l, m) {
				return false
			}
		}
	}
	// A name of several words, such as creato_da, mostly says what the person did.
	return len(m.Words) == 0 || m.link.OnDelete() == adapters.Cascade || len(m.Stem()) == 1 && (m.Required || usual || t.billing())
}

// crosses reports whether one of the table's records points to a record that has another person than its own.
func (t *table) crosses(l *profile.Link, theirs selector) bool {
	for _, mine := range those(t.Links(), func(mine *profile.Link) bool { return mine.To == theirs.link.To }) {
		for row := range t.Rows {
			if to := l.To.Rows(l.From.At(row)); to != nil && mine.From.At(row) != "" && mine.From.At(row) != theirs.At(to[0]) {
				return true
			}
		}
	}
	return false
}

// looksAfter reports whether the field holds one of the staff, whose part in a record is their job.
func (a *app) looksAfter(t *table, m selector) bool {
	serves := m.link != nil && slices.ContainsFunc(a.people, func(people *table) bool { return people.Rank != 0 && people.Rank < m.rank })
	return serves && m.role == profile.Holder && m.when == nil && !t.Is(ownWork) && !slices.Contains(m.Words, "user") &&
		(m.rank == profile.Staff || slices.Contains(m.Words, "owner")) && !t.onlyLinks()
}

// keptForTeam reports whether the record is a tenant's, and the person in the field may only have set it up.
func (t *table) keptForTeam(m selector) bool {
	return m.role == profile.Holder && m.rank != profile.EndUsers && m.when == nil && t.Relational() && !t.Is(ownWork) && !t.billing() && !t.onlyLinks() &&
		(t.Is(teamSpaces) || slices.Contains(m.Words, "owner")) && slices.ContainsFunc(t.Links(), func(l *profile.Link) bool { return l.To.Table.Tenant() })
}

// onlyLinks reports whether its rows say nothing but that others belong together.
func (t *table) onlyLinks() bool {
	return t.Relational() && len(t.Vectors) == 0 && !slices.ContainsFunc(t.Columns, func(c *profile.Column) bool {
		return c.Links == nil && c != t.ID() && !c.Times() && (!rules.All(c.Words, linkFields) || c.Prose)
	})
}
