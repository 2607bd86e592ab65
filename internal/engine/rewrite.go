package engine

import (
	"context"
	"errors"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/rewrite"
)

// errSourceChanged means that a vector cannot be rebuilt yet, because its source record has changed since it was
// classified.
var errSourceChanged = errors.New("its source changed")

// related holds the items that affect one item's rewrite, by number, and the reviewer's own wording, if any.
type related struct {
	items   map[int]*plan.Item
	wording *rewrite.Wording
}

// related loads an item afresh from the casefile, with the items that affect its rewrite.
func (o *open) related(ctx context.Context, it *plan.Item) (related, error) {
	items, err := o.relatives(ctx, it)
	if err != nil {
		return related{}, err
	}
	return o.withWording(ctx, it, items)
}

// relatives loads these items afresh, with the items that they follow, derive from or refer to.
func (o *open) relatives(ctx context.Context, of ...*plan.Item) (map[int]*plan.Item, error) {
	var numbers []int
	for _, it := range of {
		numbers = append(append(append(numbers, it.N, it.Head()), it.Parents...), it.Targets...)
	}
	items := map[int]*plan.Item{}
	return items, o.file.EachItem(ctx, casefile.Filter{Numbers: numbers}, func(it *plan.Item) { items[it.N] = it })
}

func (o *open) withWording(ctx context.Context, it *plan.Item, relatives map[int]*plan.Item) (k related, err error) {
	if k.items = relatives; relatives[it.Head()].Reworded {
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

// blamed returns the item to send back to review when this one cannot be rewritten. That is the item that it follows,
// if that one is still to be rewritten, and otherwise the item itself.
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

// tryRewrite computes a rewrite without writing it, and reports whether the plan must change.
func (b *batch) tryRewrite(ctx context.Context, c *config.Collection, it *plan.Item, r *adapters.Record) bool {
	k := related{b.byNumber, b.wordings[it.Head()]}
	if k.wording == nil && b.byNumber[it.Head()].Reworded {
		return false // the reviewer's text is not loaded here, so leave the check to the deletion step
	}
	result, _, err := b.prepare(ctx, c, it, r, k)
	if refused, ok := errors.AsType[Refusal](err); ok {
		reason := k.reason(it, refused.Error())
		k.blamed(it).Bounce(reason)
		return true
	}
	it.Empty = err == nil && result.Empty
	return it.Empty
}

// prepare computes an item's new record, and the texts that need new vectors. It returns a Refusal if the rewrite
// cannot work.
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
		// A recheck may know fewer of the subject's names than the first case did. So compare this rewrite with the first case's.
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
	// same means that the vectors need no update. It is false if we recomputed them before (Embedded), because verification may have reopened
	// the record for a stale vector.
	same := source == nil && !it.Facts.Embedded && rewrite.SameText(before, &result.After, c)
	embeddings, err := rewrite.Embeddings(&result.After, source, c)
	switch {
	case same && err != nil && it.Lead != 0 && k.source(it) != nil:
		return rewrite.Result{Empty: true}, nil, nil // we cannot tell which text the vector embeds, so delete the record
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

// sourceAfter returns a source record as it will be after its own rewrite, since embeddings are rewritten before their
// sources.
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
