package engine

import (
	"context"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
)

// manyCollections is the number of collections above which a destination gets shortcuts, instead of a query for each
// collection.
const manyCollections = 32

// concerned returns the collections of a destination to check. If it has many, these are the first few and those that
// have items.
func (o *open) concerned(ctx context.Context, d *config.Destination) ([]*config.Collection, error) {
	if len(d.Collections) <= manyCollections {
		return d.Collections, nil
	}
	has, err := o.mayHave(ctx, d, casefile.Filter{})
	rest := slices.DeleteFunc(slices.Clone(d.Collections[manyCollections:]), func(c *config.Collection) bool { return !has(c) })
	return slices.Concat(d.Collections[:manyCollections], rest), err
}

// mayHave returns a function that is false for collections with no item that passes the filter. It saves a query for each
// collection if the destination has many, and is otherwise always true.
func (o *open) mayHave(ctx context.Context, d *config.Destination, filter casefile.Filter) (func(*config.Collection) bool, error) {
	if len(d.Collections) <= manyCollections {
		return func(*config.Collection) bool { return true }, nil
	}
	found, err := o.file.Collections(ctx, filter)
	slices.Sort(found)
	return func(c *config.Collection) bool {
		_, has := slices.BinarySearch(found, c.Ref())
		return has
	}, err
}

// tablesOf indexes the catalog by table name. It returns nil unless the destination has many tables.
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

// worthSplitting reports whether a table is large enough to scan in several ranges. A table of unknown size (nil) counts as large.
func worthSplitting(table *adapters.Listing) bool { return table == nil || table.Records >= 10_000 }

// mayOwnItself reports whether a table's key may be one of its owner columns, as id is in a users table.
func mayOwnItself(c *config.Collection, table *adapters.Listing) bool {
	return table == nil || len(table.Key) == 0 || len(c.Key) > 0 ||
		slices.ContainsFunc(c.Owner, func(s config.Selector) bool { return slices.Contains(table.Key, s.Path) })
}
