package testenv

import (
	"context"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Postgres creates a database that is dropped when the test ends, and runs the statements in it.
func Postgres(t testing.TB, statements string) (address string, conn *pgx.Conn) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := context.Background() // the test's own ends before the clean-up
	u, err := url.Parse(Get(t, "POSTGRES_URL"))
	must(err)
	admin, err := pgx.Connect(ctx, u.String())
	must(err)
	u.Path = Name()
	_, err = admin.Exec(ctx, "CREATE DATABASE "+u.Path)
	must(err)
	t.Cleanup(func() {
		_, err := admin.Exec(ctx, "DROP DATABASE "+u.Path+" WITH (FORCE)")
		must(err)
		must(admin.Close(ctx))
	})
	conn, err = pgx.Connect(ctx, u.String())
	must(err)
	t.Cleanup(func() { must(conn.Close(ctx)) })
	_, err = conn.Exec(ctx, statements)
	must(err)
	return u.String(), conn
}
