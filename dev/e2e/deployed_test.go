//go:build interop

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	goredis "github.com/redis/go-redis/v9"

	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/embed"
	"unrecall/internal/erasure"
)

func TestDeployedBehindPgBouncer(t *testing.T) {
	p := newTables(t, `CREATE TABLE notes (id int PRIMARY KEY, memory text REFERENCES memories, body text);
	INSERT INTO notes SELECT n, CASE WHEN n <= 3 THEN 'hers' ELSE 'his' END, repeat(CASE WHEN n <= 3 THEN 'Snow. ' ELSE 'Rain. ' END, 300) FROM generate_series(1, 6000) n`)
	p.remember("shared", "tobin", bothMet)
	p.env["APP_URL"] = testenv.PgBouncer(t, p.env["APP_URL"])
	p.configure(appWith("{name: public.notes, source: {field: memory, of: app/public.memories}}"))
	p.ok("doctor")
	p.tallies(p.erase(erasure.Erased, forIlsa("--mixed", "redact")...), "app verified 5/4/1")
	p.remembers("shared|tobin|" + bothMetRedacted)
	p.has("SELECT memory || count(*) FROM notes GROUP BY memory", "his5997")
}

func TestDeployedOnAStandby(t *testing.T) {
	r := newRig(t)
	primary, standby := testenv.PostgresPair(t, "CREATE TABLE memories (id text PRIMARY KEY, owner text, content text); INSERT INTO memories VALUES ('his', 'tobin', 'Tea.')")
	run := func(address, query string) (answer string) {
		conn, err := pgx.Connect(t.Context(), address)
		must(t, err)
		defer func() { must(t, conn.Close(t.Context())) }()
		must(t, conn.QueryRow(t.Context(), query).Scan(&answer))
		return answer
	}
	run(standby, "SELECT pg_wal_replay_pause()::text")
	run(primary, "INSERT INTO memories VALUES ('hers', 'ilsa', 'Coffee.') RETURNING id")

	r.env["APP_URL"] = standby
	r.configure(withNoWait + appWith())
	if res := r.starter("doctor"); res.code == 0 || !strings.Contains(res.stdout, "standby") {
		t.Errorf("doctor: %v", res)
	}
	status := r.erase(erasure.NeedsAttention, forIlsa()...)
	r.attends(status, "standby")

	r.env["APP_URL"] = primary
	r.configure(withNoWait + appWith())
	r.resumes(status.Case, erasure.Erased)
	testenv.Equal(t, "rows", run(primary, "SELECT string_agg(id, ' ') FROM memories"), "his")
}

func TestDeployedOnAValkeyClusterWithDatabases(t *testing.T) {
	const slots, size = 16384, 2
	var nodes []*goredis.Client
	for i := range size {
		bus := testenv.FreePort(t)
		node := testenv.Redis(t, filepath.Join(testenv.Extra(t, "valkey"), "valkey-server"),
			"--cluster-enabled", "yes", "--cluster-databases", "4", "--cluster-port", bus, "--cluster-announce-ip", "127.0.0.1")
		must(t, node.Do(t.Context(), "cluster", "set-config-epoch", i+1).Err())
		must(t, node.Do(t.Context(), "cluster", "addslotsrange", i*slots/size, (i+1)*slots/size-1).Err())
		for _, earlier := range nodes {
			must(t, earlier.Do(t.Context(), "cluster", "meet", "127.0.0.1", strings.TrimPrefix(node.Options().Addr, "127.0.0.1:"), bus).Err())
		}
		nodes = append(nodes, node)
	}
	eventually(t, "the cluster form", func() bool {
		return !slices.ContainsFunc(nodes, func(n *goredis.Client) bool {
			return !strings.Contains(n.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	})
	// A node takes only the keys of its own slots, so each is offered to all.
	each := func(db int, do func(*goredis.Conn)) {
		for _, node := range nodes {
			conn := node.Conn()
			must(t, conn.Select(t.Context(), db).Err())
			do(conn)
			must(t, conn.Close())
		}
	}
	keys := func(db int) (all []string) {
		each(db, func(conn *goredis.Conn) { all = append(all, conn.Keys(t.Context(), "*").Val()...) })
		return all
	}
	var his []string
	for n := range 20 {
		his = append(his, fmt.Sprint("memory:tobin:", n))
		for _, db := range []int{0, 2} {
			each(db, func(conn *goredis.Conn) {
				conn.Set(t.Context(), his[n], "Tea.", 0)
				conn.Set(t.Context(), fmt.Sprint("memory:ilsa:", n), "Coffee.", 0)
			})
		}
	}
	r := newRig(t).configure("limits: {approve_above: 1000}\n" + redisAt(nodes[0].Options().Addr+"/2"))
	r.tallies(r.erase(erasure.Erased, forIlsa()...), "kv verified 20/20/0")
	sameSet(t, "database 2", keys(2), his...)
	testenv.Equal(t, "keys in database 0", len(keys(0)), 40)
}

func TestDeployedWithRediSearch1(t *testing.T) {
	server := testenv.Redis(t, filepath.Join(testenv.Extra(t, "tools"), "redis-server"), "--loadmodule", filepath.Join(testenv.Extra(t, "redisearch"), "redisearch.so"))
	must(t, server.Do(t.Context(), "ft.create", "words", "schema", "text", "text").Err())
	must(t, server.Do(t.Context(), "ft.add", "words", "memory:ilsa:1", 1, "fields", "text", "Has lupus.").Err())
	must(t, server.Do(t.Context(), "ft.add", "words", "memory:tobin:1", 1, "fields", "text", "Likes tea.").Err())
	r := newRig(t).configure(redisAt(server.Options().Addr) + `    exclude: ["ft:*", "idx:*"]`)
	r.excepts(r.erase(erasure.ErasedWithExceptions, forIlsa()...), "unreached")
	sameSet(t, "keys", server.Keys(t.Context(), "memory:*").Val(), "memory:tobin:1")
	if found := fmt.Sprint(server.Do(t.Context(), "ft.search", "words", "lupus", "nocontent").Val()); !strings.Contains(found, "ilsa") {
		t.Errorf("the index has forgotten her by itself, so the exception is needless: %s", found)
	}
}

func TestDeployedWithGraphQLOff(t *testing.T) {
	rest, grpc := testenv.Weaviate(t, "DISABLE_GRAPHQL=true")
	call := func(method, path string, body any) int {
		data, err := json.Marshal(body)
		must(t, err)
		request, err := http.NewRequestWithContext(t.Context(), method, rest+"/v1"+path, strings.NewReader(string(data)))
		must(t, err)
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
		return response.StatusCode
	}
	ids := map[string]string{"ilsa": "00000000-0000-4000-8000-000000000001", "tobin": "00000000-0000-4000-8000-000000000002"}
	for owner, id := range ids {
		eventually(t, "Weaviate take an object", func() bool {
			return call("POST", "/objects", map[string]any{"class": "Memory", "id": id, "vector": embedder.Vector("Tea for " + owner),
				"properties": map[string]string{"owner": owner, "text": "Likes tea."}}) == http.StatusOK
		})
	}
	config := "destinations:\n  vectors:\n    kind: weaviate\n    url: " + rest + "\n    collections: [{name: Memory, owner: owner, vector: {of: text}}]\n"
	r := newRig(t).configure(config)
	if res := r.starter("doctor"); !strings.Contains(res.stdout, "GraphQL is off") {
		t.Errorf("doctor, without grpc: %v", res)
	}
	r.configure(config + "    grpc: " + grpc)
	status := r.erase(erasure.Erased, forIlsa()...)
	testenv.Equal(t, "searches by vector", r.receipt(status.Case).Destinations[0].Checks.VectorsRecalled, 1)
	testenv.Equal(t, "her object", call("GET", "/objects/Memory/"+ids["ilsa"], nil), http.StatusNotFound)
	testenv.Equal(t, "his object", call("GET", "/objects/Memory/"+ids["tobin"], nil), http.StatusOK)
}

func TestDeployedWithARealModel(t *testing.T) {
	p := newTables(t, "CREATE EXTENSION vector; ALTER TABLE memories ADD embedding vector(384); CREATE INDEX ON memories USING hnsw (embedding vector_cosine_ops)")
	p.env["EMBEDDER_URL"] = testenv.Model(t)
	model := embed.New(p.env["EMBEDDER_URL"], "all-MiniLM-L6-v2", "", 0)
	vector := func(text string) string {
		vectors, err := model.Embed(t.Context(), []string{text})
		must(t, err)
		literal, err := json.Marshal(vectors[0])
		must(t, err)
		return "'" + string(literal) + "'::vector"
	}
	p.remember("shared", "tobin", bothMet)
	for _, text := range p.column("SELECT content FROM memories") {
		p.exec("UPDATE memories SET embedding = "+vector(text)+" WHERE content = $1", text)
	}
	near := func(text string, within float64) string {
		return fmt.Sprintf("SELECT id FROM memories WHERE embedding <=> %s < %g", vector(text), within)
	}
	p.has(near(bothMet, 0.001), "shared")
	p.has(near("When should we phone her in the morning?", 0.6), "hers")

	p.configure("embedder: {url: \"${EMBEDDER_URL}\", model: all-MiniLM-L6-v2}\n" + `destinations:
  app: {kind: postgres, url: "${APP_URL}", collections: [{name: public.memories, owner: owner, vector: {name: embedding, of: content}}]}`)
	p.ok("doctor")
	status := p.erase(erasure.Erased, forIlsa("--mixed", "redact")...)
	p.remembers("shared|tobin|" + bothMetRedacted)
	p.has(near(bothMetRedacted, 0.001), "shared")
	p.has(near(bothMet, 0.001))
	p.has(near("When should we phone her in the morning?", 0.6))
	p.has(near("Likes short answers.", 0.001), "his")
	checks := p.receipt(status.Case).Destinations[0].Checks
	testenv.Equal(t, "vectors recalled and compared", []int{checks.VectorsRecalled, checks.VectorsCompared}, []int{1, 1})
}
