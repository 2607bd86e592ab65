package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"unrecall/adapters"
	"unrecall/adapters/memory"
	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/engine"
	"unrecall/internal/keyring"
	"unrecall/internal/receipt/audit"
	"unrecall/internal/text/match"
)

var ilsa = match.Party{ID: "u_1001", Name: "Ilsa Varnhagen", Emails: []string{"ilsa@v.example"}}

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

// tester is what both a test and a property's run can do.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Errorf(format string, args ...any)
}

// office is Unrecall's own side: a real casefile, and an embedder.
type office struct {
	url      string
	ring     keyring.Ring
	file     *casefile.File
	embedder *embed.Client
}

// template is an empty casefile, which each test copies. It is on a temporary Postgres, so these tests need no `make up`.
var template = office{ring: keyring.Ring{Current: keyring.NewKey()}}

func TestMain(m *testing.M) {
	testenv.Main(m, func(t testing.TB) {
		template.url, _ = testenv.OwnPostgres(t, "CREATE DATABASE casefile")
		file, err := casefile.Open(template.database("casefile"), template.ring)
		testenv.Must(t, err)
		defer file.Close()
		_, err = file.Ready(ctx)
		testenv.Must(t, err)
	})
}

func (o *office) database(name string) string { return strings.TrimSuffix(o.url, "postgres") + name }

// spare holds the casefiles of finished tests. Emptying one is much faster than copying the template again.
var spare = make(chan string, 100)

func newOffice(t *testing.T) *office {
	exec := func(url, statements string) {
		conn, err := pgx.Connect(ctx, url)
		testenv.Must(t, err)
		_, err = conn.Exec(ctx, statements)
		testenv.Must(t, errors.Join(err, conn.Close(ctx)))
	}
	o := &office{ring: template.ring}
	select {
	case o.url = <-spare:
		exec(o.url, `SET session_replication_role = replica; DO $$ DECLARE t text; BEGIN
			FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'goose_db_version' LOOP EXECUTE 'DELETE FROM ' || t; END LOOP; END $$`)
	default:
		name := testenv.Name()
		exec(template.url, "CREATE DATABASE "+name+" TEMPLATE casefile")
		o.url = template.database(name)
	}
	t.Cleanup(func() { spare <- o.url })
	o.file = o.connect(t)
	server := httptest.NewServer(embedder.Handler())
	t.Cleanup(server.Close)
	o.embedder = embed.New(server.URL, embedder.Model, "", 0)
	return o
}

func (o *office) connect(t *testing.T) *casefile.File {
	file, err := casefile.Open(o.url, o.ring)
	testenv.Must(t, err)
	t.Cleanup(file.Close)
	return file
}

// rig is an app in memory, and an engine on it. The destinations app and index share one database.
type rig struct {
	t tester
	*office
	db     *memory.DB
	engine *engine.Engine
	stores map[string]*store
	// before, if set, is called before each step with its name, as the moment for the app to act.
	before func(step string)
	onWave func(engine.Wave)
}

// newRig takes tables as in table, and then the config's collections.
func newRig(t *testing.T, tables []memory.Table, collections ...string) *rig {
	t.Parallel()
	r := &rig{t: t, office: newOffice(t), db: memory.New(tables...)}
	r.configure("", collections...)
	return r
}

// configure takes further settings of the destination app. A collection that starts with index: is in that destination.
func (r *rig) configure(settings string, collections ...string) {
	listed := map[string][]string{}
	for _, c := range collections {
		c, isIndex := strings.CutPrefix(c, "index:")
		name := map[bool]string{false: "app", true: "index"}[isIndex]
		listed[name] = append(listed[name], "{"+c+"}")
	}
	yaml := "casefile: {url: 'postgres://casefile.invalid/db'}\ndestinations:\n"
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		yaml += fmt.Sprintf("  %s: {kind: postgres, url: 'postgres://%[1]s.invalid/db', collections: [%s], %s}\n", name, strings.Join(listed[name], ", "), settings)
	}
	cfg, err := config.Parse([]byte(yaml), nil)
	r.must(err)
	r.stores = map[string]*store{}
	for _, d := range cfg.Destinations {
		options := adapters.Options{Exclude: d.Exclude}
		for _, c := range cfg.Collections() {
			if c.Destination == d.Name {
				options.Collections = append(options.Collections, adapters.Collection{Name: c.Name})
			} else {
				options.Exclude = append(options.Exclude, c.Name)
			}
		}
		r.stores[d.Name] = &store{Store: r.db.Open(options)}
	}
	r.engine = r.newWorker(cfg)
}

// newWorker returns an engine that remembers nothing, as another worker's would.
func (r *rig) newWorker(cfg *config.Config) *engine.Engine {
	e := &engine.Engine{Config: cfg, Casefile: r.file, Log: audit.New(r.file.Pool(), r.ring), Stores: r, Embedder: r.embedder}
	e.PlanInBatchesOf(3) // the end-to-end tests cover a manifest that fits in one batch
	return e
}

func (r *rig) Get(destination string) adapters.Store           { return r.stores[destination] }
func (r *rig) Acquire(context.Context, string) (func(), error) { return func() {}, nil }
func (r *rig) Throttle(context.Context, string, int) error     { return nil }

// store lets a test act in the middle of a step.
type store struct {
	*memory.Store
	hides    func(collection string) bool
	onDelete func(collection string)
	// losesReply makes the next rewrite fail after it has been made.
	losesReply bool
	triggers   bool
	scans      map[string]int
	// looks counts the scans that are not part of a search.
	looks atomic.Int64
	// large makes the catalog say that each table has a million rows.
	large bool
}

func (s *store) Catalog(ctx context.Context) ([]adapters.Listing, error) {
	catalog, err := s.Store.Catalog(ctx)
	for i := 0; s.large && i < len(catalog); i++ {
		catalog[i].Records = 1_000_000
	}
	return catalog, err
}

func (s *store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	if scan.Checkpoint == nil {
		s.looks.Add(1)
	} else if s.scans != nil {
		s.scans[collection]++
	}
	return s.Store.Scan(ctx, collection, scan)
}

func (s *store) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	if s.hides != nil && s.hides(collection) {
		return nil, nil
	}
	return s.Store.Read(ctx, collection, keys)
}

func (s *store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	results, err := s.Store.Delete(ctx, collection, keys, guard)
	if s.onDelete != nil {
		s.onDelete(collection)
	}
	return results, err
}

func (s *store) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	result, err := s.Store.Rewrite(ctx, collection, key, guard, change)
	if s.losesReply {
		s.losesReply, err = false, io.ErrUnexpectedEOF
	}
	return result, err
}

func (s *store) Schema(ctx context.Context) (adapters.Schema, error) {
	schema, err := s.Store.Schema(ctx)
	schema.Triggers = s.triggers
	return schema, err
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%v", err)
	}
}

// table reads a definition such as "posts id# user_id#!>users body meta{}". The first column is the key, as is
// one with a *. # is a number, {} JSON, ! not null, and >, >? and >> are foreign keys that restrict, set null and cascade.
func table(definition string) memory.Table {
	words := strings.Fields(definition)
	t := memory.Table{Name: words[0]}
	for i, word := range words[1:] {
		column, to, refers := strings.Cut(word, ">")
		c := memory.Column{Name: strings.TrimRight(column, "#!*{}"), Required: strings.Contains(column, "!")}
		if strings.Contains(column, "#") {
			c.Kind = adapters.Scalar
		} else if strings.Contains(column, "{}") {
			c.Kind = adapters.JSON
		}
		if t.Columns = append(t.Columns, c); i == 0 || strings.Contains(column, "*") {
			t.Key = append(t.Key, c.Name)
		}
		if refers {
			action := map[byte]adapters.OnDelete{'?': adapters.SetNull, '>': adapters.Cascade}[to[0]]
			t.ForeignKeys = append(t.ForeignKeys, adapters.ForeignKey{Fields: []string{c.Name}, To: strings.TrimLeft(to, "?>"), OnDelete: action})
		}
	}
	return t
}

func tables(definitions ...string) (all []memory.Table) {
	for _, definition := range definitions {
		all = append(all, table(definition))
	}
	return all
}

// row reads "id=1|body=Hello".
func row(text string) memory.Row {
	values := memory.Row{}
	for pair := range strings.SplitSeq(text, "|") {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return values
}

func (r *rig) put(name string, rows ...string) {
	r.t.Helper()
	for _, text := range rows {
		_, err := r.db.Put(name, row(text))
		r.must(err)
	}
}

// embed stores a row with the vector of a text.
func (r *rig) embed(name, values, text string) {
	r.t.Helper()
	_, err := r.db.Put(name, row(values), adapters.Vector{Name: "v", Values: embedder.Vector(text)})
	r.must(err)
}

func (r *rig) embeds(name, key, text string) {
	r.t.Helper()
	if vectors := r.db.Vectors(name, key); len(vectors) != 1 || !embed.Same(vectors[0].Values, embedder.Vector(text)) {
		r.t.Errorf("%s %s has %d vectors, and not that of %q", name, key, len(vectors), text)
	}
}

// holds checks all that a table has.
func (r *rig) holds(name string, rows ...string) {
	r.t.Helper()
	var got, want []string
	for _, key := range r.db.Keys(name) {
		got = append(got, fmt.Sprint(r.db.Get(name, key)))
	}
	for _, text := range rows {
		want = append(want, fmt.Sprint(row(text)))
	}
	r.same(name, got, want)
}

func (r *rig) same(what string, got, want []string) {
	r.t.Helper()
	if got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		r.t.Errorf("%s:\ngot  %s\nwant %s", what, strings.Join(got, "\n     "), strings.Join(want, "\n     "))
	}
}
