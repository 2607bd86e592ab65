package rules

import (
	"slices"
	"strings"

	"unrecall/internal/config"
)

var phone, givenName, familyName = Get("phone"), Get("given_name"), Get("family_name")

// Identity proposes the fields of a table of people that hold a person's own name, e-mail address
// and phone. Email lists only candidates: the caller must check that their values are addresses.
func Identity(table string, fields []string) (id config.Identity) {
	var full, first, last, display []string
	for _, field := range fields {
		words, role := Words(field), RoleOf(field)
		if role == Unknown && len(words) > 1 && words[0] == Stem(table) { // for example, patient_email in the table patients
			role = RoleOf(strings.Join(words[1:], "_"))
		}
		part := slices.Contains(words, "name") || len(words) == 1 && strings.HasSuffix(words[0], "name")
		switch {
		case part && givenName.Any(words) && role != Referred && (role != Unknown || len(words) == 1):
			first = []string{field}
		case part && familyName.Any(words) && role != Referred && (role != Unknown || len(words) == 1):
			last = []string{field}
		case role != Self && (role != Holder || slices.Contains(words, "owner")):
		case phone.Any(words):
			id.Phone = append(id.Phone, field)
		case !slices.Contains(words, "name"):
			id.Email = append(id.Email, field)
		case len(words) > 1 && !slices.Contains(words, "full"):
			display, id.Email = []string{field}, append(id.Email, field)
		default:
			full, id.Email = []string{field}, append(id.Email, field)
		}
	}
	switch {
	case full != nil:
		id.Name = full
	case first != nil && last != nil:
		id.Name = append(first, last...)
	default:
		id.Name = display
	}
	return id
}
