package profile

import (
	"slices"
	"strings"

	"unrecall/internal/setup/rules"
)

// Role is a person's relation to a record, as far as the name of the field shows it.
type Role int

// The roles.
const (
	Unknown Role = iota
	// Holder is the person whom the record belongs to or is about, as in user_id.
	Holder
	// Author is the person who wrote the record, and Recipient the person it is addressed to.
	Author
	Recipient
	// Creator is the person who made the record, perhaps for someone else, as in created_by.
	Creator
	// Referred is a person whom the record only refers to, as in approved_by.
	Referred
)

var (
	holders, authors, creators = rules.Get("holder"), rules.Get("author"), rules.Get("creator")
	initiated, recipients      = rules.Get("initiated"), rules.Get("addressee")
	referred, passing          = rules.Get("referred"), rules.Get("passing")
	counterparts, staffRoles   = rules.Get("counterpart"), rules.Get("staff_role")
	vague, fillers             = rules.Get("vague"), rules.Get("filler")
)

// Role returns the role that the column's name suggests. to is the table that it points to, or nil.
func (c *Column) Role(to *Table) Role {
	words := c.Stem()
	if c.Pattern != "" || c.Type != nil && c.copiedKey() {
		return Holder
	}
	if to != nil && to.Fits(words) == NoFit && c.mayNamePerson() && !slices.ContainsFunc(c.Links, func(l *Link) bool { return l.ForeignKey != nil }) {
		return Unknown
	}
	if to != nil && to != c.Table && to.Fits(words) >= Short && slices.Equal(words, []string{"parent"}) {
		return Holder // here parent_id points to a table of parents, and not to a parent row
	}
	switch by := slices.Contains(words, "by"); {
	case len(c.Words) == 0 && !c.Unlisted:
		return Unknown
	case by && creators.Any(words):
		return Creator
	case by && (authors.Any(words) || initiated.Any(words)):
		return Author
	case by, passing.Any(words), slices.ContainsFunc(words, func(w string) bool { return !recipients.Has(w) && referred.Has(w) }):
		return Referred
	case recipients.Any(words):
		return Recipient
	case creators.Any(words):
		return Creator
	case authors.Any(words):
		return Author
	case to != nil && to.Fits(words) >= Short:
		return Holder
	}
	if slices.ContainsFunc(words, func(w string) bool {
		return !holders.Has(w) && !endUsers.Has(w) && !fillers.Has(w) && (to == nil || !slices.Contains(to.Noun(), w)) && !slices.Contains(c.Table.Noun(), w)
	}) || slices.Contains(words, "lead") {
		return Unknown
	}
	return Holder
}

// afterPerson reports whether the column is a part that follows a word for a person, like the 7 in
// "buyers/7/".
func (c *Column) afterPerson() bool {
	return c.Pattern != "" && (anyUsers.Any(c.Words) || endUsers.Any(c.Words) || counterparts.Any(c.Words) || slices.Contains(c.Words, "owner"))
}

// NamesPerson reports whether the column's name alone says that it holds a person's id.
func (c *Column) NamesPerson() bool {
	words := slices.DeleteFunc(c.Stem(), vague.Has)
	if len(words) == 0 || c.Pattern != "" || c.Object || c.Prose || c.Counts() {
		return false
	}
	last := words[len(words)-1:]
	// "client" does not count, because a client may be a program.
	named := last[0] == "by" || last[0] == "friend" || last[0] != "client" && rules.All(last, holders, authors, creators, recipients, referred, passing, counterparts)
	// Rule out names such as stripe_customer_id, which is another system's id, and "approved", a
	// flag.
	foreign := len(words) > 1 && c.Role(nil) == Unknown
	return named && !foreign && (c.NamedAsID() || len(c.Words) == 1 && !strings.HasSuffix(last[0], "ed") || slices.Contains(c.Words, "assigned"))
}

// mayNamePerson reports whether a column of numbers is named after a kind of end user, such as
// attendee_ids. The numbers could be another table's keys. So it is true only where a mistake does
// little harm: the record goes to review, or a list loses one entry.
func (c *Column) mayNamePerson() bool {
	stem := c.Stem()
	return len(stem) == 1 && endUsers.Has(stem[0]) && !c.NamesPerson() && c.Pattern == "" && c.Type == nil && c.Counters() && !c.Counts() && c != c.Table.ID() &&
		(c.List || !slices.ContainsFunc(c.Table.Columns, func(other *Column) bool { return other != c && (other.Links != nil || other.NamesPerson()) }))
}
