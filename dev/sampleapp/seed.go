package sampleapp

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/weaviate/weaviate/entities/models"
)

// The seeded data that the demo is about. All of it is invented.
const (
	Acme  = "cus_42" // Acme Corp
	Maria = "con_17" // Maria Santos, who works there
	Beta  = "cus_77" // Beta Inc
	// SharedMemory belongs to Beta Inc, and mentions Acme Corp.
	SharedMemory = "Acme Corp and Beta Inc both renewed in March. Acme Corp pays late. Invoices go out on Mondays."
)

var customers = []Customer{
	{ID: Acme, Kind: "organization", Name: "Acme Corp", Aliases: []string{"Acme"}, Emails: []string{"billing@acme.example"}},
	{ID: Maria, Kind: "person", Name: "Maria Santos", Emails: []string{"maria@acme.example"}, Phones: []string{"+1 202 555 0142"}, Parent: Acme},
	{ID: Beta, Kind: "organization", Name: "Beta Inc", Emails: []string{"accounts@beta.example"}},
	{ID: "con_23", Kind: "person", Name: "Jonas Lindqvist", Emails: []string{"jonas@beta.example"}, Parent: Beta},
	{ID: "cus_420", Kind: "organization", Name: "Quillmoor Press", Emails: []string{"hello@quillmoor.example"}},
	{ID: "cus_93", Kind: "person", Name: "Tobin Okwuosa", Emails: []string{"tobin@okwuosa.example"}},
}

var memories = []struct{ user, text string }{
	{Acme, "Acme Corp wants its invoices in euros."},
	{Acme, "Maria Santos prefers calls before noon."},
	{Beta, "Beta Inc is moving to the annual plan."},
	{Beta, "Jonas Lindqvist signs off on renewals."},
	{Beta, SharedMemory},
	{"cus_420", "Quillmoor Press needs single sign-on by autumn."},
	{"cus_93", "Tobin Okwuosa likes short answers."},
}

var messages = []struct{ user, thread, text string }{
	{Acme, "th-1001", "Can you send our invoices in euros?"},
	{Beta, "th-1002", "What would the annual plan cost us?"},
	{"cus_93", "th-1003", "Please keep your answers short."},
}

const schema = `
DROP SCHEMA public CASCADE;
CREATE SCHEMA public;
CREATE TABLE customers (
	id text PRIMARY KEY, kind text NOT NULL, name text NOT NULL,
	aliases text[], emails text[], phones text[], parent_id text);
CREATE TABLE memories (
	id uuid PRIMARY KEY, customer_id text, content text NOT NULL,
	created_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE messages (
	id uuid PRIMARY KEY DEFAULT gen_random_uuid(), thread_id text NOT NULL, role text NOT NULL,
	content text NOT NULL, meta jsonb NOT NULL, created_at timestamptz NOT NULL DEFAULT now())`

// Reset throws away what the namespace holds, and seeds it again. The database itself stays, so
// that a running worker keeps its connections.
func (a *App) Reset(ctx context.Context) error {
	if err := errors.Join(a.createDatabase(ctx), a.empty(ctx)); err != nil {
		return err
	}
	if _, err := a.sql.Exec(ctx, schema); err != nil {
		return err
	}
	property := func(name, tokenization string) *models.Property {
		return &models.Property{Name: name, DataType: []string{"text"}, Tokenization: tokenization}
	}
	err := a.vectors.Schema().ClassCreator().WithClass(&models.Class{Class: a.Names.Class, Vectorizer: "none", Properties: []*models.Property{
		property("memoryId", "field"), property("customerId", "field"), property("content", "word"),
	}}).Do(ctx)
	if err != nil {
		return fmt.Errorf("vectors: %w", err)
	}
	for _, c := range customers {
		if err := a.AddCustomer(ctx, c); err != nil {
			return err
		}
	}
	for _, m := range memories {
		if _, err := a.Ingest(ctx, m.user, m.text); err != nil {
			return err
		}
	}
	for _, m := range messages {
		if err := a.addMessage(ctx, m.user, m.thread, "user", m.text); err != nil {
			return err
		}
	}
	return nil
}

// Drop removes all that the namespace holds, its database included.
func (a *App) Drop(ctx context.Context) error {
	a.sql.Reset()
	return errors.Join(a.empty(ctx), a.admin(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "DROP DATABASE IF EXISTS "+a.database()+" WITH (FORCE)")
		return err
	}))
}

func (a *App) createDatabase(ctx context.Context) error {
	return a.admin(ctx, func(conn *pgx.Conn) error {
		var exists bool
		err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", a.database()).Scan(&exists)
		if err == nil && !exists {
			_, err = conn.Exec(ctx, "CREATE DATABASE "+a.database())
		}
		return err
	})
}

// admin connects to another database than the app's, which may not exist.
func (a *App) admin(ctx context.Context, work func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, a.opts.Env["POSTGRES_URL"])
	if err != nil {
		return err
	}
	return errors.Join(work(conn), conn.Close(ctx))
}

// empty clears the three stores that the namespace shares with others.
func (a *App) empty(ctx context.Context) error {
	if err := a.vectors.Schema().ClassDeleter().WithClassName(a.Names.Class).Do(ctx); err != nil {
		return fmt.Errorf("vectors: %w", err)
	}
	for _, label := range []string{":Memory", ":Contact", ":Customer"} {
		if _, err := a.cypher(ctx, "MATCH (n"+label+") DETACH DELETE n", nil); err != nil {
			return err
		}
	}
	keys, err := a.cache.Keys(ctx, a.Names.CachePrefix+"*").Result()
	if err != nil || len(keys) == 0 {
		return err
	}
	return a.cache.Del(ctx, keys...).Err()
}
