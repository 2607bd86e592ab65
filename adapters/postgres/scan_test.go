package postgres_test

import (
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"unrecall/adapters"
)

func TestKindsOfColumn(t *testing.T) {
	d := newDatabase(t, `CREATE TYPE mood AS ENUM ('calm'); CREATE TYPE pair AS (who text, n int);
		CREATE DOMAIN document AS jsonb NOT NULL;
		CREATE TABLE "All.Kinds" (id bytea PRIMARY KEY, "we""ird" varchar(9), mood mood, ip inet, words tsvector, raw json, doc document,
			tags text[], pair pair, blobs bytea[], n numeric, ok bool, at timestamptz, blank text, nothing text,
			lower text GENERATED ALWAYS AS (lower("we""ird")) STORED, v vector, h halfvec, s sparsevec, r real[], b bytea);
		INSERT INTO "All.Kinds" VALUES ('\x00ff', 'Ilsa', 'calm', '10.0.0.1', 'ilsa', '{"a":"M\u00fcller"}', '{"a":"{\"b\":\"\\u00fc\"}"}',
			'{"a b",NULL}', '(Ilsa,1)', '{Ilsa,Tobin}', 1.50, true, '2020-01-01 12:00+02', '', NULL,
			DEFAULT, '[1,2]', '[3,4]', '{2:5}/3', '{6,7}', '\x0000803f')`)
	const name = `"All.Kinds"`
	store := d.open(adapters.Options{URL: d.url + "&timezone=Asia/Tokyo&bytea_output=escape", Collections: []adapters.Collection{{Name: name, Vectors: []string{"r", "b"}}}})
	field := func(name string, kind adapters.Kind, value string) adapters.Field {
		return adapters.Field{Name: name, Kind: kind, Value: []byte(value), Fixed: name == "id", Required: name == "id" || name == "doc", Typed: name == "mood" || name == "ip"}
	}
	want := []adapters.Record{{Key: `\x00ff`, Fields: []adapters.Field{
		field("id", adapters.Binary, "\x00\xff"), field(`we"ird`, adapters.Text, "Ilsa"), field("mood", adapters.Text, "calm"),
		field("ip", adapters.Text, "10.0.0.1"), field("words", adapters.Text, "'ilsa'"),
		field("raw", adapters.JSON, `{"a":"M\u00fcller"}`), field("doc", adapters.JSON, `{"a": "{\"b\":\"\\u00fc\"}"}`),
		field("tags", adapters.JSON, `["a b",null]`), field("pair", adapters.JSON, `{"who":"Ilsa","n":1}`),
		field("blobs", adapters.Binary, "Ilsa\nTobin"), field("n", adapters.Scalar, "1.50"), field("ok", adapters.Scalar, "true"),
		field("at", adapters.Scalar, "2020-01-01 10:00:00+00"), field("blank", adapters.Text, ""),
	}}}
	equal(t, scan(t, store, name, adapters.Scan{}), want)

	want[0].Vectors = []adapters.Vector{
		{Name: "v", Values: []float32{1, 2}}, {Name: "h", Values: []float32{3, 4}}, {Name: "s", Values: []float32{0, 5, 0}},
		{Name: "r", Values: []float32{6, 7}}, {Name: "b", Values: []float32{1}},
	}
	got, err := store.Read(t.Context(), name, []string{`\x00ff`})
	equal(t, err, nil)
	equal(t, got, want)
}

func TestNewColumnIsCovered(t *testing.T) {
	d := newDatabase(t, memories)
	store := d.open(adapters.Options{}, "memories")
	equal(t, scan(t, store, "memories", adapters.Scan{})[0].Field("later"), nil)
	d.exec("ALTER TABLE memories ADD later text DEFAULT 'Ilsa'")
	equal(t, string(scan(t, store, "memories", adapters.Scan{})[0].Field("later").Value), "Ilsa")
}

func TestChoiceOfKey(t *testing.T) {
	d := newDatabase(t, `CREATE TABLE notes (nullable int UNIQUE, partial int NOT NULL, code uuid NOT NULL, twice text, body text);
		CREATE UNIQUE INDEX ON notes (partial) WHERE partial > 0; CREATE UNIQUE INDEX ON notes (partial, lower(body));
		CREATE UNIQUE INDEX ON notes (code) INCLUDE (body);
		INSERT INTO notes VALUES (NULL, 1, '00000000-0000-0000-0000-000000000001', 'Ilsa', 'a'), (2, 2, '00000000-0000-0000-0000-000000000002', 'Ilsa', 'b')`)
	keyed := func(key ...string) adapters.Store { return d.list(adapters.Collection{Name: "notes", Key: key}) }
	equal(t, keyWith(t, keyed(), "notes", "a"), "00000000-0000-0000-0000-000000000001")
	equal(t, keyWith(t, keyed("twice", "body"), "notes", "a"), `["Ilsa","a"]`)
	wantFault(t, scanError(t, keyed("twice"), "notes"), adapters.Unsupported, "identify one row")
	wantFault(t, scanError(t, keyed("nullable"), "notes"), adapters.Unsupported, "identify one row")
	wantFault(t, scanError(t, keyed("typo"), "notes"), adapters.Missing, "typo")
	outcomes(t, remove(t, keyed("twice"), "notes", "Ilsa"), "identify one row")
	outcomes(t, remove(t, keyed(), "notes", "not a uuid"), "absent")
	outcomes(t, remove(t, keyed("partial"), "notes", "01", "99999999999"), "absent", "absent")
	d.want("SELECT body FROM notes", "a", "b")
}

func TestInheritance(t *testing.T) {
	d := newDatabase(t, memories+`CREATE TABLE old () INHERITS (memories); INSERT INTO old VALUES (4, 'Ilsa'), (5, 'Tobin');
		CREATE TABLE rich (extra text) INHERITS (memories); INSERT INTO rich VALUES (1, 'Tobin', false, 'x')`)
	wantFault(t, scanError(t, d.open(adapters.Options{}, "memories"), "memories"), adapters.Unsupported, "list it before its parent")

	store := d.open(adapters.Options{}, "rich", "memories", "old")
	equal(t, keysOf(scan(t, store, "memories", adapters.Scan{})), []string{"1", "2", "3", "4", "5"})
	equal(t, scan(t, store, "old", adapters.Scan{}), nil)
	outcomes(t, remove(t, store, "memories", "1", "4"), "done", "done")
	d.want("SELECT tableoid::regclass || ' ' || id FROM memories", "memories 2", "memories 3", "old 5", "rich 1")

	d.exec("INSERT INTO old VALUES (3, 'Tobin')")
	outcomes(t, remove(t, store, "memories", "3"), "identify one row")
}

func TestRowLevelSecurityIsAnError(t *testing.T) {
	d := newDatabase(t, memories+"ALTER TABLE memories ENABLE ROW LEVEL SECURITY; CREATE POLICY his ON memories USING (id = 2)")
	store := d.open(adapters.Options{URL: d.role()}, "memories")
	d.exec("GRANT USAGE ON SCHEMA @ TO @; GRANT ALL ON memories TO @")
	wantFault(t, scanError(t, store, "memories"), adapters.Denied, "BYPASSRLS")
	_, err := store.Delete(t.Context(), "memories", []string{"1"}, accept)
	wantFault(t, err, adapters.Denied, "BYPASSRLS")
	d.exec("ALTER ROLE @ BYPASSRLS")
	equal(t, keysOf(scan(t, store, "memories", adapters.Scan{})), []string{"1", "2", "3"})
}

func TestOwnerPushdown(t *testing.T) {
	for _, c := range []struct {
		kind, path string
		kept       []string
		other      string // empty where nothing can be left out
	}{
		{"varchar(4)", "o", []string{"ilsa"}, "tob"},
		{"text", "o", []string{`["tobin","ilsa"]`}, "tobin"},
		{"int", "o", []string{"7"}, "8"},
		{"uuid", "o", []string{"00000000-0000-0000-0000-00000000000a"}, "00000000-0000-0000-0000-00000000000b"},
		{"mood", "o", []string{"ilsa"}, "tobin"},
		{"text[]", "o", []string{"{tobin,ilsa}", "{{ilsa}}"}, "{tobin}"},
		{"bigint[]", "o", []string{"{8,7}"}, "{8}"},
		{"numeric", "o", []string{"7"}, ""},
		{"text", "o.user", []string{`{"user":"ilsa"}`}, ""},
		{"jsonb", "o", []string{`"ilsa"`, `["ilsa"]`}, `"tobin"`},
		{"json", "o.user", []string{`{"user":"\u0069lsa"}`, `{"user":"ilsa","x":"\u0000"}`, `{"user":7}`, `{"user":"ilsa","user":"x"}`}, `{"user":"tobin"}`},
		{"jsonb", "o.a.user", []string{
			`{"a":{"user":"ilsa"}}`, `{"a":{"user":7.0}}`, `{"a":{"user":["x","ilsa"]}}`, `{"a":[{"user":"ilsa"}]}`, `{"a":"{\"user\":\"ilsa\"}"}`,
		}, `{"a":{"user":"tobin"}}`},
	} {
		t.Run(c.kind+" "+c.path, func(t *testing.T) {
			d := newDatabase(t, "CREATE TYPE mood AS ENUM ('ilsa', 'tobin'); CREATE TABLE notes (id serial PRIMARY KEY, second text, o "+c.kind+");"+
				"INSERT INTO notes VALUES (0, 'ilsa')")
			want := []string{"0"}
			for i, value := range c.kept {
				d.exec("INSERT INTO notes (o) VALUES ($1::text::"+c.kind+")", value)
				want = append(want, strconv.Itoa(i+1))
			}
			if c.other != "" {
				d.exec("INSERT INTO notes (o) VALUES ($1::text::"+c.kind+")", c.other)
			}
			store := d.list(adapters.Collection{Name: "notes", Owner: []string{"second", c.path}})
			owners := []string{"ilsa", "7", "00000000-0000-0000-0000-00000000000a", "tobin2", "nul\x00"}
			equal(t, keysOf(scan(t, store, "notes", adapters.Scan{Owners: owners})), want)
			having := func(values ...string) []string {
				return slices.Sorted(slices.Values(keysOf(scan(t, store, "notes", adapters.Scan{Having: map[string][]string{c.path: values}}))))
			}
			if c.other != "" {
				equal(t, having(owners...), want[1:])
			}
			if !slices.Contains(having(""), "0") {
				t.Error("the row with no value was left out")
			}
		})
	}
}

func TestSplitAndResumeCoverExactly(t *testing.T) {
	t.Run("OrderedKeys", func(t *testing.T) { splitAndResume(t, "") })
	t.Run("ScatteredKeys", func(t *testing.T) {
		splitAndResume(t, "CREATE INDEX shuffle ON big (md5(n::text)); CLUSTER big USING shuffle; ANALYZE big")
	})
}

func splitAndResume(t *testing.T, afterSplit string) {
	const rows = 20_000
	d := newDatabase(t, `CREATE TABLE big (prefix text, n int, body text, PRIMARY KEY (prefix, n));
		INSERT INTO big SELECT 'p"' || n / 3000, n, repeat('x', 1000) FROM generate_series(1, `+strconv.Itoa(rows)+`) n; ANALYZE big`)
	store := d.open(adapters.Options{}, "big")
	ranges, err := store.Split(t.Context(), "big", 4)
	if err != nil || len(ranges) != 4 {
		t.Fatalf("got %d ranges: %v", len(ranges), err)
	}
	d.exec("INSERT INTO big VALUES ('', 0), ('z', 0);" + afterSplit)

	var keys []string
	killed := errors.New("killed")
	for _, r := range ranges {
		before := len(keys)
		s := adapters.Scan{Range: r, Visit: func(r *adapters.Record) error {
			keys = append(keys, r.Key)
			return nil
		}}
		s.Checkpoint = func(position string) error {
			if position == s.Resume {
				return nil
			}
			s.Resume = position
			return killed
		}
		for err = killed; errors.Is(err, killed); {
			err = store.Scan(t.Context(), "big", s)
		}
		if n := len(keys) - before; err != nil || n < rows/8 {
			t.Errorf("a range gave %d rows: %v", n, err)
		}
	}
	slices.Sort(keys)
	// A resumed scan may repeat rows that were written since the oldest open transaction began.
	equal(t, len(slices.Compact(keys)), rows+2)
}

func TestRowsThatMoveAreNotMissed(t *testing.T) {
	const move = "UPDATE big SET body = repeat('y', 3000) WHERE id > 1100"
	for name, c := range map[string]struct {
		change string
		resume bool
	}{
		"DuringTheScan":   {move, false},
		"BeforeItResumes": {move, true},
		"TableRewritten":  {"CREATE INDEX backwards ON big (id DESC); CLUSTER big USING backwards", true},
	} {
		t.Run(name, func(t *testing.T) {
			// The first pages have room, which the last rows move into.
			d := newDatabase(t, `CREATE TABLE big (id int PRIMARY KEY, body text); ALTER TABLE big ALTER body SET STORAGE PLAIN;
				INSERT INTO big SELECT n, repeat('x', CASE WHEN n <= 100 THEN 4100 ELSE 7000 END) FROM generate_series(1, 1200) n`)
			d.exec("VACUUM big")
			store, seen, killed := d.open(adapters.Options{}, "big"), map[string]bool{}, errors.New("killed")
			s := adapters.Scan{Visit: func(r *adapters.Record) error {
				seen[r.Key] = true
				return nil
			}}
			s.Checkpoint = func(position string) error {
				switch {
				case len(seen) < 100 || s.Resume != "":
				case c.resume:
					s.Resume = position
					return killed
				default:
					s.Resume = position
					d.exec(c.change)
				}
				return nil
			}
			err := store.Scan(t.Context(), "big", s)
			if c.resume {
				equal(t, errors.Is(err, killed), true)
				d.exec(c.change)
				err = store.Scan(t.Context(), "big", s)
			}
			if c.change == move {
				d.want("SELECT count(*) > 0 FROM big WHERE id > 1100 AND ctid < '(100,0)'", "true")
			}
			equal(t, err, nil)
			equal(t, len(seen), 1200)
		})
	}
}

func TestScanOutlastsTheTimeout(t *testing.T) {
	for name, columns := range map[string]string{
		"ByKey": "(id int PRIMARY KEY, body text)", "ByPage": "(id int PRIMARY KEY, body text) WITH (fillfactor = 10); ALTER TABLE slow ADD pad text DEFAULT repeat('x', 900)", "ByCursor": "(id int, body text)",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The rows overfill the socket's buffers, so the server waits for the slow reader.
			d := newDatabase(t, "CREATE TABLE slow "+columns+"; INSERT INTO slow SELECT n, repeat('x', 20000) FROM generate_series(1, 1500) n")
			seen := map[string]bool{}
			err := d.open(adapters.Options{Timeout: time.Second}, "slow").Scan(t.Context(), "slow", adapters.Scan{Visit: func(r *adapters.Record) error {
				seen[r.Key] = true
				time.Sleep(2 * time.Millisecond)
				return nil
			}})
			equal(t, err, nil)
			equal(t, len(seen), 1500)
		})
	}
}

func TestBrokenConnectionFailsTheScan(t *testing.T) {
	d := newDatabase(t, "CREATE TABLE big (id int PRIMARY KEY, body text); INSERT INTO big SELECT n, repeat('x', 100000) FROM generate_series(1, 900) n")
	store := d.open(adapters.Options{URL: d.url + "&application_name=" + d.schema}, "big")
	err := store.Scan(t.Context(), "big", adapters.Scan{Visit: func(r *adapters.Record) error {
		if r.Key == "1" {
			d.want("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '@'", "true")
		}
		return nil
	}})
	wantFault(t, err, adapters.Unreachable, "Postgres")
}

func TestQuery(t *testing.T) {
	d := newDatabase(t, memories+"CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM memories RETURNING id'")
	store := d.open(adapters.Options{})
	var got []adapters.Record
	visit := func(r *adapters.Record) error {
		got = append(got, r.Clone())
		return nil
	}
	equal(t, store.Query(t.Context(), "SELECT id, body AS name, ARRAY[body] AS aliases, NULL AS phones FROM memories WHERE id = 2;\n", visit), nil)
	equal(t, got, []adapters.Record{{Fields: []adapters.Field{
		{Name: "id", Kind: adapters.Scalar, Value: []byte("2")}, {Name: "name", Value: []byte("Tobin")}, {Name: "aliases", Kind: adapters.JSON, Value: []byte(`["Tobin"]`)},
	}}})
	wantFault(t, store.Query(t.Context(), "SELECT nam FROM memories -- typo", visit), adapters.Missing, `"nam"`)
	wantFault(t, store.Query(t.Context(), "SELECT body::int FROM memories", visit), adapters.Failed, "22P02")
	wantFault(t, store.Query(t.Context(), "DELETE FROM memories RETURNING id", visit), adapters.Failed, "not a valid SELECT")
	wantFault(t, store.Query(t.Context(), "SELECT wipe()", visit), adapters.Denied, "read-only")
	d.want("SELECT id FROM memories", "1", "2", "3")
}
