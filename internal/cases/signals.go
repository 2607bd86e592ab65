package cases

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
)

// ErrNoPlan means that the case does not wait for approval, or no longer does.
var ErrNoPlan = errors.New("no plan waits for approval")

func (s *Service) signal(ctx context.Context, id, name string, payload any) error {
	ctx, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	err := s.Temporal.SignalWorkflow(ctx, id, "", name, payload)
	if notFound(err) {
		return invalidf("the case has ended")
	}
	return s.temporalError(err)
}

// note saves who is acting as an encrypted note in the casefile. The name is not put in the signal,
// because Temporal's history is not encrypted and anyone with access could forge a signal.
func (s *Service) note(ctx context.Context, id, name string, by erasure.Actor) error {
	if by.By != "" {
		if err := erasure.CheckLabel("the name for the receipt", by.By); err != nil {
			return Invalid(err)
		}
	}
	c, err := s.sealed(ctx, id)
	if err != nil {
		return err
	}
	return casefileError(c.SetNote(ctx, name, by))
}

// PlanMark returns a checksum of a plan that waits for approval. It changes when the plan does.
func PlanMark(status erasure.Status) string {
	return fmt.Sprintf("%x", checksum(fmt.Sprint(status.Why, status.Destinations)))
}

// Approve lets a plan go ahead. seen is optional: it is the PlanMark of the plan that the person
// saw, and Approve fails if the plan has changed since.
func (s *Service) Approve(ctx context.Context, id, seen string, by erasure.Actor) error {
	status, _, err := s.Status(ctx, id)
	switch {
	case err != nil:
		return err
	case status.State != erasure.AwaitingApproval:
		return invalidf("the case is %s, and %w", status.State, ErrNoPlan)
	case seen != "" && seen != PlanMark(status):
		return invalidf("the plan has changed since it was shown; read it again")
	}
	sender := erasure.Sender{Ticket: rand.Text()}
	if err := s.note(ctx, status.Case, casefile.NoteActor+sender.Ticket, by); err != nil {
		return err
	}
	return s.signal(ctx, status.Case, erasure.SignalApprove, sender)
}

// Retry tries a failing destination at once, or finishes an incomplete case in a new run.
func (s *Service) Retry(ctx context.Context, id string) error {
	status, _, err := s.Status(ctx, id)
	switch {
	case err != nil:
		return err
	case status.State == erasure.Incomplete:
		return s.rerun(ctx, status.Case, erasure.StartSealed)
	case status.State.Closed():
		return invalidf("the case is %s, and has nothing to retry", status.State)
	}
	if _, err := s.running(ctx, status.Case); notFound(err) { // the case was saved, but its workflow never started
		return s.rerun(ctx, status.Case, erasure.StartSealed)
	}
	return s.signal(ctx, status.Case, erasure.SignalRetry, nil)
}

// Skip goes on without a destination. The case can then end no better than incomplete.
func (s *Service) Skip(ctx context.Context, id, destination string, by erasure.Actor) error {
	status, _, err := s.Status(ctx, id)
	if err != nil {
		return err
	}
	if status.State.Closed() {
		return invalidf("the case is %s, and has nothing to skip", status.State)
	}
	var names []string
	for _, d := range status.Destinations {
		names = append(names, d.Name)
	}
	if !slices.Contains(names, destination) {
		return invalidf("the case has no such destination; it has: %s", strings.Join(names, ", "))
	}
	return s.signalDestination(ctx, status.Case, erasure.SignalSkip, destination, by)
}

// signalDestination saves who is acting, and sends a skip or done signal for one destination.
func (s *Service) signalDestination(ctx context.Context, id, name, destination string, by erasure.Actor) error {
	payload := erasure.Skip{Destination: destination, Sender: erasure.Sender{Ticket: rand.Text()}}
	if err := s.note(ctx, id, casefile.NoteActor+payload.Ticket, by); err != nil {
		return err
	}
	return s.signal(ctx, id, name, payload)
}

// Done records that a person says they have carried out a manual step.
func (s *Service) Done(ctx context.Context, id, destination string, by erasure.Actor) error {
	if err := erasure.CheckLabel("the name for the receipt", by.By); err != nil {
		return Invalid(err)
	}
	status, _, err := s.Status(ctx, id)
	if err != nil {
		return err
	}
	waits := func(step erasure.ManualStep) bool { return step.Destination == destination }
	switch known := s.Config.Destination(destination); {
	case status.State == erasure.Incomplete:
		return invalidf("the case is incomplete; go on with it first: starter retry %s", status.Case)
	case status.State.Closed():
		return invalidf("the case is %s, and waits for no manual step", status.State)
	case slices.ContainsFunc(status.Steps, waits):
	case known == nil || !known.Manual():
		return invalidf("the case has no manual step of that name")
	default:
		return invalidf("the case does not wait for that step: it has been marked done or skipped, or the case has yet to begin")
	}
	// There is no need to wait: Temporal stores the signal, and a worker that is down gets it
	// later.
	return s.signalDestination(ctx, status.Case, erasure.SignalDone, destination, by)
}

// Stop asks an open case to end after the batch under way, or gives up an incomplete one. It does not wait.
func (s *Service) Stop(ctx context.Context, id string, by erasure.Actor) (erasure.Status, error) {
	status, _, err := s.Status(ctx, id)
	switch {
	case err != nil || status.State == erasure.Cancelled:
		return status, err
	case status.State.Closed() && status.State != erasure.Incomplete:
		return status, invalidf("the case is %s, and has nothing to cancel", status.State)
	}
	// A request typed into Temporal's UI may have no case in the casefile yet, so ErrNoCase is
	// ignored.
	if err := s.note(ctx, status.Case, casefile.NoteCancel, by); err != nil && !errors.Is(err, casefile.ErrNoCase) {
		return status, err
	}
	if status.State != erasure.Incomplete {
		if err := s.Temporal.CancelWorkflow(ctx, status.Case, ""); !notFound(err) {
			return status, s.temporalError(err)
		}
	}
	return status, s.rerun(ctx, status.Case, erasure.GiveUp)
}

// Cancel stops a case without recording who asked, and waits until the case has closed.
func (s *Service) Cancel(ctx context.Context, id string, watch Watch) (erasure.Status, error) {
	status, err := s.Stop(ctx, id, erasure.Actor{})
	if err != nil {
		return status, err
	}
	return s.WaitClosed(ctx, status.Case, watch)
}

// WaitClosed waits until a case has closed. Unlike Wait, it goes on while the case needs a person.
func (s *Service) WaitClosed(ctx context.Context, id string, watch Watch) (status erasure.Status, err error) {
	for began := time.Now(); err == nil; err = pause(ctx, began) {
		if status, err = s.Wait(ctx, id, watch); err != nil || status.State.Closed() {
			break
		}
	}
	return status, err
}
