package rules

import (
	"slices"
	"strings"
)

var (
	detail, qualifier, allDetails, aspect = Get("detail"), Get("qualifier"), Get("all_details"), Get("aspect")
	remark, delivery, device, banking     = Get("remark"), Get("delivery"), Get("device"), Get("banking")
	entry, paid, addressee, coholder      = Get("entry"), Get("paid"), Get("addressee"), Get("coholder")
)

// Details returns the fields that seem to describe the person whose id is in the field person. For
// example, payee_iban describes the person in payee_id.
func Details(table, person string, fields []string) (details []string) {
	stem := stemWords(person)
	if last := len(stem) - 1; last > 0 && stem[last] == "user" {
		stem = stem[:last]
	}
	listed, addressed := lists(table, stem), len(stem) == 1 && addressee.Has(stem[0])
	for _, field := range fields {
		words := Words(field)
		var is bool
		switch n := len(stem); {
		case field == person || len(words) == 0:
		case n > 0 && len(words) > n && slices.Equal(words[:n], stem):
			is = words[len(words)-1] != "id" && (detail.Any(words[n:]) || remark.Any(words[n:]) || isAllDetails(words[n:]))
		case device.Any(words), banking.Any(words) && !paid.Has(noun(table)): // skip: without a prefix, these describe the record's owner
		case listed:
			is = isDetail(words) || All(words, remark) && field != "title"
		case addressed && len(words) > 1 && delivery.Has(words[0]):
			rest := slices.DeleteFunc(words, delivery.Has)
			is = isDetail(rest) || All(rest, remark)
		}
		if is {
			details = append(details, field)
		}
	}
	return details
}

// IsRemark reports whether a field seems to be free text about a person, which may mention others
// too.
func IsRemark(field string) bool { return remark.In(field) && !detail.In(field) }

// IsPersonal reports whether a field describes a record's owner, and so must be emptied when the
// record stays for the person in the field other. A joint account's number belongs to both, and
// stays.
func IsPersonal(field, other string) bool {
	words := Words(field)
	return (detail.Any(words) || isAllDetails(words)) && (!coholder.In(other) || !All(words, banking, qualifier))
}

// IsDetail reports whether a field's name means only a personal detail, or a set of details. It is
// true for phone_number, and false for list_name and sender_email.
func IsDetail(name string) bool { return isDetail(Words(name)) || isAllDetails(Words(name)) }

func isDetail(words []string) bool { return detail.Any(words) && All(words, detail, qualifier) }

func isAllDetails(words []string) bool {
	return allDetails.Any(words) && All(words, allDetails, aspect)
}

// IsAddressBook reports whether each record of a table would list one person.
func IsAddressBook(table string) bool { return entry.Has(noun(table)) }

// lists reports whether each record of a table is an entry that describes the person in a field
// with this stem. That is so for contact_id in contacts. It is not so for patient_id in
// emergency_contacts, which says whose list it is.
func lists(table string, stem []string) bool {
	const root = 5 // compare five letters, so that "invitee" matches "invitation"
	kind := noun(table)
	return entry.Has(kind) && len(stem) > 0 && !slices.Equal(stem, []string{"user"}) && !slices.ContainsFunc(stem, func(word string) bool {
		alike := entry.Has(word) && (strings.HasPrefix(word, kind[:min(len(kind), root)]) || word+kind == "contactfriend" || word+kind == "friendcontact")
		return !alike && !slices.Contains([]string{"linked", "matched", "user", "person"}, word)
	})
}
