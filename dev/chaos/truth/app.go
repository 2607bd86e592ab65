package truth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/redis/go-redis/v9"
	"github.com/weaviate/weaviate-go-client/v4/weaviate"
	"github.com/weaviate/weaviate/entities/models"
)

// App is a memory app's data in the six stores. Its name begins its class, its labels, its
// relationship type and its Redis keys, so it can share the servers.
type App struct {
	name      string
	sql       *pgxpool.Pool
	vectors   *weaviate.Client
	graph     neo4j.DriverWithContext
	cache     *redis.Client
	documents documents
	messages  messages
}

// Open connects to the servers in env, whose POSTGRES_URL, MONGODB_URL and MYSQL_URL are empty databases. The name is
// letters and digits, and begins with a capital.
func Open(ctx context.Context, name string, env map[string]string) (*App, error) {
	a := &App{name: name}
	cache, err := redis.ParseURL(env["REDIS_URL"])
	if err != nil {
		return nil, err
	}
	vectors, err := url.Parse(env["WEAVIATE_URL"])
	if err != nil {
		return nil, err
	}
	if a.vectors, err = weaviate.NewClient(weaviate.Config{Scheme: vectors.Scheme, Host: vectors.Host}); err != nil {
		return nil, err
	}
	if a.graph, err = neo4j.NewDriverWithContext(env["NEO4J_URL"], neo4j.BasicAuth(env["NEO4J_USER"], env["NEO4J_PASSWORD"], "")); err != nil {
		return nil, err
	}
	if a.sql, err = pgxpool.New(ctx, env["POSTGRES_URL"]); err != nil {
		return nil, errors.Join(err, a.graph.Close(ctx))
	}
	a.cache = redis.NewClient(cache)
	if a.documents, err = openDocuments(env["MONGODB_URL"]); err == nil {
		a.messages, err = openMessages(env["MYSQL_URL"])
	}
	return a, err
}

// Create makes the tables and the class.
func (a *App) Create(ctx context.Context) error {
	class := &models.Class{Class: a.class(), Vectorizer: "none"}
	for _, name := range []string{"owner", "source", "content"} {
		class.Properties = append(class.Properties, &models.Property{Name: name, DataType: []string{"text"}})
	}
	_, err := a.sql.Exec(ctx, `CREATE TABLE customers (id text PRIMARY KEY, name text NOT NULL, email text);
		CREATE TABLE threads (id text PRIMARY KEY, owner text REFERENCES customers ON DELETE SET NULL, content text NOT NULL);
		CREATE TABLE memories (id text PRIMARY KEY, owner text, content text NOT NULL)`)
	return errors.Join(err, a.messages.create(ctx), a.vectors.Schema().ClassCreator().WithClass(class).Do(ctx))
}

// Drop removes what the app has in Weaviate, Neo4j and Redis, and closes the connections.
func (a *App) Drop(ctx context.Context) error {
	a.sql.Close()
	keys, err := a.cache.Keys(ctx, a.name+":*").Result()
	if len(keys) > 0 {
		err = a.cache.Del(ctx, keys...).Err()
	}
	_, graph := a.cypher(ctx, "MATCH (n:Customer|Memory) DETACH DELETE n", nil)
	return errors.Join(err, graph, a.vectors.Schema().ClassDeleter().WithClassName(a.class()).Do(ctx), a.graph.Close(ctx), a.cache.Close(),
		a.documents.Database().Client().Disconnect(ctx), a.messages.Close())
}

func (a *App) class() string { return a.name + "Memory" }

func (a *App) redisPrefix(kind Kind) string {
	if kind == Note {
		return a.name + ":note:"
	}
	return a.name + ":recall:"
}

// cypher runs a query that is written with plain labels, under the app's.
func (a *App) cypher(ctx context.Context, query string, params map[string]any) ([]*neo4j.Record, error) {
	query = strings.NewReplacer(":Customer", ":"+a.name+"Customer", ":Memory", ":"+a.class(), "|Memory", "|"+a.class(), ":MENTIONS", ":"+a.name+"Mentions").Replace(query)
	result, err := neo4j.ExecuteQuery(ctx, a.graph, query, params, neo4j.EagerResultTransformer)
	if err != nil {
		return nil, fmt.Errorf("graph: %w", err)
	}
	return result.Records, nil
}
