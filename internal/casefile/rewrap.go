package casefile

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Rewrap wraps every stored key under the current UNRECALL_KEY, after which the old ones may be dropped.
func (f *File) Rewrap(ctx context.Context) error {
	if len(f.ring.Old) == 0 {
		return nil
	}
	return pgx.BeginFunc(ctx, f.pool, func(tx pgx.Tx) error {
		for _, table := range []struct{ read, write string }{
			{`SELECT name, wrapped FROM secrets FOR UPDATE`, `UPDATE secrets SET wrapped = $2 WHERE name = $1`},
			{`SELECT id, wrapped_key FROM cases WHERE wrapped_key IS NOT NULL ORDER BY id FOR NO KEY UPDATE`, `UPDATE cases SET wrapped_key = $2 WHERE id = $1`},
		} {
			var batch pgx.Batch
			var label string
			var wrapped []byte
			rows, _ := tx.Query(ctx, table.read)
			_, err := pgx.ForEachRow(rows, []any{&label, &wrapped}, func() error {
				key, err := f.ring.Unwrap(wrapped, label)
				if err == nil {
					batch.Queue(table.write, label, f.ring.Wrap(key, label))
				}
				return err
			})
			if err != nil {
				return err
			}
			if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
				return err
			}
		}
		return nil
	})
}
