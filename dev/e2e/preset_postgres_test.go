package e2e

import (
	"crypto/rand"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
	_ "modernc.org/sqlite"

	"unrecall/internal/erasure"
)

func TestPresetMem0OnPostgresWithHistory(t *testing.T) {
	p := newPresetRig(t)
	p.postgres(`CREATE TABLE mem0 (id uuid PRIMARY KEY, vector vector(256), payload jsonb);
		CREATE TABLE mem0_entities (LIKE mem0 INCLUDING ALL); CREATE TABLE mem0migrations (LIKE mem0 INCLUDING ALL)`)
	p.env["HISTORY"] = filepath.Join(t.TempDir(), "history.db")
	history, err := sql.Open("sqlite", p.env["HISTORY"])
	must(t, err)
	t.Cleanup(func() { must(t, history.Close()) })
	log := func(statement string, args ...any) {
		_, err := history.ExecContext(t.Context(), statement, args...)
		must(t, err)
	}
	log(`CREATE TABLE history (id TEXT PRIMARY KEY, memory_id TEXT, old_memory TEXT, new_memory TEXT, event TEXT, is_deleted INTEGER);
		CREATE TABLE messages (id TEXT PRIMARY KEY, session_scope TEXT, role TEXT, content TEXT)`)
	add := func(table, id string, payload map[string]any) {
		p.exec("INSERT INTO "+table+" VALUES ($1, $2, $3)", id, presetVector(payload["data"].(string)), payload)
	}
	for _, m := range presetMemories {
		add("mem0", m.id, map[string]any{
			"data": m.text, "user_id": m.user, "agent_id": "helper", "hash": presetMD5(m.text), "text_lemmatized": strings.ToLower(m.text),
		})
		log("INSERT INTO history VALUES ('h' || ?1, ?1, NULL, ?2, 'ADD', 0)", m.id, m.text)
		log("INSERT INTO messages VALUES ('m' || ?1, 'agent_id=helper&user_id=' || ?2, 'user', ?3)", m.id, m.user, m.text)
	}
	// The older TypeScript SDK spells the owner's key differently.
	add("mem0", presetID(4), map[string]any{"data": "I bought marzipan by mistake.", "userId": "ilsa"})
	// A memory of his that is wholly about her has nothing left once redacted, and shares an entity with one that stays.
	add("mem0", presetID(5), map[string]any{"data": "Ilsa Varnhagen lives near Quillmoor.", "user_id": "tobin"})
	add("mem0_entities", presetID(6), map[string]any{"data": "Ilsa Varnhagen", "user_id": "tobin", "linked_memory_ids": []string{presetID(3), presetID(5)}})
	add("mem0_entities", presetID(7), map[string]any{"data": "Quillmoor", "user_id": "tobin", "linked_memory_ids": []string{presetID(2), presetID(5)}})
	dump := func() []string {
		var rows string
		must(t, history.QueryRowContext(t.Context(), `SELECT group_concat(row, char(10)) FROM (
			SELECT json_array(id, memory_id, old_memory, new_memory) AS row FROM history
			UNION ALL SELECT json_array(id, session_scope, content) FROM messages)`).Scan(&rows))
		return append(p.dump(), strings.Split(rows, "\n")...)
	}
	before := dump()
	p.start(`
  memories: {kind: postgres, url: '${APP_URL}', preset: mem0}
  history: {kind: sqlite, url: '${HISTORY}', preset: mem0}`)

	p.exec("CREATE SCHEMA backup; CREATE TABLE backup.mem0 AS TABLE mem0; CREATE TABLE backup.entities AS TABLE mem0_entities")
	p.eraseAndRedact(erasure.ErasedWithExceptions, presetSubject...)
	erased := dump()
	p.exec(`TRUNCATE mem0, mem0_entities; INSERT INTO mem0 TABLE backup.mem0; INSERT INTO mem0_entities TABLE backup.entities;
		DROP SCHEMA backup CASCADE`)
	p.recheck(erasure.Erased, 0)

	after := dump()
	sameSet(t, "after a restore and a recheck", after, erased...)
	p.expectErased(presetTrace, before, after)
	p.expectRow(`mem0 WHERE payload->>'data' = $1 AND payload->>'hash' = $2 AND payload->>'text_lemmatized' = $3
		AND vector = $4 AND payload->>'user_id' = 'tobin'`, presetRedacted, presetMD5(presetRedacted), "i bake sourdough on fridays", presetVector(presetRedacted))
	p.expectRow("mem0_entities")
	p.expectRow(`mem0_entities WHERE payload->>'data' = 'Quillmoor' AND payload->'linked_memory_ids' = $1 AND vector = $2`,
		[]string{presetID(2)}, presetVector("Quillmoor"))
	if n := strings.Count(strings.Join(after, "\n"), presetRedacted); n != 3 {
		t.Errorf("the rest of his memory is in %d of the memory, its history and its message", n)
	}
}

func TestPresetLangGraphStore(t *testing.T) {
	t.Parallel()
	t.Run("a redacted item's vector is made again", func(t *testing.T) { presetLangGraphStore(t, "value.text", presetHis, presetRedacted) })
	t.Run("or goes, if what it embeds is unknown", func(t *testing.T) { presetLangGraphStore(t, "", presetHis) })
}

func presetLangGraphStore(t *testing.T, embeds string, embedded ...string) {
	p := newPresetRig(t)
	p.postgres(`CREATE TABLE store (prefix text, key text, value jsonb NOT NULL, PRIMARY KEY (prefix, key));
		CREATE TABLE store_vectors (prefix text, key text, field_name text, embedding vector(256), PRIMARY KEY (prefix, key, field_name),
			FOREIGN KEY (prefix, key) REFERENCES store ON DELETE CASCADE);
		CREATE TABLE store_migrations (v int PRIMARY KEY)`)
	for i, m := range presetMemories {
		// Her key is also one of his. A vector's row shares its key and the word "text" with its item, and is no copy of it.
		key := []string{"k", "k", "shared"}[i]
		p.exec("INSERT INTO store VALUES ($1, $2, $3)", "memories."+m.user, key, map[string]string{"text": m.text, "kind": "text"})
		p.exec("INSERT INTO store_vectors VALUES ($1, $2, 'text', $3)", "memories."+m.user, key, presetVector(m.text))
	}
	before := p.dump()
	p.start("\n  store: {kind: postgres, url: '${APP_URL}', preset: langgraph, names: {embeds: '" + embeds + "'}}")

	p.eraseAndRedact(erasure.Erased, presetSubject...)

	p.expectErased(presetTrace, before, p.dump())
	p.expectRow("store WHERE value->>'text' = $1", presetRedacted)
	p.expectRow("(SELECT count(*) AS n FROM store_vectors) v WHERE n = $1", len(embedded))
	for _, text := range embedded {
		p.expectRow("store JOIN store_vectors USING (prefix, key) WHERE value->>'text' = $1 AND embedding = $2", text, presetVector(text))
	}
}

func TestPresetLangGraphCheckpointsGoByWholeThread(t *testing.T) {
	p := newPresetRig(t)
	p.postgres(`
		CREATE TABLE checkpoints (thread_id text, checkpoint_ns text DEFAULT '', checkpoint_id text, checkpoint jsonb DEFAULT '{"v": 4}',
			metadata jsonb, PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id));
		CREATE TABLE checkpoint_blobs (thread_id text, checkpoint_ns text DEFAULT '', channel text DEFAULT 'messages', version text,
			type text, blob bytea, PRIMARY KEY (thread_id, checkpoint_ns, channel, version));
		CREATE TABLE checkpoint_writes (thread_id text, checkpoint_ns text DEFAULT '', checkpoint_id text, task_id text DEFAULT 't',
			idx int DEFAULT 0, type text, blob bytea, PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx))`)
	for _, m := range presetMemories {
		for version, text := range map[string]string{"1": "Hello.", "2": m.text} {
			blob, err := msgpack.Marshal([]map[string]string{{"type": "human", "content": text}})
			must(t, err)
			p.exec("INSERT INTO checkpoints (thread_id, checkpoint_id, metadata) VALUES ($1, $2, $3)", m.id, version, map[string]string{"user_id": m.user})
			p.exec("INSERT INTO checkpoint_blobs (thread_id, version, type, blob) VALUES ($1, $2, 'msgpack', $3)", m.id, version, blob)
			p.exec("INSERT INTO checkpoint_writes (thread_id, checkpoint_id, type, blob) VALUES ($1, $2, 'msgpack', $3)", m.id, version, blob)
		}
	}
	encrypted := make([]byte, 300)
	_, _ = rand.Read(encrypted)
	p.exec("INSERT INTO checkpoint_blobs (thread_id, version, type, blob) VALUES ($1, '3', 'msgpack+aes', $2)", presetID(2), encrypted)
	his := slices.DeleteFunc(p.dump(), func(row string) bool { return !strings.Contains(row, presetID(2)) })
	p.start("\n  threads: {kind: postgres, url: '${APP_URL}', preset: langgraph}")

	id := p.erase(erasure.AwaitingReview, presetSubject...).Case
	pending := p.items(id, "--pending")
	if len(pending) != 1 || !strings.Contains(pending[0].Key, presetID(3)) {
		t.Fatalf("want his thread that names her to wait, as one item: %+v", pending)
	}
	if res := p.starter("review", id, pending[0].ID, "--reviewer", "lead", "--decision", "redact"); res.code == 0 || !strings.Contains(res.String(), "conversation") {
		t.Errorf("redacting a thread was not refused with its reason: %v", res)
	}
	p.review(id, "delete", pending[0].ID)
	p.wait(erasure.ErasedWithExceptions, id)

	if after := p.dump(); !slices.Equal(after, his) {
		t.Errorf("want his other thread alone, whole, got:\n%s", strings.Join(after, "\n"))
	}
	if got := p.receipt(id).Exceptions; len(got) != 1 || got[0].Kind != "unreadable" || got[0].Count != 1 {
		t.Errorf("want the encrypted blob counted as unreadable, got %+v", got)
	}
}

func TestPresetsLangChainOnPostgres(t *testing.T) {
	p := newPresetRig(t)
	p.postgres(`CREATE TABLE langchain_pg_collection (uuid uuid PRIMARY KEY, name varchar UNIQUE, cmetadata json);
		CREATE TABLE langchain_pg_embedding (id varchar PRIMARY KEY, collection_id uuid REFERENCES langchain_pg_collection ON DELETE CASCADE,
			embedding vector, document varchar, cmetadata jsonb);
		CREATE TABLE notes (langchain_id uuid PRIMARY KEY, content text NOT NULL, embedding vector(256) NOT NULL,
			content_tsv tsvector NOT NULL, langchain_metadata json);
		CREATE TABLE chat_history (id serial PRIMARY KEY, session_id uuid NOT NULL, message jsonb NOT NULL)`)
	p.exec("INSERT INTO langchain_pg_collection VALUES ($1, 'langchain', NULL)", presetID(9))
	for i, m := range presetMemories {
		metadata := map[string]string{"user_id": m.user}
		p.exec("INSERT INTO langchain_pg_embedding VALUES ($1, $2, $3, $4, $5)", m.id, presetID(9), presetVector(m.text), m.text, metadata)
		p.exec("INSERT INTO notes VALUES ($1, $2, $3, to_tsvector('english', $2), $4)", m.id, m.text, presetVector(m.text), metadata)
		p.exec("INSERT INTO chat_history (session_id, message) VALUES ($1, $2)", presetID(10+i), map[string]any{"type": "human", "data": map[string]string{"content": m.text}})
	}
	before := p.dump()
	p.start("\n  app: {kind: postgres, url: '${APP_URL}', preset: [langchain, langchain-chat, {name: langchain-vectorstore, names: {table: notes}}]}")

	subject := presetJSON(map[string]any{"id": "ilsa", "name": "Ilsa Varnhagen", "conversations": []string{presetID(10)}})
	p.eraseAndRedact(erasure.Erased, "--subject", p.subjectFile(subject))

	p.expectErased(presetTrace, before, p.dump())
	p.expectRow("langchain_pg_embedding WHERE document = $1 AND embedding = $2", presetRedacted, presetVector(presetRedacted))
	p.expectRow("notes WHERE content = $1 AND embedding = $2 AND content_tsv @@ to_tsquery('english', 'baking & fridays & !oven')", presetRedacted, presetVector(presetRedacted))
	p.expectRow("chat_history WHERE message->'data'->>'content' = $1", presetRedacted)
}
