package e2e

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"unrecall/dev/embedder"
	"unrecall/internal/erasure"
)

// redis returns a client of a database that no other test uses, since presets name whole key families.
// The server has no JSON module, so documents are stored as strings.
func (p *presetRig) redis(database int) (client *redis.Client, dump func() []string) {
	p.env["REDIS_URL"] += fmt.Sprint("/", database)
	options, err := redis.ParseURL(p.env["REDIS_URL"])
	must(p.t, err)
	client = redis.NewClient(options)
	ctx := context.Background()
	keys := func() []string {
		keys, err := client.Keys(ctx, "*").Result()
		must(p.t, err)
		return slices.Sorted(slices.Values(keys))
	}
	p.t.Cleanup(func() {
		for _, key := range keys() {
			must(p.t, client.Del(ctx, key).Err())
		}
		must(p.t, client.Close())
	})
	return client, func() (all []string) {
		// Of the three reads, the one that fits the key's type answers.
		for _, key := range keys() {
			all = append(all, fmt.Sprintf("%s %s %q %s", key, client.Get(ctx, key).Val(), client.HGetAll(ctx, key).Val(), client.ZRange(ctx, key, 0, -1).Val()))
		}
		return all
	}
}

func presetVectorBytes(text string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, embedder.Vector(text))
	return string(data)
}

func TestPresetLangGraphOnRedisTakesEveryKeyFamilyOfAThread(t *testing.T) {
	p := newPresetRig(t)
	client, dump := p.redis(11)
	ctx := t.Context()
	// His two threads start as hers does.
	for thread, text := range map[string]string{"th-ilsa": presetHers, "th-ilsa2": presetHis, "th-ilsa2:b": presetHis} {
		for _, ns := range []string{"__empty__", "child:" + presetID(8)} {
			at := thread + ":" + ns
			checkpoint, write := "checkpoint:"+at+":"+presetID(1), "checkpoint_write:"+at+":"+presetID(1)+":"+presetID(2)+":0"
			blob := base64.StdEncoding.EncodeToString([]byte(presetJSON(text)))
			must(t, client.MSet(ctx,
				checkpoint, presetJSON(map[string]any{"thread_id": thread, "metadata": `{"step": 1}`, "checkpoint": map[string]string{"note": text}}),
				write, presetJSON(map[string]string{"thread_id": thread, "type": "json", "blob": blob}),
				"checkpoint_blob:"+at+":messages:1", presetJSON(map[string]string{"thread_id": thread, "blob": blob}),
				"checkpoint_latest:"+at, checkpoint).Err())
			must(t, client.ZAdd(ctx, "write_keys_zset:"+at+":"+presetID(1), redis.Z{Member: write}).Err())
		}
	}
	his := slices.DeleteFunc(dump(), func(key string) bool { return !strings.Contains(key, "th-ilsa2") })
	must(t, client.Set(ctx, "langgraph:cache:__pregel_ns_writes:f:answer:9d2c", "msgpack:She cannot eat almonds.", 0).Err())
	p.start("\n  threads: {kind: redis, url: '${REDIS_URL}', preset: langgraph}")

	p.erase(erasure.Erased, "--subject", p.subjectFile(`{"id": "ilsa", "name": "Ilsa Varnhagen", "conversations": ["th-ilsa"]}`))

	if after := dump(); len(his) != 20 || !slices.Equal(after, his) {
		t.Errorf("want his 20 keys alone, got:\n%s", strings.Join(after, "\n"))
	}
}

func TestPresetsMem0AndLangChainOnRedis(t *testing.T) {
	p := newPresetRig(t)
	client, dump := p.redis(12)
	ctx := t.Context()
	for i, m := range presetMemories {
		must(t, client.HSet(ctx, "mem0:mem0:"+m.id, "memory_id", m.id, "user_id", m.user, "memory", m.text, "hash", presetMD5(m.text),
			"embedding", presetVectorBytes(m.text), "metadata", presetJSON(map[string]string{"text_lemmatized": strings.ToLower(m.text)})).Err())
		must(t, client.HSet(ctx, fmt.Sprint("notes:", i), "text", m.text, "embedding", presetVectorBytes(m.text), "user_id", m.user,
			"_metadata_json", presetJSON(map[string]string{"user_id": m.user})).Err())
		session := presetID(10 + i)
		must(t, client.Set(ctx, "chat:"+session+":01J", presetJSON(map[string]any{"session_id": session, "data": map[string]string{"content": m.text}}), 0).Err())
	}
	// It has no owner of its own, so only its link can find it.
	must(t, client.HSet(ctx, "mem0:mem0_entities:"+presetID(6), "memory", "marzipan", "embedding", presetVectorBytes("marzipan"),
		"metadata", presetJSON(map[string][]string{"linked_memory_ids": {presetID(1)}})).Err())
	must(t, client.MSet(ctx, "redis:"+presetMD5("prompt")+":"+presetMD5("model"), `{"text": "Avoid marzipan."}`, "redis:shop", "canoes").Err())
	must(t, client.HSet(ctx, "llmcache:9f86", "prompt", "What should I avoid?", "response", "marzipan").Err())
	must(t, client.HSet(ctx, "embedcache:2c26", "content", presetHers).Err())
	before := dump()
	p.start(`
  redis:
    kind: redis
    url: ${REDIS_URL}
    preset: [mem0, langchain, langchain-chat, {name: langchain-vectorstore, names: {prefix: notes}}]
    exclude: redis:shop`)

	subject := presetJSON(map[string]any{"id": "ilsa", "name": "Ilsa Varnhagen", "conversations": []string{presetID(10)}})
	p.eraseAndRedact(erasure.Erased, "--subject", p.subjectFile(subject))

	p.expectErased(presetTrace, before, dump())
	memory, note := client.HGetAll(ctx, "mem0:mem0:"+presetID(3)).Val(), client.HGetAll(ctx, "notes:2").Val()
	if memory["memory"] != presetRedacted || memory["hash"] != presetMD5(presetRedacted) || memory["embedding"] != presetVectorBytes(presetRedacted) ||
		memory["metadata"] != `{"text_lemmatized":"i bake sourdough on fridays"}` {
		t.Errorf("his memory is %.80q", memory)
	}
	if note["text"] != presetRedacted || note["embedding"] != presetVectorBytes(presetRedacted) || note["user_id"] != "tobin" {
		t.Errorf("his note is %.80q", note)
	}
}
