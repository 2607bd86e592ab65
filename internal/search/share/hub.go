// Package share lets the cases that a worker is running read a store together. A case only joins a
// reading that has yet to begin, so it sees every record, and none as it was before the case asked.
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
	// A case is expected at a reading for this long after one of its steps began or a reading of its ended.
	expectedFor = 2 * time.Second
	// One that is at another reading is only expected while the rest of its wave may be on the way.
	waveSpread = 250 * time.Millisecond
	// crowdFor is how long a case counts towards the patience of the others, and longestWait bounds that.
	crowdFor    = 30 * time.Second
	longestWait = 2 * time.Minute
	lookEvery   = 20 * time.Millisecond
)

// Hub gathers cases for readings. Its zero value is ready for use.
type Hub struct {
	mu    sync.Mutex
	cases map[string]*presence
	// queues holds those who wait for the next reading of each thing, from when one is asked for until the last has ended.
	queues map[subject]*queue
	// took is how long the last reading of each thing was.
	took  map[string]time.Duration
	swept time.Time
}

// subject is what is read. Readings of one thing take about as long, whatever the part.
type subject struct{ thing, part string }

type presence struct {
	seen     time.Time
	readings int
	hurried  bool
}

type queue struct {
	members []*member
	since   time.Time
}

// member is one case's part in one reading.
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

// Note tells the hub that a case is at work, so that readings wait a little for it.
func (h *Hub) Note(caseID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.note(caseID, 0)
}

// Hurry tells the hub that a case waits for no other, nor any for it. In a steady stream, one more is always expected.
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
		h.cases, h.queues, h.took = map[string]*presence{}, map[subject]*queue{}, map[string]time.Duration{}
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

// Alone reports whether no other case has been at work lately.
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

// Once calls read once for all the cases that ask for a thing at about the same time, and after they asked.
// They share its result, which none may change. A caller that is no case has no id. Only those who ask for the same part share.
func Once[T any](ctx context.Context, h *Hub, caseID, thing string, read func(context.Context) (T, error), part ...[]byte) (result T, err error) {
	m, leave := h.join(ctx, caseID, subject{thing, string(bytes.Join(part, []byte{0}))}, nil, func(ctx context.Context, _ []*member) (any, error) { return read(ctx) })
	defer leave()
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case <-m.done:
	}
	result, _ = m.result.(T)
	return result, m.failure()
}

// failure returns the reading's error, or raises its panic where the case's own step can recover it.
func (m *member) failure() error {
	if m.panicked {
		panic("a shared reading panicked")
	}
	return m.err
}

type reader func(context.Context, []*member) (any, error)

func (h *Hub) join(ctx context.Context, caseID string, s subject, with any, read reader) (m *member, leave func()) {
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

// serve makes one reading after another, for as long as anyone waits.
func (h *Hub) serve(s subject, q *queue, read reader) {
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

// patience is how much longer a reading waits for the cases that are expected. It waits no longer than
// it would take to read for each of the others apart, so a small collection is read at once.
func (h *Hub) patience(s subject, q *queue) time.Duration {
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
		if deadline, has := m.ctx.Deadline(); has { // most of a step's time must be left for the reading itself
			wait = min(wait, deadline.Sub(q.since)/8)
		}
	}
	return wait - time.Since(q.since)
}

// run makes one reading. It is no case's own, and stops only when all have left.
func (h *Hub) run(s subject, members []*member, read reader) {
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
		if value != nil { // the stack shows no data, while the value may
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

// waiting reports whether anyone waits for the next reading.
func (h *Hub) waiting(s subject) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.queues[s].members) > 0
}
