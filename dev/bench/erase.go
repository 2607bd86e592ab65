package main

import (
	"context"
	"time"
)

var allStores = []opener{openPostgres, openWeaviate, openNeo4j, openRedis}

// erase plants the subject's records evenly over the stores, and erases them.
func (s *site) erase(ctx context.Context, records int) (history, error) {
	if err := s.load(ctx, own, 0, records/len(s.stores)); err != nil {
		return history{}, err
	}
	return s.runCase(ctx, false, records)
}

// usual measures a whole case of a usual size.
func (b *bench) usual(ctx context.Context) error {
	const records = 200
	among := b.scaled(10_000)
	work := sprintf("A case of %d records, among %d in each of four stores", records, among)
	return b.at(ctx, allStores, func(s *site) error {
		var h history
		erase := func() (_ time.Duration, err error) {
			h, err = s.erase(ctx, records)
			return h.took, err
		}
		if err := s.load(ctx, others, 0, among/10); err != nil {
			return err
		}
		_, tenth, err := s.time(ctx, "", erase)
		if err != nil {
			return err
		}
		if err := s.load(ctx, others, among/10, among); err != nil {
			return err
		}
		empty := func() (time.Duration, error) { return s.empty(ctx, h.shape) }
		times, full, err := s.time(ctx, "", erase, empty, clocked(func() error { return s.stream(ctx, among) }))
		if err != nil {
			return err
		}
		b.table.within(sprintf("%s (%d history events)", work, h.events), times[0], "an empty workflow and two streams", times[1]+2*times[2], 2)
		b.table.flat(work, tenth, full)
		return nil
	})
}

// large measures a very large subject beside one a tenth the size, once each.
func (b *bench) large(ctx context.Context) error {
	records := b.scaled(100_000) / 400 * 400
	return b.at(ctx, allStores, func(s *site) error {
		var runs [2]history
		var peaks [2]int
		held := 0
		for i, size := range []int{records / 10, records} {
			among := size * 3 / 10 // more than the subject has in a store, or the plan would wait for approval
			err := s.load(ctx, others, held, among)
			if held = among; err != nil {
				return err
			}
			if err := s.start(ctx, ""); err != nil {
				return err
			}
			if runs[i], err = s.erase(ctx, size); err != nil {
				return err
			}
			if peaks[i], err = s.peak(); err != nil {
				return err
			}
			if err := s.stream(ctx, among); err != nil {
				return err
			}
		}
		work := sprintf("A subject with %d records in four stores", records)
		b.table.within(work, runs[1].took, sprintf("one with %d", records/10), runs[0].took, 12)
		b.table.row("Its history", sprintf("%d events", runs[1].events), sprintf("one with %d, %d events", records/10, runs[0].events),
			"", "under 1,000", runs[1].events < 1000)
		b.table.bounded(work, peaks[0], peaks[1])
		return nil
	})
}
