package engine

import (
	"context"
	"iter"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/plan"
)

// isStreamed reports whether a record has a field that is too large to hold in memory.
func isStreamed(r *adapters.Record) bool {
	return slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return f.Parts != nil })
}

// read returns the items' records as they now are, by key.
func (o *open) read(ctx context.Context, c *config.Collection, items []*plan.Item) (map[string]*adapters.Record, error) {
	keys := make([]string, len(items))
	for i, it := range items {
		keys[i] = it.Facts.Key
	}
	return o.readKeys(ctx, c, keys)
}

func (o *open) readKeys(ctx context.Context, c *config.Collection, keys []string) (map[string]*adapters.Record, error) {
	byKey := map[string]*adapters.Record{}
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(keys))), deleteBatch) {
		records, err := o.Stores.Get(c.Destination).Read(ctx, c.Name, batch)
		if err != nil {
			return nil, err
		}
		for i := range records {
			byKey[records[i].Key] = &records[i]
		}
	}
	return byKey, nil
}

// present returns the keys that have a record. The records may be large, so it starts with a small batch and adapts.
func (o *open) present(ctx context.Context, c *config.Collection, keys []string) (map[string]bool, error) {
	found := map[string]bool{}
	for n := controlsPerCollection; len(keys) > 0; {
		batch := keys[:min(n, len(keys))]
		records, err := o.readKeys(ctx, c, batch)
		if err != nil {
			return nil, err
		}
		heaviest := 0
		for key, r := range records {
			found[key], heaviest = true, max(heaviest, r.Size()/plan.WeightBytes)
		}
		keys, n = keys[len(batch):], max(1, min(8*n, deleteBatch/(1+heaviest)))
	}
	return found, nil
}

// byCollection gives items in batches, each of one collection. It leaves out those that the config no longer lists.
func (o *open) byCollection(items []*plan.Item) iter.Seq2[*config.Collection, []*plan.Item] {
	named := map[[2]string][]*plan.Item{}
	for _, it := range items {
		at := [2]string{it.Destination, it.Collection}
		named[at] = append(named[at], it)
	}
	return func(yield func(*config.Collection, []*plan.Item) bool) {
		for at, group := range named {
			for c := o.Config.Collection(at[0], at[1]); c != nil && len(group) > 0; {
				batch := plan.Batch(group, deleteBatch)
				if group = group[len(batch):]; !yield(c, batch) {
					return
				}
			}
		}
	}
}
