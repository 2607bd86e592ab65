package adaptertest

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"unrecall/adapters"
)

// Nested fits the suite to a store whose records have no fields of the app's choosing. The harness
// keeps owner, text and note in one field, as a JSON object, and the suite sees them as fields.
type Nested struct {
	adapters.Store
	Field string
}

func (n Nested) members(r *adapters.Record) map[string]string {
	members := map[string]string{}
	_ = json.Unmarshal([]byte(value(r, n.Field)), &members) // on an error the members stay empty, which fails the test
	return members
}

func (n Nested) spread(r *adapters.Record) *adapters.Record {
	spread, members := r.Clone(), n.members(r)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		spread.Fields = append(spread.Fields, adapters.Field{Name: name, Value: []byte(members[name])})
	}
	return &spread
}

// Scan shows the members of each record's JSON object as fields.
func (n Nested) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	visit := scan.Visit
	scan.Visit = func(r *adapters.Record) error { return visit(n.spread(r)) }
	return n.Store.Scan(ctx, collection, scan)
}

// Read shows the members of each record's JSON object as fields.
func (n Nested) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	records, err := n.Store.Read(ctx, collection, keys)
	for i := range records {
		records[i] = *n.spread(&records[i])
	}
	return records, err
}

// Delete shows the guard the members of the JSON object as fields.
func (n Nested) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	return n.Store.Delete(ctx, collection, keys, func(r *adapters.Record) bool { return guard(n.spread(r)) })
}

// Rewrite applies the change to the JSON object, and writes the whole object back.
func (n Nested) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	records, err := n.Store.Read(ctx, collection, []string{key})
	if err != nil {
		return adapters.Result{}, err
	}
	members := map[string]string{}
	if len(records) > 0 {
		members = n.members(&records[0])
	}
	for _, f := range change.Set {
		members[f.Name] = string(f.Value)
	}
	others := slices.DeleteFunc(slices.Clone(change.Clear), func(name string) bool {
		_, member := members[name]
		delete(members, name)
		return member
	})
	object, _ := json.Marshal(members) // strings always encode
	whole := adapters.Change{Set: []adapters.Field{{Name: n.Field, Kind: adapters.JSON, Value: object}}, Clear: others, Vectors: change.Vectors}
	return n.Store.Rewrite(ctx, collection, key, func(r *adapters.Record) bool { return guard(n.spread(r)) }, whole)
}
