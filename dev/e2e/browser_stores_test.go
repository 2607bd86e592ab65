package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/uuid"

	"unrecall/dev/embedder"
	"unrecall/internal/embed"
	"unrecall/internal/erasure"
)

// Each store's record is decided for itself, and is read directly as soon as the page says taken.
func TestTheBrowserDecidesRecordsOfEachStoreWithWhatDerivesFromThem(t *testing.T) {
	t.Parallel()
	const worded, his = "Tobin Okwuosa got a ladder.", "Likes short answers."
	s := tableSite{tables: newTables(t, "CREATE TABLE tags (id text PRIMARY KEY, fact text, label text)")}
	class, graph, kv := newVectorClass(t, false), newGraphSpace(t, "#Fact", "#Topic"), s.ownRedis()
	for _, text := range []string{"Ilsa Varnhagen lent Tobin Okwuosa a ladder.", his} {
		class.call("POST", "/objects", vectorObject{Class: class.name, ID: uuid.NewString(), Properties: map[string]string{"owner": "tobin", "content": text}, Vector: embedder.Vector(text)}, nil)
	}
	graph.cypher(`CREATE (:#Fact {owner: 'tobin', text: 'Ilsa Varnhagen rows on the lake. The boat is blue.'})-[:#ABOUT]->(t:#Topic {name: 'boats'}),
		(:#Fact {owner: 'tobin', text: 'The oars are new.'})-[:#ABOUT]->(t)`)
	must(t, kv.MSet(t.Context(), "memory:tobin:1", "Ilsa Varnhagen sings in a choir. Fridays are free.", "memory:tobin:2", his).Err())
	s.exec("INSERT INTO tags VALUES ('copy', 'memory:tobin:1', 'Ilsa Varnhagen sings in a choir. Fridays are free.')")
	s.configure(siteConfig + withEmbedder + appWith(`{name: public.tags, layer: embedding, source: {field: fact, of: "kv/memory:*"}}`) +
		class.destination(`url: "${WEAVIATE_URL}", grpc: "${WEAVIATE_GRPC}"`) +
		graph.destination(`collections: [{name: "#Fact", layer: node, owner: owner}, {name: "#Topic", layer: node, shared: true}, {name: "#ABOUT", layer: edge}]`) +
		strings.TrimPrefix(redisAt(kv.Options().Addr), "destinations:\n"))
	s.site = &site{sample: &sample{rig: s.rig}}
	s.site.readSpec()
	id := s.erase(erasure.AwaitingReview, forIlsa()...).Case
	b := s.signedIn(leadToken, "/cases/"+id+"/queue")

	b.at("in a choir")
	b.press("r")
	b.sees(".current .linked li:has(.rebuilt)", "app/public.tags")
	b.decides("", "Redact: taken for 1 item.")
	sameSet(t, "Redis", []string{kv.Get(t.Context(), "memory:tobin:1").Val(), kv.Get(t.Context(), "memory:tobin:2").Val()}, "Fridays are free.", his)
	s.has("SELECT label FROM tags", "Fridays are free.")

	b.at("on the lake")
	b.press("d")
	b.sees(".current .linked li:has(.goes)", "in graph")
	b.decides("", "Delete: taken for 1 item.")
	if left := fmt.Sprint(graph.cypher("MATCH (f:#Fact)-[:#ABOUT]->(:#Topic) RETURN f.text AS v")); strings.Contains(left, "boat") || !strings.Contains(left, "oars") {
		t.Errorf("the graph has %s", left)
	}

	b.at("a ladder")
	b.press("w")
	b.do(chromedp.SetValue(chromedp.CSS(".current textarea"), worded))
	b.click(".current footer button")
	s.wait(erasure.Erased, id)
	b.sees("#state", "Erased")
	var page struct{ Objects []vectorObject }
	class.call("GET", "/objects?include=vector&class="+class.name, nil, &page)
	var texts []string
	for _, o := range page.Objects {
		if texts = append(texts, o.Properties["content"]); !embed.Same(o.Vector, embedder.Vector(o.Properties["content"])) {
			t.Errorf("the vector of %q is another text's", o.Properties["content"])
		}
	}
	sameSet(t, "Weaviate", texts, worded, his)
}
