package engine

import (
	"context"
	"slices"
	"time"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/plan"
)

// reconcileFor is how long a store that is down may hold up the end of a case.
const reconcileFor = 5 * time.Second

// reconcile reads back the items whose change was begun but never confirmed, for example after a cancel, so that the
// receipt's counts are right. It returns how many it could not read, by destination.
func (o *open) reconcile(ctx context.Context) (unknown map[string]int, err error) {
	ready, err := o.file.Items(ctx, casefile.Filter{States: []plan.State{plan.Ready}})
	if err != nil {
		return nil, err
	}
	unknown = map[string]int{}
	for c, items := range o.byCollection(slices.DeleteFunc(ready, func(it *plan.Item) bool { return !it.Intended })) {
		records, err := o.readWithRetry(ctx, c, items)
		if err != nil {
			unknown[c.Destination] += len(items)
			continue
		}
		for _, it := range items {
			r, deleting := records[it.Facts.Key], it.Action == plan.Delete
			if deleting && r == nil || !deleting && r != nil && it.Expected != it.Version && o.version(c, r) == it.Expected {
				it.Move(plan.Finished)
			}
		}
		if err := o.file.Finish(ctx, items); err != nil {
			return nil, err
		}
	}
	return unknown, nil
}

func (o *open) readWithRetry(ctx context.Context, c *config.Collection, items []*plan.Item) (map[string]*adapters.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, reconcileFor)
	defer cancel()
	for {
		records, err := o.read(ctx, c, items)
		if err == nil {
			return records, nil
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(reconcileFor / 10):
		}
	}
}
