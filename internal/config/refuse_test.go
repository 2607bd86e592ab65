package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"unrecall/internal/config"
)

const (
	head = "casefile: {url: \"${CASEFILE_URL}\"}\ndestinations:\n"
	app  = head + "  app:\n    kind: postgres\n    url: ${POSTGRES_URL}\n"
	// In good, the collection is on line 7.
	listing = app + "    collections:\n      - "
	good    = listing + "{name: memories}\n"
)

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":                 {"# nothing\n", "the config is empty"},
		"not a mapping":         {"- a\n", "line 1: expected `key: value`"},
		"two documents":         {good + "---\ntask_queue: x\n", "line 8: a second document"},
		"tab":                   {head + "\tapp: {}\n", "not tabs"},
		"non-breaking space":    {head + "  app:\n    kind:\u00a0redis\n    url: x\n", "non-breaking space"},
		"fence":                 {"```yaml\n" + good + "```\n", "line 1: not YAML"},
		"bare variable in flow": {"casefile: {url: ${CASEFILE_URL}}\n", "put quotes round"},
		"password as an anchor": {app + "    password: *" + secret + "\n", "line 6: not YAML"},
		"password as a key":     {head + "  app: {kind: neo4j, url: 'bolt://h', password:" + secret + "}\n", "line 3: destinations.app: unknown key; use one of"},
		"secret as a kind":      {head + "  app: {kind: '${SECRET}'}\n", "unknown value; use one of"},
		"bad URL":               {head + "  c: {kind: redis, url: 'redis://u:" + secret + "%@h', preset: langchain}\n", "percent-encoded"},
		"bad Postgres URL":      {"casefile: {url: 'postgres://u:" + secret + "@h:port/db'}\n", "not a Postgres connection string"},
		"unknown key":           {listing + "{name: m, owners: a}\n", `line 7: destinations.app.collections: unknown key "owners"; did you mean "owner"?`},
		"key of another kind":   {good + "    grpc: h:1\n", `line 8: destinations.app: unknown key "grpc"`},
		"repeated key":          {good + "    url: x\n", `line 8: destinations.app: the key "url" is given twice`},
		"repeated destination":  {good + "  app: {}\n", `line 8: destinations: the key "app" is given twice`},
		"unset variable":        {good + "    password: ${NOPE}\n", "line 8: destinations.app.password: the environment variable NOPE is not set"},
		"shell default":         {good + "    password: ${A:-b}\n", "a variable is written ${NAME}"},
		"no casefile":           {strings.SplitN(good, "\n", 2)[1], "casefile.url: is required"},
		"casefile in a store":   {strings.Replace(good, "${CASEFILE_URL}", "host=localhost dbname=app", 1), "also the database of the destination app"},
		"policy for anything":   {good + "policies: [{name: all, decision: delete}]\n", "a policy needs a condition"},
		"policy for unmapped":   {good + "policies: [{name: a, when: {reason: unmapped}, decision: keep}]\n", "no policy decides such an item"},
		"policy's reason":       {good + "policies: [{name: a, when: {reason: echos}, decision: keep}]\n", `did you mean "echo"?`},
		"policy's collection":   {good + "policies: [{name: a, when: {collection: app/notes}, decision: keep}]\n", "is not a listed collection"},
		"policy's risk":         {good + "policies: [{name: a, when: {class: mixed}, decision: anonymize}]\n", "needs accept_risk"},
		"policy that holds":     {good + "policies: [{name: a, when: {class: mixed}, decision: hold}]\n", "decision: unknown value"},
		"no destination":        {head, "list at least one store"},
		"nothing to search":     {app, "line 3: destinations.app: has nothing to search"},
		"kind":                  {head + "  app: {kind: postgress}\n", `did you mean "postgres"?`},
		"layer":                 {listing + "{name: m, layer: embeddings}\n", `did you mean "embedding"?`},
		"Redis with no layer":   {head + "  c: {kind: redis, url: 'redis://h', collections: {name: 'a:*'}}\n", "layer: is required"},
		"graph layer":           {head + "  g: {kind: neo4j, url: 'bolt://h', collections: {name: A, layer: content}}\n", "use node for a label"},
		"table twice":           {good + "      - {name: public.memories}\n", "line 8: destinations.app.collections: public.memories is listed twice"},
		"source":                {good + "      - {name: c, source: {field: m, of: app/memorys}}\n", `did you mean "app/memories"?`},
		"source key":            {good + "      - {name: c, source: {field: [a, b], of: memories, key: a}}\n", "as many fields"},
		"flush":                 {listing + "{name: m, flush: true}\n", "only for `layer: cache`"},
		"search by owner":       {listing + "{name: m, search: owner}\n", "needs an `owner`"},
		"whole conversation":    {listing + "{name: m, whole_conversation: true}\n", "needs a `conversation`"},
		"pattern":               {listing + "{name: m, owner: {field: a, pattern: 'u-.*'}}\n", "one (group)"},
		"SQL for a path":        {listing + "{name: m, owner: \"meta->>'user_id'\"}\n", "dotted path"},
		"pseudo-field":          {listing + "{name: m, owner: $tenants}\n", `did you mean "$tenant"?`},
		"two unnamed vectors":   {listing + "{name: m, vector: [{of: a}, {of: b}]}\n", "of its own"},
		"directory":             {good + "  g: {kind: neo4j, url: 'bolt://h'}\ndirectory: {destination: g, query: q}\n", "a SQL database or on mongodb"},
		"duration":              {good + "limits: {attention_after: 60}\n", "with its unit"},
		"number":                {good + "limits:\n  approve_above: 10,000\n", "with no commas"},
		"short token":           {good + "http: {tokens: [{name: a, token: '${SECRET}', roles: reviewer}]}\n", "under 32 characters"},
		"role":                  {good + "http: {tokens: [{name: a, token: 0123456789abcdef0123456789abcdef, roles: admin}]}\n", "use one of: requester, reviewer"},
		"proxy from anywhere":   {good + "http: {proxy: {header: X-User, from: 0.0.0.0/0, roles: reviewer}}\n", "the proxy's own addresses"},
		"preset":                {app + "    preset: memo\n", `line 6: destinations.app.preset: unknown value "memo"; did you mean "mem0"?`},
		"preset of a kind":      {app + "    preset: graphiti\n", "graphiti has no layout for postgres, only for neo4j"},
		"preset's name":         {app + "    preset: mem0\n    names: {colection: m}\n", `did you mean "collection"?`},
		"preset's needed name":  {app + "    preset: langchain-vectorstore\n", "add `names: {table: ...}`"},
		"preset's empty name":   {app + "    preset: mem0\n    names: {collection: ''}\n", "leaves the name incomplete"},
		"history alone":         {head + "  h: {kind: sqlite, url: h.db, preset: mem0}\n", "add `names: {memories: ...}`"},
		"too large":             {good + strings.Repeat("#", 1<<20), "over 1 MB"},
		"merge loop":            {"limits: &a {<<: [*a, *a, *a, *a, *a, *a, *a, *a]}\n" + good, "line 1"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := config.Parse([]byte(c.text), getenv)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got %v\nwant %s", err, c.want)
			}
			if strings.Contains(err.Error(), secret) {
				t.Errorf("the error shows a secret: %v", err)
			}
		})
	}
}

// However a config is damaged, it is refused or whole: nothing panics, and no link dangles.
func TestDamagedConfigs(t *testing.T) {
	data, err := os.ReadFile(filepath.Join("..", "..", "unrecall.example.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	mustParse(t, string(data))
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(data)-1).Draw(t, "from")
		to := min(len(data), from+rapid.IntRange(0, 30).Draw(t, "length"))
		patch := rapid.SampledFrom([]string{"", "~", "[]", "{}", ": ", "\n", "- ", "${", "&a ", "!!set "}).Draw(t, "patch")
		cfg, err := config.Parse([]byte(string(data[:from])+patch+string(data[to:])), getenv)
		if err != nil {
			return
		}
		for _, c := range cfg.Collections() {
			if c.Name == "" || c.Layer == "" || c.DerivesFrom(nil) {
				t.Fatalf("accepted %+v", c)
			}
		}
	})
}

func TestLoadFindsTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("UNRECALL_CONFIG", "")
	if _, err := config.Load(""); err == nil || !strings.Contains(err.Error(), "starter init") {
		t.Errorf("with no file: %v", err)
	}
	for _, name := range []string{"CASEFILE_URL", "POSTGRES_URL"} {
		t.Setenv(name, getenv(name))
	}
	for _, file := range []string{"unrecall.yaml", "variable", "flag"} {
		if err := os.WriteFile(file, []byte(good+"task_queue: "+file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ flag, variable, want string }{{"", "", "unrecall.yaml"}, {"", "variable", "variable"}, {"flag", "variable", "flag"}} {
		t.Setenv("UNRECALL_CONFIG", c.variable)
		if cfg, err := config.Load(c.flag); err != nil || cfg.TaskQueue != c.want {
			t.Errorf("%+v: got %v, %v", c, cfg, err)
		}
	}
}
