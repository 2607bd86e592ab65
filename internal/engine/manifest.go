package engine

import (
	"context"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/rewrite"
)

// manifest is one round of planning. It goes through a case's items in batches, and keeps only what is to be saved and reported.
type manifest struct {
	*open
	step  Step
	rules plan.Rules
	// trialsEnd is when the round stops trying out decisions. It is zero until the first batch is planned.
	trialsEnd time.Time

	// parts.Of is empty unless the round covers the whole manifest. unplanned is true if a batch was only read, as happens if a review
	// decides nothing.
	parts     savedParts
	unplanned bool
	// waiting is true if an item waits for review, and erased if the case has already changed a record.
	waiting, erased bool

	changed []casefile.Planned
	holds   []casefile.Hold
	// moved are the waiting items whose redaction would now give another result.
	moved      []int
	gaps       []datamap.Gap
	unreviewed plan.Unreviewed
	// account is the first item that is the subject's own row in a people table, or 0.
	account int
}

// batch is some whole parts of a manifest, which can be planned without the others.
type batch struct {
	*manifest
	items    []*plan.Item
	byNumber map[int]*plan.Item
	before   map[int]*plan.Standing
	wordings map[int]*rewrite.Wording
	settled  bool
}

// manifest begins a round of planning. Searched has the collections that a search has just read whole.
func (o *open) manifest(ctx context.Context, step Step, searched map[string]bool) (m *manifest, err error) {
	if err := o.file.Advance(ctx, step.Pass, step.Round); err != nil {
		return nil, err
	}
	m = &manifest{open: o, step: step}
	m.rules, err = o.rules(ctx, step)
	m.rules.Searched = searched
	return m, err
}

// work hands a batch of items to visit, and keeps what that changed.
func (m *manifest) work(ctx context.Context, items []*plan.Item, visit func(*batch) error) error {
	b := &batch{manifest: m, items: items, byNumber: make(map[int]*plan.Item, len(items)), before: make(map[int]*plan.Standing, len(items)), wordings: map[int]*rewrite.Wording{}}
	standing := sharedStandings()
	for _, it := range items {
		b.byNumber[it.N], b.before[it.N] = it, standing(it)
	}
	if err := visit(b); err != nil {
		return err
	}
	for _, it := range items {
		if erasure.Automatic(it.DecidedBy) { // whoever set the automatic decision has accepted its risk
			it.AcceptRisk = it.Decision == erasure.Anonymize && m.request.Trigger != erasure.Business
		}
		if was := b.before[it.N]; !it.Stands(was) {
			m.changed = append(m.changed, casefile.Planned{N: it.N, Standing: standing(it), Was: was.State, Wording: b.wordings[it.N]})
		}
		if it.Facts.Person && it.Facts.Owned && (m.account == 0 || it.N < m.account) {
			m.account = it.N
		}
		m.waiting, m.rules.Erasing = m.waiting || it.State == plan.Waiting, m.rules.Erasing || it.Erases()
		m.erased = m.erased || it.State == plan.Done && it.Erases()
		m.parts.NoteWaiting(it)
	}
	m.unplanned, m.gaps = m.unplanned || !b.settled, plan.AddGaps(m.gaps, items)
	m.unreviewed.Add(items)
	return b.noteMoved(ctx)
}

// sharedStandings returns a function that copies an item's standing. Consecutive items are often alike, and then share one copy.
func sharedStandings() func(*plan.Item) *plan.Standing {
	last := &plan.Standing{}
	return func(it *plan.Item) *plan.Standing {
		if !it.Stands(last) {
			last = it.Standing()
		}
		return last
	}
}

// commit saves the plan. If redacting a waiting item would now give a different result, the item gets a new id, so that
// a decision based on the old preview is refused.
func (m *manifest) commit(ctx context.Context, answer *casefile.Answer) (err error) {
	if len(m.moved) == 0 {
		return m.save(ctx, answer)
	}
	if err := m.file.Reissue(ctx, m.moved); err != nil {
		return err
	}
	if err := m.save(ctx, nil); err != nil {
		return err
	}
	again, err := m.manifest(ctx, m.step, nil)
	if err != nil {
		return err
	}
	*m = *again
	if err := m.eachPart(ctx, nil, m.settler(ctx)); err != nil {
		return err
	}
	return m.save(ctx, answer)
}

// save stores the verdicts that have changed, in one transaction. While items wait for review, it also stores what lets the next
// round plan only a few parts.
func (m *manifest) save(ctx context.Context, answer *casefile.Answer) error {
	whole := m.parts.Of != ""
	if err := m.file.SavePlan(ctx, m.changed, m.holds, answer); err != nil || m.unplanned || whole && !m.waiting {
		return err
	}
	if whole {
		if err := m.file.SetNote(ctx, noteParts, m.parts); err != nil {
			return err
		}
	}
	if !m.erased {
		return nil
	}
	return m.file.SetNote(ctx, noteRound, lastRound{m.file.Opened})
}
