package plan

import (
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// Note is a kind of remark that a record seems to be, where the config does not say.
type Note string

// The kinds of note.
const (
	AnyNote      Note = "any"      // which may be another customer's own thought
	InternalNote Note = "internal" // marked as being for the staff
)

// note plans someone else's note on a record of the subject's. All of it is about them, whether or not that record stays.
func (s *settler) note(it *Item, own ownFindings) (Verdict, bool) {
	f := &it.Facts
	if earlier := s.rewritten(it); f.Note == "" && len(f.NotedOn) == 0 || f.Owned || f.Authored || earlier != nil && earlier.Action != Clear || !f.foreign() && !s.shared(it) {
		return Verdict{}, false
	}
	on := s.noted(it)
	switch {
	case on == nil, f.Note == AnyNote && !datamap.DrawsNotes(on.Collection):
		return Verdict{}, false
	case it.Decision == "" && (on.Decision == erasure.Keep || on.Decision == erasure.Hold):
		return follow(s.settle(on), finding.Note), own.class == ""
	}
	return s.decide(it, mixed|finding.Note|finding.If(f.Note != "", finding.Unmapped)), true
}

// noted returns the record of the subject's own that a note is on, or nil. One in the same collection is only replied to.
func (m *manifest) noted(it *Item) *Item {
	var records []*Item
	pointers := it.Facts.NotedOn
	if it.Facts.Note != "" {
		records, pointers = m.sources(it), it.Facts.Pointers
		for _, id := range it.Facts.Conversations {
			records = append(records, m.conversations[link{it.Facts.Space, id}].head)
		}
	}
	for _, p := range pointers {
		records = append(records, m.linked[link{string(p.Link), p.Value}]...)
	}
	for _, on := range records {
		if on != nil && !on.Facts.Owned {
			on = m.rewritten(on) // its shell no longer says whose it was
		}
		if on == nil || on.Reused || on.CollectionRef() == it.CollectionRef() {
			continue
		}
		if f := &on.Facts; f.Owned && !f.OtherOwner && !f.Person {
			return on
		}
	}
	return nil
}
