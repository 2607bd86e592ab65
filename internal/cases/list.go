package cases

import (
	"context"
	"slices"
	"time"

	"go.temporal.io/api/workflowservice/v1"

	"unrecall/internal/erasure"
	"unrecall/internal/match"
)

// List returns the cases, overdue ones first, then those that need a person, then the newest.
// Given a subject, it returns that subject's cases, found through their keyed digests.
func (s *Service) List(ctx context.Context, of *match.Party) ([]erasure.Status, error) {
	var terms []match.Term
	if of != nil {
		if terms = match.Terms(*of); len(terms) == 0 {
			return nil, invalidf("give a whole id or e-mail address")
		}
	}
	all, err := s.Casefile.Cases(ctx, terms)
	if err != nil {
		return nil, casefileError(err)
	}
	s.markTerminated(ctx, all)
	now := time.Now()
	for i := range all {
		all[i] = all[i].At(now)
	}
	urgency := func(s erasure.Status) int {
		return slices.Index([]bool{s.Overdue, s.State.NeedsPerson() || s.State == erasure.Incomplete, true}, true)
	}
	slices.SortStableFunc(all, func(a, b erasure.Status) int { return urgency(a) - urgency(b) })
	return all, nil
}

// markTerminated corrects the cases that could not close themselves. If Temporal does not answer, they stand as published.
func (s *Service) markTerminated(ctx context.Context, all []erasure.Status) {
	open := map[string]*erasure.Status{}
	for i := range all {
		if !all[i].State.Closed() {
			open[all[i].Case] = &all[i]
		}
	}
	if len(open) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	terminated, _ := s.Temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		Query: "WorkflowType = '" + erasure.Workflow + "' AND ExecutionStatus = 'Terminated'",
	})
	for _, run := range terminated.GetExecutions() {
		if listed := open[run.GetExecution().GetWorkflowId()]; listed != nil {
			if status, _, err := s.status(ctx, listed.Case); err == nil { // a later run may have taken it up
				*listed = status
			}
		}
	}
}
