package survey_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"unrecall/dev/testenv"
)

var comments = regexp.MustCompile(`(?m)#.*$|postgres/|public\.`)

// expectEntries checks what a draft says of some tables, each as its name and its keys on one line.
func expectEntries(t *testing.T, schema string, want ...string) {
	t.Helper()
	address, _ := testenv.Postgres(t, schema)
	text, _ := draft(t, "postgres", address)
	flat := strings.Join(strings.Fields(comments.ReplaceAllString(text, "")), " ") + " - name:"
	missing := slices.DeleteFunc(slices.Clone(want), func(entry string) bool { return strings.Contains(flat, "- name: "+entry+" - name:") })
	if len(missing) > 0 {
		t.Errorf("no entries\n %s\nin: %s", strings.Join(missing, "\n "), strings.ReplaceAll(flat, "- name:", "\n"))
	}
}

func TestEndUsersComeBeforeStaffAndATenantIsNobody(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE clinics (id int PRIMARY KEY, name text, email text);
		CREATE TABLE users (id int PRIMARY KEY, clinic_id int REFERENCES clinics, email text);
		CREATE TABLE patients (id int PRIMARY KEY, last_name text, email text, guardian_id int REFERENCES patients);
		CREATE TABLE emergency_contacts (id int PRIMARY KEY, patient_id int REFERENCES patients, name text, email text);
		CREATE TABLE appointments (id int PRIMARY KEY, clinic_id int, user_id int REFERENCES users, patient_id int REFERENCES patients, reason text);
		CREATE TABLE rooms (id int PRIMARY KEY, clinic_id int, user_id int REFERENCES users, name text);
		CREATE TABLE letters (id int PRIMARY KEY, sender_id int REFERENCES users, recipient_id int REFERENCES users, body text);
		CREATE TABLE notizen (id int PRIMARY KEY, kunde int REFERENCES patients, text text);
		CREATE TABLE fees (id int PRIMARY KEY, patient_id int, invoice_number text, amount int, tax_id text, name text);
		INSERT INTO clinics VALUES (1, 'north', 'desk@north.example'); INSERT INTO users VALUES (1, 1, 'runa@north.example');
		INSERT INTO patients VALUES (1, 'Varnhagen', 'ilsa@v.example'); INSERT INTO emergency_contacts VALUES (1, 1, 'Tobin Marsh', 'tobin@m.example');
		INSERT INTO appointments VALUES (1, 1, 1, 1); INSERT INTO rooms VALUES (1, 1, 1)`,
		"clinics shared: true", "patients owner: [id] identity: {name: last_name, email: email} refers: [{field: guardian_id, of: patients, as: reference}]",
		"emergency_contacts owner: [{field: patient_id, of: patients}] refers: [{field: email, as: about}]",
		"appointments owner: [{field: patient_id, of: patients}] refers: [{field: user_id, of: users, as: reference}]",
		"rooms shared: true refers: [{field: user_id, of: users, as: reference}]",
		"letters owner: [{field: sender_id, of: users}] refers: [{field: recipient_id, of: users, as: party}]",
		"notizen shared: true refers: [{field: kunde, of: patients, as: reference, details: [text]}]",
		"fees owner: [{field: patient_id, of: patients}] retain: {fields: [invoice_number, amount], ground: tax and accounting law}")
}

func TestValuesShowWhatNamesDoNot(t *testing.T) {
	expectEntries(t, `
		CREATE FUNCTION u(int) RETURNS text LANGUAGE sql AS 'SELECT md5($1::text)::uuid::text';
		CREATE TABLE users (id text PRIMARY KEY, email text); INSERT INTO users SELECT u(n), n || '@v.example' FROM generate_series(1, 1500) n;
		CREATE TABLE jobs (id text PRIMARY KEY, input jsonb); INSERT INTO jobs VALUES (u(2001), jsonb_build_object('sys', jsonb_build_object('user', u(1400))));
		CREATE TABLE outputs (id int PRIMARY KEY, origin text); INSERT INTO outputs VALUES (1, u(2001));
		CREATE TABLE sightings (id int PRIMARY KEY, who text, place text); INSERT INTO sightings VALUES (1, u(1499));
		CREATE TABLE imports (id int PRIMARY KEY, customer_id int); INSERT INTO imports VALUES (1, 7);
		CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE a.mem (id int PRIMARY KEY, user_id text); CREATE TABLE b.mem (LIKE a.mem INCLUDING ALL)`,
		"jobs owner: [input.sys.user]", "outputs source: {field: origin, of: jobs}", "sightings shared: true refers: [{field: who, as: reference, details: [place]}]", "imports", `"*.mem" owner: [user_id]`)
}

func TestARowWithTwoLikelyParentsIsLeftToReview(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE users (id int PRIMARY KEY, email text);
		CREATE TABLE boats (id int PRIMARY KEY, user_id int REFERENCES users, name text);
		CREATE TABLE trips (id int PRIMARY KEY, user_id int REFERENCES users, name text);
		CREATE TABLE rentals (id int PRIMARY KEY, boat_id int REFERENCES boats, trip_id int REFERENCES trips, remarks text);
		CREATE TABLE trip_legs (id int PRIMARY KEY, boat_id int REFERENCES boats, trip_id int REFERENCES trips, remarks text)`,
		"rentals shared: true", "trip_legs source: {field: trip_id, of: trips}")
}

func TestPeopleUnderAnotherName(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE users (id int PRIMARY KEY, email text); INSERT INTO users VALUES (1, 'c@v.example'), (2, 'd@v.example');
		CREATE TABLE parents (id int PRIMARY KEY, last_name text, email text); INSERT INTO parents VALUES (1, 'A', 'a@v.example'), (2, 'B', 'b@v.example');
		CREATE TABLE forms (id int PRIMARY KEY, parent_id int REFERENCES parents, answer text); INSERT INTO forms VALUES (1, 2);
		CREATE TABLE outings (id int PRIMARY KEY, attendee_ids int[], place text); INSERT INTO outings VALUES (1, '{1,2}');
		CREATE TABLE hits (id int PRIMARY KEY, visitor int, page text); INSERT INTO hits VALUES (1, 2);
		CREATE TABLE grants (id int PRIMARY KEY, user_id int, client_id int, scope text); INSERT INTO grants VALUES (1, 1, 2);
		CREATE TABLE kv (k text PRIMARY KEY, v text); INSERT INTO kv VALUES ('user:2:theme'), ('team:2:theme')`,
		"forms owner: [{field: parent_id, of: parents}]", "outings shared: true refers: [{field: attendee_ids, of: parents, as: party}]",
		"hits shared: true refers: [{field: visitor, of: parents, as: reference}]", "grants owner: [{field: user_id, of: users}]",
		`kv owner: [{field: k, pattern: '(?:^|[\W_])user:([A-Za-z0-9]+)', of: users}]`)
}

func TestAnIndexsOwnCopyAndServedFilesGoWithTheirRows(t *testing.T) {
	dir := t.TempDir()
	path, uploads := filepath.Join(dir, "app.db"), filepath.Join(dir, "uploads")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer func() { must(t, db.Close()) }()
	_, err = db.ExecContext(t.Context(), `
		CREATE TABLE users (id integer PRIMARY KEY, email text); INSERT INTO users VALUES (1, 'a@v.example'), (2, 'b@v.example');
		CREATE TABLE essays (id integer PRIMARY KEY, user_id int, title text, body text, scan text, seen_at text);
		INSERT INTO essays VALUES (1, 2, 'One', 'On rivers', '/static/uploads/a.txt', 'https://x.example/b.txt'), (2, 1, 'Two', 'On hills', '/static/uploads/b.txt', NULL);
		CREATE VIRTUAL TABLE lookup USING fts5(words); INSERT INTO lookup (rowid, words) SELECT id, title || ' ' || body FROM essays;
		CREATE VIRTUAL TABLE shuffled USING fts5(words); INSERT INTO shuffled SELECT body FROM essays ORDER BY id DESC`)
	must(t, err)
	must(t, os.Mkdir(uploads, 0o700))
	for _, name := range []string{"a.txt", "b.txt"} {
		must(t, os.WriteFile(filepath.Join(uploads, name), []byte("text"), 0o600))
	}
	text, cfg := draft(t, "sqlite", path, "files", "file://"+uploads)
	essays, files := cfg.Collection("sqlite", "essays"), cfg.Collection("files", "*")
	if !cfg.Collection("sqlite", "lookup").DerivesFrom(essays) || cfg.Collection("sqlite", "shuffled").Sources != nil {
		t.Errorf("only lookup follows essays:\n%s", text)
	}
	if !files.DerivesFrom(essays) || cfg.Destination("files").URL != "file://"+uploads+"?served_at=/static/uploads/" {
		t.Errorf("the files do not follow essays:\n%s", text)
	}
}

func TestATableOfVectorsGoesWithTheTableThatItEmbeds(t *testing.T) {
	const notes = `CREATE TABLE users (id integer PRIMARY KEY, email text); INSERT INTO users VALUES (1, 'a@v.example'), (2, 'b@v.example');
		CREATE TABLE notes (id integer PRIMARY KEY, user_id int, body text); INSERT INTO notes VALUES (1, 2, 'I keep bees.'), (2, 1, 'I row a kayak.');`
	const essays = `CREATE TABLE essays (id integer PRIMARY KEY, user_id int, body text); INSERT INTO essays VALUES (1, 1, 'On the rivers.'), (2, 2, 'On the hills.');`
	for _, c := range []struct {
		more, name, key string
		follows         bool
	}{
		{essays, "vec_notes", "", true}, {essays, "note_embeddings", "id integer primary key, ", true}, {"", "vectors", "", true},
		{essays, "vectors", "", false}, {"", "vec_images", "", false},
	} {
		path := filepath.Join(t.TempDir(), "app.db")
		db, err := sql.Open("sqlite", path)
		must(t, err)
		_, err = db.ExecContext(t.Context(), notes+c.more+"CREATE VIRTUAL TABLE "+c.name+" USING vec0("+c.key+"embedding float[2]); INSERT INTO "+c.name+" (embedding) VALUES ('[1,0]'), ('[0,1]')")
		must(t, err)
		must(t, db.Close())
		text, cfg := draft(t, "sqlite", path)
		vectors := cfg.Collection("sqlite", c.name)
		if follows := vectors.DerivesFrom(cfg.Collection("sqlite", "notes")) && len(vectors.Vectors) == 1; follows != c.follows || !follows && vectors.Sources != nil {
			t.Errorf("%s should follow notes: %t\n%s", c.name, c.follows, text)
		}
	}
}

func TestWhatPeopleWriteInARoomIsAConversationWhateverTheTablesName(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE members (id int PRIMARY KEY, email text); CREATE TABLE rooms (id int PRIMARY KEY, title text);
		CREATE TABLE shouts (id int PRIMARY KEY, room_id int REFERENCES rooms, member_id int NOT NULL REFERENCES members, body text);
		INSERT INTO members VALUES (1, 'ilsa@v.example'); INSERT INTO rooms VALUES (1, 'Lobby'); INSERT INTO shouts VALUES (1, 1, 1, 'Hello.')`,
		"shouts owner: [member_id] conversation: room_id order: id")
}

func TestACountIsNoLinkAndAPayeeStaysOnABill(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE users (id int PRIMARY KEY, email text); INSERT INTO users SELECT n, n || '@v.example' FROM generate_series(1, 9) n;
		CREATE TABLE posts (id int PRIMARY KEY, user_id int REFERENCES users, body text); INSERT INTO posts SELECT n, n FROM generate_series(1, 9) n;
		CREATE TABLE daily_stats (id int PRIMARY KEY, users int, posts int, data jsonb); INSERT INTO daily_stats VALUES (1, 7, 3, '{"customers": 2}');
		CREATE TABLE calls (id int PRIMARY KEY, users int[], title text); INSERT INTO calls VALUES (1, '{1,2}');
		CREATE TABLE payments (id int PRIMARY KEY, payer_id int REFERENCES users, payee_id int REFERENCES users, approved_by int REFERENCES users, amount int)`,
		"daily_stats shared: true", "calls owner: [users]",
		"payments owner: [payer_id] refers: [{field: payee_id, as: party}, {field: approved_by, as: reference}] retain: {fields: [amount], ground: tax and accounting law}")
}

func TestSmallNumbersThatMayBeSomethingElsesMakeNoOwner(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE users (id int PRIMARY KEY, email text); INSERT INTO users VALUES (7, 'a@v.example'), (42, 'b@v.example');
		CREATE TABLE teams (id int PRIMARY KEY, name text); INSERT INTO teams VALUES (42, 'North');
		CREATE TABLE bots (id int PRIMARY KEY, model text); INSERT INTO bots VALUES (42, 'small');
		CREATE TABLE hooks (id int PRIMARY KEY, installed_by int REFERENCES users, payload jsonb);
		INSERT INTO hooks SELECT n, 7, jsonb_build_object('user', jsonb_build_object('id', n)) FROM unnest('{42,9911,5120}'::int[]) n;
		CREATE TABLE settings (id int PRIMARY KEY, scope text, owner_id int); INSERT INTO settings VALUES (1, 'team', 42), (2, 'user', 42);
		CREATE TABLE tokens (id int PRIMARY KEY, scope text, owner_id int); INSERT INTO tokens VALUES (1, 'org', 7), (2, 'personal', 42), (3, 'global', NULL);
		CREATE TABLE pins (id int PRIMARY KEY, scope text, owner_id int); INSERT INTO pins VALUES (1, 'public', 7), (2, 'private', 42);
		CREATE TABLE facts (id int PRIMARY KEY, scope text, scope_id int); INSERT INTO facts VALUES (1, 'team', 42), (2, 'user', 42), (3, 'user', 7);
		CREATE TABLE kits (id int PRIMARY KEY, scope text, scope_id int, type text, type_id int); INSERT INTO kits VALUES (1, 'team', 7, 'vendor', 7), (2, 'user', 42, 'customer', 42);
		CREATE TABLE turns (id int PRIMARY KEY, role text, sender text, sender_id int); INSERT INTO turns VALUES (1, 'user', 'user', 42), (2, 'assistant', 'assistant', 42);
		CREATE TABLE calls (id int PRIMARY KEY, role text, sender_id int); INSERT INTO calls VALUES (1, 'bot', 42), (2, 'user', 42);
		CREATE TABLE shouts (id int PRIMARY KEY, role text, sender_id int); INSERT INTO shouts VALUES (1, 'assistant', 3), (2, 'user', 42), (3, 'admin', 7)`,
		"hooks shared: true refers: [{field: installed_by, as: reference}]", "pins owner: [owner_id]", "kits shared: true", "turns owner: [sender_id]", "calls owner: [{field: sender_id, where: {role: [user]}}]",
		"facts owner: [{field: scope_id, where: {scope: [user]}}]",
		"settings owner: [{field: owner_id, where: {scope: [user]}}] refers: [{field: owner_id, as: reference}]",
		"tokens owner: [{field: owner_id, where: {scope: [global, personal]}}] refers: [{field: owner_id, as: reference}]",
		"shouts owner: [{field: sender_id, where: {role: [admin, user]}}] refers: [{field: sender_id, as: reference}]")
}

func TestWhatJoinsAPostToACollectionIsNoPartOfThePost(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE users (id int PRIMARY KEY, email text);
		CREATE TABLE posts (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, body text);
		CREATE TABLE collections (id int PRIMARY KEY, user_id int REFERENCES users, title text);
		CREATE TABLE collection_posts (collection_id int REFERENCES collections, post_id int REFERENCES posts, caption text, PRIMARY KEY (collection_id, post_id));
		CREATE TABLE post_collections (LIKE collection_posts INCLUDING ALL, FOREIGN KEY (post_id) REFERENCES posts, FOREIGN KEY (collection_id) REFERENCES collections)`,
		"collection_posts shared: true", "post_collections source: {field: post_id, of: posts}")
}

func TestAChatsTurnsAreNoPartOfTheCollectionThatTheyDrawOn(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE users (id int PRIMARY KEY, email text);
		CREATE TABLE collections (id int PRIMARY KEY, user_id int REFERENCES users);
		CREATE TABLE chats (id int PRIMARY KEY, user_id int REFERENCES users);
		CREATE TABLE turns (id int PRIMARY KEY, collection_id int NOT NULL REFERENCES collections, chat_id int NOT NULL REFERENCES chats, body text)`,
		"turns conversation: chat_id source: {field: chat_id, of: chats}")
}

func TestAnIdWhoseTypeNeverMeansAPersonGetsNoRole(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE runs (id int PRIMARY KEY, user_id text, run_id text, run_type text, body text);
		CREATE TABLE zones (id int PRIMARY KEY);
		INSERT INTO runs SELECT n, 'u_100' || n % 4, gen_random_uuid(), 'agent', 'I would like a short answer.' FROM generate_series(1, 12) n`,
		"runs owner: [user_id]")
}

func TestAMessagesOwnIdIsNoPersonsWhateverItsType(t *testing.T) {
	const message = `jsonb_build_object('data', jsonb_build_object('id', %s, 'type', (ARRAY['human', 'ai', 'user'])[n %% 3 + 1], 'content', 'I would like a short answer.'))`
	schema, want := `
		CREATE TABLE users (id int PRIMARY KEY, email text); INSERT INTO users SELECT n, n || '@v.example' FROM generate_series(1, 40) n;
		CREATE TABLE threads (id int PRIMARY KEY, user_id int REFERENCES users); INSERT INTO threads SELECT n, n FROM generate_series(1, 5) n;
		CREATE TABLE events (id int PRIMARY KEY, payload jsonb);
		INSERT INTO events SELECT 100 + n, jsonb_build_object('object', jsonb_build_object('type', 'user', 'id', n)) FROM generate_series(1, 30) n;`,
		[]string{"events owner: [{field: payload.object.id, where: {payload.object.type: [user]}}]"}
	for table, id := range map[string]string{"keyed_messages": "n::text", "numbered_messages": "n + 100", "named_messages": "'lc_' || gen_random_uuid()"} {
		schema += fmt.Sprintf(`CREATE TABLE %s (id int PRIMARY KEY, thread_id int NOT NULL REFERENCES threads, message jsonb);
			INSERT INTO %[1]s SELECT n, n %% 5 + 1, %s FROM generate_series(1, 30) n;`, table, fmt.Sprintf(message, id))
		want = append(want, table+" conversation: thread_id order: id source: {field: thread_id, of: threads}")
	}
	expectEntries(t, schema, want...)
}

func TestAChatIsOwnedByTheIdInItsNameAndNotByAnAddressThatItQuotes(t *testing.T) {
	expectEntries(t, `
		CREATE TABLE users (id int PRIMARY KEY, email text); INSERT INTO users SELECT n, n || '@v.example' FROM generate_series(1, 40) n;
		CREATE TABLE threads (id int PRIMARY KEY, user_id int REFERENCES users); INSERT INTO threads SELECT n, n FROM generate_series(1, 5) n;
		CREATE TABLE messages (id int PRIMARY KEY, thread_id int NOT NULL REFERENCES threads, message jsonb);
		INSERT INTO messages SELECT n, n % 5 + 1, '{"content": "I would like a short answer."}' FROM generate_series(1, 30) n;
		INSERT INTO messages VALUES (31, 1, '{"content": "This is the contact that I found.", "result": {"email": "7@v.example"}}');
		CREATE TABLE message_store (id int PRIMARY KEY, session_id text, body text);
		INSERT INTO message_store SELECT n, 'u' || n % 5 + 1 || '_chat' || n % 2, 'I would like a short answer.' FROM generate_series(1, 30) n`,
		"messages conversation: thread_id order: id source: {field: thread_id, of: threads}",
		`message_store owner: [{field: session_id, pattern: '(?:^|[\W_])u(\d+)'}] conversation: session_id order: id`)
}
