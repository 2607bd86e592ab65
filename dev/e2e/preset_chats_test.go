package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// These have just the columns that the presets read; `make interop` has the apps make their own.
const webUITables = `
	CREATE TABLE "user" (id text PRIMARY KEY, name text, email text);
	CREATE TABLE auth (id text PRIMARY KEY, email text);
	CREATE TABLE chat (id text PRIMARY KEY, user_id text, title text, chat json, share_id text, archived boolean);
	CREATE TABLE memory (id text PRIMARY KEY, user_id text, content text);
	CREATE TABLE file (id text PRIMARY KEY, user_id text, path text);
	CREATE TABLE channel (id text PRIMARY KEY, user_id text, name text, created_at bigint);
	CREATE TABLE message (id text PRIMARY KEY, user_id text, channel_id text, content text, created_at bigint);
	CREATE TABLE knowledge (id text PRIMARY KEY, user_id text, name text, created_at bigint);
	CREATE TABLE access_grant (id text PRIMARY KEY, resource_id text, principal_id text, created_at bigint);
	CREATE TABLE tool (id text PRIMARY KEY, user_id text, content text);`

func TestOpenWebUIKeepsWhatSheSharedAndLosesTheRest(t *testing.T) {
	t.Parallel()
	her, him := presetID(1), presetID(2)
	a := newApp(t, webUITables+strings.NewReplacer("HER", her, "HIM", him).Replace(`
		INSERT INTO "user" VALUES ('HER', 'Ilsa Varnhagen', 'ilsa@v.example'), ('HIM', 'Tobin Marsh', 'tobin@m.example');
		INSERT INTO auth SELECT id, email FROM "user";
		INSERT INTO chat VALUES ('chat-one', 'HER', 'lupus', '{"text": "I have lupus. Tobin Marsh bought a kayak."}');
		INSERT INTO memory VALUES ('hers', 'HER', 'User has lupus'), ('his', 'HIM', 'User rows');
		INSERT INTO file VALUES ('hers', 'HER', 'a.txt'), ('his', 'HIM', 'b.txt');
		INSERT INTO channel VALUES ('general', 'HER', 'general', 1);
		INSERT INTO message VALUES ('1', 'HIM', 'general', 'Standup moves to ten.', 2);
		INSERT INTO knowledge VALUES ('handbook', 'HER', 'handbook', 1), ('private', 'HER', 'diagnoses', 1);
		INSERT INTO access_grant VALUES ('1', 'handbook', '*', 2);
		INSERT INTO tool VALUES ('clock', 'HER', 'now')`))
	a.upload("a.txt", "lupus")
	a.upload("b.txt", "oars")
	_, err := a.db.Exec(t.Context(), "UPDATE file SET path = $1 || path", a.uploads+string(filepath.Separator))
	must(t, err)
	a.env["CHROMA_URL"] = testenv.Chroma(t, t.TempDir())
	for id, memory := range map[string][2]string{her: {"hers", "User has lupus"}, him: {"his", "User rows"}} {
		var c struct{ ID string }
		a.chroma("POST", "", map[string]any{"name": "user-memory-" + id}, &c)
		a.chroma("POST", "/"+c.ID+"/add", map[string]any{"ids": memory[:1], "documents": memory[1:], "embeddings": [][]float32{embedder.Vector(memory[1])}}, new(any))
	}
	model := httptest.NewServer(embedder.Handler())
	defer model.Close()
	a.env["EMBEDDER_URL"] = model.URL
	a.init("--embedder-model", "m")

	a.excepts(a.eraseAndReview("anonymize channel general", "anonymize knowledge handbook", "anonymize tool clock", "redact chat chat-one"))
	a.changed("- user "+her, "- auth "+her, "- memory hers", "- file hers", "- file a.txt", "- knowledge private",
		"~ channel (general,deleted-user,general,1)", "~ knowledge (handbook,deleted-user,handbook,1)", "~ tool (clock,deleted-user,now)",
		`~ chat (chat-one,deleted-user,"","{""text"": ""Tobin Marsh bought a kayak.""}",,)`)
	var left []struct{ Name string }
	if a.chroma("GET", "", nil, &left); fmt.Sprint(left) != "[{user-memory-"+him+"}]" {
		t.Errorf("Chroma has %v", left)
	}
}

// chroma calls the server at CHROMA_URL, below its default database's collections.
func (r *rig) chroma(method, path string, body, answer any) {
	r.t.Helper()
	address := r.env["CHROMA_URL"] + "/api/v2/tenants/default_tenant/databases/default_database/collections" + path
	request, err := http.NewRequestWithContext(r.t.Context(), method, address, strings.NewReader(presetJSON(body)))
	must(r.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(r.t, err)
	defer func() { must(r.t, response.Body.Close()) }()
	must(r.t, json.NewDecoder(response.Body).Decode(answer))
}

func TestHisToolResultLosesHerAndKeepsItsCall(t *testing.T) {
	t.Parallel()
	for name, ties := range map[string]string{
		"in the session's id": "",
		"in the app's table":  "CREATE TABLE chats (id int PRIMARY KEY, user_id int, thread text); INSERT INTO chats VALUES (1, 42, 'user_42'), (2, 7, 'user_7')",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newApp(t, twoUsers+`
				CREATE TABLE agent_sessions (session_id text PRIMARY KEY);
				CREATE TABLE agent_messages (id int PRIMARY KEY, session_id text NOT NULL REFERENCES agent_sessions ON DELETE CASCADE, message_data text NOT NULL);
				INSERT INTO agent_sessions VALUES ('user_42'), ('user_7');
				INSERT INTO agent_messages VALUES (1, 'user_42', '{"role":"user","content":"I have lupus."}'),
					(2, 'user_7', '{"type":"function_call","call_id":"c1"}'),
					(3, 'user_7', '{"type":"function_call_output","call_id":"c1","output":"Ilsa Varnhagen has an oven."}');`+ties)
			a.init()
			a.excepts(a.eraseAndReview("redact agent_messages 3"))
			want := []string{"- users 42", "- agent_sessions user_42", "- agent_messages 1",
				`~ agent_messages (3,user_7,"{""type"":""function_call_output"",""call_id"":""c1"",""output"":""""}")`}
			if ties != "" {
				want = append(want, "- chats 1")
			}
			a.changed(want...)
		})
	}
}

func TestChainlitsOfficialDataLayer(t *testing.T) {
	t.Parallel()
	a := newApp(t, `
		CREATE TABLE "User" (id text PRIMARY KEY, identifier text);
		CREATE TABLE "Thread" (id text PRIMARY KEY, "userId" text REFERENCES "User" ON DELETE SET NULL);
		CREATE TABLE "Step" (id text PRIMARY KEY, "threadId" text REFERENCES "Thread", "parentId" text, input text, output text, "showInput" text, "createdAt" timestamp);
		CREATE TABLE "Feedback" (id text PRIMARY KEY, "stepId" text REFERENCES "Step" ON DELETE SET NULL, comment text);
		INSERT INTO "User" VALUES ('u1', 'ilsa@v.example'), ('u2', 'tobin@m.example');
		INSERT INTO "Thread" VALUES ('t1', 'u1'), ('t2', 'u2');
		INSERT INTO "Step" (id, "threadId", output) VALUES ('s1', 't1', 'I have lupus.'), ('s2', 't2', 'Which kayak?');
		INSERT INTO "Feedback" VALUES ('f1', 's1', 'good'), ('f2', 's2', 'good')`)
	a.init()
	a.excepts(a.eraseAndReview())
	a.changed("- User u1", "- Thread t1", "- Step s1", "- Feedback f1")
}

func TestAVectorThatTheAppPadsWithZerosIsMadeAgain(t *testing.T) {
	t.Parallel()
	padded := func(text string) []float32 { return append(embedder.Vector(text), 0, 0, 0) }
	p := newTables(t, fmt.Sprintf("CREATE EXTENSION vector; CREATE TABLE chunks (id int PRIMARY KEY, owner text, text text, v vector(%d))", len(padded(bothMet))))
	p.exec("INSERT INTO chunks VALUES (1, 'tobin', $1, $2::text::vector)", bothMet, presetJSON(padded(bothMet)))
	p.configure(withEmbedder + appWith("{name: chunks, owner: owner, vector: {column: v, of: text}}")).ok("doctor")
	p.erase(erasure.Erased, forIlsa("--mixed", "redact")...)
	p.has("SELECT (v <=> '"+presetJSON(padded(bothMetRedacted))+"' < 0.001)::text FROM chunks", "true")
}

func TestOpenWebUIsOlderSharedChatGoesWithTheOriginal(t *testing.T) {
	t.Parallel()
	her, him := presetID(1), presetID(2)
	a := newApp(t, webUITables+strings.NewReplacer("HER", her, "HIM", him).Replace(`
		INSERT INTO "user" VALUES ('HER', 'Ilsa Varnhagen', 'ilsa@v.example'), ('HIM', 'Tobin Marsh', 'tobin@m.example');
		INSERT INTO chat VALUES ('one', 'HER', 'a', '{"text": "Lupus."}'), ('copy', 'shared-one', 'a', '{"text": "Lupus."}'),
			('two', 'HIM', 'b', '{"text": "Oars."}'), ('his-copy', 'shared-two', 'b', '{"text": "Oars."}')`))
	a.init()
	a.excepts(a.eraseAndReview())
	a.changed("- user "+her, "- chat one", "- chat copy")
}

func TestAFileThatNoDestinationHasIsAskedForAndExcepted(t *testing.T) {
	t.Parallel()
	a := newApp(t, `
		CREATE TABLE users (id text PRIMARY KEY, identifier text);
		CREATE TABLE threads (id text PRIMARY KEY, "userId" text);
		CREATE TABLE steps (id text PRIMARY KEY, "threadId" text, "parentId" text, input text, output text, "showInput" text, "createdAt" timestamp);
		CREATE TABLE elements (id text PRIMARY KEY, "threadId" text, "objectKey" text);
		INSERT INTO users VALUES ('u1', 'ilsa@v.example'), ('u2', 'tobin@m.example');
		INSERT INTO threads VALUES ('t1', 'u1'), ('t2', 'u2');
		INSERT INTO elements VALUES ('e1', 't1', 'scans/one.pdf'), ('e2', 't2', 'scans/two.pdf')`)
	if said := a.ok("init", "--weaviate=", "--neo4j=", "--redis=").stdout; !strings.Contains(said, "Give --files") {
		t.Errorf("init said: %s", said)
	}
	must(t, os.Remove(a.env["UNRECALL_CONFIG"]))
	a.init()
	a.excepts(a.eraseAndReview(), "file_outside")
	a.changed("- users u1", "- threads t1", "- elements e1")
}
