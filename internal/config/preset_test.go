package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"unrecall/internal/config"
)

func TestEveryPresetLoads(t *testing.T) {
	urls := map[string]string{"postgres": "postgres://h/db", "weaviate": "http://h", "neo4j": "bolt://h", "redis": "redis://h", "sqlite": "h.db",
		"chroma": "http://h", "files": "file:///uploads", "mongodb": "mongodb://h/db"}
	needed := map[string]string{
		"mem0 sqlite": "memories: app/memories", "langchain weaviate": "class: notes",
		"langchain-vectorstore postgres": "table: notes", "langchain-vectorstore redis": "prefix: notes",
		"open-webui chroma": "tables: webui/", "open-webui files": "tables: webui/",
	}
	loaded := 0
	for _, preset := range config.Presets() {
		for kind, url := range urls {
			text := good + fmt.Sprintf("  d: {kind: %s, url: '%s', preset: %s, names: {%s}}\n", kind, url, preset, needed[preset+" "+kind])
			if strings.HasPrefix(preset, "open-webui") {
				text += "  webui: {kind: sqlite, url: webui.db, preset: open-webui}\n"
			}
			switch _, err := config.Parse([]byte(text), getenv); {
			case err == nil:
				loaded++
			case !strings.Contains(err.Error(), "has no layout for"):
				t.Errorf("%s on %s: %v", preset, kind, err)
			}
		}
	}
	if loaded != 27 {
		t.Errorf("%d layouts loaded, want 27", loaded)
	}
}

func TestPresetIsRenamedOverriddenAndLinked(t *testing.T) {
	cfg := mustParse(t, head+`
  history: {kind: sqlite, url: h.db, preset: mem0}
  app:
    kind: postgres
    url: ${POSTGRES_URL}
    preset: mem0
    names: {collection: memories}
    collections:
      - {name: memories, owner: payload.customer}
      - {name: memories_entities, source: null}
      - {name: tickets, owner: customer_id}
`)
	want := []string{"history/history content", "history/messages content", "app/memories content", "app/memories_entities embedding", "app/tickets content"}
	if diff := cmp.Diff(want, refs(cfg)); diff != "" {
		t.Fatal(diff)
	}
	memories := cfg.Collection("app", "memories")
	if len(memories.Owner) != 1 || memories.Owner[0].Path != "payload.customer" || len(memories.Twins) != 3 {
		t.Errorf("an override replaces its own keys and no others: %+v", memories)
	}
	if cfg.Collection("app", "memories_entities").Sources != nil {
		t.Error("null did not remove the preset's source")
	}
	if cfg.Collection("history", "history").Sources[0].Of != memories {
		t.Error("the history is not linked to the memories")
	}
}

func TestAnEmptyNameLeavesItsSettingOut(t *testing.T) {
	cfg := mustParse(t, head+"  v: {kind: weaviate, url: 'http://h', preset: langchain, names: {class: notes, owner: ''}}\n")
	if c := cfg.Collection("v", "Notes"); c == nil || len(c.Owner) != 0 || len(c.Vectors) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestTwoPresetsShareAGraph(t *testing.T) {
	cfg := mustParse(t, head+"  g: {kind: neo4j, url: 'bolt://h', preset: [mem0, graphiti], collections: {name: Note}}\n")
	want := []string{"g/Episodic node", "g/Entity node", "g/Community node", "g/RELATES_TO edge", "g/Note node", "g/(*) node", "g/[*] edge"}
	if diff := cmp.Diff(want, refs(cfg)); diff != "" {
		t.Fatal(diff)
	}
	if diff := cmp.Diff([]config.Selector{{Path: "user_id"}, {Path: "group_id"}}, cfg.Collection("g", "(*)").Owner); diff != "" {
		t.Error(diff)
	}
}

func TestLangGraphPatterns(t *testing.T) {
	cfg := mustParse(t, app+"    preset: langgraph\n  r: {kind: redis, url: 'redis://h', preset: langgraph}\n")
	const id = "1f2004a8-f3d5-63cc-8000-38dacbb11995"
	namespace := cfg.Collection("app", "public.store").Owner[0]
	latest, writes := cfg.Collection("r", "checkpoint_latest:*").Conversation[0], cfg.Collection("r", "write_keys_zset:*").Conversation[0]
	for _, c := range []struct {
		selector   config.Selector
		text, want string
	}{
		{namespace, "memories.42", "42"},
		{namespace, "42.memories", "42"},
		{namespace, "users.users-7.preferences", "users-7"},
		{latest, "checkpoint_latest:t1:__empty__", "t1"},
		{latest, "checkpoint_latest:t1:b:__empty__", "t1:b"},
		{latest, "checkpoint_latest:t1:child:" + id + "|inner:" + id, "t1"},
		{latest, "checkpoint_latest:user:" + id + ":__empty__", "user:" + id},
		{writes, "write_keys_zset:t1:b:__empty__:" + id, "t1:b"},
		{writes, "write_keys_zset:t1:child:" + id + ":" + id, "t1"},
	} {
		if got := c.selector.Pattern.FindStringSubmatch(c.text); got == nil || got[1] != c.want {
			t.Errorf("%s gives %q, want %s", c.text, got, c.want)
		}
	}
}
