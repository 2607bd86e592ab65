package plan

import (
	"slices"

	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// holdersOf returns the join rows that point to a record, if they still exist or were the subject's.
func (m *manifest) holdersOf(it *Item) (rows []*Item) {
	for at := range it.Facts.eachLink {
		for _, row := range m.holders[at] {
			if !row.Reused && (row.Seen >= it.Seen || row.Class != "") {
				rows = append(rows, row)
			}
		}
	}
	slices.SortFunc(rows, func(a, b *Item) int { return a.N - b.N })
	return rows
}

// onlyHeld reports whether a record has no owner, and is linked to other records of the manifest by join
// rows. Its outcome then depends on those rows, and not the other way round.
func (s *settler) onlyHeld(it *Item) bool {
	f := &it.Facts
	if len(s.holders) == 0 || !f.Ownerless || f.Authored || f.foreign() || f.Part {
		return false
	}
	held, known := s.held[it.N]
	if !known {
		rows := s.holdersOf(it)
		held = len(rows) > 0 && s.own(it).class != erasure.Sole && !slices.ContainsFunc(rows, func(row *Item) bool { return !s.tiedBesides(row, it) })
		s.held[it.N] = held
	}
	return held
}

// tiedBesides reports whether a join row is linked to the subject by something other than this record.
func (m *manifest) tiedBesides(row, record *Item) bool {
	tied := m.sources(row)
	for _, p := range row.Facts.Pointers {
		tied = append(tied, m.linked[p.link()]...)
	}
	for _, n := range row.Facts.Keys {
		tied = append(tied, m.byNumber[n])
	}
	return row.Facts.Owned || row.Facts.Certain || row.Facts.Unsure || slices.ContainsFunc(tied, func(it *Item) bool { return it != nil && it.Ref != record.Ref })
}

// holds reports whether a record's outcome depends on this join row's outcome.
func (s *settler) holds(row, record *Item) bool {
	return slices.ContainsFunc(row.Facts.Joins, func(p Pointer) bool { return slices.Contains(record.Facts.Links[p.Link], p.Value) }) && s.onlyHeld(record)
}

// lastHeld plans a record with no owner that only the subject's join rows pointed to. It could also belong to
// the app itself, so it goes to review.
func (s *settler) lastHeld(it *Item, own ownFindings) (Verdict, bool) {
	if !s.onlyHeld(it) || s.rewritten(it) != nil || slices.ContainsFunc(s.children[it.N], child.depends) {
		return Verdict{}, false
	}
	var pending *Item
	is := finding.Doubtful | finding.LastHolder
	for _, row := range s.holdersOf(it) {
		is |= finding.If(row.Facts.has(TiesJoined), finding.Unmapped)
		switch s.settle(row); {
		case row.unsettled():
			pending = row
		case !row.deleted() && (row.State != Gone || row.Class == ""):
			return Verdict{}, false
		}
	}
	if pending != nil && it.Decision == "" {
		return Verdict{State: Following, Lead: pending.Head()}, own.class == ""
	}
	it.Empty = it.Empty || it.Decision == erasure.Redact && !it.Reworded
	return s.decide(it, is), true
}
