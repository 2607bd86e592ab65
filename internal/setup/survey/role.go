package survey

import (
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

var events = rules.Get("event")

// guessRoles chooses `as` and `details` for each field in `refers`: what the person has to do with
// the record, and which other fields describe that person.
func (a *app) guessRoles(t *table) {
	for _, second := range slices.Clone(t.owner) {
		if t.Rank == 0 && slices.ContainsFunc(t.owner, func(first selector) bool { return t.outranks(first, second) }) {
			second.demoted = true
			t.owner, t.refers = slices.DeleteFunc(t.owner, second.same), append(t.refers, second)
		}
	}
	for i, m := range t.refers {
		if m.as == "" {
			t.refers[i].as, t.refers[i].details = t.roleOf(m), t.detailsOf(m)
		}
		// If the table has no owner, the record's content may be this person's. List the content as their details, which sends the record
		// to review.
		unread := m.role != profile.Creator && m.role != profile.Referred && !t.English()
		theirs := t.unsure && !t.Tenant() && (unread || t.Is(events))
		if t.unowned() && m.as == "" && (theirs || t.refers[i].as == config.About) {
			t.refers[i].as, t.refers[i].details = config.Reference, t.contents(m.Column)
		}
	}
	// If only the order of the fields decided the owner, the text could be the other person's. So
	// add that person again with `as: about`.
	for _, m := range filter(t.refers, func(m selector) bool {
		return m.demoted && m.role == profile.Unknown && m.as == config.Party && t.retain == nil && t.Prose()
	}) {
		m.as, m.details, m.demoted = config.About, nil, false
		t.refers = append(t.refers, m)
	}
	// If the type field is doubtful, also add a plain reference. A record with any other scope or
	// role then goes to review.
	for _, owner := range filter(t.owner, func(s selector) bool { return s.TypeInDoubt }) {
		if !slices.ContainsFunc(t.refers, func(s selector) bool { return s.Column == owner.Column && s.when == nil }) {
			t.refers = append(t.refers, selector{Column: owner.Column, link: owner.link, as: config.Reference})
		}
	}
	if len(t.owner) == 0 || t.People() || t.retain != nil || t.layer() != config.Content {
		return
	}
	// List the owner's personal fields, which are emptied when the record stays for the other
	// party.
	if party := slices.IndexFunc(t.refers, func(s selector) bool { return s.as == config.Party }); party >= 0 {
		t.owner[0].details = t.fields(func(c *profile.Column) bool {
			return !slices.Contains(t.refers[party].details, c.Path) && (rules.IsPersonal(c.Path, t.refers[party].Path) || c.Emails())
		})
	}
	// An entry in an address book is about the person who has that e-mail address or phone number.
	if id := t.Identity(); t.Relational() && (len(id.Email) > 0 || rules.IsAddressBook(t.Name)) {
		for _, c := range t.Columns {
			taken := slices.ContainsFunc(slices.Concat(t.owner, t.refers), func(s selector) bool { return s.Column == c })
			if c.Field() && !taken && slices.Contains(slices.Concat(id.Email, id.Phone), c.Path) {
				t.refers = append(t.refers, selector{Column: c, as: config.About})
			}
		}
	}
}

// outranks reports whether first is a better owner than second: first wrote the record, or the
// record is only about second.
func (t *table) outranks(first, second selector) bool {
	if first.Path == second.Path || t.Rows > 0 && (!first.Beside(second.Column) || first.Agrees(second.Column) && !first.Field()) ||
		rules.Wrote(second.Path, first.Path) {
		return false
	}
	if first.role == profile.Unknown && second.role == profile.Unknown && t.declared == nil {
		return slices.Index(t.Columns, first.Column) < slices.Index(t.Columns, second.Column) // a sender's field usually comes before a recipient's
	}
	told := func(s selector) bool { return rules.TellsOf(t.Name, s.Path, t.paths()) || t.detailsOf(s) != nil }
	return rules.Wrote(first.Path, second.Path) || told(second) && !told(first)
}

// roleOf returns the `as` for a field in `refers`. If the field's name does not say enough, it
// returns a role that sends the record to review.
func (t *table) roleOf(m selector) config.Role {
	as := rules.As(t.Name, m.Path, t.paths(), t.numbers())
	peer := slices.ContainsFunc(t.owner, func(owner selector) bool { return owner.rank >= m.rank || owner.link == nil || m.link == nil })
	switch {
	case t.People():
		return config.Reference
	case as == config.About:
		return as
	case len(t.owner) > 0 && !peer:
		return config.Reference // staff lose nothing if a customer's record is deleted
	case len(t.owner) > 0 && m.Field() && !t.onlyLinks() && (m.link != nil || m.Tokens() || m.demoted) &&
		!handles.Any(m.Words) && m.role != profile.Referred && m.role != profile.Creator &&
		!slices.ContainsFunc(t.owner, func(owner selector) bool { return m.Agrees(owner.Column) }):
		return config.Party
	}
	return as
}

// contents returns the fields that hold a record's content, other than the given column. When they
// are listed as a person's `details`, the record goes to review, and redact empties them.
func (t *table) contents(besides *profile.Column) []string {
	texts := t.fields(func(c *profile.Column) bool { return c.Path != besides.Path && !c.Scalar })
	if texts == nil {
		return t.fields(func(c *profile.Column) bool { return c.Path != besides.Path })
	}
	return texts
}

func (t *table) numbers() []string {
	return t.fields(func(c *profile.Column) bool { return c.Numbers() || t.Rows == 0 })
}

func (t *table) detailsOf(m selector) []string {
	if !m.Field() || t.People() {
		return nil
	}
	return rules.Details(t.Name, m.Path, t.fields(func(*profile.Column) bool { return true }))
}

// fields returns the paths of the top-level fields that pass a test, leaving out keys and links.
func (t *table) fields(pass func(*profile.Column) bool) (paths []string) {
	for _, c := range t.Columns {
		link := slices.ContainsFunc(c.Links, func(l *profile.Link) bool { return l.ForeignKey != nil || !l.To.Emails() })
		if c.Field() && c.Path[0] != '$' && !link && !c.Unlisted && !slices.Contains(t.Key, c.Path) && pass(c) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// guessNotes proposes `notes_on` for a table of notes about a customer's records. It recognizes
// notes by the table's name, by a field such as is_internal, or because only staff write them.
func (a *app) guessNotes(t *table) {
	if t.People() || t.layer() != config.Content || len(t.owner)+len(t.refers) == 0 && t.reached() {
		return
	}
	by, marked := t.noteMarks()
	for _, s := range filter(a.parents(t), func(s *source) bool { return s.of != t && !s.of.People() && s.Field() }) {
		byStaff := len(t.owner)+len(t.refers) > 0 && t.Prose() && len(s.of.owner) > 0 && !slices.ContainsFunc(slices.Concat(t.owner, t.refers), func(m selector) bool {
			return m.link == nil || m.rank <= s.of.owner[0].rank
		})
		switch dealing := rules.IsDealing(s.of.Name); {
		case rules.IsStaffNotes(t.Name), rules.IsNotes(t.Name) && dealing, byStaff:
			t.notesOn = append(t.notesOn, s)
		case by != nil && s.when == nil:
			s.by, s.when = by, marked
			t.notesOn = append(t.notesOn, s)
		case rules.IsNotes(t.Name) && t.notesOn == nil:
			t.notesOn = []*source{}
		}
	}
}

// noteMarks returns a field such as is_internal, and its values that mark a record as a note.
func (t *table) noteMarks() (by *profile.Column, values []string) {
	for _, c := range filter(t.Columns, (*profile.Column).Field) {
		marks := func(value string) bool { marks, _ := rules.MarksNote(c.Path, value); return marks }
		if values = filter(union(c.Values, []string{"1", "t", "true"}), marks); len(values) > 0 {
			return c, values
		}
	}
	return nil, nil
}
