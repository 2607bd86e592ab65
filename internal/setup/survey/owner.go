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

// selector is a column together with the options that a config's selector can have.
type selector struct {
	*profile.Column
	// when lists the values that the column by must have for the selector to apply. It may be
	// empty.
	by   *profile.Column
	when []string

	// The remaining fields are for a column that holds people. link is nil if no table lists those
	// people.
	link    *profile.Link
	role    profile.Role
	rank    profile.Rank
	as      config.Role
	details []string
	// demoted is true if the field was moved from `owner` to `refers`, because the record has a
	// better owner.
	demoted bool
}

// byID reports whether the column holds the keys of a table of people, and not e-mails or logins.
func (s selector) byID() bool { return s.link != nil && s.link.To == s.link.To.Table.ID() }

func (s selector) byEmail() bool {
	return s.link != nil && s.link.To.Emails() && !s.byID() || s.link == nil && s.Emails()
}

func (s selector) keyed() bool { return s.link != nil && s.link.ForeignKey != nil }

// mentions returns a selector for each column that links to a table of people.
func (t *table) mentions() (all []selector) {
	for _, c := range t.Columns {
		// Skip links that may be a coincidence. An unmapped field sends its records to review,
		// which is safe.
		for _, l := range filter(c.Links, func(l *profile.Link) bool {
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

// guessOwner sorts the fields that hold people into `owner` and `refers`. When in doubt it gives
// the table two owners, or a reference and no owner, because both send a record to review.
func (a *app) guessOwner(t *table) {
	all, c := t.mentions(), t.declared
	open := filter(all, func(m selector) bool { return c == nil || !picks(c.Refers, m.Path) })
	switch {
	case c != nil && (len(c.Owner) > 0 || c.Shared):
		t.owner = filter(all, func(m selector) bool { return picks(c.Owner, m.Path) })
	case t.Rank != 0:
		all = filter(all, func(m selector) bool { return m.Column != t.ID() })
		t.owner = append([]selector{{Column: t.ID()}}, filter(all, func(m selector) bool { return m.byID() && m.link.SamePerson() })...)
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
		case m.byEmail() && !m.keyed(): // skip an e-mail field: the search finds e-mail addresses anyway
		case !m.Field() && (m.role == profile.Holder || m.role == profile.Unknown) &&
			slices.ContainsFunc(t.owner, func(owner selector) bool { return m.Agrees(owner.Column) }):
		case m.link != nil || m.Field() && m.Tokens() || m.role != profile.Holder && m.role != profile.Unknown || len(t.owner) == 0:
			t.refers = append(t.refers, m)
			t.unsure = t.unsure || len(t.owner) == 0 && m.role != profile.Referred && (c == nil || len(c.Owner) == 0)
		}
	}
}

// unreadable reports whether a table is empty and its names are not English. It could then hold
// invoices that must be kept, so it gets no owner.
func (t *table) unreadable() bool {
	return t.Relational() && t.Rows == 0 && !t.English() && len(t.Vectors) == 0 && !t.billing() && len(t.fields((*profile.Column).Unread)) > 1
}

func (s selector) same(other selector) bool { return s.Column == other.Column && s.link == other.link }

func picks(selectors []config.Selector, path string) bool {
	return slices.ContainsFunc(selectors, func(s config.Selector) bool { return s.Path == path })
}

func (a *app) owners(t *table, all []selector) []selector {
	all = filter(all, func(m selector) bool {
		inObject := m.Pattern != "" && m.Whole.Object // an id inside JSON text may be only a mention
		// An e-mail address that few records have in their JSON is probably quoted, like a contact in a tool's result.
		stray := m.Parent != nil && m.byEmail() && m.Sparse()
		return m.role != profile.Referred && (m.link == nil || m.link.ToPerson()) && !inObject && !stray && !a.looksAfter(t, m) && !t.keptForTeam(m)
	})
	best := prefer(all, func(m selector) bool { return m.Parent == nil && (m.Pattern == "" || m.Path[0] == '$') })
	best = prefer(best, func(m selector) bool { return m.Pattern == "" || m.Path[0] == '$' })
	best = prefer(best, func(m selector) bool { return !m.List })
	best = prefer(best, func(m selector) bool { return !m.byEmail() || m.role == profile.Holder })
	for rank := profile.EndUsers; rank <= profile.Staff; rank++ {
		if slices.ContainsFunc(best, func(m selector) bool { return m.rank == rank && m.role != profile.Creator }) {
			best = filter(best, func(m selector) bool {
				return m.rank == rank || m.when != nil && slices.ContainsFunc(best, func(o selector) bool { return o.Column == m.Column && o.rank == rank })
			})
		}
	}
	owners := filter(best, func(m selector) bool {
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
		owners = filter(best, func(m selector) bool { return m.role == profile.Creator })
	default:
		owners = filter(best, func(m selector) bool { return m.role == profile.Unknown && a.holds(t, m) })
	}
	owners = filter(owners, func(m selector) bool { // drop nested JSON members that repeat an owner
		return m.Field() || !slices.ContainsFunc(owners, func(o selector) bool { return len(o.Path) < len(m.Path) && o.Filled() && o.Agrees(m.Column) })
	})
	// Add a field that is filled only where the owners are empty. For example, a message has either
	// a customer_id or an agent_id.
	for _, m := range all {
		apart := !slices.ContainsFunc(owners, func(owner selector) bool { return len(owner.Values) == 0 || owner.Beside(m.Column) })
		if len(owners) > 0 && len(m.Values) > 0 && apart && (m.role == profile.Holder || m.role == profile.Author) {
			owners = append(owners, m)
		}
	}
	return owners
}

// holds reports whether a field is the record's owner, judging by the data because its name does
// not say. Every record must have a value there, and no other person's record may point to the
// record.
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
	// A name of several words, such as creato_da (created by), usually describes an action and not
	// an owner.
	return len(m.Words) == 0 || m.link.OnDelete() == adapters.Cascade || len(m.Stem()) == 1 && (m.Required || usual || t.billing())
}

// crosses reports whether a record of this table points, through l, to a record of a different
// person. theirs is the field that holds the person in the record pointed to.
func (t *table) crosses(l *profile.Link, theirs selector) bool {
	for _, mine := range filter(t.Links(), func(mine *profile.Link) bool { return mine.To == theirs.link.To }) {
		for row := range t.Rows {
			if to := l.To.Rows(l.From.At(row)); to != nil && mine.From.At(row) != "" && mine.From.At(row) != theirs.At(to[0]) {
				return true
			}
		}
	}
	return false
}

// looksAfter reports whether the field holds a staff member who only handles the record, such as an
// account manager, and so does not own it.
func (a *app) looksAfter(t *table, m selector) bool {
	serves := m.link != nil && slices.ContainsFunc(a.people, func(people *table) bool { return people.Rank != 0 && people.Rank < m.rank })
	return serves && m.role == profile.Holder && m.when == nil && !t.Is(ownWork) && !slices.Contains(m.Words, "user") &&
		(m.rank == profile.Staff || slices.Contains(m.Words, "owner")) && !t.onlyLinks()
}

// keptForTeam reports whether the record belongs to a team, and the person in the field may only
// have created it.
func (t *table) keptForTeam(m selector) bool {
	return m.role == profile.Holder && m.rank != profile.EndUsers && m.when == nil && t.Relational() && !t.Is(ownWork) && !t.billing() && !t.onlyLinks() &&
		(t.Is(teamSpaces) || slices.Contains(m.Words, "owner")) && slices.ContainsFunc(t.Links(), func(l *profile.Link) bool { return l.To.Table.Tenant() })
}

// onlyLinks reports whether this is a join table, whose rows have only links, ids and timestamps.
func (t *table) onlyLinks() bool {
	return t.Relational() && len(t.Vectors) == 0 && !slices.ContainsFunc(t.Columns, func(c *profile.Column) bool {
		return c.Links == nil && c != t.ID() && !c.Times() && (!rules.All(c.Words, linkFields) || c.Prose)
	})
}
