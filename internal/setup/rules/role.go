package rules

import (
	"slices"

	"unrecall/internal/config"
)

var (
	author, holder, referred, ownField = Get("author"), Get("holder"), Get("referred"), Get("own_field")
	uses, handles                      = Get("uses"), Get("handles")
	topic, described, seller           = Get("topic"), Get("described"), Get("seller")
	writeUp, verdict, review           = Get("write_up"), Get("verdict"), Get("review")
	notice, excerpt                    = Get("notice"), Get("excerpt")
	money, measure                     = Get("money"), Get("measure")
)

// Role is what a field's name says of the person in it.
type Role int

// The roles, starting with the one that is most likely to have written the record.
const (
	Author Role = iota
	Holder
	// Self is a plain id, name or address: the record describes that person.
	Self
	Unknown
	Referred
)

// RoleOf returns the role that a field's name or dotted path suggests.
func RoleOf(path string) Role {
	role := Self
	for _, w := range Words(path) {
		switch {
		case referred.Has(w):
			return Referred
		case role == Unknown:
		case author.Has(w):
			role = Author
		case holder.Has(w):
			role = min(role, Holder)
		case !ownField.Has(w):
			role = Unknown
		}
	}
	return role
}

// Wrote reports whether the names suggest that the person in field wrote the record, and the person
// in other did not. An example is sender_id and recipient_id.
func Wrote(field, other string) bool {
	mine, theirs := RoleOf(field), RoleOf(other)
	return mine == Author && theirs != Author || mine != Referred && theirs == Referred ||
		mine == Holder && theirs != Author && uses.In(other) && !uses.In(field)
}

// HoldsPerson reports whether a field's name suggests that it holds a person who wrote, owns, uses
// or received the record.
func HoldsPerson(field string) bool {
	words := Words(field)
	return len(words) > 1 && slices.Contains([]string{"id", "ids", "by", "to", "with"}, words[len(words)-1]) &&
		(RoleOf(field) <= Holder || uses.Any(words) || addressee.Any(words[:1]))
}

// IsMoney reports whether a field's name is that of an amount of money.
func IsMoney(field string) bool { return money.In(field) && !measure.In(field) }

// HasStake reports whether the person in a field would seem to lose something if the record were
// deleted: they use it, or it involves money. numbers are the record's numeric fields.
func HasStake(field string, numbers []string) bool {
	return uses.In(field) || !handles.In(field) && slices.ContainsFunc(numbers, IsMoney)
}

// TellsOf reports whether a table's texts seem to be about the person in a field, as a complaint is
// about accused_id. fields are all the paths in the table's records.
func TellsOf(table, field string, fields []string) bool {
	words, kind := stemWords(field), noun(table)
	switch {
	case notice.Has(kind) && slices.Contains(words, "actor"):
		return slices.ContainsFunc(fields, excerpt.In)
	case slices.Contains(words, "by"):
		return false
	case verdict.Has(kind) && !topic.Any(words):
		ofGoods := seller.Any(words) && review.Has(kind) && !seller.In(table)
		return !ofGoods && !handles.Any(words) && RoleOf(field) != Author
	}
	return topic.Any(words) || writeUp.Has(kind) && All(words, described)
}

// As proposes the role of a field that holds people who do not own the record.
func As(table, field string, fields, numbers []string) config.Role {
	switch {
	case TellsOf(table, field, fields):
		return config.About
	case HasStake(field, numbers):
		return config.Party
	}
	return config.Reference
}
