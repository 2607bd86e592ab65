package main

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"unrecall/dev/chaos/truth"
)

const (
	// startEvery spreads a round's cases, so that any fault finds some at every step.
	startEvery = 750 * time.Millisecond
	// patience is how long after the last fault every case must have ended, with no one's help but the reviewer's.
	patience = 3 * time.Minute
	// attempts is how often the harness tries a call of its own, a quarter of a second apart.
	attempts = 120
)

var (
	errOutOfPatience = errors.New("the faults stopped long ago")
	errOutOfTime     = errors.New("out of time before all seeds were played; give a longer -timeout")
)

// round is some scenarios on one site at once, so that each also suffers the faults of the others.
type round struct {
	site
	scenarios []*scenario
	report    *report
	group     *errgroup.Group
	// steady is held to restart a server. The app writes only between restarts, so it always knows whether a write landed.
	steady sync.RWMutex

	mu        sync.Mutex
	striking  int
	lastFault time.Time
}

func newRound(set *servers, result *report, first, seeds int) *round {
	r := &round{site: site{servers: set}, report: result}
	for i := range seeds {
		r.scenarios = append(r.scenarios, newScenario(first+i))
	}
	return r
}

// play seeds the stores, runs the cases under their faults, and checks the outcome. Workers must be running.
func (r *round) play(ctx context.Context) error {
	for _, s := range r.scenarios {
		for _, record := range s.records {
			if err := r.app.Add(ctx, record); err != nil {
				return err
			}
		}
	}
	storm, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.group, storm = errgroup.WithContext(storm)
	r.lastFault = time.Now()
	go func() {
		for sleep(storm, time.Second) == nil {
			if r.calmFor() > patience {
				stop(errOutOfPatience)
			}
		}
	}()
	for i, s := range r.scenarios {
		r.group.Go(func() error {
			if err := sleep(storm, time.Duration(i)*startEvery); err != nil {
				return err
			}
			return r.runCase(storm, s, s.subject, s.faults)
		})
	}
	err := r.group.Wait()
	if cause := context.Cause(storm); err != nil && !errors.Is(cause, errOutOfPatience) && !errors.Is(cause, errOutOfTime) {
		return err
	}
	r.workers.stop(0, 1)
	// Cases that were cut short are violations, and what they did so far is still checked.
	checking, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	return errors.Join(context.Cause(ctx), r.check(checking))
}

// strike lets a fault loose.
func (r *round) strike(ctx context.Context, f fault, caseID string) {
	track := func(n int) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.striking, r.lastFault = r.striking+n, time.Now()
	}
	track(1)
	r.group.Go(func() error {
		defer track(-1)
		if err := sleep(ctx, f.at.delay); err != nil {
			return err
		}
		return f.strike(ctx, r, caseID)
	})
}

func (r *round) calmFor() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.striking > 0 {
		return 0
	}
	return time.Since(r.lastFault)
}

func (r *round) count(fault string, n int) { r.report.add(r.report.faults, fault, n) }

// persist makes a call of the harness's own, again if it meets a connection that a restart has broken.
func (r *round) persist(ctx context.Context, call func() error) (err error) {
	for range attempts {
		r.steady.RLock()
		err = call()
		r.steady.RUnlock()
		if err == nil || sleep(ctx, 250*time.Millisecond) != nil {
			break
		}
	}
	return err
}

func (r *round) check(ctx context.Context) error {
	var now truth.Snapshot
	var log truth.Log
	err := r.persist(ctx, func() (err error) {
		if now, err = r.app.Read(ctx, true); err == nil {
			log, err = truth.ReadLog(ctx, r.direct["CASEFILE_URL"])
		}
		return err
	})
	if err != nil {
		return err
	}
	printed, err := os.ReadFile(r.logPath)
	if err != nil {
		return err
	}
	for _, entry := range log {
		printed = append(printed, entry.Receipt...)
	}
	var records []*truth.Record
	var cases []*truth.Case
	for _, s := range r.scenarios {
		if s.names(printed) {
			s.violate(truth.CopyKept, "the workers' log or the audit log names a customer")
		}
		records, cases = append(records, s.records...), append(cases, s.cases...)
		r.report.addScenario(s, log, append(s.broken, truth.Check(s.records, s.cases, log, now)...))
	}
	shared := append(truth.CheckStrays(records, now), log.Check(string(r.service.Log.Keys()[0]), cases)...)
	if r.workers.died > 0 {
		shared = append(shared, truth.Violation{Promise: truth.Unfinished, Detail: "a worker exited by itself"})
	}
	r.report.addViolations(r.scenarios[0].seed, len(r.scenarios), shared)
	return nil
}
