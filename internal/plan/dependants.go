package plan

import (
	"slices"

	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// child is a record with a foreign key to another in the manifest.
type child struct {
	*Item
	Pointer
}

// pin says how strongly other people's records prevent a record's deletion.
type pin int

const (
	// A soft pin protects the main row of a shared conversation from deletion. A reviewer may still delete the row.
	soft pin = iota + 1
	// A hard pin is a foreign key, which would block the deletion or cascade to the other record.
	hard
)

const refusedPinned = "records that stay depend on it, so it cannot be deleted; choose redact, which leaves an empty shell, or anonymize"

func (m *manifest) point(it *Item) {
	for _, p := range it.Facts.Pointers {
		for _, parent := range m.linked[p.link()] {
			// Skip a child that the last search did not see, since it no longer points to the parent.
			if parent != it && !parent.Reused && (it.Seen >= parent.Seen || it.State.Open() && it.Class != "") {
				m.children[parent.N] = append(m.children[parent.N], child{it, p})
			}
		}
	}
}

// firstPins returns the pins that follow from the facts alone, before any planning.
func (m *manifest) firstPins() map[int]pin {
	pins := map[int]pin{}
	for _, it := range m.items {
		switch {
		case it.Facts.Blocked, slices.ContainsFunc(m.children[it.N], child.depends):
			pins[it.N] = hard
		case it.Facts.Heads && m.versions[it.Ref][0] == it && m.shared(it):
			pins[it.N] = soft
		}
	}
	return pins
}

// depends reports whether the child is someone else's, and needs its parent.
func (c child) depends() bool {
	leaving := c.Decision == erasure.Delete || c.Empty || c.State == Gone || c.State == Done && c.Action == Delete
	return c.Facts.foreign() && !c.Facts.Owned && !c.Facts.Authored && !leaving && (c.Use == datamap.Dependency || c.Use == datamap.ToSource && c.Facts.Original)
}

// outlook says whether a child will stop pointing to its parent.
type outlook int

const (
	leaves outlook = iota
	unknown
	stays
)

func (c child) outlook(parent *Item) outlook {
	canCut := c.Cut && (c.Action != Shell || parent.Facts.Person)
	switch {
	case c.State == Gone:
		return leaves
	case c.unsettled() || c.State == Blocked || c.State == Deferred || c.State == Found:
		return unknown
	case !c.acts():
		return stays
	case c.Action == Delete, canCut && slices.Contains(c.Targets, parent.N):
		return leaves
	case canCut:
		return unknown // unknown until the next search shows the result of the rewrite
	}
	return stays
}

// pinMore pins each record that is to be deleted although a child stays, and then that record's own parents.
// It reports whether it pinned any.
func (s *settler) pinMore() (more bool) {
	var pinUp func(it *Item)
	pinUp = func(it *Item) {
		if s.pins[it.N] == hard || it.State != Ready && it.State != Blocked || it.Action != Delete || it.Intended {
			return
		}
		s.pins[it.N], more = hard, true
		for _, p := range it.Facts.Pointers {
			for _, parent := range s.linked[p.link()] {
				if !parent.Facts.Person && p.Use != datamap.Reference {
					pinUp(parent)
				}
			}
		}
	}
	for n, children := range s.children {
		if parent := s.byNumber[n]; slices.ContainsFunc(children, func(c child) bool { return c.outlook(parent) == stays }) {
			pinUp(parent)
		}
	}
	return more
}

// restrain changes a verdict that would delete a record which must stay, by law or because other records need
// it.
func (s *settler) restrain(it *Item, v Verdict) Verdict {
	f, pin := &it.Facts, s.pins[it.N]
	own := it.ownWith(v.Findings)
	if f.Retained && v.State == Ready {
		if v.Action == Delete || v.Action == Retain || v.Action == Redact && own {
			v.Action, v.Findings = Retain, v.Findings|finding.StaysByLaw
		}
		if v.Action == Retain && it.Refusal != "" && it.Decision == "" { // this was refused before and would be refused again, so ask a reviewer
			return Verdict{State: Waiting, Class: erasure.Mixed, Findings: v.Findings | mixed}
		}
		return v
	}
	if (f.Structured && it.Decision == erasure.Redact || f.Lasting && v.Action == Redact) && v.State == Ready && !own {
		v.Action = Shell
	}
	if pin == 0 || v.Class == "" || v.State != Ready && v.State != Waiting || v.Action == Clear || v.Lead != 0 && v.Action != Delete {
		return v
	}
	pinned := []finding.Set{soft: finding.HeadsShared, hard: finding.Needed}[pin]
	switch {
	case pin == soft && (it.Decision == erasure.Delete || v.Lead != 0):
		return v
	case it.Rebuilt && s.rewritten(it) != nil && s.rewritten(it).Action == Shell:
		return Verdict{State: Spared}
	case it.Decision == "" && v.State == Ready:
		parents := v.Parents
		v = s.decide(it, v.Findings|mixed)
		v.Parents = parents
	}
	if v.Findings |= pinned; v.State != Ready {
		return v
	}
	switch {
	case it.Decision == erasure.Delete && pin == hard:
		it.Review = Review{Refusal: refusedPinned}
		v.State, v.Action, v.Class = Waiting, "", erasure.Mixed
	case it.Decision == erasure.Redact, it.Decision == erasure.Anonymize && v.Action == Delete:
		v.Action = Shell
	}
	if f.Person && f.Owned && v.Action.Rewrites() {
		v.Findings |= finding.KeyStays
	}
	return v
}

// deferParents delays a deletion while the outcome of a record that points to it is still unknown.
func (s *settler) deferParents() {
	var keepBack func(it *Item)
	keepBack = func(it *Item) {
		if it.State != Ready || it.Action != Delete || it.Intended {
			return
		}
		it.move(Planned, Deferred)
		for _, p := range it.Facts.Pointers {
			for _, parent := range s.linked[p.link()] {
				keepBack(parent)
			}
		}
	}
	for n, children := range s.children {
		if parent := s.byNumber[n]; slices.ContainsFunc(children, func(c child) bool { return c.outlook(parent) == unknown }) {
			keepBack(parent)
		}
	}
}

// Suppose previews a decision. Call it on a copy of a waiting item: it sets the resulting action, which
// Settle then leaves unchanged. It returns why the decision would be refused, or "".
func (it *Item) Suppose(decision erasure.Decision) (refusal string) {
	s := &settler{manifest: newManifest([]*Item{it}), pins: map[int]pin{}}
	if it.has(finding.Needed) {
		s.pins[it.N] = hard
	} else if it.has(finding.HeadsShared) {
		s.pins[it.N] = soft
	}
	it.Review = Review{Decision: decision, Empty: it.Empty || decision == erasure.Redact && it.onlyTied()}
	v := s.restrain(it, s.decide(it, it.Findings|finding.If(ruleFor(it.Findings).Class != it.Class, finding.Doubtful)))
	it.move(Planned, v.State)
	it.Action, it.Intended = v.Action, true
	return it.Refusal
}
