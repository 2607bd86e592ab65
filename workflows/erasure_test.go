package workflows

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
)

// play stands in for the engine, so that the order of the steps and the waits can be tested on a skipping clock.
type play struct {
	t   *testing.T
	env *testsuite.TestWorkflowEnvironment

	mu    sync.Mutex
	brief engine.Brief
	// ready are the layers that have a record to delete, and pending the items that wait.
	ready   []config.Layer
	pending int
	large   string
	// returns is how many verifying searches find a record again, and down a destination that cannot be surveyed.
	returns int
	down    string
	// hookBack is when the webhook starts to answer.
	hookBack time.Time

	steps []string
	ended erasure.Status
}

func newPlay(t *testing.T, ready ...config.Layer) *play {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	p := &play{t: t, env: suite.NewTestWorkflowEnvironment(), ready: ready, brief: engine.Brief{Destinations: []string{"app", "graph"}}}
	p.env.SetTestTimeout(time.Minute)
	idle := func(context.Context) error { return nil }
	for name, do := range map[string]any{
		"Begin": func(context.Context) (engine.Brief, error) { return p.brief, nil }, "Survey": p.survey, "NextWave": p.nextWave,
		"Classify": p.classify, "StagedDelete": p.delete, "Decide": p.decide, "Audit": p.audit,
		"NoteControls": idle, "CheckControls": idle, "Verify": idle, "Publish": idle, "DeleteTypedRun": idle, "Notify": p.notify,
	} {
		p.env.RegisterActivityWithOptions(do, activity.RegisterOptions{Name: name})
	}
	return p
}

func (p *play) did(step string, change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps = append(p.steps, step)
	change()
}

func (p *play) tally() casefile.Tally {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := casefile.Tally{Pending: p.pending, Destinations: []erasure.Destination{{Name: "app", Left: len(p.ready) + p.pending}}}
	for _, layer := range p.ready {
		t.Work = append(t.Work, casefile.Work{Destination: "app", Layer: layer, Ready: 1})
	}
	t.Waiting = slices.Repeat([]erasure.Waiting{{ID: "m1"}}, p.pending)
	return t
}

func (p *play) survey(_ context.Context, step engine.Step) ([]erasure.Exception, error) {
	if step.Destination == p.down {
		return nil, temporal.NewApplicationError("connection refused", "unreachable")
	}
	return nil, nil
}

func (p *play) nextWave(_ context.Context, s engine.Search) (engine.Wave, error) {
	p.did(string(s.Purpose), func() {
		if s.Purpose == engine.ToVerify && p.returns > 0 {
			p.returns, p.ready = p.returns-1, []config.Layer{config.Content}
		}
	})
	return engine.Wave{}, nil
}

func (p *play) classify(context.Context) (engine.Plan, error) {
	large := p.large
	p.large = ""
	return engine.Plan{Tally: p.tally(), Large: large}, nil
}

func (p *play) delete(_ context.Context, s engine.Stage) (int, error) {
	p.did(string(s.Layer), func() { p.ready = slices.DeleteFunc(p.ready, func(l config.Layer) bool { return l == s.Layer }) })
	return 1, nil
}

func (p *play) decide(context.Context) (engine.Decided, error) {
	p.did("decide", func() { p.pending, p.ready = p.pending-1, append(p.ready, config.Content) })
	return engine.Decided{Tally: p.tally()}, nil
}

func (p *play) notify(_ context.Context, e engine.Event) error {
	if p.env.Now().Before(p.hookBack) {
		return errors.New("down")
	}
	p.did(e.Event, func() {})
	return nil
}

func (p *play) audit(_ context.Context, end engine.Ending) (erasure.Status, error) {
	p.did("audit", func() { p.ended = end.Status })
	return end.Status, nil
}

// after checks the state once that long has passed, and then acts.
func (p *play) after(d time.Duration, want erasure.State, act func(erasure.Status)) {
	p.env.RegisterDelayedCallback(func() {
		var status erasure.Status
		answer, err := p.env.QueryWorkflow(erasure.QueryStatus)
		if err != nil || answer.Get(&status) != nil || status.State != want {
			p.t.Errorf("after %s the case is %s (%v), want %s", d, status.State, err, want)
		}
		p.did("person", func() {})
		act(status)
	}, d)
}

func (p *play) signal(name string, payload any) func(erasure.Status) {
	return func(erasure.Status) { p.env.SignalWorkflow(name, payload) }
}

// runs checks the steps, and the state in which they stopped.
func (p *play) runs(steps string, stopped erasure.State, destinations ...erasure.DestinationState) {
	p.t.Helper()
	p.env.ExecuteWorkflow(ErasureWorkflow, json.RawMessage(erasure.StartSealed))
	if got := strings.Join(p.steps, " "); got != steps || p.ended.State != stopped {
		p.t.Fatalf("got %s: %s (%v)\nwant %s: %s", p.ended.State, got, p.env.GetWorkflowError(), stopped, steps)
	}
	for i, want := range destinations {
		if got := p.ended.Destinations[i]; got.State != want {
			p.t.Errorf("%s is %s, want %s", got.Name, got.State, want)
		}
	}
}

var redact = erasure.Review{Reviewer: "lead", Decision: erasure.Redact, Items: []string{"m1"}}

func TestLayersGoInOrderAndTheLastSearchFollowsThem(t *testing.T) {
	newPlay(t, config.Content, config.File, config.Node, config.Embedding, config.Cache, config.Edge).
		runs("identify cache edge node embedding file content sweep verify audit", erasure.Erased, erasure.Verified, erasure.Verified)
}

func TestADryRunDeletesNothing(t *testing.T) {
	p := newPlay(t, config.Content)
	p.brief.DryRun = true
	p.runs("identify audit", erasure.Planned)
}

func TestALargePlanDeletesNothingUntilItIsApproved(t *testing.T) {
	p := newPlay(t, config.Content)
	p.large = "over half of a table"
	p.after(24*time.Hour, erasure.AwaitingApproval, p.signal(erasure.SignalApprove, nil))
	p.runs("identify person content sweep verify audit", erasure.Erased)
}

func TestSilenceDecidesNothingAndABadSignalIsShown(t *testing.T) {
	p := newPlay(t, config.Embedding)
	p.pending, p.brief.Webhook, p.brief.DueAt = 1, true, p.env.Now().Add(30*24*time.Hour)
	p.after(time.Hour, erasure.AwaitingReview, p.signal(erasure.SignalReview, map[string]string{"verdict": "delete"}))
	p.after(90*24*time.Hour, erasure.AwaitingReview, func(s erasure.Status) {
		if !s.Overdue || len(s.Refused) != 1 {
			t.Errorf("want it overdue, with one refusal: %+v", s)
		}
		p.env.SignalWorkflow(erasure.SignalReview, redact)
	})
	p.runs("identify embedding sweep review_needed person nearly_due person decide content sweep verify audit closed", erasure.Erased)
}

func TestACancelledReviewIsAudited(t *testing.T) {
	p := newPlay(t)
	p.pending = 1
	p.after(time.Hour, erasure.AwaitingReview, func(erasure.Status) { p.env.CancelWorkflow() })
	p.runs("identify person audit", erasure.Cancelled, erasure.Pending)
}

func TestWhatKeepsComingBackFailsItsDestination(t *testing.T) {
	p := newPlay(t, config.Content)
	p.returns = 100
	p.runs("identify"+strings.Repeat(" content sweep verify", 1+maxFollowUps)+" audit", erasure.Erased, erasure.Failed, erasure.Verified)
}

func TestAStoreThatStaysDownNeedsAPersonAndIsNeverVerified(t *testing.T) {
	p := newPlay(t, config.Content)
	p.down = "graph"
	p.after(2*time.Minute, erasure.NeedsAttention, p.signal(erasure.SignalSkip, erasure.Skip{Destination: "graph"}))
	p.runs("person identify content sweep verify audit", erasure.Erased, erasure.Verified, erasure.Skipped)
}

func TestASmallCaseRunsShortStepsLocallyUntilOneFails(t *testing.T) {
	p := newPlay(t, config.Content)
	p.brief.Small, p.down = true, "graph"
	var local, ordinary []string
	p.env.SetOnLocalActivityStartedListener(func(info *activity.Info, _ context.Context, _ []any) { local = append(local, info.ActivityType.Name) })
	p.env.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, _ converter.EncodedValues) {
		ordinary = append(ordinary, info.ActivityType.Name)
	})
	p.after(2*time.Minute, erasure.NeedsAttention, p.signal(erasure.SignalSkip, erasure.Skip{Destination: "graph"}))
	p.runs("person identify content sweep verify audit", erasure.Erased, erasure.Verified, erasure.Skipped)
	if !slices.Equal(local, []string{"Survey", "Survey"}) || !slices.Contains(ordinary, "Survey") {
		t.Errorf("local: %v\nordinary: %v", local, ordinary)
	}
}

func TestAnEventOutlastsAnOutageOfTheWebhook(t *testing.T) {
	p := newPlay(t)
	p.brief.Webhook, p.hookBack = true, p.env.Now().Add(time.Minute)
	var passedOn engine.Event
	p.env.RegisterWorkflowWithOptions(func(_ workflow.Context, e engine.Event) error {
		passedOn = e
		return nil
	}, workflow.RegisterOptions{Name: "WebhookWorkflow"})
	p.runs("identify verify audit", erasure.Erased)

	later := newPlay(t)
	later.hookBack = later.env.Now().Add(time.Minute)
	later.env.ExecuteWorkflow(WebhookWorkflow, passedOn)
	if err := later.env.GetWorkflowError(); err != nil || !slices.Equal(later.steps, []string{"closed"}) {
		t.Errorf("the webhook was told %v: %v", later.steps, err)
	}
}
