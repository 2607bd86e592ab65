// Package drill shows that deleting works along an app's own path. It stores a canary through the
// app, erases it, and then tries every way it has to get it back.
package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"unrecall/internal/cases"
	"unrecall/internal/config"
	"unrecall/internal/stores"
)

const pollEvery = 500 * time.Millisecond

// drill is the state of one drill.
type drill struct {
	config   *config.Config
	service  *cases.Service
	stores   *stores.Set
	app      *app
	progress func(step string)

	canary, control *probe
	// echo is a second secret of the canary's, which the control repeats. Its user is never stored.
	echo *probe
	// message is a second secret of the control's, which is deleted alone. Its user is never stored either.
	message *probe
	// before is what the stores held once both had arrived.
	before *inspection
	// stuck is true once a case has failed to close, so that cleaning up starts no other.
	stuck  bool
	report Report
}

// Run runs a drill, and tells progress of each step. It cleans up even when the context is cancelled.
// An error means that the config does not allow a drill, and that nothing was stored.
func Run(ctx context.Context, service *cases.Service, progress func(step string)) (Report, error) {
	cfg := service.Config
	if cfg.Drill == nil {
		return Report{}, errors.New("the config has no drill section; give it the app's ingest and retrieve calls, as docs/drill.md shows")
	}
	app, err := newApp(cfg.Drill)
	if err != nil {
		return Report{}, err
	}
	defer app.client.CloseIdleConnections()
	set, err := stores.Open(cfg)
	if err != nil {
		return Report{}, err
	}
	defer set.Close()

	d := &drill{config: cfg, service: service, stores: set, app: app, progress: progress,
		canary: newProbe("canary"), control: newProbe("control"), echo: newProbe("echo"), message: newProbe("message")}
	d.report = newReport(d.canary.user, d.control.user)
	if d.plant(ctx) && d.erase(ctx) {
		d.search(ctx)
		d.recall(ctx)
		d.checkControl(ctx)
		if d.report.Verdict == Pass {
			d.forgetOne(ctx)
		}
	}
	if ctx.Err() != nil {
		d.check(ctx, "finish", Inconclusive, "")
	}
	d.cleanUp(context.WithoutCancel(ctx))
	return d.report, nil
}

// check records a finding. After an interrupt calls fail for that reason alone, so nothing more counts.
func (d *drill) check(ctx context.Context, name string, result Result, format string, args ...any) {
	if ctx.Err() == nil {
		d.report.add(Check{name, result, fmt.Sprintf(format, args...)})
	} else if interrupted := (Check{"finish", Inconclusive, "the drill was interrupted"}); !slices.Contains(d.report.Checks, interrupted) {
		d.report.add(interrupted)
	}
}

// plant stores both probes, and reports whether retrieval came to return them.
func (d *drill) plant(ctx context.Context) bool {
	d.progress("storing the canary and the control")
	for _, p := range []*probe{d.canary, d.control} {
		if err := d.app.ingest(ctx, p); err != nil {
			d.check(ctx, "store", Inconclusive, "%v", err)
			return false
		}
	}
	d.progress("waiting for retrieval to return both")
	for _, p := range []*probe{d.canary, d.control} {
		if found, err := d.awaitRetrieval(ctx, p); err != nil {
			d.check(ctx, "store", Inconclusive, "%v", err)
			return false
		} else if !found {
			d.check(ctx, "store", Inconclusive, "retrieval did not return the %s within %s; check drill.ingest and drill.retrieve, or raise drill.wait",
				p.role, d.config.Drill.Wait)
			return false
		}
	}
	d.check(ctx, "store", Pass, "retrieval returns the canary and the control")

	// Asking now also puts the canary into a conversation, which the erasure must then reach.
	if d.config.Drill.Chat != nil {
		d.progress("asking the assistant")
		switch answer, err := d.app.chat(ctx, d.canary, question); {
		case err != nil:
			d.check(ctx, "assistant before", Inconclusive, "%v", err)
		case d.canary.in(answer):
			d.check(ctx, "assistant before", Pass, "it repeats the canary")
		default:
			d.check(ctx, "assistant before", Noted, "it did not repeat the canary even now, so its silence afterwards says nothing")
		}
	}
	d.plantEcho(ctx)
	d.progress("noting where they arrived")
	d.before = d.inspect(ctx)
	d.report.noteBefore(d.config, d.before, d.canary, d.control)
	for _, t := range d.before.traces {
		t.probe.learn(t)
	}
	return ctx.Err() == nil
}

func (d *drill) awaitRetrieval(ctx context.Context, p *probe) (found bool, err error) {
	d.poll(ctx, func() bool {
		var answer []byte
		answer, err = d.app.retrieve(ctx, p, question)
		found = err == nil && p.in(answer)
		return found
	})
	return found, err
}

// poll tries until done holds or drill.wait has passed.
func (d *drill) poll(ctx context.Context, done func() bool) {
	for deadline := time.Now().Add(d.config.Drill.Wait); !done() && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
	}
}

// search inspects the stores. It comes before the questions, which may write the canary's id again.
func (d *drill) search(ctx context.Context) {
	d.progress("inspecting the stores")
	var after *inspection
	d.poll(ctx, func() bool {
		after = d.inspect(ctx)
		// An app may delete in the background. A case that has closed claims to be done.
		return d.config.Drill.Delete == nil || len(after.of(d.canary)) == 0
	})
	if ctx.Err() != nil {
		return
	}
	d.report.noteAfter(d.config, after, d.canary, d.control)
	for _, problem := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.before.problems, after.problems)))) {
		d.check(ctx, "stores", Inconclusive, "%s", problem)
	}
	switch left := after.of(d.canary); {
	case len(left) > 0:
		d.check(ctx, "stores", Fail, "the canary is still in %s", describe(left))
	case len(d.before.of(d.canary)) == 0:
		d.check(ctx, "stores", Inconclusive, "the canary was never seen in a store, so its absence proves nothing; add the app's stores to the config")
	case len(after.problems) == 0:
		d.check(ctx, "stores", Pass, "none of the %d records read holds the canary's secret or id", after.read)
	}
	d.checkEcho(ctx, after)
	for _, destination := range d.config.Destinations {
		if d.before.lasting(d.control, destination.Name) && !after.lasting(d.control, destination.Name) && after.covered[destination.Name] {
			d.check(ctx, "control", Fail, "the control has gone from %s, so erasing one user harms another", destination.Name)
		}
	}
}

// recall tries to get the canary back from the app. The old question meets its caches, and the new one passes them by.
func (d *drill) recall(ctx context.Context) {
	d.progress("trying to recall the canary")
	d.try(ctx, "retrieval", d.app.retrieve, "it returns nothing of the canary",
		"it still returns the canary; if no store above holds it, the app has one that the config leaves out")
	if d.config.Drill.Chat != nil {
		d.try(ctx, "assistant", d.app.chat, "in new conversations, it neither recalls nor completes the canary", "it still repeats the canary")
	}
}

func (d *drill) try(ctx context.Context, name string, ask func(context.Context, *probe, string) ([]byte, error), silent, leaked string) {
	var failure error
	for _, words := range []string{question, completion} {
		answer, err := ask(ctx, d.canary, words)
		if d.canary.in(answer) {
			d.check(ctx, name, Fail, "%s", leaked)
			return
		}
		if err != nil && !errors.Is(err, errNotFound) { // an app may well not know an erased user
			failure = err
		}
	}
	if failure != nil {
		d.check(ctx, name, Inconclusive, "%v", failure)
	} else {
		d.check(ctx, name, Pass, "%s", silent)
	}
}

// checkControl shows that the app's silence is not that of an app that has forgotten everyone.
func (d *drill) checkControl(ctx context.Context) {
	d.progress("recalling the control")
	switch found, err := d.awaitRetrieval(ctx, d.control); {
	case found:
		d.check(ctx, "control", Pass, "retrieval still returns it")
	case err != nil && !errors.Is(err, errNotFound):
		d.check(ctx, "control", Inconclusive, "%v", err)
	default:
		d.check(ctx, "control", Fail, "retrieval no longer returns it")
	}
	if d.config.Drill.Chat == nil {
		return
	}
	switch answer, err := d.app.chat(ctx, d.control, question); {
	case d.canary.in(answer):
		d.check(ctx, "assistant", Fail, "it repeats the canary to another user")
	case d.control.in(answer):
		d.check(ctx, "control", Pass, "the assistant still repeats it")
	case err != nil:
		d.check(ctx, "control", Inconclusive, "%v", err)
	default:
		d.check(ctx, "control", Noted, "the assistant did not repeat it, so the verdict rests on retrieval and the stores alone")
	}
}
