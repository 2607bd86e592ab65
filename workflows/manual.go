package workflows

import (
	"encoding/json"
	"slices"

	"go.temporal.io/sdk/workflow"

	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

// steps are the manual steps that nobody has marked done or skipped.
func (r *run) steps() []erasure.ManualStep {
	return slices.DeleteFunc(slices.Clone(r.brief.Steps), func(s erasure.ManualStep) bool {
		return r.isSkipped(s.Destination) || slices.ContainsFunc(r.Acts, func(a engine.Act) bool { return a.Act.Kind == erasure.DidStep && a.Act.Of == s.Destination })
	})
}

func (r *run) awaits(destination string) bool {
	return slices.ContainsFunc(r.steps(), func(s erasure.ManualStep) bool { return s.Destination == destination })
}

// manual waits, with no timeout, until every manual step is marked done or skipped, or another search is requested.
func (r *run) manual(ctx workflow.Context) error {
	r.enter(ctx, erasure.ByHand)
	return workflow.Await(ctx, func() bool { return len(r.steps()) == 0 || r.SearchAgain })
}

func (r *run) takeDone(payload json.RawMessage) {
	var done erasure.Skip
	if err := decode(payload, &done); err != nil {
		r.refuse(erasure.Refusal{Signal: erasure.SignalDone, Why: err.Error()})
	} else if r.brief.DryRun || !r.awaits(done.Destination) {
		r.refuse(erasure.Refusal{Signal: erasure.SignalDone, Why: "the case waits for no such manual step"})
	} else {
		r.record(erasure.DidStep, done.Destination, done.Sender)
	}
}
