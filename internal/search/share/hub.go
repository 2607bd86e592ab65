// Package share lets a worker's running cases share one read of a store. A case only joins a read that has
// not started yet, so it sees every record, and nothing older than its request. It reaches the stores only
// through the Stores interface, and depends on packages find and copies.
package share

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	// expectedFor is how long reads wait for a case after it started a step or finished a read.
	expectedFor = 2 * time.Second
	// waveSpread replaces expectedFor for a case that is in another read. It covers the reads that a case
	// starts together.
	waveSpread = 250 * time.Millisecond
	// crowdFor is how long a case counts as active. longestWait is the longest that a read waits for other
	// cases.
	crowdFor    = 30 * time.Second
	longestWait = 2 * time.Minute
	lookEvery   = 20 * time.Millisecond
)

// Hub groups cases into shared reads. Its zero value is ready for use.
type Hub struct {
	mu    sync.Mutex
	cases map[string]*presence
	// queues holds the cases waiting for the next read of each target. A queue exists from the first request
	// until the last read ends.
	queues map[target]*queue
	// took is how long the last read of each thing took.
	took  map[string]time.Duration
	swept time.Time
}

// target is what is read: a thing, such as a collection, and a part of it. Reads of the same thing are
// assumed to take about equally long.
type target struct{ thing, part string }

type presence struct {
	seen     time.Time
	readings int
	hurried  bool
}

type queue struct {
	members []*member
	since   time.Time
}

// member is one case's place in a shared read.
type member struct {
	caseID string
	ctx    context.Context
	with   any
	// done is closed once result, err and panicked are set.
	done     chan struct{}
	result   any
	err      error
	panicked bool
}

// Note tells the hub that a case is active, so that reads wait briefly for it.
func (h *Hub) Note(caseID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.note(caseID, 0)
}

// Hurry tells the hub that a case neither waits for others nor is waited for. With a steady stream of
// requests, there would always be one more case to wait for.
func (h *Hub) Hurry(caseID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.note(caseID, 0)
	h.cases[caseID].hurried = true
}

// Leave tells the hub that a case will read no more.
func (h *Hub) Leave(caseID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.cases[caseID]; p != nil {
		p.seen = time.Time{}
	}
}

func (h *Hub) note(caseID string, readings int) {
	if h.cases == nil {
		h.cases, h.queues, h.took = map[string]*presence{}, map[target]*queue{}, map[string]time.Duration{}
	}
	if time.Since(h.swept) > crowdFor {
		for id, p := range h.cases {
			if p.readings == 0 && time.Since(p.seen) > crowdFor {
				delete(h.cases, id)
			}
		}
		h.swept = time.Now()
	}
	if h.cases[caseID] == nil {
		h.cases[caseID] = &presence{}
	}
	if h.cases[caseID].readings += readings; caseID != "" {
		h.cases[caseID].seen = time.Now()
	}
}

// Alone reports whether no other case has been active recently.
func (h *Hub) Alone(caseID string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id, p := range h.cases {
		if id != caseID && time.Since(p.seen) < crowdFor {
			return false
		}
	}
	return true
}

// Busy reports whether a thing is being read, or about to be.
func (h *Hub) Busy(thing string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.queues {
		if s.thing == thing {
			return true
		}
	}
	return false
}

// Once calls read once for all the cases that ask for the same thing and part at about the same time. The
// read starts after they asked. They share the result, and must not change it. A caller that is not a case
// passes an empty caseID.
func Once[T any](ctx context.Context, h *Hub, caseID, thing string, read func(context.Context) (T, error), part ...[]byte) (result T, err error) {
	m, leave := h.join(ctx, caseID, target{thing, string(bytes.Join(part, []byte{0}))}, nil, func(ctx context.Context, _ []*member) (any, error) { return read(ctx) })
	defer leave()
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case <-m.done:
	}
	result, _ = m.result.(T)
	return result, m.failure()
}

// failure returns the read's error. If the read panicked, it panics again so that the case's own step can
// recover.
func (m *member) failure() error {
	if m.panicked {
		panic("a shared reading panicked")
	}
	return m.err
}

type reader func(context.Context, []*member) (any, error)

func (h *Hub) join(ctx context.Context, caseID string, s target, with any, read reader) (m *member, leave func()) {
	ctx, cancel := context.WithCancel(ctx)
	m = &member{caseID: caseID, ctx: ctx, with: with, done: make(chan struct{})}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.note(caseID, 1)
	q := h.queues[s]
	if q == nil {
		q = &queue{}
		h.queues[s] = q
		go h.serve(s, q, read)
	}
	if q.members = append(q.members, m); len(q.members) == 1 {
		q.since = time.Now()
	}
	return m, func() {
		cancel()
		h.mu.Lock()
		defer h.mu.Unlock()
		h.note(caseID, -1)
	}
}

// serve runs one read after another, as long as any case is waiting.
func (h *Hub) serve(s target, q *queue, read reader) {
	for {
		h.mu.Lock()
		q.members = slices.DeleteFunc(q.members, func(m *member) bool { return m.ctx.Err() != nil })
		members, wait := q.members, h.patience(s, q)
		if len(members) == 0 {
			delete(h.queues, s)
		} else if wait <= 0 {
			q.members = nil
		}
		h.mu.Unlock()
		switch {
		case len(members) == 0:
			return
		case wait > 0:
			time.Sleep(min(wait, lookEvery))
		default:
			h.run(s, members, read)
		}
	}
}

// patience returns how much longer a read should wait for other active cases. It never waits longer than
// separate reads for them would take, so a small collection is read at once.
func (h *Hub) patience(s target, q *queue) time.Duration {
	here := map[string]bool{}
	for _, m := range q.members {
		here[m.caseID] = true
	}
	others, expected := 0, false
	for id, p := range h.cases {
		if p.hurried && here[id] {
			return 0
		}
		if age := time.Since(p.seen); !here[id] && !p.hurried && age < crowdFor {
			others, expected = others+1, expected || age < waveSpread || p.readings == 0 && age < expectedFor
		}
	}
	if !expected {
		return 0
	}
	wait := min(h.took[s.thing]*time.Duration(others+len(here)-1), longestWait)
	for _, m := range q.members {
		if deadline, has := m.ctx.Deadline(); has { // leave most of the step's time for the read itself
			wait = min(wait, deadline.Sub(q.since)/8)
		}
	}
	return wait - time.Since(q.since)
}

// run performs one read. The read belongs to no single case, and is cancelled only when all members have
// left.
func (h *Hub) run(s target, members []*member, read reader) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		for _, m := range members {
			<-m.ctx.Done()
		}
		stop()
	}()
	var result any
	var err error
	defer func(began time.Time) {
		value := recover()
		if value != nil { // log the stack but not the value, which may hold personal data
			slog.Error("a shared reading panicked", "type", fmt.Sprintf("%T", value), "stack", string(debug.Stack()))
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if err == nil && value == nil {
			h.took[s.thing] = time.Since(began)
		}
		for _, m := range members {
			m.result, m.err, m.panicked = result, err, value != nil
			close(m.done)
		}
	}(time.Now())
	result, err = read(ctx, members)
}

// waiting reports whether any case is waiting for the next read.
func (h *Hub) waiting(s target) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.queues[s].members) > 0
}
