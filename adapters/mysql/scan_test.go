package mysql_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/dev/testenv"
)

func kinds(t *testing.T, server *testenv.MySQLServer) {
	vector := map[string]string{"mysql": "VECTOR(1)", "mariadb": "BLOB"}[server.Flavor] // MariaDB has VECTOR from 11.7 on
	d := newDatabase(t, server, `SET sql_mode = ''; CREATE TABLE notes (id BINARY(16) PRIMARY KEY, body TEXT CHARACTER SET latin1 NOT NULL, doc JSON, data BLOB, none TEXT,
			day DATE, at TIMESTAMP NULL, n BIGINT UNSIGNED, flag BIT(3), mood ENUM('calm'), state VARCHAR(9) CHECK (state IN ('a', 'b')),
			hidden TEXT INVISIBLE, twin TEXT AS (UPPER(body)), v `+vector+`);
		SET time_zone = '+02:00';
		INSERT INTO notes (id, body, doc, data, none, day, at, n, flag, mood, state, hidden, v) VALUES (X'00112233445566778899aabbccddeeff', 'Müller', '["a"]', X'00ff', '',
			'0000-00-00', '2020-01-01 12:00:00', 18446744073709551615, 5, 'calm', 'a', 'Ilsa', X'0000803f')`)
	const key = "00112233-4455-6677-8899-aabbccddeeff"
	store := d.open(adapters.Options{Collections: []adapters.Collection{{Name: "notes", Owner: []string{"id"}, Vectors: []string{"v"}}}})
	read := func() adapters.Record {
		records, err := store.Read(t.Context(), "notes", []string{key, "Ilsa"})
		testenv.Must(t, err)
		return records[0]
	}
	scalar := func(name, value string) adapters.Field {
		return adapters.Field{Name: name, Kind: adapters.Scalar, Value: []byte(value)}
	}
	want := adapters.Record{Key: key, Vectors: []adapters.Vector{{Name: "v", Values: []float32{1}}}, Fields: []adapters.Field{
		{Name: "id", Value: []byte(key), Required: true, Fixed: true, Typed: true}, {Name: "body", Value: []byte("Müller"), Required: true},
		{Name: "doc", Kind: adapters.JSON, Value: []byte(`["a"]`)}, {Name: "data", Kind: adapters.Binary, Value: []byte{0, 0xff}}, {Name: "none", Value: []byte{}},
		scalar("day", "0000-00-00"), scalar("at", "2020-01-01 10:00:00"), scalar("n", "18446744073709551615"), scalar("flag", "5"),
		{Name: "mood", Value: []byte("calm"), Typed: true}, {Name: "state", Value: []byte("a"), Typed: true}, {Name: "hidden", Value: []byte("Ilsa")},
	}}
	testenv.Equal(t, "the record", read(), want)
	testenv.Equal(t, "the owner's records", len(adaptertest.Collect(t, store, "notes", adapters.Scan{Owners: []string{"山田", key}})), 1)

	// Writing every value back changes nothing, and a new vector is stored.
	for _, values := range [][]float32{{1}, {-2.5}} {
		want.Vectors[0].Values = values
		result, err := store.Rewrite(t.Context(), "notes", key, accept, adapters.Change{Set: want.Fields[1:], Vectors: want.Vectors})
		testenv.Must(t, err)
		outcome(t, result, "done")
		testenv.Equal(t, "the rewritten record", read(), want)
	}
}

func keys(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, `CREATE TABLE named (id VARCHAR(9) CHARACTER SET latin1 PRIMARY KEY); INSERT INTO named VALUES ('Ana'), ('?'), ('Müller');
		CREATE TABLE counted (id BIGINT PRIMARY KEY); INSERT INTO counted VALUES (0), (7), (9007199254740992), (9007199254740993);
		CREATE TABLE log (body TEXT, note TEXT); INSERT INTO log VALUES ('Ilsa', NULL), ('Ilsa', NULL), ('ilsa', NULL), ('Ilsa', ''), (NULL, 'Ilsa')`)
	store := d.open(adapters.Options{}, "named", "counted", "log")
	remove(t, store, "named", "ana", "absent", "Ana ", "absent", "山", "absent", "Muller", "absent", "\xff", "absent", "Müller", "done")
	rewrite(t, store, "named", "ana", "id", "x", "absent")
	d.want("SELECT id v FROM named", "?,Ana")
	remove(t, store, "counted", "abc", "absent", "007", "absent", "7.0", "absent", "9007199254740993", "done")
	d.want("SELECT id v FROM counted", "0,7,9007199254740992")

	records := adaptertest.Collect(t, store, "log", adapters.Scan{})
	testenv.Equal(t, "the distinct rows", len(records), 4)
	for key, r := range records {
		if len(r.Fields) == 1 && r.Fields[0].Name == "body" && string(r.Fields[0].Value) == "Ilsa" {
			rewrite(t, store, "log", key, "body", "", "cannot be changed")
			remove(t, store, "log", key, "done")
		}
	}
	d.want("SELECT body v FROM log", "NULL,Ilsa,ilsa")
	wantFault(t, scanError(t, d.open(adapters.Options{Collections: []adapters.Collection{{Name: "log", Key: []string{"body"}}}}), "log"), adapters.Unsupported, "identify one row")
}

// paging scans past the first page with keys whose text does not sort as they do, and deletes by the keys that the scan gave.
func paging(t *testing.T, server *testenv.MySQLServer) {
	keyTypes := map[string]struct{ column, value string }{
		"Collation": {"VARCHAR(9) COLLATE utf8mb4_general_ci", "ELT(1 + n % 3, 'a', 'B', 'ç')"},
		"Enum":      {"ENUM('z', 'a', 'm')", "1 + n % 3"},
		"Float":     {"FLOAT", "n % 3 / 7"},
		"ZeroDate":  {"DATETIME", "ELT(1 + n % 3, '0000-00-00', '2020-00-00', '2020-01-01 10:00:00')"},
		"Bytes":     {"VARBINARY(9)", "ELT(1 + n % 3, X'00', X'0000', X'ff')"},
	}
	if server.Flavor == "mariadb" {
		keyTypes["UUID"] = struct{ column, value string }{"UUID", "UUID()"}
	}
	for name, c := range keyTypes {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, server, "SET sql_mode = ''; CREATE TABLE x (k "+c.column+", n INT, PRIMARY KEY (k, n));"+
				"INSERT INTO x WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i < 39) SELECT "+c.value+", n FROM (SELECT 40 * a.i + b.i n FROM s a, s b) q; ANALYZE TABLE x")
			store := d.open(adapters.Options{}, "x")
			keys := slices.Sorted(maps.Keys(adaptertest.Collect(t, store, "x", adapters.Scan{})))
			testenv.Equal(t, "the rows seen", len(keys), 1600)
			ranges, err := store.Split(t.Context(), "x", 3)
			testenv.Must(t, err)
			var inRanges []string
			for _, r := range ranges {
				inRanges = slices.AppendSeq(inRanges, maps.Keys(adaptertest.Collect(t, store, "x", adapters.Scan{Range: r})))
			}
			testenv.Equal(t, "the rows in the ranges", slices.Sorted(slices.Values(inRanges)), keys)
			testenv.Equal(t, "whether it is split", len(ranges) > 1, name != "Enum" && name != "Float")
			remove(t, store, "x", keys[0], "done", keys[800], "done", keys[1599], "done")
			d.want("SELECT COUNT(*) v FROM x", "1597")
		})
	}
}

func query(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, memories)
	store := d.open(adapters.Options{})
	var got []adapters.Record
	visit := func(r *adapters.Record) error {
		got = append(got, r.Clone())
		return nil
	}
	testenv.Must(t, store.Query(t.Context(), `SELECT id, "body" || '!' AS name, JSON_ARRAY(body) AS aliases, NULL AS phones FROM memories WHERE id = 2;`, visit))
	testenv.Equal(t, "the rows", got, []adapters.Record{{Fields: []adapters.Field{
		{Name: "id", Kind: adapters.Scalar, Value: []byte("2")}, {Name: "name", Value: []byte("Tobin!")}, {Name: "aliases", Kind: adapters.JSON, Value: []byte(`["Tobin"]`)},
	}}})
	wantFault(t, store.Query(t.Context(), "DELETE FROM memories", visit), adapters.Failed, "not a valid SELECT")
	d.want("SELECT id v FROM memories", "1,2,3")
}

func largeValue(t *testing.T, server *testenv.MySQLServer) {
	d := newDatabase(t, server, fmt.Sprintf(`SET sql_log_bin = 0; CREATE TABLE files (id INT PRIMARY KEY, body LONGTEXT) ENGINE = MyISAM;
		INSERT INTO files VALUES (1, REPEAT('x', %d)), (2, 'Tobin')`, adapters.MaxValue+1))
	records := adaptertest.Collect(t, d.open(adapters.Options{}, "files"), "files", adapters.Scan{})
	if large := records["1"].Fields[1]; len(large.Value) > 100 || !large.Fixed || strings.Contains(string(large.Value), "large") {
		t.Errorf("a value past the limit came with %d bytes", len(large.Value))
	}
	testenv.Equal(t, "the small value", string(records["2"].Fields[1].Value), "Tobin")
}
