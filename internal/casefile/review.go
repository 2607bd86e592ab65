package casefile

import (
	"context"
	"errors"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/plan/finding"
)

// errRevised makes the activity retry a review, with the subject's current names and ids.
var errRevised = errors.New("the subject's terms changed while a review was being taken")

func (c *Case) unrevised(ctx context.Context, q *query.Queries) error {
	now, err := q.OpenCase(ctx, c.ID)
	if err == nil && now.Revision != c.Revision {
		return errRevised
	}
	return err
}

// ChangeAliases changes the subject's aliases and updates the affected items. The items in void accept no more
// decisions, and the next search lists their records under new ids. The items in forget leave the manifest.
func (c *Case) ChangeAliases(ctx context.Context, change func(*Parties) error, void, forget []int) error {
	none, err := c.sealFacts(plan.Facts{})
	if err != nil {
		return err
	}
	return c.write(ctx, func(q *query.Queries) error {
		// Drop the aliases' digests first. A withdrawn alias may be another customer's name, which rechecks must not
		// look for.
		if err := q.DropTerms(ctx, c.ID); err != nil {
			return err
		}
		if err := c.changeParties(ctx, q, change); err != nil {
			return err
		}
		if err := q.Void(ctx, query.VoidParams{CaseID: c.ID, Numbers: void, Before: names(plan.Before(plan.Altered))}); err != nil {
			return err
		}
		return q.Forget(ctx, query.ForgetParams{CaseID: c.ID, Numbers: forget, Facts: none})
	})
}

// Reissue cancels these waiting items, and adds their records again under new numbers, to be planned again.
func (c *Case) Reissue(ctx context.Context, numbers []int) error {
	return c.write(ctx, func(q *query.Queries) error {
		return q.Reissue(ctx, query.ReissueParams{CaseID: c.ID, Numbers: numbers})
	})
}

// Edited returns the unfinished or kept items whose records appear in these hits with a different version.
func (c *Case) Edited(ctx context.Context, hits []Hit) ([]int, error) {
	return c.file.q.Edited(ctx, query.EditedParams{
		CaseID: c.ID, Refs: column(hits, func(h Hit) keyring.Digest { return h.Item.Ref }), Versions: column(hits, func(h Hit) keyring.Digest { return h.Item.Version }),
	})
}

// PlacedHolds returns the holds that the case has placed, by item and without their records.
func (c *Case) PlacedHolds(ctx context.Context) (map[int]Hold, error) {
	rows, err := c.file.q.PlacedHolds(ctx, c.ID)
	holds := map[int]Hold{}
	for _, row := range rows {
		holds[row.Item] = Hold{Item: row.Item, Ground: row.Ground, ReviewBy: row.ReviewBy}
	}
	return holds, err
}

// PlanLine counts the items of one collection that have the same state and action.
type PlanLine = query.PlanLinesRow

// PlanLines counts the manifest's items by collection, state and action. It decrypts nothing.
func (c *Case) PlanLines(ctx context.Context) ([]PlanLine, error) {
	return c.file.q.PlanLines(ctx, query.PlanLinesParams{CaseID: c.ID, Needed: int64(finding.Needed)})
}

// Standing is an item's state and decision. Unwritten is true while a record that follows the item is still to be
// changed. Returned is true once its changed record has been planned again under a new number.
type Standing = query.StandingsRow

// Standings returns the standing of each of these items that still exists. It decrypts nothing, so it works on a closed
// case.
func (c *Case) Standings(ctx context.Context, numbers []int) (map[int]Standing, error) {
	rows, err := c.file.q.Standings(ctx, query.StandingsParams{CaseID: c.ID, Numbers: numbers})
	byNumber := map[int]Standing{}
	for _, row := range rows {
		byNumber[row.N] = row
	}
	return byNumber, err
}

// Underway returns the items that are decided and not yet written, or on their way back to review.
func (c *Case) Underway(ctx context.Context) ([]int, error) { return c.file.q.Underway(ctx, c.ID) }

// Predecessors maps each of these items to the earlier item for the same record, if the record changed in between.
func (c *Case) Predecessors(ctx context.Context, numbers []int) (map[int]int, error) {
	rows, err := c.file.q.Predecessors(ctx, query.PredecessorsParams{CaseID: c.ID, Numbers: numbers})
	earlier := map[int]int{}
	for _, row := range rows {
		earlier[row.N] = row.Earlier
	}
	return earlier, err
}

// LatestDecisions returns the kinds of item that were decided in the latest cases, and how.
func (f *File) LatestDecisions(ctx context.Context) ([]query.LatestDecisionsRow, error) {
	return f.q.LatestDecisions(ctx)
}
