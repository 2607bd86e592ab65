package survey_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"unrecall/dev/testenv"
	"unrecall/internal/setup/survey"
)

const migrated = `
	CREATE TABLE users (id int PRIMARY KEY, email text); INSERT INTO users VALUES (1, 'a@v.example'), (2, 'b@v.example');
	CREATE TABLE drafts (id int PRIMARY KEY, user_id int REFERENCES users, editor_id int, closed_by int REFERENCES users, body text);
	CREATE TABLE pins (id int PRIMARY KEY, user_id int REFERENCES users);
	CREATE TABLE schema_migrations (version int);`

const updateHead = "casefile: {url: 'postgres://casefile.invalid/db'}\ndestinations:\n"

func update(t *testing.T, address, text string) (survey.Updated, error) {
	return survey.Update(t.Context(), text, func(name string) string { return map[string]string{"URL": address, "EDITOR": "editor_id"}[name] })
}

// In each config, «this» is what is added.
func TestUpdateAddsInTheConfigsOwnLayout(t *testing.T) {
	t.Parallel()
	address, _ := testenv.Postgres(t, migrated)
	for name, marked := range map[string]string{
		"block": `  app:  # ours
    kind: postgres
    url: ${URL}
    collections:
    - name: users  # größer
      owner: id

    # Drafts are private.
    - name: drafts
      owner: user_id
      refers:
        - ${EDITOR}  # set by the CMS«
        - {field: closed_by, as: reference}»
      # ignore: body«
    - name: public.pins
      owner: [user_id]»«
    exclude:
      - public.schema_migrations»

# The end.`,
		"flow": `  app: {kind: postgres, url: '${URL}', exclude: «[»'é*'«, public.schema_migrations]», collections: [{name: users, owner: id},
    {name: drafts, owner: user_id, refers: «[»"${EDITOR}"«, {field: closed_by, as: reference}]»}«, {name: public.pins, owner: [user_id]}», # last
  ]}
`,
		"one value for a list": `  app:
    kind: postgres
    exclude: [schema_*, pins]
    collections:
      - {name: users, owner: id}
      - name: drafts
        owner: user_id
        refers:
          «- »field: editor_id
«  »          as: party«
          - {field: closed_by, as: reference}»
    url: >-
      ${URL}
`,
		"anchors": `  app:
    kind: postgres
    url: ${URL}
    exclude: schema_*
    collections:
      - {name: users, owner: id}
      - «{<<: »&own {name: drafts, owner: user_id}«, refers: [{field: editor_id, as: reference}, {field: closed_by, as: reference}]}»
      - {<<: *own, name: pins}
`,
		"an anchor in block style": `  app:
    kind: postgres
    url: ${URL}
    exclude: schema_*
    collections:
      - {name: users, owner: id}
      - «<<: »&own
«  »        name: drafts
«  »        owner: user_id«
        refers: [{field: editor_id, as: reference}, {field: closed_by, as: reference}]»
      - {<<: *own, name: pins}
`,
		"a reference stays one": `  app:
    kind: postgres
    url: ${URL}
    exclude: [schema_*, drafts]
    collections:
      - {name: users«, owner: [id], identity: {email: email}»}
      - {name: pins, refers: user_id«, shared: true»}
`,
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			marked := strings.ReplaceAll(updateHead+marked, "\n", newline)
			before, want := "", strings.NewReplacer("«", "", "»", "").Replace(marked)
			for part := range strings.SplitSeq(marked, "»") {
				kept, _, _ := strings.Cut(part, "«")
				before += kept
			}
			got, err := update(t, address, before)
			if diff := cmp.Diff(want, got.Text); err != nil || diff != "" || len(got.Left) > 0 {
				t.Errorf("%s: %v %+v\n%s", name, err, got.Left, diff)
			}
		}
	}
}

func TestUpdateRefusesToChangeWhatAnAnchorShares(t *testing.T) {
	t.Parallel()
	address, _ := testenv.Postgres(t, migrated+"ALTER TABLE pins ADD editor_id int")
	_, err := update(t, address, updateHead+`  app: {kind: postgres, url: '${URL}', exclude: schema_*, collections: [{name: users, owner: id},
    {name: drafts, owner: user_id, refers: &others [editor_id]}, {name: pins, owner: user_id, refers: *others}]}`)
	if err == nil || !strings.Contains(err.Error(), "app/pins shares an anchor") {
		t.Errorf("got %v", err)
	}
}

func TestUpdateGivesRolesAndLeavesWhatOnlyAPersonKnows(t *testing.T) {
	t.Parallel()
	address, _ := testenv.Postgres(t, `
		CREATE TABLE users (id text PRIMARY KEY, email text); INSERT INTO users VALUES ('u_1', 'a@v.example'), ('u_2', 'b@v.example');
		CREATE TABLE cards (id int PRIMARY KEY, user_id text, redeemed_by text, x text, code text); INSERT INTO cards VALUES (1, 'u_1', 'u_2', 'u_2');
		CREATE TABLE letters (id int PRIMARY KEY, sender_id text, recipient_id text); INSERT INTO letters VALUES (1, 'u_1', 'u_2');
		CREATE TABLE memories (id int PRIMARY KEY, body text); INSERT INTO memories VALUES (1, 'I keep some bees.');
		CREATE TABLE store (prefix text, key text, value jsonb, checked_by text REFERENCES users, PRIMARY KEY (prefix, key))`)
	got, err := update(t, address, updateHead+`  app:
    kind: postgres
    url: ${URL}
    preset: langgraph
    collections:
      - {name: users, owner: id}
      - {name: cards, owner: user_id, refers: redeemed_by}
      - {name: letters, owner: [sender_id, recipient_id]}
`)
	must(t, err)
	for _, want := range []string{
		"refers: [{field: redeemed_by, as: party}, {field: x, as: party}]}", "owner: [sender_id, recipient_id]}",
		"- name: public.store  # with what the preset does not know\n        refers: [{field: checked_by, as: reference}]",
	} {
		if !strings.Contains(got.Text, want) {
			t.Errorf("no %q in:\n%s", want, got.Text)
		}
	}
	if len(got.Left) != 2 || got.Left[0].Collection != "letters" || got.Left[1].Collection != "public.memories" {
		t.Errorf("left: %+v", got.Left)
	}
}
