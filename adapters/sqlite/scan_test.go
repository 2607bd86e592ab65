package sqlite_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/adapters/sqlite"
)

func TestFileIsFoundAndNeverCreated(t *testing.T) {
	f := newFile(t, memories)
	store := open(t, adapters.Options{URL: f.url()}, "memories")
	remove(t, store, "memories", "1", "done")

	// A backup moved into place is what the next call sees.
	equal(t, os.Rename(newFile(t, memories).path, f.path), nil)
	remove(t, store, "memories", "1", "done")

	absent := filepath.Join(t.TempDir(), "absent.db")
	_, err := scan(t, open(t, adapters.Options{URL: absent, Collections: []adapters.Collection{{Name: "memories", Optional: true}}}), "memories")
	wantFault(t, err, adapters.Unreachable, "cannot be opened")
	_, err = os.Stat(absent)
	equal(t, os.IsNotExist(err), true)

	for _, url := range []string{"", ":memory:", f.url() + "?immutable=1", "sqlite:///app.db"} {
		_, err := sqlite.Open(adapters.Options{URL: url})
		wantFault(t, err, adapters.Unsupported, "give a path")
	}
}

func TestKindsOfValue(t *testing.T) {
	f := newFile(t, `CREATE TABLE notes (body TEXT NOT NULL, at DATETIME, n DATETIME, doc TEXT, data BLOB, empty BLOB, v BLOB, twin AS (upper(body)));
		INSERT INTO notes VALUES ('Ilsa', '2020-01-01 12:00:00', 5, '["a"]', x'00ff', x'', x'0000803f')`)
	store := f.open(adapters.Options{Collections: []adapters.Collection{{Name: "notes", Vectors: []string{"v"}}}})
	got, err := store.Read(t.Context(), "notes", []string{"1"})
	equal(t, err, nil)
	equal(t, got, []adapters.Record{{Key: "1", Vectors: []adapters.Vector{{Name: "v", Values: []float32{1}}}, Fields: []adapters.Field{
		{Name: "body", Value: []byte("Ilsa"), Required: true}, {Name: "at", Kind: adapters.Scalar, Value: []byte("2020-01-01 12:00:00")},
		{Name: "n", Kind: adapters.Scalar, Value: []byte("5")}, {Name: "doc", Kind: adapters.JSON, Value: []byte(`["a"]`)},
		{Name: "data", Kind: adapters.Binary, Value: []byte{0, 0xff}}, {Name: "empty", Kind: adapters.Binary},
		{Name: "rowid", Kind: adapters.Scalar, Value: []byte("1"), Required: true, Fixed: true},
	}}})

	result, err := store.Rewrite(t.Context(), "notes", "1", accept, adapters.Change{
		Set: []adapters.Field{{Name: "body"}, {Name: "data"}}, Vectors: []adapters.Vector{{Name: "v", Values: []float32{2}}},
	})
	equal(t, err, nil)
	outcome(t, result, "done")
	f.want("SELECT quote(body) || quote(data) || quote(v) FROM notes", "''X''X'00000040'")
}

func TestKeys(t *testing.T) {
	f := newFile(t, `CREATE TABLE loose (id PRIMARY KEY COLLATE NOCASE, body);
		INSERT INTO loose VALUES (7, 'a'), ('7', 'a'), (8, 'c'), (1.5, 'd'), (x'00', 'e'), ('Ana', 'f'), (NULL, 'g');
		CREATE TABLE coded (maybe UNIQUE, code NOT NULL UNIQUE); INSERT INTO coded VALUES ('x', 'one'), ('y', 'two')`)
	store := f.open(adapters.Options{}, "loose", "coded")
	remove(t, store, "loose", "7", "several rows", "08", "absent", "ana", "absent", "8", "done", "1.5", "done", `\x00`, "done")
	f.want("SELECT body FROM loose", "a,a,f,g")
	remove(t, store, "coded", "one", "done")
	f.want("SELECT code FROM coded", "two")

	keyed := func(key string) ([]adapters.Record, error) {
		return scan(t, f.open(adapters.Options{Collections: []adapters.Collection{{Name: "loose", Key: []string{key}}}}), "loose")
	}
	for _, key := range []string{"id", "body"} {
		_, err := keyed(key)
		wantFault(t, err, adapters.Unsupported, "identify one row")
	}
	records, err := keyed("rowid")
	equal(t, err, nil)
	equal(t, len(records), 4)
}

func TestAppWritesAndVacuumsDuringAScan(t *testing.T) {
	f := newFile(t, `CREATE TABLE log (body); WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 2500) INSERT INTO log SELECT n FROM s`)
	seen := map[string]bool{}
	err := f.open(adapters.Options{}, "log").Scan(t.Context(), "log", adapters.Scan{Visit: func(r *adapters.Record) error {
		if len(seen) == 0 {
			f.exec("DELETE FROM log WHERE body <= 500; VACUUM")
			f.want("SELECT max(rowid) FROM log", "2000")
		}
		seen[string(r.Field("body").Value)] = true
		return nil
	}})
	equal(t, err, nil)
	equal(t, len(seen), 2500)
}

func TestQuery(t *testing.T) {
	f := newFile(t, memories)
	store := f.open(adapters.Options{})
	var got []adapters.Record
	visit := func(r *adapters.Record) error {
		got = append(got, r.Clone())
		return nil
	}
	equal(t, store.Query(t.Context(), "SELECT id, json_array(body) AS aliases, NULL AS phones FROM memories WHERE id = 2;", visit), nil)
	equal(t, got, []adapters.Record{{Fields: []adapters.Field{
		{Name: "id", Kind: adapters.Scalar, Value: []byte("2")}, {Name: "aliases", Kind: adapters.JSON, Value: []byte(`["Tobin"]`)},
	}}})
	wantFault(t, store.Query(t.Context(), "DELETE FROM memories RETURNING id", visit), adapters.Failed, "not a valid SELECT")
	f.want("SELECT id FROM memories", "1,2,3")
}

func TestCatalogAndExamine(t *testing.T) {
	f := newFile(t, memories+`CREATE TABLE replies (memory REFERENCES memories ON DELETE CASCADE); CREATE VIEW live AS SELECT * FROM memories;
		CREATE VIRTUAL TABLE words USING fts5(body); CREATE TABLE nulls (id TEXT PRIMARY KEY); INSERT INTO nulls VALUES (NULL);
		CREATE TRIGGER react BEFORE DELETE ON memories BEGIN SELECT RAISE(IGNORE); END`)
	store := f.open(adapters.Options{Exclude: []string{"word*"}}, "memories", "live", "nulls", "gone")
	before, err := os.ReadFile(f.path)
	equal(t, err, nil)

	listings, err := store.Catalog(t.Context())
	equal(t, err, nil)
	equal(t, listings, []adapters.Listing{
		{Name: "memories", Kind: "table", Covered: true, Records: -1, Key: []string{"id"}, Fields: []string{"id", "body"}},
		{Name: "nulls", Kind: "table", Covered: true, Records: -1, Key: []string{"id"}, Fields: []string{"id"}},
		{Name: "replies", Kind: "table", Records: -1, Fields: []string{"memory"}, References: []adapters.Reference{{Fields: []string{"memory"}, To: "memories", ToFields: []string{"id"}}}},
		{Name: "words", Kind: "virtual table", Covered: true, Records: -1, Fields: []string{"body", "rowid"}},
	})

	findings, err := store.Examine(t.Context())
	equal(t, err, nil)
	want := []adapters.Finding{
		{Collection: "memories", Problem: "cascades to replies"}, {Collection: "memories", Problem: "trigger react"},
		{Collection: "live", Blocks: true, Problem: "view"}, {Collection: "nulls", Blocks: true, Problem: "null"}, {Collection: "gone", Blocks: true, Problem: "no table"},
	}
	if !slices.EqualFunc(findings, want, func(got, want adapters.Finding) bool {
		return got.Collection == want.Collection && got.Blocks == want.Blocks && strings.Contains(got.Problem, want.Problem) && got.Fix != ""
	}) {
		t.Errorf("got %+v\nwant %+v", findings, want)
	}
	after, err := os.ReadFile(f.path)
	equal(t, err, nil)
	equal(t, after, before)
}
