package survey

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/call"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/setup/embedded"
	"unrecall/internal/stores"
)

// vectorSample is how many of a table's records are read with their vectors.
const vectorSample = 50

// embedder returns the client that the finished config will give, or nil.
func (req Request) embedder() *embed.Client {
	if req.Embedder == nil {
		return nil
	}
	var w writer
	w.line(0, "casefile: {url: %s}", setting(req.Casefile))
	w.line(0, "destinations: {x: {kind: postgres, url: 'postgres://x.invalid/x', collections: {name: x}}}")
	w.line(0, "embedder:")
	for _, s := range req.Embedder {
		w.line(1, "%s: %s", s.Key, setting(s.Value))
	}
	cfg, err := config.Parse([]byte(w.String()), req.Getenv)
	if err != nil {
		return nil // Draft reports the error when it parses the whole config
	}
	return stores.Embedder(cfg)
}

// tryVectors uses the embedder to find which text each table's vectors embed. If that fails, the
// field is later guessed from its name.
func (a *app) tryVectors(ctx context.Context, embedder *embed.Client) {
	for _, t := range a.tables {
		if embedder == nil || t.declared != nil || len(t.Vectors) == 0 {
			continue
		}
		keys := each(t.Sample[:min(len(t.Sample), vectorSample)], func(r adapters.Record) string { return r.Key })
		records, _ := t.destination.store.Read(ctx, t.Name, keys)
		t.embeds = map[string]config.Vector{}
		for _, name := range t.Vectors {
			found, ok, err := embedded.Find(ctx, embedder, withVector(records, name))
			if err != nil && !errors.Is(err, call.ErrRejected) {
				return
			}
			if ok {
				t.embeds[name] = found
			}
		}
	}
}

func withVector(records []adapters.Record, name string) (samples []embedded.Sample) {
	for i := range records {
		for _, v := range records[i].Vectors {
			if v.Name == name && !v.Auto {
				samples = append(samples, embedded.Sample{Record: &records[i], Vector: v.Values})
			}
		}
	}
	return samples
}

func (w *writer) vectors(t *table) {
	var vectors []string
	for _, name := range t.Vectors {
		v, tried := t.embeds[name]
		if !tried {
			v.Of = t.embedded(name)
		}
		if v.Of == "" {
			w.line(4, "# To redact here, add the field that its vector embeds: vector: {of: FIELD}")
			continue
		}
		entry := "of: " + literal(v.Of)
		if name != "" {
			entry = fmt.Sprintf("name: %s, %s", literal(name), entry)
		}
		if v.Template != "" {
			entry += ", template: " + literal(v.Template)
		}
		if v.OneLine {
			entry += ", one_line: true"
		}
		vectors = append(vectors, "{"+entry+"}")
	}
	if len(vectors) > 0 {
		w.line(4, "vector: [%s]", strings.Join(vectors, ", "))
	}
}
