package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
	"unrecall/internal/record"
	"unrecall/internal/text/repeat"
)

// Stage is the deletion in one layer of one destination. It takes only the items that were ready by its Round. An item
// decided later waits for the next deletion, so that its earlier layers go first.
type Stage struct {
	Step
	Layer config.Layer `json:"layer"`
	// Skipped are the skipped destinations, in which an item's source records cannot be read.
	Skipped []string `json:"skipped,omitempty"`
}

type stage struct {
	*open
	Stage
	// texts has, by item, the words that each unfinished record had when the stage began. It is filled only if the
	// store has triggers.
	texts map[int][]uint32
	// busy is the store's reason for skipping a record that the app has locked.
	busy string
	// sampled counts the records of each collection whose bytes have been noted for a purge.
	sampled map[string]int
}

// StagedDelete deletes and rewrites a stage's items, by exact key and in batches, and returns how
// many it dealt with. A cancel stops it between batches.
func (e *Engine) StagedDelete(ctx context.Context, s Stage) (total int, err error) {
	o, err := e.openAt(ctx, s.Step)
	if err != nil {
		return 0, err
	}
	st := &stage{open: o, Stage: s, texts: map[int][]uint32{}, sampled: map[string]int{}}
	err = e.withSlot(ctx, s.Destination, func() (err error) {
		total, err = st.runRounds(ctx)
		return err
	})
	if err == nil && !o.file.Scoped() { // with a scope, tidying is left to the next survey, to keep the deletion fast
		_, err = o.tidy(ctx, s.Destination) // the next survey reports anything that could not be tidied
	}
	return total, err
}

// runRounds carries out the stage's items, and returns how many it finished. The caller holds a slot at the destination.
func (st *stage) runRounds(ctx context.Context) (total int, err error) {
	if err := cmp.Or(st.followHolds(ctx), st.beforeStage(ctx, st.Destination), st.eachOpen(ctx, st.remember)); err != nil {
		return 0, err
	}
	// A trigger may refuse to delete a row until others are gone, so repeat while each round makes progress.
	for done, blocked := 1, 1; done > 0 && blocked > 0; {
		done, blocked, err = st.round(ctx)
		if total += done; err != nil {
			return total, err
		}
	}
	if err := cmp.Or(st.eachOpen(ctx, st.adopt), st.afterStage(ctx, st.Destination)); err != nil {
		return total, err
	}
	if st.busy != "" { // fail, so that the step is retried and frees its slot meanwhile
		return total, adapters.Faultf(adapters.Timeout, nil, "%s", st.busy)
	}
	return total, nil
}

func (st *stage) round(ctx context.Context) (done, blocked int, err error) {
	filter := casefile.Filter{Destination: st.Destination, States: []plan.State{plan.Ready, plan.Blocked}}
	if len(st.parties.Ties.Schemas[st.Destination].ForeignKeys) == 0 {
		filter.Layer = st.Layer
	}
	items, err := st.file.Items(ctx, filter)
	if err == nil {
		items, err = st.withoutDropped(ctx, items)
	}
	if err != nil {
		return 0, 0, err
	}
	steps, children := plan.Order(items, deleteBatch)
	// A child must be deleted before its parent, so take it now even if it belongs to a later layer.
	due := map[int]bool{}
	var take func(*plan.Item)
	take = func(it *plan.Item) {
		if !due[it.N] && it.Round <= st.Round {
			due[it.N] = true
			for _, child := range children[it.N] {
				take(child)
			}
		}
	}
	for _, it := range items {
		if it.Layer == st.Layer {
			take(it)
		}
	}
	if err := st.willChange(ctx, st.Destination, slices.DeleteFunc(slices.Clone(items), func(it *plan.Item) bool { return !due[it.N] })); err != nil {
		return 0, 0, err
	}
	meter := progress.Start(ctx, "deleting and rewriting in "+st.Destination, len(due))
	for len(steps) > 0 {
		n := 1
		for n < len(steps) && st.overlap(steps[n-1], steps[n], children) {
			n++
		}
		ready := st.ready(steps[:n], due, children)
		if err := st.runOverlapping(ctx, ready, meter); err != nil {
			return done, blocked, err
		}
		for _, step := range ready {
			for _, it := range step.Items {
				switch it.State {
				case plan.Done:
					done++
				case plan.Blocked:
					blocked++
				}
			}
		}
		steps = steps[n:]
	}
	return done, blocked, nil
}

// ready trims each step to the items that are due and wait for no child. It drops a cycle that would lose an item.
func (st *stage) ready(steps []plan.Step, due map[int]bool, children map[int][]*plan.Item) (ready []plan.Step) {
	for _, step := range steps {
		whole, taken := len(step.Items), map[int]bool{}
		for _, it := range step.Items {
			taken[it.N] = due[it.N] && (step.Cycle || st.childrenDone(it, children, taken))
		}
		step.Items = slices.DeleteFunc(step.Items, func(it *plan.Item) bool { return !taken[it.N] || !st.childrenDone(it, children, taken) })
		if len(step.Items) > 0 && (!step.Cycle || len(step.Items) == whole) {
			ready = append(ready, step)
		}
	}
	return ready
}

// childrenDone reports whether all of an item's children are done, or are in the same step. If not, the item must wait.
func (st *stage) childrenDone(it *plan.Item, children map[int][]*plan.Item, taken map[int]bool) bool {
	return !slices.ContainsFunc(children[it.N], func(c *plan.Item) bool { return c.State != plan.Done && c.State != plan.Gone && !taken[c.N] })
}

func (st *stage) run(ctx context.Context, step plan.Step, await func() error) error {
	for _, it := range step.Items {
		if _, err := st.collection(it.Destination, it.Collection); err != nil {
			return err
		}
	}
	if err := st.Stores.Throttle(ctx, st.Destination, len(step.Items)); err != nil {
		return err
	}
	return st.carryOut(ctx, step, await)
}

// confirmSources rereads the source records that these items derive from. If the app has changed a source, it may no
// longer be the subject's, so the source and its items go back to be classified again.
func (st *stage) confirmSources(ctx context.Context, items []*plan.Item) error {
	var numbers []int
	for _, it := range items {
		if it.Layer != config.Cache && !it.Intended {
			numbers = append(append(numbers, it.Lead), it.Parents...)
		}
	}
	if numbers = slices.DeleteFunc(numbers, func(n int) bool { return n == 0 }); len(numbers) == 0 {
		return nil
	}
	sources, err := st.file.Items(ctx, casefile.Filter{Numbers: numbers, States: []plan.State{plan.Ready, plan.Deferred, plan.Blocked, plan.Changed}})
	if err != nil {
		return err
	}
	changed := map[int]bool{}
	for c, batch := range st.byCollection(sources) {
		if slices.Contains(st.Skipped, c.Destination) {
			continue
		}
		records, err := st.read(ctx, c, batch)
		if fault, ok := errors.AsType[*adapters.Fault](err); ok && c.Destination != st.Destination {
			return adapters.Faultf(fault.Code, err, "the sources of its records cannot be read in %s: %s", c.Destination, fault.Hint)
		}
		if err != nil {
			return err
		}
		for _, source := range batch {
			r := records[source.Facts.Key]
			if err := st.adopt(ctx, c, source, r); err != nil {
				return err
			}
			if r != nil && !source.Intended && !st.classified(c, source, r) {
				st.alter(c, source, r)
			}
			changed[source.N] = source.State == plan.Changed
		}
	}
	for _, it := range items {
		if !it.Intended && (changed[it.Lead] || slices.ContainsFunc(it.Parents, func(n int) bool { return changed[n] })) {
			it.Move(plan.Altered)
		}
	}
	return st.file.Finish(ctx, slices.DeleteFunc(sources, func(it *plan.Item) bool { return !changed[it.N] }))
}

// eachOpen visits the record of every unfinished item in the destination. It does nothing unless the destination has
// triggers.
func (st *stage) eachOpen(ctx context.Context, visit func(context.Context, *config.Collection, *plan.Item, *adapters.Record) error) error {
	filter := casefile.Filter{
		Destination: st.Destination, States: []plan.State{plan.Waiting, plan.Following, plan.Deferred, plan.Ready, plan.Blocked}, Listed: true, Limit: deleteBatch,
	}
	for st.parties.Ties.Schemas[st.Destination].Triggers {
		items, err := st.file.Items(ctx, filter)
		if err != nil || len(items) == 0 {
			return err
		}
		filter.After = items[len(items)-1].N
		for c, batch := range st.byCollection(items) {
			records, err := st.read(ctx, c, batch)
			for _, it := range batch {
				if err == nil {
					err = visit(ctx, c, it, records[it.Facts.Key])
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (st *stage) remember(_ context.Context, c *config.Collection, it *plan.Item, r *adapters.Record) error {
	if r != nil && st.version(c, r) == it.Version {
		st.texts[it.N] = repeat.Words(record.Texts(r, c)...)
	}
	return nil
}

// adopt accepts a record's new version if one of our own deletes changed it through a trigger. We assume that if the
// record has gained no new word and no new owner since the stage began.
func (st *stage) adopt(ctx context.Context, c *config.Collection, it *plan.Item, r *adapters.Record) error {
	if err := st.followEdit(ctx, c, it, r, nil); err != nil {
		return err
	}
	before, known := st.texts[it.N]
	if !known || r == nil || it.Intended || st.version(c, r) == it.Version {
		return nil
	}
	words := repeat.Words(record.Texts(r, c)...)
	if repeat.Shared(words, before) < len(words) || slices.ContainsFunc(record.Select(r, c.Owner), func(owner string) bool {
		return !slices.Contains(it.Facts.Scopes, owner) && owner != st.wanted.Ghost(c)
	}) {
		return nil
	}
	it.Version = st.version(c, r)
	return st.file.Adopt(ctx, it)
}
