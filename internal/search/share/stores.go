package share

import (
	"context"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// countEvery is how many records a scan reads between updates of its rate limit and progress.
const countEvery = 256

// Stores are the destinations' adapters, and their limits.
type Stores interface {
	Get(destination string) adapters.Store
	Acquire(ctx context.Context, destination string) (release func(), err error)
	Throttle(ctx context.Context, destination string, records int) error
}

// Read scans a collection within the destination's concurrency and rate limits.
func Read(ctx context.Context, stores Stores, c *config.Collection, scan adapters.Scan) error {
	release, err := stores.Acquire(ctx, c.Destination)
	if err != nil {
		return err
	}
	defer release()
	visit, read := scan.Visit, 0
	scan.Visit = func(r *adapters.Record) error {
		err := visit(r)
		if read++; err == nil && read%countEvery == 0 {
			return stores.Throttle(ctx, c.Destination, countEvery)
		}
		return err
	}
	return stores.Get(c.Destination).Scan(ctx, c.Name, scan)
}
