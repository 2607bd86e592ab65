package engine

import (
	"context"
	"crypto/subtle"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/rewrite"
)

// manifest holds a case's items while they are planned. During a review it may hold only the items that the review can
// affect.
type manifest struct {
	*open
	step     Step
	items    []*plan.Item
	byNumber map[int]*plan.Item
	before   map[int]*standing
	wordings map[int]*rewrite.Wording
	// held has the records that are under a legal hold from any case.
	held map[keyring.Digest]bool
	// whole is true if items has all of the case's items. If not, common has the name forms that are common in the
	// whole manifest.
	whole  bool
	common []string
	// settled is true once the items have been planned. It stays false if a review decided nothing.
	settled bool
}

// standing is what planning can change in an item.
type standing struct {
	plan.Verdict
	plan.Review
}

// need says which items to load. If whole is false, only the listed items, the active ones and those linked to them are
// loaded.
type need struct {
	whole bool
	items []int
}

// noteParts holds the manifest's groups of linked items (its parts), as of the last time that all items were planned.
const noteParts = "parts"

type savedParts struct {
	plan.Parts
	// Of is what basis returned when the parts were saved. If basis now returns something else, they are out of date.
	Of string `json:"of"`
}

func (o *open) manifest(ctx context.Context, step Step, n need) (m *manifest, err error) {
	if err := o.file.Advance(ctx, step.Pass, step.Round); err != nil {
		return nil, err
	}
	m = &manifest{open: o, step: step, wordings: map[int]*rewrite.Wording{}}
	if m.held, err = o.Casefile.Held(ctx, nil); err != nil {
		return nil, err
	}
	if !n.whole {
		if err := m.loadParts(ctx, n.items); err != nil {
			return nil, err
		}
	}
	if m.whole = m.items == nil; m.whole {
		if m.items, err = o.file.Items(ctx, casefile.Filter{}); err != nil {
			return nil, err
		}
	}
	m.byNumber, m.before = make(map[int]*plan.Item, len(m.items)), make(map[int]*standing, len(m.items))
	last := &standing{}
	for _, it := range m.items {
		if !last.equal(standing{it.Verdict, it.Review}) { // consecutive items are often equal, so share one value to save memory
			last = &standing{it.Verdict, it.Review}
		}
		m.byNumber[it.N], m.before[it.N] = it, last
	}
	return m, nil
}

// basis returns a text that changes whenever a plan's inputs do: the item count, the pass, the subject, the config or
// the holds.
func (m *manifest) basis(lastItem int) string {
	var holds keyring.Digest
	for ref := range m.held {
		subtle.XORBytes(holds[:], holds[:], ref[:])
	}
	return fmt.Sprint(lastItem, max(m.step.Pass, m.file.Pass), m.file.Revision, m.configDigest(), holds)
}

// loadParts loads the listed items, the items that are not waiting, and all items linked to those. It loads nothing if
// the saved parts are out of date.
func (m *manifest) loadParts(ctx context.Context, listed []int) error {
	var saved savedParts
	if err := m.file.Note(ctx, noteParts, &saved); err != nil || saved.Of != m.basis(m.file.LastItem) {
		return err
	}
	items, err := m.file.Items(ctx, casefile.Filter{Active: true})
	if err != nil {
		return err
	}
	for _, it := range items {
		listed = append(listed, it.N)
	}
	wanted := saved.With(listed)
	resting := maps.Clone(wanted)
	for _, it := range items {
		delete(resting, it.N)
	}
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(resting)), deleteBatch) {
		more, err := m.file.Items(ctx, casefile.Filter{Numbers: numbers})
		if items = append(items, more...); err != nil {
			return err
		}
	}
	for _, it := range items { // give up if a running search has added an item or a link
		if it.N > m.file.LastItem || slices.ContainsFunc(it.Mentioned(), func(n int) bool { return !wanted[n] }) {
			return nil
		}
	}
	slices.SortFunc(items, func(a, b *plan.Item) int { return a.N - b.N })
	m.items, m.common = items, saved.Common
	return nil
}

// save stores the verdicts that have changed. If all items were planned and some wait for review, it also stores the
// parts for loadParts.
func (m *manifest) save(ctx context.Context, holds []casefile.Hold, answer *casefile.Answer) error {
	var changed []casefile.Planned
	waiting := false
	for _, it := range m.items {
		if erasure.Automatic(it.DecidedBy) { // whoever set the automatic decision has accepted its risk
			it.AcceptRisk = it.Decision == erasure.Anonymize && m.request.Trigger != erasure.Business
		}
		if was := m.before[it.N]; !was.equal(standing{it.Verdict, it.Review}) {
			changed = append(changed, casefile.Planned{Item: it, Was: was.State, Wording: m.wordings[it.N]})
		}
		waiting = waiting || it.State == plan.Waiting
	}
	if err := m.file.SavePlan(ctx, changed, holds, answer); err != nil || !m.whole || !waiting || !m.settled {
		return err
	}
	return m.file.SetNote(ctx, noteParts, savedParts{plan.Divide(m.items), m.basis(m.items[len(m.items)-1].N)})
}

func (s standing) equal(t standing) bool {
	if !slices.Equal(s.Why, t.Why) || !slices.Equal(s.Parents, t.Parents) || !slices.Equal(s.Targets, t.Targets) {
		return false
	}
	s.Why, s.Parents, s.Targets, t.Why, t.Parents, t.Targets = nil, nil, nil, nil, nil, nil
	return reflect.DeepEqual(s, t)
}
