package adaptertest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"unrecall/adapters"
)

// Group creates several collections in one store, to test collection names that contain a *.
type Group struct {
	// Prefix starts the name of each collection in the group. No other test uses the same prefix.
	Prefix string
	// Create makes an empty collection, as Harness.New does. The name is Prefix and a word. Fixture.Store is not used.
	Create func(name string) Fixture
	Drop   func(name string)
	// Open fills in the connection, and opens the store through its Driver.
	Open func(adapters.Options) adapters.Store
}

func (g Group) open(t *testing.T, h Harness, exclude []string, listed ...string) adapters.Store {
	var o adapters.Options
	for _, name := range listed {
		o.Collections = append(o.Collections, adapters.Collection{Name: g.Prefix + name, Owner: []string{"owner"}})
		if h.Vector != "" {
			o.Collections[len(o.Collections)-1].Vectors = []string{h.Vector}
		}
	}
	for _, name := range exclude {
		o.Exclude = append(o.Exclude, g.Prefix+name)
	}
	store := g.Open(o)
	closeAfter(t, store)
	return store
}

// spread returns a harness whose collection is the pattern u*. Its records are divided between two matching
// collections.
func (h Harness) spread() Harness {
	whole := h
	whole.Group, whole.Lacks = nil, append(slices.Clone(h.Lacks), Schema, Catalog)
	whole.New = func(t *testing.T) Fixture {
		g, n := h.Group(t), 0
		order := []string{g.Prefix + "u1", g.Prefix + "u10"}
		parts := map[string]Fixture{order[0]: g.Create(order[0]), order[1]: g.Create(order[1])}
		return Fixture{
			Store: unclosed{g.open(t, h, nil, "u*")}, Collection: g.Prefix + "u*",
			Put: func(rows []Row) (keys []string) {
				for half := range slices.Chunk(rows, len(rows)/2+1) {
					n++
					for _, key := range parts[order[n%2]].Put(half) {
						keys = append(keys, adapters.MemberKey(order[n%2], key))
					}
				}
				return keys
			},
			Get: func(key string) (Row, bool) {
				name, own, _ := adapters.SplitMemberKey(key)
				return parts[name].Get(own)
			},
			Count: func() int { return parts[order[0]].Count() + parts[order[1]].Count() },
		}
	}
	return whole
}

// unclosed is a store that somebody else closes.
type unclosed struct{ adapters.Store }

func (unclosed) Close() error { return nil }

// patternContract repeats the tests of keys, guards and scans on a collection whose name is a pattern.
func patternContract(t *testing.T, h Harness) {
	for _, test := range []func(*testing.T, Harness){awkwardStrings, deleteOutcomes, visitError, rewriteRest, rewriteAbsent} {
		test(t, h.spread())
	}
}

func patternMembers(t *testing.T, h Harness) {
	g := h.Group(t)
	store, pattern := g.open(t, h, []string{"u_old*"}, "u_first", "u_*", "u_late", "u_i*"), g.Prefix+"u_*"
	x := &trial{Fixture: Fixture{Store: store, Collection: pattern}, t: t, h: h, rows: map[string]Row{}}
	holds := func(collection string, want ...string) {
		t.Helper()
		var got []string
		for _, r := range Collect(t, store, g.Prefix+collection, adapters.Scan{}) {
			if f := r.Field(adapters.FieldCollection); f != nil && f.Fixed {
				got = append(got, strings.TrimPrefix(string(f.Value), g.Prefix))
			} else {
				got = append(got, "itself")
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s has records of %q, want %q", collection, got, want)
		}
	}
	holds("u_*")

	// Where the store allows it, every member has a record at the same key.
	parts, keys := map[string]*trial{}, map[string]string{}
	for _, name := range []string{"u_first", "u_ilsa", "u_late", "u_old", "u_tobin", "v"} {
		parts[name] = &trial{Fixture: g.Create(g.Prefix + name), t: t, h: h, rows: map[string]Row{}}
		keys[name] = adapters.MemberKey(g.Prefix+name, parts[name].put(subjectRows(1)...)[0])
	}
	holds("u_*", "u_ilsa", "u_late", "u_tobin")
	holds("u_first", "itself")
	holds("u_late")
	holds("u_i*")
	catalog, err := store.Catalog(t.Context())
	for name := range parts {
		if i := slices.IndexFunc(catalog, func(l adapters.Listing) bool { return l.Name == g.Prefix+name }); i < 0 || catalog[i].Covered != (name != "v") {
			t.Errorf("the catalog has %s at %d, or wrongly covered: %v", name, i, err)
		}
	}

	x.rewrite(keys["u_ilsa"], accept, adapters.Change{Clear: []string{adapters.FieldCollection}}, adapters.Refused)
	unfit, err := store.Rewrite(t.Context(), pattern, keys["u_ilsa"], accept, adapters.Change{Set: []adapters.Field{{Name: "unheard_of", Value: []byte("x")}}})
	if strings.Contains(fmt.Sprint(unfit.Reason, err), "ilsa") {
		t.Errorf("a member is named: %q, %v", unfit.Reason, err)
	}
	if index, ok := store.(adapters.Nearest); ok && h.has(Vectors) {
		near, err := index.Nearest(t.Context(), pattern, keys["u_ilsa"], x.read(keys["u_ilsa"])[0].Vectors[0], 5)
		if !slices.Equal(near, []string{keys["u_ilsa"]}) {
			t.Errorf("Nearest gave %q, %v; want the member's one record", near, err)
		}
	}
	x.delete([]string{keys["u_ilsa"], keys["u_first"], keys["u_old"], keys["v"], "no key"}, accept, adapters.Done, adapters.Absent)
	clear(parts["u_ilsa"].rows)
	for _, part := range parts {
		part.intact()
	}

	// During a scan, drop one matching collection, and create another whose name the scan has already passed.
	var late string
	seen := map[string]bool{}
	err = store.Scan(t.Context(), pattern, adapters.Scan{Visit: func(r *adapters.Record) error {
		if r.Field("text") != nil { // count only real records: a store may also return a placeholder for an empty collection
			seen[r.Key] = true
		}
		if late == "" {
			g.Drop(g.Prefix + "u_tobin")
			parts["u_a"] = &trial{Fixture: g.Create(g.Prefix + "u_a"), t: t, h: h, rows: map[string]Row{}}
			late = adapters.MemberKey(g.Prefix+"u_a", parts["u_a"].put(subjectRows(1)...)[0])
		}
		return nil
	}})
	if err != nil || !seen[late] || len(seen) != 2 || len(x.read(keys["u_tobin"])) != 0 {
		t.Errorf("the scan saw %v, %v", seen, err)
	}
	x.delete([]string{keys["u_tobin"]}, accept, adapters.Absent)
	x.rewrite(keys["u_tobin"], accept, setText("new"), adapters.Absent)
	if tidier, ok := store.(adapters.Tidier); ok {
		if err := tidier.Tidy(t.Context(), pattern); err != nil {
			t.Errorf("Tidy: %v", err)
		}
	}
	if examiner, ok := store.(adapters.Examiner); ok {
		findings, err := examiner.Examine(t.Context())
		if err != nil || len(findings) != 2 || findings[0].Collection != g.Prefix+"u_late" || findings[1].Collection != g.Prefix+"u_i*" {
			t.Errorf("Examine gave %+v, %v; want a warning for each entry that is never used", findings, err)
		}
	}
}

func patternRanges(t *testing.T, h Harness) {
	g := h.Group(t)
	x := &trial{Fixture: Fixture{Store: g.open(t, h, nil, "*"), Collection: g.Prefix + "*"}, t: t, h: h, rows: map[string]Row{}}
	add := func(name string) {
		part := &trial{Fixture: g.Create(g.Prefix + name), t: t, h: h, rows: map[string]Row{}}
		key := part.put(subjectRows(1)...)[0]
		x.rows[adapters.MemberKey(g.Prefix+name, key)] = part.rows[key]
	}
	for i := range 16 {
		add(fmt.Sprint("m", i))
	}
	ranges := x.split(4)
	add("a")
	add("z")
	together, sum := map[string]adapters.Record{}, 0
	for _, r := range ranges {
		seen := x.scan(adapters.Scan{Range: r})
		maps.Copy(together, seen)
		sum += len(seen)
	}
	if x.complete(together); len(ranges) < 2 || sum != len(together) {
		t.Errorf("%d ranges gave %d records", len(ranges), sum)
	}
	x.resumes()
}
