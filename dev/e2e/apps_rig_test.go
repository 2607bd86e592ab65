package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// app is a rig whose config comes from starter init.
type app struct {
	*rig
	db *pgx.Conn
	// uploads is the app's directory, if it has one.
	uploads string
	// before is what it held when init ran.
	before map[string]string
}

var byHerEmail = []string{"--email", "ilsa@v.example"}

func newApp(t *testing.T, schema string) *app {
	t.Helper()
	a := &app{rig: newRig(t)}
	a.env["POSTGRES_URL"], a.db = testenv.Postgres(t, schema)
	return a
}

func (a *app) upload(name, content string) {
	a.t.Helper()
	if a.uploads == "" {
		a.uploads = a.t.TempDir()
	}
	must(a.t, os.MkdirAll(filepath.Dir(filepath.Join(a.uploads, name)), 0o700))
	must(a.t, os.WriteFile(filepath.Join(a.uploads, name), []byte(content), 0o600))
}

// init drafts the config, has doctor find nothing unmapped in it, and starts a worker on it. It returns what doctor said.
func (a *app) init(flags ...string) string {
	a.t.Helper()
	if a.uploads != "" {
		flags = append(flags, "--files", a.uploads)
	}
	a.ok(append([]string{"init", "--weaviate=", "--neo4j=", "--redis="}, flags...)...)
	draft, err := os.ReadFile(a.env["UNRECALL_CONFIG"])
	must(a.t, err)
	a.t.Cleanup(func() {
		if a.t.Failed() {
			_, entries, _ := strings.Cut(string(draft), "\ndestinations:")
			a.t.Logf("init wrote:%s", entries)
		}
	})
	a.before = a.contents()
	return a.configure(string(draft)).ok("doctor", "--strict").stdout
}

// contents returns every row, and every file. A row is known by its table and first column.
func (a *app) contents() map[string]string {
	a.t.Helper()
	column := func(query string) []string {
		rows, _ := a.db.Query(a.t.Context(), query)
		texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
		must(a.t, err)
		return texts
	}
	all := map[string]string{}
	for _, table := range column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") {
		for _, row := range column("SELECT t::text FROM " + pgx.Identifier{table}.Sanitize() + " t") {
			first, _, _ := strings.Cut(strings.Trim(row, "()"), ",")
			all[table+" "+row] = table + " " + first
		}
	}
	if a.uploads != "" {
		must(a.t, fs.WalkDir(os.DirFS(a.uploads), ".", func(name string, entry fs.DirEntry, err error) error {
			if content, notFile := os.ReadFile(filepath.Join(a.uploads, name)); notFile == nil && !entry.IsDir() {
				all["file "+name+" "+string(content)] = "file " + name
			}
			return err
		}))
	}
	return all
}

// changed checks all that has happened since init: "- table key" for what has gone, and "~ table (row)" for what is different.
func (a *app) changed(want ...string) {
	a.t.Helper()
	var got, rewritten []string
	now := a.contents()
	for row, name := range now {
		if a.before[row] == "" {
			got, rewritten = append(got, "~ "+row), append(rewritten, name)
		}
	}
	for row, name := range a.before {
		if now[row] == "" && !slices.Contains(rewritten, name) {
			got = append(got, "- "+name)
		}
	}
	sameSet(a.t, "changes", got, want...)
}

// eraseAndReview erases Ilsa by her e-mail. Exactly these items must come up, each given as "decision table key".
func (a *app) eraseAndReview(reviews ...string) erasure.Status {
	a.t.Helper()
	id := a.detach(byHerEmail...)
	var made []string
	for {
		status := decode[erasure.Status](a.t, a.starter("status", id, "--wait", "--json"))
		if status.State != erasure.AwaitingReview {
			if sameSet(a.t, "reviews", made, reviews...); !status.State.Verified() {
				a.t.Fatalf("%+v\n%s", status, a.starter("items", id).stdout)
			}
			return status
		}
		item := a.items(id, "--pending")[0]
		what := strings.TrimPrefix(item.Collection, "public.") + " " + item.Key
		i := slices.IndexFunc(reviews, func(review string) bool { return strings.HasSuffix(review, " "+what) })
		if i < 0 || slices.Contains(made, reviews[i]) {
			a.t.Fatalf("%s waits for review:\n%s", what, a.starter("items", id).stdout)
		}
		made = append(made, reviews[i])
		if decision := strings.Fields(reviews[i])[0]; decision == "anonymize" {
			a.review(id, decision, item.ID, "--accept-risk")
		} else {
			a.review(id, decision, item.ID)
		}
	}
}
