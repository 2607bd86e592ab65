package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/rewrite"
	"unrecall/internal/search/find"
)

// rewriteBatch is how many rewrites are recorded in the casefile together, and made in one transaction if the store has
// those. Each holds a Postgres lock in the casefile meanwhile.
const rewriteBatch = 50

// write is a rewrite that has been worked out, and has yet to be made.
type write struct {
	item    *plan.Item
	related related
	before  *adapters.Record
	result  rewrite.Result
}

// rewriting is one batch of rewrites in one collection.
type rewriting struct {
	*stage
	c     *config.Collection
	items []*plan.Item
	// bounced has the items that this batch has sent back to review. The items that follow them are not written either.
	bounced map[int]bool
}

// rewrite carries out the rewrites of items in one collection. If nothing would be left of a record, it only changes
// the item's action to delete. Once stop is cancelled, it starts no further write.
func (st *stage) rewrite(ctx, stop context.Context, items []*plan.Item) error {
	b := &rewriting{st, st.Config.Collection(items[0].Destination, items[0].Collection), items, map[int]bool{}}
	unlock, err := st.Casefile.Lock(ctx, refsOf(items)) // so that two cases cannot overwrite each other's rewrites
	if err != nil {
		return err
	}
	defer unlock()
	writes, err := b.prepareAll(ctx)
	if err == nil {
		writes, err = b.intend(ctx, writes)
	}
	if err = cmp.Or(err, stop.Err()); err == nil {
		err = b.writeAll(ctx, stop, writes)
	}
	return cmp.Or(err, st.file.Finish(ctx, items))
}

// sentBack reports whether this batch has sent the item, or the item that it follows, back to review.
func (b *rewriting) sentBack(it *plan.Item) bool { return b.bounced[it.N] || b.bounced[it.Lead] }

// prepareAll reads the batch's records, and returns the writes that are to be made.
func (b *rewriting) prepareAll(ctx context.Context) (writes []write, err error) {
	relatives, err := b.relatives(ctx, b.items...)
	if err != nil {
		return nil, err
	}
	records, err := b.read(ctx, b.c, b.items)
	if err != nil {
		return nil, err
	}
	for _, it := range b.items {
		if relatives[it.N].State != plan.Ready || b.sentBack(it) { // it has gone back to review with another item
			it.Action = ""
			continue
		}
		w := write{item: it, before: records[it.Facts.Key]}
		if w.related, err = b.withWording(ctx, it, relatives); err != nil {
			return nil, err
		}
		if due, err := b.prepareOne(ctx, &w); err != nil {
			return nil, err
		} else if due {
			writes = append(writes, w)
		}
	}
	return writes, nil
}

// prepareOne works out the new record and its vectors, and reports whether there is a write to make.
func (b *rewriting) prepareOne(ctx context.Context, w *write) (due bool, err error) {
	it, c := w.item, b.c
	if err := b.adopt(ctx, c, it, w.before); err != nil {
		return false, err
	}
	// A record that is missing or has changed is left to the next search.
	if w.before == nil || !b.classified(c, it, w.before) && (!it.Intended || b.version(c, w.before) != it.Expected) {
		b.alter(c, it, w.before)
		return false, nil
	}
	result, embeddings, err := b.prepare(ctx, c, it, w.before, w.related)
	var vectors []adapters.Vector
	if err == nil && !result.Empty { // embed before writing, so that new text is never stored with an old vector
		vectors, err = b.embed(ctx, embeddings)
	}
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return false, b.bounce(ctx, *w, refusal.Error())
	}
	switch {
	case errors.Is(err, errSourceChanged):
		it.Move(plan.Altered)
		return false, nil
	case err != nil:
		return false, err
	case result.Empty:
		it.Action, it.Intended = plan.Delete, false
		return false, nil
	}
	result.Change.Vectors = append(result.Change.Vectors, vectors...)
	w.result, it.Expected = result, b.version(c, &result.After)
	it.Facts.Embedded, it.Facts.Shapes = len(embeddings) > 0, rewrite.Shapes(result.Change)
	if it.Facts.Texts != nil {
		it.Facts.Texts = append(it.Facts.Texts, find.TextDigests(b.file.Digests, &result.After, c)...)
	}
	return true, nil
}

// intend notes the writes in the casefile before they are made, and returns those that are still to be made.
func (b *rewriting) intend(ctx context.Context, writes []write) ([]write, error) {
	var items []*plan.Item
	var versions []keyring.Digest
	for _, w := range writes {
		items, versions = append(items, w.item), append(versions, b.version(b.c, w.before))
	}
	intended, err := b.file.IntendRewrites(ctx, items, versions)
	return slices.DeleteFunc(writes, func(w write) bool {
		w.item.Intended = slices.Contains(intended, w.item.N)
		return !w.item.Intended
	}), err
}

// writeAll makes the writes together if the store can. If it cannot, or any record is in the way, it makes them one by one.
func (b *rewriting) writeAll(ctx, stop context.Context, all []write) error {
	var writes []write
	var edits []adapters.Edit
	var before, left []*adapters.Record
	for _, w := range all {
		switch change := w.result.Change; {
		case b.sentBack(w.item):
		// A field that is too large to load was not edited, so still call the store, which must remove that field or refuse.
		case len(change.Set)+len(change.Clear)+len(change.Vectors) > 0 || isStreamed(w.before):
			writes, before, left = append(writes, w), append(before, w.before), append(left, w.left())
			edits = append(edits, adapters.Edit{Key: w.item.Facts.Key, Guard: b.unchanged(b.c, w.before, change), Change: change})
		default:
			w.item.Move(plan.Finished)
		}
	}
	if err := b.noteBytes(ctx, b.c, before, left); err != nil {
		return err
	}
	store := b.Stores.Get(b.c.Destination)
	if batcher, ok := store.(adapters.BatchRewriter); ok && len(edits) > 1 {
		result, err := batcher.RewriteTogether(ctx, b.c.Name, edits)
		if err != nil {
			return err
		}
		if result.Outcome == adapters.Done {
			for _, w := range writes {
				w.item.Move(plan.Finished)
			}
			return nil
		}
	}
	for i, e := range edits {
		if b.sentBack(writes[i].item) {
			continue
		}
		result, err := store.Rewrite(ctx, b.c.Name, e.Key, e.Guard, e.Change)
		if err == nil {
			err = cmp.Or(b.note(ctx, writes[i], result), stop.Err())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// left returns what stays of the record's old contents.
func (w write) left() *adapters.Record {
	left := w.result.After
	if len(w.result.Change.Vectors) > 0 {
		left.Vectors = nil
	}
	return &left
}

// note gives an item the state that follows from the store's answer.
func (b *rewriting) note(ctx context.Context, w write, result adapters.Result) error {
	it := w.item
	switch it.Intended = result.Outcome == adapters.Done; result.Outcome {
	case adapters.Refused:
		return b.bounce(ctx, w, b.safeReason(result.Reason))
	case adapters.Busy:
		b.busy = b.safeReason(result.Reason)
	case adapters.Done:
		it.Move(plan.Finished)
	default:
		it.Move(plan.Altered)
	}
	return nil
}

// bounce sends an item that cannot be rewritten back to review. The writes so far are saved first, so that they stay done.
func (b *rewriting) bounce(ctx context.Context, w write, why string) error {
	if err := b.file.Finish(ctx, b.items); err != nil {
		return err
	}
	blamed := w.related.blamed(w.item).N
	b.bounced[blamed] = true
	return b.file.Bounce(ctx, blamed, w.related.reason(w.item, why))
}

// unchanged returns a guard that accepts the record only as it was read. A version does not cover numbers, so the guard
// also compares the numbers that will be changed.
func (o *open) unchanged(c *config.Collection, before *adapters.Record, change adapters.Change) adapters.Guard {
	names := slices.Clone(change.Clear)
	for _, f := range change.Set {
		names = append(names, f.Name)
	}
	version := o.version(c, before)
	return func(r *adapters.Record) bool {
		return o.version(c, r) == version && !slices.ContainsFunc(before.Fields, func(was adapters.Field) bool {
			if was.Kind != adapters.Scalar || !slices.Contains(names, was.Name) {
				return false
			}
			is := r.Field(was.Name)
			return is == nil || !bytes.Equal(is.Value, was.Value)
		})
	}
}
