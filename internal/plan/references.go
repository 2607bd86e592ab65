package plan

import (
	"slices"

	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// pointsTo returns the manifest's item for each record that a foreign key points to. A record has one item for each
// version of it that was found, and s.current chooses among them.
func (s *settler) pointsTo(it *Item, p Pointer) (records []*Item) {
	for _, record := range s.linked[p.link()] {
		if record.Ref != it.Ref && !s.holds(it, record) {
			if target := s.current(record); target != nil {
				records = append(records, target)
			}
		}
	}
	return records
}

// keysIn returns the manifest's item for each other record whose key appears in this item's record.
func (s *settler) keysIn(it *Item) (records []*Item) {
	for _, n := range it.Facts.Keys {
		if record := s.byNumber[n]; record != nil && record.Ref != it.Ref && !s.holds(it, record) {
			if target := s.current(record); target != nil {
				records = append(records, target)
			}
		}
	}
	return records
}

// going reports whether references to the record must be removed, because it is deleted or is the subject's
// own row.
func (it *Item) going() bool {
	return it.deleted() || it.Facts.Person && it.Facts.Owned && it.State != Kept && it.Class != erasure.Uncertain
}

// targets returns the items that a rewrite of this one must stop pointing to.
func (s *settler) targets(it *Item) (numbers []int) {
	records := s.keysIn(it)
	for _, p := range it.Facts.Pointers {
		records = append(records, s.pointsTo(it, p)...)
	}
	for _, target := range records {
		if target.going() {
			numbers = append(numbers, target.N)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// targetStates summarizes what happens to the records that an item points to.
type targetStates struct {
	// reference, dependency and key are true if the item has that kind of link to a record that is being
	// erased.
	reference, dependency, key bool
	// emptied is true if the item is linked to one of the subject's records that stays only as an empty
	// shell.
	emptied bool
	// unsettled is a linked record that is still undecided, and retained is one that is kept by law. Each may
	// be nil.
	unsettled, retained *Item
}

func (s *settler) targetStates(it *Item) (b targetStates) {
	b.reference = it.Facts.Refers
	var pointed []*Item
	weigh := func(target *Item, tie *bool) {
		switch {
		case target.going():
			*tie = true
		case target.Action == Retain || target.has(finding.StaysByLaw):
			b.retained = target
		case target.unsettled():
			b.unsettled = target
		case target.Own() && target.acts() && target.Action != Anonymize && tie != &b.reference:
			b.emptied = true
		}
	}
	for _, p := range it.Facts.Pointers {
		tie := &b.dependency
		if p.Use == datamap.Reference {
			tie = &b.reference
		}
		for _, target := range s.pointsTo(it, p) {
			if pointed = append(pointed, target); p.Use != datamap.ToSource && p.Use != datamap.ToOwner {
				weigh(target, tie)
			}
		}
	}
	sources := s.sources(it)
	for _, target := range s.keysIn(it) {
		if !slices.Contains(pointed, target) && !slices.ContainsFunc(sources, func(p *Item) bool { return p.Ref == target.Ref }) {
			weigh(target, &b.key)
		}
	}
	return b
}

// referring plans a record that refers to the subject, or holds the key of one of the subject's records.
func (s *settler) referring(it *Item, own ownFindings) (Verdict, bool) {
	f := &it.Facts
	returned := f.Was != nil && f.Was.Action == Clear && !f.Certain && !f.Owned
	// Skip a record with no links. Also skip one that has its own class: the records that it points to may derive from it, so it must not
	// wait for them.
	if !f.Refers && len(f.Pointers)+len(f.Keys) == 0 || own.class != "" && !returned && it.Decision != erasure.Keep {
		return Verdict{}, false
	}
	b := s.targetStates(it)
	others := f.foreign() || f.Part && len(f.Sources) > 0 || s.shared(it)
	clear := Verdict{State: Ready, Class: erasure.Mixed, Action: Clear, Findings: finding.Refers | finding.Shared}
	// In a recheck, the subject's id may now belong to a new customer, so a match by id alone is unconfirmed. A link to a record that is
	// being erased needs no confirmation.
	unconfirmed := s.Cautious && f.Was == nil && len(s.targets(it)) == 0
	switch {
	case it.Decision == erasure.Keep && b.reference && (others || own.is.Any(finding.Unmapped) && !f.Authored) && it.Refusal == "" && (own.class != "" || f.has(TiesOther)):
		return clear, true
	case returned && it.Refusal == "" && it.Decision == "":
		return clear, true
	case own.class != "":
		return Verdict{}, false
	case s.rewritten(it) != nil && s.rewritten(it).Action != Clear:
		cut := slices.ContainsFunc(f.Pointers, func(p Pointer) bool { return p.Cut && slices.ContainsFunc(s.pointsTo(it, p), (*Item).going) })
		if !b.reference && !b.key && !cut || s.rewritten(it).Action == Shell && !b.reference {
			return Verdict{}, false
		}
		if it.Refusal == "" && it.Decision == "" { // already rewritten once, so clear the newly erased keys without another review
			return clear, true
		}
		return s.decide(it, mixed|finding.HoldsKey), true
	case others && b.key:
		return s.decide(it, mixed|finding.HoldsKey|finding.OtherOwner), true
	case f.Index && b.key:
		return s.decide(it, mixed|finding.HoldsKey), true
	case others && b.reference && (unconfirmed || it.Refusal != "" || it.Decision != ""):
		return s.decide(it, mixed|finding.Refers|finding.OtherOwner), true
	case others && b.reference:
		return s.decide(it, clear.Findings), true
	case !others && b.reference && f.Listed:
		return s.decide(it, finding.Refers), true
	case !others && (b.reference || b.dependency || b.key || b.emptied):
		// Only a key links the record to the subject, so a decision to redact it deletes it (Empty).
		it.Empty = it.Empty || it.Decision == erasure.Redact && !it.Reworded && !f.Serves
		return s.decide(it, finding.If(b.reference, finding.Refers)|finding.If(!b.reference, finding.Doubtful)|finding.HoldsKey|finding.OwnWords), true
	case b.unsettled != nil:
		return Verdict{State: Following, Lead: b.unsettled.Head()}, true
	case b.retained != nil && !others:
		return Verdict{State: Kept, Class: erasure.Sole, Findings: finding.StaysByLaw, Lead: b.retained.Head()}, true
	}
	return Verdict{}, false
}
