package neo4j

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	bolt "github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/dev/testenv"
)

// graph is a test's direct line to Neo4j. In its queries and collection names, # stands for a
// name that no other test uses. Every node that a test makes has the label #, or is cleaned up by it.
type graph struct {
	t      testing.TB
	driver bolt.DriverWithContext
	name   string
}

func options(t testing.TB) adapters.Options {
	env := testenv.All(t)
	return adapters.Options{URL: env["NEO4J_URL"], User: env["NEO4J_USER"], Password: env["NEO4J_PASSWORD"]}
}

func newGraph(t testing.TB) *graph {
	o := options(t)
	driver, err := bolt.NewDriverWithContext(o.URL, bolt.BasicAuth(o.User, o.Password, ""))
	must(t, err)
	g := &graph{t, driver, testenv.Name()}
	t.Cleanup(func() {
		g.run("MATCH (n) WHERE $name IN labels(n) DETACH DELETE n", params{"name": g.name})
		must(t, driver.Close(context.Background()))
	})
	return g
}

func (g *graph) own(s string) string { return strings.ReplaceAll(s, "#", g.name) }

func (g *graph) run(query string, args params) [][]any {
	g.t.Helper()
	result, err := bolt.ExecuteQuery(context.Background(), g.driver, g.own(query), args, bolt.EagerResultTransformer)
	must(g.t, err)
	var rows [][]any
	for _, record := range result.Records {
		rows = append(rows, record.Values)
	}
	return rows
}

func (g *graph) one(query string) any {
	g.t.Helper()
	return g.run(query, nil)[0][0]
}

// keys runs a query that returns one list of nodes or relationships.
func (g *graph) keys(query string, args params) (keys []string) {
	g.t.Helper()
	for _, e := range g.run(query, args)[0][0].([]any) {
		keys = append(keys, e.(bolt.Entity).GetElementId())
	}
	return keys
}

// open lists collections by name. A name in square brackets is a relationship type.
func (g *graph) open(exclude []string, names ...string) *Store {
	o := options(g.t)
	for _, name := range names {
		c := adapters.Collection{Name: g.own(name), Edges: name[0] == '['}
		if c.Edges && name != adapters.AllEdges {
			c.Name = strings.Trim(c.Name, "[]")
		}
		o.Collections = append(o.Collections, c)
	}
	for _, name := range exclude {
		o.Exclude = append(o.Exclude, g.own(name))
	}
	return open(g.t, o)
}

func open(t testing.TB, o adapters.Options) *Store {
	t.Helper()
	s, err := Open(o)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

var must, equal, scan = testenv.Must, testenv.Equal, adaptertest.Collect

func accept(*adapters.Record) bool { return true }

func wantFault(t *testing.T, err error, code adapters.Code, secret string) {
	t.Helper()
	if f, ok := errors.AsType[*adapters.Fault](err); !ok || f.Code != code || strings.Contains(f.Hint, secret) {
		t.Errorf("got %v (%v), want a %s fault that does not quote %q", err, errors.Unwrap(err), code, secret)
	}
}

func TestConformance(t *testing.T) {
	t.Run("Nodes", func(t *testing.T) { adaptertest.Run(t, harness(false, "CREATE (x:#)", "(x:#)")) })
	t.Run("Edges", func(t *testing.T) { adaptertest.Run(t, harness(true, "CREATE (:#)-[x:#T]->(:#)", "()-[x:#T]->()")) })
}

func harness(edges bool, create, match string) adaptertest.Harness {
	return adaptertest.Harness{
		Vector: "embedding",
		Lacks:  []adaptertest.Feature{adaptertest.Schema},
		Down: func(t *testing.T, address, password string) (adapters.Store, string) {
			s, err := Open(adapters.Options{URL: "bolt://" + address, User: "neo4j", Password: password, Collections: []adapters.Collection{{Name: "A", Edges: edges}}})
			must(t, err)
			return s, "A"
		},
		New: func(t *testing.T) adaptertest.Fixture {
			g, o := newGraph(t), options(t)
			name := g.name
			if edges {
				name += "T"
			}
			o.Collections = []adapters.Collection{{Name: name, Edges: edges, Owner: []string{"owner"}, Vectors: []string{"embedding"}}}
			s, err := Open(o)
			must(t, err)
			s.pageSize = 1100 // so that the suite's large collection takes several
			return adaptertest.Fixture{
				Store: s, Collection: name,
				Count: func() int { return int(g.one("MATCH " + match + " RETURN count(x)").(int64)) },
				Put: func(rows []adaptertest.Row) []string {
					var list []params
					for _, row := range rows {
						list = append(list, params{"owner": row.Owner, "text": row.Text, "embedding": row.Vector})
						if row.Note != "" {
							list[len(list)-1]["note"] = row.Note
						}
					}
					return g.keys("UNWIND $rows AS row "+create+" SET x = row RETURN collect(x)", params{"rows": list})
				},
				Get: func(key string) (row adaptertest.Row, exists bool) {
					found := g.run("MATCH "+match+" WHERE elementId(x) = $key RETURN x.owner, x.text, coalesce(x.note, ''), x.embedding", params{"key": key})
					if len(found) == 0 {
						return row, false
					}
					row.Owner, row.Text, row.Note = found[0][0].(string), found[0][1].(string), found[0][2].(string)
					for _, f := range found[0][3].([]any) {
						row.Vector = append(row.Vector, float32(f.(float64)))
					}
					return row, true
				},
			}
		},
	}
}

func TestOpenRefusesBadOptions(t *testing.T) {
	for name, o := range map[string]adapters.Options{
		"no url":       {},
		"scheme":       {URL: "http://127.0.0.1:1"},
		"unparsable":   {URL: "bolt://u:hunter2%zz@127.0.0.1:1"},
		"credentials":  {URL: "bolt://u:hunter2@127.0.0.1:1"},
		"listed twice": {URL: "bolt://127.0.0.1:1", Collections: []adapters.Collection{{Name: "A"}, {Name: "A", Edges: true}}},
	} {
		if _, err := Open(o); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPasswordAndNamedDatabase(t *testing.T) {
	g := newGraph(t)
	g.run("CREATE (:#)", nil)
	o := options(t)
	o.Collections, o.Database = []adapters.Collection{{Name: g.name}}, "neo4j"
	equal(t, "records", len(scan(t, open(t, o), g.name, adapters.Scan{})), 1)

	o.Database = "elsewhere"
	_, err := open(t, o).Split(t.Context(), g.name, 1)
	wantFault(t, err, adapters.Missing, o.Password)

	// A user of its own, since wrong passwords lock an account for everybody.
	o.Database, o.User, o.Password = "", g.name, "hunter2hunter2"
	_, err = open(t, o).Split(t.Context(), g.name, 1)
	wantFault(t, err, adapters.Denied, o.Password)
}

func TestTLSIsVerified(t *testing.T) {
	g, o := newGraph(t), options(t)
	g.run("CREATE (:#)", nil)
	issuer := httptest.NewTLSServer(nil) // for its certificate
	issuer.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: issuer.TLS.Certificates, MinVersion: tls.VersionTLS12})
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go relay(listener, strings.TrimPrefix(o.URL, "bolt://"))

	o.Collections, o.URL = []adapters.Collection{{Name: g.name}}, "bolt+s://"+listener.Addr().String()
	_, err = open(t, o).Split(t.Context(), g.name, 1)
	wantFault(t, err, adapters.Unreachable, o.Password)
	if err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %v, want the certificate blamed", err)
	}

	o.URL, o.TLS = "bolt://"+listener.Addr().String(), &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	o.TLS.RootCAs.AddCert(issuer.Certificate())
	equal(t, "records", len(scan(t, open(t, o), g.name, adapters.Scan{})), 1)
}

func relay(listener net.Listener, address string) {
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	for {
		front, err := listener.Accept()
		if err != nil {
			return
		}
		back, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
		if err != nil {
			return
		}
		go pour(front, back)
		go pour(back, front)
	}
}
