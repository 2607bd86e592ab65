package cases

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"unrecall/internal/erasure"
)

// minRecheckEvery keeps a mistyped interval from reading every store without pause.
const minRecheckEvery = time.Minute

// Recheck looks for the subjects of all erased cases, or of one, and returns once it has started
// a case for each that is back.
func (s *Service) Recheck(ctx context.Context, id string) (report erasure.Recheck, err error) {
	request, err := s.recheckRequest(ctx, id)
	if err != nil {
		return report, err
	}
	starting, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	run, err := s.Temporal.ExecuteWorkflow(starting, client.StartWorkflowOptions{
		ID: "recheck-" + strings.ToLower(rand.Text()[:12]), TaskQueue: s.Config.TaskQueue,
	}, erasure.RecheckWorkflow, request)
	if err != nil {
		return report, s.temporalError(err)
	}
	err = run.Get(ctx, &report)
	failure, failed := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case !failed:
		return report, s.temporalError(err)
	case failure.Type() == string(erasure.Incomplete):
		err = failure.Details(&report)
		return report, err
	case failure.Type() == string(erasure.Refused):
		return report, invalidf("%s", failure.Message())
	}
	return report, errors.New(failure.Message())
}

// recheckRequest takes a repair's id to mean the case that it repaired.
func (s *Service) recheckRequest(ctx context.Context, id string) (erasure.RecheckRequest, error) {
	if id == "" {
		return erasure.RecheckRequest{}, nil
	}
	c, err := s.open(ctx, id)
	if err != nil {
		return erasure.RecheckRequest{}, err
	}
	return erasure.RecheckRequest{Case: cmp.Or(c.RecheckOf, id)}, nil
}

// ScheduleRecheck sets up, changes or, for an interval of zero, removes the Temporal Schedule that
// rechecks all erased cases, or one. It returns the schedule's id.
func (s *Service) ScheduleRecheck(ctx context.Context, id string, every time.Duration) (string, error) {
	if every != 0 && every < minRecheckEvery {
		return "", invalidf("a recheck reads every store, so the interval must be %s or more", minRecheckEvery)
	}
	request, err := s.recheckRequest(ctx, id)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	name := "recheck-" + cmp.Or(request.Case, s.Config.TaskQueue)
	schedule := s.Temporal.ScheduleClient().GetHandle(ctx, name)
	if every == 0 {
		if err := schedule.Delete(ctx); !notFound(err) {
			return name, s.temporalError(err)
		}
		return name, nil
	}
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: every}}}
	_, err = s.Temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: name, Spec: spec, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP,
		Action: &client.ScheduleWorkflowAction{ID: name, Workflow: erasure.RecheckWorkflow, Args: []any{request}, TaskQueue: s.Config.TaskQueue},
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		err = schedule.Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			in.Description.Schedule.Spec = &spec
			return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
		}})
	}
	return name, s.temporalError(err)
}
