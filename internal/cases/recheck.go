package cases

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"unrecall/internal/erasure"
)

// Recheck searches the stores again for the subjects of all erased cases, or of the case with this
// id. It returns once it has started a repair case for each subject whose data has come back.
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

// recheckRequest builds the request for a case id. If the id is that of a repair case (one started
// by an earlier recheck), the original case is rechecked.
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
