package survey

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"unrecall/internal/record"
)

type presetUse struct {
	name  string
	names map[string]string
}

// layout is how a framework's collection looks in a catalog.
type layout struct {
	preset, kind string
	// name is a regular expression for the collection's name. Its named groups become the preset's
	// `names`.
	name   string
	fields []string
	// owner is true if the app chooses the name of the owner field, which must then be guessed.
	owner bool
}

const (
	schema = `^(?P<schema>[^.]+)\.`
	prefix = `^(?P<prefix>[^.]+\.)`
)

var (
	webUIChat    = []string{"user_id", "title", "chat", "share_id", "archived"}
	chainlitStep = []string{"threadId", "parentId", "input", "output", "showInput", "createdAt"}
	// chainlitPrisma are the names in the schema of Chainlit's official data layer.
	chainlitPrisma = map[string]string{"users": "User", "threads": "Thread", "steps": "Step", "elements": "Element", "feedbacks": "Feedback", "step_id": "stepId"}
)

var layouts = []layout{
	{"mem0", "postgres", schema + `(?P<collection>[^."]+)$`, []string{"id", "vector", "payload"}, false},
	{"mem0", "weaviate", `^(?P<collection>.+)$`, []string{"data", "hash", "user_id", "agent_id", "run_id"}, false},
	{"mem0", "sqlite", `^(?P<history>history|memory_history)$`, []string{"memory_id", "is_deleted"}, false},
	{"mem0", "neo4j", `^\(\*\)$`, []string{"name", "user_id", "mentions", "embedding"}, false},
	{"graphiti", "neo4j", `^(Episodic|Entity)$`, []string{"uuid", "group_id", "created_at"}, false},
	{"langgraph", "postgres", schema + `store$`, []string{"prefix", "key", "value"}, false},
	{"langgraph", "postgres", schema + `checkpoints$`, []string{"thread_id", "checkpoint_ns", "metadata"}, true},
	{"langgraph", "mongodb", `^(?P<prefix>.*)checkpoints(?P<suffix>[^.]*)$`, []string{"thread_id", "checkpoint_ns", "checkpoint"}, true},
	{"langgraph-store", "mongodb", `^(?P<collection>.+)$`, []string{"namespace", "namespace_str", "key", "value"}, false},
	{"librechat", "mongodb", prefix + `?messages$`, []string{"messageId", "conversationId", "user", "isCreatedByUser"}, false},
	{"langgraph", "redis", `^(checkpoint_latest|write_keys_zset|langgraph):\*$`, nil, false},
	{"langchain", "postgres", schema + `langchain_pg_embedding$`, []string{"document", "cmetadata"}, true},
	{"langchain", "weaviate", `^(?P<class>LangChain_.+)$`, []string{"text"}, true},
	{"langchain", "redis", `^(llmcache|embedcache):\*$`, nil, false},
	{"langchain-chat", "postgres", schema + `(?P<table>.+)$`, []string{"id", "session_id", "message.data", "message.type"}, false},
	{"langchain-chat", "redis", `^(?P<prefix>.+):\*$`, []string{"session_id", "message_id", "data"}, false},
	{"langchain-vectorstore", "postgres", schema + `(?P<table>.+)$`, []string{"langchain_id", "content", "embedding"}, true},
	{"open-webui", "sqlite", `^chat$`, webUIChat, false},
	{"open-webui", "postgres", prefix + `chat$`, webUIChat, false},
	{"open-webui-pgvector", "postgres", schema + `document_chunk$`, []string{"collection_name", "text", "vmetadata"}, false},
	{"chainlit", "sqlite", `^steps$`, chainlitStep, false},
	{"chainlit", "postgres", prefix + `(?:steps|Step)$`, chainlitStep, false},
	{"openai-agents", "sqlite", `^agent_messages$`, []string{"session_id", "message_data"}, false},
	{"openai-agents", "postgres", prefix + `agent_messages$`, []string{"session_id", "message_data"}, false},
	{"langchain-vectorstore", "redis", `^(?P<prefix>.+):\*$`, []string{"text", "_metadata_json"}, true},
}

var (
	// mem0Satellite matches Mem0's helper collections. They have the same fields as its memories,
	// and the memories' preset covers them already.
	mem0Satellite = regexp.MustCompile(`(?i)(_entities|mem0migrations)$`)
	mem0Key       = regexp.MustCompile(`^mem0:([\w-]+):`)
)

func recognize(destinations []*destination) {
	for _, p := range destinations {
		for _, t := range p.tables {
			for _, l := range layouts {
				l.try(t)
			}
			t.recognizeByRecords()
		}
	}
	// Mem0's history table has no owner, so its preset works only with exactly one collection of
	// memories.
	memories := 0
	for _, p := range destinations {
		for _, use := range p.presets {
			if use.name == "mem0" && use.names["collection"] != "" {
				memories++
			}
		}
	}
	// Likewise, the presets for Open WebUI's vectors and uploads need exactly one Open WebUI
	// database.
	webUI := len(filter(destinations, func(p *destination) bool { return p.uses("open-webui") })) == 1
	for _, p := range destinations {
		p.presets = slices.DeleteFunc(p.presets, func(use presetUse) bool {
			return use.name == "mem0" && p.Kind == "sqlite" && memories != 1 || use.name == "open-webui-pgvector" && !webUI
		})
		if webUI && (p.Kind == "chroma" || p.Kind == "files") {
			p.use("open-webui", map[string]string{})
		}
	}
}

func (p *destination) uses(preset string) bool {
	return slices.ContainsFunc(p.presets, func(use presetUse) bool { return use.name == preset })
}

func (l layout) try(t *table) {
	name := regexp.MustCompile(l.name)
	groups := name.FindStringSubmatch(t.Name)
	if l.kind != t.destination.Kind || groups == nil || l.preset == "mem0" && mem0Satellite.MatchString(t.Name) ||
		slices.ContainsFunc(l.fields, func(f string) bool { return !slices.Contains(t.paths(), f) && !slices.Contains(t.Vectors, f) }) {
		return
	}
	names := map[string]string{}
	for i, key := range name.SubexpNames() {
		if key != "" && groups[i] != "" {
			names[key] = groups[i]
		}
	}
	if l.preset == "chainlit" && t.Bare() == "Step" {
		maps.Copy(names, chainlitPrisma)
	}
	use := t.destination.use(l.preset, names)
	if owners := named(t.paths(), ownerNames); l.owner && len(owners) > 0 {
		use.names["owner"] = owners[0]
	} else if l.owner && l.kind == "weaviate" {
		use.names["owner"] = "" // the preset's default owner is a property that this class lacks
	}
}

// recognizeByRecords fills in the preset names that the catalog does not show, from sampled
// records.
func (t *table) recognizeByRecords() {
	seen := func(path string) []string {
		var values []string
		for i := range t.Sample {
			values = union(values, record.Values(&t.Sample[i], path))
		}
		return values
	}
	if t.Name == "mem0:*" {
		for _, key := range seen("$key") {
			if groups := mem0Key.FindStringSubmatch(key); groups != nil && groups[1] != "mem0migrations" {
				t.destination.use("mem0", map[string]string{"collection": strings.TrimSuffix(groups[1], "_entities")})
			}
		}
	}
	// LangGraph stores the name of the embedded field with each vector. "$" means the whole value.
	if in, ok := strings.CutSuffix(t.Name, ".store_vectors"); ok {
		if fields := seen("field_name"); len(fields) == 1 && fields[0] != "$" {
			t.destination.use("langgraph", map[string]string{"schema": in}).names["embeds"] = "value." + fields[0]
		}
	}
}

// use returns the destination's config entry for a preset with these names, and adds one if there is none.
func (p *destination) use(preset string, names map[string]string) presetUse {
	for _, use := range p.presets {
		merged := maps.Clone(use.names)
		if maps.Copy(merged, names); use.name == preset && maps.Equal(merged, use.names) {
			return use
		}
	}
	p.presets = append(p.presets, presetUse{preset, names})
	return p.presets[len(p.presets)-1]
}
