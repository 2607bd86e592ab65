package profile

import (
	"slices"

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
	holders    = Of(`user owner customer member person uid userid username participant requester requestor reporter purchaser holder voter payer`)
	authors    = Of(`author sender from poster speaker writer commenter uploader submitter`)
	authoring  = Of(`posted sent written authored uploaded submitted requested reported owned placed opened asked booked`)
	creators   = Of(`creator actor causer initiator whodunnit`)
	creating   = Of(`created added made started performed`)
	recipients = Of(`recipient receiver addressee to`)
	referred   = Of(`last previous editor updater modifier supervisor resolver closer watcher mention assigner responsible`)
	// vague words say that a field points somewhere, and not that it is to a person.
	vague = Of(`parent target to from last previous updated modified edited deleted closed`)
	// fillers add nothing to a role.
	fillers = Of(`end app auth email address mail login name external`)
	// staffRoles are those that staff have, where there is a table of them.
	staffRoles = Of(`assignee assigned approver approved resolver resolved handled moderated`)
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
	case by && creating.Any(words):
		return Creator
	case by && authoring.Any(words):
		return Author
	case by, referred.Any(words), slices.ContainsFunc(words, func(w string) bool { return !recipients[w] && rules.RoleOf(w) == rules.Referred }):
		return Referred
	case recipients.Any(words):
		return Recipient
	case creators.Any(words):
		return Creator
	case authors.Any(words):
		return Author
	}
	if slices.ContainsFunc(words, func(w string) bool {
		return !holders[w] && !endUsers[w] && !fillers[w] && (to == nil || !slices.Contains(to.Noun(), w)) && !slices.Contains(c.Table.Noun(), w)
	}) || slices.Contains(words, "lead") && (to == nil || !slices.Contains(to.Noun(), "lead")) {
		return Unknown
	}
	return Holder
}

// AfterPerson reports whether the column is a part of a key or a name that follows a word for a person, as in user-memory-7.
func (c *Column) AfterPerson() bool {
	return c.Pattern != "" && (slices.Contains(c.Words, "user") || slices.Contains(c.Words, "customer"))
}

// NamesPerson reports whether the column's name alone says that it holds a person's id.
func (c *Column) NamesPerson() bool {
	words := slices.DeleteFunc(c.Stem(), vague.Has)
	if len(words) == 0 || c.Pattern != "" || c.Object || c.Prose || c.Counts() {
		return false
	}
	last := words[len(words)-1]
	named := last == "by" || holders[last] || authors[last] || creators[last] || recipients[last] || referred[last] ||
		rules.RoleOf(last) == rules.Referred || slices.Contains([]string{"buyer", "seller", "follower", "followee", "friend"}, last)
	// "stripe_customer_id" is somebody else's id for them, and "approved" is a flag.
	foreign := len(words) > 1 && c.Role(nil) == Unknown
	return named && !foreign && (c.NamedAsID() || len(c.Words) == 1 && !participle(last) || slices.Contains(c.Words, "assigned"))
}

// mayNamePerson reports whether numbers are named for a kind of end user, as attendee_ids are. Some other table may have
// those, so it is said only where taking them for people leads to review, or to no more than a shorter list.
func (c *Column) mayNamePerson() bool {
	stem := c.Stem()
	return len(stem) == 1 && endUsers[stem[0]] && !holders[stem[0]] && c.Pattern == "" && c.Type == nil && c.Counters() && !c.Counts() && c != c.Table.ID() &&
		(c.List || !slices.ContainsFunc(c.Table.Columns, func(other *Column) bool { return other != c && (other.Links != nil || other.NamesPerson()) }))
}

func participle(word string) bool { return len(word) > 2 && word[len(word)-2:] == "ed" }
