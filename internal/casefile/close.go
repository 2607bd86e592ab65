package casefile

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/erasure"
)

// plannedKeyLasts is how long a dry run's items can be read.
const plannedKeyLasts = 24 * time.Hour

// Close ends a run whose receipt is in the audit log. It destroys the case's key, unless the case
// is still needed: a plan for a day, an incomplete case until it is finished or given up, and one
// with held items until they are released.
func (c *Case) Close(ctx context.Context, status erasure.Status, entry string) error {
	return pgx.BeginFunc(ctx, c.file.pool, func(tx pgx.Tx) error {
		var expires *time.Time
		if status.State == erasure.Planned {
			expires = new(time.Now().Add(plannedKeyLasts))
		}
		var held bool
		err := tx.QueryRow(ctx, `UPDATE cases SET status = $2, entry = $3, key_expires_at = $4, closed_at = now(), erased = erased OR $5 WHERE id = $1
			RETURNING EXISTS (SELECT FROM items WHERE case_id = $1 AND state = 'held')`, c.ID, status, entry, expires, status.State.Verified()).Scan(&held)
		switch {
		case err != nil || status.State == erasure.Planned:
			return err
		case status.State == erasure.Incomplete || held && status.State == erasure.ErasedWithExceptions:
			// The keys are needed to finish the work. The text of what is settled is not, nor are vectors once recalled.
			_, err := tx.Exec(ctx, `WITH recalled AS (DELETE FROM notes WHERE case_id = $1 AND $2 AND starts_with(name, $3))
				UPDATE items SET body = NULL WHERE case_id = $1 AND state IN ('done', 'gone', 'changed', 'kept', 'spared', 'passed')`,
				c.ID, status.State.Verified(), NoteVectors)
			return err
		}
		return shred(ctx, tx, c.ID)
	})
}

// shred destroys a case's key, and drops what was sealed under it: a backup of the casefile may
// still hold the wrapped key.
func shred(ctx context.Context, tx pgx.Tx, id string) error {
	var batch pgx.Batch
	for _, statement := range []string{
		`UPDATE cases SET wrapped_key = NULL, key_expires_at = NULL WHERE id = $1`,
		`DELETE FROM notes WHERE case_id = $1`,
		`DELETE FROM scans WHERE case_id = $1`,
		`UPDATE tickets SET sealed = NULL WHERE case_id = $1`,
		`DELETE FROM items WHERE case_id = $1 AND NOT intended AND state NOT IN ('gone', 'kept', 'held')`,
		`UPDATE items SET facts = NULL, body = NULL, wording = NULL WHERE case_id = $1`,
	} {
		batch.Queue(statement, id)
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// Expire destroys the keys of old plans, and drops the digests of cases closed longer ago than keep.
func (f *File) Expire(ctx context.Context, keep time.Duration) error {
	if _, err := f.Ready(ctx); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, f.pool, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `SELECT id FROM cases WHERE key_expires_at <= now() FOR NO KEY UPDATE SKIP LOCKED`)
		ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := shred(ctx, tx, id); err != nil {
				return err
			}
		}
		_, err = tx.Exec(ctx, `WITH old AS (
				SELECT id FROM cases WHERE wrapped_key IS NULL AND closed_at < $1 AND id IN (SELECT case_id FROM terms)
			), gone AS (DELETE FROM items WHERE case_id IN (SELECT id FROM old))
			DELETE FROM terms WHERE case_id IN (SELECT id FROM old)`, time.Now().Add(-keep))
		return err
	})
}
