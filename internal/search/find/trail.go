package find

import (
	"maps"
	"slices"
	"sync"

	"unrecall/internal/config"
	"unrecall/internal/plan"
)

// Trail holds the keys and links of a manifest's items, which one search then looks for in the stores. Adding an item twice does no harm.
// Running scans read it, so do not change a trail that has been handed out: add to a Clone instead.
type Trail struct {
	*Graph
	// Tokens and Scopes apply to every collection but the caches. Scopes are the other owners and the conversations of the certain
	// matches. In their records, even a common form of the name counts.
	Tokens Tokens
	Scopes map[string]bool
	Joins  Joins

	subject             *Subject
	pass                int
	verifying, sweeping bool
	seeds               map[*config.Collection]*Seeds
	fed                 map[[2]string][]*config.Collection // by destination and collection
	// set is built from Tokens when the first scan needs it.
	set  *tokenSet
	once sync.Once
}

// NewTrail returns an empty trail for a search in this pass. A search that is sweeping reads only the caches.
func (s *Subject) NewTrail(pass int, verifying, sweeping bool) *Trail {
	return &Trail{
		Graph: NewGraph(s.Config, s.Ties), Tokens: Tokens{}, subject: s, pass: pass, verifying: verifying, sweeping: sweeping,
		seeds: map[*config.Collection]*Seeds{}, fed: map[[2]string][]*config.Collection{},
	}
}

// Add adds what an item leads to.
func (t *Trail) Add(it *plan.Item) {
	for _, c := range t.feeds(it) {
		// A cache entry filled after the sweep holds the rewritten text, so verification does not follow that link.
		if t.verifying && c.Layer == config.Cache && it.State == plan.Done && it.Action.Rewrites() {
			continue
		}
		if t.seeds[c] == nil {
			t.seeds[c] = &Seeds{}
		}
		t.seeds[c].Add(t.Graph, c, it, t.pass)
	}
	if t.sweeping {
		return
	}
	if t.Joins.Add(it, t.pass); it.Facts.EvidenceOnly {
		return
	}
	t.Tokens.Add(it)
	for _, scope := range it.Facts.Scopes {
		if it.Facts.Certain && !t.Scopes[scope] && !t.subject.Matcher.Owns(scope) {
			add(&t.Scopes, scope)
		}
	}
}

// feeds returns the collections whose records can be linked to an item.
func (t *Trail) feeds(it *plan.Item) []*config.Collection {
	at := [2]string{it.Destination, it.Collection}
	if _, known := t.fed[at]; !known {
		from := t.byRef[it.CollectionRef()]
		t.fed[at] = slices.DeleteFunc(t.subject.Config.Collections(), func(c *config.Collection) bool {
			return from == nil || t.sweeping && c.Layer != config.Cache || !t.Feeds(from, c)
		})
	}
	return t.fed[at]
}

// Clone returns a copy to which more items can be added.
func (t *Trail) Clone() *Trail {
	clone := &Trail{
		Graph: t.Graph, Tokens: maps.Clone(t.Tokens), Scopes: maps.Clone(t.Scopes), Joins: t.Joins.clone(), subject: t.subject, pass: t.pass,
		verifying: t.verifying, sweeping: t.sweeping, seeds: map[*config.Collection]*Seeds{}, fed: maps.Clone(t.fed),
	}
	for c, seeds := range t.seeds {
		clone.seeds[c] = seeds.clone()
	}
	return clone
}

// Links counts the links into a collection. It is read again as long as this number grows.
func (t *Trail) Links(c *config.Collection) int {
	s := t.seeds[c]
	if s == nil {
		return 0
	}
	return len(s.sources) + len(s.nodes) + len(s.wholes) + len(s.conversations) + len(s.pointers) + len(s.holders)
}

// Seeds returns what a scan of a collection looks for. Joins are as they were when the scan was planned.
func (t *Trail) Seeds(c *config.Collection, joins *Joins) (s Seeds) {
	if t.seeds[c] != nil {
		s = *t.seeds[c]
	}
	if s.Flush = (c.Flush || c.FlushUnowned) && !t.verifying; c.Layer != config.Cache {
		t.once.Do(func() { t.set = newTokenSet(t.Tokens) })
		s.tokens, s.scopes = t.set, t.Scopes
		s.joined, s.held = joins.In(t.Graph, c)
	}
	return s
}
