package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"unrecall/adapters"
	"unrecall/adapters/internal/members"
)

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "postgres", Open: members.Opener(Open, listOf), Shape: adapters.Tables, Layer: "content",
	Keys: []string{"user", "password", "tls"}, Database: database,
	Fold: func(name string) string { return strings.TrimPrefix(name, "public.") }, Qualified: true,
	Inputs:  []adapters.Input{{Key: "url", Flag: "postgres", Variable: "POSTGRES_URL", Usage: "the app's Postgres `URL`"}},
	Residue: "purge again once no old snapshot or slot is left, and delete any server log, dump or other database there that has the text",
}

func database(url string) (string, error) {
	c, err := pgconn.ParseConfig(url)
	if err != nil {
		return "", errors.New("is not a Postgres connection string, or names a file that cannot be read; write postgres://user:password@host:5432/database")
	}
	host := strings.ToLower(c.Host)
	if host == "127.0.0.1" || host == "::1" || strings.HasPrefix(host, "/") {
		host = "localhost"
	}
	return fmt.Sprintf("postgres://%s:%d/%s", host, c.Port, cmp.Or(c.Database, c.User)), nil
}
