package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
)

// queue measures a case that has many items waiting because a common given name is reviewed, and then single decisions on them.
func (b *bench) queue(ctx context.Context) error {
	sizes := []int{500, b.scaled(20_000), b.scaled(200_000)}
	var opening, deciding [3]cost
	for i, size := range sizes {
		err := b.at(ctx, []opener{openPostgres}, func(s *site) (err error) {
			given := func(n int) memory {
				m := others(n)
				m.text = "Zoë will join the call. " + m.text
				return m
			}
			if err := s.load(ctx, given, 0, size); err != nil {
				return err
			}
			var status erasure.Status
			opening[i], err = s.spend(ctx, func() (h history, err error) {
				h.took, err = clocked(func() (err error) {
					status, err = s.file(ctx, erasure.AwaitingReview, "--review-common")
					return err
				})()
				return h, err
			})
			if err != nil || status.Pending != size {
				return errors.Join(err, fmt.Errorf("%d items wait, and %d should", status.Pending, size))
			}
			defer func() {
				err = errors.Join(err, s.service.Temporal.TerminateWorkflow(ctx, status.Case, "", "it has been measured"))
			}()
			deciding[i], err = s.decideSingly(ctx, status.Case)
			return err
		})
		if err != nil {
			return err
		}
	}
	b.table.grows(sprintf("`--review-common` for a name in %d rows", sizes[2]), opening[1], opening[2])
	work, few := sprintf("One decision among %d waiting items", sizes[2]), sprintf("among %d", sizes[0])
	b.table.within(work, deciding[2].took, few, deciding[0].took, 2)
	b.table.within("The same, in the worker's CPU time", deciding[2].cpu, few, deciding[0].cpu, 2)
	return b.afterMany(ctx, sizes[0], deciding[0])
}

// afterMany measures single decisions in a short queue, in a case that has already deleted many records.
func (b *bench) afterMany(ctx context.Context, waiting int, alone cost) error {
	deleted := b.scaled(25_000)
	return b.at(ctx, []opener{openPostgres}, func(s *site) (err error) {
		err = errors.Join(s.load(ctx, naming, 0, waiting), s.load(ctx, others, waiting, 2*deleted), s.load(ctx, proseOf(own, 12), 0, deleted))
		if err := errors.Join(err, s.start(ctx, "")); err != nil {
			return err
		}
		status, err := s.file(ctx, erasure.AwaitingReview)
		if err != nil {
			return err
		}
		defer func() {
			err = errors.Join(err, s.service.Temporal.TerminateWorkflow(ctx, status.Case, "", "it has been measured"))
		}()
		deciding, err := s.decideSingly(ctx, status.Case)
		b.table.within(sprintf("One decision among %d waiting items, after %d deletions", waiting, deleted), deciding.took, "after none", alone.took, 2)
		return err
	})
}

// decideSingly returns the mean cost of a decision, from sending it until it is carried out and the case waits again.
func (s *site) decideSingly(ctx context.Context, id string) (c cost, err error) {
	const decisions = 12
	file, err := s.service.Casefile.Case(ctx, id)
	if err != nil {
		return c, err
	}
	waiting, err := file.Waiting(ctx)
	if err != nil {
		return c, err
	}
	before, err := s.cpu()
	began := time.Now()
	for i := 0; i < decisions && err == nil; i++ {
		review := erasure.Review{Reviewer: "bench", Decision: []erasure.Decision{erasure.Keep, erasure.Redact, erasure.Delete}[i%3], Items: []string{erasure.ItemID(waiting[i*len(waiting)/decisions])}}
		var outcome erasure.Outcome
		if outcome, err = s.service.Review(ctx, id, casefile.Ticket{Review: review}); err == nil && outcome.Taken != 1 {
			err = fmt.Errorf("the decision was not taken: %+v", outcome)
		}
		if err == nil {
			_, err = s.service.Wait(ctx, id, nil)
		}
	}
	c.took = time.Since(began) / decisions
	after, failed := s.cpu()
	c.cpu = (after - before) / decisions
	return c, errors.Join(err, failed)
}
