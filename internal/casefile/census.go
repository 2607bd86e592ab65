package casefile

import (
	"context"

	"unrecall/internal/erasure"
)

// Census counts all cases, by their published status.
type Census struct {
	States map[erasure.State]int
	// Failing counts the cases that need attention, by destination.
	Failing map[string]int
	// Overdue counts the cases that are past their due date. Pending counts the items that wait for review.
	Overdue, Pending int
}

// Census counts the cases. Terminated lists those whose workflow was terminated; they count as incomplete.
func (f *File) Census(ctx context.Context, terminated []string) (Census, error) {
	c := Census{States: map[erasure.State]int{}, Failing: map[string]int{}}
	rows, err := f.q.Census(ctx, terminated)
	for _, row := range rows {
		state := erasure.State(row.State)
		c.States[state] += row.Cases
		if !state.Erased() {
			c.Overdue += row.Late
		}
		if !state.Closed() {
			c.Pending += row.Pending
		}
		for _, destination := range row.Failing {
			c.Failing[destination] += row.Cases
		}
	}
	return c, err
}
