// Package workflows holds ErasureWorkflow. It is deterministic, and sees references and counts only.
package workflows

import (
	"encoding/json"
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"unrecall/activities"
	"unrecall/internal/casefile"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

// maxFollowUps is how many more passes verification may start.
const maxFollowUps = 3

// act names the activities. It is never called.
var act *activities.Activities

// ErasureWorkflow erases one subject, or what a scope names. Its input is a request as a person types it, or a reference
// to the case that is sealed in the casefile under the workflow's id.
func ErasureWorkflow(ctx workflow.Context, input json.RawMessage) (erasure.Status, error) {
	r, sealed := newRun(ctx, input)
	if err := r.listen(ctx); err != nil {
		return erasure.Status{}, err
	}
	if !sealed {
		return r.sealTyped(ctx, input)
	}
	if err := r.begin(ctx); err != nil {
		return erasure.Status{}, err
	}
	err := r.erase(ctx)
	if errors.Is(err, errLongHistory) {
		return erasure.Status{}, r.continueAsNew(ctx)
	}
	return r.audit(ctx, err)
}

func (r *run) erase(ctx workflow.Context) error {
	if r.GiveUp {
		return temporal.NewCanceledError()
	}
	if r.brief.Refused != "" {
		return temporal.NewNonRetryableApplicationError(r.brief.Refused, activities.ErrorRefused, nil)
	}
	if !r.Reviewing {
		if err := r.resolve(ctx); err != nil {
			return err
		}
		if r.brief.Scope != nil {
			if err := r.unlink(ctx); err != nil {
				return err
			}
		}
		if err := r.identify(ctx, engine.ToIdentify); err != nil || r.brief.DryRun {
			return err
		}
	}
	for {
		if err := r.approval(ctx); err != nil {
			return err
		}
		if err := r.stagedDelete(ctx); err != nil {
			return err
		}
		if err := r.review(ctx); err != nil {
			return err
		}
		if err := r.verify(ctx); err != nil {
			return err
		}
		switch {
		case !r.finished() && r.FollowUps < maxFollowUps:
			r.FollowUps++
		case len(r.steps()) == 0:
			return nil
		default: // the wait may take days, so the stores are verified again after it
			if err := r.manual(ctx); err != nil {
				return err
			}
		}
	}
}

// carried is what a run hands to the next when it continues as new.
type carried struct {
	// GiveUp closes a case that an earlier run left incomplete.
	GiveUp bool `json:"give_up,omitempty"`
	// Reviewing is true if the last run stopped in the middle of a review.
	Reviewing bool `json:"reviewing,omitempty"`
	FollowUps int  `json:"follow_ups,omitempty"`
	Approved  bool `json:"approved,omitempty"`
	Reminded  bool `json:"reminded,omitempty"`
	// SearchAgain is true from a search signal until the search.
	SearchAgain  bool              `json:"search_again,omitempty"`
	Destinations []*destination    `json:"places,omitempty"`
	Reviews      []engine.Signal   `json:"reviews,omitempty"`
	Refused      []erasure.Refusal `json:"refused,omitempty"`
	Acts         []engine.Act      `json:"acts,omitempty"`
}

// destination is what a run knows of one destination, besides its counts.
type destination struct {
	Name       string              `json:"name"`
	Skipped    bool                `json:"skipped,omitempty"`
	Exceptions []erasure.Exception `json:"unlisted,omitempty"`
	Checks     erasure.Checks      `json:"checks"`
	// Problems are why it cannot count as verified, whatever later passes find.
	Problems []string `json:"doubts,omitempty"`

	verified bool
}

type reference struct {
	Sealed *carried `json:"sealed"`
}

// run is the state of one run.
type run struct {
	carried
	id    string
	brief engine.Brief
	now   func() time.Time
	// step is the step under way. waitingFor is set while it waits for a person, until waitOver holds.
	step       string
	waitingFor erasure.State
	waitOver   func() bool

	// pass counts searches of every store, and round the times that the manifest was planned.
	pass, round int
	// announced is the round that tally is of.
	announced int
	tally     casefile.Tally
	large     string
	// planning is held while the manifest is planned or counted, so that tally only moves forward.
	planning workflow.Mutex

	// workers are the task queues of the workers, if there are several, and silent those that have not answered.
	workers, silent []string

	// searching is the input of a task that works on every destination, while one runs.
	searching *engine.Search
	// controlled is true if the controls that are noted are to serve the next deletion too.
	controlled bool

	troubles []*trouble
	retries  int
	events   int
	typed    []erasure.Exception
	final    *erasure.Status
	// ending stops the run from taking more reviews.
	ending bool
}

func newRun(ctx workflow.Context, input json.RawMessage) (r *run, sealed bool) {
	r = &run{id: workflow.GetInfo(ctx).WorkflowExecution.ID, planning: workflow.NewMutex(ctx)}
	r.now = func() time.Time { return workflow.Now(ctx) }
	var ref reference
	if sealed = decode(input, &ref) == nil && ref.Sealed != nil; sealed {
		r.carried = *ref.Sealed
	}
	return r, sealed
}

// decode is deterministic, though encoding/json's caches trouble workflowcheck.
//
//workflowcheck:ignore
func decode(data []byte, into any) error { return erasure.Decode(data, into) }

func (r *run) at(destination string) engine.Step {
	return engine.Step{Case: r.id, Destination: destination, Pass: r.pass, Round: r.round, Approved: r.Approved}
}
