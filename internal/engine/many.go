package engine

import (
	"context"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// manyCollections is the number past which a destination's collections are not each asked what one question can tell of all.
const manyCollections = 32

// concerned returns a destination's collections. Of many, it returns the first few and those that the manifest has an item in.
func (o *open) concerned(ctx context.Context, d *config.Destination) ([]*config.Collection, error) {
	if len(d.Collections) <= manyCollections {
		return d.Collections, nil
	}
	found, err := o.file.Collections(ctx)
	slices.Sort(found)
	rest := slices.DeleteFunc(slices.Clone(d.Collections[manyCollections:]), func(c *config.Collection) bool {
		_, has := slices.BinarySearch(found, c.Ref())
		return !has
	})
	return slices.Concat(d.Collections[:manyCollections], rest), err
}

// tablesOf returns the catalog's entry for each of many tables, where its name is the config's.
func tablesOf(d *config.Destination, catalog []adapters.Listing) map[string]*adapters.Listing {
	if !manyTables(d) {
		return nil
	}
	tables := make(map[string]*adapters.Listing, len(catalog))
	for i := range catalog {
		tables[catalog[i].Name] = &catalog[i]
	}
	return tables
}

func manyTables(d *config.Destination) bool {
	return len(d.Collections) > manyCollections && d.Driver().Shape.Primary()
}

// worthSplitting is false of a table that the catalog does not know to be large.
func worthSplitting(table *adapters.Listing) bool { return table == nil || table.Records >= 10_000 }

// mayOwnItself is false if the catalog shows that no owner of a table is its key.
func mayOwnItself(c *config.Collection, table *adapters.Listing) bool {
	return table == nil || len(table.Key) == 0 || len(c.Key) > 0 ||
		slices.ContainsFunc(c.Owner, func(s config.Selector) bool { return slices.Contains(table.Key, s.Path) })
}
