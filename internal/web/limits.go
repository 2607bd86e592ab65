package web

import (
	"crypto/sha256"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// The limits are of one worker, in one window.
const (
	window     = time.Minute
	maxCalls   = 3000 // by one caller
	maxGuesses = 20   // different wrong tokens from one address
	// maxGuessers bounds the memory that strangers can use up. Those past it share one count.
	maxGuessers = 10_000
)

// limits counts calls and wrong tokens, and forgets them all when the window ends.
type limits struct {
	mu      sync.Mutex
	ends    time.Time
	calls   map[string]int
	guesses map[netip.Addr][][sha256.Size]byte
}

func (l *limits) renew() {
	if now := time.Now(); now.After(l.ends) {
		l.ends, l.calls, l.guesses = now.Add(window), map[string]int{}, map[netip.Addr][][sha256.Size]byte{}
	}
}

func (l *limits) allowCall(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renew()
	l.calls[name]++
	return l.calls[name] <= maxCalls
}

// allowGuess reports whether an address may learn if its token is right. The same wrong token
// counts once, so that an app with an old one does not lock its neighbours out.
func (l *limits) allowGuess(from netip.Addr, guess [sha256.Size]byte, right bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renew()
	if l.guesses[from] == nil && len(l.guesses) >= maxGuessers {
		from = netip.Addr{}
	}
	if len(l.guesses[from]) >= maxGuesses {
		return false
	}
	if !right && !slices.Contains(l.guesses[from], guess) {
		l.guesses[from] = append(l.guesses[from], guess)
	}
	return true
}
