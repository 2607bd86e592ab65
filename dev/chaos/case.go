package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	"unrecall/dev/chaos/truth"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

const (
	// maxRuns is how many runs a case gets, where each before the last ends incomplete.
	maxRuns = 3
	// lookEvery is how often the reviewer looks at a case that has not asked for them.
	lookEvery = 5 * time.Second
)

// watcher follows one case through its history, as anyone could in Temporal's UI.
type watcher struct {
	*round
	scenario *scenario
	known    *truth.Case
	faults   []fault
	// scheduled counts the activities by type, and activities gives this run's types by event.
	scheduled  map[string]int
	activities map[int64]string
	published  chan struct{}
	status     atomic.Value
}

// runCase erases a customer as an operator would: it starts the case, reviews it, and retries it if it ends incomplete.
func (r *round) runCase(ctx context.Context, s *scenario, subject customer, faults []fault) error {
	request := erasure.Request{Subject: match.Party{ID: subject.id, Name: subject.name}, Trigger: erasure.GDPR, RequestedBy: "chaos"}
	if s.byEmail && faults != nil {
		request.Subject = match.Party{Emails: []string{truth.Email(subject.name)}}
		r.count("a request with an e-mail alone", 1)
	}
	if s.byPolicy {
		request.Mixed = s.decision
	}
	c := &truth.Case{Subject: subject.id}
	idempotency := fmt.Sprint(s.seed, faults == nil)
	err := r.persist(ctx, func() error {
		status, _, err := r.service.Start(ctx, request, cases.Origin{Idempotency: idempotency})
		c.ID = status.Case
		return err
	})
	if err != nil {
		return fmt.Errorf("seed %d: starting a case: %w", s.seed, err)
	}
	s.note(func() { s.cases = append(s.cases, c) })

	w := &watcher{round: r, scenario: s, known: c, faults: faults, scheduled: map[string]int{}, published: make(chan struct{}, 1)}
	reviewing, stop := context.WithCancel(ctx)
	defer stop()
	go w.keepReviewing(reviewing)
	for {
		run, err := w.followRun(ctx)
		if err != nil {
			s.violate(truth.Unfinished, "%s is still open; its last status was %+v", c.ID, w.status.Load())
			return err
		}
		if c.Runs = append(c.Runs, run); run.Ending != "failed" {
			break
		}
		if len(c.Runs) == maxRuns {
			s.violate(truth.Unfinished, "%s is incomplete after %d runs", c.ID, maxRuns)
			break
		}
		c.Redone = true
		if err := r.persist(ctx, func() error { return r.service.Retry(ctx, c.ID) }); err != nil {
			s.violate(truth.Unfinished, "%s cannot be retried: %v", c.ID, err)
			break
		}
	}
	return r.persist(ctx, func() (err error) {
		c.AtClose, err = r.app.Read(ctx, false)
		return err
	})
}

// followRun reads the current run's history as it grows, until the run or the context ends.
func (w *watcher) followRun(ctx context.Context) (run truth.Run, err error) {
	w.activities = map[int64]string{}
	for seen := int64(0); err == nil; err = sleep(ctx, 250*time.Millisecond) {
		events := w.service.Temporal.GetWorkflowHistory(ctx, w.known.ID, run.ID, true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events.HasNext() {
			event, err := events.Next()
			if err != nil {
				break // Temporal is restarting
			}
			if event.GetEventId() > seen {
				seen = event.GetEventId()
				if w.see(ctx, event, &run); run.Ending != "" {
					return run, nil
				}
			}
		}
	}
	return run, err
}

func (w *watcher) see(ctx context.Context, event *history.HistoryEvent, run *truth.Run) {
	if data, _ := event.Marshal(); w.scenario.names(data) {
		w.scenario.violate(truth.CopyKept, "event %d of %s names a customer", event.GetEventId(), w.known.ID)
	}
	switch event.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		run.ID = event.GetWorkflowExecutionStartedEventAttributes().GetOriginalExecutionRunId()
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED:
		run.Ending = "completed"
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED:
		run.Ending = "failed"
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED:
		run.Ending = "canceled"
	case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
		w.activities[event.GetEventId()] = event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName()
		w.seeActivity(ctx, event, w.activities[event.GetEventId()])
	case enums.EVENT_TYPE_MARKER_RECORDED: // a local activity is in history only once it has run
		var local struct{ ActivityType string }
		if converter.GetDefaultDataConverter().FromPayloads(event.GetMarkerRecordedEventAttributes().GetDetails()["data"], &local) == nil {
			w.seeActivity(ctx, event, local.ActivityType)
		}
	case enums.EVENT_TYPE_ACTIVITY_TASK_STARTED:
		if started := event.GetActivityTaskStartedEventAttributes(); started.GetAttempt() > 1 {
			activity := w.activities[started.GetScheduledEventId()]
			w.report.add(w.report.redone, activity, 1)
			w.known.Redone = w.known.Redone || activity == "StagedDelete"
		}
	}
}

func (w *watcher) seeActivity(ctx context.Context, event *history.HistoryEvent, activity string) {
	w.scheduled[activity]++
	switch activity {
	case "Verify":
		w.known.VerifiedFrom = event.GetEventTime().AsTime()
	case "Publish":
		select {
		case w.published <- struct{}{}:
		default:
		}
	}
	for _, f := range w.faults {
		if f.at.activity == activity && f.at.nth == w.scheduled[activity] {
			w.strike(ctx, f, w.known.ID)
		}
	}
}

func (w *watcher) keepReviewing(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.published:
		case <-time.After(lookEvery):
		}
		var status erasure.Status
		answer, err := w.service.Temporal.QueryWorkflow(ctx, w.known.ID, "", erasure.QueryStatus)
		if err != nil || answer.Get(&status) != nil {
			continue
		}
		if w.status.Store(status); status.State == erasure.AwaitingReview {
			w.review(ctx, w.scenario, w.known.ID)
			w.reviewUncertain(ctx, status)
		}
	}
}

// review decides the mixed items, and returns how many signals were delivered.
func (r *round) review(ctx context.Context, s *scenario, caseID string) int {
	return r.signal(ctx, caseID, erasure.SignalReview, erasure.Review{Reviewer: "chaos", Decision: s.decision, All: erasure.Mixed})
}

// reviewUncertain keeps a namesake's record, and one that the app has changed. What holds the key of the subject's is theirs.
func (w *watcher) reviewUncertain(ctx context.Context, status erasure.Status) {
	for _, item := range status.Waiting {
		review := erasure.Review{Reviewer: "chaos", Decision: erasure.Keep, Items: []string{item.ID}}
		if slices.Contains(item.Why, "holds_key") {
			review.Decision = w.scenario.decision
		}
		if item.Class == erasure.Uncertain {
			w.signal(ctx, w.known.ID, erasure.SignalReview, review)
		}
	}
}

// signal returns 1 if it was delivered. Temporal may be down, or the case over.
func (r *round) signal(ctx context.Context, caseID, name string, payload any) int {
	if r.service.Temporal.SignalWorkflow(ctx, caseID, "", name, payload) != nil {
		return 0
	}
	return 1
}
