package main

import (
	"context"
	"fmt"
	"time"

	"unrecall/dev/chaos/truth"
	"unrecall/internal/erasure"
)

// fault is something that happens at a moment in a scenario's first case.
type fault struct {
	at moment
	// strike returns once the fault is over. It counts in the round what it really did.
	strike func(ctx context.Context, r *round, caseID string) error
}

// moment is a little after the case schedules an activity for the nth time.
type moment struct {
	activity string
	nth      int
	delay    time.Duration
}

// steps are the activities that a fault can wait for, and how often every case runs each at least.
var steps = []struct {
	activity string
	times    int
}{
	{"Begin", 1}, {"ResolveSubject", 1}, {"Survey", 4}, {"Identify", 16}, {"Classify", 3}, {"NoteControls", 4},
	{"StagedDelete", 5}, {"StagedDelete", 5}, {"StagedDelete", 10}, {"StagedDelete", 10}, {"Verify", 4}, {"Audit", 1},
}

func (s *scenario) moment() moment {
	step := pick(s.random, steps...)
	return moment{step.activity, 1 + s.random.IntN(step.times), s.upTo(50 * time.Millisecond)}
}

func (s *scenario) upTo(d time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(d)))
}

func (s *scenario) plan(at moment, strike func(context.Context, *round, string) error) {
	s.faults = append(s.faults, fault{at, strike})
}

// planFaults deals each seed its main fault in turn, so that any ten in a row have them all, and adds lesser ones by chance.
func (s *scenario) planFaults() {
	deck := []func(){
		s.kill, s.cut, s.write, s.overlap, s.outage, s.restart, s.repeatSignals, s.twin, s.killInSharedScan, s.interrupt,
	}
	deck[s.seed%len(deck)]()
	for _, lesser := range []func(){s.cut, s.write} {
		if s.random.IntN(2) == 0 {
			lesser()
		}
	}
}

// turn takes the choices in turn, from one ten seeds to the next.
func turn[T any](s *scenario, choices ...T) T { return choices[s.seed/10%len(choices)] }

func (s *scenario) kill() {
	victims, downFor := pick(s.random, []int{0}, []int{1}, []int{0, 1}), s.upTo(time.Second)
	s.plan(s.moment(), func(ctx context.Context, r *round, _ string) error {
		killed, err := r.workers.kill(ctx, victims, downFor)
		r.count("worker killed with -9", killed)
		return err
	})
}

// killInSharedScan files a second case with the first, and slows the stores so that their scans gather and a worker dies inside them.
func (s *scenario) killInSharedScan() {
	s.plan(moment{activity: "Begin", nth: 1}, func(ctx context.Context, r *round, _ string) error {
		r.count("case filed together with another", 1)
		r.group.Go(func() error { return r.runCase(ctx, s, s.other, nil) })
		return nil
	})
	at, victims := turn(s, moment{activity: "Identify", nth: 1}, moment{activity: "Verify", nth: 1}), pick(s.random, []int{0}, []int{1}, []int{0, 1})
	after := 300*time.Millisecond + s.upTo(3*time.Second)
	s.plan(at, func(ctx context.Context, r *round, _ string) error {
		for _, server := range []string{"postgres", "weaviate-grpc", "neo4j", "redis", "mongodb", "mysql"} {
			defer r.proxies[server].slow(50 * time.Millisecond)()
		}
		if err := sleep(ctx, after); err != nil {
			return err
		}
		killed, err := r.workers.kill(ctx, victims, 0)
		r.count("worker killed with -9 in a shared scan", killed)
		return err
	})
}

// cut waits in a proxy for a commit. With other cases running, the one that it hits may be theirs.
func (s *scenario) cut() {
	c, at := pick(s.random, cuts...), moment{activity: "NoteControls", nth: 1}
	if c.server == "casefile" {
		at.activity = "Verify"
	}
	s.plan(at, func(_ context.Context, r *round, _ string) error {
		r.arm(c, func() {})
		return nil
	})
}

func (s *scenario) outage() {
	server, at := turn(s, "casefile", "embedder"), s.moment()
	if server == "embedder" { // only a rewrite needs it
		at = moment{activity: "NoteControls", nth: 1}
	}
	lasts := 2*time.Second + s.upTo(5*time.Second)
	s.plan(at, func(ctx context.Context, r *round, _ string) error { return r.outage(ctx, server, lasts) })
}

func (s *scenario) restart() {
	server := turn(s, "postgres", "temporal", "weaviate", "redis", "neo4j", "mongodb", "mysql")
	s.plan(s.moment(), func(ctx context.Context, r *round, _ string) error { return r.restart(ctx, server) })
}

func (s *scenario) overlap() { s.secondCase("overlapping case, another subject", s.other) }

func (s *scenario) twin() {
	s.byEmail = false // the other case may delete the row that has it
	s.secondCase("overlapping case, the same subject", s.subject)
}

func (s *scenario) secondCase(kind string, of customer) {
	at := pick(s.random, moment{activity: "Begin", nth: 1}, s.moment())
	s.plan(at, func(ctx context.Context, r *round, _ string) error {
		r.count(kind, 1)
		r.group.Go(func() error { return r.runCase(ctx, s, of, nil) })
		return nil
	})
}

// repeatSignals sends each signal three times, whether or not the case is waiting for it.
func (s *scenario) repeatSignals() {
	for range 3 {
		s.plan(s.moment(), func(ctx context.Context, r *round, id string) error {
			for range 3 {
				r.count("signal repeated", r.review(ctx, s, id)+r.signal(ctx, id, erasure.SignalRetry, nil)+r.signal(ctx, id, erasure.SignalApprove, nil))
			}
			return nil
		})
	}
}

// interrupt ends a run early, so that the log and the counts are also checked for runs that do not erase.
func (s *scenario) interrupt() { turn(s, s.skip, s.cancel, s.skip, s.cancelInDoubt)() }

func (s *scenario) skip() {
	skip := erasure.Skip{Destination: pick(s.random, truth.Destinations...)}
	s.plan(s.moment(), func(ctx context.Context, r *round, id string) error {
		r.count("destination skipped, then retried", r.signal(ctx, id, erasure.SignalSkip, skip))
		return nil
	})
}

func (s *scenario) cancel() { s.plan(s.moment(), cancelCase) }

func cancelCase(ctx context.Context, r *round, id string) error {
	if r.service.Temporal.CancelWorkflow(ctx, id, "") == nil {
		r.count("case cancelled", 1)
	}
	return nil
}

// cancelInDoubt cancels once a delete's reply is lost, and before another attempt can learn what went.
func (s *scenario) cancelInDoubt() {
	c := pick(s.random, cuts[:len(truth.Destinations)]...)
	s.plan(moment{activity: "NoteControls", nth: 1}, func(ctx context.Context, r *round, id string) error {
		lost := make(chan struct{})
		r.arm(c, func() { close(lost) })
		select {
		case <-lost:
		case <-time.After(20 * time.Second): // the case is held up, and is cancelled wherever it is
		case <-ctx.Done():
		}
		r.group.Go(func() error { return cancelCase(ctx, r, id) })
		return r.outage(ctx, c.server, time.Second)
	})
}

func (r *round) arm(c cut, sprung func()) {
	r.proxies[c.server].arm(c, func() {
		r.count(c.String(), 1)
		sprung()
	})
}

func (r *round) outage(ctx context.Context, server string, lasts time.Duration) error {
	r.count("unreachable: "+server, 1)
	defer r.proxies[server].block()()
	if server == "weaviate" {
		defer r.proxies["weaviate-grpc"].block()()
	}
	return sleep(ctx, lasts)
}

// restart crashes a server and starts it again. One that others use is only cut off for a while.
func (r *round) restart(ctx context.Context, server string) error {
	own := r.databases.restarts[server] != nil
	if !own && r.servers.instance == "" {
		return r.outage(ctx, server, 3*time.Second)
	}
	r.steady.Lock()
	defer r.steady.Unlock()
	r.count("crashed and restarted: "+server, 1)
	if own {
		return r.databases.restart(server)
	}
	if err := r.servers.script(ctx, "restart", server); err != nil {
		return fmt.Errorf("restarting %s: %w", server, err)
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
