package main

import (
	"context"
	"fmt"
	"time"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

// scan measures the search of one store for a subject who is mentioned here and there.
func (b *bench) scan(ctx context.Context, open opener, records int, what string) error {
	work := sprintf("Identify in %d %s", records, what)
	return b.at(ctx, []opener{open}, func(s *site) error {
		held := 0
		search := func() (time.Duration, error) {
			h, err := s.runCase(ctx, true, mentionsIn(held))
			return h.scanning, err
		}
		// race times the search and the stream on a fresh worker.
		race := func(settings string) (searching, streaming *runner, err error) {
			if err := s.start(ctx, settings); err != nil {
				return nil, nil, err
			}
			searching, streaming = s.onWorker("a search", search), s.streaming(ctx, held)
			return searching, streaming, s.race(searching, streaming)
		}
		var peaks []int
		var searching, streaming *runner
		for _, size := range []int{records / 10, records} {
			err := s.load(ctx, mentioning, held, size)
			if held = size; err != nil {
				return err
			}
			if _, ok := s.stores[0].(*weaviate); ok && size == records {
				time.Sleep(weaviateFlush)
			}
			if searching, streaming, err = race(""); err != nil {
				return err
			}
			peak, err := s.peak()
			if err != nil {
				return err
			}
			peaks = append(peaks, peak)
		}
		b.table.flat(work, peaks[0], peaks[1])
		b.table.against(work, searching, streaming, 1.5)

		// The floor has one connection, so here is the worker with no more.
		single, streaming, err := race(", concurrency: 1")
		if err != nil {
			return err
		}
		b.table.aside("The same, with `concurrency: 1`", single.took, streaming.name, streaming.took)

		if p, ok := s.stores[0].(*postgres); ok {
			ilike, err := medians(b.repeats, clocked(func() error { return p.ilike(ctx) }))
			if err != nil {
				return err
			}
			b.table.aside(work, searching.took, "`ILIKE ANY`", ilike[0])
		}
		return nil
	})
}

// time gives the median of each timing on a fresh worker, and that worker's peak memory.
func (s *site) time(ctx context.Context, settings string, timings ...timing) (times []time.Duration, peak int, err error) {
	if err := s.start(ctx, settings); err != nil {
		return nil, 0, err
	}
	if times, err = medians(s.repeats, timings...); err != nil {
		return nil, 0, err
	}
	peak, err = s.peak()
	return times, peak, err
}

// runCase runs a case to its end. One that does not find, and unless it is a dry run delete or rewrite,
// exactly the records that were planted is an error, and gives no figure.
func (s *site) runCase(ctx context.Context, dryRun bool, planted int) (h history, err error) {
	id, status, err := s.run(ctx, dryRun)
	if err != nil {
		return h, err
	}
	found, deleted := 0, 0
	for _, d := range status.Destinations {
		found, deleted = found+d.Found, deleted+d.Deleted+d.Rewritten
	}
	if found != planted || !dryRun && deleted != planted {
		return h, fmt.Errorf("%d records were planted, but the case ended as %+v", planted, status)
	}
	return s.history(ctx, id)
}

func (s *site) run(ctx context.Context, dryRun bool) (id string, status erasure.Status, err error) {
	return s.runRequest(ctx, erasure.Request{Subject: subject, DryRun: dryRun, Mixed: s.mixed})
}

func (s *site) runRequest(ctx context.Context, request erasure.Request) (id string, status erasure.Status, err error) {
	request.Trigger, request.RequestedBy = erasure.GDPR, "bench"
	started, _, err := s.service.Start(ctx, request, cases.Origin{})
	if err != nil {
		return "", status, err
	}
	if status, err = s.await(ctx, started.Case); err != nil {
		_ = s.service.Temporal.TerminateWorkflow(context.WithoutCancel(ctx), started.Case, "", "the benchmark has stopped") // it may have ended
	}
	return started.Case, status, err
}

// await looks in on a case seldom, since a query costs the worker and Temporal time.
func (s *site) await(ctx context.Context, id string) (status erasure.Status, err error) {
	for {
		waiting, cancel := context.WithTimeout(ctx, 15*time.Second)
		err := s.service.Temporal.GetWorkflow(waiting, id, "").Get(waiting, &status)
		deadline, _ := waiting.Deadline()
		if cancel(); err == nil || time.Until(deadline) > time.Second {
			return status, err
		}
		if status, _, err = s.service.Status(ctx, id); err != nil {
			return status, err
		}
		if status.State.NeedsPerson() {
			return status, fmt.Errorf("the case is stuck: %+v", status)
		}
	}
}
