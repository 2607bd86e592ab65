package plan

import (
	"slices"

	"unrecall/internal/datamap"
	"unrecall/internal/plan/finding"
)

// Gap is something that the config leaves unsaid about a record, and what that ties the record to.
type Gap struct {
	datamap.Gap
	Ties Tie `json:"ties"`
}

// Tie is what a gap may tie a record to.
type Tie string

// The ties.
const (
	TiesSubject Tie = "subject"
	TiesOther   Tie = "other"  // another person
	TiesJoined  Tie = "joined" // a record that it may attach to something
	TiesNoted   Tie = "noted"  // a record that it may be a remark on
)

// AddGap adds a gap.
func (f *Facts) AddGap(g *datamap.Gap, ties Tie) {
	if g != nil && !slices.Contains(f.Gaps, Gap{*g, ties}) {
		f.Gaps = append(f.Gaps, Gap{*g, ties})
	}
}

func (f *Facts) has(tie Tie) bool {
	return slices.ContainsFunc(f.Gaps, func(g Gap) bool { return g.Ties == tie })
}

// Gaps returns those for which an item of a planned manifest waits, or has waited.
func Gaps(items []*Item) (gaps []datamap.Gap) {
	attached := map[link]bool{}
	for _, it := range items {
		for name, values := range it.Facts.Links {
			for _, value := range values {
				if it.has(finding.LastHolder) {
					attached[link{string(name), value}] = true
				}
			}
		}
	}
	for _, it := range items {
		for _, g := range it.Facts.Gaps {
			asked := it.has(finding.Unmapped) && (g.Ties != TiesNoted || it.has(finding.Note))
			if g.Ties == TiesJoined {
				asked = slices.ContainsFunc(it.Facts.Joins, func(p Pointer) bool { return attached[link{string(p.Link), p.Value}] })
			}
			if asked && it.State != Changed {
				gaps = datamap.AddGap(gaps, g.Gap)
			}
		}
	}
	return gaps
}
