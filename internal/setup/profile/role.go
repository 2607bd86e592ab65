package profile

import (
	"slices"
	"strings"

	"unrecall/internal/setup/rules"
)

// Role is what a field's name says that the person in it has to do with the record.
type Role int

// The roles.
const (
	Unknown Role = iota
	// The record is about a Holder, or belongs to them.
	Holder
	// An Author wrote it, and it is addressed to a Recipient.
	Author
	Recipient
	// A Creator made it, perhaps for someone else.
	Creator
	// Someone Referred to has no more to do with it than that.
	Referred
)

var (
	holders, authors, creators = rules.Get("holder"), rules.Get("author"), rules.Get("creator")
	initiated, recipients      = rules.Get("initiated"), rules.Get("addressee")
	referred, passing          = rules.Get("referred"), rules.Get("passing")
	counterparts, staffRoles   = rules.Get("counterpart"), rules.Get("staff_role")
	vague, fillers             = rules.Get("vague"), rules.Get("filler")
)

// Role reads the column's name. The table that it points to may be nil.
func (c *Column) Role(to *Table) Role {
	words := c.Stem()
	if c.Pattern != "" || c.Type != nil && c.copiedKey() {
		return Holder
	}
	if to != nil && to.Fits(words) == NoFit && c.mayNamePerson() && !slices.ContainsFunc(c.Links, func(l *Link) bool { return l.ForeignKey != nil }) {
		return Unknown
	}
	if to != nil && to != c.Table && to.Fits(words) >= Short && slices.Equal(words, []string{"parent"}) {
		return Holder // of a table of parents, and not the row above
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

// afterPerson reports whether the column is a part of a key or a name that follows a word for a person, as in buyers/7/.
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
	// A client may be a program.
	named := last[0] == "by" || last[0] == "friend" || last[0] != "client" && rules.All(last, holders, authors, creators, recipients, referred, passing, counterparts)
	// "stripe_customer_id" is somebody else's id for them, and "approved" is a flag.
	foreign := len(words) > 1 && c.Role(nil) == Unknown
	return named && !foreign && (c.NamedAsID() || len(c.Words) == 1 && !strings.HasSuffix(last[0], "ed") || slices.Contains(c.Words, "assigned"))
}

// mayNamePerson reports whether numbers are named for a kind of end user, as attendee_ids are. Some other table may have
// those, so it is said only where taking them for people leads to review, or to no more than a shorter list.
func (c *Column) mayNamePerson() bool {
	stem := c.Stem()
	return len(stem) == 1 && endUsers.Has(stem[0]) && !c.NamesPerson() && c.Pattern == "" && c.Type == nil && c.Counters() && !c.Counts() && c != c.Table.ID() &&
		(c.List || !slices.ContainsFunc(c.Table.Columns, func(other *Column) bool { return other != c && (other.Links != nil || other.NamesPerson()) }))
}
