// Package progress lets a step report what it is doing and how far it has got. The report goes into
// Temporal's heartbeats, so it must hold only counts and names from the config, and no personal
// data. It depends on no other package of Unrecall.
package progress

import (
	"context"
	"fmt"
	"sync"
)

// Count is the progress of a step.
type Count struct {
	// Doing is a verb and what it is done to, such as "reading app/public.notes".
	Doing string `json:"doing"`
	// Done counts records. Of is how many there are, or 0 if that is not known.
	Done int `json:"done"`
	Of   int `json:"of,omitempty"`
}

func (c Count) String() string {
	switch {
	case c.Of > 0:
		return fmt.Sprintf("%s: %d of %d", c.Doing, min(c.Done, c.Of), c.Of)
	case c.Done > 0:
		return fmt.Sprintf("%s: %d so far", c.Doing, c.Done)
	}
	return c.Doing
}

// Meter holds a step's count. It is safe for concurrent use.
type Meter struct {
	mu    sync.Mutex
	count Count
}

type key struct{}

// With returns a context whose steps report to a new meter.
func With(ctx context.Context) (context.Context, *Meter) {
	m := &Meter{}
	return context.WithValue(ctx, key{}, m), m
}

// Start records that the step has begun a new piece of work, and returns the meter that counts it.
// of is the total, or 0 if it is unknown.
func Start(ctx context.Context, doing string, of int) *Meter {
	m, ok := ctx.Value(key{}).(*Meter)
	if !ok {
		m = &Meter{}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.count = Count{Doing: doing, Of: of}
	return m
}

// Add adds n to the number of records that the step has processed.
func (m *Meter) Add(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.count.Done += n
}

// Count returns the step's current progress.
func (m *Meter) Count() Count {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.count
}
