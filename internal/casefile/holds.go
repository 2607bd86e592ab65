package casefile

import (
	"context"
	"time"

	"unrecall/internal/casefile/internal/query"

	"unrecall/internal/keyring"
)

// Hold keeps a record from every case, on a legal ground.
type Hold struct {
	Ref keyring.Digest
	// Item is the one that was decided. The record is that item's, or derives from it.
	Item     int
	Ground   string
	ReviewBy time.Time
}

func (c *Case) placeHolds(ctx context.Context, q *query.Queries, holds []Hold) error {
	if len(holds) == 0 {
		return nil
	}
	return q.PlaceHolds(ctx, query.PlaceHoldsParams{
		CaseID: c.ID, Refs: column(holds, func(h Hold) keyring.Digest { return h.Ref }), Items: column(holds, func(h Hold) int { return h.Item }),
		Grounds: column(holds, func(h Hold) string { return h.Ground }), ReviewBy: column(holds, func(h Hold) time.Time { return h.ReviewBy }),
	})
}

// Held returns those of these records that are under a hold, or all that are if refs is nil.
func (f *File) Held(ctx context.Context, refs []keyring.Digest) (map[keyring.Digest]bool, error) {
	return set(f.q.Held(ctx, refs))
}

// HoldCount is the holds of one ground and date that bind a case in one destination.
type HoldCount = query.HoldCountsRow

// HoldCounts returns the holds that bind the case, whichever case placed them.
func (c *Case) HoldCounts(ctx context.Context) ([]HoldCount, error) {
	return c.file.q.HoldCounts(ctx, c.ID)
}

// Reground replaces the ground of holds that bind the case, where it has turned out to name the subject.
func (c *Case) Reground(ctx context.Context, was, ground string) error {
	return c.file.q.Reground(ctx, query.RegroundParams{CaseID: c.ID, Was: was, Ground: ground})
}

// HeldItems returns the items on which the case has placed holds.
func (c *Case) HeldItems(ctx context.Context) ([]int, error) { return c.file.q.HeldItems(ctx, c.ID) }

// Release ends the case's holds on these items, which then have no decision.
func (c *Case) Release(ctx context.Context, items []int) error {
	return c.file.q.Release(ctx, query.ReleaseParams{CaseID: c.ID, Items: items})
}

// Unheld returns the cases that can still be resumed, and that stopped at a hold which has since ended.
func (f *File) Unheld(ctx context.Context) ([]string, error) { return f.q.Unheld(ctx) }

// HeldIn returns each collection in which a case has placed holds, by the name that it had then.
func (f *File) HeldIn(ctx context.Context) ([]query.HeldInRow, error) { return f.q.HeldIn(ctx) }

// Collections returns those in which the case has items, as destination/collection.
func (c *Case) Collections(ctx context.Context) ([]string, error) {
	return c.file.q.CaseCollections(ctx, c.ID)
}

// CopyHold makes any holds on one record bind another as well. They end together.
func (f *File) CopyHold(ctx context.Context, from, to keyring.Digest) error {
	return f.q.CopyHold(ctx, query.CopyHoldParams{FromRef: from, ToRef: to})
}
