package e2e

import (
	"cmp"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"unrecall/adapters"
	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// attends checks that a status asks for attention, with this in its cause.
func (r *rig) attends(status erasure.Status, cause string) {
	r.t.Helper()
	if !slices.ContainsFunc(status.Attention, func(a erasure.Attention) bool { return strings.Contains(a.Cause, cause) }) {
		r.t.Errorf("want attention for %q, got %+v", cause, status.Attention)
	}
}

// resumes retries a case that needs attention, unless it has gone on by itself, and expects it to end in that state.
func (r *rig) resumes(id string, want erasure.State) erasure.Status {
	r.t.Helper()
	r.starter("retry", id)
	eventually(r.t, "the case go on", func() bool {
		return decode[erasure.Status](r.t, r.starter("status", id, "--wait", "--json")).State != erasure.NeedsAttention
	})
	return r.wait(want, id)
}

func redisAt(address string) string {
	return `destinations:
  kv:
    kind: redis
    url: redis://` + address + `
    collections: [{name: "memory:*", layer: content, owner: {field: $key, pattern: "^memory:([^:]+):"}}]
`
}

func TestACaseRefusesAStaleRedisReplica(t *testing.T) {
	t.Parallel()
	// Its primary is gone, so it has nothing, and says so with no error.
	replica := testenv.Redis(t, filepath.Join(testenv.Extra(t, "tools"), "redis-server"), "--replicaof", "127.0.0.1", testenv.FreePort(t))
	r := newRig(t).configure(withNoWait + redisAt(replica.Options().Addr))
	status := r.erase(erasure.NeedsAttention, forIlsa()...)
	r.attends(status, "replica")
	r.starter("cancel", status.Case)
}

func TestAnalyzeIsTriedAgain(t *testing.T) {
	t.Parallel()
	// ANALYZE works out the index's expression, which fails for as long as the table out_of_order has a row.
	p := newTables(t, `CREATE TABLE out_of_order (); INSERT INTO memories VALUES ('more', 'tobin', 'Rain.');
	CREATE FUNCTION fragile(text) RETURNS text IMMUTABLE LANGUAGE plpgsql
		AS $$ BEGIN IF EXISTS (SELECT FROM public.out_of_order) THEN RAISE 'no'; END IF; RETURN $1; END $$;
	CREATE INDEX ON memories (fragile(id)); ANALYZE memories; INSERT INTO out_of_order DEFAULT VALUES`)
	const remembered = "SELECT attname::text FROM pg_stats s WHERE tablename = 'memories' AND s::text LIKE '%calls before noon%'"
	p.configure(withNoWait + appWith() + "    exclude: [public.out_of_order]")
	id := p.erase(erasure.NeedsAttention, forIlsa()...).Case
	p.remembers("more|tobin|Rain.")
	p.has(remembered, "content")
	p.exec("DELETE FROM out_of_order")
	p.resumes(id, erasure.Erased)
	p.has(remembered)
}

func TestSQLiteIndexesForgetHerOrAreExceptions(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "app.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer func() { must(t, db.Close()) }()
	_, err = db.ExecContext(t.Context(), `CREATE TABLE memories (id INTEGER PRIMARY KEY, owner TEXT, body TEXT);
	INSERT INTO memories VALUES (1, 'ilsa', 'Has lupus.'), (2, 'tobin', 'Likes tea.'), (3, 'tobin', '`+bothMet+`');
	CREATE VIRTUAL TABLE words USING fts5(body, content=memories, content_rowid=id); INSERT INTO words (words) VALUES ('rebuild');
	CREATE VIRTUAL TABLE bare USING fts5(body, content=''); CREATE VIRTUAL TABLE loose USING vec0(embedding float[2]);
	CREATE VIRTUAL TABLE near USING vec0(embedding float[`+fmt.Sprint(len(embedder.Vector("tea")))+`]);
	INSERT INTO near (rowid, embedding) VALUES (1, `+vectorOf("Has lupus.")+`), (2, `+vectorOf("Likes tea.")+`), (3, `+vectorOf(bothMet)+`)`)
	must(t, err)
	p := newTables(t, "")
	p.configure(withEmbedder + `destinations:
  file:
    kind: sqlite
    url: ` + path + `
    exclude: [words, bare]
    collections:
      - {name: memories, owner: owner}
      - {name: loose}
      - {name: near, layer: embedding, source: {field: rowid, of: file/memories}, vector: {name: embedding, of: body}}`)
	p.excepts(p.erase(erasure.ErasedWithExceptions, forIlsa("--mixed", "redact")...), "unreached", "unreached", "unmapped") // bare, and loose twice
	for query, want := range map[string]string{
		"SELECT rowid FROM words('lupus OR varnhagen')": "", "SELECT rowid FROM words('tea OR invoices')": "2,3", "SELECT rowid FROM near": "2,3",
		"SELECT rowid FROM near WHERE vec_distance_cosine(embedding, " + vectorOf(bothMetRedacted) + ") < 0.001": "3",
	} {
		var got string
		must(t, db.QueryRowContext(t.Context(), "WITH q(n) AS ("+query+") SELECT coalesce(group_concat(n ORDER BY n), '') FROM q").Scan(&got))
		testenv.Equal(t, query[:min(len(query), 60)], got, want)
	}
}

func TestAStoreGoesDownWhileADecisionIsCarriedOut(t *testing.T) {
	t.Parallel()
	p := newTables(t, "CREATE EXTENSION vector; CREATE TABLE vectors (memory text PRIMARY KEY, embedding vector); INSERT INTO vectors VALUES ('shared', "+vectorOf(bothMet)+")")
	p.remember("shared", "tobin", bothMet)
	address, err := url.Parse(p.env["APP_URL"])
	must(t, err)
	line := newBreaker(t, address.Host)
	address.Host = line.address
	p.env["APP_URL"] = address.String()
	p.configure(withNoWait + withEmbedder + appWith("{name: public.vectors, layer: embedding, source: {field: memory, of: app/public.memories}, vector: {name: embedding, of: content}}"))
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case

	// The app holds the row, so the rewrite is under way, and its vector rebuilt, when the line is cut.
	app, err := p.db.Begin(t.Context())
	must(t, err)
	defer func() { _ = app.Rollback(t.Context()) }()
	_, err = app.Exec(t.Context(), "SELECT FROM memories WHERE id = 'shared' FOR UPDATE")
	must(t, err)
	p.review(id, "redact", "--all", "mixed")
	eventually(t, "the rewrite meet the lock", func() bool { return strings.Contains(p.log.String(), "holds a lock") })
	line.set(true)
	must(t, app.Rollback(t.Context()))
	eventually(t, "the rewrite meet the cut line", func() bool { return strings.Contains(p.log.String(), "no connection to Postgres") })
	p.blames(p.wait(erasure.NeedsAttention, id), "app")
	p.remembers("shared|tobin|" + bothMet)
	p.embeds("SELECT embedding::real[] FROM vectors", bothMetRedacted)

	line.set(false)
	p.tallies(p.resumes(id, erasure.Erased), "app verified 3/1/2")
	p.remembers("shared|tobin|" + bothMetRedacted)
	p.embeds("SELECT embedding::real[] FROM vectors", bothMetRedacted)
}

func TestAValuePastTheLimitIsAnException(t *testing.T) {
	t.Parallel()
	huge := fmt.Sprintf("repeat('Ilsa Varnhagen. ', %d)", adapters.MaxValue/16+1)
	p := newTables(t, "ALTER TABLE memories ALTER content SET COMPRESSION lz4; INSERT INTO memories VALUES ('long', 'tobin', "+huge+"), ('her long', 'ilsa', "+huge+")")
	p.configure(appWith())
	p.excepts(p.erase(erasure.ErasedWithExceptions, forIlsa()...), "unreadable")
	p.has("SELECT id FROM memories", "his", "long")
}

func TestHerMembersLeaveLongKeysThatEveryoneShares(t *testing.T) {
	t.Parallel()
	const n = 3000 // past what is parsed at once
	server := testenv.Redis(t, filepath.Join(testenv.Extra(t, "tools"), "redis-server"))
	pipe := server.Pipeline()
	for i := range n {
		who := cmp.Or(map[int]string{1500: "u_1001", 2500: "Ilsa Varnhagen"}[i], fmt.Sprint("u_", 2000+i))
		pipe.Do(t.Context(), "zadd", "memory:scores", i, who)
		pipe.Do(t.Context(), "xadd", "memory:events", "*", "user", who, "event", "signed in")
		if i != 1500 {
			pipe.Do(t.Context(), "zadd", "memory:names", i, who)
		}
	}
	_, err := pipe.Exec(t.Context())
	must(t, err)
	r := newRig(t).configure(redisAt(server.Options().Addr))
	id := r.erase(erasure.AwaitingReview, "--id", "u_1001", "--name", "Ilsa Varnhagen").Case
	r.waitingAre(id, "memory:scores mixed", "memory:names mixed", "memory:events mixed")
	r.review(id, "redact", "--all", "mixed")
	r.tallies(r.wait(erasure.Erased, id), "kv verified 3/0/3")
	for key, count := range map[string]string{"memory:scores": "zcard", "memory:names": "zcard", "memory:events": "xlen"} {
		testenv.Equal(t, key, server.Do(t.Context(), count, key).Val(), int64(n-2))
	}
	if left := fmt.Sprint(server.ZRange(t.Context(), "memory:scores", 0, -1).Val(), server.XRange(t.Context(), "memory:events", "-", "+").Val()); strings.Contains(left, "Ilsa") || strings.Contains(left, "u_1001") {
		t.Error("she is still a member")
	}
}

func TestHerMemberLeavesAKeyWholeAndTheKeyStays(t *testing.T) {
	t.Parallel()
	server, ctx := testenv.Redis(t, filepath.Join(testenv.Extra(t, "tools"), "redis-server")), t.Context()
	for _, command := range []string{
		"zadd memory:slugs 17 quillfox 18 marlowe_b 19 tansy42", "sadd memory:online quillfox marlowe_b", "rpush memory:recent tansy42 quillfox marlowe_b",
		"hset memory:uids quillfox 17 marlowe_b 18", "hset memory:names 17 quillfox 18 marlowe_b",
		"zadd memory:events 1 reply:40:uid:17 2 reply:40:uid:18 3 reply:17:uid:170", "rpush memory:queue reply:40:uid:18 reply:40:uid:17",
		"hset memory:seen reply:40:uid:17 1 reply:40:uid:18 1", "sadd memory:alone reply:41:uid:17",
	} {
		var args []any
		for word := range strings.FieldsSeq(command) {
			args = append(args, word)
		}
		must(t, server.Do(ctx, args...).Err())
	}
	r := newRig(t).configure(redisAt(server.Options().Addr))
	id := r.erase(erasure.AwaitingReview, "--id", "17", "--name", "Ilsa Varnhagen", "--alias", "quillfox").Case
	r.review(id, "redact", "--all", "mixed")
	r.review(id, "redact", "--all", "uncertain")
	r.wait(erasure.Erased, id)
	testenv.Equal(t, "what is left", fmt.Sprint(
		server.ZRangeWithScores(ctx, "memory:slugs", 0, -1).Val(), server.SMembers(ctx, "memory:online").Val(), server.LRange(ctx, "memory:recent", 0, -1).Val(),
		server.HGetAll(ctx, "memory:uids").Val(), server.HGetAll(ctx, "memory:names").Val(),
		server.ZRange(ctx, "memory:events", 0, -1).Val(), server.LRange(ctx, "memory:queue", 0, -1).Val(),
		server.HGetAll(ctx, "memory:seen").Val(), server.Keys(ctx, "memory:alone").Val(),
	), "[{18 marlowe_b} {19 tansy42}] [marlowe_b] [tansy42 marlowe_b] map[marlowe_b:18] map[18:marlowe_b] [reply:40:uid:18 reply:17:uid:170] [reply:40:uid:18] map[reply:40:uid:18:1] []")
}

func TestTheLastOfManyListedTablesIsSearchedAndReadBack(t *testing.T) {
	t.Parallel()
	var statements string
	var collections []string
	for n := range 40 {
		statements += fmt.Sprintf("CREATE SCHEMA t%d; CREATE TABLE t%[1]d.mem (id int PRIMARY KEY, owner text); INSERT INTO t%[1]d.mem VALUES (1, 'tobin');", n)
		collections = append(collections, fmt.Sprintf("{name: t%d.mem, owner: owner}", n))
	}
	p := newTables(t, statements+`INSERT INTO t39.mem VALUES (2, 'ilsa');
	CREATE TABLE users (id text PRIMARY KEY, email text); INSERT INTO users VALUES ('ilsa', 'ilsa@v.example'), ('tobin', 'tobin@m.example')`)
	p.configure(appWith(append(collections, "{name: public.users, owner: id}")...))
	status := p.erase(erasure.Erased, "--email", "ilsa@v.example")
	p.tallies(status, "app verified 3/3/0")
	testenv.Equal(t, "records read back", p.receipt(status.Case).Destinations[0].Checks.ReadBack, 3)
	p.has("SELECT owner FROM t39.mem UNION ALL SELECT id FROM users", "tobin", "tobin")
}
