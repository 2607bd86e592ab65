package workflows

import (
	"encoding/json"
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"unrecall/activities"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

// sealTyped handles a run whose input is a request typed by a user. That personal data is already in the history, so
// this run only moves it to the casefile and hands over to a new run. The case deletes this run before its audit.
func (r *run) sealTyped(ctx workflow.Context, input json.RawMessage) (erasure.Status, error) {
	r.enter(ctx, "seal")
	if len(input) == 0 {
		input = json.RawMessage("null")
	}
	// Ignore a cancel here. Once the case exists it must be audited, and only the next run can do that.
	sealing, _ := workflow.NewDisconnectedContext(ctx)
	var id string
	if err := r.do(sealing, task{"", "seal the typed request", act.Seal, []any{input}, &id}); err != nil {
		run := workflow.GetInfo(ctx).WorkflowExecution
		return erasure.Status{}, temporal.NewNonRetryableApplicationError(fmt.Sprintf(
			"%s. Nothing was changed. This run's history holds what was typed, so it is about to be deleted; if it stays, use: temporal workflow delete --workflow-id ID --run-id %s",
			reason(err), run.RunID), activities.ErrorRefused, nil)
	}
	if id != r.id {
		r.final = &erasure.Status{Case: id, State: erasure.Running, Destinations: []erasure.Destination{},
			Why: "this workflow id names the subject, is an earlier case's or cannot be used, so the case goes on as workflow " + id}
		workflow.SetCurrentDetails(ctx, r.final.Why)
		return *r.final, nil
	}
	r.GiveUp = ctx.Err() != nil
	r.drain(ctx)
	return erasure.Status{}, workflow.NewContinueAsNewError(ctx, erasure.Workflow, reference{&r.carried})
}

// begin loads the case's settings, and starts the goroutines that take reviews, publish the status and send reminders.
func (r *run) begin(ctx workflow.Context) error {
	r.enter(ctx, "identify")
	beginning, _ := workflow.NewDisconnectedContext(ctx) // a case that is cancelled at once is still audited
	if err := r.do(beginning, task{"", "open the case", act.Begin, []any{r.at("")}, &r.brief}); err != nil {
		return temporal.NewNonRetryableApplicationError(reason(err)+"; to start a case, give a request as the input", activities.ErrorRefused, nil)
	}
	r.pass, r.round, r.announced, r.tally = r.brief.Pass, r.brief.Round, r.brief.Round, r.brief.Tally
	r.workers = r.brief.Workers
	r.include(r.brief.Destinations)
	workflow.Go(ctx, r.decide)
	workflow.Go(ctx, r.publish)
	workflow.Go(ctx, r.remind)
	return nil
}

// continueAsNew moves a long review to a new run with an empty history, and passes on all unhandled signals.
func (r *run) continueAsNew(ctx workflow.Context) error {
	r.stopDeciding(ctx)
	r.Reviewing, r.GiveUp = true, ctx.Err() != nil
	r.drain(ctx)
	return workflow.NewContinueAsNewError(ctx, erasure.Workflow, reference{&r.carried})
}

func (r *run) stopDeciding(ctx workflow.Context) {
	r.ending = true
	always, _ := workflow.NewDisconnectedContext(ctx)
	if r.planning.Lock(always) == nil {
		r.planning.Unlock()
	}
}

// audit writes the receipt and closes the case, whether or not the steps succeeded. Failure is the error that ended
// them.
func (r *run) audit(ctx workflow.Context, failure error) (erasure.Status, error) {
	r.stopDeciding(ctx)
	r.enter(ctx, "audit")
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	if err := r.doQuick(ctx, task{"", "delete the run of a typed request", act.DeleteTypedRun, []any{r.at("")}, &r.typed}); err != nil {
		return erasure.Status{}, err
	}
	if temporal.IsCanceledError(failure) {
		r.record(erasure.DidCancel, "", erasure.Sender{})
	}
	end := engine.Ending{Acts: r.Acts, Status: r.status(ctx), Checks: map[string]erasure.Checks{}, Approved: r.Approved, FollowUps: r.FollowUps}
	end.Status.State, end.Status.Why = r.stopped(failure)
	end.Status.Step, end.Status.Attention, end.Status.Steps = "", nil, nil
	if end.Status.State == erasure.Cancelled {
		end.Status.Pending, end.Status.Waiting, end.Status.ReadAt = 0, nil, ""
	}
	for _, d := range r.Destinations {
		end.Checks[d.Name] = d.Checks
	}
	var status erasure.Status
	if err := r.do(ctx, task{"", "audit: sign the receipt, close the case", act.Audit, []any{end}, &status}); err != nil {
		return status, err
	}
	r.final = &status
	r.show(ctx)
	r.notify(ctx, "closed")

	switch status.State {
	case erasure.Cancelled:
		return status, temporal.NewCanceledError(status)
	case erasure.Incomplete, erasure.Refused:
		return status, temporal.NewNonRetryableApplicationError(status.Why, string(status.State), nil, status)
	}
	return status, nil
}

// stopped returns the state in which the steps ended, and why. Erased is provisional: receipt.Final may lower it.
func (r *run) stopped(failure error) (erasure.State, string) {
	switch {
	case temporal.IsCanceledError(failure):
		return erasure.Cancelled, ""
	case errors.Is(failure, errNoDirectory):
		return erasure.Incomplete, failure.Error()
	case failure != nil && r.pass == 0:
		return erasure.Refused, reason(failure)
	case failure != nil:
		return erasure.Incomplete, reason(failure)
	case r.brief.DryRun && r.large != "":
		return erasure.Planned, "a real run would wait for approval: " + r.large
	case r.brief.DryRun:
		return erasure.Planned, ""
	}
	return erasure.Erased, ""
}

// reason returns an activity's error message, from which the interceptor has removed all customer data.
func reason(err error) string {
	var failure *temporal.ApplicationError
	if errors.As(err, &failure) {
		return failure.Message()
	}
	return "the workflow failed"
}
