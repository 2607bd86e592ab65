package engine_test

import (
	"crypto/md5" //nolint:gosec // as the app does
	"fmt"
	"testing"

	"unrecall/internal/erasure"
)

// A graph in tables is keyed by names, and merges what several customers' texts say of one thing.
func TestAGraphInTablesLosesOnlyWhatCameFromHer(t *testing.T) {
	const from = `source: {field: {field: props.from, pattern: '(?:^|<SEP>)([^<]+)'}, of: chunks}`
	r := newRig(t, tables("chunks id user_id body", "nodes name props{}", "edges head!>>nodes tail*!>>nodes props{}", "entities id name body props{}", "answers id chunk body"),
		"name: chunks, owner: user_id", "name: nodes, "+from, "name: edges, "+from, "name: entities, layer: embedding, vector: {of: body}, "+from,
		"name: answers, layer: cache, flush: unowned, source: {field: chunk, of: chunks}")
	r.put("chunks", "id=c1|user_id=u_1001|body=My clinic is in Ghent. I owe Tobin Marsh money for the beehives.",
		"id=c2|user_id=u_1002|body=I bought a cedar kayak in Ghent. Ilsa Varnhagen has a sprained wrist.", "id=c3|user_id=u_1003|body=I teach the bassoon in Ghent.")
	props := func(from, says string) string { return fmt.Sprintf(`props={"from":%q,"says":%q}`, from, says) }
	entity := func(name, from, says string) string {
		return fmt.Sprintf(`id=ent-%x|name=%s|body=%[2]s`+"\n"+`%s|props={"from":%q}`, md5.Sum([]byte(name)), name, says, from) //nolint:gosec // as above
	}
	for _, n := range [][3]string{
		{"Ghent", "c1<SEP>c2<SEP>c3", "Where the author is treated.<SEP>Where the kayak was bought.<SEP>A city of music."},
		{"Tobin Marsh", "c1<SEP>c2", "Tobin Marsh is owed money.<SEP>Tobin Marsh owns a kayak."}, {"Beehives", "c1", "Things that are not paid for."},
		{"Ilsa Varnhagen", "c2", "A friend of Tobin Marsh."}, {"Sprained Wrist", "c2", "An injury that heals slowly."}, {"Kayak", "c2", "A light boat of cedar."},
	} {
		r.put("nodes", "name="+n[0]+"|"+props(n[1], n[2]))
		r.embed("entities", entity(n[0], n[1], n[2]), n[0]+"\n"+n[2])
	}
	his := "head=Ghent|tail=Kayak|" + props("c2", "The kayak was bought in Ghent.")
	r.put("edges", his, "head=Beehives|tail=Tobin Marsh|"+props("c1", "Tobin Marsh supplied the beehives."),
		"head=Ilsa Varnhagen|tail=Tobin Marsh|"+props("c2", "Tobin Marsh knows Ilsa Varnhagen."))
	r.put("answers", "id=1|chunk=c1|body=Nothing more.", "id=2|chunk=c3|body=Ghent, and Tobin Marsh.", "id=3|body=Can I afford it on my salary?")

	c := r.erase(ilsa)
	for range 5 {
		if c.status.State == erasure.AwaitingReview {
			c.decide(erasure.Redact)
		}
	}
	c.is(erasure.Erased)
	var nodes, entities []string
	for _, n := range [][3]string{
		{"Ghent", "c2<SEP>c3", "Where the kayak was bought.<SEP>A city of music."}, {"Tobin Marsh", "c2", "Tobin Marsh owns a kayak."}, {"Kayak", "c2", "A light boat of cedar."},
	} {
		nodes, entities = append(nodes, "name="+n[0]+"|"+props(n[1], n[2])), append(entities, entity(n[0], n[1], n[2]))
		r.embeds("entities", row(entities[len(entities)-1])["id"], n[0]+"\n"+n[2])
	}
	r.holds("nodes", nodes...)
	r.holds("entities", entities...)
	r.holds("edges", his)
	r.holds("answers", "id=2|chunk=c3|body=Ghent, and Tobin Marsh.")
}
