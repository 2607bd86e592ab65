package engine

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"maps"
	"slices"

	"unrecall/internal/casefile"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
)

// planBatch is how many items are planned at a time, in about 30 MB.
const planBatch = 20_000

// noteParts holds the manifest's groups of linked items (its parts), as of the last time that all items were planned.
const noteParts = "parts"

type savedParts struct {
	plan.Parts
	// Of is what basis returned when the parts were found. If basis now returns something else, they are out of date.
	Of string `json:"of"`
}

// noteRound holds a lastRound.
const noteRound = "round"

// lastRound lets a round of planning skip the items that have not changed. It is saved only once the case has changed a record, because
// the first change flushes the caches, and so affects entries that have not changed themselves.
type lastRound struct {
	// Since is when the last round of planning began to read.
	Since casefile.Mark `json:"since"`
}

// basis returns a text that changes whenever a plan's inputs do: the item count, the pass, the subject, the config or
// the holds.
func (m *manifest) basis(lastItem int) string {
	var holds keyring.Digest
	for ref := range m.rules.Held {
		subtle.XORBytes(holds[:], holds[:], ref[:])
	}
	return fmt.Sprint(lastItem, max(m.step.Pass, m.file.Pass), m.file.Revision, m.configDigest(), holds)
}

// division is a manifest that has been divided into parts.
type division struct {
	*open
	*plan.Divider
	parts plan.Parts
	last  int // the highest item number
	// all has the items if they fit in one batch.
	all []*plan.Item
}

func (o *open) divide(ctx context.Context) (d *division, err error) {
	d = &division{open: o, Divider: plan.NewDivider()}
	err = o.file.EachItem(ctx, casefile.Filter{}, func(it *plan.Item) {
		d.Add(it)
		if d.last = it.N; max(d.last, o.file.LastItem) <= o.batchSize() {
			d.all = append(d.all, it)
		} else {
			d.all = nil
		}
	})
	d.parts = d.Parts()
	return d, err
}

func (e *Engine) batchSize() int { return cmp.Or(e.planBatch, planBatch) }

// each visits batches of whole parts, which between them have all the wanted items.
func (d *division) each(ctx context.Context, wanted []int, visit func([]*plan.Item) error) error {
	if d.all != nil {
		return visit(d.all)
	}
	for _, numbers := range d.Batches(d.parts, wanted, d.batchSize()) {
		items, err := d.file.Items(ctx, casefile.Filter{Numbers: numbers})
		if err == nil {
			err = visit(items)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachPart visits the whole manifest in batches. It may leave out a part that has only finished deletions and none of the listed items.
func (m *manifest) eachPart(ctx context.Context, listed []int, visit func(*batch) error) error {
	wanted, err := m.file.Unsettled(ctx)
	if m.parts.Of = m.basis(m.file.LastItem); err != nil || len(wanted)+len(listed) == 0 {
		return err
	}
	d, err := m.divide(ctx)
	if err != nil {
		return err
	}
	m.parts = savedParts{d.parts, m.basis(d.last)}
	m.rules.Common, m.rules.Erasing, m.erased = append(m.rules.Common, d.parts.Common...), d.Erasing, d.Erasing
	wanted = slices.Compact(slices.Sorted(slices.Values(append(wanted, listed...))))
	return d.each(ctx, wanted, func(items []*plan.Item) error { return m.work(ctx, items, visit) })
}

// eachChangedPart is like eachPart, but if it can, it visits only the parts that have a listed item or have changed since the last round.
func (m *manifest) eachChangedPart(ctx context.Context, listed []int, visit func(*batch) error) error {
	var saved savedParts
	var last lastRound
	if err := errors.Join(m.file.Note(ctx, noteParts, &saved), m.file.Note(ctx, noteRound, &last)); err != nil {
		return err
	}
	if saved.Of != m.basis(m.file.LastItem) {
		return m.eachPart(ctx, listed, visit)
	}
	items, ok, err := m.changedParts(ctx, saved.Parts, last.Since, listed)
	if err != nil {
		return err
	} else if !ok {
		return m.eachPart(ctx, listed, visit)
	}
	m.erased = last.Since != ""
	m.rules.Common, m.rules.Erasing = append(m.rules.Common, saved.Common...), m.erased
	return m.work(ctx, items, visit)
}

// changedParts loads the listed items, those that have changed since the mark and do not wait, and all items linked to them. It gives
// up if they are too many, or if a running search has added an item or a link.
func (m *manifest) changedParts(ctx context.Context, parts plan.Parts, since casefile.Mark, listed []int) (items []*plan.Item, ok bool, err error) {
	items, err = m.file.Items(ctx, casefile.Filter{Active: true, Since: since, Limit: planBatch + 1})
	listed = slices.Clip(listed)
	for _, it := range items {
		listed = append(listed, it.N)
	}
	wanted, largest := parts.With(listed), 0
	for _, group := range parts.Groups {
		largest = max(largest, len(group))
	}
	if err != nil || len(items) > planBatch || len(wanted) > planBatch+largest {
		return nil, false, err
	}
	resting := maps.Clone(wanted)
	for _, it := range items {
		delete(resting, it.N)
	}
	if len(resting) > 0 {
		more, err := m.file.Items(ctx, casefile.Filter{Numbers: slices.Collect(maps.Keys(resting))})
		if items = append(items, more...); err != nil {
			return nil, false, err
		}
	}
	for _, it := range items {
		if it.N > m.file.LastItem || slices.ContainsFunc(it.Mentioned(), func(n int) bool { return !wanted[n] }) {
			return nil, false, nil
		}
	}
	slices.SortFunc(items, func(a, b *plan.Item) int { return a.N - b.N })
	return items, true, nil
}
