package activities

import (
	"context"
	"encoding/json"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"

	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

// PlanRecheck lists the collections that a recheck reads to see whether erased data has come back.
func (a *Activities) PlanRecheck(ctx context.Context, request erasure.RecheckRequest) (engine.RecheckPlan, error) {
	return a.engine().PlanRecheck(ctx, request)
}

// Recheck reads one collection for every erased case.
func (a *Activities) Recheck(ctx context.Context, scan engine.RecheckScan) (erasure.Recheck, error) {
	return a.engine().Recheck(ctx, scan)
}

// Repair starts the new cases, tells those already under way to search again, and audits the recheck.
func (a *Activities) Repair(ctx context.Context, request erasure.RecheckRequest, report erasure.Recheck) (erasure.Recheck, error) {
	return a.engine().Repair(ctx, thisRun(ctx), request, report, func(r erasure.Returned) error {
		_, err := a.Temporal.SignalWithStartWorkflow(ctx, r.Case, erasure.SignalSearch, nil,
			client.StartWorkflowOptions{TaskQueue: activity.GetInfo(ctx).TaskQueue, StaticSummary: "Erase again what came back after " + r.Of},
			erasure.Workflow, json.RawMessage(erasure.StartSealed))
		return err
	})
}
