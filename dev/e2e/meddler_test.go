package e2e

import (
	"context"
	"io"
	"log/slog"
	"net"
	"os"
	"regexp"
	"sync"
	"testing"

	"unrecall/activities"
	"unrecall/adapters"
	"unrecall/internal/cases"
	"unrecall/internal/config"
	"unrecall/internal/stores"
	"unrecall/workflows"
)

// meddler acts at an exact moment of a case, on the real stores. Its hooks run in the worker's goroutines.
type meddler struct {
	*stores.Set
	// onBatch is given the activity's context before each batch.
	onBatch func(ctx context.Context)
	// onDelete stands around each delete, and onRewrite before each rewrite.
	onDelete  func(collection string, keys []string, carryOn deleteKeys) ([]adapters.Result, error)
	onRewrite func(collection string) error
	// afterRewrites is called once a batch of rewrites has been committed, and its error replaces the store's reply.
	afterRewrites func() error
	// hides says whether a read is to find nothing.
	hides func() bool
}

type deleteKeys func(keys []string) ([]adapters.Result, error)

func (m *meddler) Get(destination string) adapters.Store {
	return meddledStore{m.Set.Get(destination), m}
}

func (m *meddler) Throttle(ctx context.Context, destination string, records int) error {
	if m.onBatch != nil {
		m.onBatch(ctx)
	}
	return m.Set.Throttle(ctx, destination, records)
}

type meddledStore struct {
	adapters.Store
	*meddler
}

func (s meddledStore) Close() error { return s.Store.Close() }

func (s meddledStore) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	if s.hides != nil && s.hides() {
		return nil, nil
	}
	return s.Store.Read(ctx, collection, keys)
}

func (s meddledStore) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	carryOn := func(keys []string) ([]adapters.Result, error) { return s.Store.Delete(ctx, collection, keys, guard) }
	if s.onDelete == nil {
		return carryOn(keys)
	}
	return s.onDelete(collection, keys, carryOn)
}

func (s meddledStore) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	if s.onRewrite != nil {
		if err := s.onRewrite(collection); err != nil {
			return adapters.Result{}, err
		}
	}
	return s.Store.Rewrite(ctx, collection, key, guard, change)
}

func (s meddledStore) RewriteTogether(ctx context.Context, collection string, edits []adapters.Edit) (adapters.Result, error) {
	store, ok := s.Store.(adapters.BatchRewriter)
	if !ok || s.onRewrite != nil { // that hook needs the rewrites one by one
		return adapters.Result{Outcome: adapters.Refused}, nil
	}
	result, err := store.RewriteTogether(ctx, collection, edits)
	if result.Outcome == adapters.Done && s.afterRewrites != nil {
		err = s.afterRewrites()
	}
	return result, err
}

func (s meddledStore) Nearest(ctx context.Context, collection, key string, vector adapters.Vector, n int) ([]string, error) {
	if store, ok := s.Store.(adapters.Nearest); ok {
		return store.Nearest(ctx, collection, key, vector, n)
	}
	return nil, adapters.Faultf(adapters.Unsupported, nil, "it has no vectors")
}

// defaultLog is what the workers in this process have logged through slog's default.
var defaultLog = sync.OnceValue(func() *syncBuffer {
	var log syncBuffer
	slog.SetDefault(slog.New(slog.NewJSONHandler(&log, nil)))
	return &log
})

type rigEnvironment map[string]string

func (e rigEnvironment) Environ() []string { return nil }

func (e rigEnvironment) LookupEnv(name string) (string, bool) {
	value, ok := e[name]
	return value, ok
}

// meddle is configure, with the worker in this process and the meddler between it and the stores.
func (r *rig) meddle(yaml string, m *meddler) {
	r.t.Helper()
	r.writeConfig(yaml)
	text, err := os.ReadFile(r.env["UNRECALL_CONFIG"])
	must(r.t, err)
	cfg, err := config.Parse(text, func(name string) string { return r.env[name] })
	must(r.t, err)
	defaultLog()
	service, err := cases.Open(cfg, cases.Options{Environment: rigEnvironment(r.env), Logger: slog.New(slog.NewJSONHandler(&r.log, nil))})
	must(r.t, err)
	r.t.Cleanup(service.Close)
	m.Set, err = stores.Open(cfg)
	must(r.t, err)
	r.t.Cleanup(m.Close)
	w := workflows.NewWorker(&activities.Activities{
		Config: cfg, Casefile: service.Casefile, Log: service.Log, Temporal: service.Temporal, Stores: m, Embedder: stores.Embedder(cfg),
	})
	must(r.t, w.Start())
	r.t.Cleanup(w.Stop)
}

// breaker is a TCP proxy in front of one of the test servers, which stays up for everyone else.
type breaker struct {
	address string

	mu     sync.Mutex
	broken bool
	open   []net.Conn
	// trips, if set, breaks it as the first request that matches is sent.
	trips *regexp.Regexp
}

func newBreaker(t *testing.T, server string) *breaker {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	b := &breaker{address: listener.Addr().String()}
	t.Cleanup(func() {
		must(t, listener.Close())
		b.set(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			b.join(client, server)
		}
	}()
	return b
}

func (b *breaker) join(client net.Conn, address string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.broken {
		_ = client.Close()
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		_ = client.Close()
		return
	}
	b.open = append(b.open, client, server)
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(io.MultiWriter(tripwire{b, to == server}, to), from) // either end may hang up
		_ = to.Close()
	}
	go pipe(client, server)
	go pipe(server, client)
}

type tripwire struct {
	*breaker
	outbound bool
}

func (w tripwire) Write(sent []byte) (int, error) {
	w.mu.Lock()
	tripped := w.outbound && w.trips != nil && w.trips.Match(sent)
	if tripped {
		w.trips = nil
	}
	if w.mu.Unlock(); tripped {
		w.set(true)
	}
	return len(sent), nil
}

// set breaks every connection and turns new ones away, or lets them through again.
func (b *breaker) set(broken bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.broken = broken; broken {
		for _, conn := range b.open {
			_ = conn.Close()
		}
		b.open = nil
	}
}
