package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/search/find"
)

const (
	deleteBatch = 500
	// batchTimeout bounds a batch, and batchGrace is how long one may go on after a cancel.
	batchTimeout = 10 * time.Minute
	batchGrace   = 1500 * time.Millisecond
)

// carryOut deletes or rewrites each item of a step, and stores the item's new state. Before it deletes, it calls await, which
// waits for the previous step to end and returns that step's error.
func (st *stage) carryOut(ctx context.Context, step plan.Step, await func() error) error {
	held, err := st.Casefile.Held(ctx, refsOf(step.Items)) // another case may have placed a hold since these were planned
	if err != nil {
		return err
	}
	if err := st.confirmSources(ctx, step.Items); err != nil {
		return err
	}
	var toRewrite []*plan.Item
	for _, it := range step.Items {
		switch {
		case it.State == plan.Changed:
		case held[it.Ref]:
			it.Move(plan.Stopped)
		case it.Action.Rewrites():
			toRewrite = append(toRewrite, it)
		}
	}
	for len(toRewrite) > 0 {
		batch := plan.Batch(toRewrite, rewriteBatch)
		if err := uninterrupted(ctx, func(longer context.Context) error { return st.rewrite(longer, ctx, batch) }); err != nil {
			return err
		}
		toRewrite = toRewrite[len(batch):]
	}
	// A rewrite that would leave nothing has changed its item's action to delete, so those items are included.
	toDelete := slices.DeleteFunc(slices.Clone(step.Items), func(it *plan.Item) bool {
		return it.Action != plan.Delete || it.State != plan.Ready && it.State != plan.Blocked
	})
	return uninterrupted(ctx, func(longer context.Context) error {
		if whole := !step.Cycle || len(toDelete) == len(step.Items); whole && len(toDelete) > 0 {
			if err := st.delete(longer, toDelete, step.Cycle, func() error { return cmp.Or(await(), ctx.Err()) }); err != nil {
				return err
			}
		}
		return st.file.Finish(longer, step.Items)
	})
}

func refsOf(items []*plan.Item) []keyring.Digest {
	refs := make([]keyring.Digest, len(items))
	for i, it := range items {
		refs[i] = it.Ref
	}
	return refs
}

// uninterrupted runs do unless the context is already cancelled. After a cancel, do gets batchGrace to finish, so that
// we know what was deleted. If it takes longer, the audit reads its records back.
func uninterrupted(ctx context.Context, do func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	batch, cancel := context.WithTimeout(context.WithoutCancel(ctx), batchTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(batchGrace, cancel) })()
	return do(batch)
}

// delete deletes records of one collection, or all of a cycle at once. It reads and checks them first, and then calls await as
// carryOut describes.
func (st *stage) delete(ctx context.Context, items []*plan.Item, cycle bool, await func() error) error {
	present := map[int]*plan.Item{}
	for c, batch := range st.byCollection(items) {
		// Read first, and record the intent to delete only for records that exist. That keeps the counts exact after a
		// crash.
		records, err := st.read(ctx, c, batch)
		if err != nil {
			return err
		}
		parents, err := st.withNewChildren(ctx, c, batch, items)
		if err != nil {
			return err
		}
		doomed := map[string]*plan.Item{}
		for _, it := range batch {
			r := records[it.Facts.Key]
			if err := st.adopt(ctx, c, it, r); err != nil {
				return err
			}
			switch {
			case r == nil && it.Intended:
				it.Move(plan.Finished) // an earlier attempt deleted it and crashed before saving that
			case r == nil:
				it.Move(plan.Missed)
			case !st.classified(c, it, r):
				st.alter(c, it, r)
			case slices.Contains(parents, it.Facts.Key):
				it.Move(plan.Altered) // the next search finds it again, with the new child
			default:
				doomed[it.Facts.Key], present[it.N] = it, it
			}
		}
		if err := await(); err != nil {
			return err
		}
		if err := st.sample(ctx, c, batch, records, doomed); err != nil {
			return err
		}
	}
	if cycle && slices.ContainsFunc(items, func(it *plan.Item) bool { return it.State == plan.Changed }) {
		return nil // a cycle is deleted whole or not at all
	}
	intended, err := st.file.Intend(ctx, slices.Collect(maps.Keys(present)))
	if err != nil || len(intended) == 0 {
		return err
	}
	slices.Sort(intended)
	items = slices.DeleteFunc(slices.Clone(items), func(it *plan.Item) bool { // keep the order, in which children come first
		_, found := slices.BinarySearch(intended, it.N)
		return !found
	})
	results, err := st.remove(ctx, items, cycle)
	for i, result := range results {
		if result.Outcome == adapters.Busy {
			items[i].Intended, st.busy = false, st.safeReason(result.Reason)
			continue
		}
		items[i].Move(moveAfter(result.Outcome))
		items[i].Refusal, items[i].Intended = st.safeReason(result.Reason), result.Outcome == adapters.Done
	}
	return err
}

// sample keeps what verification and a purge will look for, of the records that are about to be deleted.
func (st *stage) sample(ctx context.Context, c *config.Collection, batch []*plan.Item, records map[string]*adapters.Record, doomed map[string]*plan.Item) error {
	if err := st.sampleVectors(ctx, c, records, doomed); err != nil {
		return err
	}
	var going []*adapters.Record
	for _, it := range batch {
		if doomed[it.Facts.Key] != nil {
			going = append(going, records[it.Facts.Key])
		}
	}
	return st.noteBytes(ctx, c, going, nil)
}

// withNewChildren returns the keys in a batch that a searched table still refers to with ON DELETE SET NULL. The children that the
// search found are already handled, so these are new. Deleting the parent would remove the only link by which to find them.
// If a record's known child is in the same step, the store cannot tell that child from a new one, so that foreign key is not checked for it.
func (st *stage) withNewChildren(ctx context.Context, c *config.Collection, batch, step []*plan.Item) (parents []string, err error) {
	store, ok := st.Stores.Get(c.Destination).(adapters.Relational)
	for _, fk := range st.parties.Ties.Schemas[c.Destination].ForeignKeys {
		child := st.Config.Collection(c.Destination, fk.From)
		if !ok || fk.OnDelete != adapters.SetNull || fk.To != c.Name || child == nil || child.OwnerOnly || child.Layer == config.Cache {
			continue
		}
		link, known := datamap.LinkOf(c.Destination, fk), map[string]bool{}
		for _, it := range step {
			for _, p := range it.Facts.Pointers {
				known[p.Value] = known[p.Value] || p.Link == link && it.Collection == fk.From
			}
		}
		var keys []string
		for _, it := range batch {
			if !slices.ContainsFunc(it.Facts.Links[link], func(value string) bool { return known[value] }) {
				keys = append(keys, it.Facts.Key)
			}
		}
		more, err := store.Referenced(ctx, fk, keys)
		if parents = append(parents, more...); err != nil {
			return nil, err
		}
	}
	return parents, nil
}

func (st *stage) remove(ctx context.Context, items []*plan.Item, cycle bool) ([]adapters.Result, error) {
	keys, byKey := map[string][]string{}, map[[2]string]*plan.Item{}
	for _, it := range items {
		keys[it.Collection], byKey[[2]string{it.Collection, it.Facts.Key}] = append(keys[it.Collection], it.Facts.Key), it
	}
	guard := func(collection string, r *adapters.Record) bool {
		it := byKey[[2]string{collection, r.Key}]
		return it != nil && st.classified(st.Config.Collection(st.Destination, collection), it, r)
	}
	store, collection := st.Stores.Get(st.Destination), items[0].Collection
	relational, ok := store.(adapters.Relational)
	if !cycle || !ok {
		return store.Delete(ctx, collection, keys[collection], func(r *adapters.Record) bool { return guard(collection, r) })
	}
	result, err := relational.DeleteTogether(ctx, keys, guard)
	if err != nil {
		return nil, err
	}
	return slices.Repeat([]adapters.Result{result}, len(items)), nil
}

// classified reports whether a record is still the one that its item was planned for.
func (o *open) classified(c *config.Collection, it *plan.Item, r *adapters.Record) bool {
	return it.Facts.Flush || o.version(c, r) == it.Version && !o.untied(c, it, r)
}

// untied reports whether a record no longer has the numeric id that was its only link to the subject. A record's
// version does not cover numbers.
func (o *open) untied(c *config.Collection, it *plan.Item, r *adapters.Record) bool {
	f := &it.Facts
	return !f.Owned && !f.Certain && !it.Intended && (slices.ContainsFunc(f.Pointers, func(p plan.Pointer) bool { return !find.Points(r, p) }) ||
		f.Unsure && !o.search(c).Again(r).Facts.Unsure)
}

// alter marks an item as changed since it was classified. If the version is the same, the next search finds the same
// item again, so its decision is cleared.
func (o *open) alter(c *config.Collection, it *plan.Item, r *adapters.Record) {
	if it.Move(plan.Altered); r != nil && o.version(c, r) == it.Version {
		it.Review = plan.Review{}
	}
}

func moveAfter(outcome adapters.Outcome) plan.Move {
	switch outcome {
	case adapters.Done:
		return plan.Finished
	case adapters.Absent:
		return plan.Missed
	case adapters.Changed:
		return plan.Altered
	}
	return plan.Refused
}

// safeReason withholds a store's reason if a table or a constraint in it is named after a customer.
func (o *open) safeReason(reason string) string {
	if reason != "" && o.personalAmong(o.directory.get(), reason) {
		return "the store refused, and its reason names a customer; starter doctor shows what stands in the way"
	}
	return reason
}
