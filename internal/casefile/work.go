package casefile

import (
	"context"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/keyring"
	"unrecall/internal/plan"
)

// Intend records that these items are about to be deleted, so that a retry after a crash counts a
// record that is then absent as its own work. It returns those that are still to be done.
func (c *Case) Intend(ctx context.Context, numbers []int) ([]int, error) {
	rows, _ := c.file.pool.Query(ctx, `UPDATE items SET intended = true, action = 'delete', state = 'ready'
		WHERE case_id = $1 AND n = ANY($2) AND state IN ('ready', 'blocked') RETURNING n`, c.ID, numbers)
	return pgx.CollectRows(rows, pgx.RowTo[int])
}

// IntendRewrite records that an item is about to be rewritten, with the version and the texts that
// it will then have. It reports false if the item is no longer to be done.
func (c *Case) IntendRewrite(ctx context.Context, it *plan.Item) (still bool, err error) {
	facts, err := c.sealFacts(it.Facts)
	if err != nil {
		return false, err
	}
	tag, err := c.file.pool.Exec(ctx, `UPDATE items SET intended = true, expected = $3, facts = $4
		WHERE case_id = $1 AND n = $2 AND state = 'ready' AND facts IS NOT NULL`, c.ID, it.N, [16]byte(it.Expected), facts)
	return tag.RowsAffected() == 1, err
}

// Finish stores the state and refusal that a deletion or a rewrite left these items with.
// What is done stays done, whatever a second attempt running beside the first goes on to find.
func (c *Case) Finish(ctx context.Context, items []*plan.Item) error {
	var numbers []int
	var texts [2][]string
	var intended []bool
	for _, it := range items {
		numbers, intended = append(numbers, it.N), append(intended, it.Intended)
		appendRow(texts[:], string(it.State), it.Refusal)
	}
	_, err := c.file.pool.Exec(ctx, `UPDATE items SET state = u.state, refusal = u.refusal, intended = u.intended
		FROM unnest($2::int[], $3::text[], $4::text[], $5::bool[]) AS u(n, state, refusal, intended)
		WHERE case_id = $1 AND items.n = ANY($2) AND items.n = u.n AND items.state <> 'done' AND u.state <> 'ready'`, c.ID, numbers, texts[0], texts[1], intended)
	return err
}

// Bounce sends an item whose rewrite was refused back to be planned, with what follows it.
func (c *Case) Bounce(ctx context.Context, n int, reason string) error {
	_, err := c.file.pool.Exec(ctx, `UPDATE items SET state = 'found', action = '', intended = false,
			decision = '', decided_by = '', authenticated = false, accept_risk = false, empty = false, wording = NULL,
			refusal = CASE WHEN n = $2 THEN $3 ELSE '' END
		WHERE case_id = $1 AND state = 'ready' AND (n = $2 OR lead = $2)`, c.ID, n, reason)
	return err
}

// Reopen puts finished items back to be planned, because verification found them undone.
func (c *Case) Reopen(ctx context.Context, refs []keyring.Digest, numbers []int) error {
	_, err := c.file.pool.Exec(ctx, `UPDATE items SET state = 'found' WHERE case_id = $1 AND state IN ('done', 'gone')
		AND (n = ANY($3) OR ref = ANY($2) AND action = 'delete' AND NOT reused)`, c.ID, uuids(refs), numbers)
	return err
}

// MarkReused notes that other records now have these deleted items' keys, whose links no longer lead to the subject.
func (c *Case) MarkReused(ctx context.Context, numbers []int) error {
	_, err := c.file.pool.Exec(ctx, `UPDATE items SET reused = true WHERE case_id = $1 AND n = ANY($2)`, c.ID, numbers)
	return err
}
