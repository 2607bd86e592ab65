package truth

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
)

// maxObjects is Weaviate's limit on one page, and far more than an app here holds.
const maxObjects = 10_000

// Read returns every record, with vectors if asked.
func (a *App) Read(ctx context.Context, vectors bool) (Snapshot, error) {
	s := Snapshot{}
	return s, errors.Join(a.readRows(ctx, s), a.readObjects(ctx, s, vectors), a.readGraph(ctx, s), a.readKeys(ctx, s, CacheEntry), a.readKeys(ctx, s, Note),
		a.documents.read(ctx, s), a.messages.read(ctx, s))
}

func (a *App) readRows(ctx context.Context, into Snapshot) error {
	rows, _ := a.sql.Query(ctx, `SELECT $1::text, id, id, name FROM customers
		UNION ALL SELECT $2::text, id, coalesce(owner, ''), content FROM memories
		UNION ALL SELECT $3::text, id, coalesce(owner, ''), content FROM threads`, CustomerRow, Row, Thread)
	var key Key
	var stored Stored
	_, err := pgx.ForEachRow(rows, []any{&key.Kind, &key.ID, &stored.Owner, &stored.Text}, func() error {
		into[key] = stored
		return nil
	})
	return err
}

func (a *App) readObjects(ctx context.Context, into Snapshot, vectors bool) error {
	get := a.vectors.Data().ObjectsGetter().WithClassName(a.class()).WithLimit(maxObjects)
	if vectors {
		get = get.WithVector()
	}
	objects, err := get.Do(ctx)
	if err != nil {
		return fmt.Errorf("vectors: %w", err)
	}
	for _, o := range objects {
		p, _ := o.Properties.(map[string]any)
		into[Key{Object, o.ID.String()}] = Stored{text(p["owner"]), text(p["source"]), text(p["content"]), o.Vector}
	}
	return nil
}

func (a *App) readGraph(ctx context.Context, into Snapshot) error {
	records, err := a.cypher(ctx, `
		MATCH (n:Customer) RETURN [$customer, n.id, n.id, null, n.name] AS record
		UNION ALL MATCH (n:Memory) RETURN [$node, n.id, n.owner, n.source, n.content] AS record
		UNION ALL MATCH (from)-[e:MENTIONS]->(to) RETURN [$edge, e.id, to.id, from.id, null] AS record`,
		map[string]any{"customer": string(CustomerNode), "node": string(Node), "edge": string(Edge)})
	for _, r := range records {
		v := r.Values[0].([]any)
		into[Key{Kind(text(v[0])), text(v[1])}] = Stored{Owner: text(v[2]), Source: text(v[3]), Text: text(v[4])}
	}
	return err
}

func (a *App) readKeys(ctx context.Context, into Snapshot, kind Kind) error {
	prefix := a.redisPrefix(kind)
	keys, err := a.cache.Keys(ctx, prefix+"*").Result()
	if err != nil {
		return err
	}
	pipe, hashes := a.cache.Pipeline(), map[string]*redis.MapStringStringCmd{}
	for _, key := range keys {
		hashes[key] = pipe.HGetAll(ctx, key)
	}
	_, err = pipe.Exec(ctx)
	for key, hash := range hashes {
		if h := hash.Val(); len(h) > 0 {
			into[Key{kind, strings.TrimPrefix(key, prefix)}] = Stored{Owner: h["owner"], Source: h["source"], Text: h["content"]}
		}
	}
	return err
}

// text reads a null as empty.
func text(value any) string {
	s, _ := value.(string)
	return s
}
