package postgres_test

import (
	"testing"

	"unrecall/adapters"
	"unrecall/dev/testenv"
)

func TestRewriteEachKind(t *testing.T) {
	d := newDatabase(t, `CREATE TYPE pair AS (who text, n int);
		CREATE TABLE notes (id int PRIMARY KEY, body varchar(20), words tsvector, raw json, doc jsonb, tags text[], ids uuid[], pair pair, blob bytea,
			v vector(2), h halfvec(2), s sparsevec(3), r real[], b bytea, twin text GENERATED ALWAYS AS (upper(body)) STORED);
		INSERT INTO notes (id, body, tags) VALUES (1, 'Ilsa', '{Ilsa}'), (2, 'Tobin', '{Tobin}')`)
	change := set("body", "Rain", "words", "Rain: it's 5", "raw", `{"b":1,  "a":2}`, "doc", `{"b":1,"a":2}`,
		"tags", `["a \"b\"",null,"NULL"]`, "ids", "[]", "pair", `{"who":"x","n":1}`, "blob", "\x00\\\xff")
	change.Vectors = []adapters.Vector{
		{Name: "v", Values: []float32{0.1, 2}}, {Name: "h", Values: []float32{0.1, 4}}, {Name: "s", Values: []float32{0, 5, 0}},
		{Name: "r", Values: []float32{6, 7}}, {Name: "b", Values: []float32{1}},
	}
	store := d.list(adapters.Collection{Name: "notes", Vectors: []string{"r", "b"}})
	for range 2 {
		outcomes(t, rewrite(t, store, "notes", "1", change), "done")
		d.want("SELECT concat_ws(' | ', body, words, raw, doc, tags, ids, pair, blob, v, h, s, r, b, twin) FROM notes",
			`Rain | '5':4 'rain':1 | {"b":1,  "a":2} | {"a": 2, "b": 1} | {"a \"b\"",NULL,"NULL"} | {} | (x,1) | \x005cff | [0.1,2] | [0.099975586,4] | {2:5}/3 | {6,7} | \x0000803f | RAIN`,
			"Tobin | {Tobin} | TOBIN")
	}
}

func TestRewriteIsWholeOrRefused(t *testing.T) {
	for name, c := range map[string]struct {
		setup  string
		change adapters.Change
		reason string
	}{
		"Unique":     {"ALTER TABLE memories ADD CONSTRAINT once UNIQUE (body)", set("hidden", "true", "body", `Ilsa said "no"`), "constraint once"},
		"Check":      {"ALTER TABLE memories ADD CONSTRAINT filled CHECK (body <> '')", set("body", ""), "constraint filled"},
		"NotNull":    {"", adapters.Change{Clear: []string{"body", "hidden"}}, "hidden"},
		"TooLong":    {"CREATE DOMAIN short AS varchar(14); ALTER TABLE memories ALTER body TYPE short", set("body", "Ilsa at some length"), "does not fit"},
		"Dimensions": {"ALTER TABLE memories ADD v vector(2)", adapters.Change{Set: set("body", "x").Set, Vectors: []adapters.Vector{{Name: "v", Values: []float32{1}}}}, "does not fit"},
		"Key":        {"", set("id", "9", "body", "x"), "cannot be changed"},
		"NoColumn":   {"", set("typo", "x", "body", "x"), "no column typo"},
		"Reverted":   {trigger("BEFORE UPDATE ON memories", "NEW.body = OLD.body; RETURN NEW"), set("hidden", "true", "body", "x"), "old value of body"},
		"Rule":       {"CREATE RULE frozen AS ON UPDATE TO memories DO INSTEAD NOTHING", set("body", "x"), "old value of body"},
		"Deletes":    {trigger("AFTER UPDATE ON memories", "DELETE FROM memories WHERE id = 2; RETURN NULL"), set("body", "x"), "removes rows"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, memories+c.setup)
			outcomes(t, rewrite(t, d.open(adapters.Options{}, "memories"), "memories", "3", c.change), c.reason)
			d.want("SELECT body FROM memories WHERE NOT hidden", "Ilsa again", `Ilsa said "no"`, "Tobin")
		})
	}
}

// An extension is installed once in a database, so this test has a database to itself.
func TestHstoreAndCitext(t *testing.T) {
	outer := newDatabase(t, "")
	outer.exec("CREATE DATABASE @")
	t.Cleanup(func() { outer.exec("DROP DATABASE @ WITH (FORCE)") })
	d := newDatabaseAt(t, testenv.Get(t, "POSTGRES_URL")+"?dbname="+outer.schema, `CREATE EXTENSION hstore; CREATE EXTENSION citext;
		CREATE TABLE notes (id citext PRIMARY KEY, meta hstore); INSERT INTO notes VALUES ('Ana', 'who=>Ilsa'), ('Tobin', 'who=>Tobin');
		CREATE TABLE internal (); ALTER EXTENSION hstore ADD TABLE internal`)
	store := d.list(adapters.Collection{Name: "notes", Owner: []string{"id"}})
	equal(t, scan(t, store, "notes", adapters.Scan{Owners: []string{"Ana"}})[0].Fields[1], adapters.Field{Name: "meta", Kind: adapters.JSON, Value: []byte(`{"who": "Ilsa"}`)})
	outcomes(t, rewrite(t, store, "notes", "Ana", set("meta", `{"a\"": "x=>y", "b": null}`)), "done")
	outcomes(t, remove(t, store, "notes", "ana"), "absent")
	d.want("SELECT meta FROM notes", `"b"=>NULL, "a\""=>"x=>y"`, `"who"=>"Tobin"`)

	listings, err := store.Catalog(t.Context())
	if err != nil || len(listings) != 1 {
		t.Errorf("got %+v, %v; want no table of the system or an extension", listings, err)
	}
}

func TestNearest(t *testing.T) {
	// From [1,0], row 1 is nearest by distance, row 2 by angle and row 3 by inner product.
	// An HNSW graph by inner product sometimes leaves rows unreachable, so that index is of the exact kind.
	for name, c := range map[string]struct{ kind, index, first string }{
		"NoIndex":      {"vector", "", "2"},
		"Distance":     {"vector(2)", "hnsw (v vector_l2_ops)", "1"},
		"InnerProduct": {"halfvec(2)", "ivfflat (v halfvec_ip_ops) WITH (lists = 1)", "3"},
		"IndexOnACast": {"vector", "hnsw ((v::halfvec(2)) halfvec_l2_ops)", "1"},
		"Array":        {"real[]", "", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, `CREATE TABLE notes (id int PRIMARY KEY, v `+c.kind+`);
				INSERT INTO notes VALUES (0, NULL), (1, ARRAY[1, 0.5]), (2, ARRAY[5, 0]), (3, ARRAY[9, 9]);
				INSERT INTO notes SELECT n, ARRAY[-n, 50] FROM generate_series(4, 100) n`)
			if c.index != "" {
				d.exec("CREATE INDEX ON notes USING " + c.index)
			}
			store := d.open(adapters.Options{URL: d.url + "&enable_seqscan=off", Collections: []adapters.Collection{{Name: "notes", Vectors: []string{"v"}}}})
			keys, err := store.Nearest(t.Context(), "notes", "", adapters.Vector{Name: "v", Values: []float32{1, 0}}, 60)
			if err != nil || len(keys) != 60 || keys[0] != c.first {
				t.Errorf("got %v, %v; want 60 keys from %s", keys, err, c.first)
			}
		})
	}
}

func TestASlowBatchOfRewritesGivesUpItsLocks(t *testing.T) {
	t.Parallel()
	d := newDatabase(t, memories+trigger("AFTER UPDATE ON memories", "PERFORM pg_sleep(2.1); RETURN NULL"))
	edits := []adapters.Edit{{Key: "1", Guard: accept, Change: set("body", "new")}, {Key: "3", Guard: accept, Change: set("body", "new")}}
	result, err := d.open(adapters.Options{}, "memories").RewriteTogether(t.Context(), "memories", edits)
	equal(t, err, nil)
	outcomes(t, []adapters.Result{result}, "one by one")
	d.want("SELECT id FROM memories WHERE body <> 'new' FOR UPDATE NOWAIT", "1", "2", "3")
}
