package adaptertest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"unrecall/adapters"
)

var errStop = errors.New("stop here")

func awkwardRows() []Row {
	var rows []Row
	for _, s := range Awkward() {
		rows = append(rows, Row{ID: s, Owner: s, Text: s})
	}
	return rows
}

func emptyCollection(t *testing.T, h Harness) {
	x := start(t, h)
	if got := x.read(); len(got) != 0 {
		t.Errorf("Read of no keys gave %d records", len(got))
	}
	x.delete(nil, accept)
	x.intact()

	empty := &trial{Fixture: h.New(t), t: t, h: h, rows: map[string]Row{}}
	closeAfter(t, empty.Store)
	ranges := empty.split(4)
	if len(ranges) != 1 {
		t.Fatalf("an empty collection has %d ranges, want 1", len(ranges))
	}
	empty.complete(empty.scan(adapters.Scan{Range: ranges[0]}))
	empty.put(subjectRows(2)...)
	empty.complete(empty.scan(adapters.Scan{Range: ranges[0]}))
}

func awkwardStrings(t *testing.T, h Harness) {
	x := start(t, h)
	keys := append(x.put(awkwardRows()...), x.bystander)
	seen := x.scan(adapters.Scan{})
	x.complete(seen)
	records := x.read(keys...)
	if len(records) != len(keys) {
		t.Errorf("Read gave %d records for %d keys", len(records), len(keys))
	}
	for _, record := range records {
		scanned := seen[record.Key]
		if len(scanned.Vectors) > 0 {
			t.Errorf("Scan gave vectors for %q", record.Key)
		}
		if diff := cmp.Diff(scanned, record, cmpopts.IgnoreFields(adapters.Record{}, "Vectors"), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("Scan and Read differ (-scan +read):\n%s", diff)
		}
		if record.Key != x.bystander && record.Field("note") != nil {
			t.Errorf("%q has a field for its null note", record.Key)
		}
	}
	x.intact()
}

// manyRecords shares one large collection between the tests that need to pass page limits.
func manyRecords(t *testing.T, h Harness) {
	x := start(t, h)
	keys := x.put(subjectRows(h.Many)...)
	x.complete(x.scan(adapters.Scan{}))
	if n := len(x.scan(adapters.Scan{Owners: []string{"ilsa"}})); n < h.Many {
		t.Errorf("a scan by owner saw %d of %d records", n, h.Many)
	}
	if n := len(x.read(keys...)); n != h.Many {
		t.Errorf("Read gave %d of %d records", n, h.Many)
	}
	if h.has(Checkpoints) {
		x.resumes()
	}

	ranges := x.split(4)
	keys = append(keys, x.put(Row{ID: "!early", Owner: "ilsa", Text: "late"}, Row{ID: "zz-late", Owner: "ilsa", Text: "late"})...)
	all := map[string]adapters.Record{}
	for _, r := range ranges {
		seen, before := x.scan(adapters.Scan{Range: r}), len(all)
		maps.Copy(all, seen)
		if len(all) != before+len(seen) {
			t.Errorf("range %q overlaps an earlier one", r)
		}
	}
	x.complete(all)

	x.delete(keys, accept, adapters.Done)
	x.intact()
}

func (x *trial) split(n int) []string {
	x.t.Helper()
	ranges, err := x.Store.Split(x.t.Context(), x.Collection, n)
	if err != nil || len(ranges) < 1 || len(ranges) > n {
		x.t.Fatalf("Split into %d gave %d ranges: %v", n, len(ranges), err)
	}
	return ranges
}

// resumes stops a scan at its first checkpoint, as a killed worker would, and finishes it from there.
func (x *trial) resumes() {
	x.t.Helper()
	seen, position := map[string]adapters.Record{}, ""
	scan := adapters.Scan{
		Visit: func(r *adapters.Record) error {
			seen[r.Key] = r.Clone()
			return nil
		},
		Checkpoint: func(p string) error {
			if position = p; len(seen) == 0 {
				return nil
			}
			return errStop
		},
	}
	err := x.Store.Scan(x.t.Context(), x.Collection, scan)
	if err == nil && position != "" { // a store may give later positions only to a scan that has been interrupted once
		clear(seen)
		scan.Resume = position
		err = x.Store.Scan(x.t.Context(), x.Collection, scan)
	}
	if !same(err, errStop) {
		x.t.Fatalf("a scan of %d records gave %v, want its checkpoint's error as it is", len(x.rows), err)
	}
	rest := x.scan(adapters.Scan{Resume: position})
	if len(rest) == len(x.rows) {
		x.t.Error("the resumed scan started over")
	}
	maps.Copy(seen, rest)
	x.complete(seen)
}

// same reports whether err is want itself, and not wrapped.
func same(err, want error) bool { return errors.Is(err, want) && errors.Unwrap(err) == nil }

func owners(t *testing.T, h Harness) {
	x := start(t, h)
	rows := awkwardRows()
	keys := x.put(rows...)
	for i, row := range rows {
		if _, ok := x.scan(adapters.Scan{Owners: []string{"nobody", row.Owner}})[keys[i]]; !ok {
			t.Errorf("a scan by owner passed over %q", row.Owner)
		}
		if _, ok := x.scan(adapters.Scan{Having: map[string][]string{"owner": {"", row.Owner}}})[keys[i]]; !ok {
			t.Errorf("a scan by value passed over %q", row.Owner)
		}
	}
	x.intact()
}

func visitError(t *testing.T, h Harness) {
	x := start(t, h)
	x.put(subjectRows(5)...)
	visits := 0
	err := x.Store.Scan(t.Context(), x.Collection, adapters.Scan{Visit: func(*adapters.Record) error {
		visits++
		return errStop
	}})
	if !same(err, errStop) || visits != 1 {
		t.Errorf("Scan gave %v after %d visits, want the first visit's error as it is", err, visits)
	}
	x.complete(x.scan(adapters.Scan{}))
}

func cancelledScan(t *testing.T, h Harness) {
	x := start(t, h)
	x.put(subjectRows(5)...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	seen := map[string]bool{}
	err := x.Store.Scan(ctx, x.Collection, adapters.Scan{Visit: func(r *adapters.Record) error {
		seen[r.Key] = true
		cancel()
		return nil
	}})
	if err == nil && len(seen) != len(x.rows) {
		t.Errorf("a cancelled scan succeeded after %d of %d records", len(seen), len(x.rows))
	}
	x.intact()
}

func catalog(t *testing.T, h Harness) {
	x := start(t, h)
	listings, err := x.Store.Catalog(t.Context())
	if err != nil {
		t.Fatalf("Catalog: %v", err)
	}
	i := slices.IndexFunc(listings, func(h adapters.Listing) bool { return h.Name == x.Collection })
	if i < 0 {
		t.Fatalf("%s is not among the %d listings", x.Collection, len(listings))
	}
	if got := listings[i]; !got.Covered || got.Kind == "" {
		t.Errorf("got %+v, want it covered and of a kind", got)
	}
	x.intact()
}

func readVectors(t *testing.T, h Harness) {
	x := start(t, h)
	records := x.read(x.put(subjectRows(3)...)...)
	if len(records) != 3 {
		t.Fatalf("Read gave %d of 3 records", len(records))
	}
	for _, record := range records {
		want := []adapters.Vector{{Name: h.Vector, Values: x.rows[record.Key].Vector}}
		if diff := cmp.Diff(want, record.Vectors); diff != "" {
			t.Errorf("vectors (-want +got):\n%s", diff)
		}
		if h.Vector != "" && record.Field(h.Vector) != nil {
			t.Error("the vector is also a field")
		}
	}
	x.intact()
}
