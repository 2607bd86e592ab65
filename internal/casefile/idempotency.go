package casefile

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// CaseFor returns the case that was created with an idempotency key, or ErrNoCase.
func (f *File) CaseFor(ctx context.Context, idempotency string) (*Case, error) {
	digests, err := f.Ready(ctx)
	if err != nil {
		return nil, err
	}
	var id string
	err = f.pool.QueryRow(ctx, `SELECT id FROM cases WHERE idempotency = $1`, [16]byte(digests.Digest("idempotency", idempotency))).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNoCase
	}
	if err != nil {
		return nil, err
	}
	return f.Case(ctx, id)
}
