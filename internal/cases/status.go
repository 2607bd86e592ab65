package cases

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

const (
	// queryTimeout is long enough for a case to move from a dead worker to a live one.
	queryTimeout = 4 * time.Second
	firstPoll    = 20 * time.Millisecond
	slowestPoll  = 250 * time.Millisecond
	// startGrace is how long a saved case may have no workflow before it is shown as incomplete.
	startGrace = 2 * temporalTimeout
)

// Status returns the status of a case. live is false if the case is open and no worker answered;
// the status is then the last one that the workflow saved in the casefile.
func (s *Service) Status(ctx context.Context, id string) (status erasure.Status, live bool, err error) {
	status, live, err = s.status(ctx, id)
	if err == nil && status.State == erasure.NeedsAttention {
		status = s.recount(ctx, status)
	}
	return s.shown(status), live, err
}

// shown prepares a status for display: it adjusts the counts, and works out if the case is overdue.
func (s *Service) shown(status erasure.Status) erasure.Status {
	for i, d := range status.Destinations {
		status.Destinations[i] = receipt.Counted(s.Config, d)
	}
	return status.At(time.Now())
}

// recount replaces the counts in a status with the current ones from the casefile. The workflow's
// counts can be old, because it updates them only when every store has finished a stage.
func (s *Service) recount(ctx context.Context, status erasure.Status) erasure.Status {
	if c, err := s.open(ctx, status.Case); err == nil {
		if tally, err := c.Tally(ctx); err == nil {
			for i, d := range status.Destinations {
				status.Destinations[i] = tally.Into(d)
			}
		}
	}
	return status
}

func (s *Service) status(ctx context.Context, id string) (erasure.Status, bool, error) {
	c, fileErr := s.open(ctx, id)
	if fileErr == nil && c.Closed && !c.Sealed() {
		return c.Status, true, nil
	}
	asking, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	running, err := s.running(asking, id)
	switch {
	case errors.Is(fileErr, casefile.ErrNoCase):
		if moved, missing := s.Casefile.TypedAs(ctx, id); missing == nil && moved != id && !running {
			return s.status(ctx, moved)
		}
		if err != nil {
			return erasure.Status{}, false, fileErr
		}
		return s.typed(ctx, id, running, fileErr)
	case fileErr != nil && !running:
		return erasure.Status{}, false, fileErr
	case err != nil && !notFound(err):
		return c.Status, c.Closed, nil
	case !running:
		return s.ended(ctx, id)
	}
	var status erasure.Status
	answer, err := s.Temporal.QueryWorkflow(asking, id, "", erasure.QueryStatus)
	if err == nil {
		err = answer.Get(&status)
	}
	switch {
	case fileErr != nil && (err != nil || status.Trigger == ""): // the casefile gave an error, and the workflow has no status either
		return status, false, fileErr
	case err != nil && c.Closed: // a closed case has a new run that no worker has picked up, so show it as running
		c.Status.State, c.Status.Why = erasure.Running, ""
		return c.Status, false, nil
	case err != nil:
		return c.Status, false, nil
	// Take the request's details from the casefile, which learns of changes such as an extension before the workflow does.
	case fileErr == nil && status.Case == id:
		if status.State.Closed() {
			return s.ended(ctx, id)
		}
		status = status.Of(c.Status)
	}
	return status, true, nil
}

func (s *Service) running(ctx context.Context, id string) (bool, error) {
	described, err := s.Temporal.DescribeWorkflow(ctx, id, "")
	if err != nil {
		return false, err
	}
	if described.WorkflowType.Name != erasure.Workflow {
		return false, serviceerror.NewNotFound("that workflow is no erasure")
	}
	status := described.Status
	return status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW, nil
}

// ended returns the status of a case that has no running workflow. If the workflow was terminated,
// the casefile still shows the case as open, and ended reports it as incomplete.
func (s *Service) ended(ctx context.Context, id string) (erasure.Status, bool, error) {
	c, err := s.open(ctx, id)
	if err != nil {
		return erasure.Status{}, false, err
	}
	if !c.Closed && (len(c.Runs) > 0 || time.Since(c.StartedAt) > startGrace) {
		c.Status.State, c.Status.Step = erasure.Incomplete, ""
		c.Status.Why = "its workflow was terminated or never started, and left no receipt"
	}
	return c.Status, true, nil
}

// typed returns the status for a workflow that was started by typing a request into Temporal's UI.
// No case has that id: the request is still being saved, was refused, or became a case with another
// id.
func (s *Service) typed(ctx context.Context, id string, running bool, noCase error) (erasure.Status, bool, error) {
	status := erasure.Status{Case: id, State: erasure.Running, Step: "seal", Destinations: []erasure.Destination{}}
	if running {
		return status, true, nil
	}
	var moved erasure.Status
	err := s.Temporal.GetWorkflow(ctx, id, "").Get(ctx, &moved)
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == string(erasure.Refused) {
		status.State, status.Step, status.Why = erasure.Refused, "", failure.Message()
		return status, true, nil
	}
	if _, err := s.open(ctx, cmp.Or(moved.Case, id)); err != nil {
		return status, false, noCase
	}
	return s.status(ctx, cmp.Or(moved.Case, id))
}

// Watch is called with a case's status while Wait waits. live is false while no worker answers.
type Watch func(status erasure.Status, live bool)

// Wait returns when the case closes or needs a person. Watch may be nil.
func (s *Service) Wait(ctx context.Context, id string, watch Watch) (erasure.Status, error) {
	var status erasure.Status
	var asked time.Time
	var err error
	for began := time.Now(); err == nil; err = pause(ctx, began) {
		// A Temporal query costs much more than reading the casefile. So query only once a second,
		// or when the casefile shows that the case has stopped running.
		if time.Since(asked) < time.Second && s.storedAsRunning(ctx, id) {
			continue
		}
		var live bool
		if status, live, err = s.Status(ctx, id); err != nil {
			return status, err
		}
		if id = status.Case; live && status.State != erasure.Running {
			if status.State.Closed() {
				s.awaitEnd(ctx, id)
			}
			return status, nil
		}
		if time.Since(asked) >= time.Second {
			if watch != nil && !asked.IsZero() {
				watch(s.WithProgress(ctx, status), live)
			}
			asked = time.Now()
		}
	}
	return status, err
}

// storedAsRunning reports whether the casefile's copy of the status says that the case is running.
func (s *Service) storedAsRunning(ctx context.Context, id string) bool {
	c, err := s.open(ctx, id)
	return err == nil && !c.Closed && c.Status.State == erasure.Running
}

// pause waits between polls: a tenth of the time waited so far, within bounds.
func pause(ctx context.Context, began time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(max(time.Since(began)/10, firstPoll), slowestPoll)):
		return nil
	}
}

// awaitEnd gives Temporal a moment to close a run that the casefile already shows as closed.
func (s *Service) awaitEnd(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if running, _ := s.running(ctx, id); running {
		_ = s.Temporal.GetWorkflow(ctx, id, "").Get(ctx, nil) // only the wait matters, not the result
	}
}
