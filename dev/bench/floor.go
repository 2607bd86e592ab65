package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/stores"
)

// floor times the least that any erasure of a job's records asks of the stores: it streams each collection, deletes by key, reads those
// keys back and streams again. It uses the adapters alone, on all stores at once, with no text read, no casefile and no Temporal.
func (b *bench) floor(ctx context.Context, j job, old time.Duration) error {
	return b.at(ctx, j.stores, func(s *site) error {
		if err := j.load(s); err != nil {
			return err
		}
		if err := s.start(ctx, ""); err != nil {
			return err
		}
		took, err := clocked(func() error {
			var all errgroup.Group
			for _, d := range s.service.Config.Destinations {
				all.Go(func() error { return eraseBare(ctx, d, j.hers) })
			}
			return all.Wait()
		})()
		if err := errors.Join(err, j.check(s)); err != nil {
			return err
		}
		b.table.aside("The stores' own share of that", took, "release 2e01e6a", old)
		return nil
	})
}

func eraseBare(ctx context.Context, d *config.Destination, hers func(*adapters.Record) bool) (err error) {
	const batchSize = 500
	store, err := stores.Adapter(d)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	find := func(c *config.Collection) (keys []string, err error) {
		err = store.Scan(ctx, c.Name, adapters.Scan{Visit: func(r *adapters.Record) error {
			if hers(r) {
				keys = append(keys, r.Clone().Key)
			}
			return nil
		}})
		return keys, err
	}
	edges := slices.DeleteFunc(slices.Clone(d.Collections), func(c *config.Collection) bool { return c.Layer != config.Edge })
	others := slices.DeleteFunc(slices.Clone(d.Collections), func(c *config.Collection) bool { return c.Layer == config.Edge })
	for _, c := range slices.Concat(edges, others) {
		keys, err := find(c)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(keys, batchSize) {
			if _, err := store.Delete(ctx, c.Name, batch, hers); err != nil {
				return err
			}
			if _, err := store.Read(ctx, c.Name, batch); err != nil {
				return err
			}
		}
		if left, err := find(c); err != nil || len(left) > 0 {
			return errors.Join(err, fmt.Errorf("%d records are left in %s", len(left), c.Ref()))
		}
	}
	return nil
}
