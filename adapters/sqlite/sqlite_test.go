package sqlite_test

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/adapters/sqlite"
)

// file is a database as its app sees it.
type file struct {
	t    *testing.T
	db   *sql.DB
	path string
}

func newFile(t *testing.T, setup string) *file {
	t.Helper()
	f := &file{t: t, path: filepath.Join(t.TempDir(), "app data?#%.db")}
	var err error
	if f.db, err = sql.Open("sqlite", f.url()+"?_pragma=synchronous(0)&_pragma=secure_delete(1)"); err != nil {
		t.Fatal(err)
	}
	f.db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = f.db.Close() })
	f.exec(setup)
	return f
}

func (f *file) url() string { return (&url.URL{Scheme: "file", Path: f.path}).String() }

func (f *file) exec(statement string, args ...any) {
	f.t.Helper()
	if _, err := f.db.ExecContext(f.t.Context(), statement, args...); err != nil {
		f.t.Fatal(err)
	}
}

// want checks the one column of a query's rows, sorted and joined by commas.
func (f *file) want(query, want string) {
	f.t.Helper()
	var got string
	if err := f.db.QueryRowContext(f.t.Context(), "WITH q(v) AS ("+query+") SELECT coalesce(group_concat(v ORDER BY v), '') FROM q").Scan(&got); err != nil {
		f.t.Fatal(err)
	}
	equal(f.t, got, want)
}

func (f *file) open(options adapters.Options, names ...string) *sqlite.Store {
	options.URL = f.path
	return open(f.t, options, names...)
}

func open(t *testing.T, options adapters.Options, names ...string) *sqlite.Store {
	t.Helper()
	for _, name := range names {
		options.Collections = append(options.Collections, adapters.Collection{Name: name})
	}
	store, err := sqlite.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func accept(*adapters.Record) bool { return true }

func scan(t *testing.T, store adapters.Store, collection string) (records []adapters.Record, err error) {
	err = store.Scan(t.Context(), collection, adapters.Scan{Visit: func(r *adapters.Record) error {
		records = append(records, r.Clone())
		return nil
	}})
	return records, err
}

// outcome expects "done", "absent", or words from the reason for a refusal.
func outcome(t *testing.T, r adapters.Result, want string) {
	t.Helper()
	plain, ok := map[string]adapters.Outcome{"done": adapters.Done, "absent": adapters.Absent}[want]
	if ok && r.Outcome != plain || !ok && (r.Outcome != adapters.Refused || !strings.Contains(r.Reason, want)) || strings.Contains(r.Reason, "Ilsa") {
		t.Errorf("got %+v, want %q", r, want)
	}
}

// remove takes keys and their expected outcomes in turn.
func remove(t *testing.T, store adapters.Store, collection string, pairs ...string) {
	t.Helper()
	var keys []string
	for pair := range slices.Chunk(pairs, 2) {
		keys = append(keys, pair[0])
	}
	results, err := store.Delete(t.Context(), collection, keys, accept)
	if err != nil || len(results) != len(keys) {
		t.Fatalf("got %+v, %#v", results, err)
	}
	for i, r := range results {
		outcome(t, r, pairs[2*i+1])
	}
}

func rewrite(t *testing.T, store adapters.Store, collection, key, body, want string) {
	t.Helper()
	result, err := store.Rewrite(t.Context(), collection, key, accept, adapters.Change{Set: []adapters.Field{{Name: "body", Value: []byte(body)}}})
	if err != nil {
		t.Fatal(err)
	}
	outcome(t, result, want)
}

func wantFault(t *testing.T, err error, code adapters.Code, words string) {
	t.Helper()
	if f, ok := errors.AsType[*adapters.Fault](err); !ok || f.Code != code || !strings.Contains(f.Hint, words) {
		t.Errorf("got %#v, want a fault of code %s that says %q", err, code, words)
	}
}

func TestConformance(t *testing.T) {
	for name, shape := range map[string]struct {
		ddl string
		key func(id string) string
	}{
		"Rowid":        {"PRIMARY KEY (id))", func(id string) string { return id }},
		"WithoutRowid": {"PRIMARY KEY (part, id)) WITHOUT ROWID; PRAGMA journal_mode = WAL", func(id string) string { return adapters.JoinKey([]string{"1", id}) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			adaptertest.Run(t, adaptertest.Harness{
				Vector: "embedding", Batches: true,
				New: func(t *testing.T) adaptertest.Fixture {
					return fixture(newFile(t, "CREATE TABLE memories (part DEFAULT 1, id TEXT, owner TEXT, text TEXT, note TEXT, embedding TEXT, "+shape.ddl), "memories", shape.key)
				},
				Group: func(t *testing.T) adaptertest.Group {
					f := newFile(t, "CREATE TABLE other (x)")
					return adaptertest.Group{
						Create: func(name string) adaptertest.Fixture {
							f.exec("CREATE TABLE " + name + " (part DEFAULT 1, id TEXT, owner TEXT, text TEXT, note TEXT, embedding TEXT, " + shape.ddl)
							return fixture(f, name, shape.key)
						},
						Drop: func(name string) { f.exec("DROP TABLE " + name) },
						Open: f.driver, Prefix: "mem_",
					}
				},
				Missing: func(t *testing.T, optional bool) (adapters.Store, string) {
					return newFile(t, "CREATE TABLE other (x)").open(adapters.Options{Collections: []adapters.Collection{{Name: "memories", Optional: optional}}}), "memories"
				},
				Down: func(t *testing.T, _, _ string) (adapters.Store, string) {
					return open(t, adapters.Options{URL: filepath.Join(t.TempDir(), "unmounted.db")}, "memories"), "memories"
				},
			})
		})
	}
}

func (f *file) driver(o adapters.Options) adapters.Store {
	o.URL = f.path
	store, err := sqlite.Driver.Open(o)
	if err != nil {
		f.t.Fatal(err)
	}
	return store
}

func fixture(f *file, name string, keyOf func(string) string) adaptertest.Fixture {
	t, ids := f.t, map[string]string{}
	collection := adapters.Collection{Name: name, Owner: []string{"owner"}, Vectors: []string{"embedding"}}
	return adaptertest.Fixture{
		Store: f.open(adapters.Options{Collections: []adapters.Collection{collection}}), Collection: collection.Name,
		Put: func(rows []adaptertest.Row) (keys []string) {
			f.exec("BEGIN")
			for _, r := range rows {
				f.exec("INSERT INTO "+name+" VALUES (1, ?, ?, ?, nullif(?, ''), json_array(?, ?, ?))", r.ID, r.Owner, r.Text, r.Note, r.Vector[0], r.Vector[1], r.Vector[2])
				keys, ids[keyOf(r.ID)] = append(keys, keyOf(r.ID)), r.ID
			}
			f.exec("COMMIT")
			return keys
		},
		Get: func(key string) (adaptertest.Row, bool) {
			r := adaptertest.Row{Vector: make([]float32, 3)}
			err := f.db.QueryRowContext(t.Context(), "SELECT owner, text, coalesce(note, ''), embedding->>0, embedding->>1, embedding->>2 FROM "+name+" WHERE part = 1 AND id = ?", ids[key]).
				Scan(&r.Owner, &r.Text, &r.Note, &r.Vector[0], &r.Vector[1], &r.Vector[2])
			if err != nil && !errors.Is(err, sql.ErrNoRows) {
				t.Fatal(err)
			}
			return r, err == nil
		},
		Count: func() (n int) {
			if err := f.db.QueryRowContext(t.Context(), "SELECT count(*) FROM "+name).Scan(&n); err != nil {
				t.Fatal(err)
			}
			return n
		},
	}
}
