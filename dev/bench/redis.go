package main

import (
	"context"
	"errors"
	"fmt"

	goredis "github.com/redis/go-redis/v9"
)

// redisDatabase is one that the sample app and the tests leave alone: SCAN passes over every key in a database.
const redisDatabase = "/47"

type redis struct {
	url, prefix string
	client      *goredis.Client
}

func openRedis(_ context.Context, env map[string]string, name string) (store, error) {
	url := env["REDIS_URL"] + redisDatabase
	options, err := goredis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	return &redis{url, name + ":", goredis.NewClient(options)}, nil
}

func (r *redis) destination(bool) string {
	return fmt.Sprintf("cache: {kind: redis, url: %q, exclude: '*', collections: [{name: '%s*', layer: cache, owner: user}]", r.url, r.prefix)
}

func (r *redis) load(ctx context.Context, of memories, from, to int) error {
	for ; from < to; from += loadBatch {
		var pairs []any
		for n := from; n < min(from+loadBatch, to); n++ {
			m := of(n)
			pairs = append(pairs, r.prefix+m.id.String(), fmt.Sprintf(`{"user":%q,"answer":%q}`, m.owner, m.text))
		}
		if err := r.client.MSet(ctx, pairs...).Err(); err != nil {
			return err
		}
	}
	return nil
}

// stream knows beforehand that every key is a string, which the worker has to find out.
func (r *redis) stream(ctx context.Context) (n int, err error) {
	err = r.pages(ctx, func(keys []string) error {
		pipeline := r.client.Pipeline()
		for _, key := range keys {
			pipeline.Get(ctx, key)
		}
		n += len(keys)
		_, err := pipeline.Exec(ctx)
		return err
	})
	return n, err
}

func (r *redis) pages(ctx context.Context, visit func(keys []string) error) error {
	for cursor := uint64(0); ; {
		keys, next, err := r.client.Scan(ctx, cursor, r.prefix+"*", 1000).Result()
		if err == nil && len(keys) > 0 {
			err = visit(keys)
		}
		if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
}

func (r *redis) drop(ctx context.Context) error {
	return errors.Join(r.pages(ctx, func(keys []string) error { return r.client.Unlink(ctx, keys...).Err() }), r.client.Close())
}
