package adaptertest

import (
	"slices"
	"sync"
	"testing"

	"unrecall/adapters"
)

func deleteExact(t *testing.T, h Harness) {
	// There are two rounds. Each awkward string is deleted in one round, and must survive in the other.
	for parity := range 2 {
		x := start(t, h)
		var doomed []string
		for i, key := range x.put(awkwardRows()...) {
			if i%2 == parity {
				doomed = append(doomed, key)
			}
		}
		x.delete(doomed, accept, adapters.Done)
		x.intact()
		if left := x.read(doomed...); len(left) > 0 {
			t.Errorf("Read still gives %d deleted records", len(left))
		}
	}
}

func deleteOutcomes(t *testing.T, h Harness) {
	x := start(t, h)
	keys := x.put(subjectRows(4)...)
	x.delete(keys[:1], accept, adapters.Done)

	seen := x.scan(adapters.Scan{})
	guard := func(r *adapters.Record) bool {
		if !slices.EqualFunc(r.Fields, seen[r.Key].Fields, func(a, b adapters.Field) bool {
			return a.Name == b.Name && a.Kind == b.Kind && string(a.Value) == string(b.Value)
		}) {
			t.Errorf("the guard's record %q is not as Scan gave it", r.Key)
		}
		return r.Key != keys[2]
	}
	mixed := []string{keys[3], keys[0], keys[2], keys[1]}
	x.delete(mixed, guard, adapters.Done, adapters.Absent, adapters.Changed, adapters.Done)
	x.intact()
	x.delete(mixed, guard, adapters.Absent, adapters.Absent, adapters.Changed, adapters.Absent)
	x.intact()
}

func concurrentUse(t *testing.T, h Harness) {
	x := start(t, h)
	keys := x.put(subjectRows(24)...)
	var group sync.WaitGroup
	for batch := range slices.Chunk(keys, 6) {
		group.Go(func() {
			found := false
			err := x.Store.Scan(t.Context(), x.Collection, adapters.Scan{Visit: func(r *adapters.Record) error {
				found = found || r.Key == x.bystander
				return nil
			}})
			if err != nil || !found {
				t.Errorf("a scan beside deletes passed over the bystander: %v", err)
			}
			if _, err := (Patient{x.Store}).Delete(t.Context(), x.Collection, batch, accept); err != nil {
				t.Errorf("Delete: %v", err)
			}
		})
	}
	group.Wait()
	for _, key := range keys {
		delete(x.rows, key)
	}
	x.intact()
}

func (x *trial) rewrite(key string, guard adapters.Guard, change adapters.Change, want adapters.Outcome) {
	x.t.Helper()
	result, err := Patient{x.Store}.Rewrite(x.t.Context(), x.Collection, key, guard, change)
	if err != nil || result.Outcome != want {
		x.t.Fatalf("Rewrite of %q gave %+v, %v; want outcome %d", key, result, err, want)
	}
}

func setText(text string) adapters.Change {
	return adapters.Change{Set: []adapters.Field{{Name: "text", Kind: adapters.Text, Value: []byte(text)}}}
}

func rewriteRest(t *testing.T, h Harness) {
	x := start(t, h)
	key := x.put(subjectRows(1)...)[0]
	row := x.rows[key]
	apply := func(change adapters.Change) {
		t.Helper()
		x.rewrite(key, accept, change, adapters.Done)
		x.rows[key] = row
		x.intact()
		x.complete(x.scan(adapters.Scan{}))
	}

	row.Text = "[removed], memory 1"
	apply(setText(row.Text))
	apply(setText(row.Text))

	row.Note = ""
	apply(adapters.Change{Clear: []string{"note"}})
	if x.read(key)[0].Field("note") != nil {
		t.Error("the cleared field is still there")
	}

	if h.has(Vectors) {
		row.Text, row.Vector = "A memory.", []float32{0.5, -2, 0.1}
		change := setText(row.Text)
		change.Vectors = []adapters.Vector{{Name: h.Vector, Values: row.Vector}}
		apply(change)
	}
}

func rewriteAwkward(t *testing.T, h Harness) {
	x := start(t, h)
	texts := Awkward()
	for i, key := range x.put(awkwardRows()...) {
		row := x.rows[key]
		row.Text = texts[(i+1)%len(texts)]
		x.rewrite(key, accept, setText(row.Text), adapters.Done)
		x.rows[key] = row
	}
	x.intact()
}

func rewriteGuard(t *testing.T, h Harness) {
	x := start(t, h)
	key := x.put(subjectRows(1)...)[0]
	shown := ""
	x.rewrite(key, func(r *adapters.Record) bool {
		shown = value(r, "text")
		return false
	}, setText("new"), adapters.Changed)
	if shown != x.rows[key].Text {
		t.Errorf("the guard saw %q, want the stored text", shown)
	}
	x.intact()
}

func rewriteAbsent(t *testing.T, h Harness) {
	x := start(t, h)
	keys := x.put(subjectRows(1)...)
	x.delete(keys, accept, adapters.Done)
	x.rewrite(keys[0], accept, setText("new"), adapters.Absent)
	x.intact()
}
