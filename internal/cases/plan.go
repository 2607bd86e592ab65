package cases

import (
	"context"

	"unrecall/internal/casefile"
	"unrecall/internal/plan"
	"unrecall/internal/text/match"
)

// maxGuessed is the most rows that Plan.Guessed holds.
const maxGuessed = 5

// Plan is what a person needs to approve a case or to run a dry run for real. It is personal data.
type Plan struct {
	Subject match.Party
	// Guessed are the rows from which the subject's id was guessed, if the request gave no id.
	Guessed []Item
	Lines   []Line
}

// Line counts the items of one collection that have the same state and action. Sample is the first.
type Line struct {
	casefile.PlanLine
	Sample Item
}

// Plan sums up the manifest of an open or planned case.
func (s *Service) Plan(ctx context.Context, id string) (Plan, error) {
	v, err := s.view(ctx, id)
	if err != nil {
		return Plan{}, err
	}
	lines, err := v.PlanLines(ctx)
	if err != nil {
		return Plan{}, casefileError(err)
	}
	var guessed []int
	if v.parties.Guess != "" {
		err = v.EachItem(ctx, casefile.Filter{Listed: true, Newest: true}, func(it *plan.Item) {
			if it.Facts.Person && it.Facts.Owned && len(guessed) < maxGuessed {
				guessed = append(guessed, it.N)
			}
		})
	}
	if err != nil {
		return Plan{}, casefileError(err)
	}
	numbers := append([]int{}, guessed...)
	for _, line := range lines {
		numbers = append(numbers, line.First)
	}
	loaded, err := v.load(ctx, numbers)
	items := map[int]Item{}
	for _, it := range loaded {
		items[it.N] = v.item(it.Item, it.body)
	}
	p := Plan{Subject: v.parties.Subject}
	for _, n := range guessed {
		p.Guessed = append(p.Guessed, items[n])
	}
	for _, line := range lines {
		p.Lines = append(p.Lines, Line{line, items[line.First]})
	}
	return p, err
}
