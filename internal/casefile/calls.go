package casefile

import (
	"context"
	"slices"
	"time"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/erasure"
)

const noteCalls = "calls/"

// Called records a call to a service, and its answer.
func (c *Case) Called(ctx context.Context, destination, action, answer string) error {
	return c.write(ctx, func(q *query.Queries) error {
		var calls []erasure.Call
		if err := c.note(ctx, q, noteCalls+destination, &calls); err != nil {
			return err
		}
		call := erasure.Call{Action: action, Answer: answer, Count: 1, Last: time.Now().UTC().Truncate(time.Second)}
		if at := slices.IndexFunc(calls, func(e erasure.Call) bool { return e.Action == action && e.Answer == answer }); at >= 0 {
			call.Count += calls[at].Count
			calls = slices.Delete(calls, at, at+1)
		}
		return c.setNote(ctx, q, noteCalls+destination, append(calls, call))
	})
}

// Calls returns the calls made to a service in all runs of the case, oldest first.
func (c *Case) Calls(ctx context.Context, destination string) (calls []erasure.Call, err error) {
	err = c.Note(ctx, noteCalls+destination, &calls)
	return calls, err
}
