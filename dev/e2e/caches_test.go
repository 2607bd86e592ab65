package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"unrecall/adapters"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

func TestCachesAreClearedBeforeAndAfterTheOtherLayers(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories VALUES ('mem-7f3a91', 'ilsa', 'Moved house.');")
	p.remember("mem-c04d22", "tobin", bothMet)
	cache := p.ownRedis()
	must(t, cache.MSet(t.Context(),
		"recall:named", "Ilsa Varnhagen and Tobin Okwuosa are customers.", "recall:erased", `["mem-7f3a91"]`, "recall:rewritten", `["mem-c04d22"]`,
		"recall:other", `["mem-7f3a910"]`, "answers:1", "She likes mornings.").Err())
	var early []string
	p.meddle(appWith()+cacheOn(cache, `{name: "recall:*", layer: cache}`, `{name: "answers:*", layer: cache, flush: true}`), &meddler{
		onDelete: func(collection string, keys []string, carryOn deleteKeys) ([]adapters.Result, error) {
			var refilled error
			if ctx := context.Background(); collection == "public.memories" {
				early = cache.Keys(ctx, "*").Val()
				refilled = cache.MSet(ctx, "recall:refilled", `["mem-7f3a91"]`, "answers:2", "She has moved.").Err()
			}
			results, err := carryOn(keys)
			return results, errors.Join(err, refilled)
		},
	})

	status := p.erase(erasure.ErasedWithExceptions, forIlsa("--mixed", "redact")...)
	p.excepts(status, "cache")
	p.deletedInOrder(status.Case, "cache", "content", "cache")
	p.tallies(status, "app verified 3/2/1", "cache verified 6/6/0")
	sameSet(t, "the cache when the content was deleted", early, "recall:other")
	sameSet(t, "the cache", cache.Keys(t.Context(), "*").Val(), "recall:other")
	if receipt := p.receipt(status.Case); receipt.FollowUps != 0 || receipt.Exceptions[0].Name != "recall:*" {
		t.Errorf("the receipt is %+v", receipt)
	}
}

func TestHerKeysGoFromEveryNodeOfACluster(t *testing.T) {
	t.Parallel()
	const size, slots = 3, 16384
	r, ctx := newRig(t), t.Context()
	var nodes []*redis.Client
	for i := range size {
		bus := testenv.FreePort(t)
		node := r.ownRedis("--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-announce-ip", "127.0.0.1")
		host, port, err := net.SplitHostPort(node.Options().Addr)
		must(t, errors.Join(err, node.Do(ctx, "cluster", "set-config-epoch", i+1).Err(),
			node.Do(ctx, "cluster", "addslotsrange", i*slots/size, (i+1)*slots/size-1).Err()))
		for _, earlier := range nodes {
			must(t, earlier.Do(ctx, "cluster", "meet", host, port, bus).Err())
		}
		nodes = append(nodes, node)
	}
	r.configure("destinations:\n" + cacheOn(nodes[0], `{name: "memory:*", layer: content, owner: [{field: $key, pattern: "^memory:([^:]+):"}]}`))
	for _, node := range nodes {
		eventually(t, "the cluster form", func() bool { return strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok") })
	}
	cluster := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{nodes[0].Options().Addr}})
	defer func() { must(t, cluster.Close()) }()
	var his, left []string
	for i := range 60 {
		his = append(his, fmt.Sprint("memory:tobin:", i))
		must(t, errors.Join(cluster.Set(ctx, his[i], "A note.", 0).Err(), cluster.Set(ctx, fmt.Sprint("memory:ilsa:", i), "A note.", 0).Err()))
	}
	for i, node := range nodes {
		if len(node.Keys(ctx, "memory:ilsa:*").Val()) == 0 {
			t.Fatalf("node %d has none of her keys", i)
		}
	}

	r.tallies(r.erase(erasure.Erased, forIlsa()...), "cache verified 60/60/0")
	for _, node := range nodes {
		left = append(left, node.Keys(ctx, "*").Val()...)
	}
	sameSet(t, "the cluster", left, his...)
}
