package engine

import (
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/plan"
)

// dropped returns the open items whose collection has left both the config and its store. One that has only
// left the config still holds its records, so its items stay open.
func (o *open) dropped(ctx context.Context, items []*plan.Item) (gone []*plan.Item, err error) {
	catalogs := map[string][]adapters.Listing{}
	for _, it := range items {
		d := o.Config.Destination(it.Destination)
		if !it.State.Open() || d == nil || o.Config.Collection(it.Destination, it.Collection) != nil {
			continue
		}
		// The catalog of a graph or a cache has no name to compare with a pattern's.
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

// unqualified leaves out the schema, since a table that was moved to another has not gone.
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
