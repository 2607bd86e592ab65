package find

import (
	"maps"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/setup/rules"
)

// person is someone whose id is in a field of a record.
type person struct {
	datamap.Party
	whose datamap.Whose
}

func (p person) isSubject() bool { return p.whose != datamap.NotTheirs }

// eachPerson visits the people in a record's owner and reference fields, as given by the config or by foreign
// keys. It reports whether an owner is the ghost, the placeholder account for deleted users.
func (s *Subject) eachPerson(c *config.Collection, parties []datamap.Party, r *adapters.Record, visit func(person)) (ghost bool) {
	ghostID := s.Ghost(c)
	for _, p := range parties {
		record.EachSelected(r, []config.Selector{p.Selector}, func(id string) {
			switch whose := s.Whose(c, r, p.Selector, id); {
			case id == ghostID:
				ghost = ghost || p.Owner
			case p.Owner && whose == datamap.NotTheirs && isSourceKey(c, r, p.Path):
			case whose != datamap.NotTheirs && !p.Owner && c.NarrowedOwner(p.Selector) >= 0:
				visit(person{p, datamap.Unsure})
			default:
				visit(person{p, whose})
			}
		})
	}
	return ghost
}

// isSourceKey reports whether an owner field holds the key of the record's source instead of a person, as in
// shared-<chat id>.
func isSourceKey(c *config.Collection, r *adapters.Record, path string) bool {
	return slices.ContainsFunc(c.Sources, func(source *config.Source) bool {
		s := source.Field[0]
		return len(source.Field) == 1 && s.Path == path && s.Pattern != nil && len(record.SourceKeys(r, source)) > 0 &&
			slices.ContainsFunc(c.Owner, func(owner config.Selector) bool { return owner.Path == path && owner.Pattern == nil })
	})
}

// own sets the facts that follow from a record's owner fields, its references and the request's
// conversations. It must be fast, since a scan calls it for many records.
func (s *Search) own(r *adapters.Record, f *plan.Facts) {
	f.Ghost = s.eachPerson(s.Collection, s.layout(r).Parties, r, func(p person) {
		f.Owned = f.Owned || p.Owner && p.whose == datamap.Theirs
		f.OtherOwner = f.OtherOwner || p.Owner && !p.isSubject()
		f.Refers = f.Refers || !p.Owner && p.whose == datamap.Theirs
		f.Unsure = f.Unsure || p.whose == datamap.Unsure
	})
	if len(s.Party.Conversations) > 0 {
		record.EachSelected(r, s.Collection.Conversation, func(id string) { f.Owned = f.Owned || slices.Contains(s.Party.Conversations, id) })
	}
	f.Unsure = f.Unsure && !f.Owned
}

// people returns everyone in a record's fields, including fields that the config does not list.
func (s *Subject) people(c *config.Collection, r *adapters.Record, known map[string]bool) (all []person) {
	s.eachPerson(c, s.Layout(c, r).Parties, r, func(p person) { all = append(all, p) })
	return append(all, s.strays(c, r, known)...)
}

// weigh works out each person's role in a record, and adds a gap wherever the config does not declare the
// role.
func (s *Search) weigh(r *adapters.Record, f *plan.Facts) {
	c, all := s.Collection, s.people(s.Collection, r, s.Persons)
	ownerless := !f.Owned && !f.OtherOwner && !f.Ghost
	for _, p := range all {
		narrowed := c.NarrowedOwner(p.Selector) >= 0 && p.isSubject()
		if p.whose == datamap.Unsure && !f.Owned {
			f.Unsure, f.Numbered = true, true
		}
		f.Listed = f.Listed || p.isSubject() && slices.ContainsFunc(all, func(other person) bool { return other.Path == p.Path && !other.isSubject() })
		if p.Owner && p.isSubject() || narrowed && !f.Owned {
			s.weighOwner(r, p, all, f)
		}
	}
	if ownerless && !f.Authored && !f.IsSubject {
		s.guessOwner(r, all, f)
	}
	for _, p := range all {
		if p.isSubject() {
			s.weighSubject(r, p, f)
		} else {
			s.weighOther(r, p, f)
		}
	}
	if len(f.Matched) > 0 && !f.Owned && !f.Authored && !f.About && !f.Person && c.Layer == config.Content && c.Retain == nil {
		is := func(value string) bool { return s.Matcher.Owns(value) || s.Matcher.Is(value) }
		if gap := datamap.ProposeEntry(c, r, is, s.Matcher.Lists); gap != nil && !c.Shared {
			f.About = true
			f.AddGap(gap, plan.TiesSubject)
		}
	}
}

// weighOwner decides whether the subject wrote a record that they do not own alone, or do not own for
// certain.
func (s *Search) weighOwner(r *adapters.Record, subject person, all []person, f *plan.Facts) {
	other := slices.IndexFunc(all, func(p person) bool { return p.Owner && !p.isSubject() })
	switch {
	case other < 0:
		f.Authored = !f.Owned
	case all[other].Path == subject.Path:
	case f.Person || f.IsSubject:
		f.Authored = f.Authored || subject.Path == s.Collection.Owner[0].Path
	default:
		gap, wrote := datamap.ProposeWriter(s.Collection, subject.Path, all[other].Path)
		if f.Authored = f.Authored || wrote; wrote || f.Original && len(record.Texts(r, s.Collection)) > 0 {
			f.AddGap(gap, plan.TiesSubject)
		}
	}
}

// weighSubject works out what a record says about the subject when it is not the subject's own record.
func (s *Search) weighSubject(r *adapters.Record, p person, f *plan.Facts) {
	c := s.Collection
	if f.Owned && !f.OtherOwner || p.Owner && (f.Authored || f.Person) {
		return
	}
	role, tells := s.Role(c, r, p.Party), false
	if p.whose == datamap.Theirs && !f.Authored && (!role.Proposed || f.Original && f.OtherOwner && !f.Person) {
		// A record with two owners, such as a summary, is about one of them only if the other wrote it.
		about := role.As == config.About && (!p.Owner || slices.ContainsFunc(c.Owner, func(o config.Selector) bool { return rules.Wrote(o.Path, p.Path) }))
		details := len(present(c, r, role.Details)) > 0
		f.About, f.Details, tells = f.About || about, f.Details || details, about || details
	}
	if p.Unlisted && !f.IsSubject || role.Proposed && tells {
		f.AddGap(datamap.Roleless(c, p.Path, role), plan.TiesSubject)
	}
}

// weighOther works out whether another person would lose something if the record were deleted.
func (s *Search) weighOther(r *adapters.Record, p person, f *plan.Facts) {
	c := s.Collection
	mayGo := f.Original && (!f.OtherOwner || f.Authored) && !f.Person && c.Retain == nil
	if !mayGo && !p.Unlisted {
		return
	}
	role := s.Role(c, r, p.Party)
	stake := mayGo && role.As == config.Party && (!role.Proposed || s.isCustomer(r, p))
	if f.Serves = f.Serves || stake; p.Unlisted || stake && role.Proposed && !p.Owner {
		f.AddGap(datamap.Roleless(c, p.Path, role), plan.TiesOther)
	}
}

// isCustomer reports whether a person may be in the same table as the record's owner, and not in a staff
// table.
func (s *Search) isCustomer(r *adapters.Record, p person) bool {
	target, _ := s.Target(s.Collection, r, p.Selector)
	if s.Ties.Tables[target.Ref] == "" {
		return target.Ref == ""
	}
	return !slices.ContainsFunc(s.Collection.Owner, func(owner config.Selector) bool {
		home, _ := s.Target(s.Collection, r, owner)
		return home.Ref != "" && home != target
	})
}

// present returns the paths where a record has a value, except fields that must be retained by law.
func present(c *config.Collection, r *adapters.Record, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		text, _ := record.Text(r, path)
		f, inner := record.Locate(r, path)
		return text == "" || inner == "" && f.Required && string(record.Blank(f)) == text || c.Retain != nil && slices.Contains(c.Retain.Fields, path)
	})
}

// Details returns the fields that describe the subject next to their id, such as payee_iban next to payee_id.
func (s *Subject) Details(c *config.Collection, r *adapters.Record) (theirs []string) {
	for _, p := range s.people(c, r, nil) {
		if p.whose == datamap.Theirs {
			theirs = append(theirs, present(c, r, s.Role(c, r, p.Party).Details)...)
		}
	}
	return theirs
}

// Stakes returns, for one of the subject's records, the fields that describe other people and the fields that
// describe the subject.
func (s *Subject) Stakes(c *config.Collection, r *adapters.Record) (others, theirs []string) {
	for _, p := range s.people(c, r, nil) {
		if role := s.Role(c, r, p.Party); !p.isSubject() {
			others = append(others, slices.DeleteFunc(slices.Clone(role.Details), func(field string) bool { return role.Proposed && rules.IsRemark(field) })...)
			theirs = append(theirs, datamap.ProposeOwnDetails(c, r, p.Path)...)
		}
	}
	theirs = slices.DeleteFunc(theirs, func(field string) bool { return slices.Contains(others, field) })
	return others, append(theirs, s.Details(c, r)...)
}

// withoutReferences returns a copy of the record without its references to the subject, so that an id in a
// field such as assignee_id is not counted as a mention.
func (s *Search) withoutReferences(r *adapters.Record) *adapters.Record {
	bare := r.Clone()
	for _, selector := range s.layout(r).Refers() {
		if f, _ := record.Locate(&bare, selector.Path); f != nil {
			f.Required, f.Fixed = false, false
			_ = record.Remove(&bare, selector, s.Matcher.Owns, "") // a reference that cannot be removed counts as a mention
		}
	}
	return &bare
}

// Retain empties a record that must be kept by law, except for its retained fields, owners and other parties.
// It reports whether the record changed.
func (s *Subject) Retain(c *config.Collection, r *adapters.Record) bool {
	kept, links := slices.Clone(c.Retain.Fields), []string(nil)
	for _, p := range s.Layout(c, r).Parties {
		if p.Owner || p.As == config.Party {
			kept = slices.Concat(kept, []string{p.Path}, slices.Collect(maps.Keys(p.Where)))
		}
		if p.As == config.Party && len(record.Select(r, []config.Selector{p.Selector})) > 0 {
			kept = append(kept, p.Details...)
		}
	}
	for _, fk := range s.Layout(c, r).Out {
		links = append(links, fk.Fields...)
	}
	return record.Empty(r, kept, links)
}
