package web

import (
	"sync"
	"time"
)

// One caller may make maxCalls to one worker in a window.
const (
	window   = time.Minute
	maxCalls = 3000
)

// limits counts each caller's calls, and forgets them all when the window ends. Wrong tokens are not
// counted: a token is too long to guess, and a lock-out would let a stranger shut out all who share a proxy.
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
