package casefile

import (
	"context"
	"errors"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/plan/finding"
)

// errRevised makes a review be taken afresh, under the subject's terms as they now are.
var errRevised = errors.New("the subject's terms changed while a review was being taken")

func (c *Case) unrevised(ctx context.Context, q *query.Queries) error {
	now, err := q.OpenCase(ctx, c.ID)
	if err == nil && now.Revision != c.Revision {
		return errRevised
	}
	return err
}

// ChangeAliases is ChangeParties for a change of aliases, and what that does to items. The void ones
// take no decision any more, and the next search gives their records new ids. The forgotten ones leave the manifest.
func (c *Case) ChangeAliases(ctx context.Context, change func(*Parties) error, void, forget []int) error {
	none, err := c.sealFacts(plan.Facts{})
	if err != nil {
		return err
	}
	return c.write(ctx, func(q *query.Queries) error {
		// A withdrawn alias may be another customer's name, which no recheck must look for.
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

// Reissue voids waiting items, and adds each one's record again under a new number, to be planned.
func (c *Case) Reissue(ctx context.Context, numbers []int) error {
	return c.write(ctx, func(q *query.Queries) error {
		return q.Reissue(ctx, query.ReissueParams{CaseID: c.ID, Numbers: numbers})
	})
}

// Edited returns the items, undecided or not yet carried out, of which these hits are other versions.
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

// PlanLine counts the items of one collection that stand alike.
type PlanLine = query.PlanLinesRow

// PlanLines sums the manifest up. It unseals nothing.
func (c *Case) PlanLines(ctx context.Context) ([]PlanLine, error) {
	return c.file.q.PlanLines(ctx, query.PlanLinesParams{CaseID: c.ID, Needed: int64(finding.Needed)})
}

// Standing is where an item stands. Unwritten is true while a record that follows it is still to be changed,
// and Returned once a changed record has been planned again under a new number.
type Standing = query.StandingsRow

// Standings returns those of these items that the case still has. It unseals nothing, so a closed case answers too.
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

// Predecessors returns, for those of these items whose record had changed, the item that it was before.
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
