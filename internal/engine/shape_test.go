package engine_test

import (
	"strings"
	"testing"

	"unrecall/internal/erasure"
)

func TestAPairGoesWhole(t *testing.T) {
	r := newRig(t, tables("relations id user_id pairs{}"), "name: relations, owner: user_id")
	r.put("relations", `id=1|user_id=u_1002|pairs=[["Tobin Marsh", "Ilsa Varnhagen"], ["Tobin Marsh", "Ilse Brandt"]]`)
	r.erase(ilsa).decide(erasure.Redact).is(erasure.Erased)
	r.holds("relations", `id=1|user_id=u_1002|pairs=[["Tobin Marsh", "Ilse Brandt"]]`)
}

func TestHerKeysLeaveAnIndexThatIsJSONInAString(t *testing.T) {
	for name, link := range map[string]string{
		"no link":                   "",
		"a pattern":                 `, source: {field: {field: value, pattern: '([0-9a-f-]{36})'}, of: nodes}`,
		"a pattern with the quotes": `, source: {field: {field: value.data, pattern: '"([0-9a-f-]{36})"'}, of: nodes}`,
		"a path into the string":    `, source: [{field: value.data.order, of: nodes}, {field: {field: value.data.nodes, pattern: '"([0-9a-f-]{36})":'}, of: nodes}]`,
	} {
		t.Run(name, func(t *testing.T) {
			spelled := strings.NewReplacer("HER", herKey, "HIS", otherKey).Replace
			r := newRig(t, tables("nodes id user_id body", "indexes id value{}"), "name: nodes, owner: user_id", "name: indexes"+link)
			r.put("nodes", spelled("id=HER|user_id=u_1001|body=I have lupus."), spelled("id=HIS|user_id=u_1002|body=I have a kayak."))
			r.put("indexes", spelled(`id=1|value={"data":"{\"nodes\":{\"HER\":\"HER\",\"HIS\":\"HIS\"},\"order\":[\"HIS\",\"HER\"]}"}`))
			c := r.erase(ilsa)
			if c.status.State == erasure.AwaitingReview {
				c.decide(erasure.Redact)
			}
			r.holds("indexes", spelled(`id=1|value={"data":"{\"nodes\":{\"HIS\":\"HIS\"},\"order\":[\"HIS\"]}"}`))
			r.same("nodes", r.db.Keys("nodes"), []string{otherKey})
		})
	}
}

func TestARecordThatReadsBackOutOfShapeIsOnTheReceipt(t *testing.T) {
	r := newRig(t, tables("relations id user_id pairs"), "name: relations, owner: user_id")
	r.put("relations", `id=1|user_id=u_1002|pairs=[["Tobin Marsh", "Ilsa Varnhagen"], ["Ghent", "Kayak"]]`)
	c := r.erase(ilsa)
	r.before = func(string) {
		if r.db.Get("relations", "1")["pairs"] == `[["Ghent", "Kayak"]]` {
			r.put("relations", `id=1|user_id=u_1002|pairs=[["Ghent", "Ka`) // as a narrow column would cut it
		}
	}
	c.decide(erasure.Redact).is(erasure.ErasedWithExceptions, erasure.Reshaped)
}

func TestASharedChunkIsEmbeddedAgainAsTheAppEmbedsIt(t *testing.T) {
	r := newRig(t, tables("chunks id text meta{}"),
		`name: chunks, owner: meta.user, refers: meta.editor, vector: {of: text, template: "editor: {meta.editor}\nuser: {meta.user}\n\n{text}", one_line: true}`)
	const shared, left = "I bought a kayak. Ilsa Varnhagen has lupus.", "I bought a kayak."
	meta := func(text string) string { return `{"user":"u_1002","node":"{\"text\":\"` + text + `\"}"}` }
	r.embed("chunks", "id=1|text="+shared+"|meta="+meta(shared), "user: u_1002  "+shared)
	r.embed("chunks", `id=2|text=I row.|meta={"user":"u_1002","editor":"u_1001"}`, "editor: u_1001 user: u_1002  I row.")
	r.erase(ilsa).decide(erasure.Redact).is(erasure.Erased)
	r.holds("chunks", "id=1|text="+left+"|meta="+meta(left), `id=2|text=I row.|meta={"user":"u_1002"}`)
	r.embeds("chunks", "1", "user: u_1002  "+left)
	r.embeds("chunks", "2", "user: u_1002  I row.")
}
