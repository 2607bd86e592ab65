package engine_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/text/match"
)

// run takes a case through the steps in the order of ErasureWorkflow.
type run struct {
	*rig
	step      engine.Step
	brief     engine.Brief
	tally     casefile.Tally
	large     string
	followUps int
	checks    map[string]erasure.Checks
	surveyed  map[string][]erasure.Exception
	status    erasure.Status
}

var ctx = context.Background()

// erase starts a case, and runs it until it ends or needs a person.
func (r *rig) erase(subject match.Party, options ...func(*erasure.Request)) *run {
	r.t.Helper()
	request := erasure.Request{Subject: subject, Trigger: erasure.Business, RequestedBy: "support"}
	for _, option := range options {
		option(&request)
	}
	c, _, err := r.file.Create(ctx, casefile.Opening{Request: request, Config: r.engine.Config.Digest()})
	r.must(err)
	return r.begin(c.ID)
}

func (r *rig) begin(id string) *run {
	r.t.Helper()
	c := &run{rig: r, step: engine.Step{Case: id}, checks: map[string]erasure.Checks{}, surveyed: map[string][]erasure.Exception{}}
	var err error
	c.brief, err = r.engine.Begin(ctx, rand.Text(), c.step)
	r.must(err)
	for _, resolver := range c.brief.Resolvers {
		if err := r.engine.ResolveIDs(ctx, c.at(resolver.Destination)); err != nil {
			c.status = erasure.Status{State: erasure.Refused, Why: err.Error()}
			return c
		}
	}
	if scope := c.brief.Scope; scope != nil {
		if err := r.engine.Locate(ctx, engine.Search{Step: c.step}); err != nil {
			c.status = erasure.Status{State: erasure.Refused, Why: err.Error()}
			return c
		}
		if scope.Records+scope.Conversations > 0 && !c.brief.DryRun {
			if c.identify(engine.ToFollowLinks); c.large == "" {
				c.stagedDelete()
			}
		}
	}
	if c.identify(engine.ToIdentify); c.brief.DryRun {
		return c.audit(erasure.Planned)
	}
	return c.advance()
}

func (c *run) at(destination string) engine.Step {
	step := c.step
	step.Destination = destination
	return step
}

func (c *run) pause(step string) {
	if c.before != nil {
		c.before(step)
	}
}

func (c *run) identify(purpose engine.Purpose) {
	c.t.Helper()
	c.step.Pass++
	for _, d := range c.brief.Destinations {
		var err error
		c.surveyed[d], err = c.engine.Survey(ctx, c.at(d))
		c.must(err)
	}
	c.search(purpose)
}

func (c *run) search(purpose engine.Purpose) {
	c.t.Helper()
	c.pause(string(purpose))
	c.step.Round++
	search := engine.Search{Step: c.step, Purpose: purpose}
	if c.brief.Scope != nil && purpose != engine.ToSweep {
		found, err := c.engine.FindInScope(ctx, search)
		c.must(err)
		c.tally, c.large = found.Tally, found.Large
		return
	}
	for more := c.brief.Scope == nil; more; {
		wave, err := c.engine.NextWave(ctx, search)
		if c.must(err); c.onWave != nil {
			c.onWave(wave)
		}
		for _, scan := range wave.Scans {
			_, err := c.engine.Identify(ctx, engine.Search{Step: c.at(scan.Destination), Purpose: purpose, Scan: scan.ID, Through: scan.Through})
			c.must(err)
		}
		if wave.Echoes {
			c.must(c.engine.FindEchoes(ctx, search))
		}
		more = len(wave.Scans) > 0 || wave.Echoes
	}
	c.step.Round++
	planned, err := c.engine.Classify(ctx, c.step, search.Round)
	c.must(err)
	if c.tally = planned.Tally; purpose != engine.ToSweep {
		c.large = planned.Large
	}
}

func (c *run) stagedDelete() {
	c.t.Helper()
	for _, d := range c.brief.Destinations {
		c.must(c.engine.NoteControls(ctx, c.at(d)))
	}
	if len(c.tally.Work) == 0 {
		return
	}
	for _, layer := range []config.Layer{config.Cache, config.Edge, config.Node, config.Embedding, config.File, config.Content} {
		for _, w := range c.tally.Work {
			if w.Layer == layer {
				c.pause("delete " + string(layer))
				_, err := c.engine.StagedDelete(ctx, engine.Stage{Step: c.at(w.Destination), Layer: layer})
				c.must(err)
			}
		}
	}
	c.search(engine.ToSweep)
}

func (c *run) advance() *run {
	c.t.Helper()
	const maxStages, maxFollowUps = 50, 3
	for ; ; c.followUps++ {
		if c.large != "" {
			c.status = erasure.Status{State: erasure.AwaitingApproval, Why: c.large}
			return c
		}
		for stages := 0; stages == 0 || slices.ContainsFunc(c.tally.Work, func(w casefile.Work) bool { return w.Ready > 0 }); stages++ {
			if c.stagedDelete(); stages == maxStages {
				c.t.Fatalf("the stages go round for ever\n%s", c.manifest())
			}
		}
		if c.tally.Pending > 0 {
			c.status = erasure.Status{State: erasure.AwaitingReview}
			return c
		}
		for _, d := range c.brief.Destinations {
			v, err := c.engine.Verify(ctx, c.at(d))
			if c.must(err); c.checks[d].Control != erasure.ControlLost {
				c.checks[d] = erasure.Checks{Control: v.Control}
			}
		}
		c.identify(engine.ToVerify)
		if c.followUps == maxFollowUps || !slices.ContainsFunc(c.tally.Destinations, func(d erasure.Destination) bool { return d.Left > 0 }) {
			return c.audit(erasure.Erased)
		}
	}
}

func (c *run) audit(stopped erasure.State) *run {
	c.t.Helper()
	status := erasure.Status{Case: c.step.Case, State: stopped, Trigger: erasure.Business, Exceptions: c.brief.Exceptions}
	for _, d := range c.brief.Destinations {
		state := erasure.Verified
		if c.checks[d].Control == erasure.ControlLost {
			state = erasure.Inconclusive
		}
		status.Destinations, status.Exceptions = append(status.Destinations, erasure.Destination{Name: d, State: state}), append(status.Exceptions, c.surveyed[d]...)
	}
	var err error
	c.status, err = c.engine.Audit(ctx, rand.Text(), engine.Ending{Status: status, Checks: c.checks})
	c.must(err)
	return c
}

func (c *run) approve() *run {
	c.t.Helper()
	c.large, c.step.Approved = "", true
	return c.advance()
}

func (c *run) items(states ...plan.State) []*plan.Item {
	c.t.Helper()
	file, err := c.file.Case(ctx, c.step.Case)
	c.must(err)
	if !file.Sealed() {
		return nil
	}
	items, err := file.Items(ctx, casefile.Filter{States: states})
	c.must(err)
	return items
}

func (c *run) manifest() (text string) {
	for _, it := range c.items() {
		text += fmt.Sprintf("m%d %s %s: %s %s %s %v lead %d %s\n", it.N, it.Collection, it.Facts.Key, it.Class, it.State, it.Action, it.Why, it.Lead, it.Refusal)
	}
	return text
}

// send sends one review, and carries nothing out.
func (c *run) send(decision erasure.Decision, items ...*plan.Item) {
	c.t.Helper()
	review := erasure.Review{Decision: decision}
	if decision == erasure.Hold {
		review.Ground, review.ReviewBy = "a dispute", "2099-01-01"
	}
	for _, it := range items {
		review.Items = append(review.Items, erasure.ItemID(it.N))
	}
	c.review(review)
}

func (c *run) review(review erasure.Review) []erasure.Refusal {
	c.t.Helper()
	review.Reviewer = "lead"
	signal, err := json.Marshal(review)
	c.must(err)
	c.step.Round++
	decided, err := c.engine.Decide(ctx, c.step, engine.Signal{Review: signal, Announced: c.step.Round})
	c.must(err)
	c.tally = decided.Tally
	return decided.Refused
}

// decide gives a decision to all that waits, and goes on.
func (c *run) decide(decision erasure.Decision) *run {
	c.t.Helper()
	c.send(decision, c.items(plan.Waiting)...)
	return c.advance()
}

// waits checks which records wait, each as "collection key", with a reason that it must have.
func (c *run) waits(want ...string) *run {
	c.t.Helper()
	var got []string
	for _, it := range c.items(plan.Waiting) {
		name := it.Collection + " " + it.Facts.Key
		at := slices.IndexFunc(it.Why, func(why string) bool { return slices.Contains(want, name+" "+why) })
		got = append(got, name+" "+it.Why[max(at, 0)])
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		c.t.Fatalf("the case is %s %s; waiting: %q, want %q\n%s", c.status.State, c.status.Why, got, want, c.manifest())
	}
	return c
}

// is checks the state and the kinds of the exceptions.
func (c *run) is(state erasure.State, exceptions ...erasure.ExceptionKind) *run {
	c.t.Helper()
	var got []erasure.ExceptionKind
	for _, e := range c.status.Exceptions {
		got = append(got, e.Kind)
	}
	if c.status.State != state || !slices.Equal(got, exceptions) {
		c.t.Fatalf("the case is %s %s %v, want %s %v\n%s", c.status.State, c.status.Why, c.status.Exceptions, state, exceptions, c.manifest())
	}
	return c
}

// isUnmapped checks that the case is erased but for these gaps, each as "collection" or "collection.field".
func (c *run) isUnmapped(want ...string) *run {
	c.t.Helper()
	var got []string
	for _, e := range c.is(erasure.ErasedWithExceptions, slices.Repeat([]erasure.ExceptionKind{erasure.Unmapped}, len(want))...).status.Exceptions {
		got = append(got, strings.TrimSuffix(e.Name+"."+e.Fields, "."))
	}
	c.same("unmapped", got, want)
	return c
}

// counts checks the fates in the destination app.
func (c *run) counts(want erasure.Destination) {
	c.t.Helper()
	got := c.status.Destinations[0]
	if want.Name, want.State = got.Name, got.State; fmt.Sprint(got) != fmt.Sprint(want) {
		c.t.Errorf("counts: got %+v, want %+v", got, want)
	}
}

func policy(decision erasure.Decision) func(*erasure.Request) {
	return func(r *erasure.Request) { r.Mixed = decision }
}

func dryRun(r *erasure.Request) { r.DryRun = true }

func (c *run) receipt() (r erasure.Receipt) {
	c.t.Helper()
	file, err := c.file.Case(ctx, c.step.Case)
	c.must(err)
	text, err := c.engine.Log.Entry(ctx, file.Entry)
	c.must(err)
	c.must(json.Unmarshal(text, &r))
	return r
}
