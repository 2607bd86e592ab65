package casefile

import (
	"cmp"
	"context"

	"unrecall/internal/casefile/internal/query"

	"github.com/jackc/pgx/v5"
)

// Rewrap wraps every stored key under the current UNRECALL_KEY, after which the old ones may be dropped.
func (f *File) Rewrap(ctx context.Context) error {
	if len(f.ring.Old) == 0 {
		return nil
	}
	rewrap := func(wrapped []byte, label string, save func([]byte) error) error {
		key, err := f.ring.Unwrap(wrapped, label)
		if err != nil {
			return err
		}
		return save(f.ring.Wrap(key, label))
	}
	return f.transact(ctx, pgx.TxOptions{}, func(q *query.Queries) error {
		secrets, err := q.WrappedSecrets(ctx)
		for _, s := range secrets {
			err = cmp.Or(err, rewrap(s.Wrapped, s.Name, func(wrapped []byte) error {
				return q.RewrapSecret(ctx, query.RewrapSecretParams{Name: s.Name, Wrapped: wrapped})
			}))
		}
		if err != nil {
			return err
		}
		keys, err := q.WrappedKeys(ctx)
		for _, k := range keys {
			err = cmp.Or(err, rewrap(k.WrappedKey, k.ID, func(wrapped []byte) error {
				return q.RewrapKey(ctx, query.RewrapKeyParams{ID: k.ID, WrappedKey: wrapped})
			}))
		}
		if err != nil {
			return err
		}
		kept, err := q.KeptKeys(ctx)
		for _, k := range kept {
			err = cmp.Or(err, rewrap(k.KeptKey, k.ID, func(wrapped []byte) error {
				return q.RewrapKeptKey(ctx, query.RewrapKeptKeyParams{ID: k.ID, KeptKey: wrapped})
			}))
		}
		return err
	})
}
