package engine_test

import (
	"testing"

	"unrecall/internal/erasure"
)

func TestANoteOnHerTicketIsReviewedThoughTheTicketStays(t *testing.T) {
	for name, link := range map[string][2]string{
		"a source": {"", ", source: {field: ticket_id, of: tickets}"}, "a foreign key": {">tickets", ""}, "a conversation": {"", ", conversation: ticket_id"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables("tickets id# user_id subject", "replies id ticket_id#!>tickets user_id body", "notes id ticket_id#"+link[0]+" user_id body"),
				"name: tickets, owner: user_id, conversation: id", "name: replies, owner: user_id, conversation: ticket_id", "name: notes, owner: user_id, notes_on: {field: ticket_id, of: tickets}"+link[1])
			r.put("tickets", "id=1|user_id=u_1001|subject=Cancel my plan", "id=2|user_id=u_1002|subject=Lost token")
			reply, his := "id=r|ticket_id=1|user_id=u_9|body=Refunds take a week.", "id=his|ticket_id=2|user_id=u_9|body=Second token this year."
			r.put("replies", reply)
			r.put("notes", his, "id=a|ticket_id=1|user_id=u_9|body=Sounded drunk.", "id=b|ticket_id=1|user_id=u_9|body=Two chargebacks.", "id=c|ticket_id=1|body=Fraud score is high.")
			want := []string{"tickets 1 depended_on", "notes a note_on_theirs", "notes b note_on_theirs"}
			if name == "a conversation" { // elsewhere the note with no owner follows the ticket
				want = append(want, "notes c note_on_theirs")
			}
			r.erase(ilsa, dryRun).waits(want...)
			c := r.erase(ilsa, policy(erasure.Redact))
			if name == "a foreign key" {
				c.waits("notes c holds_key").decide(erasure.Redact)
			}
			c.is(erasure.Erased)
			r.holds("notes", his)
			r.holds("replies", reply)
		})
	}
}

func TestAnInternalReplyIsANoteAndAPublicOneLosesItsEcho(t *testing.T) {
	r := newRig(t, tables(users, "tickets id# user_id>users subject body", "replies id# ticket_id#!>tickets user_id>users internal# body"),
		people, "name: tickets, owner: user_id, conversation: id", "name: replies, owner: user_id, conversation: ticket_id")
	r.put("users", her, him)
	r.put("tickets", "id=5|user_id=u_1001|subject=Cancel my plan|body=I lost my job.")
	r.put("replies", "id=1|ticket_id=5|user_id=u_1002|internal=false|body=Sorry that you lost your job. Refunds take a week.",
		"id=2|ticket_id=5|user_id=u_1002|internal=true|body=Sounded drunk.")
	r.erase(ilsa, policy(erasure.Redact)).waits("replies 2 unmapped").decide(erasure.Redact).isUnmapped("replies")
	r.holds("replies", "id=1|ticket_id=5|user_id=u_1002|internal=false|body=Refunds take a week.")
}

func TestNoPolicyTakesANoteOnHerOrderAndHisNotesInHerNotebookAreHis(t *testing.T) {
	r := newRig(t, tables("orders id# user_id body", "notebooks id# user_id", "notes id order_id#>orders notebook_id#>notebooks user_id body"),
		"name: orders, owner: user_id", "name: notebooks, owner: user_id", "name: notes, owner: user_id")
	r.put("orders", "id=1|user_id=u_1001|body=Two hives.")
	r.put("notebooks", "id=1|user_id=u_1001")
	kept := "id=a|order_id=1|user_id=u_1002|body=Stock frames by April."
	r.put("notes", kept, "id=b|notebook_id=1|user_id=u_1002|body=Ilsa Varnhagen has lupus. Kayaks tip.")
	r.erase(ilsa, policy(erasure.Redact)).waits("notes a note_on_theirs").decide(erasure.Keep).isUnmapped("notes")
	r.holds("notes", kept, "id=b|notebook_id=1|user_id=u_1002|body=Kayaks tip.")
	r.holds("orders", "id=1|body=")
}

func TestHisPrivateNoteOnHerSupportArticleIsHis(t *testing.T) {
	r := newRig(t, tables("support_articles id# user_id body", "notes id article_id#>support_articles user_id body"),
		"name: support_articles, owner: user_id", "name: notes, owner: user_id")
	r.put("support_articles", "id=1|user_id=u_1001|body=How I reset mine.")
	his := "id=a|article_id=1|user_id=u_1002|body=Try step three at home."
	r.put("notes", his)
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("notes", his)
	r.holds("support_articles", "id=1|body=")
}

func TestANoteOnHerRetainedOrderIsReviewed(t *testing.T) {
	for name, link := range map[string][2]string{"a source": {"", ", source: {field: order_id, of: orders}"}, "a foreign key": {">orders", ""}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables("orders id# user_id cents#", "notes id order_id#"+link[0]+" user_id body"),
				"name: orders, owner: user_id, retain: {fields: cents, ground: tax law}", "name: notes, owner: user_id"+link[1])
			r.put("orders", "id=1|user_id=u_1001|cents=700", "id=2|user_id=u_1002|cents=500")
			his := "id=his|order_id=2|user_id=u_9|body=Leave at the door."
			r.put("notes", his, "id=a|order_id=1|user_id=u_9|body=The buyer is in hospital.")
			r.erase(ilsa).waits("notes a note_on_theirs").decide(erasure.Redact).is(erasure.ErasedWithExceptions, erasure.Unmapped, erasure.RetainedRows)
			r.holds("notes", his)
			r.holds("orders", "id=1|cents=700", "id=2|user_id=u_1002|cents=500")
		})
	}
}
