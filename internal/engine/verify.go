package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
	"unrecall/internal/receipt"
	"unrecall/internal/record"
	"unrecall/internal/text/shape"
)

// Verification is what was checked in one destination, besides searching it again.
type Verification struct {
	Controls
	ReadBack        int `json:"read_back"`
	VectorsRecalled int `json:"vectors_recalled"`
	VectorsCompared int `json:"vectors_compared"`
	// Unasked is true if the destination is searched by owner, and the subject has no value to ask it for.
	Unasked bool `json:"unasked,omitempty"`

	// reshaped counts, by collection, the rewritten records whose stored structure differs from what was written.
	reshaped map[string]int
}

const noteReshaped = "reshaped/"

// Verify checks a destination after the deletion. It reads every finished item back, searches with erased vectors, and
// checks the control records. It reopens any item that is not really erased, for the next search to plan again.
func (e *Engine) Verify(ctx context.Context, step Step) (v Verification, err error) {
	o, release, err := e.openWithSlot(ctx, step)
	if err != nil {
		return v, err
	}
	defer release()
	if err := o.awaitWriters(ctx, step); err != nil {
		return v, err
	}
	d := e.Config.Destination(step.Destination)
	v.reshaped = map[string]int{}
	collections, err := o.concerned(ctx, d)
	if err != nil {
		return v, err
	}
	v.Unasked = !o.file.Scoped() && slices.ContainsFunc(d.Collections, func(c *config.Collection) bool { return c.OwnerOnly }) && len(o.owners(d)) == 0
	for _, c := range collections {
		if !d.Unverified {
			if err := o.readBack(ctx, c, &v); err != nil {
				return v, err
			}
		}
	}
	if err := o.file.SetNote(ctx, noteReshaped+d.Name, v.reshaped); err != nil {
		return v, err
	}
	queries, returned, err := o.recall(ctx, d.Name)
	if err != nil {
		return v, err
	}
	if v.VectorsRecalled = queries; len(returned) > 0 {
		if err := o.file.Reopen(ctx, returned, nil); err != nil {
			return v, err
		}
	}
	v.Controls, err = o.checkControls(ctx, d.Name)
	return v, err
}

// noteMark, followed by a destination and a pass, holds the store's time at which that pass began to verify.
const noteMark = "mark/"

// awaitWriters waits for the app's transactions that began before the verification. Their writes are not visible yet,
// so the last search would miss them.
func (o *open) awaitWriters(ctx context.Context, step Step) error {
	store, ok := o.Stores.Get(step.Destination).(adapters.Transactional)
	if !ok {
		return nil
	}
	var mark string
	name := fmt.Sprintf("%s%s/%d", noteMark, step.Destination, step.Pass)
	err := o.file.Note(ctx, name, &mark)
	if err == nil && mark == "" { // a retry reuses the first mark, since a busy app always has some transaction open
		if mark, err = store.Mark(ctx); err == nil {
			err = errors.Join(o.file.SetNote(ctx, name, mark), o.file.MarkRemains(ctx, step.Destination, mark))
		}
	}
	if err != nil {
		return err
	}
	return store.AwaitWriters(ctx, mark)
}

func (o *open) readBack(ctx context.Context, c *config.Collection, v *Verification) error {
	filter := casefile.Filter{Destination: c.Destination, Collection: c.Name, States: []plan.State{plan.Done, plan.Gone}, Limit: deleteBatch}
	meter := progress.Start(ctx, "reading back "+c.Ref(), 0)
	for more := true; more; {
		page, err := o.file.Items(ctx, filter)
		if err != nil || len(page) == 0 {
			return err
		}
		items := plan.Batch(page, deleteBatch)
		more = len(page) == filter.Limit || len(items) < len(page)
		filter.After = items[len(items)-1].N
		if err := o.Stores.Throttle(ctx, c.Destination, len(items)); err != nil {
			return err
		}
		records, err := o.read(ctx, c, items)
		if err != nil {
			return err
		}
		v.ReadBack += len(items)
		meter.Add(len(items))
		var undone, reused []int
		for _, it := range items {
			r := records[it.Facts.Key]
			// Skip a record that is gone. Also skip a cache entry that is not surely the subject's, since another customer may have refilled it.
			if r == nil || c.Layer == config.Cache && !it.Facts.Certain && !it.Facts.Owned {
				continue
			}
			if it.Action.Rewrites() && !hasShapes(r, it.Facts.Shapes) {
				v.reshaped[c.Name]++
			}
			switch version := o.version(c, r); {
			case it.Action.Rewrites() && version == it.Expected:
				stale, err := o.staleVector(ctx, c, it, r, v)
				if err != nil {
					return err
				}
				if stale {
					undone = append(undone, it.N)
				}
			case version == it.Version:
				undone = append(undone, it.N)
			case it.Action == plan.Delete:
				reused = append(reused, it.N) // a new record has the key; if it is the subject's, the search finds it
			}
		}
		if len(undone)+len(reused) == 0 {
			continue
		}
		if err := o.file.MarkReused(ctx, reused); err != nil {
			return err
		}
		if err := o.file.Reopen(ctx, nil, undone); err != nil {
			return err
		}
	}
	return nil
}

func hasShapes(r *adapters.Record, shapes map[string]shape.Shape) bool {
	for name, s := range shapes {
		if f := r.Field(name); f != nil && f.Parts == nil && s.Check(f.Value) != nil {
			return false
		}
	}
	return true
}

// reshaped returns a receipt exception (a caveat) for each collection in which a rewritten record came back with a different
// structure, for example because a narrow column cut its JSON short. Unrecall keeps no copy to repair it from.
func (o *open) reshaped(ctx context.Context, destination string) (all []erasure.Exception, err error) {
	var counts map[string]int
	err = o.file.Note(ctx, noteReshaped+destination, &counts)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, erasure.Exception{Kind: erasure.Reshaped, Destination: destination, Name: name, Count: counts[name],
			Text: fmt.Sprintf("%s: %s in %s did not read back in the shape that was written; check that the app can still load them.",
				destination, receipt.Count(counts[name], "rewritten record"), name)})
	}
	return all, err
}

// staleVector reports whether a rewritten record's stored vector is not that of its new text.
func (o *open) staleVector(ctx context.Context, c *config.Collection, it *plan.Item, r *adapters.Record, v *Verification) (bool, error) {
	if o.Embedder == nil || !it.Facts.Embedded {
		return false, nil
	}
	var source *adapters.Record
	if record.EmbedsSource(r, c) {
		k, err := o.related(ctx, it)
		if err != nil {
			return false, err
		}
		if parent := k.source(it); parent != nil && (parent.State == plan.Done || parent.State == plan.Kept) {
			after, err := o.sourceAfter(ctx, parent, k)
			if errors.Is(err, errSourceChanged) {
				return false, nil // the app has changed or removed the source since
			}
			if err != nil {
				return false, err
			}
			source = &after.After
		}
	}
	n, same, err := o.compare(ctx, c, r, source)
	v.VectorsCompared += min(n, 1)
	return n > 0 && !same, err
}
