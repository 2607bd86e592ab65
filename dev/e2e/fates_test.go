package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"unrecall/dev/embedder"
	"unrecall/internal/embed"
	"unrecall/internal/erasure"
)

// The engine's own tests have these rules one by one, on a store in memory. Here they meet the real servers.

func TestAnEmailAloneErasesAChatAppWhoseKeysSetNull(t *testing.T) {
	t.Parallel()
	hers, his := uuid.NewString(), uuid.NewString()
	p := newTables(t, fmt.Sprintf(`DELETE FROM memories WHERE id = 'hers';
		CREATE TABLE users (id int PRIMARY KEY, email text);
		CREATE TABLE threads (id uuid PRIMARY KEY, user_id int REFERENCES users ON DELETE SET NULL, title text);
		CREATE TABLE steps (id int PRIMARY KEY, thread uuid, output text);
		CREATE TABLE notes (id int PRIMARY KEY, user_id int REFERENCES users, body text, chat jsonb);
		INSERT INTO users VALUES (7, 'Ilsa@V.example'), (8, 'tobin@m.example');
		INSERT INTO threads VALUES ('%[1]s', 7, 'Treatment'), ('%[2]s', 8, 'Kayaks');
		INSERT INTO steps VALUES (7, '%[2]s', 'A sea kayak is longer.'), (8, '%[1]s', 'Flares are common.');
		INSERT INTO notes VALUES (1, 7, 'Thanks, Tobin Marsh! I was diagnosed with lupus. My sister lives at 4 Quay Road.', NULL),
			(2, 7, NULL, '[{"role": "user", "content": "Hi Tobin Marsh, I am allergic to nuts."}]'), (7, 8, 'I bought a kayak.', NULL)`, hers, his))
	p.configure(appWith("{name: public.users, owner: id}", "{name: public.threads, owner: user_id}", "{name: public.steps}", "{name: public.notes, owner: user_id}"))

	id := p.erase(erasure.AwaitingReview, "--email", "ilsa@v.example").Case
	p.review(id, "redact", p.waitingAre(id, "8 uncertain")["8"].ID)
	ended := p.wait(erasure.ErasedWithExceptions, id)
	p.tallies(ended, "app verified 5/5/0")
	p.excepts(ended, "unmapped") // steps
	p.has("SELECT email FROM users", "tobin@m.example")
	p.has("SELECT title || user_id FROM threads", "Kayaks8")
	p.has("SELECT output FROM steps", "A sea kayak is longer.")
	p.has("SELECT concat(body, chat) FROM notes", "I bought a kayak.")
}

func TestEachOfSeveralIDsIsErasedInEveryTableOfAPattern(t *testing.T) {
	t.Parallel()
	p := newTables(t, `CREATE TABLE chat_1 (id int PRIMARY KEY, owner text); CREATE TABLE chat_2 (LIKE chat_1 INCLUDING ALL);
		INSERT INTO chat_1 VALUES (1, 'ilsa'), (2, 'tobin'); INSERT INTO chat_2 VALUES (1, 'tobin'), (2, 'guest-41'), (3, 'guest-410')`)
	p.configure(appWith(`{name: "public.chat_*", owner: owner}`))
	p.tallies(p.erase(erasure.Erased, forIlsa("--id", "guest-41")...), "app verified 3/3/0")
	p.remembers()
	p.has("SELECT owner || id FROM (TABLE chat_1 UNION ALL TABLE chat_2) t", "tobin2", "tobin1", "guest-4103")
}

func TestRedactTakesHerEntryAloneFromASharedKey(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t), t.Context()
	server := r.ownRedis()
	_, err := server.Pipelined(ctx, func(p redis.Pipeliner) error {
		p.HSet(ctx, "scores", "u_1001", 100, "u_1002", 101)
		p.SAdd(ctx, "online", "u_1001", "u_1002")
		p.ZAdd(ctx, "ranks", redis.Z{Score: 1, Member: "u_1001"}, redis.Z{Score: 2, Member: "u_1002"})
		p.Set(ctx, "team", `["u_1001","u_1002"]`, 0)
		p.XAdd(ctx, &redis.XAddArgs{Stream: "events", ID: "1-1", Values: []string{"user", "u_1001"}})
		p.XAdd(ctx, &redis.XAddArgs{Stream: "events", ID: "2-1", Values: []string{"user", "u_1002"}})
		return nil
	})
	must(t, err)
	r.configure("destinations:\n" + cacheOn(server, `{name: "*", layer: content, shared: true}`))

	id := r.erase(erasure.AwaitingReview, "--id", "u_1001", "--name", "Ilsa Varnhagen").Case
	r.waitingAre(id, "scores mixed", "online mixed", "ranks mixed", "team mixed", "events mixed")
	r.review(id, "redact", "--all", "mixed")
	r.tallies(r.wait(erasure.Erased, id), "cache verified 5/0/5")
	left := fmt.Sprint(server.HGetAll(ctx, "scores").Val(), server.SMembers(ctx, "online").Val(), server.ZRangeWithScores(ctx, "ranks", 0, -1).Val(), server.Get(ctx, "team").Val())
	if want := `map[u_1002:101] [u_1002] [{2 u_1002}]["u_1002"]`; left != want {
		t.Errorf("got %s, want %s", left, want)
	}
	if events := server.XRange(ctx, "events", "-", "+").Val(); len(events) != 1 || events[0].ID != "2-1" {
		t.Errorf("the stream has %v, want his entry alone", events)
	}
}

func TestTheCopyOfARedactedJSONRowIsRebuiltInWeaviate(t *testing.T) {
	t.Parallel()
	const before, after = `{"note":"Ilsa Varnhagen pays late. Invoices go out on Mondays."}`, `{"note":"Invoices go out on Mondays."}`
	p, class, copyID := newTables(t, ""), newVectorClass(t, false), uuid.NewString()
	p.remember("shared", "tobin", before)
	class.call("POST", "/schema/"+class.name+"/properties", json.RawMessage(`{"name": "memory", "dataType": ["text"]}`), nil)
	class.call("POST", "/objects", vectorObject{Class: class.name, ID: copyID, Vector: embedder.Vector(before),
		Properties: map[string]string{"owner": "tobin", "content": before, "memory": "shared"}}, nil)
	p.configure(withEmbedder + appWith() + `  vectors: {kind: weaviate, url: "${WEAVIATE_URL}", grpc: "${WEAVIATE_GRPC}", exclude: ["*"], collections: [
		{name: ` + class.name + `, owner: owner, source: {field: memory, of: app/public.memories}, vector: {of: content}}]}` + "\n")

	p.tallies(p.erase(erasure.Erased, forIlsa("--mixed", "redact")...), "app verified 2/1/1", "vectors verified 1/0/1")
	p.remembers("shared|tobin|" + after)
	var stored vectorObject
	class.call("GET", "/objects/"+class.name+"/"+copyID+"?include=vector", nil, &stored)
	if stored.Properties["content"] != after || !embed.Same(stored.Vector, embedder.Vector(after)) {
		t.Errorf("the copy is %q, or its vector is not that of %q", stored.Properties["content"], after)
	}
}

func TestAnUnreadableValueIsAnExceptionThoughNothingMatched(t *testing.T) {
	t.Parallel()
	p := newTables(t, `DELETE FROM memories WHERE id = 'hers'; CREATE TABLE vault (id int PRIMARY KEY, secret bytea);
		INSERT INTO vault VALUES (1, sha512('a') || sha512('b'))`)
	p.configure(appWith("{name: public.vault, shared: true}"))
	p.excepts(p.erase(erasure.NothingFound, forIlsa()...), "unreadable")
	p.has("SELECT id::text FROM vault", "1")
}
