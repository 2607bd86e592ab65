// Package redis is the adapter for Redis 6.2 and later, alone or as a cluster.
//
// A collection is a key pattern and a record is a key. Keys only ever reach the server as
// arguments, never as part of a pattern.
package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"unrecall/adapters"
)

const connectTimeout = 5 * time.Second

// The driver's logger belongs to the process, and prints commands with their keys.
var silence = sync.OnceFunc(logging.Disable)

// Store is one Redis database, or one cluster.
type Store struct {
	collections []*collection
	exclude     []pattern

	seed    *goredis.Client        // the server in the URL
	cluster *goredis.ClusterClient // used once that server has said that it is part of a cluster

	mu     sync.Mutex
	client goredis.UniversalClient // one of the two, or nil before the first connection
}

var (
	_ adapters.Store    = (*Store)(nil)
	_ adapters.Examiner = (*Store)(nil)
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
		// Retrying is the caller's job: a delete sent twice would be counted as absent.
		MaxRetries: -1,
		// One protocol version gives one shape of reply, whatever the server's version.
		Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	seed := o.Simple()
	seed.Network = url.Network
	s.seed, s.cluster = goredis.NewClient(seed), goredis.NewClusterClient(o.Cluster())
	return s, nil
}

// Close releases the connections.
func (s *Store) Close() error { return errors.Join(s.seed.Close(), s.cluster.Close()) }

// connect asks the server what it is, since a node of a cluster scans like a whole server and
// gives no sign of the keys on the others.
func (s *Store) connect(ctx context.Context) (goredis.UniversalClient, error) {
	s.mu.Lock()
	client := s.client
	s.mu.Unlock()
	if client != nil {
		return client, nil
	}
	mode, err := hello(ctx, s.seed, "mode")
	if err != nil {
		return nil, err
	}
	switch mode {
	case "standalone":
		client = s.seed
	case "cluster":
		client = s.cluster
	default:
		return nil, adapters.Faultf(adapters.Unsupported, nil, "the Redis URL names a Sentinel, which holds no keys; give the primary's address")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.client = client
	return client, nil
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

// hello returns one property of a server. Unlike INFO, HELLO is open to every user.
func hello(ctx context.Context, srv server, property string) (string, error) {
	reply, err := do(ctx, srv, "hello", 2).Slice()
	if err != nil {
		return "", err
	}
	for i := 0; i+1 < len(reply); i += 2 {
		if reply[i] == property {
			return fmt.Sprint(reply[i+1]), nil
		}
	}
	return "", adapters.Faultf(adapters.Unsupported, nil, "the server does not give its %s as Redis does; connect to Redis itself, not to a proxy", property)
}

// use finds a listed collection and connects.
func (s *Store) use(ctx context.Context, name string) (*collection, goredis.UniversalClient, error) {
	i := slices.IndexFunc(s.collections, func(c *collection) bool { return c.pattern.text == name })
	if i < 0 {
		return nil, nil, adapters.Faultf(adapters.Missing, nil, "the key pattern %s is not among the destination's collections; list it in the config", name)
	}
	client, err := s.connect(ctx)
	return s.collections[i], client, fault(err)
}
