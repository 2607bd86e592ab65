package plan

import (
	"slices"

	"unrecall/internal/datamap"
	"unrecall/internal/plan/finding"
)

// Gap is something that the config does not declare about a record, and what it may link the record to.
type Gap struct {
	datamap.Gap
	Ties Tie `json:"ties"`
}

// Tie says to whom or what a record may be linked through a field that the config leaves unmapped.
type Tie string

// The ties.
const (
	TiesSubject Tie = "subject"
	TiesOther   Tie = "other"  // another person
	TiesJoined  Tie = "joined" // a record that this row may attach to a customer
	TiesNoted   Tie = "noted"  // a record that this one may be a note on
)

// AddGap notes something that the config leaves unmapped in this record. It ignores nil and duplicates.
func (f *Facts) AddGap(g *datamap.Gap, ties Tie) {
	if g != nil && !slices.Contains(f.Gaps, Gap{*g, ties}) {
		f.Gaps = append(f.Gaps, Gap{*g, ties})
	}
}

func (f *Facts) has(tie Tie) bool {
	return slices.ContainsFunc(f.Gaps, func(g Gap) bool { return g.Ties == tie })
}

// GapFindings are the findings that AddGaps looks at. It adds nothing for items that have neither.
const GapFindings = finding.Unmapped | finding.LastHolder

// AddGaps adds the gaps in the config that make, or made, any of these planned items wait for review.
func AddGaps(gaps []datamap.Gap, items []*Item) []datamap.Gap {
	attached := map[link]bool{}
	for _, it := range items {
		for at := range it.Facts.eachLink {
			if it.has(finding.LastHolder) {
				attached[at] = true
			}
		}
	}
	for _, it := range items {
		for _, g := range it.Facts.Gaps {
			asked := it.has(finding.Unmapped) && (g.Ties != TiesNoted || it.has(finding.Note))
			if g.Ties == TiesJoined {
				asked = slices.ContainsFunc(it.Facts.Joins, func(p Pointer) bool { return attached[p.link()] })
			}
			if asked && it.State != Changed {
				gaps = datamap.AddGap(gaps, g.Gap)
			}
		}
	}
	return gaps
}
