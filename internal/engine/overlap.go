package engine

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/sourcegraph/conc/pool"

	"unrecall/adapters"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
)

// overlap reports whether one step may be read and checked while the other is being deleted. That needs plain deletes in one
// collection, where no record can depend on another and no trigger can change one.
func (st *stage) overlap(a, b plan.Step, children map[int][]*plan.Item) bool {
	schema, collection := st.parties.Ties.Schemas[st.Destination], a.Items[0].Collection
	tied := func(it *plan.Item) bool {
		return it.Collection != collection || it.Action != plan.Delete || len(children[it.N]) > 0
	}
	return !schema.Triggers && !slices.ContainsFunc(a.Items, tied) && !slices.ContainsFunc(b.Items, tied) &&
		!slices.ContainsFunc(schema.ForeignKeys, func(fk adapters.ForeignKey) bool { return fk.To == collection })
}

// runOverlapping runs steps that may overlap. It runs two at a time once the destination has a second slot free.
func (st *stage) runOverlapping(ctx context.Context, steps []plan.Step, meter *progress.Meter) error {
	var next atomic.Int64
	work := func() error {
		for i := int(next.Add(1)) - 1; i < len(steps); i = int(next.Add(1)) - 1 {
			if err := st.run(ctx, steps[i]); err != nil {
				next.Store(int64(len(steps)))
				return err
			}
			meter.Add(len(steps[i].Items))
		}
		return nil
	}
	if len(steps) < 2 {
		return work()
	}
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	both := pool.New().WithErrors().WithFirstError()
	both.Go(func() error {
		defer giveUp()
		return work()
	})
	both.Go(func() error {
		release, err := st.Stores.Acquire(waiting, st.Destination)
		if err != nil {
			return nil //nolint:nilerr // the steps were run without a second slot
		}
		defer release()
		return work()
	})
	return both.Wait()
}
