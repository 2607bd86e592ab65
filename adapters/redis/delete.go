package redis

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	goredis "github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"unrecall/adapters"
)

const (
	// keysPerWatch is small because the server's cost of watching n keys grows as n squared.
	keysPerWatch = 128
	// clusterLanes is how many keys are deleted in parallel on a cluster. Each has its own transaction, since one
	// cannot span slots.
	clusterLanes = 16
	// busyAttempts limits how often a change is tried when the app keeps writing to the key.
	busyAttempts = 20
)

var tooBusy = adapters.Result{Outcome: adapters.Refused,
	Reason: "the key was written again each time that it was checked; pause what writes to it, then retry"}

// Delete unlinks the keys that the guard accepts, in a transaction that any write to them cancels.
func (s *Store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	c, client, err := s.use(ctx, collection)
	if err != nil {
		return nil, err
	}
	size, lanes := keysPerWatch, 1
	if client == s.cluster || s.sharded.Load() {
		size, lanes = 1, clusterLanes
	}
	var mu sync.Mutex
	inTurn := func(record *adapters.Record) bool {
		mu.Lock()
		defer mu.Unlock()
		return guard(record)
	}
	results := make([]adapters.Result, len(keys))
	group, ctx := errgroup.WithContext(ctx)
	for lane := range lanes {
		group.Go(func() (err error) {
			// Recover here, because a panic in this goroutine would crash the worker and could print customer data.
			defer func() {
				if recover() != nil {
					err = adapters.Faultf(adapters.Failed, nil, "a delete from %s panicked; this is a bug in Unrecall, so please report it", collection)
				}
			}()
			d := deletion{client: client, sharded: &s.sharded, reader: reader{collection: c}, guard: inTurn}
			for from := lane * size; from < len(keys) && err == nil; from += lanes * size {
				to := min(from+size, len(keys))
				err = d.deleteOrHalve(ctx, keys[from:to], results[from:to])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, fault(err)
	}
	return results, nil
}

type deletion struct {
	client  goredis.UniversalClient
	reader  reader
	guard   adapters.Guard
	sharded *atomic.Bool
}

// deleteOrHalve deletes a batch. If a write cancels the transaction, it retries each half, so that one busy key does
// not block the rest.
func (d *deletion) deleteOrHalve(ctx context.Context, keys []string, results []adapters.Result) error {
	for range busyAttempts {
		err := d.client.Watch(ctx, func(tx *goredis.Tx) error { return d.try(ctx, tx, keys, results) }, keys...)
		if crossSlot(err) && len(keys) > 1 {
			d.sharded.Store(true)
		} else if !errors.Is(err, goredis.TxFailedErr) {
			return err
		}
		if half := len(keys) / 2; half > 0 {
			if err := d.deleteOrHalve(ctx, keys[:half], results[:half]); err != nil {
				return err
			}
			return d.deleteOrHalve(ctx, keys[half:], results[half:])
		}
	}
	results[0] = tooBusy
	return nil
}

func (d *deletion) try(ctx context.Context, tx *goredis.Tx, keys []string, results []adapters.Result) error {
	accepted := make(map[string]bool, len(keys))
	err := d.reader.read(ctx, tx, keys, func(v *value) error {
		accepted[v.key] = d.guard(d.reader.record(v))
		return nil
	})
	if err != nil {
		return err
	}
	pipe := tx.TxPipeline()
	unlinks := map[int]*goredis.IntCmd{}
	for i, key := range keys {
		results[i] = adapters.Result{Outcome: adapters.Absent}
		if yes, exists := accepted[key]; yes {
			unlinks[i] = pipe.Unlink(ctx, key)
		} else if exists {
			results[i].Outcome = adapters.Changed
		}
	}
	if err := commit(ctx, pipe); err != nil {
		return err
	}
	for i, unlink := range unlinks {
		if unlink.Val() > 0 {
			results[i].Outcome = adapters.Done
		}
	}
	return nil
}

// commit runs a transaction. If the server refused to queue a command, commit returns that error instead of EXECABORT.
func commit(ctx context.Context, pipe goredis.Pipeliner) error {
	cmds, err := pipe.Exec(ctx)
	if goredis.IsExecAbortError(err) {
		for _, cmd := range cmds {
			if cmd.Err() != nil && !goredis.IsExecAbortError(cmd.Err()) {
				return cmd.Err()
			}
		}
	}
	return err
}
