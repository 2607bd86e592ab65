package workflows

import (
	"go.temporal.io/sdk/workflow"

	"unrecall/internal/casefile"
	"unrecall/internal/engine"
)

// unlink is the first step of a case with a scope. It deletes the named records, and those linked to them, before the
// full search, so that the app stops recalling them as soon as possible.
func (r *run) unlink(ctx workflow.Context) error {
	if err := r.doEverywhere(ctx, "look the scope up", act.Locate, engine.Search{Step: r.at("")}, nil); err != nil {
		return err
	}
	if scope := r.brief.Scope; r.brief.DryRun || scope.Records+scope.Conversations == 0 {
		return nil
	}
	r.pass++
	if err := r.searchScope(ctx, engine.ToFollowLinks); err != nil || r.large != "" {
		return err // a large plan waits for approval, so delete nothing yet
	}
	err := r.stagedDelete(ctx)
	r.controlled = true
	return err
}

func (r *run) searchScope(ctx workflow.Context, purpose engine.Purpose) error {
	return r.replan(ctx, func() (casefile.Tally, error) {
		var found engine.Found
		err := r.doEverywhere(ctx, string(purpose)+": search the scope", act.FindInScope, engine.Search{Step: r.at(""), Purpose: purpose}, &found)
		for _, d := range r.Destinations {
			d.Checks.Searched, d.Checks.Unreadable = found.Read[d.Name].Searched, found.Read[d.Name].Unreadable
		}
		items := 0
		for _, d := range found.Tally.Destinations {
			items += d.Found
		}
		r.large, r.brief.Small = found.Large, r.brief.Small && items <= engine.SmallCase
		return found.Tally, err
	})
}

// doEverywhere runs one activity that covers every destination that is not skipped. After a skip signal, it is retried
// without that destination.
func (r *run) doEverywhere(ctx workflow.Context, summary string, activity any, search engine.Search, result any) error {
	search.Skipped, r.searching = r.skipped(), &search
	defer func() { r.searching = nil }()
	return r.do(ctx, task{"", summary, activity, []any{&search}, result})
}
