package e2e

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	bolt "github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// keptMemory has a vector of doubles that no float32 holds exactly, as an app gets them from JSON.
type keptMemory struct {
	owner, text string
	vector      []float64
}

func newKeptMemory(owner, text string) keptMemory {
	m, random := keptMemory{owner: owner, text: text}, rand.New(rand.NewPCG(uint64(len(text)), 3))
	for range 64 {
		m.vector = append(m.vector, random.Float64()-0.5)
	}
	return m
}

// forms returns the start of the vector as doubles and as singles.
func (m keptMemory) forms() []string {
	var wide, narrow []byte
	for _, v := range m.vector[:4] {
		wide, _ = binary.Append(wide, binary.LittleEndian, v)
		narrow, _ = binary.Append(narrow, binary.LittleEndian, float32(v))
	}
	return []string{string(wide), string(narrow)}
}

func sendJSON(t *testing.T, method, url string, body any) (answer struct{ ID string }) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(presetJSON(body)))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		t.Fatalf("%s %s: %s", method, url, text)
	}
	_ = json.Unmarshal(text, &answer) // only some answers have an id
	return answer
}

// uncompacted has, for each store that no client can clear, a function that starts one in a directory with these memories.
var uncompacted = map[string]func(t *testing.T, dir string, memories ...keptMemory) (destination string){
	"weaviate": func(t *testing.T, dir string, memories ...keptMemory) string {
		rest, grpc := testenv.Weaviate(t, "PERSISTENCE_DATA_PATH="+dir)
		for _, m := range memories {
			sendJSON(t, "POST", rest+"/v1/objects", map[string]any{"class": "Memory", "vector": m.vector, "properties": map[string]any{"owner": m.owner, "text": m.text}})
		}
		return fmt.Sprintf("url: %q, grpc: %q", rest, grpc)
	},
	"neo4j": func(t *testing.T, dir string, memories ...keptMemory) string {
		address := testenv.Neo4j(t, dir)
		driver, err := bolt.NewDriverWithContext(address, bolt.NoAuth())
		must(t, err)
		defer driver.Close(t.Context())
		for _, m := range memories {
			_, err := bolt.ExecuteQuery(t.Context(), driver, "CREATE (:Memory {owner: $owner, text: $text, embedding: $vector})",
				map[string]any{"owner": m.owner, "text": m.text, "vector": m.vector}, bolt.EagerResultTransformer)
			must(t, err)
		}
		return fmt.Sprintf("url: %q", address)
	},
	"chroma": func(t *testing.T, dir string, memories ...keptMemory) string {
		address := testenv.Chroma(t, dir)
		collections := address + "/api/v2/tenants/default_tenant/databases/default_database/collections"
		c := sendJSON(t, "POST", collections, map[string]any{"name": "Memory", "metadata": map[string]any{"hnsw:space": "cosine", "hnsw:sync_threshold": 2, "hnsw:batch_size": 2}})
		for i, m := range memories {
			sendJSON(t, "POST", collections+"/"+c.ID+"/add", map[string]any{"ids": []string{fmt.Sprint(i)}, "documents": []string{m.text},
				"embeddings": [][]float64{m.vector}, "metadatas": []any{map[string]any{"owner": m.owner}}})
		}
		return fmt.Sprintf("url: %q", address)
	},
}

func TestAPurgeFindsWhatRemainsInStoresThatItCannotCompact(t *testing.T) {
	t.Parallel()
	// Her one long sentence lies across two of Neo4j's blocks.
	hers, his := newKeptMemory("ilsa", strings.Repeat("So. ", 20)+herSecret), newKeptMemory("tobin", hisSecret)
	for kind, files := range map[string][]string{
		"weaviate": nil, // it names its files by the time
		"neo4j":    {"neostore.transaction.db.0", "neostore.propertystore.db.strings", "neostore.propertystore.db.arrays"},
		"chroma":   {"chroma.sqlite3", "data_level0.bin"}, // which has the vector, normalized
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r, dir, owner := newRig(t), t.TempDir(), map[bool]string{true: "metadata.owner", false: "owner"}[kind == "chroma"]
			r.configure(fmt.Sprintf("destinations:\n  app: {kind: %s, %s, data_dir: %q, collections: [{name: Memory, owner: %s}]}\n",
				kind, uncompacted[kind](t, dir, hers, his), dir, owner)).erase(erasure.Erased, forIlsa()...)
			eventually(t, "the store write its files", func() bool { return kind != "neo4j" || len(filesWith(t, dir, hers.forms()[0])) > 1 })
			r.onDisk(true, dir, "diagnosed with lupus", hisSecret)

			res := r.starter("purge", "app")
			for _, raw := range append(hers.forms(), "diagnosed with lupus") {
				files = slices.Concat(files, filesWith(t, dir, raw))
			}
			for _, file := range files {
				if res.code != 4 || !strings.Contains(res.stdout, "remains") || !strings.Contains(res.stdout, filepath.Base(file)) {
					t.Errorf("want it to remain in %s, got %v", file, res)
				}
			}
		})
	}
}

func TestAPurgeResumesAfterACrashAndLeavesATableThatIsInUse(t *testing.T) {
	t.Parallel()
	address, dir := testenv.OwnPostgres(t, fmt.Sprintf(`CREATE TABLE a (id int PRIMARY KEY, owner text, content text); CREATE TABLE b (LIKE a INCLUDING ALL);
		INSERT INTO a VALUES (1, 'ilsa', '%s'), (2, 'tobin', '%s'); INSERT INTO b TABLE a`, herSecret, hisSecret))
	r := newRig(t).configure(fmt.Sprintf("destinations:\n  app: {kind: postgres, url: %q, data_dir: %q, collections: [{name: a, owner: owner}, {name: b, owner: owner}]}\n", address, dir))
	r.erase(erasure.Erased, forIlsa()...)
	app, err := pgx.Connect(t.Context(), address)
	must(t, err)
	one := func(query string) (text string) {
		must(t, app.QueryRow(t.Context(), query).Scan(&text))
		return text
	}
	_, err = app.Exec(t.Context(), "BEGIN; LOCK b IN ACCESS SHARE MODE")
	must(t, err)

	first := r.command(t.Context(), "starter", "purge", "app")
	must(t, first.Start())
	eventually(t, "the purge reach the second table", func() bool {
		one("SELECT pg_stat_clear_snapshot()::text")
		return one("SELECT count(*)::text FROM pg_stat_activity WHERE query LIKE '%filenode(' || 'b'::regclass::oid || ')%'") != "0"
	})
	r.killWorker()
	const fileOfA = "SELECT pg_relation_filenode('a')::text"
	file := one(fileOfA)
	testenv.Equal(t, "locks that are waited for", one("SELECT count(*)::text FROM pg_locks WHERE NOT granted"), "0")
	r.startWorker()
	if problems := r.purge("app remains", "app"); !strings.Contains(problems, "b was in use") { // it joins the purge that is under way
		t.Error(problems)
	}
	_ = first.Wait() // it exits 4 too
	_, err = app.Exec(t.Context(), "COMMIT")
	must(t, err)
	testenv.Equal(t, "the file of the table that was done before the crash", one(fileOfA), file)
	r.purge("app clean", "app")
	r.onDisk(false, dir, herSecret)
	r.onDisk(true, dir, hisSecret)
}
