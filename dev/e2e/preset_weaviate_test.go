package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

func (p *presetRig) weaviate(method, path string, body, answer any) {
	p.t.Helper()
	req, err := http.NewRequestWithContext(context.Background(), method, p.env["WEAVIATE_URL"]+"/v1/"+path, strings.NewReader(presetJSON(body)))
	must(p.t, err)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	must(p.t, err)
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		p.t.Fatalf("%s %s: %s", method, path, resp.Status)
	}
	if answer != nil {
		must(p.t, json.NewDecoder(resp.Body).Decode(answer))
	}
}

func TestPresetsMem0AndLangChainOnWeaviate(t *testing.T) {
	p := newPresetRig(t)
	// Mem0 is configured in lower case, and Weaviate capitalizes the class.
	p.env["COLLECTION"] = testenv.Name()
	memories := "T" + p.env["COLLECTION"][1:]
	entities, notes := memories+"_entities", memories+"Notes"
	p.env["CLASS"] = notes
	hash := map[string]any{"name": "hash", "dataType": []string{"text"}} // or Weaviate would take it for a UUID
	for _, class := range []string{memories, entities, notes} {
		p.weaviate(http.MethodPost, "schema", map[string]any{"class": class, "vectorizer": "none", "properties": []any{hash}}, nil)
		t.Cleanup(func() { p.weaviate(http.MethodDelete, "schema/"+class, nil, nil) })
	}
	add := func(class, id, text string, properties map[string]any) {
		p.weaviate(http.MethodPost, "objects", map[string]any{"class": class, "id": id, "vector": embedder.Vector(text), "properties": properties}, nil)
	}
	for i, m := range presetMemories {
		add(memories, m.id, m.text, map[string]any{"data": m.text, "user_id": m.user, "hash": presetMD5(m.text), "text_lemmatized": strings.ToLower(m.text)})
		add(notes, presetID(10+i), m.text, map[string]any{"text": m.text, "user_id": m.user})
	}
	add(entities, presetID(6), "Ilsa Varnhagen", map[string]any{"data": "Ilsa Varnhagen", "user_id": "tobin", "linked_memory_ids": []string{presetID(3)}})
	add(entities, presetID(7), "canoes", map[string]any{"data": "canoes", "user_id": "tobin", "linked_memory_ids": []string{presetID(2)}})
	dump := func() (all []string) {
		for _, class := range []string{memories, entities, notes} {
			var page struct {
				Objects []struct {
					Properties map[string]any
					Vector     []float32
				}
			}
			p.weaviate(http.MethodGet, "objects?include=vector&class="+class, nil, &page)
			for _, o := range page.Objects {
				all = append(all, presetJSON(o.Properties)+presetJSON(o.Vector))
			}
		}
		return all
	}
	before := dump()
	p.start(`
  vectors:
    kind: weaviate
    url: ${WEAVIATE_URL}
    grpc: ${WEAVIATE_GRPC}
    preset: [mem0, langchain]
    names: {collection: '${COLLECTION}', class: '${CLASS}'}
    exclude: '*'`)

	p.eraseAndRedact(erasure.Erased, presetSubject...)

	after := dump()
	p.expectErased(presetTrace, before, after)
	for _, want := range []map[string]string{
		{"data": presetRedacted, "user_id": "tobin", "hash": presetMD5(presetRedacted), "text_lemmatized": "i bake sourdough on fridays"},
		{"text": presetRedacted, "user_id": "tobin"},
	} {
		if !slices.Contains(after, presetJSON(want)+presetVector(presetRedacted)) {
			t.Errorf("no %v with its new vector in:\n%s", want, presetFloats.ReplaceAllString(strings.Join(after, "\n"), "…"))
		}
	}
}
