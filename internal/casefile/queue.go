package casefile

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Followers returns the numbers of the items that wait for the decision on one of these.
func (c *Case) Followers(ctx context.Context, leads []int) ([]int, error) {
	rows, _ := c.file.pool.Query(ctx, `SELECT n FROM items WHERE case_id = $1 AND state = 'following' AND lead = ANY($2)`, c.ID, leads)
	return pgx.CollectRows(rows, pgx.RowTo[int])
}

// Waiting returns the numbers of the items that wait for review, in order. It unseals nothing.
func (c *Case) Waiting(ctx context.Context) (numbers []int, err error) {
	err = c.file.pool.QueryRow(ctx, `SELECT array(SELECT n FROM items WHERE case_id = $1 AND state = 'waiting' ORDER BY n)`, c.ID).Scan(&numbers)
	return numbers, err
}
