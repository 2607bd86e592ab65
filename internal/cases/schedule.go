package cases

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"unrecall/internal/erasure"
	"unrecall/internal/search/scope"
)

// minEvery is the shortest interval of a schedule, so that a typo cannot cause nonstop scans.
const minEvery = time.Minute

// ScheduleRecheck sets up, changes or, for an interval of zero, removes the Temporal Schedule that
// rechecks all erased cases, or one. It returns the schedule's id.
func (s *Service) ScheduleRecheck(ctx context.Context, id string, every time.Duration) (string, error) {
	request, err := s.recheckRequest(ctx, id)
	if err != nil {
		return "", err
	}
	return s.schedule(ctx, "recheck-"+cmp.Or(request.Case, s.Config.TaskQueue), every, erasure.RecheckWorkflow, request)
}

// ScheduleExpiry sets up, changes or, for an interval of zero, removes the Temporal Schedule that
// deletes expired records. It returns the schedule's id.
func (s *Service) ScheduleExpiry(ctx context.Context, every time.Duration) (string, error) {
	if err := scope.Check(s.Config, &erasure.Scope{Expired: true}); err != nil && every != 0 {
		return "", Invalid(err)
	}
	return s.schedule(ctx, "expire-"+s.Config.TaskQueue, every, erasure.ExpireWorkflow)
}

func (s *Service) schedule(ctx context.Context, name string, every time.Duration, workflow string, args ...any) (string, error) {
	if every != 0 && every < minEvery {
		return "", invalidf("each run reads whole collections, so the interval must be %s or more", minEvery)
	}
	ctx, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	schedule := s.Temporal.ScheduleClient().GetHandle(ctx, name)
	if every == 0 {
		if err := schedule.Delete(ctx); !notFound(err) {
			return name, s.temporalError(err)
		}
		return name, nil
	}
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: every}}}
	_, err := s.Temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: name, Spec: spec, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP,
		Action: &client.ScheduleWorkflowAction{ID: name, Workflow: workflow, Args: args, TaskQueue: s.Config.TaskQueue},
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		err = schedule.Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			in.Description.Schedule.Spec = &spec
			return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
		}})
	}
	return name, s.temporalError(err)
}
