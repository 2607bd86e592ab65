package plan

import (
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// cacheEntry plans a cache entry, which is never reviewed or rewritten. An entry with only an uncertain name
// form follows the uncertain items that have the same form, if there are any.
func (s *settler) cacheEntry(it *Item, own ownFindings) Verdict {
	if f := &it.Facts; own.class != erasure.Uncertain && own.class != "" || f.Refers || f.Certain || len(f.Echoes) > 0 {
		return s.decide(it, finding.Cached|f.repeats())
	}
	if it.Facts.Flush && s.erasing() {
		return s.decide(it, finding.Cached|finding.Flushed)
	}
	related := s.parents(it, own)
	for _, n := range it.Facts.Keys {
		if p := s.byNumber[n]; p != nil {
			related = append(related, p)
		}
	}
	for _, id := range it.Facts.Conversations {
		if theirs := s.theirs[id]; theirs != nil && !s.shared(it) {
			related = append(related, theirs)
		}
	}
	v, hit := s.decide(it, 0), finding.Cached|finding.HoldsKey
	if own.class == erasure.Uncertain {
		v.State, hit = Spared, finding.Cached
		alike := len(related)
		for _, form := range it.Facts.Forms {
			related = append(related, s.byForm[form]...)
		}
		if len(related) == alike {
			return s.decide(it, hit)
		}
	}
	for _, p := range related {
		switch s.settle(p); {
		case p.acts():
			return s.decide(it, hit)
		case p.unsettled():
			v = Verdict{State: Following, Lead: p.Head()}
		}
	}
	return v
}

// erasing reports whether the plan changes anything, which is when caches are flushed.
func (s *settler) erasing() bool {
	if s.changes == nil {
		s.changes = new(s.Erasing || slices.ContainsFunc(s.items, func(it *Item) bool {
			if it.Layer != config.Cache {
				s.settle(it)
			}
			return it.Erases()
		}))
	}
	return *s.changes
}

// Erases reports whether a planned item is a reason to flush the caches.
func (it *Item) Erases() bool {
	if it.Layer == config.Cache {
		return it.Facts.Certain || it.Facts.Owned
	}
	return it.acts()
}
