package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unrecall/internal/erasure"
)

// Each file is an app's schema and data. Its comments give its uploads, the reviews that must come up, the receipt's exceptions and every change.
func TestInitsConfigErasesHerFromAnApp(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/apps/*.sql")
	if err != nil || len(paths) == 0 {
		t.Fatal("no apps", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".sql"), func(t *testing.T) {
			t.Parallel()
			schema, err := os.ReadFile(path)
			must(t, err)
			notes := map[string][]string{}
			for line := range strings.Lines(string(schema)) {
				if note, ok := strings.CutPrefix(strings.TrimSpace(line), "-- "); ok {
					kind, rest, _ := strings.Cut(note, " ")
					notes[kind] = append(notes[kind], rest)
				}
			}
			a := newApp(t, string(schema))
			for _, name := range notes["file"] {
				a.upload(name, "a picture")
			}
			a.init()
			a.excepts(a.eraseAndReview(notes["review"]...), notes["except"]...)
			a.changed(notes["then"]...)
		})
	}
}

const twoUsers = `CREATE TABLE users (id int PRIMARY KEY, email text NOT NULL, name text, invited_by int REFERENCES users ON DELETE SET NULL);
	INSERT INTO users VALUES (42, 'ilsa@v.example', 'Ilsa Varnhagen', NULL), (7, 'tobin@m.example', 'Tobin Marsh', NULL);`

func TestHerInvoiceStaysEmptiedAndHisRowsLoseHer(t *testing.T) {
	t.Parallel()
	a := newApp(t, twoUsers+`UPDATE users SET invited_by = 42 WHERE id = 7;
		CREATE TABLE invoices (id int PRIMARY KEY, user_id int REFERENCES users, number text NOT NULL, billing_name text, street text NOT NULL, total_cents int);
		CREATE TABLE invoice_lines (id int PRIMARY KEY, invoice_id int NOT NULL REFERENCES invoices, description text);
		CREATE TABLE tickets (id int PRIMARY KEY, assignee_id int REFERENCES users, requester_id int NOT NULL REFERENCES users, subject text);
		INSERT INTO invoices VALUES (1, 42, 'N-1', 'Ilsa Varnhagen', 'Birkenweg 12', 4900), (2, 7, 'N-2', 'Tobin Marsh', 'Main St 1', 100);
		INSERT INTO invoice_lines VALUES (1, 1, 'one year'), (2, 2, 'one day');
		INSERT INTO tickets VALUES (1, 42, 7, 'printer'), (2, 7, 42, 'lupus')`)
	a.init()
	status := a.eraseAndReview()
	a.changed("- users 42", "- tickets 2", `~ invoices (1,,N-1,,"",4900)`, "~ tickets (1,,7,printer)", `~ users (7,tobin@m.example,"Tobin Marsh",)`)
	a.excepts(status, "retained_rows", "retained_rows")
	if d := a.receipt(status.Case).Destinations[0]; d.Cleared != 2 || d.Retained != 1 {
		t.Errorf("the receipt counts %+v", d)
	}
}

func TestHisReplyStaysUnderTheShellOfHerComment(t *testing.T) {
	t.Parallel()
	a := newApp(t, twoUsers+`
		CREATE TABLE comments (id int PRIMARY KEY, author_id int REFERENCES users ON DELETE SET NULL, parent_id int REFERENCES comments ON DELETE CASCADE, body text NOT NULL);
		INSERT INTO comments VALUES (1, 42, NULL, 'I work from Birkenweg.'), (2, 7, 1, 'Standup moves to ten.')`)
	a.init()
	a.waitingAre(a.erase(erasure.Planned, append(byHerEmail, "--dry-run")...).Case, "1 mixed")
	a.eraseAndReview("redact comments 1")
	a.changed("- users 42", `~ comments (1,,,"")`)
}

func TestAThreadAndItsLastMessageGoTogether(t *testing.T) {
	t.Parallel()
	a := newApp(t, twoUsers+`
		CREATE TABLE threads (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, last_message_id int NOT NULL);
		CREATE TABLE messages (id int PRIMARY KEY, thread_id int NOT NULL REFERENCES threads, body text);
		INSERT INTO threads VALUES (1, 42, 3), (2, 7, 1);
		INSERT INTO messages VALUES (1, 2, 'Which kayak?'), (2, 1, 'I have lupus.'), (3, 1, 'Since when?');
		ALTER TABLE threads ADD FOREIGN KEY (last_message_id) REFERENCES messages`)
	a.init()
	a.excepts(a.eraseAndReview())
	a.changed("- users 42", "- threads 1", "- messages 2", "- messages 3")
}

func TestTeam42IsNotUser42(t *testing.T) {
	t.Parallel()
	a := newApp(t, twoUsers+`CREATE TABLE teams (id int PRIMARY KEY, name text); INSERT INTO teams VALUES (42, 'rowers');
		CREATE TABLE webhooks (id int PRIMARY KEY, owner_type text, owner_id int, url text);
		INSERT INTO webhooks VALUES (1, 'user', 42, 'a'), (2, 'team', 42, 'b')`)
	a.init()
	a.eraseAndReview()
	a.changed("- users 42", "- webhooks 1")

	a.writeConfig("destinations: {app: {kind: postgres, url: '${POSTGRES_URL}', collections: [{name: webhooks, owner: owner_id}]}}")
	if said := a.ok("doctor").stdout; !strings.Contains(said, "owner_id stands beside owner_type") || !strings.Contains(said, "(line 1)") {
		t.Error(said)
	}
}

func TestABlockThatHisAgentSharesStays(t *testing.T) {
	t.Parallel()
	a := newApp(t, twoUsers+`
		CREATE TABLE agents (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, model text);
		CREATE TABLE blocks (id int PRIMARY KEY, value text);
		CREATE TABLE agents_blocks (agent_id int REFERENCES agents, block_id int REFERENCES blocks, PRIMARY KEY (agent_id, block_id));
		INSERT INTO agents VALUES (1, 42, 'small'), (2, 7, 'small');
		INSERT INTO blocks VALUES (1, 'Answer in plain words.'), (2, 'Has lupus.');
		INSERT INTO agents_blocks VALUES (1, 1), (1, 2), (2, 1)`)
	a.init()
	a.excepts(a.eraseAndReview())
	a.changed("- users 42", "- agents 1", "- agents_blocks 1", "- agents_blocks 1", "- blocks 2")
}

func TestANodeOfJoinedSourcesLosesHers(t *testing.T) {
	t.Parallel()
	p := newTables(t, `INSERT INTO memories VALUES ('chunk-a', 'ilsa', 'I owe the pottery 900 for glaze.'), ('chunk-b', 'tobin', 'The pottery sells kilns.');
		CREATE TABLE nodes (id int PRIMARY KEY, sources text, description text);
		INSERT INTO nodes VALUES (1, 'chunk-b<SEP>chunk-a', 'The pottery sells kilns.<SEP>A customer owes 900 for glaze.')`)
	p.configure(appWith(`{name: nodes, layer: embedding, source: {field: {field: sources, pattern: '(chunk-\w+)'}, of: memories}}`))
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	p.review(id, "redact", p.waitingAre(id, "1 mixed")["1"].ID)
	p.wait(erasure.Erased, id)
	p.has("SELECT sources || '|' || description FROM nodes", "chunk-b|The pottery sells kilns.")
	p.remembers("chunk-b|tobin|The pottery sells kilns.")
}

func TestAPatternCoversATableMadeAfterInit(t *testing.T) {
	t.Parallel()
	a := newApp(t, twoUsers+`
		CREATE TABLE dataset_1_rows (id int PRIMARY KEY, user_id int, text text); INSERT INTO dataset_1_rows VALUES (1, 42, 'lupus'), (2, 7, 'kayak');
		CREATE TABLE dataset_2_rows (LIKE dataset_1_rows INCLUDING ALL);
		CREATE TABLE user_notes_42 (id int PRIMARY KEY, text text); INSERT INTO user_notes_42 VALUES (1, 'bees');
		CREATE TABLE user_notes_7 (LIKE user_notes_42 INCLUDING ALL); INSERT INTO user_notes_7 VALUES (42, 'oars')`)
	a.init()
	_, err := a.db.Exec(t.Context(), "CREATE TABLE dataset_3_rows (LIKE dataset_1_rows INCLUDING ALL); INSERT INTO dataset_3_rows VALUES (1, 7, 'tea'), (2, 42, 'asthma')")
	must(t, err)
	a.before = a.contents()
	a.excepts(a.eraseAndReview())
	a.changed("- users 42", "- dataset_1_rows 1", "- dataset_3_rows 2", "- user_notes_42 1")
}

func TestAPathOutsideTheRootIsAnException(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "scan.txt")
	must(t, os.WriteFile(outside, []byte("lupus"), 0o600))
	a := newApp(t, twoUsers+`CREATE TABLE documents (id int PRIMARY KEY, user_id int, path text);
		INSERT INTO documents VALUES (1, 42, 'a.txt'), (2, 7, 'b.txt'), (3, 42, '`+outside+`'), (4, 7, '../elsewhere.txt')`)
	a.upload("a.txt", "bees")
	a.upload("b.txt", "oars")
	a.init()
	status := a.eraseAndReview()
	a.changed("- users 42", "- documents 1", "- documents 3", "- file a.txt")
	if e := a.receipt(status.Case).Exceptions; len(e) != 1 || e[0].Kind != erasure.FileOutside || e[0].Count != 1 || strings.Contains(e[0].Text, "scan") {
		t.Errorf("the receipt's exceptions are %+v", e)
	}
	if _, err := os.Stat(outside); err != nil {
		t.Error("the file outside the root was touched:", err)
	}
}

func TestAScopeThatMayOnlySayWhoCanSeeARowLeadsToReview(t *testing.T) {
	t.Parallel()
	a := newApp(t, twoUsers+`CREATE TABLE teams (id int PRIMARY KEY, name text); INSERT INTO teams VALUES (42, 'rowers'), (7, 'bakers');
		CREATE TABLE prompts (id int PRIMARY KEY, scope text, owner_id int NOT NULL, body text);
		INSERT INTO prompts VALUES (1, 'user', 42, 'Be brief.'), (2, 'team', 42, 'I have lupus.'), (3, 'team', 42, 'Row at dawn.'),
			(4, 'user', 7, 'Be kind.'), (5, 'team', 7, 'Bake at dusk.'), (6, NULL, 42, 'I live in Leeds.')`)
	a.init()
	a.eraseAndReview("delete prompts 2", "keep prompts 3", "redact prompts 6")
	a.changed("- users 42", "- prompts 1", "- prompts 2", "- prompts 6")
}

func TestANoteBetweenHerFolderAndHisPostWaits(t *testing.T) {
	t.Parallel()
	a := newApp(t, twoUsers+`CREATE TABLE folders (id int PRIMARY KEY, user_id int REFERENCES users); INSERT INTO folders VALUES (1, 42), (2, 7);
		CREATE TABLE posts (id int PRIMARY KEY, user_id int REFERENCES users, body text); INSERT INTO posts VALUES (1, 42, 'On bees.'), (2, 7, 'On kayaks.');
		CREATE TABLE saved_items (id int PRIMARY KEY, folder_id int REFERENCES folders, post_id int REFERENCES posts, note text);
		INSERT INTO saved_items VALUES (1, 1, 2, 'Good for my lupus.'), (2, 2, 1, 'Buy a hive in May.'), (3, 2, 2, 'Wax the hull.')`)
	a.init()
	a.eraseAndReview("delete saved_items 1", "anonymize saved_items 2")
	a.changed("- users 42", "- folders 1", "- posts 1", "- saved_items 1", `~ saved_items (2,2,,"Buy a hive in May.")`)
}
