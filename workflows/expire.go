package workflows

import (
	"encoding/json"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/workflow"

	"unrecall/internal/erasure"
)

// ExpireWorkflow is what a Schedule starts. It lasts as long as its case, so that a plan which waits for approval is not filed again each day.
func ExpireWorkflow(ctx workflow.Context) (status erasure.Status, err error) {
	var id string
	filing := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{Summary: "file the expiry", StartToCloseTimeout: longestActivity, HeartbeatTimeout: heartbeatTimeout})
	if err := workflow.ExecuteActivity(filing, act.FileExpiry).Get(ctx, &id); err != nil {
		return status, err
	}
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{WorkflowID: id, ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON, StaticSummary: "Forget the expired records"})
	err = workflow.ExecuteChildWorkflow(ctx, erasure.Workflow, json.RawMessage(erasure.StartSealed)).Get(ctx, &status)
	return status, err
}
