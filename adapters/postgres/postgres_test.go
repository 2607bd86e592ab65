package postgres_test

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/adapters/postgres"
	"unrecall/dev/testenv"
)

// database is a schema of a test's own, first on the search path. In SQL and names, @ stands for it.
type database struct {
	t      testing.TB
	conn   *pgx.Conn
	schema string
	url    string
}

func newDatabase(t testing.TB, setup string) *database {
	t.Helper()
	return newDatabaseAt(t, testenv.Get(t, "POSTGRES_URL")+"?connect_timeout=30", setup)
}

func newDatabaseAt(t testing.TB, server, setup string) *database {
	t.Helper()
	d := &database{t: t, schema: testenv.Name()}
	d.url = server + "&search_path=" + d.schema + ",public"
	var err error
	if d.conn, err = pgx.Connect(t.Context(), d.url); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		d.exec("DROP SCHEMA @ CASCADE")
		_ = d.conn.Close(context.Background())
	})
	d.exec("CREATE SCHEMA @; " + setup)
	return d
}

func (d *database) expand(s string) string { return strings.ReplaceAll(s, "@", d.schema) }

func (d *database) exec(sql string, args ...any) {
	d.t.Helper()
	if _, err := d.conn.Exec(context.Background(), d.expand(sql), args...); err != nil {
		d.t.Fatal(err)
	}
}

// want checks the one column of a query's rows, as text and in order of text.
func (d *database) want(query string, want ...string) {
	d.t.Helper()
	rows, _ := d.conn.Query(d.t.Context(), d.expand("SELECT coalesce(v::text, 'NULL') FROM ("+query+") q(v) ORDER BY 1"))
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		d.t.Fatal(err)
	}
	equal(d.t, got, want)
}

// role makes a login that is named as the schema is and has no rights, and returns its URL.
func (d *database) role() string {
	d.exec("CREATE ROLE @ LOGIN PASSWORD 'secret'")
	d.t.Cleanup(func() { d.exec("DROP OWNED BY @ CASCADE; DROP ROLE @") })
	u, _ := url.Parse(d.url)
	u.User = url.UserPassword(d.schema, "secret")
	return u.String()
}

func (d *database) open(options adapters.Options, names ...string) *postgres.Store {
	d.t.Helper()
	if options.URL == "" {
		options.URL = d.url
	}
	for _, name := range names {
		options.Collections = append(options.Collections, adapters.Collection{Name: d.expand(name)})
	}
	return open(d.t, options)
}

func (d *database) list(collections ...adapters.Collection) *postgres.Store {
	return d.open(adapters.Options{Collections: collections})
}

func open(t testing.TB, options adapters.Options) *postgres.Store {
	t.Helper()
	store, err := postgres.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestConformance(t *testing.T) {
	for name, shape := range map[string]struct {
		ddl string
		key func(id string) string
	}{
		"PrimaryKey": {`PRIMARY KEY (id))`, func(id string) string { return id }},
		"PartitionsAndCompositeKey": {`PRIMARY KEY (part, id)) PARTITION BY HASH (id);
			CREATE TABLE a PARTITION OF "Memories" FOR VALUES WITH (MODULUS 2, REMAINDER 0);
			CREATE TABLE b PARTITION OF "Memories" FOR VALUES WITH (MODULUS 2, REMAINDER 1)`,
			func(id string) string { return adapters.JoinKey([]string{"1", id}) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			adaptertest.Run(t, adaptertest.Harness{
				Vector: "embedding", Batches: true,
				New: func(t *testing.T) adaptertest.Fixture {
					return fixture(newDatabase(t, `CREATE TABLE "Memories" (part int DEFAULT 1, id text, owner text, text text, note text, embedding vector(3), `+shape.ddl), "Memories", shape.key)
				},
				Group: func(t *testing.T) adaptertest.Group {
					d := newDatabase(t, "")
					bare := func(name string) string { return strings.TrimPrefix(name, d.schema+".") }
					return adaptertest.Group{
						Prefix: d.schema + ".",
						Create: func(name string) adaptertest.Fixture {
							own := strings.NewReplacer("Memories", bare(name), "TABLE a", "TABLE "+bare(name)+"_a", "TABLE b", "TABLE "+bare(name)+"_b")
							d.exec(own.Replace(`CREATE TABLE "Memories" (part int DEFAULT 1, id text, owner text, text text, note text, embedding vector(3), ` + shape.ddl))
							return fixture(d, bare(name), shape.key)
						},
						Drop: func(name string) { d.exec("DROP TABLE " + name) },
						Open: d.driver,
					}
				},
				Missing: func(t *testing.T, optional bool) (adapters.Store, string) {
					return newDatabase(t, "").list(adapters.Collection{Name: "nowhere.memories", Optional: optional}), "nowhere.memories"
				},
				Down: func(t *testing.T, address, password string) (adapters.Store, string) {
					return open(t, adapters.Options{URL: "postgres://app:" + password + "@" + address + "/app", Collections: []adapters.Collection{{Name: "memories"}}}), "memories"
				},
			})
		})
	}
}

func (d *database) driver(o adapters.Options) adapters.Store {
	o.URL = d.url
	store, err := postgres.Driver.Open(o)
	if err != nil {
		d.t.Fatal(err)
	}
	return store
}

func fixture(d *database, table string, keyOf func(string) string) adaptertest.Fixture {
	t, name, ids := d.t, d.expand("@."+table), map[string]string{}
	return adaptertest.Fixture{
		Store: d.list(adapters.Collection{Name: name, Owner: []string{"owner"}}), Collection: name,
		Put: func(rows []adaptertest.Row) (keys []string) {
			var batch pgx.Batch
			for _, r := range rows {
				batch.Queue(`INSERT INTO "`+table+`" VALUES (1, $1, $2, $3, nullif($4, ''), $5::real[])`, r.ID, r.Owner, r.Text, r.Note, r.Vector)
				keys, ids[keyOf(r.ID)] = append(keys, keyOf(r.ID)), r.ID
			}
			if err := d.conn.SendBatch(t.Context(), &batch).Close(); err != nil {
				t.Fatal(err)
			}
			return keys
		},
		Get: func(key string) (r adaptertest.Row, exists bool) {
			err := d.conn.QueryRow(t.Context(), `SELECT owner, text, coalesce(note, ''), embedding::real[] FROM "`+table+`" WHERE id = $1`, ids[key]).
				Scan(&r.Owner, &r.Text, &r.Note, &r.Vector)
			if err != nil && !errors.Is(err, pgx.ErrNoRows) {
				t.Fatal(err)
			}
			return r, err == nil
		},
		Count: func() (n int) {
			if err := d.conn.QueryRow(t.Context(), `SELECT count(*) FROM "`+table+`"`).Scan(&n); err != nil {
				t.Fatal(err)
			}
			return n
		},
	}
}
