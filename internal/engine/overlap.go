package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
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

// runOverlapping runs steps that may overlap. Once the destination has a second slot free, each step is read and checked while the one
// before it is deleted. The deletes themselves stay in order, so they never meet each other's locks in the store.
func (st *stage) runOverlapping(ctx context.Context, steps []plan.Step, meter *progress.Meter) error {
	// The first call of finish[i] runs step i. Any later call waits for the step to end, and returns the same error.
	finish := make([]func() error, len(steps))
	for i, step := range steps {
		before := func() error { return nil }
		if i > 0 {
			before = finish[i-1]
		}
		finish[i] = sync.OnceValue(func() error {
			if err := cmp.Or(st.run(ctx, step, before), before()); err != nil {
				return err
			}
			meter.Add(len(step.Items))
			return nil
		})
	}
	var next atomic.Int64
	work := func() (err error) {
		for i := int(next.Add(1)) - 1; i < len(steps) && err == nil; i = int(next.Add(1)) - 1 {
			err = finish[i]()
		}
		return err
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
