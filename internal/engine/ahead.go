package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/search/share"
)

// aheadTimeout limits lookAhead. Anything that it has not read by then is left to the search.
const aheadTimeout = 30 * time.Second

// lookAhead adds the subject's own records to the manifest before the first search. One reading of each collection can then also look
// for their keys, their conversations and copies of their texts. It is only an optimization: the search finds whatever it misses.
func (o *open) lookAhead(ctx context.Context, s Search, all []*config.Collection) (t tracing, err error) {
	limited, cancel := context.WithTimeout(ctx, aheadTimeout)
	defer cancel()
	owned := o.worthLookingAhead(limited, all)
	if len(owned) == 0 {
		return t, ctx.Err()
	}
	for _, c := range owned {
		if o.saveOwned(limited, s, c) != nil {
			break // the scan will report the store's error
		}
	}
	if o.file, err = o.Casefile.Case(ctx, s.Case); err != nil {
		return t, err
	}
	return o.takeOriginals(ctx, s)
}

// worthLookingAhead returns the collections for lookAhead, or nil if it would not save time. All of the subject's texts
// must be in Postgres, which can filter by owner quickly, the subject must have an id, and some table must be large.
// It returns nil while other cases run, since those share a scan.
func (o *open) worthLookingAhead(ctx context.Context, all []*config.Collection) (owned []*config.Collection) {
	if len(all) > manyCollections || len(o.Party.AllIDs()) == 0 || !o.hub.Alone(o.file.ID) {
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

// saveOwned adds to the manifest the records of a collection that belong to the subject alone.
func (o *open) saveOwned(ctx context.Context, s Search, c *config.Collection) error {
	owners := o.owners(o.Config.Destination(c.Destination))
	scanners, err := o.scanners(ctx, s)
	if err != nil || len(owners) == 0 {
		return err
	}
	sc, err := scanners(c)
	if err != nil {
		return err
	}
	save := func() error {
		if err := sc.lookUpPeople(ctx); err != nil {
			return err
		}
		sc.meet(sc.unread...)
		for _, r := range sc.unread {
			if item := sc.Again(r); item.Facts.Owned && !item.Facts.OtherOwner {
				sc.add(item, *r)
			}
		}
		sc.unread, sc.bytes = nil, 0
		return sc.save(ctx)
	}
	err = share.Read(ctx, o.Stores, c, adapters.Scan{Owners: owners, Visit: func(r *adapters.Record) error {
		if r.Size() > maxBody || isStreamed(r) { // large records are left to the search
			return nil
		}
		if sc.unread, sc.bytes = append(sc.unread, new(r.Clone())), sc.bytes+r.Size(); len(sc.unread) < hitBatch && sc.bytes < hitBytes {
			return nil
		}
		return save()
	}})
	return cmp.Or(err, save())
}
