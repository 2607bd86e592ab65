package find

import (
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/setup/rules"
)

// A stray is a person's id in a field that is not declared in the config and is not a foreign key.

// eachStray visits the values of a record's undeclared fields. It does not look inside maps or JSON objects.
func (s *Subject) eachStray(c *config.Collection, r *adapters.Record, visit func(f *adapters.Field, value string)) {
	const longestList = 64 << 10
	layout := s.Layout(c, r)
	for i := range r.Fields {
		f := &r.Fields[i]
		if len(f.Value) == 0 || len(f.Value) > longestList || f.Dynamic || f.Name[0] == '$' || f.Value[0] == '{' || c.Layer == config.Cache ||
			datamap.Declares(c, f.Name) || layout.IsLink(f.Name) {
			continue
		}
		record.Each(r, f.Name, func(value string) {
			if value != s.Ghost(c) && !strings.ContainsAny(value, " {[") {
				visit(f, value)
			}
		})
	}
}

// strays returns the people in a record's undeclared fields. known holds values that were found to be keys of
// a people table.
func (s *Subject) strays(c *config.Collection, r *adapters.Record, known map[string]bool) (all []person) {
	s.eachStray(c, r, func(f *adapters.Field, value string) {
		p := person{datamap.Party{Selector: config.Selector{Path: f.Name}, Unlisted: true}, datamap.NotTheirs}
		switch {
		case slices.Contains(s.shortIDs, value):
			if p.whose = datamap.Unsure; (s.names.holds(f.Name) || s.names.party(rules.Stem(f.Name))) && s.Whose(c, r, p.Selector, value) != datamap.NotTheirs {
				all = append(all, p)
			}
		case slices.Contains(s.Party.AllIDs(), value):
			p.whose = datamap.Theirs
			all = append(all, p)
		case f.Fixed && value == r.Key || s.Matcher.Owns(value):
		case known[value], s.LikeAnID(value), s.ofSameKind(value) && (s.Matcher.Lists(value) && !datamap.IsNumber(value) || rules.HoldsPerson(f.Name)):
			all = append(all, p)
		}
	})
	return all
}

// Candidates visits the values that look like the subject's id, and must be looked up in a people table to
// know whether they are a person's. Small numbers are skipped, because they would match by chance.
func (s *Search) Candidates(r *adapters.Record, visit func(field, value string)) {
	s.eachStray(s.Collection, r, func(f *adapters.Field, value string) {
		if value != r.Key && s.ofSameKind(value) && (!datamap.IsNumber(value) || record.Distinctive(value)) {
			visit(f.Name, strings.Clone(value))
		}
	})
}

// hasShortID reports whether one of the subject's short ids is in an undeclared field, or inside a value.
func (s *Search) hasShortID(r *adapters.Record) bool {
	inside, _ := s.shortIDInside(r)
	return inside || len(s.ShortIDFields(s.Collection, r)) > 0
}

// ShortIDFields returns the undeclared fields whose whole value is one of the subject's short ids.
func (s *Subject) ShortIDFields(c *config.Collection, r *adapters.Record) (names []string) {
	if !slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return slices.Contains(s.shortIDs, string(f.Value)) }) {
		return nil
	}
	for _, p := range s.strays(c, r, nil) {
		if p.whose == datamap.Unsure && slices.Contains(s.shortIDs, string(r.Field(p.Path).Value)) {
			names = append(names, p.Path)
		}
	}
	return names
}

// guessOwner guesses the owner of a record that has no owner field, from the ids and addresses in it. Without
// this, a config that omits an owner field could leave the subject's record with only its id removed, or
// delete someone else's record. A record with a guessed owner waits for review.
func (s *Search) guessOwner(r *adapters.Record, people []person, f *plan.Facts) {
	const nobody = rules.Referred + 1
	c, mine, other, tag := s.Collection, nobody, nobody, ""
	note := func(path string, theirs bool) {
		role := rules.RoleOf(path)
		if f.Numbered { // a bare number is weak evidence (author 42 may be a book's author), so never give it the top role, Author
			role = max(role, rules.Holder)
		}
		if theirs && role < mine {
			mine, tag = role, path
		} else if !theirs {
			other = min(other, role)
		}
	}
	for _, p := range people {
		if p.Unlisted {
			note(p.Path, p.isSubject())
		}
	}
	datamap.EachValue(r, func(field *adapters.Field, path, value string) {
		member := path != field.Name || field.Dynamic
		isID := slices.Contains(s.Party.AllIDs(), value) && !slices.Contains(s.shortIDs, value)
		switch address := strings.Contains(value, "@") && !strings.Contains(value, " ") || s.isPhone(value); {
		case !member && !address || field.Name == adapters.FieldKey || datamap.Declares(c, path):
		case isID && !f.Part, !member && rules.RoleOf(path) <= rules.Self && (s.Matcher.Owns(value) || s.isPhone(value)):
			note(path, true)
		case s.Matcher.Owns(value):
		case s.LikeAnID(value) && value != s.Ghost(c), (address || s.ofSameKind(value)) && rules.RoleOf(path) <= rules.Holder:
			note(path, false)
		}
	})
	inside, holder := s.shortIDInside(r)
	if holder {
		mine, f.Unsure = min(mine, rules.Holder), true
	}
	f.Claimed = other < rules.Referred || other == rules.Referred && mine > rules.Holder && mine < nobody
	switch {
	case mine == rules.Referred || inside && mine == nobody:
		f.General = true // the record is about something else, and only refers to the subject
	case mine < other && mine < nobody && !c.WholeConversation:
		if f.Authored = true; tag != "" && (!c.Shared || slices.ContainsFunc(people, func(p person) bool { return p.Path == tag })) {
			f.AddGap(datamap.Roleless(c, tag, datamap.Role{As: config.Reference}), plan.TiesSubject)
		}
	}
}

// isPhone reports whether the whole of a value is the subject's phone, and nobody else's.
func (s *Search) isPhone(value string) bool {
	return s.hasPhones() && !strings.ContainsFunc(value, unicode.IsLetter) && s.Matcher.Is(value)
}

// LikeAnID reports whether a value has the same prefix as one of the subject's ids, like u_1002 and u_1001.
func (s *Subject) LikeAnID(value string) bool {
	return slices.ContainsFunc(s.Party.AllIDs(), func(id string) bool {
		prefix := id[:strings.LastIndexAny(id, "_-:|")+1]
		rest, has := strings.CutPrefix(value, prefix)
		return prefix != "" && has && uuid.Validate(id) != nil && strings.ContainsAny(rest, "0123456789") && !strings.ContainsAny(rest, "_-:| ")
	})
}

// ofSameKind reports whether a value has the same format as one of the subject's ids: a whole number, a UUID,
// a random token or a word.
func (s *Subject) ofSameKind(value string) bool {
	kind := func(id string) [4]bool {
		return [4]bool{strings.Trim(id, "0123456789") == "", uuid.Validate(id) == nil, record.Distinctive(id), strings.ContainsAny(id, "@.:/ ")}
	}
	return slices.ContainsFunc(s.Party.AllIDs(), func(id string) bool { return kind(id) == kind(value) })
}
