// Package drill tests deletion through the app's own API. It stores a secret for a made-up user
// (the canary), erases that user, and then tries to get the secret back. A second user (the
// control) must survive. It uses package cases and reads the stores, and must not use the matcher
// to judge the result.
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
	// echo holds a second secret, which the canary's user says and the control's user repeats. Its
	// own user id is not used.
	echo *probe
	// message holds a second secret of the control's user, in a message that is deleted by itself.
	// Its own user id is not used.
	message *probe
	// before is what the stores held after the canary and the control were stored, before the
	// erasure.
	before *inspection
	// stuck is true if a case failed to close. cleanUp then starts no more cases.
	stuck  bool
	report Report
}

// Run runs a drill, and calls progress at each step. It cleans up even if the context is cancelled.
// An error means that the config does not allow a drill, and that nothing was stored.
func Run(ctx context.Context, service *cases.Service, progress func(step string)) (Report, error) {
	cfg := service.Config
	if cfg.Drill == nil {
		return Report{}, errors.New("the config has no drill section; give it the app's ingest and retrieve calls, as docs/stay-erased.md shows")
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

// check adds a result to the report. After an interrupt every call fails, so it only records that
// the drill was interrupted.
func (d *drill) check(ctx context.Context, name string, result Result, format string, args ...any) {
	if ctx.Err() == nil {
		d.report.add(Check{name, result, fmt.Sprintf(format, args...)})
	} else if interrupted := (Check{"finish", Inconclusive, "the drill was interrupted"}); !slices.Contains(d.report.Checks, interrupted) {
		d.report.add(interrupted)
	}
}

// plant stores the canary and the control through the app. It returns false if the app's retrieval
// does not return both.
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

	// This question also puts the canary's secret into a conversation, which the erasure must then
	// remove.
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

// poll calls done until it returns true or the config's drill.wait has passed.
func (d *drill) poll(ctx context.Context, done func() bool) {
	for deadline := time.Now().Add(d.config.Drill.Wait); !done() && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
	}
}

// search checks that the canary has gone from the stores. It runs before recall, whose questions
// may make the app store the canary's id again.
func (d *drill) search(ctx context.Context) {
	d.progress("inspecting the stores")
	var after *inspection
	d.poll(ctx, func() bool {
		after = d.inspect(ctx)
		// If the app did the delete, it may still be running in the background, so poll until the canary is gone. If a case did it, the
		// case has closed, so inspect only once.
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

// recall tries to get the canary's secret back from the app. It repeats the earlier question, which
// tests the app's caches, and asks a new one, which bypasses them.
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
		if err != nil && !errors.Is(err, errNotFound) { // 404 is a normal answer for an erased user
			failure = err
		}
	}
	if failure != nil {
		d.check(ctx, name, Inconclusive, "%v", failure)
	} else {
		d.check(ctx, name, Pass, "%s", silent)
	}
}

// checkControl checks that the app still remembers the control. Otherwise an app that had lost all
// its data would pass the drill.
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
