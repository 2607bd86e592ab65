package workflows

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

// gatherFor is how long decided items wait for more decisions, so that a reviewer's every click does not start a
// deletion.
const gatherFor = time.Second

var errLongHistory = errors.New("the history is long")

func (r *run) approval(ctx workflow.Context) error {
	if r.large == "" {
		return nil
	}
	return r.await(ctx, erasure.AwaitingApproval, func() bool { return r.large == "" })
}

// stagedDelete deletes or rewrites the items that are ready, one layer at a time. The stores in a layer run in
// parallel.
func (r *run) stagedDelete(ctx workflow.Context) error {
	r.enter(ctx, "delete")
	for _, d := range r.Destinations {
		d.verified = false
	}
	var err error
	if !r.controlled {
		err = r.everywhere(ctx, func(_ int, d *destination) task {
			return task{d.Name, "note controls", act.NoteControls, []any{r.at(d.Name)}, nil}
		})
	}
	if r.controlled = false; err != nil || len(r.tally.Work) == 0 {
		return err
	}
	work, round := r.tally.Work, r.announced
	for _, layer := range []config.Layer{config.Cache, config.Edge, config.Node, config.Embedding, config.File, config.Content} {
		if err := r.deleteLayer(ctx, layer, work, round); err != nil {
			return err
		}
	}
	switch { // a case with a scope skips the cache search below, since its next search reads the caches anyway
	case r.brief.Scope != nil && (r.tally.Pending > 0 || round != r.announced):
		return r.classify(ctx, engine.Search{Step: r.at(""), Purpose: engine.ToSweep})
	case r.brief.Scope != nil:
		r.tally.Work = nil
		return nil
	}
	if err := r.search(ctx, engine.ToSweep); err != nil {
		return err
	}
	if !slices.ContainsFunc(r.tally.Work, func(w casefile.Work) bool { return w.Layer == config.Cache }) {
		return nil
	}
	if err := r.deleteLayer(ctx, config.Cache, r.tally.Work, r.announced); err != nil {
		return err
	}
	return r.replan(ctx, func() (tally casefile.Tally, err error) {
		err = r.doQuick(ctx, task{"", "count the manifest", act.Count, []any{r.at("")}, &tally})
		return tally, err
	})
}

func (r *run) deleteLayer(ctx workflow.Context, layer config.Layer, work []casefile.Work, round int) error {
	var tasks []task
	for _, w := range work {
		if w.Layer == layer {
			stage := engine.Stage{Step: r.at(w.Destination), Layer: layer, Skipped: r.skipped()}
			stage.Round = round
			tasks = append(tasks, task{w.Destination, fmt.Sprintf("delete layer %s (%d)", layer, w.Ready+w.Blocked), act.StagedDelete, []any{stage}, nil})
		}
	}
	return together(ctx, len(tasks), func(ctx workflow.Context, i int) error { return r.do(ctx, tasks[i]) })
}

// review waits, with no timeout, until no item is pending. It carries out decisions as they arrive.
func (r *run) review(ctx workflow.Context) error {
	for r.tally.Pending > 0 || len(r.Reviews) > 0 || r.ready() {
		if err := r.checkControls(ctx); err != nil {
			return err
		}
		r.enter(ctx, "review")
		due := func() bool { return r.ready() || r.SearchAgain || r.tally.Pending == 0 && len(r.Reviews) == 0 }
		long := func() bool { return workflow.GetInfo(ctx).GetContinueAsNewSuggested() }
		if err := r.await(ctx, erasure.AwaitingReview, func() bool { return due() || long() }); err != nil {
			return err
		}
		if long() {
			return errLongHistory
		}
		if r.SearchAgain {
			r.enter(ctx, "identify")
			if err := r.identify(ctx, engine.ToIdentify); err != nil {
				return err
			}
			if err := r.approval(ctx); err != nil {
				return err
			}
		} else if _, err := workflow.AwaitWithTimeout(ctx, gatherFor, func() bool { return r.tally.Pending == 0 }); err != nil {
			return err
		}
		worked := r.ready()
		if err := r.stagedDelete(ctx); err != nil {
			return err
		}
		// If a record changed just before we wrote it, search again now, so that it returns to the review queue.
		r.SearchAgain = r.SearchAgain || worked && r.tally.Changed > 0 && r.tally.Pending > 0
	}
	return nil
}

// checkControls checks the control records (other customers' data) before a long wait, during which their owners may
// delete them.
func (r *run) checkControls(ctx workflow.Context) error {
	results := make([]engine.Controls, len(r.Destinations))
	err := r.everywhere(ctx, func(i int, d *destination) task {
		return task{d.Name, "check controls", act.CheckControls, []any{r.at(d.Name)}, &results[i]}
	})
	for i, d := range r.Destinations {
		d.noteControls(results[i])
	}
	return err
}

func (d *destination) noteControls(c engine.Controls) {
	if d.Checks.Control != erasure.ControlLost {
		d.Checks.Control = c.Control
	}
	if c.Control == erasure.ControlLost {
		d.note("other people's records, noted before deleting, could not be read back")
	}
	if c.StaysLost > 0 {
		d.note("records in or around mixed items, which were meant to stay, have gone")
	}
}

func (d *destination) note(why string) {
	if !slices.Contains(d.Problems, why) {
		d.Problems = append(d.Problems, why)
	}
}

// verify reads back what was done, and then searches every store again.
func (r *run) verify(ctx workflow.Context) error {
	r.enter(ctx, "verify")
	results := make([]engine.Verification, len(r.Destinations))
	err := r.everywhere(ctx, func(i int, d *destination) task {
		return task{d.Name, "verify: read back, recall, controls", act.Verify, []any{r.at(d.Name)}, &results[i]}
	})
	if err != nil {
		return err
	}
	for i, d := range r.Destinations {
		v := results[i]
		d.noteControls(v.Controls)
		d.Checks.ReadBack, d.Checks.VectorsRecalled, d.Checks.VectorsCompared = v.ReadBack, v.VectorsRecalled, v.VectorsCompared
		if v.Unasked {
			d.note("it is searched by owner, and the subject has no id or e-mail to ask it for")
		}
	}
	checked := r.Destinations
	if err := r.identify(ctx, engine.ToVerify); err != nil {
		return err
	}
	for _, d := range checked {
		d.verified = true
	}
	return nil
}

// ready reports whether there is anything to delete or rewrite.
func (r *run) ready() bool {
	return slices.ContainsFunc(r.tally.Work, func(w casefile.Work) bool { return w.Ready > 0 && !r.isSkipped(w.Destination) })
}

// finished reports whether another pass would have nothing to do.
func (r *run) finished() bool {
	return !r.SearchAgain && !slices.ContainsFunc(r.Destinations, func(d *destination) bool { return !d.Skipped && (!d.verified || r.progress(d).Left > 0) })
}
