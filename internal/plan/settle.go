package plan

import (
	"cmp"
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan/finding"
)

// Rules are what Settle needs besides the items.
type Rules struct {
	// Pass and Round are the current pass, and the number of this round of planning.
	Pass, Round int
	// Mixed is the decision that mixed items get without review, or none.
	Mixed erasure.Decision
	// Echoes is the decision without review for records that only repeat what the subject said, or none.
	Echoes erasure.Decision
	// Standing are the config's policies for this case. They apply after Mixed and Echoes. Reviewed lists the
	// kinds of item that the request wants a person to decide instead.
	Standing []config.Policy
	Reviewed map[Policy]bool
	// Reader is true if a language model reads the texts, so that their language does not matter.
	Reader bool
	// Cautious sends every match to review regardless of policies, unless it is exactly as an earlier case
	// found it.
	Cautious bool
	// ReviewCommon sends an uncertain name form to review even if it is common.
	ReviewCommon bool
	// Common are the name forms that a scan found too often to record.
	Common []string
	// Erasing is true if items that are not among those being settled change something, so that caches are flushed.
	Erasing bool
	// Searched holds the collections, as destination/name, that this pass has just read whole.
	Searched map[string]bool
	// Held holds the records that are under a hold, from any case.
	Held map[keyring.Digest]bool
}

// Settle gives each item its class, state and action, from its facts, its links and the decisions
// so far. It is run again after every search and every review, and leaves finished items alone.
func Settle(items []*Item, rules Rules) {
	m := newManifest(items)
	m.markAbsent(rules)
	s := &settler{Rules: rules, manifest: m, pins: m.firstPins(), held: map[int]bool{}}
	// Repeat until nothing changes: keeping a child keeps its parent.
	type settled struct { // everything that settle changes
		Verdict
		Review
		was *Trace
	}
	var start []settled
	if len(m.children) > 0 {
		start = make([]settled, len(items))
		for i, it := range items {
			start[i] = settled{it.Verdict, it.Review, it.Facts.Was}
		}
	}
	for {
		s.visited, s.leads, s.changes = map[int]bool{}, map[link]*Item{}, nil
		for _, it := range items {
			s.settle(it)
		}
		if !s.pinMore() {
			break
		}
		for i, it := range items {
			it.Verdict, it.Review, it.Facts.Was = start[i].Verdict, start[i].Review, start[i].was
		}
	}
	s.deferParents()
	for i := range start {
		if it := items[i]; it.State == start[i].State && it.Action == start[i].Action {
			it.Round = start[i].Round
		}
	}
}

type settler struct {
	Rules
	*manifest
	pins    map[int]pin
	held    map[int]bool // caches the results of onlyHeld
	changes *bool
	leads   map[link]*Item
	visited map[int]bool
}

// settle plans one item, after the items that it depends on. If links form a cycle, the item being planned is
// ignored when it is reached again.
func (s *settler) settle(it *Item) *Item {
	if s.visited[it.N] || s.versions[it.Ref][0] != it {
		return it
	}
	s.visited[it.N] = true
	switch {
	case it.State == Done && s.outdated(it):
		it.Move(Undone)
	case it.State == Blocked && s.pins[it.N] != 0: // we now know which record blocked the deletion, so plan the item again
		it.Move(Bounced)
		it.Refusal = ""
	case it.State == Ready && it.Intended, !slices.Contains(Before(Planned), it.State):
		return it
	}
	before := it.Verdict
	it.Verdict = Verdict{State: Found}
	v := s.restrain(it, s.account(it, before, s.verdict(it)))
	if s.Held[it.Ref] && v.Class != "" && v.State != Kept {
		v.State, v.Action, v.Lead = Held, "", 0
	}
	if it.Facts.Outside && (v.Action == Delete || it.ownWith(v.Findings) && v.Action.Rewrites() && v.Action != Anonymize) {
		v.Findings |= finding.FileOutside
	}
	v.Why = explain(&it.Facts, v)
	if v.Round = before.Round; v.State != before.State || v.Action != before.Action {
		v.Round = s.Round
	}
	it.move(Planned, v.State)
	// Find the targets only after setting the verdict, since a target may derive from this item.
	if it.Verdict = v; v.State == Waiting || v.Action.Rewrites() {
		it.Targets = s.targets(it)
	}
	return it
}

// ownFindings are the conclusions that follow from a record's own facts, and the class that those alone would give it.
type ownFindings struct {
	is    finding.Set
	class erasure.Class
}

func (s *settler) own(it *Item) ownFindings {
	is := s.itself(&it.Facts, it.Layer)
	return ownFindings{is, ruleFor(is).Class}
}

// verdict tries each kind of link in turn. The first kind that affects the item either makes it follow
// another item, or adds findings for the decision table.
func (s *settler) verdict(it *Item) Verdict {
	own := s.own(it)
	switch {
	case own.is != 0 && own.is == it.Facts.repeats() && s.asWorded(it):
		return Verdict{State: Spared} // the reviewer chose to keep the remaining echoes
	case it.Layer == config.Cache:
		return s.cacheEntry(it, own)
	case it.Facts.Scoped:
		return s.scoped(it, own)
	case it.Facts.Whole != "":
		return s.member(it)
	case it.Facts.IsSubject:
		return s.decide(it, own.is)
	case it.Facts.Emptied && it.Facts.Certain && s.earlier(it) == nil:
		return Verdict{State: Ready, Class: erasure.Sole, Action: Retain}
	case it.Facts.Emptied:
		return Verdict{State: Spared}
	}
	for _, link := range []func(*Item, ownFindings) (Verdict, bool){s.edge, s.note, s.derived, s.inConversation, s.lastHeld, s.referring} {
		if v, affects := link(it, own); affects {
			return v
		}
	}
	return s.decide(it, own.is)
}

// asWorded reports whether a record is unchanged since it was rewritten with a reviewer's own wording.
func (s *settler) asWorded(it *Item) bool {
	earlier := s.earlier(it)
	if earlier == nil || earlier.State != Done || earlier.Expected != it.Version {
		return false
	}
	head := s.byNumber[earlier.Head()]
	return head != nil && head.Reworded
}

// account keeps a record in the manifest when it no longer matches, so that every record ends with an
// outcome.
func (s *settler) account(it *Item, before, v Verdict) Verdict {
	earlier := s.earlier(it)
	changed := earlier != nil && earlier.State == Changed
	answered := before.Class != "" && before.Lead == 0 && before.Action != Clear && !before.Findings.Any(finding.Unaffected)
	switch {
	case v.Class != "" || before.Class == "" && !changed:
	case v.State == Following:
		v.Class, v.Findings = cmp.Or(before.Class, erasure.Uncertain), finding.Unaffected
	case answered && v.State == Passed:
		return s.decide(it, before.Findings&^mixed|finding.Possible)
	case (changed || answered) && it.Layer != config.Cache && !it.Facts.Scoped:
		// The edit removed the owner, but the text is still the subject's.
		lostOwner := changed && earlier.Own() && it.Facts.Original && !it.Facts.foreign()
		return s.decide(it, finding.Doubtful|finding.Changed|finding.If(lostOwner, finding.OwnWords))
	default:
		return Verdict{State: Kept, Class: cmp.Or(before.Class, erasure.Uncertain), Findings: finding.Unaffected}
	}
	return v
}

// reviewed reports whether a person or a policy decided the item's outcome.
func (s *settler) reviewed(it *Item) bool { return s.byNumber[it.Head()].Decision != "" }

// current returns the item of a record that linked items must follow, or nil if there is none to follow.
func (s *settler) current(record *Item) *Item {
	for _, it := range s.versions[record.Ref] {
		switch s.settle(it); {
		case it.Reused, it.State == Changed && it != s.versions[record.Ref][0]:
		case it.State != Spared && it.State != Passed && it.State != Found:
			return it
		}
	}
	return nil
}
