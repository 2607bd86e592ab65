package engine

import (
	"context"
	"slices"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/search/copies"
	"unrecall/internal/search/share"
)

// aheadTimeout limits lookAhead. Anything that it has not read by then is left to the search.
const aheadTimeout = 30 * time.Second

// lookAhead fetches the subject's own texts before the first search, so that the search can look for copies in the same
// pass. It is only an optimization: a text that it misses is picked up later.
func (o *open) lookAhead(ctx context.Context, s Search, all []*config.Collection) (t tracing, err error) {
	limited, cancel := context.WithTimeout(ctx, aheadTimeout)
	defer cancel()
	g := copies.Gather(o.Matcher, &copies.Origins{}, nil)
	for _, c := range o.worthLookingAhead(limited, all) {
		if o.gatherOwned(limited, s, g, c) != nil {
			break // the scan will report the store's error
		}
	}
	if len(g.Originals) == 0 {
		return t, ctx.Err()
	}
	g.Undecided = nil // these item numbers are temporary, and not those of the manifest
	t = tracing{Edition: 1, Originals: len(g.Originals), Untraced: g.Untraced}
	return t, o.saveOriginals(ctx, t, g)
}

// worthLookingAhead returns the collections for lookAhead, or nil if it would not save time. All of the subject's texts
// must be in Postgres, which can filter by owner quickly, and some table must be large. It returns nil while other
// cases run, since those share a scan.
func (o *open) worthLookingAhead(ctx context.Context, all []*config.Collection) (owned []*config.Collection) {
	if len(all) > manyCollections || !o.hub.Alone(o.file.ID) {
		return nil
	}
	for _, c := range all {
		whole := len(c.Owner) > 0 && !slices.ContainsFunc(c.Owner, func(owner config.Selector) bool { return owner.Pattern != nil })
		switch {
		case c.Layer == config.Cache || c.Shared || len(c.Sources) > 0 && len(c.Vectors) > 0:
			// These hold no text that the subject wrote, so skip them.
		case whole && len(c.Sources) == 0 && o.Config.Destination(c.Destination).Kind == "postgres":
			owned = append(owned, c)
		default:
			return nil
		}
	}
	for _, d := range o.Config.Destinations {
		if !slices.ContainsFunc(owned, func(c *config.Collection) bool { return c.Destination == d.Name }) {
			continue
		}
		catalog, err := o.Stores.Get(d.Name).Catalog(ctx)
		if err == nil && slices.ContainsFunc(catalog, func(l adapters.Listing) bool { return l.Covered && worthSplitting(&l) }) {
			return owned
		}
	}
	return nil
}

// gatherOwned adds to g the texts of the records in a collection that belong to the subject alone.
func (o *open) gatherOwned(ctx context.Context, s Search, g *copies.Gatherer, c *config.Collection) error {
	owners := o.owners(o.Config.Destination(c.Destination))
	scanners, err := o.scanners(ctx, s)
	if err != nil || len(owners) == 0 {
		return err
	}
	sc, err := scanners(c)
	if err != nil {
		return err
	}
	var records []*adapters.Record
	bytes := 0
	take := func() {
		sc.meet(records...)
		items := make([]*plan.Item, len(records))
		for i, r := range records {
			items[i] = sc.Again(r)
			items[i].N = i + 1
		}
		plan.Settle(items, plan.Rules{Pass: s.Pass, Round: s.Round})
		sources := g.Sources(items)
		for i, it := range items {
			if sources[it.N].Own && it.Facts.Owned && it.Class == erasure.Sole {
				g.Take(it, sources[it.N], records[i], c)
			}
		}
		records, bytes = nil, 0
	}
	defer take()
	return share.Read(ctx, o.Stores, c, adapters.Scan{Owners: owners, Visit: func(r *adapters.Record) error {
		if r.Size() > maxBody { // large records are left to the search
			return nil
		}
		if records, bytes = append(records, new(r.Clone())), bytes+r.Size(); len(records) == hitBatch || bytes > hitBytes {
			take()
		}
		return nil
	}})
}
