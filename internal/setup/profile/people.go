package profile

import (
	"slices"
	"strings"

	"unrecall/internal/setup/rules"
)

// Rank orders the tables of people. A record that points to two people is owned by the one with the
// lower rank: a ticket belongs to the customer, and not to the support agent.
type Rank int

// The ranks. If an app has both a customers table and a users table, the users are usually its
// staff.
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
	// demote clears the rank of the tables for which not is true. It tests all tables before it
	// changes any, so that their order does not matter.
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
			// If users point to the rows of a second table of people, such as advisors, that table
			// is staff.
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

// hasAddresses reports whether the table holds people, judging by each row having its own e-mail
// address. This test works when the table's name is not in English.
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
	// A table with amounts of money, to which nothing points, is more likely guests' orders than
	// people.
	return incoming != nil || !slices.ContainsFunc(t.Columns, (*Column).Cents)
}

// onlyLists reports whether a table only lists the e-mail addresses of people, as a newsletter or
// an address book does, while the app's real table of people is another one.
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

var recollections = rules.Get("recollection")

// Tenant reports whether the table's rows are groups of people, such as teams or workspaces. A
// membership table, such as user_groups with a link to groups, does not count.
func (t *Table) Tenant() bool {
	noun := t.Noun()
	// "Store" usually means a shop, which is a tenant. In message_store or vector_store it means storage.
	storage := len(noun) > 1 && noun[len(noun)-1] == "store" && (recollections.Any(noun) || ofVectors.Any(noun))
	return t.groups || t.Is(tenants) && !storage && (!anyUsers.Any(noun) || !slices.ContainsFunc(t.Links(), func(l *Link) bool { return l.To.Table.Is(tenants) }))
}

func (t *Table) rankByName() Rank {
	if !t.mayBePeople() {
		return 0
	}
	switch reachable := t.Email() != nil || t.personal(); {
	case t.Is(staff) && reachable: // require contact details: an "agents" table without them holds programs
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

// employs reports whether the link goes from people to a group that they belong to, such as a
// company.
func (l *Link) employs() bool {
	from, to := l.From.Table, l.To.Table
	// The target is a group if the column is named after it, or if its e-mail addresses are not made from its names. A person's address
	// usually is made from their name.
	group := to.Fits(l.From.Stem()) >= Short && to.English() || len(l.From.Values) > 0 && !slices.ContainsFunc(to.Columns, (*Column).inAddress)
	return from.Rank != 0 && group && !l.samePerson() && (!l.From.Unique() || to.Email() == nil || from.Email() != nil)
}

// belongs reports whether the link shows that a row is not a person but a record that a person
// owns, such as their profile or an entry in their address book.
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
		return slices.Contains(from.Noun(), "contact") || from.Rank != EndUsers // the "owner" of an end user is only their account manager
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
