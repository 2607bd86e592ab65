package mysql_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/adapters/mysql"
	"unrecall/dev/testenv"
)

// TestServers runs every test on one server of each flavor.
func TestServers(t *testing.T) {
	for _, flavor := range testenv.MySQLFlavors {
		t.Run(flavor, func(t *testing.T) {
			t.Parallel()
			server := testenv.MySQL(t, flavor)
			for name, test := range map[string]func(*testing.T, *testenv.MySQLServer){
				"Conformance": conformance, "Kinds": kinds, "Keys": keys, "Paging": paging, "Query": query, "LargeValue": largeValue,
				"Refusals": refusals, "Cascades": cascades, "AuditTriggers": auditTriggers, "Cycles": cycles, "Rewrites": rewrites, "Locks": locks,
				"Catalog": catalog, "Rights": rights, "Replica": replica, "Writers": writers, "Purge": purge,
			} {
				t.Run(name, func(t *testing.T) { test(t, server) })
			}
		})
	}
}

// database is a database as its app sees it.
type database struct {
	t         *testing.T
	db        *sql.DB
	name, url string
}

func newDatabase(t *testing.T, server *testenv.MySQLServer, setup string) *database {
	t.Helper()
	d := &database{t: t}
	d.url, d.db = server.Database(t, setup)
	d.name = d.url[strings.LastIndex(d.url, "/")+1:]
	return d
}

func (d *database) exec(statements string, args ...any) {
	d.t.Helper()
	_, err := d.db.ExecContext(d.t.Context(), statements, args...)
	testenv.Must(d.t, err)
}

// want checks the column v of a query's rows, sorted and joined by commas.
func (d *database) want(query, want string) {
	d.t.Helper()
	var got string
	testenv.Must(d.t, d.db.QueryRowContext(d.t.Context(), "SELECT COALESCE(GROUP_CONCAT(COALESCE(v, 'NULL') ORDER BY CAST(v AS BINARY)), '') FROM ("+query+") q").Scan(&got))
	testenv.Equal(d.t, query, got, want)
}

// user makes a login without rights, and returns its account and its URL.
func (d *database) user() (account, url string) {
	name := testenv.Name()
	d.exec("CREATE USER " + name + " IDENTIFIED BY 'se:cret'")
	return name, strings.Replace(d.url, "root@", name+":se%3Acret@", 1)
}

func (d *database) open(options adapters.Options, names ...string) *mysql.Store {
	if options.URL == "" {
		options.URL = d.url
	}
	return open(d.t, options, names...)
}

func open(t *testing.T, options adapters.Options, names ...string) *mysql.Store {
	t.Helper()
	for _, name := range names {
		options.Collections = append(options.Collections, adapters.Collection{Name: name})
	}
	store, err := mysql.Open(options)
	testenv.Must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func accept(*adapters.Record) bool { return true }

func scanError(t *testing.T, store adapters.Store, collection string) error {
	return store.Scan(t.Context(), collection, adapters.Scan{Visit: func(*adapters.Record) error { return nil }})
}

// outcome expects "done", "absent", "busy", or words from the reason for a refusal.
func outcome(t *testing.T, r adapters.Result, want string) {
	t.Helper()
	plain, ok := map[string]adapters.Outcome{"done": adapters.Done, "absent": adapters.Absent, "busy": adapters.Busy}[want]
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
	if err != nil {
		t.Fatalf("%v: %v", err, errors.Unwrap(err))
	}
	for i, r := range results {
		outcome(t, r, pairs[2*i+1])
	}
}

func rewrite(t *testing.T, store adapters.Store, collection, key, field, value, want string) {
	t.Helper()
	result, err := store.Rewrite(t.Context(), collection, key, accept, adapters.Change{Set: []adapters.Field{{Name: field, Value: []byte(value)}}})
	if err != nil {
		t.Fatalf("%v: %v", err, errors.Unwrap(err))
	}
	outcome(t, result, want)
}

func wantFault(t *testing.T, err error, code adapters.Code, words string) {
	t.Helper()
	if f, ok := errors.AsType[*adapters.Fault](err); !ok || f.Code != code || !strings.Contains(f.Hint, words) {
		t.Errorf("got %#v, want a fault of code %s that says %q", err, code, words)
	}
}

func conformance(t *testing.T, server *testenv.MySQLServer) {
	// In the second shape, the key's collation makes "Ana", "ana" and "ana " equal, and no index vouches for the key.
	exact := map[string]string{"mysql": "utf8mb4_0900_bin", "mariadb": "utf8mb4_nopad_bin"}[server.Flavor]
	for name, shape := range map[string]struct {
		id    string
		many  int
		key   []string
		lacks []adaptertest.Feature
	}{
		"PrimaryKey": {id: "id VARCHAR(100) COLLATE " + exact + " PRIMARY KEY", many: 1100},
		"LooseKey":   {"id VARCHAR(100) COLLATE utf8mb4_general_ci, INDEX (id)", 50, []string{"id"}, []adaptertest.Feature{adaptertest.Checkpoints, adaptertest.Members}},
	} {
		t.Run(name, func(t *testing.T) {
			create := func(d *database, table string) adaptertest.Fixture {
				d.exec("CREATE TABLE " + table + " (" + shape.id + ", owner VARCHAR(100), text LONGTEXT, note TEXT, embedding JSON)")
				return fixture(d, adapters.Collection{Name: table, Key: shape.key, Owner: []string{"owner"}, Vectors: []string{"embedding"}})
			}
			adaptertest.Run(t, adaptertest.Harness{
				Vector: "embedding", Batches: true, Lacks: shape.lacks, Many: shape.many,
				New: func(t *testing.T) adaptertest.Fixture { return create(newDatabase(t, server, ""), "memories") },
				Group: func(t *testing.T) adaptertest.Group {
					d := newDatabase(t, server, "")
					return adaptertest.Group{
						Prefix: "mem_",
						Create: func(name string) adaptertest.Fixture { return create(d, name) },
						Drop:   func(name string) { d.exec("DROP TABLE " + name) },
						Open: func(o adapters.Options) adapters.Store {
							o.URL = d.url
							store, err := mysql.Driver.Open(o)
							testenv.Must(t, err)
							return store
						},
					}
				},
				Missing: func(t *testing.T, optional bool) (adapters.Store, string) {
					return newDatabase(t, server, "").open(adapters.Options{Collections: []adapters.Collection{{Name: "memories", Optional: optional}}}), "memories"
				},
				Down: func(t *testing.T, address, password string) (adapters.Store, string) {
					return open(t, adapters.Options{URL: "mysql://app:" + password + "@" + address + "/app"}, "memories"), "memories"
				},
			})
		})
	}
}

func fixture(d *database, c adapters.Collection) adaptertest.Fixture {
	t := d.t
	return adaptertest.Fixture{
		Store: d.open(adapters.Options{Collections: []adapters.Collection{c}}), Collection: c.Name,
		Put: func(rows []adaptertest.Row) (keys []string) {
			var values []any
			for _, r := range rows {
				vector, _ := json.Marshal(r.Vector)
				keys, values = append(keys, r.ID), append(values, r.ID, r.Owner, r.Text, r.Note, string(vector))
			}
			d.exec("INSERT INTO "+c.Name+" VALUES "+strings.Repeat(", (?, ?, ?, NULLIF(?, ''), ?)", len(rows))[1:], values...)
			return keys
		},
		Get: func(key string) (r adaptertest.Row, _ bool) {
			var vector []byte
			err := d.db.QueryRowContext(t.Context(), "SELECT owner, text, COALESCE(note, ''), embedding FROM "+c.Name+" WHERE id = ? AND HEX(id) = ?", key, fmt.Sprintf("%X", key)).
				Scan(&r.Owner, &r.Text, &r.Note, &vector)
			if errors.Is(err, sql.ErrNoRows) {
				return r, false
			}
			testenv.Must(t, errors.Join(err, json.Unmarshal(vector, &r.Vector)))
			return r, true
		},
		Count: func() (n int) {
			testenv.Must(t, d.db.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM "+c.Name).Scan(&n))
			return n
		},
	}
}

func TestBadURLs(t *testing.T) {
	for _, url := range []string{"", "mysql://root:hunter2@localhost", "postgres://localhost/app", "root:hunter2@tcp(localhost)/app", "mysql://localhost/app?tls=yes", "mysql://localhost/app?ssl-mode=REQUIRED"} {
		_, err := mysql.Open(adapters.Options{URL: url})
		if wantFault(t, err, adapters.Unsupported, "write mysql://"); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the fault quotes the password: %v", err)
		}
	}
}
