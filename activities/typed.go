package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"

	"unrecall/adapters"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

const typedRunEnds = 30 * time.Second

// Seal creates a case from a request that a user typed as the workflow's input, and returns its id. If the case cannot
// use the workflow's id, Seal starts a separate workflow for it, with no link between the two histories.
func (a *Activities) Seal(ctx context.Context, input json.RawMessage) (string, error) {
	run := thisRun(ctx)
	id, err := a.engine().Seal(ctx, run, input)
	if id != "" && id != run.WorkflowID { // a refused request also gets a case, whose workflow deletes this run
		_, failed := a.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id, TaskQueue: activity.GetInfo(ctx).TaskQueue, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		}, erasure.Workflow, json.RawMessage(erasure.StartSealed))
		if _, started := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](failed); !started {
			err = cmp.Or(failed, err)
		}
	}
	return id, err
}

// DeleteTypedRun deletes the run that holds the typed request, if there was one. Where the
// namespace forbids that, it returns the exception for the receipt.
func (a *Activities) DeleteTypedRun(ctx context.Context, step engine.Step) ([]erasure.Exception, error) {
	run, err := a.engine().TypedRun(ctx, step.Case)
	if err != nil || run.RunID == "" {
		return nil, err
	}
	// Wait for the run to end first, so that its caller gets the result. The result itself does not matter here.
	ending, cancel := context.WithTimeout(ctx, typedRunEnds)
	defer cancel()
	_ = a.Temporal.GetWorkflow(ending, run.WorkflowID, run.RunID).GetWithOptions(ending, nil, client.WorkflowRunGetOptions{DisableFollowingRuns: true})
	_, err = a.Temporal.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace:         activity.GetInfo(ctx).Namespace,
		WorkflowExecution: &common.WorkflowExecution{WorkflowId: run.WorkflowID, RunId: run.RunID},
	})
	switch err.(type) { //nolint:errorlint // the client returns these unwrapped
	case nil, *serviceerror.NotFound:
		return archived(ctx, a.Temporal.WorkflowService(), activity.GetInfo(ctx).Namespace, run.RunID)
	case *serviceerror.PermissionDenied, *serviceerror.Unimplemented, *serviceerror.FailedPrecondition, *serviceerror.InvalidArgument:
		return []erasure.Exception{receipt.TypedInput(run.RunID)}, nil
	}
	return nil, adapters.Faultf(adapters.Unreachable, err, "Temporal did not delete the run that holds the typed request")
}
