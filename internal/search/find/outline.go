package find

import (
	"unrecall/adapters"
	"unrecall/internal/plan"
	"unrecall/internal/record"
)

// Owners reports whether the subject is one of a record's owners, and whether only someone else is.
func (s *Search) Owners(r *adapters.Record) (own, other bool) {
	var f plan.Facts
	s.own(r, &f)
	return f.Owned, !f.Owned && (f.OtherOwner || f.Unsure || f.Ghost) && len(record.Select(r, s.Collection.Owner)) > 0
}

// Outline describes a record by its links only. It is for a request with a scope, where mentions do not
// matter.
func (s *Search) Outline(r *adapters.Record) *plan.Item {
	item := s.item(r)
	f := &item.Facts
	f.Owned = true // set temporarily, so that relate and compare skip their slow checks
	s.relate(r, f)
	s.compare(r, f)
	f.Owned, f.Structured, f.Lost, f.Joins, f.Gaps = false, false, nil, nil, nil
	f.Scoped, f.Retained, f.Keys = true, s.Collection.Retain != nil, s.Seeds.keysIn(r, s.Collection)
	f.Was, f.Orphan = s.trace(r, item.Ref, item.Version, f), s.Traces.orphaned(s.Key, s.Collection, r)
	return item
}

// Returned reports whether a record is back as it was before an earlier case changed it, or derives from one that the case deleted.
func (s *Search) Returned(r *adapters.Record) bool {
	if !s.Traces.has(s.Key, s.Collection, r) {
		return false
	}
	f := s.Outline(r).Facts
	return f.Was != nil && f.Was.Action != plan.Keep || f.Was == nil && f.Orphan
}
