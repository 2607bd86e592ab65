// Package audittest gives a test its own audit log on the real Postgres. Only tests may import it.
package audittest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"unrecall/dev/testenv"
	"unrecall/internal/keyring"
)

// Pool returns connections to a new schema with an empty log. The pool's ConnString selects that
// schema.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	migration, err := os.ReadFile(filepath.Join(testenv.Root(), "internal", "casefile", "migrations", "00002_audit.sql"))
	if err != nil {
		t.Fatal(err)
	}
	schema := testenv.Name()
	pool, err := pgxpool.New(context.Background(), testenv.Get(t, "CASEFILE_URL")+"?search_path="+schema)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer pool.Close()
		if _, err := pool.Exec(context.Background(), "DROP SCHEMA "+schema+" CASCADE"); err != nil {
			t.Error(err)
		}
	})
	if _, err := pool.Exec(t.Context(), "CREATE SCHEMA "+schema+";\n"+string(migration)); err != nil {
		t.Fatal(err)
	}
	return pool
}

// Tamper runs SQL with the append-only trigger off, as the table's owner could.
func Tamper(t testing.TB, pool *pgxpool.Pool, sql string) {
	t.Helper()
	_, err := pool.Exec(t.Context(), "ALTER TABLE audit_log DISABLE TRIGGER append_only;"+sql+";ALTER TABLE audit_log ENABLE TRIGGER append_only")
	if err != nil {
		t.Fatal(err)
	}
}

// Secret returns a fixed test value for UNRECALL_KEY, which is different for each name.
func Secret(name string) string { return strings.Repeat(name, 32) }

// Ring returns the ring of the named secrets.
func Ring(t testing.TB, current string, old ...string) keyring.Ring {
	t.Helper()
	env := map[string]string{"UNRECALL_KEY": Secret(current)}
	for _, name := range old {
		env["UNRECALL_OLD_KEYS"] += Secret(name) + ","
	}
	ring, err := keyring.FromEnv(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	return ring
}
