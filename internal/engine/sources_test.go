package engine_test

import (
	"testing"

	"unrecall/internal/erasure"
)

func TestChildrenOfEitherParentTypeGo(t *testing.T) {
	r := newRig(t, tables("tickets id# user_id", "orders id# user_id", "comments id kind parent# body"),
		"name: tickets, owner: user_id", "name: orders, owner: user_id",
		"name: comments, source: [{field: parent, of: tickets, where: {kind: Ticket}}, {field: parent, of: orders, where: {kind: Order}}]")
	r.put("tickets", "id=1|user_id=u_1001", "id=2|user_id=u_1002")
	r.put("orders", "id=1|user_id=u_1002", "id=2|user_id=u_1001")
	his := []string{"id=c|kind=Ticket|parent=2|body=Reset my token.", "id=d|kind=Order|parent=1|body=Two kayaks."}
	r.put("comments", append(his, "id=a|kind=Ticket|parent=1|body=I have lupus.", "id=b|kind=Order|parent=2|body=Ring at Birkenweg.")...)
	c := r.erase(ilsa).is(erasure.Erased)
	r.holds("comments", his...)

	r.put("comments", "id=late|kind=Order|parent=2|body=The neighbour has the key.")
	r.begin(r.recheck(c)[0]).waits("comments late erased_source").decide(erasure.Delete).is(erasure.Erased)
	r.holds("comments", his...)
}

func TestARecordWithTwoSourcesLosesOnlyHers(t *testing.T) {
	r := newRig(t, tables("tickets id# user_id body", "orders id# user_id body", "digests id ticket# order# body"),
		"name: tickets, owner: user_id", "name: orders, owner: user_id", "name: digests, source: [{field: ticket, of: tickets}, {field: order, of: orders}]")
	r.put("tickets", "id=1|user_id=u_1002|body=The kayak leaks.")
	r.put("orders", "id=1|user_id=u_1001|body=Insulin to Birkenweg.")
	r.put("digests", "id=d|ticket=1|order=1|body=The kayak leaks. Insulin to Birkenweg.")
	r.erase(ilsa).waits("digests d shared_source").decide(erasure.Redact).is(erasure.Erased)
	r.holds("digests", "id=d|ticket=1|body=The kayak leaks.")
}

func TestARecordThatTwoTablesHoldGoesWithTheLast(t *testing.T) {
	r := newRig(t, tables("posts id user_id blob", "drafts id user_id blob", "blobs id text"), "name: posts, owner: user_id", "name: drafts, owner: user_id",
		"name: blobs, source: [{field: id, of: posts, key: blob}, {field: id, of: drafts, key: blob}]")
	r.put("blobs", "id=1|text=Has lupus.", "id=2|text=Keeps bees.", "id=3|text=A kayak.")
	r.put("posts", "id=a|user_id=u_1001|blob=1", "id=b|user_id=u_1001|blob=3")
	r.put("drafts", "id=a|user_id=u_1001|blob=2", "id=b|user_id=u_1002|blob=3")
	r.erase(ilsa).is(erasure.Erased)
	r.holds("blobs", "id=3|text=A kayak.")
}

func TestAnotherCustomersMemoryThatHasHisOwnFactIsReviewedAndNotDeletedWithARedaction(t *testing.T) {
	const his = "Was charged twice for a portable headset."
	for layer, name := range map[string]string{"content": "Ilsa Varnhagen", "embedding": "Ilsa"} {
		t.Run(layer, func(t *testing.T) {
			r := newRig(t, tables("messages id user_id body", "memories id user_id message body"), "name: messages, owner: user_id",
				"name: memories, layer: "+layer+", owner: user_id, source: {field: message, of: messages}, vector: {of: body, column: v}")
			r.put("messages", "id=1|user_id=u_1002|body=I was charged twice for my portable headset. Ilsa Varnhagen had a broken kettle.")
			text := his + " " + name + " had a broken kettle."
			r.embed("memories", "id=1|user_id=u_1002|message=1|body="+text, text)
			r.erase(ilsa).waits("messages 1 other_owner").decide(erasure.Redact).waits("memories 1 repeats_source").decide(erasure.Redact).is(erasure.Erased)
			r.holds("memories", "id=1|user_id=u_1002|message=1|body="+his)
			r.embeds("memories", "1", his)
		})
	}
}
