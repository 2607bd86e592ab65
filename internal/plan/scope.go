package plan

import (
	"slices"

	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// Scope holds the facts for a request that forgets less than a whole customer. For such a request, Owned
// means that the scope deletes the whole record, OtherOwner that the record is another person's, and Echoes
// are the text to remove.
type Scope struct {
	Scoped bool `json:"scoped,omitempty"`
	// Owners is true if the record belongs to the scope's owner. Its clauses that repeat the forgotten text are then
	// removed without review.
	Owners bool `json:"owners,omitempty"`
	// Lasting is true if the record stays after its text is removed, as an account or a chat does.
	Lasting bool `json:"lasting,omitempty"`
}

// scoped plans an item of a request that has a scope.
func (s *settler) scoped(it *Item, own ownFindings) Verdict {
	f := &it.Facts
	if f.Owned {
		return s.decide(it, sole)
	}
	if v, affects := s.edge(it, own); affects {
		return v
	}
	parents := s.parents(it, own)
	for _, p := range f.Pointers {
		if p.Use == datamap.ToSource && s.rewritten(it) == nil {
			parents = append(parents, slices.DeleteFunc(s.pointsTo(it, p), func(p *Item) bool { return slices.Contains(parents, p) })...)
		}
	}
	var going, changing []*Item
	for _, p := range parents {
		copied := !f.Original || it.Copies(p)
		switch {
		case p.unsettled() && it.Decision == "":
			return Verdict{State: Following, Lead: p.Head()}
		case p.State == Held, p.State == Kept && p.Decision != "" && copied:
			return follow(p, finding.Derived)
		case p.Action == Retain && f.Original && !f.Retained && !f.OtherOwner:
			return Verdict{State: Kept, Class: erasure.Sole, Findings: finding.StaysByLaw, Lead: p.Head()}
		case p.deleted() || p.acts() && p.Own():
			going = append(going, p)
		case p.acts() && p.Action != Clear && (it.Rebuilt || f.EmbedsSource || it.Copies(p)):
			changing = append(changing, p)
		}
	}
	v := s.bySources(it, going, changing, len(going) > 0 && len(going) == len(parents) && !s.otherSources(it, going) && !s.heldByOthers(it, going))
	if v.Action == Redact && it.Empty {
		v.Action = Delete
	}
	for _, p := range slices.Concat(going, changing) {
		v.Parents = append(v.Parents, p.N)
	}
	return v
}

// bySources plans a scoped item from its sources. going are deleted, and changing are rewritten sources that
// the item copies. last is true if no source stays.
func (s *settler) bySources(it *Item, going, changing []*Item, last bool) Verdict {
	f := &it.Facts
	switch asked := it.Decision != "" && !erasure.IsPolicy(it.DecidedBy) || it.Refusal != ""; {
	case last && f.OtherOwner && f.Original && !it.Copies(going[0]):
		// Another person's answer is not deleted; only the clauses that repeat the text go.
	case last && (f.OtherOwner || asked):
		return s.decide(it, finding.Doubtful|finding.Derived|finding.OwnWords|finding.If(f.OtherOwner, finding.OtherOwner))
	case last:
		v := follow(going[0], finding.Derived|finding.OwnWords)
		v.State, v.Action = Ready, Delete
		return v
	case len(changing) > 0 && !asked:
		v := follow(changing[0], finding.Derived|finding.If(len(going) > 0, finding.SharedSource))
		v.Action = Redact
		return v
	}
	unlink := len(going) > 0 && !f.OtherOwner
	is := f.repeats() | finding.If(unlink, finding.SharedSource) | finding.If(unlink || f.Owners && len(f.Echoes) > 0, finding.Forgotten)
	if is &^= finding.If(s.Reader, finding.Unread); is.Any(finding.Unread | finding.Misread) {
		is &^= finding.Forgotten
	}
	cut := slices.ContainsFunc(f.Pointers, func(p Pointer) bool { return p.Cut && slices.ContainsFunc(s.pointsTo(it, p), (*Item).deleted) })
	switch {
	case it.Refusal != "" || it.Decision != "" && is&^finding.Forgotten&^finding.SharedSource == 0:
		is = is&^finding.Forgotten | finding.Doubtful
	case is == 0 && cut:
		is = finding.Refers | finding.Shared
	case is == 0 && (f.Was != nil && f.Was.Action != Keep || f.Orphan):
		is = finding.Doubtful
	}
	return s.decide(it, is)
}
