package casefile

import (
	"context"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/erasure"
)

// Census counts all cases, by their published status.
type Census struct {
	States map[erasure.State]int
	// Failing counts the cases that need attention, by destination.
	Failing map[string]int
	// Overdue counts cases, and Pending the items that wait for review.
	Overdue, Pending int
}

// Census reads nothing that is sealed. Terminated cases could not publish their end, and count as incomplete.
func (f *File) Census(ctx context.Context, terminated []string) (Census, error) {
	c := Census{States: map[erasure.State]int{}, Failing: map[string]int{}}
	var state erasure.State
	var destinations []string
	var n, late, items int
	rows, _ := f.pool.Query(ctx, `SELECT CASE WHEN closed_at IS NULL AND id = ANY($1) THEN 'incomplete' ELSE status->>'state' END,
			ARRAY(SELECT DISTINCT a->>'destination' FROM jsonb_array_elements(status->'attention') a),
			count(*), count(*) FILTER (WHERE (status->>'due_at')::timestamptz < now()), sum((status->>'pending')::int)
		FROM cases GROUP BY 1, 2`, terminated)
	_, err := pgx.ForEachRow(rows, []any{&state, &destinations, &n, &late, &items}, func() error {
		c.States[state] += n
		if !state.Closed() || state == erasure.Incomplete {
			c.Overdue += late
		}
		if !state.Closed() {
			c.Pending += items
		}
		for _, destination := range destinations {
			c.Failing[destination] += n
		}
		return nil
	})
	return c, err
}
