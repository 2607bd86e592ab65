package profile

import (
	"context"
	"slices"
	"strings"
)

// mostProbes is how many of a column's values are looked up as keys of another table.
const mostProbes = 20

func probes(values []string) []string { return values[:min(len(values), mostProbes)] }

// lookUp handles a table that is larger than its sample. It asks the store whether values from
// other columns are keys of this table, and saves the keys that exist in t.found.
func (t *Table) lookUp(ctx context.Context, all []*Table) {
	id := t.ID()
	if t.Complete || t.store == nil || id == nil || !t.Files() && (!t.Relational() || len(t.Key) != 1 || strings.Contains(t.Name, "*")) {
		return
	}
	var keys []string
	mayBeKey := t.keyTest()
	for _, from := range all {
		for _, c := range from.Columns {
			for _, value := range probes(c.Values) {
				if key := t.keyOf(value); key != "" && !id.Holds(key) && mayBeKey(c, value) {
					keys = append(keys, key)
				}
			}
		}
	}
	slices.Sort(keys)
	t.found = map[string]bool{}
	for batch := range slices.Chunk(slices.Compact(keys), keptRecords) {
		records, err := t.store.Read(ctx, t.Name, batch)
		if err != nil {
			t.found = nil // links are then judged by names alone
			return
		}
		for _, r := range records {
			t.found[r.Key] = true
		}
	}
}

// keyTest returns a test of whether a value could be one of the table's keys. It avoids needless
// lookups, such as of a UUID in a table with integer keys.
func (t *Table) keyTest() func(c *Column, value string) bool {
	some := probes(t.ID().Values)
	counters, random := slices.ContainsFunc(some, counter), slices.ContainsFunc(some, distinctive)
	return func(c *Column, value string) bool {
		switch {
		case t.Files():
			return c.Table.Relational() && strings.ContainsAny(value, "./") && !counter(value) && !email.MatchString(value)
		case c.Prose:
			return false
		case random:
			return slices.ContainsFunc(some, func(key string) bool { return len(key) == len(value) }) && distinctive(value)
		case counters:
			return counter(value) && !c.Quantity() && (c != c.Table.ID() || !c.Table.Relational() || len(c.Stem()) > 0)
		}
		return !counter(value) && !distinctive(value)
	}
}

func (t *Table) keyOf(value string) string {
	if !t.Files() {
		return value
	}
	key, _ := t.Driver.KeyOf(t.URL, value)
	return key
}

// has reports whether the column has a value, either in the sample or as a key that lookUp found.
func (c *Column) has(value string) bool {
	key := c.Table.keyOf(value)
	return c.Holds(key) || c == c.Table.ID() && c.Table.found[key]
}

// covers returns the fraction of the values that this column has. known is false if only a sample
// of the column was read, so that a low fraction proves nothing.
func (c *Column) covers(values []string) (part float64, known bool) {
	if t := c.Table; !t.Complete && (c != t.ID() || t.found == nil) {
		return share(values, c.has), false
	}
	return share(probes(values), c.has), len(values) > 0
}
