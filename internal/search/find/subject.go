package find

import (
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/text/match"
)

// Subject is the customer that a case looks for, together with the map of the stores. It is safe for
// concurrent use.
type Subject struct {
	*datamap.Map
	Party   match.Party
	Matcher *match.Matcher

	others []match.Party
	// shortIDs are the subject's ids that the matcher cannot look for in text, such as 42.
	shortIDs []string
	names    idNames
}

// NewSubject returns a subject. others are the other known customers.
func NewSubject(cfg *config.Config, party match.Party, others []match.Party, ties datamap.Ties) *Subject {
	s := (&Subject{Map: datamap.New(cfg, ties), Party: party}).Among(others)
	for _, id := range party.AllIDs() {
		if !s.Matcher.MayMention([]byte(id)) {
			s.shortIDs = append(s.shortIDs, id)
		}
	}
	if len(s.shortIDs) > 0 {
		s.names = namesOf(s.Map)
	}
	return s
}

// Among returns a copy of the subject that knows more other customers.
func (s *Subject) Among(more []match.Party) *Subject {
	among := *s
	among.others = slices.DeleteFunc(slices.Concat(s.others, more), func(p match.Party) bool { return datamap.IsGhost(s.Config, p.ID) })
	among.Matcher = match.New(s.Party, among.others).WithLanguages(s.Config.Languages)
	return &among
}

// Whose says whether the value of an owner field or a reference means the subject.
func (s *Subject) Whose(c *config.Collection, r *adapters.Record, field config.Selector, value string) datamap.Whose {
	switch {
	case !s.Matcher.Owns(value):
		return datamap.NotTheirs
	case len(s.Ties.Claims) == 0:
		return datamap.Theirs
	}
	target, declared := s.Target(c, r, field)
	return s.Ties.Whose(value, target, declared)
}

// valueOf returns a record's value for the fields of a foreign key. It returns false if one of them is null.
func valueOf(r *adapters.Record, fields []string) (string, bool) {
	parts := make([]string, len(fields))
	for i, name := range fields {
		f := r.Field(name)
		if f == nil {
			return "", false
		}
		parts[i] = string(f.Value)
	}
	return adapters.JoinKey(parts), true
}

// Points reports whether a record still has the foreign key value of p.
func Points(r *adapters.Record, p plan.Pointer) bool {
	value, has := valueOf(r, p.Fields)
	return has && value == p.Value
}
