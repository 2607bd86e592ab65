package engine

import (
	"context"
	"sync"

	"unrecall/internal/casefile"
	"unrecall/internal/plan"
	"unrecall/internal/search/find"
)

// trailCache holds what the current search of a case follows, so that each step of the search reads only the items that have
// been written since the step before.
type trailCache struct {
	mu    sync.Mutex
	of    Search
	since casefile.Mark
	trail *find.Trail
}

func (c *trailCache) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trail = nil
}

// trail returns what the manifest's items lead to. The result is shared with other steps, and is never changed.
func (o *open) trail(ctx context.Context, s Search) (*find.Trail, error) {
	cache := &o.trails
	cache.mu.Lock()
	defer cache.mu.Unlock()
	// In a sweep, a waiting item's cache entries are left until it has been decided.
	filter, trail, own := casefile.Filter{Active: s.Purpose == ToSweep}, cache.trail, false
	if trail != nil && cache.of.Pass == s.Pass && cache.of.Round == s.Round && cache.of.Purpose == s.Purpose {
		filter.Since = cache.since
	} else {
		trail, own = o.wanted.NewTrail(s.Pass, s.Purpose == ToVerify, s.Purpose == ToSweep), true
	}
	err := o.file.EachItem(ctx, filter, func(it *plan.Item) {
		if !own {
			trail, own = trail.Clone(), true
		}
		trail.Add(it)
	})
	if err != nil {
		return nil, err
	}
	cache.of, cache.since, cache.trail = s, o.file.Opened, trail
	return trail, nil
}
