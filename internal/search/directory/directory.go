// Package directory completes a subject from the list of known customers, and finds the other customers that
// a case must tell apart from the subject. It does no I/O, and depends on packages match, people, find and
// record.
package directory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/record"
	"unrecall/internal/search/people"
	"unrecall/internal/text/match"
)

// Entry is one customer or contact.
type Entry struct {
	match.Party
	// Parent is the id of the organization whose contact this is.
	Parent string
}

// Read makes one person's Entry from a row that the customer directory's query returned.
func Read(r *adapters.Record) Entry {
	one := func(name string) string {
		text, _ := record.Text(r, name)
		return strings.TrimSpace(text)
	}
	many := func(plural, singular string) []string {
		return append(record.Values(r, plural), record.Values(r, singular)...)
	}
	e := Entry{Parent: one("parent_id"), Party: match.Party{
		ID: one("id"), Name: one("name"),
		Aliases: many("aliases", "alias"), Emails: many("emails", "email"), Phones: many("phones", "phone"),
	}}
	switch strings.ToLower(one("kind")) {
	case "organization", "organisation", "org", "company", "business":
		e.Kind = match.Organization
	case "person", "individual", "user", "contact":
		e.Kind = match.Person
	}
	return e
}

// Resolve completes the subject from the directory, and returns everyone else in it. A person's employer is
// never added to the erasure.
func Resolve(subject match.Party, entries []Entry) (match.Party, []match.Party, error) {
	found, err := lookUp(subject, entries)
	if err != nil {
		return subject, nil, fmt.Errorf("%w: %w", people.ErrAmbiguous, err)
	}
	subject, others := divide(subject, found, entries)
	return subject, others, nil
}

// ResolveByID is Resolve for a subject who was erased before. A customer who now has the same name or e-mail
// under another id is someone else.
func ResolveByID(subject match.Party, entries []Entry) (match.Party, []match.Party) {
	return divide(subject, nil, entries)
}

func divide(subject match.Party, found *Entry, entries []Entry) (match.Party, []match.Party) {
	subject.Contacts = slices.Clone(subject.Contacts)
	if found != nil {
		subject = people.Merge(subject, found.Party)
	}
	ids := subject.AllIDs()
	for _, e := range entries {
		if slices.Contains(ids, e.ID) {
			subject = people.Merge(subject, e.Party)
		}
	}
	var others []match.Party
	for _, e := range entries {
		// Match a contact by id, or by e-mail if one side has no id. The same e-mail with another id is
		// someone else.
		named := slices.IndexFunc(subject.Contacts, func(c match.Party) bool {
			return slices.Contains(c.AllIDs(), e.ID) || (c.ID == "" || e.ID == "") && sharesEmail(c, e.Party)
		})
		employee := subject.Kind == match.Organization && slices.Contains(ids, e.Parent) && e.Kind != match.Organization
		switch {
		case slices.Contains(ids, e.ID):
		case employee:
			subject = AddContact(subject, e.Party)
		case named >= 0 && e.Parent == "" && e.Kind != match.Organization:
			subject.Contacts[named] = people.Merge(subject.Contacts[named], e.Party)
		default:
			others = append(others, e.Party)
		}
	}
	return subject, others
}

func lookUp(subject match.Party, entries []Entry) (*Entry, error) {
	var withID, withEmail, withName []*Entry
	ids := subject.AllIDs()
	for i := range entries {
		e := &entries[i]
		if slices.Contains(ids, e.ID) {
			if slices.ContainsFunc(withID, func(other *Entry) bool { return other.ID == e.ID }) {
				return nil, errors.New("its id is in the directory more than once; fix the directory's query")
			}
			withID = append(withID, e)
		}
		if sharesEmail(subject, e.Party) {
			withEmail = append(withEmail, e)
		}
		if people.Named(e.Party, subject.Name) {
			withName = append(withName, e)
		}
	}
	var found *Entry
	switch {
	case len(withID) > 0:
		found = withID[0]
	case len(ids) > 0 && len(withEmail) > 0:
		return nil, errors.New("its id is not in the directory, and its e-mail is another customer's; check the id")
	case len(ids) > 0:
		return nil, nil // a customer of the same name is someone else
	case len(withEmail) > 0:
		if len(withEmail) > 1 {
			withEmail = slices.DeleteFunc(withEmail, func(e *Entry) bool { return !slices.Contains(withName, e) })
		}
		if len(withEmail) != 1 {
			return nil, errors.New("several customers in the directory have its e-mail; give the id")
		}
		found = withEmail[0]
	case len(withName) > 1:
		return nil, fmt.Errorf("%d customers in the directory have that name; give the id or an e-mail", len(withName))
	case len(withName) == 1:
		found = withName[0]
		if found.Kind != match.Organization && len(subject.Emails) > 0 && len(found.Emails) > 0 {
			return nil, errors.New("the customer of that name has another e-mail; give the id")
		}
	default:
		return nil, nil
	}
	theirs := func(e *Entry) bool { return e == found || slices.Contains(withID, e) }
	switch {
	case len(withName) > 0 && !slices.ContainsFunc(withName, theirs), len(withEmail) > 0 && !slices.ContainsFunc(withEmail, theirs):
		return nil, errors.New("its id, name and e-mail lead to different customers in the directory; check them")
	case subject.Kind != "" && found.Kind != "" && subject.Kind != found.Kind:
		return nil, fmt.Errorf("the directory gives its kind as %s; check the id, or leave the kind out", found.Kind)
	}
	return found, nil
}

func sharesEmail(a, b match.Party) bool {
	return slices.ContainsFunc(a.Emails, func(email string) bool {
		return slices.ContainsFunc(b.Emails, func(other string) bool { return strings.EqualFold(email, other) })
	})
}

// AddContact adds a contact to the subject, or merges it into an existing contact who is the same person.
func AddContact(subject, contact match.Party) match.Party {
	subject.Contacts = slices.Clone(subject.Contacts)
	at := slices.IndexFunc(subject.Contacts, func(c match.Party) bool {
		if c.ID != "" && contact.ID != "" {
			return c.ID == contact.ID
		}
		return people.Named(c, contact.Name) || sharesEmail(c, contact)
	})
	if at < 0 {
		subject.Contacts = append(subject.Contacts, contact)
	} else {
		subject.Contacts[at] = people.Merge(subject.Contacts[at], contact)
	}
	return subject
}
