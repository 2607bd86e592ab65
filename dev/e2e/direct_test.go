package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/redis/go-redis/v9"

	"unrecall/dev/testenv"
)

// This file reaches the stores without Unrecall's adapters, so that a test does not take their word.

// vectorClass is a Weaviate class.
type vectorClass struct {
	t         *testing.T
	url, name string
}

type vectorObject struct {
	Class      string            `json:"class"`
	ID         string            `json:"id"`
	Tenant     string            `json:"tenant,omitempty"`
	Properties map[string]string `json:"properties"`
	Vector     []float32         `json:"vector"`
	Updated    int64             `json:"lastUpdateTimeUnix,omitempty"`
}

func newVectorClass(t *testing.T, tenants bool) *vectorClass {
	c := &vectorClass{t, testenv.Get(t, "WEAVIATE_URL"), "V" + testenv.Name()}
	c.call("POST", "/schema", json.RawMessage(fmt.Sprintf(`{"class": %q, "vectorIndexType": "flat", "multiTenancyConfig": {"enabled": %t}, "properties": [
		{"name": "owner", "dataType": ["text"], "indexSearchable": false, "indexFilterable": false},
		{"name": "content", "dataType": ["text"], "indexSearchable": false, "indexFilterable": false}]}`, c.name, tenants)), nil)
	t.Cleanup(func() { c.call("DELETE", "/schema/"+c.name, nil, nil) })
	return c
}

// destination is the class as the destination "vectors", to go under destinations in a config.
func (c *vectorClass) destination(address string) string {
	return fmt.Sprintf("  vectors: {kind: weaviate, %s, exclude: [\"*\"], collections: [{name: %s, owner: [owner], vector: {of: content}}]}\n", address, c.name)
}

func (c *vectorClass) call(method, path string, body, answer any) {
	c.t.Helper()
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body) // a failure shows as a refused request
	}
	request, err := http.NewRequestWithContext(context.Background(), method, c.url+"/v1"+path, bytes.NewReader(payload))
	must(c.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(c.t, err)
	data, err := io.ReadAll(response.Body)
	must(c.t, errors.Join(err, response.Body.Close()))
	if response.StatusCode >= 300 || bytes.Contains(data, []byte(`"errors":`)) {
		c.t.Fatalf("%s %s: %d %.500s", method, path, response.StatusCode, data)
	}
	if answer != nil {
		must(c.t, json.Unmarshal(data, answer))
	}
}

// add writes n objects, whose vectors are nearly the same.
func (c *vectorClass) add(n int, tenant, owner, content string) {
	c.t.Helper()
	objects := make([]vectorObject, n)
	for i := range objects {
		objects[i] = vectorObject{Class: c.name, ID: uuid.NewString(), Tenant: tenant,
			Properties: map[string]string{"owner": owner, "content": content}, Vector: []float32{1, float32(i) / 1e6}}
	}
	for batch := range slices.Chunk(objects, 2000) {
		c.call("POST", "/batch/objects", map[string]any{"objects": batch}, nil)
	}
}

// objects returns the first thousand, whole.
func (c *vectorClass) objects(tenant string) (all []string) {
	c.t.Helper()
	var page struct{ Objects []vectorObject }
	c.call("GET", "/objects?include=vector&limit=1000&class="+c.name+"&tenant="+tenant, nil, &page)
	for _, o := range page.Objects {
		all = append(all, fmt.Sprint(o))
	}
	return all
}

// graphSpace is a part of Neo4j. In its queries and config, # stands for a prefix of its own.
type graphSpace struct {
	t      *testing.T
	driver neo4j.DriverWithContext
	prefix string
}

func newGraphSpace(t *testing.T, labels ...string) *graphSpace {
	env := testenv.All(t)
	driver, err := neo4j.NewDriverWithContext(env["NEO4J_URL"], neo4j.BasicAuth(env["NEO4J_USER"], env["NEO4J_PASSWORD"], ""))
	must(t, err)
	g := &graphSpace{t, driver, "G" + testenv.Name()}
	t.Cleanup(func() {
		for _, label := range labels {
			g.cypher("MATCH (n:" + label + ") DETACH DELETE n")
		}
		must(t, driver.Close(context.Background()))
	})
	return g
}

// destination is the destination "graph" with these settings, to go under destinations in a config.
func (g *graphSpace) destination(settings string) string {
	return `  graph: {kind: neo4j, url: "${NEO4J_URL}", user: "${NEO4J_USER}", password: "${NEO4J_PASSWORD}", exclude: ["*"], ` +
		strings.ReplaceAll(settings, "#", g.prefix) + "}\n"
}

// cypher returns a line for each row, its values joined by spaces.
func (g *graphSpace) cypher(query string) (rows []string) {
	g.t.Helper()
	result, err := neo4j.ExecuteQuery(context.Background(), g.driver, strings.ReplaceAll(query, "#", g.prefix), nil, neo4j.EagerResultTransformer)
	must(g.t, err)
	for _, record := range result.Records {
		rows = append(rows, strings.TrimSpace(fmt.Sprintln(record.Values...)))
	}
	return rows
}

// ownRedis starts a Redis that the test may flush, or join to a cluster.
func (r *rig) ownRedis(args ...string) *redis.Client {
	port := testenv.FreePort(r.t)
	line := testenv.Tool("redis-server", append([]string{"--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", r.t.TempDir()}, args...)...)
	var log syncBuffer
	server := r.command(context.Background(), line[0], line[1:]...)
	server.Stdout = &log
	must(r.t, server.Start())
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port})
	r.t.Cleanup(func() {
		must(r.t, errors.Join(client.Close(), server.Process.Kill()))
		_ = server.Wait() // it was killed
	})
	eventually(r.t, "Redis start", func() bool { return strings.Contains(log.String(), "Ready to accept connections") })
	return client
}

// cacheOn is a Redis as the destination "cache", to go under destinations in a config.
func cacheOn(server *redis.Client, collections ...string) string {
	return fmt.Sprintf("  cache: {kind: redis, url: \"redis://%s\", collections: [%s]}\n", server.Options().Addr, strings.Join(collections, ", "))
}

// everyRow returns each row of each table in a database, as text.
func everyRow(t *testing.T, conn *pgx.Conn) (all []string) {
	t.Helper()
	texts := func(query string) []string {
		rows, _ := conn.Query(t.Context(), query)
		values, err := pgx.CollectRows(rows, pgx.RowTo[string])
		must(t, err)
		return values
	}
	for _, table := range texts("SELECT relid::regclass::text FROM pg_stat_user_tables") {
		all = append(all, texts("SELECT t::text FROM "+table+" t")...)
	}
	return all
}

// contents returns every record of the sample app, by destination.
func (s *sample) contents() map[string][]string {
	s.t.Helper()
	ctx, names := s.t.Context(), s.app.Names
	conn, err := pgx.Connect(ctx, names.PostgresURL)
	must(s.t, err)
	options, err := redis.ParseURL(names.RedisURL)
	must(s.t, err)
	cache, graph := redis.NewClient(options), newGraphSpace(s.t)
	defer func() { must(s.t, errors.Join(conn.Close(ctx), cache.Close())) }()

	nodes := fmt.Sprintf("MATCH (n:%s|%s|%s)", names.Customer, names.Contact, names.Memory)
	all := map[string][]string{
		"app":     everyRow(s.t, conn),
		"vectors": (&vectorClass{s.t, s.env["WEAVIATE_URL"], names.Class}).objects(""),
		"graph":   graph.cypher(nodes + " RETURN properties(n) AS v UNION ALL " + nodes + "-->(m) RETURN [coalesce(n.id, n.memoryId), m.id] AS v"),
	}
	keys, err := cache.Keys(ctx, names.CachePrefix+"*").Result()
	must(s.t, err)
	for _, key := range keys {
		all["cache"] = append(all["cache"], fmt.Sprint(key, " ", cache.HGetAll(ctx, key).Val()))
	}
	return all
}
