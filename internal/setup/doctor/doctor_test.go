package doctor_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"

	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/setup/doctor"
	"unrecall/internal/stores"
)

const private = "Ilsa keeps bees"

func database(t *testing.T) string {
	vector, _ := json.Marshal(embedder.Vector(private))
	address, _ := testenv.Postgres(t, fmt.Sprintf(`
		CREATE EXTENSION vector;
		CREATE TABLE customers (id text PRIMARY KEY, name text);
		CREATE TABLE memories (id int PRIMARY KEY, meta jsonb, title text, content text);
		CREATE TABLE vectors (id int PRIMARY KEY, memory_id int REFERENCES memories ON DELETE CASCADE, v vector);
		INSERT INTO customers VALUES ('ilsa', 'Ilsa');
		INSERT INTO memories VALUES (1, '{"user_id": "ilsa"}', 'hobbies', '%s');
		INSERT INTO vectors VALUES (7, 1, '%s')`, private, vector))
	return address
}

const sound = `
casefile: {url: 'postgres://casefile.invalid/db'}
embedder: {url: '${EMBEDDER}', model: m}
directory: {destination: app, query: 'SELECT id, name FROM customers'}
destinations:
  app:
    kind: postgres
    url: ${URL}
    collections:
      - {name: customers, owner: id}
      - {name: memories, owner: meta.user_id}
      - {name: vectors, layer: embedding, source: {field: memory_id, of: memories}, vector: {column: v, of: content}}
`

// examine returns the checks that are not ok, a line each, and then all of them.
func examine(t *testing.T, text, address string) (problems, all string) {
	t.Helper()
	server := httptest.NewServer(embedder.Handler())
	defer server.Close()
	env := testenv.All(t)
	env["URL"], env["EMBEDDER"] = address, server.URL
	cfg, err := config.Parse([]byte(text), func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	set, err := stores.Open(cfg)
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	for _, c := range doctor.Examine(t.Context(), cfg, set) {
		line := fmt.Sprintf("%s %s/%s: %s; %s @%d\n", c.Level, c.Part, c.Collection, c.Text, c.Fix, c.Line)
		if all += line; c.Level != doctor.OK {
			problems += line
		}
	}
	if strings.Contains(strings.ToLower(all), "ilsa") {
		t.Errorf("a check quotes a record:\n%s", all)
	}
	return problems, all
}

func TestFindsEachMistake(t *testing.T) {
	address := database(t)
	if problems, all := examine(t, sound, address); problems != "" || !strings.Contains(all, "the embedder gives the stored vector") {
		t.Fatalf("a sound config:\n%s", all)
	}
	for name, c := range map[string]struct{ old, new, want string }{
		"table":          {"name: customers", "name: customer", "blocks app/customer:"},
		"owner column":   {"owner: id", "owner: uid", "blocks app/customers: public.customers has no field uid; correct `owner`; its fields are id, name"},
		"owner path":     {"meta.user_id", "meta.userId", "warning app/memories: no sampled record has a value at meta.userId"},
		"source column":  {"field: memory_id", "field: memory", "blocks app/vectors: public.vectors has no field memory"},
		"wrong link":     {"field: memory_id", "field: id", "warning app/vectors: no sampled record's source is in app/memories"},
		"cascade":        {"source: {field: memory_id, of: memories},", "", "warning app/memories: a delete cascades to public.vectors"},
		"other text":     {"of: content", "of: title", "blocks app/vectors: the embedder does not give the stored vectors"},
		"no such text":   {"of: content", "of: body", "warning app/vectors: a record can be deleted but not redacted"},
		"no embedder":    {"embedder:", "#", "warning app/vectors: has vectors and there is no embedder"},
		"twin":           {"owner: id", "owner: id, twins: {field: hash, of: name}", "warning app/customers: has no field hash"},
		"unmapped":       {"- {name: customers", "#", "warning app/public.customers: is not mapped (table)"},
		"directory":      {"FROM customers", "FROM nowhere", "blocks directory/"},
		"directory id":   {"SELECT id,", "SELECT", "blocks directory/: the query gives no id column"},
		"directory name": {"id, name", "id, name AS title", "warning directory/: the column title is not read"},
		"absent preset":  {"destinations:", "destinations:\n  other: {kind: postgres, url: '${URL}', preset: langgraph}", "blocks other/: none of the listed collections exists"},
		"wrong password": {"url: ${URL}", "url: ${URL}\n    password: wrong", "blocks app/:"},
		"cache": {"destinations:", "destinations:\n  c: {kind: redis, url: '${REDIS_URL}', exclude: '*', collections: {name: '" + testenv.Name() + ":*', layer: cache}}",
			"a cache can paraphrase"},
		"contacts": {"destinations:", "destinations:\n  g: {kind: neo4j, url: '${NEO4J_URL}', user: '${NEO4J_USER}', password: '${NEO4J_PASSWORD}', contacts_via: WORKS_TA}",
			"no relationship has the type WORKS_TA"},
	} {
		t.Run(name, func(t *testing.T) {
			if problems, _ := examine(t, strings.Replace(sound, c.old, c.new, 1), address); !strings.Contains(problems, c.want) {
				t.Errorf("want %q in:\n%s", c.want, problems)
			}
		})
	}
}

func TestComparesTheConfigWithTheValues(t *testing.T) {
	address, _ := testenv.Postgres(t, `
		CREATE TABLE users (id int PRIMARY KEY, email text, name text);
		CREATE TABLE teams (id int PRIMARY KEY);
		CREATE TABLE tickets (id int PRIMARY KEY, team_id int, requester_id int REFERENCES users, assignee_id int, meta jsonb);
		CREATE TABLE replies (id int PRIMARY KEY, ticket_id int);
		CREATE TABLE hooks (id int PRIMARY KEY, owner_type text, owner_id int);
		CREATE TABLE invoices (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, total int);
		INSERT INTO users VALUES (0, 'nobody@example.invalid', 'Deleted user'), (1, 'ilsa@v.example', 'Ilsa Varnhagen');
		INSERT INTO teams VALUES (1); INSERT INTO tickets VALUES (1, 1, 1, 1, '{"approved_by": 1}'); INSERT INTO replies VALUES (1, 1);
		INSERT INTO hooks VALUES (1, 'User', 1), (2, 'Team', 1); INSERT INTO invoices VALUES (1, 1, 900)`)
	const sound = `casefile: {url: 'postgres://casefile.invalid/db'}
destinations:
  app:
    kind: postgres
    url: ${URL}
    ghost: 0
    collections:
      - {name: users, owner: id}
      - {name: teams, shared: true}
      - {name: tickets, owner: requester_id, refers: [assignee_id, meta.approved_by]}
      - {name: replies, source: {field: ticket_id, of: tickets}}
      - {name: hooks, owner: {field: owner_id, where: {owner_type: User}}}
      - {name: invoices, owner: user_id, retain: {fields: total, ground: tax law}}`
	if problems, _ := examine(t, sound, address); problems != "" {
		t.Fatalf("a sound config:\n%s", problems)
	}
	for _, c := range []struct{ old, new, want string }{
		{"assignee_id, ", "", "warning app/tickets: assignee_id holds ids of app/users, and is not mapped"},
		{", meta.approved_by", "", "warning app/tickets: meta.approved_by holds ids of app/users"},
		{"users, owner: id", "users", "warning app/users: looks like a table of people"},
		{"requester_id, refers: [assignee_id", "assignee_id, refers: [requester_id", "the owner assignee_id is named as a reference is"},
		{"owner: requester_id", "owner: [requester_id, team_id]", "the owner team_id holds keys of app/teams"},
		{", source: {field: ticket_id, of: tickets}", "", "warning app/replies: ticket_id holds keys of app/tickets"},
		{", where: {owner_type: User}", "", "warning app/hooks: owner_id stands beside owner_type"},
		{"owner_type: User", "owner_type: user", "warning app/hooks: owner_id holds ids of app/users"},
		{"owner_type: User", "kind: User", "blocks app/hooks: public.hooks has no field kind; correct `where`; its fields are id, owner_type, owner_id @12"},
		{"fields: total", "fields: totl", "blocks app/invoices: public.invoices has no field totl"},
		{"[assignee_id", "[assignee", "blocks app/tickets: public.tickets has no field assignee"},
		{"[assignee_id", "[{field: assignee_id, details: phone}", "blocks app/tickets: public.tickets has no field phone; correct `details`"},
		{"users, owner: id", "users, owner: id, identity: {email: mail}", "has no field mail; correct `identity`; its fields are id, email, name @8"},
		{"of: tickets}", "of: tickets}, joins: {field: team, of: teams}", "blocks app/replies: public.replies has no field team; correct `joins.field`"},
		{"of: tickets}", "of: tickets}, notes_on: {field: ticket_id, of: tickets, key: nr}", "blocks app/replies: public.tickets has no field nr"},
		{"ghost: 0", "ghost: 1", "blocks app/: the ghost is the id of what looks like a real person in app/users"},
		{"ghost: 0", "ghost: 5", "blocks app/: user_id of invoices would refuse the ghost, since its foreign key finds no such row in users; add a row for a deleted user, and give its id as the destination's `ghost` @6"},
		{"ghost: 0", "ghost: gone", "blocks app/: owner_id of hooks would refuse the ghost, which is not a number"},
		{"ghost: 0", "", "warning app/invoices: user_id cannot be null and there is no ghost"},
	} {
		if problems, _ := examine(t, strings.Replace(sound, c.old, c.new, 1), address); !strings.Contains(problems, c.want) {
			t.Errorf("want %q in:\n%s", c.want, problems)
		}
	}
}

func TestWarnsOfEachFieldThatWouldNeedAGhost(t *testing.T) {
	address, _ := testenv.Postgres(t, `
		CREATE TABLE kunden (id int PRIMARY KEY, name text, email text);
		CREATE TABLE teams (id int PRIMARY KEY, founder int NOT NULL REFERENCES kunden);
		CREATE TABLE cards (id int PRIMARY KEY, buyer int NOT NULL REFERENCES kunden, user_id int REFERENCES kunden);
		CREATE TABLE boards (id int PRIMARY KEY, user_id int NOT NULL REFERENCES kunden);
		CREATE TABLE pins (id int PRIMARY KEY, user_id int NOT NULL REFERENCES kunden, board_id int REFERENCES boards);
		INSERT INTO kunden VALUES (1, 'Ilsa Varnhagen', 'ilsa@v.example'), (9, 'Gelöschter Nutzer', NULL);
		INSERT INTO teams VALUES (1, 1); INSERT INTO cards VALUES (1, 1, 1); INSERT INTO boards VALUES (1, 1); INSERT INTO pins VALUES (1, 1, 1)`)
	const text = `casefile: {url: 'postgres://casefile.invalid/db'}
destinations:
  app:
    kind: postgres
    url: ${URL}
    collections:
      - {name: kunden, owner: id}
      - {name: teams, shared: true, refers: {field: founder, as: reference}}
      - {name: cards, owner: buyer, refers: {field: user_id, as: party}}
      - {name: boards, owner: user_id}
      - {name: pins, owner: user_id}`
	problems, _ := examine(t, text, address)
	for field, want := range map[string]bool{"teams: founder": true, "cards: buyer": true, "boards: user_id": true, "cards: user_id": false, "pins: user_id": false} {
		if strings.Contains(problems, field+" cannot be null") != want {
			t.Errorf("a warning for %s is wanted: %t\n%s", field, want, problems)
		}
	}
	if problems, _ := examine(t, text+"\n    ghost: 9", address); problems != "" {
		t.Errorf("with a ghost:\n%s", problems)
	}
}

func TestASourceThatSeveralCustomersWriteInNeedsAConversation(t *testing.T) {
	address, _ := testenv.Postgres(t, `
		CREATE TABLE threads (id int PRIMARY KEY, user_id text); CREATE TABLE messages (id int PRIMARY KEY, thread_id int, user_id text, body text);
		CREATE TABLE summaries (id int PRIMARY KEY, thread_id int, body text); CREATE TABLE steps (id int PRIMARY KEY, message_id int, body text);
		INSERT INTO threads VALUES (1, 'a'); INSERT INTO messages VALUES (1, 1, 'a', 'I keep bees.'), (2, 1, 'b', 'Bees sound fun.');
		INSERT INTO summaries VALUES (1, 1, 'They spoke of bees.'); INSERT INTO steps VALUES (1, 1, 'Looked up bees.')`)
	const text = `casefile: {url: 'postgres://casefile.invalid/db'}
destinations:
  app:
    kind: postgres
    url: ${URL}
    collections:
      - {name: threads, owner: user_id}
      - {name: messages, owner: user_id, source: {field: thread_id, of: threads}%[1]s}
      - {name: summaries, source: {field: thread_id, of: threads}%[1]s}
      - {name: steps, source: {field: message_id, of: messages}}`
	problems, _ := examine(t, fmt.Sprintf(text, ""), address)
	if !strings.Contains(problems, "app/messages: several customers share") || !strings.Contains(problems, "app/summaries: several customers share") || strings.Contains(problems, "app/steps") {
		t.Errorf("want warnings of messages and summaries alone:\n%s", problems)
	}
	if problems, _ := examine(t, fmt.Sprintf(text, ", conversation: thread_id"), address); problems != "" {
		t.Errorf("with conversations:\n%s", problems)
	}
}

func TestPrintsTheGrantsNeeded(t *testing.T) {
	role := testenv.Name()
	_, admin := testenv.Postgres(t, "CREATE ROLE "+role+" LOGIN PASSWORD 'p'")
	t.Run("as the role", func(t *testing.T) {
		u, _ := url.Parse(database(t))
		if check := doctor.Casefile(t.Context(), u.String(), withKey("")); check.Level != doctor.OK {
			t.Errorf("as the owner: %+v", check)
		}
		u.User = url.UserPassword(role, "p")
		if problems, _ := examine(t, sound, u.String()); !strings.Contains(problems, "GRANT SELECT, UPDATE, DELETE ON public.memories TO "+role) {
			t.Error(problems)
		}
		if check := doctor.Casefile(t.Context(), u.String(), withKey("")); check.Level != doctor.Blocks || !strings.Contains(check.Fix, "CREATE ON SCHEMA public TO "+role) {
			t.Errorf("%+v", check)
		}
		u.Path = "absent"
		if check := doctor.Casefile(t.Context(), u.String(), withKey("")); check.Level != doctor.Blocks || !strings.Contains(check.Text, "does not exist") {
			t.Errorf("%+v", check)
		}
	})
	if _, err := admin.Exec(t.Context(), "DROP ROLE "+role); err != nil {
		t.Error(err)
	}
}

func withKey(key string) func(string) string {
	return func(name string) string { return map[string]string{"UNRECALL_KEY": key}[name] }
}

func TestCasefileSealedUnderAnotherKey(t *testing.T) {
	address, _ := testenv.Postgres(t, "SELECT")
	right := withKey(testenv.Get(t, "UNRECALL_KEY"))
	ring, _ := keyring.FromEnv(right)
	file, err := casefile.Open(address, ring)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	if check := doctor.Casefile(t.Context(), address, right); check.Level != doctor.OK {
		t.Errorf("with the right key: %+v", check)
	}
	wrong := withKey(base64.StdEncoding.EncodeToString(keyring.NewKey()))
	if check := doctor.Casefile(t.Context(), address, wrong); check.Level != doctor.Blocks {
		t.Errorf("with another key: %+v", check)
	}
}

func TestKey(t *testing.T) {
	for key, want := range map[string]doctor.Level{testenv.Get(t, "UNRECALL_KEY"): doctor.OK, "": doctor.Blocks, "short": doctor.Blocks} {
		if check := doctor.Key(withKey(key)); check.Level != want {
			t.Errorf("a key of %d characters: %+v", len(key), check)
		}
	}
}

func TestTemporal(t *testing.T) {
	for namespace, want := range map[string]doctor.Level{"default": doctor.Warning, testenv.Name(): doctor.Blocks} {
		c, err := client.NewLazyClient(client.Options{HostPort: testenv.Get(t, "TEMPORAL_ADDRESS"), Namespace: namespace})
		if err != nil {
			t.Fatal(err)
		}
		if check := doctor.Temporal(t.Context(), c, testenv.Name()); check.Level != want {
			t.Errorf("%s: %+v", namespace, check)
		}
		c.Close()
	}
}

func TestAPatternIsCheckedByItsMembers(t *testing.T) {
	address, _ := testenv.Postgres(t, `CREATE TABLE chat_u1 (id int PRIMARY KEY, body text); INSERT INTO chat_u1 VALUES (1, 'a');
		CREATE TABLE chat_u2 (LIKE chat_u1 INCLUDING ALL); INSERT INTO chat_u2 VALUES (1, 'b')`)
	const text = `
casefile: {url: 'postgres://casefile.invalid/db'}
destinations:
  app: {kind: postgres, url: '${URL}', collections: [{name: 'chat_*', owner: %s}]}`
	problems, all := examine(t, fmt.Sprintf(text, `{field: $collection, pattern: '^chat_(.+)$'}`), address)
	if problems != "" || !strings.Contains(all, "2 with their owner (2 distinct)") {
		t.Errorf("got:\n%s", all)
	}
	if problems, _ := examine(t, fmt.Sprintf(text, "user_id"), address); !strings.Contains(problems, "blocks app/chat_*") {
		t.Errorf("an owner that no member has gave:\n%s", problems)
	}
}
