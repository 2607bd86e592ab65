// Package stores builds the adapters that a config describes, and enforces each destination's
// limits on concurrency and rate. It depends on the config, the adapters and the model clients.
package stores

import (
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/reader"
)

// Set holds one adapter for each destination. It is safe for concurrent use.
type Set struct {
	destinations map[string]*destination
}

type destination struct {
	store adapters.Store
	calls *semaphore.Weighted
	rate  *rate.Limiter // nil if there is no limit
}

// Open builds every adapter. It does not connect, so any error is about the config.
func Open(cfg *config.Config) (*Set, error) {
	s := &Set{destinations: map[string]*destination{}}
	for _, d := range cfg.Destinations {
		store, err := Adapter(d)
		if err != nil {
			s.Close()
			return nil, err
		}
		opened := &destination{store: store, calls: semaphore.NewWeighted(int64(max(d.Concurrency, 1)))}
		if d.Rate > 0 {
			opened.rate = rate.NewLimiter(rate.Limit(d.Rate), int(min(max(d.Rate, 1), 1e9)))
		}
		s.destinations[d.Name] = opened
	}
	return s, nil
}

// Get returns a destination's adapter, or nil if the config has no such destination. The adapter is
// not wrapped, so callers can test it for optional interfaces.
func (s *Set) Get(destination string) adapters.Store {
	if d := s.destinations[destination]; d != nil {
		return d.store
	}
	return nil
}

// Acquire waits until the destination has fewer calls under way than its concurrency allows.
func (s *Set) Acquire(ctx context.Context, destination string) (release func(), err error) {
	d := s.destinations[destination]
	if d == nil {
		return nil, unknown(destination)
	}
	if err := d.calls.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { d.calls.Release(1) }, nil
}

// Throttle waits until the destination's rate allows that many more records.
func (s *Set) Throttle(ctx context.Context, destination string, records int) error {
	d := s.destinations[destination]
	if d == nil {
		return unknown(destination)
	}
	// Wait in pieces, because the limiter rejects a request for more than one second's records.
	for ; d.rate != nil && records > 0; records -= d.rate.Burst() {
		if err := d.rate.WaitN(ctx, min(records, d.rate.Burst())); err != nil {
			return fmt.Errorf("waiting for the rate limit: %w", err)
		}
	}
	return nil
}

// Close releases every connection.
func (s *Set) Close() {
	for _, d := range s.destinations {
		_ = d.store.Close() // nothing is buffered, so nothing is lost
	}
}

func unknown(destination string) error {
	return adapters.Faultf(adapters.Missing, nil, "the config has no destination %s; give every worker the same config", destination)
}

// Embedder returns the configured embedder, or nil if there is none.
func Embedder(cfg *config.Config) *embed.Client {
	e := cfg.Embedder
	if e == nil {
		return nil
	}
	return embed.New(e.URL, e.Model, e.Token, e.Dimensions)
}

// Reader returns the configured reader, or nil if there is none.
func Reader(cfg *config.Config) *reader.Client {
	r := cfg.Reader
	if r == nil {
		return nil
	}
	return reader.New(r.URL, r.Model, r.Token, r.Timeout)
}
