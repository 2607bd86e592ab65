package cases

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/search/scope"
)

const temporalTimeout = 10 * time.Second

// Origin says where a request came from. All fields are optional.
type Origin struct {
	// Idempotency is a key: a second request with the same key returns the first request's case.
	Idempotency string
	// Via is the authenticated name of the caller, such as the name of an API token.
	Via string
	// Zone is the requester's time zone, in which the due date is counted. The default is UTC.
	Zone *time.Location
	// follows is the id of the dry run or stopped case that the new case continues.
	follows string
}

// Start encrypts a request into the casefile and starts its workflow. The workflow gets only the
// case id, so Temporal's history never holds personal data. created is false if the case existed
// already. Once the request is saved, status.Case is set even if there is an error.
func (s *Service) Start(ctx context.Context, request erasure.Request, from Origin) (status erasure.Status, created bool, err error) {
	if err := request.Validate(time.Now()); err != nil {
		return status, false, Invalid(err)
	}
	if request.Scope != nil {
		if err := scope.Check(s.Config, request.Scope); err != nil {
			return status, false, Invalid(err)
		}
	}
	// Check that Temporal is up first, so that no request is saved that cannot be started.
	asking, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	if _, err := s.Temporal.DescribeTaskQueue(asking, s.Config.TaskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW); err != nil {
		return status, false, s.temporalError(err)
	}
	var listed []string
	for _, c := range s.Config.Collections() {
		listed = append(listed, c.Ref())
	}
	c, created, err := s.Casefile.Create(ctx, casefile.Opening{Request: request, Config: s.Config.Digest(), Idempotency: from.Idempotency, Follows: from.follows, Zone: from.Zone,
		Notes: map[string]any{casefile.NoteVia: from.Via, casefile.NoteListed: listed}})
	if err != nil {
		return status, false, casefileError(err)
	}
	if status = c.Status.At(time.Now()); len(c.Runs) > 0 {
		return status, created, nil
	}
	err = s.run(context.WithoutCancel(ctx), c.ID, erasure.StartSealed, enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
	if err != nil {
		err = fmt.Errorf("%w\nThe request is sealed. Start it with: starter retry %s", err, c.ID)
	}
	return status, created, err
}

// RunForReal starts a new case for the request of a dry run or of a stopped case. The new case
// searches the stores again. A second call returns the same case.
func (s *Service) RunForReal(ctx context.Context, id string, from Origin) (erasure.Status, error) {
	from.Idempotency, from.follows = "real run of "+id, id
	if started, err := s.Casefile.CaseFor(ctx, from.Idempotency); err == nil {
		return started.Status.At(time.Now()), nil
	}
	c, err := s.open(ctx, id)
	if err != nil {
		return erasure.Status{}, err
	}
	switch status := c.Status.At(time.Now()); {
	case status.FollowedBy != "":
		return erasure.Status{}, invalidf("the request has gone on as case %s", status.FollowedBy)
	case !status.Runnable():
		return erasure.Status{}, invalidf("only a dry run or a stopped case can be run, while its request is open")
	}
	kept, err := c.Kept(ctx)
	if errors.Is(err, casefile.ErrNoKey) {
		return erasure.Status{}, invalidf("an earlier release destroyed this case's subject; file the request again, and it keeps its due date")
	} else if err != nil {
		return erasure.Status{}, casefileError(err)
	}
	kept.Request.DryRun, kept.Request.Reference = false, c.Status.Reference
	status, _, err := s.Start(ctx, kept.Request, from)
	return status, err
}

// run starts a workflow run for a case. It does nothing if Temporal says that the workflow was
// already started.
func (s *Service) run(ctx context.Context, id, input string, reuse enums.WorkflowIdReusePolicy) error {
	ctx, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	_, err := s.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: id, TaskQueue: s.Config.TaskQueue, WorkflowIDReusePolicy: reuse, WorkflowExecutionErrorWhenAlreadyStarted: true,
		StaticSummary: "Erase one subject, or a part of what they said",
	}, erasure.Workflow, json.RawMessage(input))
	if _, started := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); started {
		return nil
	}
	return s.temporalError(err)
}

// rerun starts a new run of a case whose last one has ended.
func (s *Service) rerun(ctx context.Context, id, input string) error {
	s.awaitEnd(ctx, id)
	return s.run(ctx, id, input, enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE)
}
