// Package people finds the subject's ids in people tables: collections, such as users, whose owner field is
// their own key. It does no I/O, and depends on packages match, record and datamap.
package people

import (
	"fmt"
	"slices"
	"strings"

	"unrecall/internal/datamap"
	"unrecall/internal/record"
	"unrecall/internal/text/match"
)

// Choice is the subject, completed from the people tables.
type Choice struct {
	Subject match.Party
	Ties    datamap.Ties
	// Guess says how the id was guessed, if a person must approve the guess. It holds no personal data.
	Guess string
}

// Choose completes the subject's ids, name and addresses from the rows that a Reader returned. If requested
// is true, the request gave the ids and no others are looked for. It fails if the rows could be two different
// people.
func Choose(subject match.Party, requested bool, ties datamap.Ties, rows []Row) (Choice, error) {
	c := Choice{Subject: subject, Ties: ties}
	var theirs []Row
	for _, id := range subject.AllIDs() {
		at, err := c.withID(id, rows)
		if err != nil {
			return c, err
		}
		theirs = append(theirs, at...)
	}
	if !requested {
		found, err := c.byAddress(rows)
		if err == nil && len(found)+len(subject.AllIDs()) == 0 {
			found, err = c.guess(rows)
		}
		if err != nil {
			return c, err
		}
		theirs = append(theirs, found...)
	}
	for _, row := range theirs {
		if slices.ContainsFunc(rows, func(other Row) bool {
			return other.Table == row.Table && other.ID == row.ID && NewReader(row.Party).differs(other)
		}) {
			return c, ambiguous("another person in %s has the same id, so the owner fields cannot tell them apart", row.Table.Ref)
		}
		if !fullName(row.Name) {
			row.Name = ""
		}
		c.Subject = Merge(c.Subject, row.Party)
		c.claim(row, datamap.Theirs)
	}
	return c, nil
}

// extends reports whether a row only adds details to a row of another people table, as a profile does to a
// user.
func (c *Choice) extends(row Row) bool {
	return row.Made || c.Ties.Root(row.Table) != row.Table && c.Ties.Tables[c.Ties.Root(row.Table).Ref] != ""
}

func (c *Choice) claim(row Row, whose datamap.Whose) {
	if !record.Distinctive(row.ID) {
		c.Ties = c.Ties.With(datamap.Claim{ID: row.ID, Table: c.Ties.Root(row.Table), Whose: whose})
	}
}

func ambiguous(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrAmbiguous, fmt.Sprintf(format, args...))
}

// withID returns the rows that have this id of the subject's and really are the subject's. The same id in
// another table may be someone else.
func (c *Choice) withID(id string, rows []Row) ([]Row, error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.ID != id || c.extends(row) })
	sure := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.whose(c.Subject) != datamap.Theirs })
	if len(sure) > 0 {
		return sure, nil
	}
	if len(c.Ties.Tables) > 1 && !record.Distinctive(id) {
		for _, row := range rows {
			if row.whose(c.Subject) == datamap.NotTheirs && c.rivals(row) {
				c.claim(row, datamap.NotTheirs)
			}
		}
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool { return row.whose(c.Subject) == datamap.NotTheirs })
	described := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return len(row.Emails) == 0 && !fullName(row.Name) })
	for _, row := range described {
		if NewReader(described[0].Party).differs(row) && !record.Distinctive(id) {
			return nil, ambiguous("its id is a key of two people, in %s and in %s; give their e-mail too", described[0].Table.Ref, row.Table.Ref)
		}
	}
	if len(described) > 0 {
		return described, nil
	}
	return rows, nil
}

// rivals reports whether the row's id could also belong to another, unrelated people table.
func (c *Choice) rivals(row Row) bool {
	for ref := range c.Ties.Tables {
		if c.Ties.Root(datamap.Table{Ref: ref}).Ref != c.Ties.Root(row.Table).Ref {
			return true
		}
	}
	return false
}

func (rd *Reader) differs(row Row) bool {
	row.Email = slices.ContainsFunc(row.Emails, rd.addresses.Is)
	row.Named = row.Name != "" && match.Same(row.Name, rd.subject.Name)
	row.Alike = len(rd.all.Find(row.Name)) > 0
	return row.whose(rd.subject) == datamap.NotTheirs
}

// byAddress returns the rows that have the subject's e-mail or phone. It fails if one table has several such
// people.
func (c *Choice) byAddress(rows []Row) (found []Row, err error) {
	for _, row := range rows {
		// A household may share a phone, so a phone counts only if there are no e-mails to compare.
		if !c.extends(row) && (row.Email || row.Phone && (len(row.Emails) == 0 || len(c.Subject.Emails) == 0)) {
			found = append(found, row)
		}
	}
	for i, row := range found {
		if slices.ContainsFunc(found[:i], func(other Row) bool { return other.Table == row.Table && other.ID != row.ID }) {
			return nil, ambiguous("several rows of %s have its e-mail or phone; give the id of each that is theirs, with --id or in subject.ids", row.Table.Ref)
		}
	}
	return found, nil
}

// guess returns the one row that may be the subject's on weak evidence: a name, or an address that may be
// someone else's.
func (c *Choice) guess(rows []Row) ([]Row, error) {
	for _, by := range []func(Row) (how string, matches bool){
		func(row Row) (string, bool) { return "an address that may be someone else's", row.Email || row.Phone },
		func(row Row) (string, bool) { return "the name alone", row.Named },
		func(row Row) (string, bool) {
			return row.Through + ", which may hold someone else's address", row.Through != ""
		},
	} {
		found := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
			_, matches := by(row)
			return !matches
		})
		if len(found) == 0 {
			continue
		}
		row := found[0]
		how, _ := by(row)
		if slices.ContainsFunc(found, func(other Row) bool { return other.ID != row.ID }) {
			return nil, ambiguous("several rows match by %s, first in %s; give the id of each that is theirs, with --id or in subject.ids", how, row.Table.Ref)
		}
		c.Guess = "the subject's id was taken from a row of " + row.Table.Ref + " that matches by " + how
		return found[:1], nil
	}
	return nil, nil
}

// Judge adds a claim for each row in the other people tables that has one of the subject's ids. The claim
// says whether that row is the subject.
func Judge(subject match.Party, ties datamap.Ties, rows []Row) datamap.Ties {
	c := Choice{Subject: subject, Ties: ties}
	for _, row := range rows {
		if !c.extends(row) && slices.ContainsFunc(ties.Claims, func(claim datamap.Claim) bool { return claim.ID == row.ID }) {
			c.claim(row, row.whose(subject))
		}
	}
	return c.Ties
}

// Namesakes returns the other people whose names or addresses could be taken for the subject's.
func Namesakes(subject match.Party, ties datamap.Ties, rows []Row) (others []match.Party) {
	c, owns := Choice{Ties: ties}, match.New(match.Party{ID: subject.ID, IDs: subject.IDs, Contacts: subject.Contacts}, nil).Owns
	for _, row := range rows {
		contact := slices.ContainsFunc(append(row.Emails, row.Name, row.ID), func(term string) bool { return strings.TrimSpace(term) != "" && owns(term) })
		if (row.Alike || row.Email || row.Phone) && !contact && !c.extends(row) {
			others = append(others, row.Party)
		}
	}
	return others
}
