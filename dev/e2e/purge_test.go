package e2e

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	_ "modernc.org/sqlite"

	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

const (
	herSecret = "Was diagnosed with lupus in the autumn and has told nobody at work"
	herEssay  = "Quince jam from Zeebrugge keeps her awake, "
	hisSecret = "Rows a yellow kayak on the estuary every Sunday before breakfast"
)

// filesWith returns the files below dir that have these bytes. It shares no code with the product's own search.
func filesWith(t *testing.T, dir, wanted string) (paths []string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if content, err := os.ReadFile(path); err == nil && !entry.IsDir() && bytes.Contains(content, []byte(wanted)) {
			paths = append(paths, strings.TrimPrefix(path, dir))
		}
		return nil
	}))
	return paths
}

func (r *rig) onDisk(want bool, dir string, texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if paths := filesWith(r.t, dir, text); (paths != nil) != want {
			r.t.Errorf("%q is in %v; want it on disk: %t", text, paths, want)
		}
	}
}

// purge expects these states, as "name state", and returns the problems.
func (r *rig) purge(want string, args ...string) (problems string) {
	r.t.Helper()
	res := r.starter(append([]string{"purge", "--json"}, args...)...)
	report, got := decode[erasure.Purge](r.t, res), []string{}
	for _, store := range report.Stores() {
		got, problems = append(got, store.Name+" "+string(store.State)), problems+strings.Join(store.Problems, "\n")
	}
	if strings.Join(got, ", ") != want || (res.code == 4) != strings.Contains(want, "remains") {
		r.t.Fatalf("want %s, got %v", want, res)
	}
	return problems
}

func TestAPurgeClearsPostgresAndTheCasefile(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	vector := func() (values []float32, raw string) {
		for range 64 {
			values = append(values, random.Float32())
		}
		encoded, _ := binary.Append(nil, binary.LittleEndian, values[:8])
		return values, string(encoded)
	}
	herVector, herFloats := vector()
	hisVector, hisFloats := vector()
	address, dir := testenv.OwnPostgres(t, fmt.Sprintf(`CREATE EXTENSION vector; CREATE ROLE eraser LOGIN;
		CREATE TABLE memories (id int PRIMARY KEY, owner text, content text, v vector(64)); CREATE TABLE untouched (id int PRIMARY KEY, owner text);
		CREATE INDEX ON memories USING hnsw (v vector_l2_ops); CREATE INDEX ON memories (left(content, 100));
		INSERT INTO memories VALUES (1, 'ilsa', '%s', '%s'), (2, 'tobin', '%s', '%s'),
			(3, 'ilsa', '%s' || (SELECT string_agg('and again ' || md5(n::text) || repeat(' so it goes', 9), ' ') FROM generate_series(1, 400) n), NULL);
		GRANT SELECT, UPDATE, DELETE ON memories, untouched TO eraser; ANALYZE`, herSecret, presetJSON(herVector), hisSecret, presetJSON(hisVector), herEssay))
	db, err := pgx.Connect(t.Context(), address)
	must(t, err)
	exec := func(statement string) {
		_, err := db.Exec(t.Context(), statement)
		must(t, err)
	}
	one := func(query string) (text string) {
		must(t, db.QueryRow(t.Context(), query).Scan(&text))
		return text
	}
	exec("CREATE DATABASE casefile")
	r := newRig(t)
	r.env["CASEFILE_URL"] = strings.TrimSuffix(address, "postgres") + "casefile"
	r.configure(fmt.Sprintf(`casefile: {url: "${CASEFILE_URL}", data_dir: %[1]q}
destinations:
  app: {kind: postgres, url: %[2]q, data_dir: %[1]q, collections: [{name: memories, owner: owner}, {name: untouched, owner: owner}]}
`, dir, strings.Replace(address, "unrecall@", "eraser@", 1)))
	const untouched = "SELECT pg_relation_filenode('untouched')::text"
	file := one(untouched)

	reader, err := pgx.Connect(t.Context(), address)
	must(t, err)
	_, err = reader.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	must(t, err)
	id := decode[erasure.Status](t, r.starter(append([]string{"erase", "--json", "--trigger", "gdpr", "--requested-by", "dpo"}, forIlsa()...)...)).Case
	exec("CHECKPOINT")
	hers := []string{herSecret, herEssay[:8], herFloats} // compression breaks a text up after every eight bytes
	r.onDisk(true, dir, hers...)

	said := func(problems, want string) {
		t.Helper()
		if !strings.Contains(problems, want) {
			t.Errorf("want %q in: %s", want, problems)
		}
	}
	said(r.ok("purge", "app", "--dry-run").stdout, "GRANT MAINTAIN ON public.memories TO eraser")
	said(r.purge("app remains", "app"), "GRANT pg_checkpoint TO eraser")
	exec("ALTER ROLE eraser SUPERUSER")
	said(r.purge("app remains", "app"), "has a snapshot")
	must(t, reader.Close(t.Context()))
	exec("SELECT pg_create_physical_replication_slot('idle', true)")
	said(r.purge("app remains", "app"), "the replication slot idle")
	said(r.ok("letter", id).stdout, "Traces of deleted data can remain")
	exec("SELECT pg_drop_replication_slot('idle')")

	r.purge("app clean, casefile clean")
	r.onDisk(false, dir, hers...)
	r.onDisk(true, dir, hisSecret, hisFloats)
	testenv.Equal(t, "rows", one("SELECT string_agg(content, '') FROM memories"), hisSecret)
	testenv.Equal(t, "the file of a table that no case touched", one(untouched), file)

	said(r.ok("letter", id).stdout, "we searched those systems' own files and logs")
	bundle := t.TempDir()
	r.ok("evidence", id, "--out", bundle)
	testenv.Equal(t, "pages with the date", filesWith(t, bundle, "a search of the files of app"), []string{"/receipt.html"})
	testenv.Equal(t, "entries", filesWith(t, bundle, `"gone":["`+id), []string{"/purge-1.json"})
	r.ok("check", "--log")
}

func TestAPurgeClearsSQLiteAndRedisAndDoubtsAWrongDirectory(t *testing.T) {
	t.Parallel()
	r, liteDir, redisDir := newRig(t), t.TempDir(), t.TempDir()
	lite, err := sql.Open("sqlite", filepath.Join(liteDir, "app.db"))
	must(t, err)
	defer lite.Close()
	_, err = lite.ExecContext(t.Context(), `PRAGMA journal_mode = wal; CREATE TABLE notes (id integer PRIMARY KEY, owner text, text text);
		CREATE VIRTUAL TABLE search USING fts5(text, content = notes);
		CREATE TRIGGER added AFTER INSERT ON notes BEGIN INSERT INTO search (rowid, text) VALUES (new.id, new.text); END;
		CREATE TRIGGER gone AFTER DELETE ON notes BEGIN INSERT INTO search (search, rowid, text) VALUES ('delete', old.id, old.text); END;
		INSERT INTO notes VALUES (1, 'ilsa', '`+herSecret+`'), (2, 'tobin', '`+hisSecret+`'), (3, 'ilsa', '`+herSecret+strings.Repeat(", she says", 2000)+`');
		PRAGMA wal_checkpoint(TRUNCATE); DELETE FROM notes WHERE id = 3`)
	must(t, err)
	cache := r.ownRedis("--dir", redisDir, "--appendonly", "yes", "--appendfsync", "always", "--rdbcompression", "no")
	must(t, cache.MSet(t.Context(), "chat:ilsa", herSecret, "chat:tobin", hisSecret).Err())
	must(t, cache.Save(t.Context()).Err())
	config := func(liteFiles string) string {
		return fmt.Sprintf(`destinations:
  lite: {kind: sqlite, url: %q, data_dir: %q, collections: [{name: notes, owner: owner}]}
  cache: {kind: redis, url: "redis://%s", data_dir: %q, collections: [{name: "chat:*", layer: content, owner: {field: $key, pattern: "^chat:(.+)$"}}]}
`, filepath.Join(liteDir, "app.db"), liteFiles, cache.Options().Addr, redisDir)
	}
	r.configure(config(t.TempDir())).erase(erasure.Erased, forIlsa()...)
	r.onDisk(true, liteDir, ", she says, she says")
	r.onDisk(true, redisDir, herSecret)

	copied := filepath.Join(redisDir, "backup.rdb")
	must(t, os.WriteFile(copied, []byte("…"+herSecret), 0o600))
	if problems := r.purge("lite unchecked, cache remains", "lite", "cache"); !strings.Contains(problems, "proves nothing") {
		t.Error(problems)
	}
	if said := r.starter("purge", "cache").stdout; !strings.Contains(said, copied) {
		t.Error(said)
	}
	must(t, os.Remove(copied))
	r.configure(config(liteDir)).purge("lite clean, cache clean", "lite", "cache")
	for _, dir := range []string{liteDir, redisDir} {
		r.onDisk(false, dir, "lupus", ", she says")
		r.onDisk(true, dir, hisSecret)
	}
}
