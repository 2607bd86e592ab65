package cases

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/text/match"
)

// Subject returns the customer that a case is for. It fails with casefile.ErrNoKey once the request
// has ended and the case's key has been destroyed.
func (s *Service) Subject(ctx context.Context, id string) (match.Party, error) {
	c, err := s.open(ctx, id)
	if err != nil {
		return match.Party{}, err
	}
	kept, err := c.Kept(ctx)
	return kept.Parties.Subject, casefileError(err)
}

// reasoned prepares to close or extend a request, and returns all of the request's cases. The
// reason and the actor's name are kept forever, so neither may name the subject: such a reason is
// refused, and such a name is replaced in place.
func (s *Service) reasoned(ctx context.Context, id string, reason *string, by *erasure.Actor) (all []*casefile.Case, err error) {
	*reason = strings.TrimSpace(*reason)
	if err := errors.Join(erasure.CheckLabel("the reason", *reason), erasure.CheckLabel("the name for the receipt", by.By)); err != nil {
		return nil, Invalid(err)
	}
	status, _, err := s.Status(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case status.Closure != nil && status.State.Closed() && status.State != erasure.Incomplete:
		return nil, invalidf("the request has been closed")
	case status.Met:
		return nil, invalidf("the request has been carried out")
	}
	c, err := s.open(ctx, status.Case)
	if err == nil {
		all, err = c.OfRequest(ctx)
	}
	for _, c := range all {
		kept, err := c.Kept(ctx)
		if err != nil && !errors.Is(err, casefile.ErrNoKey) {
			return nil, casefileError(err)
		}
		kept.Request.Subject = kept.Parties.Subject
		v := view{matcher: match.New(kept.Request.Private(), nil)}
		if by.By = receipt.Person(v.matcher, by.By); receipt.Names(v.matcher, *reason) {
			return nil, invalidf("the reason is kept for good, so it must not name the subject: take out %s", v.mention(*reason))
		}
	}
	return all, casefileError(err)
}

// CloseRequest ends a request that was withdrawn or filed by mistake, and stops its cases. It does not wait for them.
func (s *Service) CloseRequest(ctx context.Context, id, reason string, by erasure.Actor) error {
	all, err := s.reasoned(ctx, id, &reason, &by)
	if err != nil {
		return err
	}
	closing := erasure.Closing{Format: erasure.ReceiptFormat, Request: all[0].Status.RequestID(),
		Closure: erasure.Closure{Actor: by, At: time.Now().UTC().Truncate(time.Second), Reason: reason}}
	for _, c := range all {
		closing.Cases = append(closing.Cases, c.ID)
	}
	entry, err := json.Marshal(closing)
	if err == nil { // on a retry, Append returns the entry that was written the first time
		entry, err = s.Log.Append(ctx, "close/"+closing.Request, entry)
	}
	if err == nil {
		err = json.Unmarshal(entry, &closing)
	}
	if err == nil {
		err = all[0].CloseRequest(ctx, closing.Closure)
	}
	for _, c := range all {
		if err == nil && (!c.Closed || c.Status.State == erasure.Incomplete) {
			if _, err = s.Stop(ctx, c.ID, by); errors.As(err, &InputError{}) {
				err = nil // the case has just ended by itself, so there is nothing to stop
			}
		}
	}
	return casefileError(err)
}

// Extend moves a request's due date as far as the law allows, once. The reason goes on the letter and the receipt.
func (s *Service) Extend(ctx context.Context, id, reason string, by erasure.Actor) error {
	all, err := s.reasoned(ctx, id, &reason, &by)
	if err != nil {
		return err
	}
	status, now := all[0].Status, time.Now().UTC().Truncate(time.Second)
	due := status.ExtendedDue()
	switch {
	case status.DueAt.IsZero():
		return invalidf("a business request has no due date to extend")
	case erasure.Late(due, now):
		return invalidf("the law allows no date after %s, and that has passed too; finish the request, and tell the customer why it is late", receipt.Date(due))
	}
	switch extended, err := all[0].Extend(ctx, due, erasure.Extension{Actor: by, At: now, Reason: reason, FirstDue: status.DueAt}); {
	case err != nil:
		return casefileError(err)
	case !extended:
		return invalidf("the request has been extended already, and the law allows that once")
	}
	for _, c := range all {
		// The error is ignored because the casefile has the new date. A workflow that misses the
		// signal only sends its reminder too early.
		if !c.Closed {
			_ = s.signal(ctx, c.ID, erasure.SignalExtended, erasure.Extended{DueAt: due})
		}
	}
	return nil
}
