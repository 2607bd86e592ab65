package casefile

import (
	"context"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

// maxWaiting is how many waiting items a status lists.
const maxWaiting = 100

// Tally is a manifest in figures. It holds nothing personal, so the workflow may see it.
type Tally struct {
	// Destinations has the counts of those where anything was found.
	Destinations []erasure.Destination `json:"destinations"`
	Work         []Work                `json:"work,omitempty"`
	Pending      int                   `json:"pending"`
	Waiting      []erasure.Waiting     `json:"waiting,omitempty"`
}

// Work is what there is to delete or rewrite in one layer of one destination.
type Work struct {
	Destination string       `json:"destination"`
	Layer       config.Layer `json:"layer"`
	Ready       int          `json:"ready"`
	Blocked     int          `json:"blocked,omitempty"`
	// Refusals are the store's reasons for what is blocked.
	Refusals []string `json:"refusals,omitempty"`
}

// Tally counts the manifest. Its figures are of one moment.
func (c *Case) Tally(ctx context.Context) (t Tally, err error) {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, c.file.pool, options, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `SELECT destination, count(*), count(*) FILTER (WHERE deleted), count(*) FILTER (WHERE rewritten AND NOT deleted),
				count(*) FILTER (WHERE kept), count(*) FILTER (WHERE held), count(*) FILTER (WHERE open), count(*) FILTER (WHERE waiting)
			FROM (SELECT destination,
					bool_or(state = 'done' AND action = 'delete') AS deleted, bool_or(state = 'done' AND action <> 'delete') AS rewritten,
					bool_or(state = 'kept') AS kept, bool_or(state = 'held') AS held, bool_or(state = 'waiting') AS waiting,
					bool_or(state IN ('found', 'waiting', 'following', 'ready', 'blocked')) AS open
				FROM items WHERE case_id = $1 AND class <> '' GROUP BY destination, ref) records
			GROUP BY destination`, c.ID)
		t.Destinations, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (d erasure.Destination, err error) {
			var waiting int
			err = row.Scan(&d.Name, &d.Found, &d.Deleted, &d.Rewritten, &d.Kept, &d.Held, &d.Left, &waiting)
			t.Pending += waiting
			return d, err
		})
		if err != nil {
			return err
		}
		rows, _ = tx.Query(ctx, `SELECT destination, layer, count(*) FILTER (WHERE state = 'ready'), count(*) FILTER (WHERE state = 'blocked'),
				(array_agg(DISTINCT refusal) FILTER (WHERE state = 'blocked'))[:5]
			FROM items WHERE case_id = $1 AND state IN ('ready', 'blocked') GROUP BY 1, 2 ORDER BY 1, 2`, c.ID)
		if t.Work, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Work]); err != nil || t.Pending == 0 {
			return err
		}
		rows, _ = tx.Query(ctx, `SELECT 'm' || n, class, why, refusal FROM items WHERE case_id = $1 AND state = 'waiting' ORDER BY n LIMIT $2`, c.ID, maxWaiting)
		t.Waiting, err = pgx.CollectRows(rows, pgx.RowToStructByPos[erasure.Waiting])
		return err
	})
	return t, err
}

// Decisions counts the decisions by who made them, and the records that were passed over.
func (c *Case) Decisions(ctx context.Context) (decided []erasure.Decided, passedOver int, err error) {
	rows, _ := c.file.pool.Query(ctx, `SELECT decided_by, authenticated, decision, count(*), accept_risk
		FROM items WHERE case_id = $1 AND decision <> '' GROUP BY 1, 2, 3, 5 ORDER BY 1, 2, 3, 5`, c.ID)
	if decided, err = pgx.CollectRows(rows, pgx.RowToStructByPos[erasure.Decided]); err != nil {
		return nil, 0, err
	}
	err = c.file.pool.QueryRow(ctx, `SELECT count(DISTINCT ref) FROM items WHERE case_id = $1 AND state = 'passed'`, c.ID).Scan(&passedOver)
	return decided, passedOver, err
}

// Progress is how far the work under way has got.
type Progress struct {
	// Searched counts the records read in the current search.
	Searched int
	// Done and Ready count items deleted or rewritten, and still to be.
	Done, Ready int
}

// Progress can be read at any moment, while the workflow only hears of finished activities.
func (c *Case) Progress(ctx context.Context) (p Progress, err error) {
	err = c.file.pool.QueryRow(ctx, `SELECT
			(SELECT coalesce(sum(searched), 0) FROM scans WHERE case_id = $1 AND search = (SELECT max(search) FROM scans WHERE case_id = $1)),
			count(*) FILTER (WHERE state = 'done'), count(*) FILTER (WHERE state = 'ready')
		FROM items WHERE case_id = $1`, c.ID).Scan(&p.Searched, &p.Done, &p.Ready)
	return p, err
}

// Into returns the destination with the tally's counts.
func (t Tally) Into(d erasure.Destination) erasure.Destination {
	for _, counted := range t.Destinations {
		if counted.Name == d.Name {
			counted.State, counted.Problems = d.State, d.Problems
			return counted
		}
	}
	return erasure.Destination{Name: d.Name, State: d.State, Problems: d.Problems}
}
