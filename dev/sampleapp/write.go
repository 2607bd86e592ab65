package sampleapp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/filters"
)

const cacheLife = time.Hour

// Customer is an entry in the directory. One with a Parent is that customer's contact.
type Customer struct {
	ID, Kind, Name          string
	Aliases, Emails, Phones []string
	Parent                  string
}

// AddCustomer adds a customer to the directory and the graph, unless the id is known.
func (a *App) AddCustomer(ctx context.Context, c Customer) error {
	added, err := a.sql.Exec(ctx, "INSERT INTO customers VALUES ($1, $2, $3, $4, $5, $6, nullif($7, '')) ON CONFLICT DO NOTHING",
		c.ID, c.Kind, c.Name, c.Aliases, c.Emails, c.Phones, c.Parent)
	if err != nil || added.RowsAffected() == 0 {
		return err
	}
	query := "MERGE (n:Customer {id: $id}) SET n.name = $name"
	if c.Parent != "" {
		query = `MATCH (employer:Customer {id: $parent})
			MERGE (n:Contact {id: $id}) SET n.name = $name, n.parentId = $parent
			MERGE (n)-[:WORKS_AT]->(employer)`
	}
	_, err = a.cypher(ctx, query, map[string]any{"id": c.ID, "name": c.Name, "parent": c.Parent})
	return err
}

// Ingest stores a memory in all four stores, and returns its id. An unknown user becomes a customer.
func (a *App) Ingest(ctx context.Context, user, text string) (string, error) {
	vector, err := a.vector(ctx, text)
	if err != nil {
		return "", err
	}
	if err := a.AddCustomer(ctx, Customer{ID: user, Kind: "person", Name: user}); err != nil {
		return "", err
	}
	id := uuid.NewString()
	if _, err := a.sql.Exec(ctx, "INSERT INTO memories (id, customer_id, content) VALUES ($1, $2, $3)", id, user, text); err != nil {
		return "", err
	}
	memory := map[string]any{"memoryId": id, "customerId": user, "content": text}
	if _, err := a.vectors.Data().Creator().WithClassName(a.Names.Class).WithProperties(memory).WithVector(vector).Do(ctx); err != nil {
		return "", fmt.Errorf("vectors: %w", err)
	}
	_, err = a.cypher(ctx, `CREATE (m:Memory) SET m = $memory WITH m
		CALL () { MATCH (n:Customer) RETURN n UNION MATCH (n:Contact) RETURN n }
		WITH m, n WHERE m.content CONTAINS n.name
		CREATE (m)-[:MENTIONS]->(n)`, map[string]any{"memory": memory})
	if err != nil {
		return "", err
	}
	// The user's cached recalls are now out of date.
	_, err = a.cache.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.Del(ctx, a.Names.CachePrefix+user)
		a.keep(ctx, pipe, user, latestField, text)
		return nil
	})
	return id, err
}

// keep adds to the user's hash in the cache.
func (a *App) keep(ctx context.Context, pipe redis.Pipeliner, user, field string, value any) {
	pipe.HSet(ctx, a.Names.CachePrefix+user, "owner", user, field, value)
	pipe.Expire(ctx, a.Names.CachePrefix+user, cacheLife)
}

// addMessage keeps nothing for someone who is not a customer, or is one no longer.
func (a *App) addMessage(ctx context.Context, user, thread, role, text string) error {
	_, err := a.sql.Exec(ctx, `INSERT INTO messages (thread_id, role, content, meta)
		SELECT $2, $3, $4, jsonb_build_object('user_id', id) FROM customers WHERE id = $1`, user, thread, role, text)
	return err
}

// Delete is the app's own delete action. Like most, it removes what the user owns, and leaves
// their contacts and what other customers' memories say of them.
func (a *App) Delete(ctx context.Context, user string) error {
	batch := &pgx.Batch{}
	batch.Queue("DELETE FROM messages WHERE meta->>'user_id' = $1", user)
	batch.Queue("DELETE FROM memories WHERE customer_id = $1", user)
	batch.Queue("DELETE FROM customers WHERE id = $1", user)
	_, vectors := a.vectors.Batch().ObjectsBatchDeleter().WithClassName(a.Names.Class).WithWhere(ownedBy(user)).Do(ctx)
	_, graph := a.cypher(ctx, `CALL () {
			MATCH (n:Memory {customerId: $user}) RETURN n
			UNION MATCH (n:Customer {id: $user}) RETURN n
			UNION MATCH (n:Contact {id: $user}) RETURN n
		} DETACH DELETE n`, map[string]any{"user": user})
	return errors.Join(vectors, graph, a.sql.SendBatch(ctx, batch).Close(), a.cache.Del(ctx, a.Names.CachePrefix+user).Err())
}

// ownedBy is exact only because the class does not split customerId into words.
func ownedBy(user string) *filters.WhereBuilder {
	return filters.Where().WithPath([]string{"customerId"}).WithOperator(filters.Equal).WithValueText(user)
}
