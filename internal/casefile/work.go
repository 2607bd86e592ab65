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

// IntendRewrites records that these items are about to be rewritten, with the versions and the texts that
// they will then have. It returns the numbers of those that are still to be done.
//
// before has the version that each record has now. If another case has written that version and never heard
// back from the store, its item is marked done here. After this rewrite, its own retry could no longer tell.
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

// Finish stores the state and refusal that a deletion or a rewrite left these items with. A move that
// the table does not allow is not made, so what is done stays done whatever a second attempt finds.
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

// Bounce sends an item whose rewrite was refused back to be planned, with what follows it.
func (c *Case) Bounce(ctx context.Context, n int, reason string) error {
	return c.file.q.Bounce(ctx, query.BounceParams{CaseID: c.ID, N: n, Reason: reason, Before: names(plan.Before(plan.Bounced))})
}

// Reopen puts finished items back to be planned, because verification found them undone.
func (c *Case) Reopen(ctx context.Context, refs []keyring.Digest, numbers []int) error {
	return c.file.q.Reopen(ctx, query.ReopenParams{CaseID: c.ID, Refs: refs, Numbers: numbers, Before: names(plan.Before(plan.Undone))})
}

// MarkReused notes that other records now have these deleted items' keys, whose links no longer lead to the subject.
func (c *Case) MarkReused(ctx context.Context, numbers []int) error {
	return c.file.q.MarkReused(ctx, query.MarkReusedParams{CaseID: c.ID, Numbers: numbers})
}

// Adopt stores the version that the case's own work has given an item's record.
func (c *Case) Adopt(ctx context.Context, it *plan.Item) error {
	return c.file.q.Adopt(ctx, query.AdoptParams{CaseID: c.ID, N: it.N, Version: it.Version})
}

// MarkRebuilt notes that these items are copies of their sources, however their texts may come to differ.
func (c *Case) MarkRebuilt(ctx context.Context, numbers []int) error {
	return c.file.q.MarkRebuilt(ctx, query.MarkRebuiltParams{CaseID: c.ID, Numbers: numbers})
}
