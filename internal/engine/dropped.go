package engine

import (
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/plan"
)

// dropped returns the unfinished items whose collection is in neither the config nor the store. If a collection was
// only removed from the config, its records still exist, so its items are not returned.
func (o *open) dropped(ctx context.Context, items []*plan.Item) (gone []*plan.Item, err error) {
	catalogs := map[string][]adapters.Listing{}
	for _, it := range items {
		d := o.Config.Destination(it.Destination)
		if !it.State.Open() || d == nil || o.Config.Collection(it.Destination, it.Collection) != nil {
			continue
		}
		// For a graph, a cache or a pattern, the catalog cannot show whether the collection still exists.
		if !d.Driver().Shape.Declared() || strings.Contains(it.Collection, "*") {
			continue
		}
		if _, read := catalogs[d.Name]; !read {
			if catalogs[d.Name], err = o.Stores.Get(d.Name).Catalog(ctx); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(catalogs[d.Name], func(l adapters.Listing) bool {
			return strings.EqualFold(unqualified(l.Name), unqualified(it.Collection))
		}) {
			gone = append(gone, it)
		}
	}
	return gone, nil
}

// unqualified removes the schema from a name, so that a table which moved to another schema does not count as dropped.
func unqualified(name string) string {
	return strings.Trim(name[strings.LastIndex(name, ".")+1:], "\"`")
}

// withoutDropped marks those of a stage's items whose collection has been dropped as gone, and returns the others.
func (o *open) withoutDropped(ctx context.Context, items []*plan.Item) ([]*plan.Item, error) {
	gone, err := o.dropped(ctx, items)
	if err != nil {
		return nil, err
	}
	for _, it := range gone {
		it.Move(plan.Missed)
	}
	return slices.DeleteFunc(items, func(it *plan.Item) bool { return it.State == plan.Gone }), o.file.Finish(ctx, gone)
}
