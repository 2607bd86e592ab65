package cases

import (
	"context"
	"fmt"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

// Review sends decisions, and returns what became of them in the stores. Only a ticket's Review is sent
// to Temporal; the rest of the ticket stays in the casefile.
func (s *Service) Review(ctx context.Context, id string, tickets ...casefile.Ticket) (erasure.Outcome, error) {
	v, err := s.view(ctx, id)
	if err != nil {
		return erasure.Outcome{}, err
	}
	return s.review(ctx, v, tickets...)
}

// review sends all the review signals first and only then waits for the writes, so that the workflow can carry the
// decisions out together.
func (s *Service) review(ctx context.Context, v *view, tickets ...casefile.Ticket) (total erasure.Outcome, err error) {
	if v.Closed && v.Status.State != erasure.Incomplete {
		return total, invalidf("the case is %s, and takes no reviews", v.Status.State)
	}
	answers := make([]erasure.Outcome, len(tickets))
	for i, ticket := range tickets {
		review := &ticket.Review
		if err := v.check(*review); err != nil {
			return total, Invalid(err)
		}
		review.Reviewer = receipt.Person(v.matcher, review.Reviewer)
		if len(review.Items) == 0 {
			review.Items = nil
		}
		signal, err := v.NewTicket(ctx, ticket)
		if err != nil {
			return total, casefileError(err)
		}
		if err := s.signal(ctx, v.ID, erasure.SignalReview, signal); err != nil {
			return total, err
		}
		if answers[i], err = s.answer(ctx, v.Case, signal.Ticket); err != nil {
			return total, err
		}
	}
	began := time.Now()
	for i, answer := range answers {
		outcome, err := s.follow(ctx, v.ID, tickets[i].Review.Decision, answer, began)
		if total.Add(outcome); err != nil {
			return total, err
		}
	}
	return total, nil
}

// ReviewCheck returns the function with which Review validates a decision before sending it.
func (s *Service) ReviewCheck(ctx context.Context, id string) (func(erasure.Review) error, error) {
	v, err := s.view(ctx, id)
	if err != nil {
		return nil, err
	}
	return v.check, nil
}

// check validates a review before it is sent. The workflow validates it too, but by then a ground
// that names the subject would already be stored in Temporal's history.
func (v *view) check(review erasure.Review) error {
	if err := review.Validate(v.Status.Trigger, time.Now()); err != nil {
		return err
	}
	if receipt.Names(v.matcher, review.Ground) {
		return fmt.Errorf("%w: take out %s", erasure.ErrGround, v.mention(review.Ground))
	}
	return nil
}
