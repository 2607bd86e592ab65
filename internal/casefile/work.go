package casefile

import (
	"context"
	"slices"

	"unrecall/internal/casefile/internal/query"

	"unrecall/internal/keyring"
	"unrecall/internal/plan"
)

// Intend records that these items are about to be deleted, so that a retry after a crash counts a
// record that is then absent as its own work. It returns those that are still to be done.
func (c *Case) Intend(ctx context.Context, numbers []int) ([]int, error) {
	return c.file.q.Intend(ctx, query.IntendParams{CaseID: c.ID, Numbers: numbers, Before: names(plan.Before(plan.Begun))})
}

// IntendRewrites records that these items are about to be rewritten, with the versions and the texts that they will
// then have. It returns the numbers of the items that are still to be done.
//
// Before has each record's current version. If another case wrote that version but lost the store's reply, that case's
// item is marked done here, because after this rewrite its retry could not recognize its own work.
func (c *Case) IntendRewrites(ctx context.Context, items []*plan.Item, before []keyring.Digest) ([]int, error) {
	p := query.IntendRewritesParams{CaseID: c.ID, Before: before}
	for _, it := range items {
		facts, err := c.sealFacts(it.Facts)
		if err != nil {
			return nil, err
		}
		p.Numbers, p.Refs, p.Expected, p.Facts = append(p.Numbers, it.N), append(p.Refs, it.Ref), append(p.Expected, it.Expected), append(p.Facts, facts)
	}
	return c.file.q.IntendRewrites(ctx, p)
}

// Finish stores each item's state and refusal after a delete or a rewrite. It skips a change of state that package plan
// does not allow, so a finished item stays finished even if a retry reports something else.
func (c *Case) Finish(ctx context.Context, items []*plan.Item) error {
	for _, move := range plan.Endings {
		moved := slices.DeleteFunc(slices.Clone(items), func(it *plan.Item) bool { return it.State != plan.After(move) })
		if len(moved) == 0 {
			continue
		}
		err := c.file.q.Finish(ctx, query.FinishParams{
			CaseID: c.ID, State: plan.After(move), Before: names(plan.Before(move)),
			Numbers:  column(moved, func(it *plan.Item) int { return it.N }),
			Refusals: column(moved, func(it *plan.Item) string { return it.Refusal }),
			Decided:  column(moved, func(it *plan.Item) bool { return it.Decision != "" }),
			Intended: column(moved, func(it *plan.Item) bool { return it.Intended }),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Bounce sends an item whose rewrite was refused back to planning, together with the items that follow it.
func (c *Case) Bounce(ctx context.Context, n int, reason string) error {
	return c.file.q.Bounce(ctx, query.BounceParams{CaseID: c.ID, N: n, Reason: reason, Before: names(plan.Before(plan.Bounced))})
}

// Reopen puts finished items back to be planned, because verification found them undone.
func (c *Case) Reopen(ctx context.Context, refs []keyring.Digest, numbers []int) error {
	return c.file.q.Reopen(ctx, query.ReopenParams{CaseID: c.ID, Refs: refs, Numbers: numbers, Before: names(plan.Before(plan.Undone))})
}

// MarkReused records that new records now have the keys of these deleted items, so links to those keys are no longer
// the subject's.
func (c *Case) MarkReused(ctx context.Context, numbers []int) error {
	return c.file.q.MarkReused(ctx, query.MarkReusedParams{CaseID: c.ID, Numbers: numbers})
}

// Adopt stores a new version for an item, which keeps its number and its decision.
func (c *Case) Adopt(ctx context.Context, it *plan.Item) error {
	return c.file.q.Adopt(ctx, query.AdoptParams{CaseID: c.ID, N: it.N, Version: it.Version})
}

// MarkRebuilt marks these items as copies of their sources, so that they still count as copies if their texts later
// differ.
func (c *Case) MarkRebuilt(ctx context.Context, numbers []int) error {
	return c.file.q.MarkRebuilt(ctx, query.MarkRebuiltParams{CaseID: c.ID, Numbers: numbers})
}
