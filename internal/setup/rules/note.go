package rules

var (
	note, documentNote, internal = Get("note"), Get("document_note"), Get("internal")
	kind, dealing, turn          = Get("kind"), Get("dealing"), Get("turn")
)

// IsNotes reports whether a table seems to hold notes about another record, and not replies to it.
func IsNotes(table string) bool { return note.Has(noun(table)) && !documentNote.In(table) }

// IsStaffNotes reports whether a table seems to hold notes that only the staff can see.
func IsStaffNotes(table string) bool {
	return internal.Has(noun(table)) || IsNotes(table) && isInternal(table)
}

// IsDealing reports whether a table seems to hold what customers hand to the staff, such as tickets or orders.
func IsDealing(table string) bool {
	words := stemWords(table)
	return dealing.Has(noun(table)) || len(words) > 1 && dealing.Has(words[len(words)-2]) && turn.Has(noun(table))
}

// MarksNote reports whether a field's value marks a record as a note and not a reply, as
// is_internal = true does. staff is true if the note is only for the staff.
func MarksNote(field, value string) (marks, staff bool) {
	switch {
	case len(value) > len("internal_note"):
		return false, false
	case value == "true" || value == "t" || value == "1":
		staff = isInternal(field)
		return staff || field == "private", staff
	case !kind.In(field):
		return false, false
	}
	staff = isInternal(value)
	return staff || Stem(value) == "note", staff
}

func isInternal(name string) bool { return internal.In(name) || internal.Has(Stem(name)) }
