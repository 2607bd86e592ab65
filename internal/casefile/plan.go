package casefile

import (
	"context"
	"encoding/json"
	"slices"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/plan"
	"unrecall/internal/rewrite"
)

// Planned is a new verdict or decision for item number N. Was is the state that the item had when it was read.
type Planned struct {
	N int
	*plan.Standing
	Was plan.State
	// Wording is a reviewer's own text, to store with the decision.
	Wording *rewrite.Wording
}

// SavePlan stores verdicts, decisions, holds and a review's outcome in one transaction. It skips an item whose state
// has changed since it was read.
func (c *Case) SavePlan(ctx context.Context, items []Planned, holds []Hold, answer *Answer) error {
	slices.SortFunc(items, func(a, b Planned) int { return a.N - b.N })
	return c.write(ctx, func(q *query.Queries) error {
		for batch := range slices.Chunk(items, itemsPage) {
			if err := c.saveVerdicts(ctx, q, batch); err != nil {
				return err
			}
		}
		if err := c.placeHolds(ctx, q, holds); err != nil || answer == nil {
			return err
		}
		if err := c.unrevised(ctx, q); err != nil {
			return err
		}
		return q.Answer(ctx, query.AnswerParams{CaseID: c.ID, ID: answer.Ticket, Outcome: &answer.Outcome})
	})
}

func (c *Case) saveVerdicts(ctx context.Context, q *query.Queries, items []Planned) (err error) {
	p := query.SaveVerdictsParams{CaseID: c.ID, First: items[0].N, Last: items[len(items)-1].N, Wordings: make([][]byte, len(items))}
	// The JSON field names match the columns of the table items.
	type placed struct {
		*plan.Standing
		Place int `json:"n"`
	}
	var standings []placed
	for i, it := range items {
		if i == 0 || it.Standing != items[i-1].Standing {
			standings = append(standings, placed{it.Standing, len(standings) + 1})
		}
		p.Numbers, p.Was, p.Places = append(p.Numbers, it.N), append(p.Was, string(it.Was)), append(p.Places, len(standings))
		if it.Wording != nil {
			if p.Wordings[i], err = c.seal(it.Wording); err != nil {
				return err
			}
		}
	}
	if p.Verdicts, err = json.Marshal(standings); err != nil {
		return err
	}
	return q.SaveVerdicts(ctx, p)
}
