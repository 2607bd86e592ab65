package activities

import (
	"context"

	"unrecall/adapters"
	"unrecall/internal/erasure"
	"unrecall/internal/purge"
)

func (a *Activities) purger() *purge.Purger {
	return &purge.Purger{Config: a.Config, Casefile: a.Casefile, Log: a.Log, Stores: a.Stores}
}

// PlanPurge chooses which stores to purge of deleted data, and for which cases.
func (a *Activities) PlanPurge(ctx context.Context, request erasure.PurgeRequest) ([]purge.Task, error) {
	stores, err := purge.Choose(a.Config, request)
	if err != nil {
		return nil, adapters.Faultf(adapters.Missing, nil, "the request names a store that this worker's config lacks")
	}
	return a.purger().Plan(ctx, thisRun(ctx).RunID, stores, request.DryRun)
}

// Compact makes a store rewrite its files on disk.
func (a *Activities) Compact(ctx context.Context, task purge.Task) (erasure.Purged, error) {
	return a.purger().Compact(ctx, task)
}

// CheckFiles searches a store's files on disk for erased bytes.
func (a *Activities) CheckFiles(ctx context.Context, task purge.Task, compacted erasure.Purged) (erasure.Purged, error) {
	return a.purger().Check(ctx, task, compacted)
}

// FinishPurge combines the results of all the purged stores, and signs them.
func (a *Activities) FinishPurge(ctx context.Context, tasks []purge.Task, results []erasure.Purged) (erasure.Purge, error) {
	return a.purger().Finish(ctx, thisRun(ctx).WorkflowID, tasks, results)
}
