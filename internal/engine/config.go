package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
)

func (e *Engine) configDigest() string {
	e.digestOnce.Do(func() { e.digest = e.Config.Digest() })
	return e.digest
}

// accept fails if the case uses a different config and a worker with that config is still running. If steps ran under
// two configs, a collection could be searched by neither.
func (e *Engine) accept(ctx context.Context, c *casefile.Case) error {
	if e.Outdated != nil && e.Outdated() {
		return adapters.Faultf(adapters.Failed, nil, "the config has changed, and this worker is taking it up")
	}
	if now := time.Now().Unix(); e.announced.Load() != now {
		if err := e.Casefile.Announce(ctx, e.configDigest()); err != nil {
			return err
		}
		e.announced.Store(now)
	}
	if c.Config == e.configDigest() {
		return nil
	}
	taken, err := c.TakeOver(ctx, e.configDigest())
	if err == nil && !taken {
		return adapters.Faultf(adapters.Failed, nil, "the workers on this task queue have different configs, and those with the case's own do not take its steps; give them all the same")
	}
	return err
}

// checkListed fails if the worker's config lacks a collection that was listed when the request was filed, for example
// because the worker has an older file.
func (o *open) checkListed(ctx context.Context, d *config.Destination, unlisted []adapters.Listing) error {
	var listed []string
	if err := o.file.Note(ctx, casefile.NoteListed, &listed); err != nil {
		return err
	}
	for _, ref := range listed {
		destination, name, _ := strings.Cut(ref, "/")
		covers := func(l adapters.Listing) bool { return l.Name == name || strings.HasSuffix(l.Name, "."+name) }
		if o.Config.Destination(destination) == nil || destination == d.Name && slices.ContainsFunc(unlisted, covers) {
			return adapters.Faultf(adapters.Missing, nil, "the request was filed with a config that lists %s, and the worker's does not; restart the worker with that config", ref)
		}
	}
	return nil
}
