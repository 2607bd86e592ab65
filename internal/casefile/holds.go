package casefile

import (
	"context"
	"time"

	"unrecall/internal/casefile/internal/query"

	"unrecall/internal/keyring"
)

// Hold is a legal hold, which stops every case from changing a record.
type Hold struct {
	Ref keyring.Digest
	// Item is the number of the item that the reviewer held. Ref is that item's record, or a record derived from it.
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

// Held returns which of these records are under a hold. If refs is nil, it returns all held records.
func (f *File) Held(ctx context.Context, refs []keyring.Digest) (map[keyring.Digest]bool, error) {
	return set(f.q.Held(ctx, refs))
}

// HoldCount counts a case's held records in one destination that have the same ground and review date.
type HoldCount = query.HoldCountsRow

// HoldCounts counts the case's held records, including those held by other cases.
func (c *Case) HoldCounts(ctx context.Context) ([]HoldCount, error) {
	return c.file.q.HoldCounts(ctx, c.ID)
}

// Reground replaces the stated ground of the holds on the case's records. It is used when the ground names the subject.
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

// HeldIn returns each collection that has held records, under the name that it had when the hold was placed.
func (f *File) HeldIn(ctx context.Context) ([]query.HeldInRow, error) { return f.q.HeldIn(ctx) }

// Collections returns the collections in which the case has items, as destination/collection. Of the filter, only States and
// Staying apply.
func (c *Case) Collections(ctx context.Context, f Filter) ([]string, error) {
	return c.file.q.CaseCollections(ctx, query.CaseCollectionsParams{CaseID: c.ID, States: names(f.States), Staying: f.Staying})
}

// CopyHold applies the holds on one record to another record too. Releasing a hold frees both.
func (f *File) CopyHold(ctx context.Context, from, to keyring.Digest) error {
	return f.q.CopyHold(ctx, query.CopyHoldParams{FromRef: from, ToRef: to})
}
