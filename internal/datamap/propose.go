package datamap

// If the config does not give a field's role, a case asks a person and suggests what `init` would have
// written. The suggestion is used in the gap's text and in the preview of `redact`. Nothing is changed until
// a person decides.

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/setup/rules"
)

// Role is how the person in a field is involved in a record.
type Role struct {
	As      config.Role
	Details []string
	// Proposed is true if the role is a guess, because the config does not give one.
	Proposed bool
}

// Role returns the declared or guessed role of the person in a field.
func (m *Map) Role(c *config.Collection, r *adapters.Record, p Party) Role {
	if p.As != "" || len(p.Details) > 0 {
		return Role{As: p.As, Details: p.Details}
	}
	role := proposeRole(c, p.Path, r)
	role.Details = slices.DeleteFunc(role.Details, m.Layout(c, r).IsLink)
	return role
}

func proposeRole(c *config.Collection, field string, r *adapters.Record) Role {
	role := Role{As: config.Reference, Proposed: true}
	role.Details = rules.Details(c.Name, field, fieldsOf(r, func(f *adapters.Field) bool { return !f.Fixed && !Declares(c, f.Name) }))
	switch {
	case rules.TellsOf(c.Name, field, pathsIn(r)) && (len(r.Fields) == 0 || len(fieldsOf(r, func(f *adapters.Field) bool {
		return record.Says(f) && !Declares(c, f.Name) && HasWords(f.Value)
	})) > 0):
		role.As = config.About
	case rules.HasStake(field, fieldsOf(r, func(f *adapters.Field) bool { return IsNumber(string(f.Value)) })):
		role.As = config.Party
	}
	return role
}

// HasWords reports whether a value has a space, or a character of a script that is written without spaces.
func HasWords(value []byte) bool {
	return bytes.ContainsFunc(value, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	})
}

// ProposeWriter guesses whether the owner in field, and not the owner in other, wrote a record. If it may be so, it returns a
// gap, which suggests the config line that is missing. If the field names give no hint, the owner listed first is
// assumed to be the writer.
func ProposeWriter(c *config.Collection, field, other string) (g *Gap, wrote bool) {
	unread := rules.RoleOf(field) == rules.Unknown || rules.RoleOf(other) == rules.Unknown
	if wrote = rules.Wrote(field, other); !wrote && (!unread || rules.Wrote(other, field)) {
		return nil, false
	}
	if owners := Paths(c.Owner); !wrote && slices.Index(owners, other) < slices.Index(owners, field) {
		field, other = other, field
	} else {
		wrote = true
	}
	return gap(c, other, "is a second owner, and nothing says whose words these are", "`owner: %s` and `refers: {field: %s, as: party}`", field, other), wrote
}

// ProposeOwnDetails guesses which fields describe a record's owner, if the config lists no `details`. It is
// used when the record must stay for the person in the field other.
func ProposeOwnDetails(c *config.Collection, r *adapters.Record, other string) []string {
	if slices.ContainsFunc(c.Owner, func(s config.Selector) bool { return len(s.Details) > 0 }) {
		return nil
	}
	return fieldsOf(r, func(f *adapters.Field) bool { return rules.IsPersonal(f.Name, other) })
}

// Identity returns the fields of a person's own name and addresses in a record.
func Identity(c *config.Collection, r *adapters.Record) config.Identity {
	if len(c.Identity.Paths()) > 0 {
		return c.Identity
	}
	return rules.Identity(c.Name, pathsIn(r))
}

// ProposeEntry returns a gap (a missing config line) if a record seems to be the subject's entry in someone's address book.
// Outside an address book table a name alone is not enough, since a chat or folder may be named after the subject.
func ProposeEntry(c *config.Collection, r *adapters.Record, theirs, others func(string) bool) *Gap {
	id := rules.Identity(c.Name, fieldsOf(r, func(f *adapters.Field) bool { return len(f.Value) <= longestValue && !Declares(c, f.Name) }))
	var name []string
	for _, field := range id.Name {
		name = append(name, string(r.Field(field).Value))
	}
	address := ""
	for _, field := range slices.Concat(id.Email, id.Phone) {
		if value := string(r.Field(field).Value); others(value) {
			return nil
		} else if theirs(value) && (strings.Contains(value, "@") || slices.Contains(id.Phone, field)) {
			address = field
		}
	}
	named := len(name) > 0 && theirs(strings.Join(name, " "))
	if book := rules.IsAddressBook(c.Name); named && (book || address != "" || len(name) > 1) || address != "" && book {
		field := cmp.Or(append([]string{address}, id.Name...)...)
		return gap(c, field, "seems to say whom each record describes", "`refers: {field: %s, as: about}`, or `as: reference` if it does not", field)
	}
	return nil
}

// ProposeNote returns a gap (a missing config line) if a record seems to be a note on another record. staff is true if
// it is marked as internal.
func ProposeNote(c *config.Collection, r *adapters.Record) (g *Gap, staff bool) {
	if c.NotesOn != nil || c.Layer != config.Content {
		return nil, false
	}
	note, staff := rules.IsNotes(c.Name), rules.IsStaffNotes(c.Name)
	for _, f := range r.Fields {
		if len(f.Value) <= longestValue && !staff {
			marks, internal := rules.MarksNote(f.Name, string(f.Value))
			note, staff = note || marks, internal
		}
	}
	if !note && !staff {
		return nil, false
	}
	return gap(c, "", "may hold remarks on a customer's record, which tell of that customer",
		"`notes_on: {field: FIELD, of: COLLECTION}`, or `notes_on: []` if it holds none"), staff
}

// DrawsNotes reports whether a note on one of this collection's records, such as an order, is probably about
// its owner.
func DrawsNotes(collection string) bool { return rules.IsDealing(collection) }

// Named returns the table in c's schema that a field is named after, like documents for document_id, or nil.
func (m *Map) Named(c *config.Collection, field string) *config.Collection {
	if len(field) < len("_id") || !strings.EqualFold(field[len(field)-2:], "id") {
		return nil
	}
	return m.byStem[stemBeside(c, field)]
}

func stemBeside(c *config.Collection, name string) string {
	return c.Destination + "/" + c.Name[:strings.LastIndexByte(c.Name, '.')+1] + rules.Stem(name)
}

// ProposeJoin returns a gap (a missing config line) if a row seems to be a join row that attaches a record of another
// table. links are the row's fields that point to any table.
func ProposeJoin(c, to *config.Collection, r *adapters.Record, field string, links []string) *Gap {
	rest := fieldsOf(r, func(f *adapters.Field) bool {
		return !f.Fixed && !Declares(c, f.Name) && !slices.Contains(links, f.Name)
	})
	if c.Joins != nil || Declares(c, field) || to.DerivesFrom(c) || !rules.Attaches(c.Name, to.Name, rest) {
		return nil
	}
	return gap(c, field, "may attach records to a customer's", "`joins: {field: %s, of: %s}`, or `joins: []` if it does not", field, to.Name)
}

// namesake returns the table that a field is named after, or "" unless there is exactly one.
func namesake(field string, tables []string) string {
	stem := rules.Stem(field)
	if tables = slices.DeleteFunc(tables, func(ref string) bool { return stem == "" || stem != rules.Stem(ref) }); len(tables) == 1 {
		return tables[0]
	}
	return ""
}

// typeBeside handles polymorphic fields such as owner_id with owner_type. It returns the type's value if that
// names a people table, and otherwise the path itself.
func (m *Map) typeBeside(c *config.Collection, r *adapters.Record, path string) string {
	for _, selector := range slices.Concat(c.Owner, c.Refers) {
		for field := range selector.Where {
			kind, _ := record.Text(r, field)
			kind = kind[strings.LastIndexAny(kind, `\:`)+1:]
			for ref := range m.Ties.Tables {
				if selector.Path == path && rules.Stem(kind) == rules.Stem(ref) {
					return kind
				}
			}
		}
	}
	return path
}
