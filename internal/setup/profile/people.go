package profile

import (
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/record"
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
	personal    = regexp.MustCompile(`^(first|last|full|given|family|sur)name$|password|birth|^dob$`)
	identifying = Of(`name username login handle nickname phone mobile`)
	// businesses may be a person, or the company that the users work for.
	businesses = Of(`customer client account`)
	// events may have a person's address, and are not the person.
	events = Of(`invitation invite token reset verification session order invoice payment ticket message comment log event attempt request
		email address subscription booking submission notification mailbox inbox audit history review`)
)

// FindPeople ranks the tables whose rows are people. Their links must be known.
func FindPeople(tables []*Table) {
	incoming := map[*Table][]*Link{}
	for _, t := range tables {
		t.Rank = t.rankByItself()
		for _, l := range t.Links() {
			if l.To.Table != t {
				incoming[l.To.Table] = append(incoming[l.To.Table], l)
			}
		}
	}
	for _, t := range tables {
		if t.Rank == 0 && t.mayBePeople() && t.Email() != nil && t.Email().Unique() && !t.Is(events) &&
			(t.personal() || t.Has(identifying) && len(incoming[t]) > 0 || slices.ContainsFunc(incoming[t], func(l *Link) bool { return l.From.NamesPerson() })) {
			t.Rank = Users
		}
	}
	var not []*Table
	for _, t := range tables {
		named := t.Is(anyUsers) || t.Is(staff) || t.Is(endUsers) && !t.Is(businesses)
		if t.Rank != 0 && !named && !t.personal() && slices.ContainsFunc(incoming[t], (*Link).employs) {
			not = append(not, t)
		}
	}
	for _, t := range not {
		t.Rank = 0
	}
	for _, t := range tables {
		if t.Rank != 0 && slices.ContainsFunc(t.Links(), (*Link).belongs) {
			not = append(not, t)
		}
	}
	for _, t := range not {
		t.Rank = 0
	}
}

func (t *Table) mayBePeople() bool { return t.Relational() && t.ID() != nil && !t.Is(tenants) }

// Tenant reports whether its rows are groups of people. Those of user_groups may only say who is in which.
func (t *Table) Tenant() bool {
	return t.Is(tenants) && (!anyUsers.Any(t.Noun()) || !slices.ContainsFunc(t.Links(), func(l *Link) bool { return l.To.Table.Is(tenants) }))
}

func (t *Table) rankByItself() Rank {
	reachable := t.Email() != nil || t.personal()
	switch {
	case !t.mayBePeople():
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
	return slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.Parent == nil && personal.MatchString(strings.Join(c.Words, "")) })
}

// Email returns the column with a record's own e-mail address, or nil.
func (t *Table) Email() *Column {
	if i := slices.IndexFunc(t.Columns, (*Column).ownEmail); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

func (c *Column) ownEmail() bool {
	words := slices.DeleteFunc(slices.Clone(c.Words), func(w string) bool { return slices.Contains(c.Table.Noun(), w) })
	role := rules.RoleOf(strings.Join(words, "_"))
	return c.Pattern == "" && c.Emails() && (c.Parent == nil || rules.RoleOf(c.Path) == rules.Self) &&
		(role == rules.Self || role == rules.Holder && !slices.Contains(words, "owner") || slices.Contains(words, "identifier"))
}

// employs reports whether the link makes its target a group that people are in.
func (l *Link) employs() bool {
	from := l.From.Table
	return from.Rank != 0 && l.To.Table.Fits(l.From.Stem()) >= Short && !l.samePerson() && (!l.From.Unique() || l.To.Table.Email() == nil || from.Email() != nil)
}

// belongs reports whether the link makes a row somebody's record, as an entry in their address book or their profile is.
func (l *Link) belongs() bool {
	from, to := l.From.Table, l.To.Table
	switch {
	case to.Rank == 0 || to == from || l.From.Parent != nil || l.From.Role(to) != Holder:
		return false
	case l.From == from.ID():
		return to.Email() != nil || from.Email() == nil
	case l.samePerson(), to.Rank == Staff, to.Rank < from.Rank && from.Email() != nil:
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

// Identifies reports whether a text is a sampled person's id, login, name or address, which no config may hold.
func (t *Table) Identifies(text string) bool {
	return t.Rank != 0 && slices.ContainsFunc(t.Columns, func(c *Column) bool {
		return (c == t.ID() || c.Parent == nil && (identifying.Any(c.Words) || c.Emails())) &&
			slices.ContainsFunc(c.Values, func(value string) bool { return strings.EqualFold(value, text) })
	})
}

var ghostName = regexp.MustCompile(`(?i)^\W*(ghost|deleted|removed|erased|anonymous|anonymi[sz]ed|former|unknown|nobody)([ _.-]?(user|customer|member|account))?\W*(@.*)?$`)

// Ghosts returns the ids of the sampled rows that, by all their names and addresses, stand for people who have gone.
func (t *Table) Ghosts() (ids []string) {
	for row := range t.Rows {
		if t.standsIn(func(c *Column) string { return c.At(row) }) {
			ids = append(ids, t.ID().At(row))
		}
	}
	return ids
}

// StandsIn reports whether a row of the table is plainly no real person's: it is a ghost, or has no address but a placeholder.
func (t *Table) StandsIn(r *adapters.Record) bool {
	valueOf := func(c *Column) string {
		text, _ := record.Text(r, c.Path)
		return text
	}
	email := t.Email()
	return t.standsIn(valueOf) || email != nil && placeholder.MatchString(valueOf(email)) ||
		!slices.ContainsFunc(t.Columns, func(c *Column) bool {
			return c.Parent == nil && (identifying.Any(c.Words) || c.Emails()) && valueOf(c) != "" && !ghostName.MatchString(valueOf(c))
		})
}

var placeholder = regexp.MustCompile(`(?i)^(user|customer|member|account)$|^no-?reply@|[.@](invalid|localhost|local)$`)

func (t *Table) standsIn(valueOf func(*Column) string) (ghost bool) {
	for _, c := range t.Columns {
		value := valueOf(c)
		if value == "" || c.Parent != nil || c != t.ID() && !identifying.Any(c.Words) && !c.Emails() {
			continue
		}
		if ghostName.MatchString(value) {
			ghost = true
		} else if c != t.ID() && !placeholder.MatchString(value) {
			return false // a customer may call themselves Ghost, and an app may rename each one who leaves
		}
	}
	return ghost
}
