package engine

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/rewrite"
	"unrecall/internal/search/find"
)

// errSourceChanged means that a vector cannot be rebuilt yet, since its source was not found as classified.
var errSourceChanged = errors.New("its source changed")

// related are the items that bear on one item's rewrite, by number, and its head's wording.
type related struct {
	items   map[int]*plan.Item
	wording *rewrite.Wording
}

// rewrite carries out one item's rewrite. If nothing is left, it only changes the item's action to delete.
func (st *stage) rewrite(ctx context.Context, it *plan.Item) error {
	c := st.Config.Collection(it.Destination, it.Collection)
	unlock, err := st.Casefile.Lock(ctx, it.Ref) // so that two cases cannot undo each other
	if err != nil {
		return err
	}
	defer unlock()
	k, err := st.related(ctx, it)
	if err != nil || k.items[it.N].State != plan.Ready { // an item before it was bounced, and this one with it
		it.Action = ""
		return err
	}
	records, err := st.read(ctx, c, []*plan.Item{it})
	if err != nil {
		return err
	}
	before := records[it.Facts.Key]
	if err := st.adopt(ctx, c, it, before); err != nil {
		return err
	}
	// If it is absent, the next search will confirm that.
	if before == nil || !st.classified(c, it, before) && (!it.Intended || st.version(c, before) != it.Expected) {
		st.alter(c, it, before)
		return st.file.Finish(ctx, []*plan.Item{it})
	}

	result, embeddings, err := st.prepare(ctx, c, it, before, k)
	var vectors []adapters.Vector
	if err == nil && !result.Empty { // before anything is written, so that new text never stands beside an old vector
		vectors, err = st.embed(ctx, embeddings)
	}
	if r, ok := errors.AsType[Refusal](err); ok {
		return st.file.Bounce(ctx, k.blamed(it).N, k.reason(it, r.Error()))
	}
	switch {
	case errors.Is(err, errSourceChanged):
		return st.finish(ctx, it, plan.Altered)
	case err != nil:
		return err
	case result.Empty:
		it.Action, it.Intended = plan.Delete, false
		return nil
	}
	result.Change.Vectors = append(result.Change.Vectors, vectors...)
	it.Expected = st.version(c, &result.After)
	it.Facts.Embedded, it.Facts.Shapes = len(embeddings) > 0, rewrite.Shapes(result.Change)
	if it.Facts.Texts != nil {
		it.Facts.Texts = append(it.Facts.Texts, find.TextDigests(st.file.Digests, &result.After, c)...)
	}
	if it.Intended, err = st.file.IntendRewrite(ctx, it, st.version(c, before)); err != nil || !it.Intended {
		return err
	}
	// What is streamed was not edited, so the store must drop it or refuse.
	streamed := slices.ContainsFunc(before.Fields, func(f adapters.Field) bool { return f.Parts != nil })
	if change := result.Change; len(change.Set)+len(change.Clear)+len(change.Vectors) == 0 && !streamed {
		return st.finish(ctx, it, plan.Finished)
	}
	if err := st.noteBytes(ctx, c, []*adapters.Record{before}, &result); err != nil {
		return err
	}
	outcome, err := st.Stores.Get(c.Destination).Rewrite(ctx, c.Name, it.Facts.Key, st.unchanged(c, before, result.Change), result.Change)
	if err != nil {
		return err
	}
	it.Intended = outcome.Outcome == adapters.Done
	switch outcome.Outcome {
	case adapters.Refused:
		return st.file.Bounce(ctx, k.blamed(it).N, k.reason(it, st.safeReason(outcome.Reason)))
	case adapters.Busy:
		st.busy = st.safeReason(outcome.Reason)
		return nil
	case adapters.Done:
		return st.finish(ctx, it, plan.Finished)
	}
	return st.finish(ctx, it, plan.Altered)
}

// unchanged accepts a record as it was read. Numbers are no part of its version, so those that are to be changed are compared too.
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

func (o *open) finish(ctx context.Context, it *plan.Item, move plan.Move) error {
	it.Move(move)
	return o.file.Finish(ctx, []*plan.Item{it})
}

// related loads the items that bear on one, and that one as the casefile now has it.
func (o *open) related(ctx context.Context, it *plan.Item) (k related, err error) {
	k.items = map[int]*plan.Item{}
	err = o.file.EachItem(ctx, casefile.Filter{Numbers: slices.Concat([]int{it.N, it.Head()}, it.Parents, it.Targets)}, func(item *plan.Item) { k.items[item.N] = item })
	if err == nil && k.items[it.Head()].Reworded {
		k.wording, err = o.file.Wording(ctx, it.Head())
	}
	return k, err
}

// source returns the parent whose text an item's vector is to embed, or nil.
func (k related) source(it *plan.Item) *plan.Item {
	for _, n := range it.Parents {
		if k.items[n].Action != plan.Delete {
			return k.items[n]
		}
	}
	return nil
}

// blamed is the item that goes back to review when this one cannot be rewritten: the one whose
// decision asked for it, while that can still be taken back.
func (k related) blamed(it *plan.Item) *plan.Item {
	if head := k.items[it.Head()]; it.Lead != 0 && head.State == plan.Ready && head.Action.Rewrites() {
		return head
	}
	return it
}

func (k related) reason(it *plan.Item, why string) string {
	if k.blamed(it).N != it.N {
		why = "its copy in " + it.CollectionRef() + ": " + why
	}
	return "it cannot be rewritten: " + why
}

// tryRewrite works out a rewrite without making it, and reports whether the plan must change.
func (m *manifest) tryRewrite(ctx context.Context, c *config.Collection, it *plan.Item, r *adapters.Record) bool {
	k := related{m.byNumber, m.wordings[it.Head()]}
	if k.wording == nil && m.byNumber[it.Head()].Reworded {
		return false // decided in an earlier round; the stage has the wording
	}
	result, _, err := m.prepare(ctx, c, it, r, k)
	if refused, ok := errors.AsType[Refusal](err); ok {
		reason := k.reason(it, refused.Error())
		k.blamed(it).Bounce(reason)
		return true
	}
	it.Empty = err == nil && result.Empty
	return it.Empty
}

// prepare works out an item's new record, and the texts whose vectors must be made again.
// A rewrite that cannot work gives a refusal.
func (o *open) prepare(ctx context.Context, c *config.Collection, it *plan.Item, before *adapters.Record, k related) (rewrite.Result, []rewrite.Embedding, error) {
	edit := rewrite.For(o.wanted, c, it, k.items, k.wording)
	result, err := edit.Apply(before)
	if err != nil {
		return result, nil, Refusal{err}
	}
	if result.Empty {
		return result, nil, nil
	}
	if was := it.Facts.Was; was != nil && it.Action != plan.Retain && it.Action != plan.Clear && it.Lead == 0 && k.wording == nil && len(edit.Unlink) == 0 {
		// A recheck knows only as much of the subject as has come back, and not a reviewer's wording.
		after := o.version(c, &result.After)
		if after != was.Expected && (after == it.Version || it.DecidedBy == erasure.ByRecheck) {
			return result, nil, Refusal{errors.New("it would not come out as it did before, so part of the subject may be no longer known; " +
				"read the preview, and add an alias or give your own wording if need be")}
		}
	}
	if it.Action == plan.Clear && !rewrite.TemplateChanged(before, &result.After, c) {
		return result, nil, nil
	}
	if record.EmbedsSource(before, c) && len(it.Facts.Sources) > 1 {
		return result, nil, Refusal{errors.New("its vector embeds several sources, and cannot be made again; choose delete")}
	}
	var source *adapters.Record
	if parent := k.source(it); parent != nil && record.EmbedsSource(before, c) {
		after, err := o.sourceAfter(ctx, parent, k)
		if err != nil || after.Empty {
			return after, nil, err
		}
		source = &after.After
	}
	// A record that has its new text already may have been sent back by verification for its vector.
	same := source == nil && !it.Facts.Embedded && rewrite.SameText(before, &result.After, c)
	embeddings, err := rewrite.Embeddings(&result.After, source, c)
	switch {
	case same && err != nil && it.Lead != 0 && k.source(it) != nil:
		return rewrite.Result{Empty: true}, nil, nil // a vector of who knows what in its source is no copy
	case same:
		return result, nil, nil
	case err != nil:
		return result, nil, Refusal{err}
	case len(embeddings) == 0:
		return result, nil, nil
	case o.Embedder == nil:
		return result, nil, Refusal{errors.New("it has a vector and no embedder is configured; set embedder in the config, or choose delete")}
	}
	return result, embeddings, o.probe(ctx, c, before)
}

// sourceAfter returns a source as it will be: embeddings are rebuilt before the content that they embed.
func (o *open) sourceAfter(ctx context.Context, source *plan.Item, k related) (rewrite.Result, error) {
	c, err := o.collection(source.Destination, source.Collection)
	if err != nil {
		return rewrite.Result{}, err
	}
	records, err := o.read(ctx, c, []*plan.Item{source})
	if err != nil {
		return rewrite.Result{}, err
	}
	r := records[source.Facts.Key]
	switch {
	case r != nil && (source.State == plan.Done || source.State == plan.Kept):
		return rewrite.Result{After: *r}, nil
	case r == nil, o.version(c, r) != source.Version && o.version(c, r) != source.Expected:
		return rewrite.Result{}, errSourceChanged
	}
	result, err := rewrite.For(o.wanted, c, source, k.items, k.wording).Apply(r)
	if err != nil {
		return result, Refusal{err}
	}
	return result, nil
}
