package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"unrecall/internal/erasure"
	"unrecall/internal/purge"
)

// purgeAttempts is how often a step is tried. A purge never waits for a person: it reports the failure, and the next
// purge tries again.
const purgeAttempts = 5

// PurgeWorkflow compacts what the closed cases touched, searches the stores' files for what they erased, and signs the result.
// It takes one store at a time, since several may share a server or a disk.
func PurgeWorkflow(ctx workflow.Context, request erasure.PurgeRequest) (report erasure.Purge, err error) {
	execute := func(summary string, result, activity any, args ...any) error {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			Summary: summary, StartToCloseTimeout: longestActivity, HeartbeatTimeout: heartbeatTimeout, WaitForCancellation: true,
			RetryPolicy: &temporal.RetryPolicy{InitialInterval: 500 * time.Millisecond, MaximumAttempts: purgeAttempts},
		}), activity, args...).Get(ctx, result)
	}
	var tasks []purge.Task
	if err := execute("choose the stores", &tasks, act.PlanPurge, request); err != nil {
		return report, err
	}
	results := make([]erasure.Purged, len(tasks))
	each := func(doing string, activity any, args func(i int) []any) {
		for i, t := range tasks {
			if err := execute(t.Name()+": "+doing, &results[i], activity, args(i)...); err != nil {
				var failure *temporal.ApplicationError
				errors.As(err, &failure)
				results[i].Name, results[i].State = t.Name(), erasure.Unchecked
				results[i].Problems = append(results[i].Problems, attention(t.Name(), failure).Cause)
			}
		}
	}
	each("compact", act.Compact, func(i int) []any { return []any{tasks[i]} })
	if !request.DryRun { // check only after all compactions, since several stores may share one server's log
		each("search its files", act.CheckFiles, func(i int) []any { return []any{tasks[i], results[i]} })
	}
	err = execute("audit", &report, act.FinishPurge, tasks, results)
	return report, err
}
