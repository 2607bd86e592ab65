package workflows

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"unrecall/internal/engine"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

const (
	// nearlyDue is how long before the due date the event nearly_due is sent to the webhook.
	nearlyDue = 72 * time.Hour
	// notifyFor is how long a failing webhook can delay a case. After that, WebhookWorkflow keeps trying for
	// redeliverFor.
	notifyFor    = 30 * time.Second
	redeliverFor = 30 * 24 * time.Hour
)

func (r *run) state() erasure.State {
	switch {
	case len(r.attention()) > 0:
		return erasure.NeedsAttention
	case r.waitingFor == "" || r.waitOver() || len(r.Reviews) > 0:
		return erasure.Running
	}
	return r.waitingFor
}

func (r *run) status(ctx workflow.Context) erasure.Status {
	if r.final != nil {
		return *r.final
	}
	s := erasure.Status{
		Case: r.id, State: r.state(), Scope: r.brief.Scope, Step: r.step, Trigger: r.brief.Trigger, StartedAt: r.brief.StartedAt, DueAt: r.brief.DueAt,
		Pending: r.tally.Pending, Waiting: r.tally.Waiting, ReaderTokens: r.tally.ReaderTokens, Refused: r.Refused, Attention: r.attention(),
		Destinations: []erasure.Destination{}, Exceptions: slices.Concat(r.brief.Exceptions, r.typed, r.tally.Exceptions),
	}
	if !r.brief.DryRun {
		s.Steps = r.steps()
	}
	if s.State == erasure.AwaitingApproval {
		s.Why = r.large
	}
	if s.Pending > 0 {
		s.ReadAt = "starter items " + r.id + " --pending"
		if r.brief.Page != "" {
			s.ReadAt = r.brief.Page + ", or " + s.ReadAt
		}
	}
	for _, d := range r.Destinations {
		s.Destinations = append(s.Destinations, r.progress(d))
		s.Exceptions = append(s.Exceptions, d.Exceptions...)
		if d.Checks.Unreadable > 0 {
			s.Exceptions = append(s.Exceptions, receipt.Unreadable(d.Name, d.Checks.Unreadable))
		}
	}
	return s.At(workflow.Now(ctx))
}

func (r *run) progress(d *destination) erasure.Destination {
	out := r.tally.Into(erasure.Destination{Name: d.Name, State: erasure.Pending, Problems: slices.Clone(d.Problems)})
	for _, w := range r.tally.Work {
		if w.Destination == d.Name && d.verified {
			out.Problems = append(out.Problems, w.Refusals...)
		}
	}
	switch {
	case d.Skipped:
		out.State = erasure.Skipped
	case r.awaits(d.Name):
	case slices.Contains(r.brief.Unchecked, d.Name) && d.verified && out.Left == 0 && !r.ending:
		out.State, out.Problems = erasure.Inconclusive, append(out.Problems, "it cannot be searched, so the receipt will give only what was reported of it")
	case slices.ContainsFunc(r.attention(), func(a erasure.Attention) bool { return a.Destination == d.Name }):
		out.State = erasure.Failed
	case !d.verified:
	case out.Left > 0 && (r.FollowUps == maxFollowUps || r.ending):
		out.State = erasure.Failed
		out.Problems = append(out.Problems, fmt.Sprintf("%s still there after %d follow-up passes", receipt.Count(out.Left, "record"), r.FollowUps))
	case out.Left > 0:
	case len(d.Problems) > 0:
		out.State = erasure.Inconclusive
	default:
		out.State = erasure.Verified
	}
	return out
}

func (r *run) enter(ctx workflow.Context, step string) {
	r.step = step
	r.show(ctx)
}

// show writes the status for the Temporal UI. The UI puts this text in a URL, so it must contain no personal data.
func (r *run) show(ctx workflow.Context) {
	s := r.status(ctx)
	lines := []string{strings.TrimSuffix(fmt.Sprintf("**%s** · %s", s.State, s.Step), " · "), "", s.Why, "",
		"| Destination | State | Found | Deleted | Rewritten | Left |", "|---|---|--:|--:|--:|--:|"}
	for _, d := range s.Destinations {
		lines = append(lines, fmt.Sprintf("| %s | %s | %d | %d | %d | %d |", d.Name, d.State, d.Found, d.Deleted, d.Rewritten, d.Left))
	}
	for _, a := range s.Attention {
		if a.Code == erasure.ByHand {
			lines = append(lines, "", fmt.Sprintf("%s is a manual step, which the `status` query describes. Then signal `done` with `{\"destination\": %q, \"by\": \"you\"}`.", a.Destination, a.Destination))
		} else {
			lines = append(lines, "", fmt.Sprintf("%s: %s. Signal `retry`, or `skip` with `{\"destination\": %q}`.", a.Destination, a.Cause, a.Destination))
		}
	}
	switch s.State {
	case erasure.AwaitingApproval:
		lines = append(lines, "", "Read the plan with `starter status "+r.id+"`. Signal `approve` with `{\"by\": \"you\"}` to go ahead, or cancel the workflow.")
	case erasure.AwaitingReview:
		lines = append(lines, "", fmt.Sprintf("%s waiting. The `status` query lists them; read them at %s.", receipt.Count(s.Pending, "item"), s.ReadAt), "",
			"Signal `review` with `{\"reviewer\": \"you\", \"decision\": \"redact\", \"items\": [\""+s.Waiting[0].ID+"\"]}`, "+
				"or with `\"all\": \"echoes\"` in place of the items.")
	}
	if len(s.Refused) > 0 {
		last := s.Refused[len(s.Refused)-1]
		lines = append(lines, "", fmt.Sprintf("Last refused signal: `%s` %s: %s.", last.Signal, last.Item, last.Why))
	}
	workflow.SetCurrentDetails(ctx, strings.Join(lines, "\n"))
}

// publish keeps the casefile's copy of the status current, and tells the webhook when a person is needed.
func (r *run) publish(ctx workflow.Context) {
	type view struct {
		state                      erasure.State
		pending, troubles, refused int
	}
	look := func() view { return view{r.state(), r.tally.Pending, len(r.attention()), len(r.Refused)} }
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{Summary: "publish the status", StartToCloseTimeout: heartbeatTimeout})
	shown, told := view{state: erasure.Running}, erasure.Running
	if r.Reviewing {
		told = erasure.AwaitingReview
	}
	// The state flips to running and back with every review, so wait until the queued reviews are done.
	moved := func() bool {
		now := look()
		return now != shown && (now.state != erasure.Running || shown.state != erasure.Running && len(r.Reviews) == 0)
	}
	for workflow.Await(ctx, moved) == nil && r.final == nil {
		shown = look()
		r.show(ctx)
		if event := eventOf(shown.state); event != "" && shown.state != told {
			told = shown.state
			workflow.Go(ctx, func(ctx workflow.Context) { r.notify(ctx, event) })
		} else if event == "" && (told != erasure.AwaitingReview || shown.pending == 0) {
			told = erasure.Running
		}
		var counts []erasure.Destination
		round := r.announced
		_ = workflow.ExecuteActivity(ctx, act.Publish, r.status(ctx)).Get(ctx, &counts) // on failure, the status query still works
		if counts != nil && round == r.announced {
			r.tally.Destinations = counts
			r.show(ctx)
		}
	}
}

func eventOf(state erasure.State) string {
	switch state {
	case erasure.AwaitingApproval:
		return "approval_needed"
	case erasure.AwaitingReview:
		return "review_needed"
	case erasure.NeedsAttention:
		return "attention_needed"
	}
	return ""
}

// remind tells the webhook that a waiting case is nearly due, and wakes the case when it is overdue.
func (r *run) remind(ctx workflow.Context) {
	for due := (time.Time{}); workflow.Await(ctx, func() bool { return !r.brief.DueAt.Equal(due) && r.state().NeedsPerson() }) == nil; {
		due = r.brief.DueAt
		if workflow.Sleep(ctx, max(0, due.Add(-nearlyDue).Sub(workflow.Now(ctx)))) == nil && !r.Reminded && r.brief.DueAt.Equal(due) {
			r.Reminded = true
			r.notify(ctx, "nearly_due")
		}
		if due.After(workflow.Now(ctx)) {
			// wake up at the deadline, so that the status query shows the case as overdue
			_ = workflow.Sleep(ctx, erasure.Deadline(due).Sub(workflow.Now(ctx)))
		}
	}
}

func (r *run) notify(ctx workflow.Context, event string) {
	if !r.brief.Webhook {
		return
	}
	r.events++
	s := r.status(ctx)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary: "webhook: " + event, ScheduleToCloseTimeout: notifyFor, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 4},
	})
	if !s.WaitsForSteps() {
		s.Steps = nil
	}
	told := engine.Event{
		ID:    fmt.Sprintf("%s-%d", workflow.GetInfo(ctx).WorkflowExecution.RunID, r.events),
		Event: event, Case: r.id, State: s.State, Pending: s.Pending, DueAt: s.DueAt, Steps: s.Steps,
	}
	err := workflow.ExecuteActivity(ctx, act.Notify, told).Get(ctx, nil)
	if err != nil && !temporal.IsCanceledError(err) && workflow.GetVersion(ctx, "durable webhook", workflow.DefaultVersion, 1) == 1 {
		later := workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{WorkflowID: "webhook-" + told.ID, ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON})
		err = workflow.ExecuteChildWorkflow(later, WebhookWorkflow, told).GetChildWorkflowExecution().Get(ctx, nil)
	}
	if err != nil {
		workflow.GetLogger(ctx).Warn("the webhook was not told", "event", event)
	}
}

// WebhookWorkflow keeps trying to deliver an event that the case could not. It outlives the case, and fails visibly if
// it gives up.
func WebhookWorkflow(ctx workflow.Context, event engine.Event) error {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: notifyFor, ScheduleToCloseTimeout: redeliverFor, RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 10 * time.Minute},
	}), act.Notify, event).Get(ctx, nil)
}
