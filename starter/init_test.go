package main

import (
	"bytes"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unrecall/dev/testenv"
	"unrecall/internal/cases"
)

func TestInitThenDoctorThenInventory(t *testing.T) {
	address, conn := testenv.Postgres(t, "CREATE TABLE notes (id int PRIMARY KEY, user_id text); INSERT INTO notes VALUES (1, 'a')")
	for _, part := range initParts() {
		for _, in := range part.Inputs {
			if in.Variable != "" {
				t.Setenv(in.Variable, "")
			}
		}
	}
	for _, name := range []string{"POSTGRES_URL", "CASEFILE_URL", "UNRECALL_KEY", "TEMPORAL_ADDRESS", "NEO4J_URL", "NEO4J_USER", "NEO4J_PASSWORD"} {
		t.Setenv(name, testenv.Get(t, name))
	}
	path := filepath.Join(t.TempDir(), "unrecall.yaml")
	run := func(args ...string) (string, error) {
		var out bytes.Buffer
		root := newRootCommand(&app{})
		root.SetOut(&out)
		root.SetArgs(append(args, "--config", path))
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}
	expect := func(want string, args ...string) {
		t.Helper()
		if out, err := run(args...); err != nil || !strings.Contains(out, want) {
			t.Fatalf("%v: %v; want %q in:\n%s", args, err, want, out)
		}
	}
	refused := func(want string, args ...string) {
		t.Helper()
		_, err := run(args...)
		if _, bad := errors.AsType[cases.InputError](err); !bad || !strings.Contains(err.Error(), want) {
			t.Fatalf("%v: got %v, want %q", args, err, want)
		}
	}

	refused("no store to look at", "init", "--postgres=", "--neo4j=")
	refused("also the database", "init", "--postgres", testenv.Get(t, "CASEFILE_URL"))
	// POSTGRES_URL names another database, so the config must not refer to it.
	expect("is not reached. If the app uses it or another store that is not above, list that under `retained`.\n\nRead its guesses, set UNRECALL_POSTGRES_URL", "init", "--postgres", address)
	written, _ := os.ReadFile(path)
	if text := string(written); strings.Contains(text, testenv.Get(t, "NEO4J_PASSWORD")) || !strings.Contains(text, "${NEO4J_PASSWORD}") {
		t.Errorf("the password is not a reference:\n%s", text)
	}
	refused("exists", "init")
	if now, _ := os.ReadFile(path); !bytes.Equal(now, written) {
		t.Error("the config was overwritten")
	}

	refused("UNRECALL_POSTGRES_URL is not set", "doctor")
	t.Setenv("UNRECALL_POSTGRES_URL", address)
	expect("public.notes: 1 sampled, 1 with their owner", "doctor")
	expect("| public.notes | Records that are yours or name you are deleted. |", "inventory")
	expect(`"name": "public.notes"`, "inventory", "--json")

	// A migration fails the strict check until the config is updated.
	expect("Nothing blocks", "doctor", "--strict")
	if _, err := conn.Exec(t.Context(), "CREATE TABLE pins (id int PRIMARY KEY, user_id text); ALTER TABLE notes ADD assignee_id text"); err != nil {
		t.Fatal(err)
	}
	expect("Nothing blocks", "doctor")
	out, err := run("doctor", "--strict")
	for _, want := range []string{"add `- {name: public.pins, owner: [user_id]}`", "add `refers: [{field: assignee_id, as: reference}]` (line "} {
		if err == nil || !strings.Contains(out, want) {
			t.Fatalf("%v; want an error, and %q in:\n%s", err, want, out)
		}
	}
	absent, _ := url.Parse(address)
	absent.Path += "_absent"
	t.Setenv("UNRECALL_POSTGRES_URL", absent.String())
	if _, err := run("init", "--update"); err == nil || !strings.Contains(err.Error(), "was not changed") {
		t.Errorf("with no database: %v", err)
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, written) {
		t.Error("a failed update changed the config")
	}
	t.Setenv("UNRECALL_POSTGRES_URL", address)
	expect("public.pins", "init", "--update")
	expect("Nothing blocks", "doctor", "--strict")
	expect("Nothing to add", "init", "--update")

	if _, err := conn.Exec(t.Context(), "ALTER TABLE notes RENAME user_id TO author"); err != nil {
		t.Fatal(err)
	}
	if out, err := run("doctor", "--json"); err == nil || !strings.Contains(out, `"ok": false`) {
		t.Errorf("a renamed owner column does not block: %v\n%s", err, out)
	}
}
