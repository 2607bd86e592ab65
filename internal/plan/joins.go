package plan

import (
	"slices"

	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// holdersOf returns the rows that join a record to something, as far as they are still there or were the subject's.
func (m *manifest) holdersOf(it *Item) (rows []*Item) {
	for name, values := range it.Facts.Links {
		for _, value := range values {
			for _, row := range m.holders[link{string(name), value}] {
				if !row.Reused && (row.Seen >= it.Seen || row.Class != "") {
					rows = append(rows, row)
				}
			}
		}
	}
	slices.SortFunc(rows, func(a, b *Item) int { return a.N - b.N })
	return rows
}

// onlyHeld reports whether a record has no owner, and join rows tie it to other records of the manifest.
// Its fate then depends on theirs, and theirs not on it.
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

// tiedBesides reports whether more than one record leads to a row.
func (m *manifest) tiedBesides(row, record *Item) bool {
	tied := m.sources(row)
	for _, p := range row.Facts.Pointers {
		tied = append(tied, m.linked[link{string(p.Link), p.Value}]...)
	}
	for _, n := range row.Facts.Keys {
		tied = append(tied, m.byNumber[n])
	}
	return row.Facts.Owned || row.Facts.Certain || row.Facts.Unsure || slices.ContainsFunc(tied, func(it *Item) bool { return it != nil && it.Ref != record.Ref })
}

// holds reports whether a record's fate depends on this row's.
func (s *settler) holds(row, record *Item) bool {
	return slices.ContainsFunc(row.Facts.Joins, func(p Pointer) bool { return slices.Contains(record.Facts.Links[p.Link], p.Value) }) && s.onlyHeld(record)
}

// lastHeld plans a record with no owner that only the subject's join rows held. It may as well be the app's own, so it is reviewed.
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
