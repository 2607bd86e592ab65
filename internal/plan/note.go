package plan

import (
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// Note is the kind of note that a record seems to be, if the config does not say.
type Note string

// The kinds of note.
const (
	AnyNote      Note = "any"      // may be another customer's own comment
	InternalNote Note = "internal" // marked as staff-only
)

// note plans someone else's note on one of the subject's records. The whole note is about the subject,
// whether or not that record stays.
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

// noted returns the subject's record that a note is on, or nil. A link within one collection is a reply, not
// a note.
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
		records = append(records, m.linked[p.link()]...)
	}
	for _, on := range records {
		if on != nil && !on.Facts.Owned {
			on = m.rewritten(on) // our rewrite may have removed the owner, so use the item from before the rewrite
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
