// Package sampleapp is a small AI memory app, for the demo and for tests. It keeps each memory in
// Postgres, Weaviate, Neo4j and Redis, as many such apps do, and knows nothing of how Unrecall works.
package sampleapp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/redis/go-redis/v9"
	"github.com/weaviate/weaviate-go-client/v4/weaviate"

	"unrecall/dev/embedder"
	"unrecall/internal/embed"
)

// Options says where an app lives.
type Options struct {
	// Namespace keeps this app apart from others on the same servers: lower-case letters and digits.
	Namespace string
	// Env holds the variables of .dev/env.
	Env map[string]string
	// RedisDB is the number of the Redis database.
	RedisDB int
	// Embedder takes the place of the simple local embedder.
	Embedder *Model
	// Chat writes the answers. Without it, an answer lists what was recalled.
	Chat *Model
}

// Model is a model behind an OpenAI-compatible API, whose URL often ends in /v1.
type Model struct {
	URL, Name string
}

// Names are where an app keeps its data.
type Names struct {
	PostgresURL, RedisURL     string // with the app's own database
	Class                     string
	Customer, Contact, Memory string // labels
	WorksAt, Mentions         string // relationship types
	CachePrefix               string // a customer's id follows it
}

// App is safe for concurrent use, but for Reset and Drop.
type App struct {
	Names Names

	opts    Options
	sql     *pgxpool.Pool
	vectors *weaviate.Client
	graph   neo4j.DriverWithContext
	cache   *redis.Client
	embed   *embed.Client // nil for the local embedder
	labels  *strings.Replacer
}

var namespace = regexp.MustCompile(`^[a-z][a-z0-9]{0,29}$`)

// Open returns an app. Reset creates its data.
func Open(ctx context.Context, opts Options) (_ *App, err error) {
	if !namespace.MatchString(opts.Namespace) {
		return nil, errors.New("a namespace is up to 30 lower-case letters and digits, and starts with a letter")
	}
	urls := map[string]*url.URL{}
	for _, name := range []string{"POSTGRES_URL", "WEAVIATE_URL", "NEO4J_URL", "REDIS_URL"} {
		if urls[name], err = url.Parse(opts.Env[name]); err != nil || urls[name].Host == "" {
			return nil, fmt.Errorf("%s is not a URL; run `make up`", name)
		}
	}
	a := &App{opts: opts}
	urls["POSTGRES_URL"].Path, urls["REDIS_URL"].Path = "/"+a.database(), "/"+strconv.Itoa(opts.RedisDB)
	upper := strings.ToUpper(opts.Namespace)
	title := upper[:1] + opts.Namespace[1:]
	a.Names = Names{
		PostgresURL: urls["POSTGRES_URL"].String(), RedisURL: urls["REDIS_URL"].String(), Class: title + "Memory",
		Customer: title + "Customer", Contact: title + "Contact", Memory: title + "Memory",
		WorksAt: upper + "_WORKS_AT", Mentions: upper + "_MENTIONS", CachePrefix: opts.Namespace + ":recall:",
	}
	a.labels = strings.NewReplacer(":Customer", ":"+a.Names.Customer, ":Contact", ":"+a.Names.Contact,
		":Memory", ":"+a.Names.Memory, ":WORKS_AT", ":"+a.Names.WorksAt, ":MENTIONS", ":"+a.Names.Mentions)
	if opts.Embedder != nil {
		a.embed = embed.New(opts.Embedder.URL, opts.Embedder.Name, "", 0)
	}

	cache, err := redis.ParseURL(a.Names.RedisURL)
	if err != nil {
		return nil, err
	}
	if a.vectors, err = weaviate.NewClient(weaviate.Config{Scheme: urls["WEAVIATE_URL"].Scheme, Host: urls["WEAVIATE_URL"].Host}); err != nil {
		return nil, err
	}
	if a.graph, err = neo4j.NewDriverWithContext(opts.Env["NEO4J_URL"], neo4j.BasicAuth(opts.Env["NEO4J_USER"], opts.Env["NEO4J_PASSWORD"], "")); err != nil {
		return nil, err
	}
	if a.sql, err = pgxpool.New(ctx, a.Names.PostgresURL); err != nil {
		return nil, errors.Join(err, a.graph.Close(ctx))
	}
	a.cache = redis.NewClient(cache)
	return a, nil
}

// Close releases the connections, and leaves the data.
func (a *App) Close() error {
	a.sql.Close()
	return errors.Join(a.graph.Close(context.Background()), a.cache.Close())
}

func (a *App) database() string { return "sample_" + a.opts.Namespace }

// cypher runs a query that is written with plain labels and types, under the namespace's.
func (a *App) cypher(ctx context.Context, query string, params map[string]any) ([]*neo4j.Record, error) {
	result, err := neo4j.ExecuteQuery(ctx, a.graph, a.labels.Replace(query), params, neo4j.EagerResultTransformer)
	if err != nil {
		return nil, fmt.Errorf("graph: %w", err)
	}
	return result.Records, nil
}

func (a *App) vector(ctx context.Context, text string) ([]float32, error) {
	if a.embed == nil {
		return embedder.Vector(text), nil
	}
	vectors, err := a.embed.Embed(ctx, []string{text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}
