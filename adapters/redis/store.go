// Package redis is the adapter for Redis 6.2 and later, alone or as a cluster. It may depend on package adapters, its
// shared helpers and go-redis.
//
// A collection is a key pattern and a record is a key. Keys reach the server only as arguments, never as part of a
// pattern.
package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
	"golang.org/x/mod/semver"

	"unrecall/adapters"
)

const connectTimeout = 5 * time.Second

// silence turns off the driver's global logger, which would print commands with their keys.
var silence = sync.OnceFunc(logging.Disable)

// Store is one Redis database, or one cluster.
type Store struct {
	collections []*collection
	exclude     []pattern

	seed    *goredis.Client        // the server in the URL
	cluster *goredis.ClusterClient // used if the seed turns out to be part of a cluster

	// sharded is set when a server that claims to be standalone, such as a proxy, refuses a transaction with CROSSSLOT.
	sharded atomic.Bool
}

var (
	_ adapters.Store    = (*Store)(nil)
	_ adapters.Examiner = (*Store)(nil)
	_ adapters.Tidier   = (*Store)(nil)
	_ adapters.Purger   = (*Store)(nil)
)

type collection struct {
	pattern pattern
	earlier []*collection
	vectors []string
}

func (c *collection) holds(key string) bool {
	return c.pattern.covers(key) && !slices.ContainsFunc(c.earlier, func(e *collection) bool { return e.pattern.covers(key) })
}

// Open checks the options. It makes no connection.
func Open(opts adapters.Options) (*Store, error) {
	silence()
	s := &Store{}
	for _, c := range opts.Collections {
		p, err := parsePattern(c.Name)
		if err != nil {
			return nil, err
		}
		s.collections = append(s.collections, &collection{pattern: p, earlier: s.collections, vectors: c.Vectors})
	}
	for _, name := range opts.Exclude {
		p, err := parsePattern(name)
		if err != nil {
			return nil, err
		}
		s.exclude = append(s.exclude, p)
	}

	url, err := goredis.ParseURL(opts.URL)
	if err != nil {
		return nil, adapters.Faultf(adapters.Failed, err, "the Redis URL is not valid; write it as redis://host:6379/0, or rediss:// for TLS")
	}
	timeout := cmp.Or(opts.Timeout, adapters.DefaultTimeout)
	o := &goredis.UniversalOptions{
		Addrs: []string{url.Addr}, DB: url.DB, TLSConfig: cmp.Or(opts.TLS.Clone(), url.TLSConfig),
		Username: cmp.Or(opts.User, url.Username), Password: cmp.Or(opts.Password, url.Password),
		DialTimeout: connectTimeout, DialerRetries: 1, ReadTimeout: timeout, WriteTimeout: timeout,
		ContextTimeoutEnabled: true, PoolSize: 64, PoolTimeout: timeout,
		// Do not let the driver retry. If it sent a delete twice, the second answer would report the key as absent.
		MaxRetries: -1,
		// Always use the protocol RESP2, so that replies have the same shape on every server version.
		Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	seed := o.Simple()
	seed.Network = url.Network
	cluster := o.Cluster()
	// Set the database number on each node. A Valkey cluster has numbered databases, but the driver would always use 0.
	cluster.NewClient = func(node *goredis.Options) *goredis.Client {
		node.DB = url.DB
		return goredis.NewClient(node)
	}
	s.seed, s.cluster = goredis.NewClient(seed), goredis.NewClusterClient(cluster)
	return s, nil
}

// Close releases the connections.
func (s *Store) Close() error { return errors.Join(s.seed.Close(), s.cluster.Close()) }

// connect returns the client for a single server or for a cluster. It must ask the server, because SCAN on a cluster
// node silently omits the other nodes' keys. It asks every time, because a failover can turn a primary into a replica.
func (s *Store) connect(ctx context.Context) (goredis.UniversalClient, error) {
	about, err := hello(ctx, s.seed)
	switch {
	case err != nil:
		return nil, err
	case about.mode == "cluster":
		return s.cluster, nil
	case about.mode != "standalone":
		return nil, adapters.Faultf(adapters.Unsupported, nil, "the Redis URL names a Sentinel, which holds no keys; give the primary's address")
	case about.role != "master":
		return nil, errReplica
	}
	return s.seed, nil
}

// unlessCancelled runs work in a goroutine, and returns early if the context ends. When a server hangs, the driver does
// not notice a cancellation until its timeout.
func unlessCancelled[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		err := error(adapters.Faultf(adapters.Failed, nil, "a read from Redis panicked; this is a bug in Unrecall, so please report it"))
		defer func() {
			_ = recover() // a panic here would crash the worker and could print customer data
			done <- err
		}()
		result, err = work()
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, fault(ctx.Err())
	}
}

// server is a client or one of its connections.
type server interface {
	Process(ctx context.Context, cmd goredis.Cmder) error
	Pipeline() goredis.Pipeliner
}

func do(ctx context.Context, srv server, args ...any) *goredis.Cmd {
	cmd := goredis.NewCmd(ctx, args...)
	_ = srv.Process(ctx, cmd) // the command holds its error
	return cmd
}

// greeting is a server's answer to HELLO.
type greeting struct {
	mode, role string
	modules    []string
}

// hello fails for a server that is too old. Unlike INFO, HELLO is open to every user.
func hello(ctx context.Context, srv server) (g greeting, err error) {
	reply, err := do(ctx, srv, "hello", 2).Slice()
	if err != nil {
		return g, err
	}
	about := properties(reply)
	g.mode, _ = about["mode"].(string)
	g.role, _ = about["role"].(string)
	modules, _ := about["modules"].([]any)
	for _, module := range modules {
		g.modules = append(g.modules, fmt.Sprint(properties(module)["name"]))
	}
	switch version := "v" + fmt.Sprint(about["version"]); {
	case g.mode == "":
		return g, errUnexpected
	case semver.IsValid(version) && semver.Compare(version, "v6.2") < 0:
		return g, adapters.Faultf(adapters.Unsupported, nil, "the Redis server is too old; use Redis 6.2 or later")
	}
	return g, nil
}

func properties(reply any) map[any]any {
	list, _ := reply.([]any)
	all := map[any]any{}
	for i := 0; i+1 < len(list); i += 2 {
		all[fmt.Sprint(list[i])] = list[i+1]
	}
	return all
}

// Tidy has no work, because the search module updates its index by itself. It fails for RediSearch 1 ("ft"), which does
// not.
func (s *Store) Tidy(ctx context.Context, _ string) error {
	about, err := unlessCancelled(ctx, func() (greeting, error) { return hello(ctx, s.seed) })
	if err == nil && slices.Contains(about.modules, "ft") {
		return errOldSearch
	}
	return fault(err)
}

func (s *Store) use(ctx context.Context, name string) (*collection, goredis.UniversalClient, error) {
	i := slices.IndexFunc(s.collections, func(c *collection) bool { return c.pattern.text == name })
	if i < 0 {
		return nil, nil, adapters.Faultf(adapters.Missing, nil, "the key pattern %s is not among the destination's collections; list it in the config", name)
	}
	client, err := unlessCancelled(ctx, func() (goredis.UniversalClient, error) { return s.connect(ctx) })
	return s.collections[i], client, fault(err)
}
