package cases

import (
	"context"
	"slices"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
)

// writePatience is how long a review waits for its changes to reach the stores. Items that are not
// written by then are reported as accepted, and not as taken.
const writePatience = 20 * time.Second

// answer waits until the workflow has read the review signal that carries this ticket id.
func (s *Service) answer(ctx context.Context, c *casefile.Case, ticket string) (erasure.Outcome, error) {
	for began := time.Now(); ; {
		running, asked := s.running(ctx, c.ID)
		_, outcome, err := c.Ticket(ctx, ticket)
		switch {
		case err != nil:
			return erasure.Outcome{}, casefileError(err)
		case outcome != nil:
			return *outcome, nil
		case asked == nil && !running:
			return erasure.Outcome{}, invalidf("the case ended before it took the review")
		}
		if err := pause(ctx, began); err != nil {
			return erasure.Outcome{}, err
		}
	}
}

// follow waits until the accepted items have been written to the stores, and moves each one to
// Taken, Stale or Refused in the outcome. The workflow's answer counts accepted items as taken, so
// follow subtracts them first.
func (s *Service) follow(ctx context.Context, id string, decision erasure.Decision, outcome erasure.Outcome, began time.Time) (erasure.Outcome, error) {
	outcome.Taken -= len(outcome.Accepted)
	for len(outcome.Accepted) > 0 {
		c, err := s.open(ctx, id)
		if err != nil {
			return outcome, err
		}
		rows, err := c.Standings(ctx, erasure.ItemNumbers(outcome.Accepted))
		if err != nil {
			return outcome, casefileError(err)
		}
		moving := false
		outcome.Accepted = slices.DeleteFunc(outcome.Accepted, func(item string) bool {
			row := rows[erasure.ItemNumber(item)]
			settled := settle(&outcome, item, decision, row, c.Closed)
			// Keep waiting only for an unsettled item that is not deferred. A deferred item cannot move until other items are decided.
			moving = moving || !settled && row.State != plan.Deferred
			return settled
		})
		if stuck := c.Status.State == erasure.NeedsAttention || c.Status.State == erasure.AwaitingApproval; !moving || stuck && time.Since(began) > writePatience/5 ||
			time.Since(began) > writePatience {
			break
		}
		if err := pause(ctx, began); err != nil {
			return outcome, err
		}
	}
	return outcome, nil
}

// settle counts an item in the outcome as taken, stale or refused. It returns false if the result
// of the decision is not known yet.
func settle(outcome *erasure.Outcome, item string, decision erasure.Decision, row casefile.Standing, closed bool) bool {
	why := ""
	switch decided := row.Decision == decision; {
	case row.State == plan.Changed && (row.Returned || !decided):
		outcome.Stale = append(outcome.Stale, item)
		return true
	case decided && !row.Unwritten && (row.State == plan.Done || row.State == plan.Gone && decision == erasure.Delete):
		outcome.Taken++
		return true
	case row.State == plan.Gone:
		why = "the app has removed the record"
	case row.State == plan.Held:
		why = "another case holds it"
	case row.State == plan.Blocked:
		why = "the store refused to delete it, and is asked again later: " + row.Refusal
	case row.Refusal != "" && row.State == plan.Waiting:
		why = row.Refusal
	case closed:
		why = "the case ended before the decision was carried out"
	case !decided && row.State != plan.Found:
		why = "it could not be carried out, and the item has been planned again"
	default:
		return false
	}
	outcome.Refused = append(outcome.Refused, erasure.Refusal{Signal: erasure.SignalReview, Item: item, Why: why})
	return true
}
