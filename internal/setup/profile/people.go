package profile

import (
	"slices"
	"strings"

	"unrecall/internal/setup/rules"
)

// Rank orders the tables of people: a record that points to two is the lower one's.
type Rank int

// The ranks. Beside a table of customers, users are mostly those who serve them.
const (
	EndUsers Rank = iota + 1
	Users
	Staff
)

var (
	ofPerson, identifying = rules.Get("of_person"), rules.Get("identifying")
	businesses, events    = rules.Get("business"), rules.Get("event")
)

// People reports whether each row is a person.
func (t *Table) People() bool { return t.Rank != 0 || t.PerTenant }

// findPeople ranks the tables whose rows are people. Their links must be known.
func findPeople(tables []*Table) {
	incoming := map[*Table][]*Link{}
	for _, t := range tables {
		t.Rank = t.rankByName()
		for _, l := range t.Links() {
			if l.To.Table != t {
				incoming[l.To.Table] = append(incoming[l.To.Table], l)
			}
		}
	}
	// demote takes all that a test picks at once, so that the order of the tables does not matter.
	demote := func(not func(*Table) bool) {
		for _, t := range slices.DeleteFunc(slices.Clone(tables), func(t *Table) bool { return t.Rank == 0 || !not(t) }) {
			t.Rank = 0
		}
	}
	for _, t := range tables {
		if t.Rank == 0 && t.hasAddresses(incoming[t]) {
			t.Rank = Users
		}
	}
	demote(func(t *Table) bool { return t.rankByName() == 0 && incoming[t] == nil && t.onlyLists(tables, incoming) })
	demote(func(t *Table) bool {
		named := t.Is(anyUsers) || t.Is(staff) || t.Is(endUsers) && !t.Is(businesses)
		return !named && !t.personal() && slices.ContainsFunc(incoming[t], (*Link).employs)
	})
	demote(func(t *Table) bool { return slices.ContainsFunc(t.Links(), (*Link).belongs) })
	for _, t := range tables {
		for _, l := range incoming[t] {
			many := l.From.Table.Rank != 0 && l.From.Field() && !l.From.Unique()
			t.groups = t.groups || many && t.Rank == 0
			// Whoever several people point to looks after them.
			if t.Rank == Users && l.From.Table.Rank == Users && t.rankByName() == 0 && !l.samePerson() && len(l.From.Values) > 0 {
				t.Rank = Staff
			}
		}
	}
	for _, t := range tables {
		if t.Rank != 0 && !t.ID().Unique() && len(t.Key) > 1 && !strings.Contains(t.Name, "*") {
			t.Rank, t.PerTenant = 0, true
		}
	}
}

func (t *Table) mayBePeople() bool { return t.Relational() && t.ID() != nil && !t.Is(tenants) }

// hasAddresses reports whether each row has an e-mail address of its own, which makes it a person in any language.
func (t *Table) hasAddresses(incoming []*Link) bool {
	email := t.Email()
	switch {
	case !t.mayBePeople() || email == nil || t.Is(events) || !email.Unique() && (len(t.Key) < 2 || incoming == nil):
		return false
	case t.personal() || slices.ContainsFunc(incoming, func(l *Link) bool { return l.From.NamesPerson() }):
		return true
	case len(email.Values) == 0:
		return t.Has(identifying) && incoming != nil
	}
	// An order from a guest has an address too.
	return incoming != nil || !slices.ContainsFunc(t.Columns, (*Column).Cents)
}

// onlyLists reports whether a table that nothing points to has the addresses of people who are elsewhere, as a newsletter or an address book does.
func (t *Table) onlyLists(tables []*Table, incoming map[*Table][]*Link) bool {
	return slices.ContainsFunc(tables, func(other *Table) bool {
		if other == t || other.Rank == 0 || incoming[other] == nil && other.rankByName() == 0 && len(other.Columns) <= len(t.Columns) {
			return false
		}
		theirs := other.Email()
		return !t.personal() && t.name() == nil || theirs != nil && t.Email().Most(theirs.Holds) ||
			len(incoming[other]) > 1 && slices.ContainsFunc(t.Links(), func(l *Link) bool { return l.To.Table == other && l.From.Required })
	})
}

// Tenant reports whether its rows are groups of people. Those of user_groups may only say who is in which.
func (t *Table) Tenant() bool {
	return t.groups || t.Is(tenants) && (!anyUsers.Any(t.Noun()) || !slices.ContainsFunc(t.Links(), func(l *Link) bool { return l.To.Table.Is(tenants) }))
}

func (t *Table) rankByName() Rank {
	if !t.mayBePeople() {
		return 0
	}
	switch reachable := t.Email() != nil || t.personal(); {
	case t.Is(staff) && reachable: // an agent with no address is a program
		return Staff
	case t.Is(anyUsers) && staff.Any(t.Noun()) && reachable:
		return Staff
	case t.Is(endUsers) && (reachable || t.Has(identifying)):
		return EndUsers
	case t.Is(anyUsers) && (reachable || t.Fits([]string{"user"}) == Exact || t.Has(identifying) && !slices.Contains(t.Noun(), "profile")):
		return Users
	}
	return 0
}

func (t *Table) personal() bool {
	return slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.Field() && ofPerson.Has(strings.Join(c.Words, "")) })
}

// employs reports whether the link makes its target a group that people are in.
func (l *Link) employs() bool {
	from, to := l.From.Table, l.To.Table
	// An agent's address is made from their name, and a company's is not.
	group := to.Fits(l.From.Stem()) >= Short && to.English() || len(l.From.Values) > 0 && !slices.ContainsFunc(to.Columns, (*Column).inAddress)
	return from.Rank != 0 && group && !l.samePerson() && (!l.From.Unique() || to.Email() == nil || from.Email() != nil)
}

// belongs reports whether the link makes a row somebody's record, as an entry in their address book or their profile is.
func (l *Link) belongs() bool {
	from, to := l.From.Table, l.To.Table
	switch {
	case to.Rank == 0 || to == from || !l.From.Field() || l.From.Role(to) != Holder:
		return false
	case l.From == from.ID():
		return to.Email() != nil || from.Email() == nil
	case l.samePerson(), to.Rank == Staff, to.Rank < from.Rank && from.Email() != nil, from.Referenced && !from.English():
		return false
	case slices.Contains(l.From.Words, "owner"):
		return slices.Contains(from.Noun(), "contact") || from.Rank != EndUsers // a customer's owner is who looks after them
	}
	return from.Email() == nil || len(l.From.Values) > 0 || slices.Contains(from.Noun(), "contact")
}

// SamePerson reports whether a link between two tables of people joins two rows of one person.
func (l *Link) SamePerson() bool {
	return l.From.Table != l.To.Table && (l.samePerson() || len(l.From.Values) == 0 && l.To.Table.Rank == Users && l.To.Table.Fits(l.From.Stem()) >= Short)
}

func (l *Link) samePerson() bool {
	mine, theirs := l.From.Table.Email(), l.To.Table.Email()
	if mine == nil || theirs == nil {
		return false
	}
	both := slices.DeleteFunc(slices.Clone(l.From.Values), func(value string) bool { return !l.To.Holds(value) })
	return share(both, func(value string) bool {
		return strings.EqualFold(mine.At(l.From.rows[value][0]), theirs.At(l.To.rows[value][0]))
	}) > 0.5
}
