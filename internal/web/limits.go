package web

import (
	"sync"
	"time"
)

// Each caller may make maxCalls requests to one worker in each window.
const (
	window   = time.Minute
	maxCalls = 3000
)

// limits is a rate limiter: it counts each caller's requests, and resets when the window ends.
// Wrong tokens are not counted. A token is too long to guess, and blocking an address would let a
// stranger lock out everyone behind the same proxy.
type limits struct {
	mu    sync.Mutex
	ends  time.Time
	calls map[string]int
}

func (l *limits) allow(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := time.Now(); now.After(l.ends) {
		l.ends, l.calls = now.Add(window), map[string]int{}
	}
	l.calls[name]++
	return l.calls[name] <= maxCalls
}
