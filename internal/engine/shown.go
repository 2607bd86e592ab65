package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/rewrite"
	"unrecall/internal/text/match"
)

// A decision applies to the record as the reviewer saw it. This file decides whether it still applies after the app
// edits the record.

// followEdit updates a reviewed item to its record's new version, if the app's edit did not touch the subject's part of
// the text. The item keeps its id and its decision. Wording is the reviewer's own text, if it is not stored yet.
func (o *open) followEdit(ctx context.Context, c *config.Collection, it *plan.Item, now *adapters.Record, wording *rewrite.Wording) error {
	reviewed := it.Decision != "" || it.State == plan.Waiting || it.Lead != 0 && it.Action != plan.Delete
	if !reviewed || now == nil || it.Intended || o.version(c, now) == it.Version {
		return nil
	}
	var seen adapters.Record
	err := o.file.EachBody(ctx, casefile.Filter{Numbers: []int{it.N}}, func(_ *plan.Item, body casefile.Body) error {
		seen = body.Record
		return nil
	})
	if err != nil || len(seen.Fields) == 0 {
		return err
	}
	// If the edit added words, the old decision no longer applies in two cases. A record that will be deleted or held would take unreviewed
	// words with it. In a conversation, the new words may repeat what the subject said.
	stays := it.Action.Rewrites() || it.State == plan.Kept
	if (!stays || len(it.Facts.Conversations) > 0) && addsWords(&seen, now, c) {
		return nil
	}
	k, err := o.related(ctx, it)
	if err != nil {
		return err
	}
	if wording != nil {
		k.wording = wording
	}
	edit := rewrite.For(o.wanted, c, it, k.items, k.wording)
	if !edit.Action.Rewrites() {
		edit.Action = plan.Redact
	}
	if !edit.SamePart(&seen, now) {
		return nil
	}
	if err := o.keepCopies(ctx, it, k.items[it.Head()]); err != nil {
		return err
	}
	it.Version = o.version(c, now)
	return o.file.Adopt(ctx, it)
}

// keepCopies marks the current copies of a source record before the source or a copy changes. The app edits them one
// after the other, and in between a copy would be mistaken for a paraphrase and deleted.
func (o *open) keepCopies(ctx context.Context, edited, head *plan.Item) error {
	var copies []int
	err := o.file.EachItem(ctx, casefile.Filter{States: []plan.State{plan.Following, plan.Ready}}, func(it *plan.Item) {
		if it.Lead == head.N && (edited.N == head.N || edited.N == it.N) && !it.Facts.Original && it.Copies(head) {
			copies = append(copies, it.N)
		}
	})
	if err != nil || len(copies) == 0 {
		return err
	}
	return o.file.MarkRebuilt(ctx, copies)
}

func addsWords(seen, now *adapters.Record, c *config.Collection) bool {
	words := func(r *adapters.Record) (all []string) {
		for i := range r.Fields {
			if f := &r.Fields[i]; f.Kind != adapters.Scalar {
				text := strings.Join(match.Texts(record.Searched(r, f, record.WithoutTwins(c))), " ")
				all = append(all, strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })...)
			}
		}
		return all
	}
	known := slices.Sorted(slices.Values(words(seen)))
	return slices.ContainsFunc(words(now), func(word string) bool {
		_, found := slices.BinarySearch(known, word)
		return !found
	})
}

// followEdits calls followEdit for the records that a search has found again, so that an often edited record keeps its
// id and its decision.
func (o *open) followEdits(ctx context.Context, c *config.Collection, hits []casefile.Hit) error {
	if len(hits) == 0 {
		return nil
	}
	numbers, err := o.file.Edited(ctx, hits)
	if err != nil || len(numbers) == 0 {
		return err
	}
	items, err := o.file.Items(ctx, casefile.Filter{Numbers: numbers, Newest: true})
	for _, it := range items {
		hit := hits[slices.IndexFunc(hits, func(h casefile.Hit) bool { return h.Item.Ref == it.Ref })]
		if hit.Body != nil && hit.Body.Excerpt == "" && err == nil {
			err = o.followEdit(ctx, c, it, &hit.Body.Record, nil)
		}
	}
	return err
}

// noteMoved finds the waiting items whose redaction would now give another result.
func (b *batch) noteMoved(ctx context.Context) error {
	var replanned []int
	for _, it := range b.items {
		if was := b.before[it.N]; was.State == plan.Waiting && it.State == plan.Waiting && !it.HasVerdict(&was.Verdict) {
			replanned = append(replanned, it.N)
		}
	}
	if len(replanned) == 0 {
		return nil
	}
	return b.file.EachBody(ctx, casefile.Filter{Numbers: replanned}, func(shown *plan.Item, body casefile.Body) error {
		if b.redacted(*shown, &body.Record) != b.redacted(*b.byNumber[shown.N], &body.Record) {
			b.moved = append(b.moved, shown.N)
		}
		return nil
	})
}

// redacted returns a text that describes the record after a redaction. It is used only for comparing.
func (b *batch) redacted(it plan.Item, r *adapters.Record) string {
	c := b.Config.Collection(it.Destination, it.Collection)
	if it.Suppose(erasure.Redact); c == nil || !it.Action.Rewrites() {
		return ""
	}
	result, err := rewrite.For(b.wanted, c, &it, b.byNumber, nil).Apply(r)
	if result.Empty {
		return ""
	}
	return fmt.Sprint(result.After.Fields, err)
}
