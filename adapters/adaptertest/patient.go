package adaptertest

import (
	"context"
	"time"

	"unrecall/adapters"
)

// Patient is a store that tries a Busy record again, as the engine does. A server takes brief locks of its own, for
// example to shrink a system catalog, so any change can be Busy once. A lock that lasts five seconds is still reported.
type Patient struct{ adapters.Store }

// Delete gives the first result for each key that is not Busy.
func (p Patient) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	results, err := p.Store.Delete(ctx, collection, keys, guard)
	for i := 0; i < len(results) && err == nil; i++ {
		results[i], err = whileBusy(results[i], func() (adapters.Result, error) {
			again, err := p.Store.Delete(ctx, collection, keys[i:i+1], guard)
			if err != nil {
				return adapters.Result{}, err
			}
			return again[0], nil
		})
	}
	return results, err
}

// Rewrite gives the first result that is not Busy.
func (p Patient) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	try := func() (adapters.Result, error) { return p.Store.Rewrite(ctx, collection, key, guard, change) }
	result, err := try()
	if err != nil {
		return result, err
	}
	return whileBusy(result, try)
}

func whileBusy(result adapters.Result, try func() (adapters.Result, error)) (_ adapters.Result, err error) {
	for end := time.Now().Add(5 * time.Second); err == nil && result.Outcome == adapters.Busy && time.Now().Before(end); {
		time.Sleep(20 * time.Millisecond)
		result, err = try()
	}
	return result, err
}
