package stores

import (
	"context"
	"errors"

	"unrecall/adapters"
)

var errEnough = errors.New("the sample is complete")

// Sample returns a collection's first n records, without their vectors.
func Sample(ctx context.Context, store adapters.Store, collection string, n int) ([]adapters.Record, error) {
	var records []adapters.Record
	err := store.Scan(ctx, collection, adapters.Scan{Visit: func(r *adapters.Record) error {
		if records = append(records, r.Clone()); len(records) == n {
			return errEnough
		}
		return nil
	}})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return records, err
}
