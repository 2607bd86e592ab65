// Package workflows holds the Temporal workflows. They are deterministic, and see only references and counts, never
// customer data. They reach stores and the casefile only through package activities.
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

// act is a nil pointer that is used only to name activities, as in act.Begin.
var act *activities.Activities

// ErasureWorkflow erases one subject, or what a scope names. Its input is either a request that a user typed, or a
// reference to the case that is stored in the casefile under the workflow's id.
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
		default: // manual steps may take days, so the loop verifies the stores again afterwards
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
	// Problems are reasons why the destination cannot count as verified, whatever later passes find.
	Problems []string `json:"doubts,omitempty"`

	verified bool
}

type reference struct {
	Sealed *carried `json:"sealed"`
}

type run struct {
	carried
	id    string
	brief engine.Brief
	now   func() time.Time
	// step is the current step. waitingFor is set while the run waits for a person, until waitOver returns true.
	step       string
	waitingFor erasure.State
	waitOver   func() bool

	// pass counts searches of every store, and round the times that the manifest was planned.
	pass, round int
	// announced is the planning round that produced tally.
	announced int
	tally     casefile.Tally
	large     string
	// planning is held while the manifest is planned or counted, so that an older tally never replaces a newer one.
	planning workflow.Mutex

	// workers are the workers' own task queues, if there are several workers. silent are the queues on which a task
	// timed out.
	workers, silent []string

	// localSince is when the first local activity since the last ordinary one began.
	localSince time.Time

	// searching is the input of the running task that covers all destinations, so that a skip signal can update it.
	searching *engine.Search
	// controlled is true if the next deletion should reuse the control records that are already noted.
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
