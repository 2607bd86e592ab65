package workflows

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

// recheckAttempts is how often a collection is tried. A recheck never waits for a person: it reports the failure, and
// the next recheck tries again.
const recheckAttempts = 5

// RecheckWorkflow looks for the subjects of erased cases, and starts an ErasureWorkflow for each whose data has come
// back.
func RecheckWorkflow(ctx workflow.Context, request erasure.RecheckRequest) (erasure.Recheck, error) {
	execute := func(ctx workflow.Context, summary string, attempts int32, activity any, args ...any) workflow.Future {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			Summary: summary, StartToCloseTimeout: longestActivity, HeartbeatTimeout: heartbeatTimeout,
			RetryPolicy: &temporal.RetryPolicy{InitialInterval: 500 * time.Millisecond, MaximumInterval: time.Minute, MaximumAttempts: attempts},
		}), activity, args...)
	}
	var plan engine.RecheckPlan
	if err := execute(ctx, "list the erased cases", recheckAttempts, act.PlanRecheck, request).Get(ctx, &plan); err != nil {
		return erasure.Recheck{}, err
	}
	var scans []workflow.Future
	for _, l := range plan.Scans {
		scans = append(scans, execute(ctx, l.Destination+": recheck "+l.Collection, recheckAttempts, act.Recheck, l))
	}
	report := erasure.Recheck{Rechecked: plan.Rechecked, Unsearched: plan.Unsearched, Returned: []erasure.Returned{}}
	for i, scan := range scans {
		var part erasure.Recheck
		if err := scan.Get(ctx, &part); err != nil {
			var failure *temporal.ApplicationError
			errors.As(err, &failure)
			if failed := attention(plan.Scans[i].Destination, failure); !slices.Contains(report.Failed, failed) {
				report.Failed = append(report.Failed, failed)
			}
		}
		add(&report, part)
	}
	always, _ := workflow.NewDisconnectedContext(ctx) // start the repairs even if the recheck was cancelled
	if err := execute(always, "start the repairs, and audit", 0, act.Repair, request, report).Get(always, &report); err != nil {
		return report, err
	}
	if len(report.Failed) > 0 {
		return report, temporal.NewNonRetryableApplicationError("not every destination could be read", string(erasure.Incomplete), nil, report)
	}
	return report, nil
}

func add(report *erasure.Recheck, part erasure.Recheck) {
	report.Searched += part.Searched
	report.Unsearched = append(report.Unsearched, part.Unsearched...)
	for _, r := range part.Returned {
		if at := slices.IndexFunc(report.Returned, func(known erasure.Returned) bool { return known.Case == r.Case }); at >= 0 {
			report.Returned[at].Hits += r.Hits
		} else {
			report.Returned = append(report.Returned, r)
		}
	}
}
