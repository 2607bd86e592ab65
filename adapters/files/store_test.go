package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/adapters/internal/content"
	"unrecall/dev/testenv"
	"unrecall/internal/text/decode"
)

var must, equal = testenv.Must, testenv.Equal

// site is a root that a test writes and reads directly.
type site struct {
	t       *testing.T
	options adapters.Options
	put     func(name, content string)
	// all returns every file's content, by name.
	all func() map[string]string
}

func (s site) open(patterns ...string) *Store {
	opts := s.options
	for _, name := range patterns {
		opts.Collections = append(opts.Collections, adapters.Collection{Name: name})
	}
	store, err := Open(opts)
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, store.Close()) })
	return store
}

func (s site) scan(store *Store, collection string) map[string]adapters.Record {
	s.t.Helper()
	return adaptertest.Collect(s.t, store, collection, adapters.Scan{})
}

func (s site) lists(store *Store, collection string, want ...string) {
	s.t.Helper()
	equal(s.t, "the keys of "+collection, slices.Sorted(maps.Keys(s.scan(store, collection))), want)
}

func (s site) deletes(store *Store, want adapters.Outcome, keys ...string) {
	s.t.Helper()
	results, err := store.Delete(s.t.Context(), "*", keys, accept)
	must(s.t, err)
	for i, result := range results {
		equal(s.t, "the outcome of deleting "+keys[i], result.Outcome, want)
	}
}

func (s site) rewrites(store *Store, want adapters.Outcome, key string, guard adapters.Guard) {
	s.t.Helper()
	result, err := store.Rewrite(s.t.Context(), "*", key, guard, adapters.Change{Set: []adapters.Field{{Name: adapters.FieldValue, Value: []byte("new")}}})
	must(s.t, err)
	equal(s.t, "the outcome of rewriting "+key, result.Outcome, want)
}

func accept(*adapters.Record) bool { return true }

// search reads a record as the engine does.
func search(r adapters.Record, word string) (found, unreadable bool) {
	for _, f := range r.Fields {
		values := slices.Values([][]byte{f.Value})
		if f.Parts != nil {
			values = f.Parts
		}
		for value := range values {
			unreadable = decode.Walk(value, func(text []byte) { found = found || strings.Contains(string(text), word) }) || unreadable
		}
	}
	return found, unreadable
}

// versionOf is what a record's version is made from.
func versionOf(r adapters.Record) (all string) {
	for _, f := range r.Fields {
		if f.Kind != adapters.Scalar {
			all += f.Name + string(f.Value)
		}
	}
	return all
}

func harness(newSite func(*testing.T) site) adaptertest.Harness {
	return adaptertest.Harness{
		New: func(t *testing.T) adaptertest.Fixture {
			s := newSite(t)
			var held map[string]string // Count comes before each round of Get
			return adaptertest.Fixture{
				Store: adaptertest.Nested{Store: s.open("*"), Field: adapters.FieldValue}, Collection: "*",
				Put: func(rows []adaptertest.Row) (keys []string) {
					for _, row := range rows {
						members := map[string]string{"owner": row.Owner, "text": row.Text}
						if row.Note != "" {
							members["note"] = row.Note
						}
						content, err := json.Marshal(members)
						must(t, err)
						// SeaweedFS takes a backslash for a slash.
						keys = append(keys, strings.NewReplacer("/", "|", `\`, "^").Replace(row.ID)+".json")
						s.put(keys[len(keys)-1], string(content))
					}
					return keys
				},
				Get: func(key string) (row adaptertest.Row, exists bool) {
					return row, json.Unmarshal([]byte(held[key]), &row) == nil
				},
				Count: func() int {
					held = s.all()
					return len(held)
				},
			}
		},
		Many: pageSize + 50, Lacks: []adaptertest.Feature{adaptertest.Vectors, adaptertest.Schema, adaptertest.Members},
	}
}

// traps are those that a directory and a bucket share.
func traps(t *testing.T, newSite func(*testing.T) site) {
	t.Run("NoNameHidesAFile", func(t *testing.T) {
		s := newSite(t)
		names := []string{".hidden", "a b+c%41", "a-b", "a.txt.attrs", "a/b/c", "a__0x41__", "dots../x", "line\nbreak"}
		for _, name := range append(names, "a.txt", "aA") {
			s.put(name, name)
		}
		store := s.open("*")
		s.lists(store, "*", slices.Sorted(maps.Keys(s.all()))...)
		s.deletes(store, adapters.Done, names...)
		equal(t, "files", s.all(), map[string]string{"a.txt": "a.txt", "aA": "aA"})
	})
	t.Run("AScanResumesAnywhereInATree", func(t *testing.T) {
		s := newSite(t)
		names := []string{"a-b", "a.b/c", "a/b/c", "a/b0", "a0", "b/a"}
		for _, name := range names {
			s.put(name, "text")
		}
		store := s.open("*")
		var order []string
		must(t, store.Scan(t.Context(), "*", adapters.Scan{Visit: func(r *adapters.Record) error {
			order = append(order, r.Key)
			return nil
		}}))
		equal(t, "keys", slices.Sorted(slices.Values(order)), names)
		for i, name := range order {
			rest := adaptertest.Collect(t, store, "*", adapters.Scan{Resume: name})
			equal(t, "after "+name, slices.Sorted(maps.Keys(rest)), slices.Sorted(slices.Values(order[i+1:])))
		}
	})
	t.Run("NoPageOfATreeIsLost", func(t *testing.T) {
		s := newSite(t)
		var names []string
		for i := range pageSize + 100 {
			names = append(names, fmt.Sprint([]string{"a/", "a-b/", "a/b/", "a.", "a b/"}[i%5], i))
			s.put(names[i], "")
		}
		s.lists(s.open("*"), "*", slices.Sorted(slices.Values(names))...)
	})
	t.Run("AFileBelongsToTheFirstPattern", func(t *testing.T) {
		s := newSite(t)
		for _, name := range []string{"docs/a.txt", "docs/deep/b.pdf", "docs2/c.txt", "logs/d", "other/e", "u[1].x", "u1.x"} {
			s.put(name, "text")
		}
		s.options.Exclude = []string{"logs/*"}
		store := s.open("docs/*", "*.txt", "u[1].x")
		s.lists(store, "docs/*", "docs/a.txt", "docs/deep/b.pdf")
		s.lists(store, "*.txt", "docs2/c.txt")
		results, err := store.Delete(t.Context(), "*.txt", []string{"docs/a.txt", "other/e"}, accept)
		must(t, err)
		equal(t, "results", results, []adapters.Result{{Outcome: adapters.Absent}, {Outcome: adapters.Absent}})
		catalog, err := store.Catalog(t.Context())
		must(t, err)
		covered := map[string]bool{}
		for _, h := range catalog {
			covered[h.Name] = h.Covered
		}
		equal(t, "covered", covered, map[string]bool{"docs/*": true, "*.txt": true, "u[1].x": true, "logs/*": true, "other/*": false, "*": false})
	})
	t.Run("WhatIsNotTextIsUnreadableAndCanBeDeleted", func(t *testing.T) {
		s := newSite(t)
		store := s.open("*")
		s.put("his.txt", "stays")
		for name, content := range map[string]string{
			"photo.png": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xfe\x01",
			"ascii.pdf": "%PDF-1.4\n1 0 obj <0049 006c> Tj endobj",
			"video.mp4": strings.Repeat("\x00\xfe\x01\x02", content.MaxWhole/3),
		} {
			s.put(name, content)
			before := s.scan(store, "*")[name]
			_, unreadable := search(before, "")
			equal(t, name+" is unreadable", unreadable, true)
			s.put(name, content+"\x00")
			equal(t, name+" keeps its version", versionOf(s.scan(store, "*")[name]) == versionOf(before), false)
			s.rewrites(store, adapters.Refused, name, accept)
			s.deletes(store, adapters.Done, name)
		}
		equal(t, "files", s.all(), map[string]string{"his.txt": "stays"})
	})
	t.Run("ALargeFileIsSearchedToItsEnd", func(t *testing.T) {
		s := newSite(t)
		s.put("big.log", strings.Repeat("Nothing to see here.\n", content.MaxWhole/20)+"Ilsa Varnhagen")
		store := s.open("*")
		scanned := s.scan(store, "*")["big.log"]
		found, unreadable := search(scanned, "Ilsa Varnhagen")
		equal(t, "found and unreadable", []bool{found, unreadable}, []bool{true, false})
		equal(t, "the stand-in is unreadable", decode.Walk(scanned.Field(adapters.FieldValue).Value, func([]byte) {}), true)
		s.rewrites(store, adapters.Refused, "big.log", func(r *adapters.Record) bool { return versionOf(*r) == versionOf(scanned) })
		s.deletes(store, adapters.Done, "big.log")
		_, unreadable = search(scanned, "")
		equal(t, "what can no longer be fetched is unreadable", unreadable, true)
	})
	t.Run("AWriteByTheAppIsNotOverwritten", func(t *testing.T) {
		s := newSite(t)
		s.put("a.txt", "old")
		s.rewrites(s.open("*"), adapters.Changed, "a.txt", func(*adapters.Record) bool {
			s.put("a.txt", "the app's")
			return true
		})
		equal(t, "files", s.all(), map[string]string{"a.txt": "the app's"})
	})
}

func TestKeyOf(t *testing.T) {
	for address, paths := range map[string]map[string]string{
		"file:///srv/uploads": {
			"/srv/uploads/a/b.txt": "a/b.txt", "a/b.txt": "a/b.txt", "./a//b.txt": "a/b.txt", "file:///srv/uploads/a%20b": "a b", "a%20b": "a%20b",
			"": "", ".": "", "..": "", "../secret": "", "a/../../secret": "", "/srv/uploads": "", "/srv/uploads2/a": "", "/etc/passwd": "",
			"/srv/uploads/../a": "", "s3://b/a": "", "file://host/srv/uploads/a": "", "https://example.com/a": "",
		},
		"s3://b?prefix=up/": {"s3://b/up/a b": "a b", "up/a": "a", "a": "a", "s3://b/a": "", "s3://b2/up/a": "", "/up/a": "", "s3://b/up/": ""},
		"file:///srv/uploads?served_at=/media&served_at=uploads/&served_at=https://cdn.example/u/": {
			"/media/a/b.txt": "a/b.txt", "uploads/a": "a", "https://cdn.example/u/a%20b?v=2": "a b", "/srv/uploads/a": "a", "a": "a",
			"/media2/a": "", "/media/../secret": "", "/media//etc/passwd": "", "https://cdn.example/u/%2e%2e/secret": "", "https://cdn.example/a": "",
		},
		"file:///srv/uploads?served_at=/":          {"/a": "a", "/srv/uploads/a": "a"},
		"s3://b/up?served_at=https://cdn.example/": {"https://cdn.example/a": "a", "https://other.example/a": ""},
		"s3://b/up": {"s3://b/up/a": "a", "s3://b/up2/a": ""},
		"s3://b":    {"s3://b/a?b#c": "a?b#c", "s3://bb/a": ""},
	} {
		for stored, want := range paths {
			if key, inside := Driver.KeyOf(address, stored); key != want || inside != (want != "") {
				t.Errorf("in %s, %q gives %q, %v; want %q", address, stored, key, inside, want)
			}
		}
	}
}

func TestOpenRefusesWhatItCannotBeSureOf(t *testing.T) {
	const secret = "hunter2"
	for address, pattern := range map[string]string{
		"": "*", "uploads": "*", "file://uploads": "*", "file:///a?create_dir=1": "*", "file:///a#b": "*", "gs://b": "*", "s3://": "*",
		"s3://b?prefix=up": "*", "s3://b?" + secret + "=1": "*", (&url.URL{Scheme: "s3", Host: "b", User: url.UserPassword("a", secret)}).String(): "*",
		"file:///a": "../*", "file:///b": "/b/*",
	} {
		_, err := Open(adapters.Options{URL: address, Collections: []adapters.Collection{{Name: pattern}}})
		if _, ok := errors.AsType[*adapters.Fault](err); !ok || strings.Contains(err.Error(), secret) {
			t.Errorf("%s with %s gave %v", address, pattern, err)
		}
	}
}
