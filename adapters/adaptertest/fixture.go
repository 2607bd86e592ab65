package adaptertest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"unrecall/adapters"
)

// trial is the state of one test. It starts with one record, the bystander, which must survive the test.
type trial struct {
	Fixture
	t         *testing.T
	h         Harness
	rows      map[string]Row // what the store should hold, by key
	bystander string
}

func start(t *testing.T, h Harness) *trial {
	t.Helper()
	x := &trial{Fixture: h.New(t), t: t, h: h, rows: map[string]Row{}}
	closeAfter(t, x.Store)
	x.bystander = x.put(Row{ID: "ilsa-1-b", Owner: "ilsa2", Text: "Ilsa Varnhagen-Okwuosa likes rain.", Note: "stays"})[0]
	return x
}

func closeAfter(t *testing.T, store adapters.Store) {
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
}

func subjectRows(n int) []Row {
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = Row{ID: fmt.Sprint("ilsa-", i+1), Owner: "ilsa", Text: fmt.Sprint("Ilsa Varnhagen, memory ", i+1), Note: "first"}
	}
	return rows
}

func (x *trial) put(rows ...Row) []string {
	x.t.Helper()
	if x.h.has(Vectors) {
		for i := range rows {
			rows[i].Vector = []float32{1, 0.25, float32(len(x.rows) + i)}
		}
	}
	keys := x.Put(rows)
	if len(keys) != len(rows) {
		x.t.Fatalf("Put gave %d keys for %d rows", len(keys), len(rows))
	}
	for i, key := range keys {
		x.rows[key] = rows[i]
	}
	return keys
}

// intact reads the store directly, and checks that it holds the expected rows and no others.
func (x *trial) intact() {
	x.t.Helper()
	if n := x.Count(); n != len(x.rows) {
		x.t.Errorf("the store holds %d records, want %d", n, len(x.rows))
	}
	for key, want := range x.rows {
		got, exists := x.Get(key)
		if !exists {
			x.t.Errorf("%q is gone", key)
		} else if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Row{}, "ID"), cmpopts.EquateEmpty()); diff != "" {
			x.t.Errorf("%q (-want +got):\n%s", key, diff)
		}
	}
}

func (x *trial) scan(scan adapters.Scan) map[string]adapters.Record {
	x.t.Helper()
	return Collect(x.t, x.Store, x.Collection, scan)
}

// Collect returns what a scan gives, by key.
func Collect(t testing.TB, store adapters.Store, collection string, scan adapters.Scan) map[string]adapters.Record {
	t.Helper()
	seen := map[string]adapters.Record{}
	scan.Visit = func(r *adapters.Record) error {
		seen[r.Key] = r.Clone()
		return nil
	}
	if err := store.Scan(t.Context(), collection, scan); err != nil {
		t.Fatalf("Scan: %v", err)
	}
	return seen
}

func (x *trial) read(keys ...string) []adapters.Record {
	x.t.Helper()
	records, err := x.Store.Read(x.t.Context(), x.Collection, keys)
	if err != nil {
		x.t.Fatalf("Read: %v", err)
	}
	return records
}

// delete deletes the keys and checks each outcome. If want is shorter than keys, its last value applies to the rest.
func (x *trial) delete(keys []string, guard adapters.Guard, want ...adapters.Outcome) {
	x.t.Helper()
	results, err := Patient{x.Store}.Delete(x.t.Context(), x.Collection, keys, guard)
	if err != nil || len(results) != len(keys) {
		x.t.Fatalf("Delete gave %d results for %d keys: %v", len(results), len(keys), err)
	}
	for i, result := range results {
		outcome := want[min(i, len(want)-1)]
		if result.Outcome != outcome {
			x.t.Fatalf("Delete of %q gave %+v, want outcome %d", keys[i], result, outcome)
		}
		if outcome == adapters.Done {
			delete(x.rows, keys[i])
		}
	}
}

// complete checks that a scan saw every row as it was written, and nothing else.
func (x *trial) complete(seen map[string]adapters.Record) {
	x.t.Helper()
	if len(seen) != len(x.rows) {
		x.t.Errorf("saw %d records, want %d", len(seen), len(x.rows))
	}
	for key, row := range x.rows {
		record, ok := seen[key]
		if !ok {
			x.t.Fatalf("passed over %q", key)
		}
		got, want := []string{value(&record, "owner"), value(&record, "text"), value(&record, "note")}, []string{row.Owner, row.Text, row.Note}
		if !slices.Equal(got, want) {
			x.t.Fatalf("%q has owner, text and note %q, want %q", key, got, want)
		}
	}
}

func value(r *adapters.Record, name string) string {
	if field := r.Field(name); field != nil {
		return string(field.Value)
	}
	return ""
}

func accept(*adapters.Record) bool { return true }
