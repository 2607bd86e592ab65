package main

import (
	"context"
	"fmt"
	"net/url"

	"github.com/jackc/pgx/v5"
)

// database is a Postgres database of the bench's own.
type database struct {
	name, url string
	admin     *pgx.Conn
}

func createDatabase(ctx context.Context, server, name string) (*database, error) {
	address, err := url.Parse(server)
	if err != nil {
		return nil, err
	}
	admin, err := pgx.Connect(ctx, server)
	if err != nil {
		return nil, err
	}
	address.Path = name
	_, err = admin.Exec(ctx, "CREATE DATABASE "+name)
	return &database{name, address.String(), admin}, err
}

func (d *database) drop(ctx context.Context) error {
	defer func() { _ = d.admin.Close(ctx) }()
	_, err := d.admin.Exec(ctx, "DROP DATABASE "+d.name+" WITH (FORCE)")
	return err
}

type postgres struct {
	*database
	conn *pgx.Conn
}

func openPostgres(ctx context.Context, env map[string]string, name string) (store, error) {
	d, err := createDatabase(ctx, env["POSTGRES_URL"], name)
	if err != nil {
		return nil, err
	}
	p := &postgres{database: d}
	if p.conn, err = pgx.Connect(ctx, d.url); err != nil {
		return p, err
	}
	_, err = p.conn.Exec(ctx, "CREATE TABLE memories (id uuid PRIMARY KEY, customer_id text NOT NULL, content text NOT NULL)")
	return p, err
}

func (p *postgres) destination(bool) string {
	return fmt.Sprintf("app: {kind: postgres, url: %q, collections: [{name: memories, owner: customer_id}]", p.url)
}

func (p *postgres) load(ctx context.Context, of memories, from, to int) error {
	_, err := p.conn.CopyFrom(ctx, pgx.Identifier{"memories"}, []string{"id", "customer_id", "content"},
		pgx.CopyFromSlice(to-from, func(i int) ([]any, error) {
			m := of(from + i)
			return []any{[16]byte(m.id), m.owner, m.text}, nil
		}))
	if err == nil {
		_, err = p.conn.Exec(ctx, "VACUUM ANALYZE memories")
	}
	return err
}

func (p *postgres) stream(ctx context.Context) (int, error) {
	tag, err := p.conn.PgConn().ExecParams(ctx, "TABLE memories", nil, nil, nil, nil).Close()
	return int(tag.RowsAffected()), err
}

// ilike is the search that one would write by hand.
func (p *postgres) ilike(ctx context.Context) error {
	patterns := make([]string, len(spellings))
	for i, spelling := range spellings {
		patterns[i] = "%" + spelling + "%"
	}
	_, err := p.conn.Exec(ctx, "SELECT id FROM memories WHERE customer_id = $1 OR content ILIKE ANY ($2)", subject.ID, patterns)
	return err
}
