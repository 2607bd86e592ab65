package postgres_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
)

func accept(*adapters.Record) bool { return true }

func scan(t *testing.T, store adapters.Store, collection string, s adapters.Scan) []adapters.Record {
	t.Helper()
	var records []adapters.Record
	s.Visit = func(r *adapters.Record) error {
		records = append(records, r.Clone())
		return nil
	}
	if err := store.Scan(t.Context(), collection, s); err != nil {
		t.Fatal(err)
	}
	return records
}

func scanError(t *testing.T, store adapters.Store, collection string) error {
	return store.Scan(t.Context(), collection, adapters.Scan{Visit: func(*adapters.Record) error { return nil }})
}

func keysOf(records []adapters.Record) []string {
	var keys []string
	for _, r := range records {
		keys = append(keys, r.Key)
	}
	slices.Sort(keys)
	return keys
}

// keyWith finds the key of the record whose body is this.
func keyWith(t *testing.T, store adapters.Store, collection, body string) string {
	t.Helper()
	for _, r := range scan(t, store, collection, adapters.Scan{}) {
		if string(r.Field("body").Value) == body {
			return r.Key
		}
	}
	t.Fatalf("no record says %q", body)
	return ""
}

func remove(t *testing.T, store adapters.Store, collection string, keys ...string) []adapters.Result {
	t.Helper()
	results, err := adaptertest.Patient{Store: store}.Delete(t.Context(), collection, keys, accept)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func rewrite(t *testing.T, store adapters.Store, collection, key string, change adapters.Change) []adapters.Result {
	t.Helper()
	result, err := adaptertest.Patient{Store: store}.Rewrite(t.Context(), collection, key, accept, change)
	if err != nil {
		t.Fatal(err)
	}
	return []adapters.Result{result}
}

// set takes names and values in turn.
func set(pairs ...string) (change adapters.Change) {
	for pair := range slices.Chunk(pairs, 2) {
		change.Set = append(change.Set, adapters.Field{Name: pair[0], Value: []byte(pair[1])})
	}
	return change
}

// outcomes expects, for each result, "done", "absent", or words from the reason for a refusal.
func outcomes(t *testing.T, results []adapters.Result, want ...string) {
	t.Helper()
	if len(results) != len(want) {
		t.Fatalf("got %+v, want %q", results, want)
	}
	for i, r := range results {
		outcome, plain := map[string]adapters.Outcome{"done": adapters.Done, "absent": adapters.Absent}[want[i]]
		if plain && r.Outcome != outcome || !plain && (r.Outcome != adapters.Refused || !strings.Contains(r.Reason, want[i])) {
			t.Errorf("result %d is %+v, want %q", i, r, want[i])
		}
		if strings.Contains(r.Reason, "Ilsa") {
			t.Errorf("the reason quotes a value: %s", r.Reason)
		}
	}
}

func wantFault(t *testing.T, err error, code adapters.Code, words string) {
	t.Helper()
	f, ok := errors.AsType[*adapters.Fault](err)
	if !ok || f.Code != code || !strings.Contains(f.Hint, words) || strings.Contains(f.Hint, "Ilsa") {
		t.Errorf("got %#v, want a safe fault of code %s that says %q", err, code, words)
	}
}

const memories = `CREATE TABLE memories (id int PRIMARY KEY, body text, hidden bool NOT NULL DEFAULT false);
	INSERT INTO memories VALUES (1, 'Ilsa said "no"'), (2, 'Tobin'), (3, 'Ilsa again');`

// trigger makes a row trigger, such as "BEFORE DELETE ON memories".
func trigger(when, body string) string {
	return "CREATE FUNCTION react() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + body + "; END $$;" +
		"CREATE TRIGGER react " + when + " FOR EACH ROW EXECUTE FUNCTION react();"
}
