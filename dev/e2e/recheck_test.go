package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"unrecall/dev/embedder"
	"unrecall/dev/sampleapp"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// backup is a copy of the sample app's lasting stores, taken and put back with their own clients.
type backup struct {
	*sample
	graph        neo4j.DriverWithContext
	dump         string
	objects      []weaviateObject
	nodes, edges []*neo4j.Record
}

type weaviateObject struct {
	Class      string            `json:"class"`
	ID         string            `json:"id"`
	Properties map[string]string `json:"properties"`
	Vector     []float32         `json:"vector"`
}

func takeBackup(s *sample) *backup {
	graph, err := neo4j.NewDriverWithContext(s.env["NEO4J_URL"], neo4j.BasicAuth(s.env["NEO4J_USER"], s.env["NEO4J_PASSWORD"], ""))
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, graph.Close(context.Background())) })
	b := &backup{sample: s, graph: graph, dump: filepath.Join(s.t.TempDir(), "app.sql")}
	b.tool("pg_dump", "--clean", "--file", b.dump, s.app.Names.PostgresURL)
	b.objects = b.readObjects()
	b.nodes = b.cypher("MATCH (n:%s) RETURN elementId(n), labels(n)[0], properties(n)", nil)
	b.edges = b.cypher("MATCH (n:%s)-[e]->(m) RETURN elementId(n), type(e), elementId(m)", nil)
	return b
}

func (b *backup) tool(name string, args ...string) string {
	b.t.Helper()
	line := testenv.Tool(name, args...)
	res := b.run("", line[0], line[1:]...)
	if res.code != 0 {
		b.t.Fatalf("%s: %v", name, res)
	}
	return res.stdout
}

// cypher runs a query in which %s stands for any of the app's labels.
func (b *backup) cypher(query string, parameters map[string]any) []*neo4j.Record {
	b.t.Helper()
	n := b.app.Names
	query = strings.ReplaceAll(query, "%s", n.Customer+"|"+n.Contact+"|"+n.Memory)
	result, err := neo4j.ExecuteQuery(b.t.Context(), b.graph, query, parameters, neo4j.EagerResultTransformer)
	must(b.t, err)
	return result.Records
}

func (b *backup) weaviate(method, path string, body any) []byte {
	b.t.Helper()
	text, err := json.Marshal(body)
	must(b.t, err)
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.env["WEAVIATE_URL"]+path, bytes.NewReader(text))
	must(b.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(b.t, err)
	defer func() { must(b.t, response.Body.Close()) }()
	answer, err := io.ReadAll(response.Body)
	if must(b.t, err); response.StatusCode != http.StatusOK {
		b.t.Fatalf("Weaviate answered %s", answer)
	}
	return answer
}

func (b *backup) readObjects() []weaviateObject {
	var list struct{ Objects []weaviateObject }
	must(b.t, json.Unmarshal(b.weaviate("GET", "/v1/objects?include=vector&limit=1000&class="+b.app.Names.Class, nil), &list))
	return list.Objects
}

func (b *backup) restore() {
	b.tool("psql", "--quiet", "--file", b.dump, b.app.Names.PostgresURL)
	b.weaviate("POST", "/v1/batch/objects", map[string]any{"objects": b.objects})
	// The graph is built again, and its nodes get other ids.
	b.cypher("MATCH (n:%s) DETACH DELETE n", nil)
	ids := map[any]any{}
	for _, n := range slices.Backward(b.nodes) {
		ids[n.Values[0]] = b.cypher(fmt.Sprintf("CREATE (n:%s) SET n = $p RETURN elementId(n)", n.Values[1]), map[string]any{"p": n.Values[2]})[0].Values[0]
	}
	for _, e := range b.edges {
		b.cypher(fmt.Sprintf("MATCH (a), (z) WHERE elementId(a) = $a AND elementId(z) = $z CREATE (a)-[:%s]->(z)", e.Values[1]),
			map[string]any{"a": ids[e.Values[0]], "z": ids[e.Values[2]]})
	}
}

// contents is all that the three stores hold, in an order that does not depend on their ids.
func (b *backup) contents() string {
	lines := strings.Split(b.tool("psql", "-At", b.app.Names.PostgresURL,
		"-c", "TABLE customers", "-c", "TABLE memories", "-c", "TABLE messages"), "\n")
	for _, o := range b.readObjects() {
		lines = append(lines, fmt.Sprint(o.ID, o.Properties, slices.Equal(o.Vector, embedder.Vector(o.Properties["content"]))))
	}
	for _, r := range b.cypher("MATCH (n:%s) OPTIONAL MATCH (n)-[e]->(m) RETURN properties(n), type(e), m.name", nil) {
		lines = append(lines, fmt.Sprint(r.Values...))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

type rechecked struct {
	erasure.Recheck
	Case  string
	State erasure.State
}

func (r *rig) recheck(want erasure.State, code int, args ...string) rechecked {
	r.t.Helper()
	res := r.starter(append([]string{"recheck", "--json"}, args...)...)
	got := decode[rechecked](r.t, res)
	if got.State != want || res.code != code {
		r.t.Fatalf("recheck: want %s and exit %d, got %v\n%s", want, code, res, r.starter("items", got.Case).stdout)
	}
	return got
}

func TestARecheckRepairsARestore(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	s.configure(s.config)
	b := takeBackup(s)
	first := s.erase(erasure.AwaitingReview, "--id", sampleapp.Acme).Case
	s.review(first, "redact", "--all", "mixed")
	s.wait(erasure.Erased, first)
	erased := b.contents()
	if strings.Contains(erased, "Acme") || !strings.Contains(erased, "[removed] and Beta Inc") || strings.Contains(erased, "false") {
		t.Fatalf("after the erasure:\n%s", erased)
	}
	if quiet := s.recheck(erasure.NothingFound, 0); quiet.Rechecked != 1 || quiet.Searched == 0 {
		t.Fatalf("the recheck looked at nothing: %+v", quiet)
	}

	b.restore()
	if !strings.Contains(s.recall(sampleapp.Beta, "Who renewed?"), "Acme Corp") { // which refills the cache too
		t.Fatal("the restore did not bring Acme back")
	}
	repair := s.recheck(erasure.Erased, 0)
	if got := b.contents(); got != erased {
		t.Errorf("after the repair:\n%s\nafter the erasure:\n%s", got, erased)
	}
	if got := s.recall(sampleapp.Beta, "Who renewed?"); strings.Contains(got, "Acme") {
		t.Errorf("the cache still recalls: %s", got)
	}
	if was, is := s.receipt(first), s.receipt(repair.Case); is.RecheckOf != first || is.Subject != was.Subject {
		t.Errorf("the repair's receipt does not lead to the first: %+v", is)
	}
	if found := decode[[]erasure.Status](t, s.ok("status", "--email", "Billing@Acme.example", "--json")); len(found) != 2 {
		t.Errorf("the e-mail finds %d cases, want the erasure and its repair", len(found))
	}
	if found := decode[[]erasure.Status](t, s.ok("status", "--id", sampleapp.Beta, "--json")); len(found) != 0 {
		t.Errorf("another customer's id finds %d cases", len(found))
	}
	if log := decode[struct{ Entries int }](t, s.ok("check", "--log", "--json")); log.Entries != 4 {
		t.Errorf("the log has %d entries, want two receipts and two rechecks", log.Entries)
	}
	kept := b.tool("pg_dump", s.env["CASEFILE_URL"]) + s.log.String() + s.temporal("workflow", "show", "-w", repair.ID, "-o", "json", "--no-json-shorthand-payloads=false")
	for _, term := range []string{"Acme", "acme", "Santos", sampleapp.Acme} {
		if strings.Contains(kept, term) {
			t.Errorf("%q is in the casefile, the log or the recheck's history", term)
		}
	}
}

const notesConfig = `
directory: {destination: app, query: "SELECT id, name FROM people"}
destinations:
  app:
    kind: postgres
    url: ${NOTES_URL}
    collections:
      - {name: people, layer: content, owner: [id]}
      - {name: notes, layer: content, owner: [owner]}
`

// notesRig is a rig on one small database, with Ilsa as the subject and Tobin beside her.
type notesRig struct {
	*rig
	db *pgx.Conn
}

func newNotesRig(t *testing.T, notes string) *notesRig {
	r := &notesRig{rig: newRig(t)}
	r.env["NOTES_URL"], r.db = testenv.Postgres(t, `CREATE TABLE people (id text PRIMARY KEY, name text);
		CREATE TABLE notes (n int PRIMARY KEY, owner text, body text);
		INSERT INTO people VALUES ('u7', 'Ilsa Varnhagen'), ('u8', 'Tobin Okwuosa');
		INSERT INTO notes VALUES (1, 'u7', 'Likes tea in the morning.'), (2, 'u8', 'Likes coffee at night.')`+notes)
	return r
}

func (r *notesRig) sql(statements string) {
	r.t.Helper()
	_, err := r.db.Exec(r.t.Context(), statements)
	must(r.t, err)
}

func (r *notesRig) expectNotes(want string) {
	r.t.Helper()
	var got string
	must(r.t, r.db.QueryRow(r.t.Context(), "SELECT string_agg(n || ' ' || body, ' ' ORDER BY n) FROM notes").Scan(&got))
	if got != want {
		r.t.Fatalf("the notes are: %s\nwant:          %s", got, want)
	}
}

func TestARecheckSendsWhatIsNewToReviewAndRespectsKeep(t *testing.T) {
	t.Parallel()
	r := newNotesRig(t, "")
	r.configure(notesConfig)
	first := r.erase(erasure.Erased, "--id", "u7").Case

	// Her first note is back, a late write has landed, and a new customer has her name.
	r.sql(`INSERT INTO people VALUES ('u9', 'Ilsa Varnhagen');
		INSERT INTO notes VALUES (1, 'u7', 'Likes tea in the morning.'), (3, 'u7', 'Moved to the coast.'), (4, 'u9', 'Likes cocoa.')`)
	repair := r.recheck(erasure.AwaitingReview, 3, first).Case
	r.expectNotes("2 Likes coffee at night. 3 Moved to the coast. 4 Likes cocoa.")
	if again := r.recheck(erasure.AwaitingReview, 3); again.Case != repair {
		t.Errorf("a second recheck opened %s beside %s", again.Case, repair)
	}
	pending := r.items(repair, "--pending")
	if len(pending) != 2 {
		t.Fatalf("want the late write and the namesake to wait: %+v", pending)
	}
	for _, item := range pending {
		r.review(repair, map[string]string{"people": "keep", "notes": "delete"}[item.Collection], item.ID)
	}
	r.wait(erasure.Erased, repair)
	r.expectNotes("2 Likes coffee at night. 4 Likes cocoa.")
	if quiet := r.recheck(erasure.NothingFound, 0); len(quiet.Returned) != 0 {
		t.Errorf("the kept namesake was flagged again: %+v", quiet)
	}

	r.sql("ALTER TABLE notes RENAME TO moved")
	if blind := r.recheck(erasure.Incomplete, 4); len(blind.Failed) != 1 || len(blind.Unsearched) != 1 {
		t.Errorf("want the unread table reported: %+v", blind)
	}
}

func TestARecheckThatCannotRecoverTheNameDoesNotClaimARedaction(t *testing.T) {
	t.Parallel()
	const mention = "Varnhagen came by today. The roof is mended."
	r := newNotesRig(t, ", (3, 'u8', '"+mention+"')")
	r.configure(notesConfig)
	first := r.erase(erasure.AwaitingReview, "--id", "u7").Case
	r.review(first, "redact", "--all", "uncertain")
	r.wait(erasure.Erased, first)

	r.sql("UPDATE notes SET body = '" + mention + "' WHERE n = 3")
	repair := r.recheck(erasure.AwaitingReview, 3).Case
	if pending := r.items(repair, "--pending"); len(pending) != 1 || !strings.Contains(pending[0].Refusal, "no longer known") {
		t.Fatalf("want the note to wait, with why: %+v", pending)
	}
}

func TestAScheduleRechecksByItself(t *testing.T) {
	t.Parallel()
	r := newNotesRig(t, "")
	r.configure(notesConfig)
	r.erase(erasure.Erased, "--id", "u7")
	if res := r.starter("recheck", "--every", "1s"); res.code != 2 {
		t.Errorf("an interval of a second: %v", res)
	}
	r.ok("recheck", "--every", "12h")
	name := decode[struct{ Schedule string }](t, r.ok("recheck", "--every", "24h", "--json")).Schedule
	t.Cleanup(func() { r.ok("recheck", "--every", "0") })
	eventually(t, "the changed interval", func() bool {
		return strings.Contains(r.temporal("schedule", "describe", "-s", name, "-o", "json"), `"86400s"`)
	})

	r.sql("INSERT INTO notes VALUES (1, 'u7', 'Likes tea in the morning.')")
	r.temporal("schedule", "trigger", "-s", name)
	var all []erasure.Status
	eventually(t, "a repair", func() bool {
		all = decode[[]erasure.Status](t, r.ok("status", "--json"))
		return len(all) == 2
	})
	r.wait(erasure.Erased, all[0].Case)
	r.expectNotes("2 Likes coffee at night.")
}

func TestARecheckReviewsWhatDerivesFromAnErasedKey(t *testing.T) {
	t.Parallel()
	r := newNotesRig(t, "; CREATE TABLE chunks (n int PRIMARY KEY, note int, body text); INSERT INTO chunks VALUES (1, 2, 'coffee at night')")
	r.configure(notesConfig + "      - {name: chunks, layer: embedding, source: {field: note, of: notes}}\n")
	r.erase(erasure.Erased, "--id", "u7")
	r.sql("INSERT INTO chunks VALUES (2, 1, 'tea in the morning')")
	repair := r.recheck(erasure.AwaitingReview, 3).Case
	r.review(repair, "delete", "--all", "uncertain")
	r.wait(erasure.Erased, repair)
	var left string
	must(t, r.db.QueryRow(t.Context(), "SELECT string_agg(body, ',') FROM chunks").Scan(&left))
	if left != "coffee at night" {
		t.Errorf("the chunks left: %s", left)
	}
}

func TestARecheckKeepsNothingOfHersWithoutADecisionOnIt(t *testing.T) {
	t.Parallel()
	r := newNotesRig(t, "; CREATE TABLE chunks (n int PRIMARY KEY, note int, owner text, body text); INSERT INTO chunks VALUES (1, 2, 'u8', 'coffee')")
	r.configure(notesConfig + "      - {name: chunks, layer: embedding, owner: [owner], source: {field: note, of: notes}}\n")
	r.erase(erasure.Erased, "--id", "u7")
	r.sql("INSERT INTO notes VALUES (3, 'u7', 'Moved to the coast.'); INSERT INTO chunks VALUES (2, 3, 'u7', 'the coast')")
	repair := r.recheck(erasure.AwaitingReview, 3).Case

	r.refuses("its owner tag matches", "review", repair, "--decision", "keep", "--all", "uncertain")
	r.review(repair, "keep", r.waitingAre(repair, "3 uncertain")["3"].ID)
	r.wait(erasure.AwaitingReview, repair)
	r.recheck(erasure.AwaitingReview, 3) // which makes it search again
	r.waitingAre(repair, "2 uncertain")
}

func TestARecheckReviewsANamesakesNode(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	b := takeBackup(s)
	label := s.app.Names.Contact
	s.configure(`destinations: {graph: {kind: neo4j, url: "${NEO4J_URL}", user: neo4j, password: "${NEO4J_PASSWORD}", exclude: ["*"],
  collections: [{name: ` + label + `, layer: node, shared: true}]}}`)
	create := "CREATE (:" + label + " {name: 'Ilsa Varnhagen'})"
	b.cypher(create, nil)
	s.erase(erasure.Erased, "--name", "Ilsa Varnhagen")
	b.cypher(create, nil)
	s.recheck(erasure.AwaitingReview, 3)
	if len(b.cypher("MATCH (n:%s {name: 'Ilsa Varnhagen'}) RETURN n", nil)) != 1 {
		t.Error("the new customer's node went unreviewed")
	}
}
