package main

import (
	"cmp"
	"context"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const activityQueue = enums.TASK_QUEUE_TYPE_ACTIVITY

// history is what Temporal recorded of a closed run. Its times are the server's.
type history struct {
	events int
	took   time.Duration
	// scanning lasts from the planning of the first scans, which may read the subject's own rows, to the end of the last scan.
	scanning time.Duration
	// shape says how many activities each step ran side by side.
	shape []int
}

func (s *site) history(ctx context.Context, id string) (h history, err error) {
	var began, firstScan, lastStep time.Time
	var step int64
	scans := map[int64]bool{}
	for events := s.service.Temporal.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return h, err
		}
		at := event.EventTime.AsTime()
		if h.events++; h.events == 1 {
			began = at
		}
		h.took = at.Sub(began)
		if scheduled := event.GetActivityTaskScheduledEventAttributes(); scheduled != nil {
			if scheduled.WorkflowTaskCompletedEventId != step {
				step, h.shape = scheduled.WorkflowTaskCompletedEventId, append(h.shape, 0)
			}
			h.shape[len(h.shape)-1]++
			if scans[event.EventId] = scheduled.ActivityType.Name == "Identify"; scheduled.ActivityType.Name == "NextWave" && firstScan.IsZero() {
				firstScan = at
			}
		}
		// A local activity's marker has the time at which it ended. It began when the step before it ended.
		var local struct {
			ActivityType string
			ReplayTime   time.Time
		}
		if event.EventType == enums.EVENT_TYPE_WORKFLOW_TASK_STARTED {
			lastStep = at
		} else if converter.GetDefaultDataConverter().FromPayloads(event.GetMarkerRecordedEventAttributes().GetDetails()["data"], &local) == nil && local.ActivityType != "" {
			switch local.ActivityType {
			case "NextWave":
				firstScan = cmp.Or(firstScan, lastStep)
			case "Identify":
				h.scanning = local.ReplayTime.Sub(firstScan)
			}
			lastStep = local.ReplayTime
		}
		if scans[event.GetActivityTaskCompletedEventAttributes().GetScheduledEventId()] {
			h.scanning = at.Sub(firstScan)
		}
	}
	return h, nil
}

// empty times a workflow of that shape whose activities do nothing: Temporal's own cost.
func (s *site) empty(ctx context.Context, shape []int) (time.Duration, error) {
	queue := s.name + "-empty"
	w := worker.New(s.service.Temporal, queue, worker.Options{})
	w.RegisterWorkflow(emptyWorkflow)
	w.RegisterActivity(nothing)
	if err := w.Start(); err != nil {
		return 0, err
	}
	defer w.Stop()
	run, err := s.service.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: queue, WorkflowRunTimeout: time.Hour}, emptyWorkflow, shape)
	if err != nil {
		return 0, err
	}
	if err := run.Get(ctx, nil); err != nil {
		return 0, err
	}
	h, err := s.history(ctx, run.GetID())
	return h.took, err
}

func emptyWorkflow(ctx workflow.Context, shape []int) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	for _, n := range shape {
		futures := make([]workflow.Future, n)
		for i := range futures {
			futures[i] = workflow.ExecuteActivity(ctx, nothing)
		}
		for _, future := range futures {
			if err := future.Get(ctx, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func nothing(context.Context) error { return nil }
