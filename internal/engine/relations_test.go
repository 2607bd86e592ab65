package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"unrecall/adapters/memory"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
)

const (
	users    = "users id email"
	people   = "name: users, owner: id"
	her      = "id=u_1001|email=ilsa@v.example"
	him      = "id=u_1002|email=tobin@m.example"
	herKey   = "6f1c2a90-52d3-4c1e-9a57-0b8e1f3d7c44"
	otherKey = "0a7d3b11-8c2e-4f5a-b6d9-3e1f4a5b6c7d"
)

func TestChildrenGoBeforeTheirParents(t *testing.T) {
	r := newRig(t, tables(users, "threads id user_id>?users title", "steps id thread_id!>threads parent>steps body"),
		people, "name: threads, owner: user_id", "name: steps, source: {field: thread_id, of: threads}")
	r.put("users", her, him)
	r.put("threads", "id=t|user_id=u_1001|title=Treatment", "id=his|user_id=u_1002|title=Kayaks")
	r.put("steps", "id=1|thread_id=t|body=I have lupus.", "id=2|thread_id=t|parent=1|body=Since when?", "id=3|thread_id=his|body=Wide ones.")
	c := r.erase(ilsa).is(erasure.Erased)
	c.counts(erasure.Destination{Found: 4, Deleted: 4})
	r.holds("threads", "id=his|user_id=u_1002|title=Kayaks")
	r.same("steps, and follow-up passes", append(r.db.Keys("steps"), fmt.Sprint(c.followUps)), []string{"3", "0"})
}

func TestHerRowWaitsForAChildThatWaits(t *testing.T) {
	r := newRig(t, tables(users, "notes id user_id>?users body"), people, owned)
	r.put("users", her, him)
	r.put("notes", "id=n|user_id=u_1001|body=I have lupus. Tobin Marsh bought a kayak.")
	c := r.erase(ilsa).waits("notes n other_party")
	r.holds("users", her, him)
	c.decide(erasure.Redact).is(erasure.Erased)
	r.holds("users", him)
	r.holds("notes", "id=n|body=Tobin Marsh bought a kayak.")
}

func TestACycleGoesInOneTransaction(t *testing.T) {
	r := newRig(t, tables("threads id user_id last!>messages", "messages id user_id thread!>threads body"), "name: threads, owner: user_id", "name: messages, owner: user_id")
	r.db.PutTogether(map[string][]memory.Row{
		"threads":  {row("id=t|user_id=u_1001|last=2"), row("id=his|user_id=u_1002|last=3")},
		"messages": {row("id=1|user_id=u_1001|thread=t"), row("id=2|user_id=u_1001|thread=t"), row("id=3|user_id=u_1002|thread=his")},
	})
	r.erase(ilsa).is(erasure.Erased)
	r.same("left", append(r.db.Keys("threads"), r.db.Keys("messages")...), []string{"his", "3"})
}

func TestARecordThatHoldsAnErasedKeyIsReviewed(t *testing.T) {
	r := newRig(t, tables("threads id user_id", "steps id thread body", "marks id user_id threads{} note", "counts id n"),
		"name: steps, shared: true", "name: marks, owner: user_id", "name: threads, owner: user_id", "name: counts, shared: true")
	r.put("threads", "id="+herKey+"|user_id=u_1001", "id="+otherKey+"|user_id=u_1002", "id=17|user_id=u_1001")
	r.put("steps", "id=1|thread="+herKey+"|body=I have lupus.", "id=2|thread="+otherKey+"|body=I have a kayak.")
	r.put("marks", `id=1|user_id=u_1002|threads=["`+herKey+`","`+otherKey+`"]|note=See `+strings.ToUpper(herKey)+" first.")
	r.put("counts", "id=1|n=17")
	r.stores["app"].scans = map[string]int{}
	r.erase(ilsa, dryRun).is(erasure.Planned).waits("steps 1 holds_key", "marks 1 holds_key")
	if scans := r.stores["app"].scans; scans["counts"] != 1 || scans["steps"] != 2 {
		t.Errorf("only a collection with something like a key needs a second reading: %v", scans)
	}
	r.erase(ilsa).decide(erasure.Redact).is(erasure.Erased)
	r.same("steps", r.db.Keys("steps"), []string{"2"})
	r.holds("marks", `id=1|user_id=u_1002|threads=["`+otherKey+`"]|note=See [removed] first.`)
	r.holds("counts", "id=1|n=17")
}

func TestAKeyIsTakenOutThoughItsRecordWasEditedMeanwhile(t *testing.T) {
	r := newRig(t, tables("threads id user_id body", "marks id user_id thread"), "name: threads, owner: user_id", "name: marks, owner: user_id")
	r.put("threads", "id="+herKey+"|user_id=u_1001|body=I have lupus. Tobin Marsh bought a kayak.")
	r.put("marks", "id=1|user_id=u_1002|thread="+herKey)
	c := r.erase(ilsa).waits("threads " + herKey + " other_party")
	r.put("threads", "id="+herKey+"|user_id=u_1001|body=I have lupus. Tobin Marsh sold a kayak.")
	c.decide(erasure.Delete).waits("threads " + herKey + " other_party").decide(erasure.Delete).waits("marks 1 holds_key").decide(erasure.Redact).is(erasure.Erased)
	r.holds("marks", "id=1|user_id=u_1002")
}

func TestAChildByForeignKeyAloneIsReviewed(t *testing.T) {
	r := newRig(t, tables("tickets id# user_id", "replies id# ticket#!>>tickets body", "files id# reply#>?replies name"), "name: tickets, owner: user_id", "name: replies", "name: files")
	r.put("tickets", "id=1|user_id=u_1001", "id=2|user_id=u_1002")
	r.put("replies", "id=1|ticket=1|body=I have lupus.", "id=2|ticket=2|body=Reset my token.")
	r.put("files", "id=1|reply=1|name=lupus.pdf", "id=2|reply=2|name=token.png")
	r.erase(ilsa).waits("replies 1 holds_key").decide(erasure.Redact).waits("files 1 holds_key").decide(erasure.Redact).isUnmapped("replies", "files")
	r.same("left", append(r.db.Keys("tickets"), append(r.db.Keys("replies"), r.db.Keys("files")...)...), []string{"2", "2", "2"})
}

func TestHisRowsLoseTheirReferencesToHer(t *testing.T) {
	r := newRig(t, tables("users id# email invited_by#>?users", "tickets id requester#!>users assignee# approver#!>users watchers body", "follows follower#>users followed#*>users"), people)
	r.configure("ghost: '0'", people+", refers: invited_by", `name: tickets, owner: requester, refers: [assignee, approver, {field: watchers, pattern: '(\d+)'}]`, "name: follows, owner: follower, refers: followed")
	r.put("users", "id=0", "id=1|email=ilsa@v.example", "id=2|email=tobin@m.example|invited_by=1")
	r.put("tickets", "id=t|requester=2|assignee=1|approver=1|watchers=2, 1, 11|body=The printer jams.")
	r.put("follows", "follower=2|followed=1", "follower=2|followed=0")
	c := r.erase(byEmail).is(erasure.Erased)
	c.counts(erasure.Destination{Found: 4, Deleted: 2, Rewritten: 2, Cleared: 2})
	r.holds("users", "id=0", "id=2|email=tobin@m.example")
	r.holds("tickets", "id=t|requester=2|approver=0|watchers=2, 11|body=The printer jams.")
	r.holds("follows", "follower=2|followed=0")

	r.put("users", "id=1|email=ilsa@v.example", "id=2|email=tobin@m.example|invited_by=1")
	r.put("tickets", "id=t|requester=2|assignee=1|approver=1|watchers=2, 1, 11|body=The printer jams.")
	r.begin(r.recheck(c)[0]).is(erasure.Erased)
	r.holds("tickets", "id=t|requester=2|approver=0|watchers=2, 11|body=The printer jams.")
}

func TestAReferenceThatCannotBeNullSaysWhatItNeeds(t *testing.T) {
	r := newRig(t, tables(users, "tickets id requester approver!>users"), people, "name: tickets, owner: requester, refers: approver")
	r.put("users", her, him)
	r.put("tickets", "id=t|requester=u_1002|approver=u_1001")
	c := r.erase(ilsa).waits("tickets t refers")
	if refusal := c.items(plan.Waiting)[0].Refusal; !strings.Contains(refusal, "ghost") {
		t.Error(refusal)
	}
	r.holds("tickets", "id=t|requester=u_1002|approver=u_1001")
}

func TestHerCommentStaysAsAShellUnderHisReply(t *testing.T) {
	for name, link := range map[string]string{"a foreign key": "", "a source": ", source: {field: parent, of: comments}"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables(users, "comments id author>?users parent>>comments body!"), people, "name: comments, owner: author"+link)
			r.put("users", her, him)
			r.put("comments", "id=0|author=u_1001|body=I moved house.", "id=1|author=u_1001|parent=0|body=I work from Birkenweg.", "id=2|author=u_1002|parent=1|body=Standup moves to ten.")
			r.erase(ilsa, dryRun).waits("comments 1 depended_on")
			c := r.erase(ilsa).waits("comments 1 depended_on").decide(erasure.Delete).waits("comments 1 depended_on")
			for c.status.State == erasure.AwaitingReview {
				c.decide(erasure.Redact)
			}
			c.is(erasure.Erased)
			r.holds("comments", "id=0|body=", "id=1|parent=0|body=", "id=2|author=u_1002|parent=1|body=Standup moves to ten.")
			r.holds("users", him)
		})
	}
}

func TestRowsThatAreNotSearchedBlockAndCanBeDecided(t *testing.T) {
	r := newRig(t, tables(notes, "pins id note!>notes"), owned)
	r.put("notes", "id=n|user_id=u_1001|body=I have lupus.")
	r.put("pins", "id=1|note=n")
	r.erase(ilsa).waits("notes n depended_on").decide(erasure.Redact).is(erasure.ErasedWithExceptions, erasure.Unlisted)
	r.holds("notes", "id=n|body=")
}

func TestTheChannelThatSheCreatedIsReviewed(t *testing.T) {
	r := newRig(t, tables("channels id user_id name", "messages id user_id channel body"), owned)
	r.configure("ghost: nobody", "name: channels, owner: user_id, conversation: id", "name: messages, owner: user_id, conversation: channel")
	r.put("channels", "id="+herKey+"|user_id=u_1001|name=general")
	his := "id=1|user_id=u_1002|channel=" + herKey + "|body=Standup moves to ten."
	r.put("messages", his, "id=2|user_id=u_1001|channel="+herKey+"|body=I have lupus.")
	r.erase(ilsa).waits("channels " + herKey + " shared_conversation").decide(erasure.Anonymize).is(erasure.Erased)
	r.holds("channels", "id="+herKey+"|user_id=nobody|name=general")
	r.holds("messages", his)
}

func TestARetainedRowIsEmptiedAndKeepsItsChildren(t *testing.T) {
	r := newRig(t, tables(users, "invoices id user_id>users number! name street! cents#! tip#!", "lines id invoice!>invoices text"),
		people, "name: invoices, owner: user_id, retain: {fields: [number, name, cents], ground: tax law}", "name: lines, shared: true")
	r.put("users", her, him)
	his := "id=2|user_id=u_1002|number=INV-2|street=Main St 1|cents=1|tip=1"
	r.put("invoices", his, "id=1|user_id=u_1001|number=INV-1|name=Ilsa Varnhagen|street=Birkenweg 12|cents=4900|tip=5")
	r.put("lines", "id=1|invoice=1|text=Pro plan")
	c := r.erase(ilsa).is(erasure.ErasedWithExceptions, erasure.RetainedRows, erasure.RetainedRows)
	c.counts(erasure.Destination{Found: 3, Deleted: 1, Rewritten: 1, Retained: 1, Kept: 1})
	if text := c.status.Exceptions[0].Text; !strings.Contains(text, `“tax law”`) || !strings.Contains(text, "number, name, cents") {
		t.Error(text)
	}
	r.same("back", r.recheck(c), nil)
	r.erase(ilsa).is(erasure.ErasedWithExceptions, erasure.RetainedRows, erasure.RetainedRows)
	r.holds("invoices", his, "id=1|number=INV-1|name=Ilsa Varnhagen|street=|cents=4900|tip=0")
	r.holds("lines", "id=1|invoice=1|text=Pro plan")
}

func TestWhereTellsUser42FromTeam42(t *testing.T) {
	r := newRig(t, tables("notes id holder# kind"), "name: notes, owner: {field: holder, where: {kind: User}}")
	r.put("notes", "id=1|holder=42|kind=User", "id=2|holder=42|kind=Team")
	subject := ilsa
	subject.ID = "42"
	r.erase(subject).is(erasure.Erased)
	r.holds("notes", "id=2|holder=42|kind=Team")
}

func TestARecordThatSeveralHoldGoesWithTheLast(t *testing.T) {
	for name, arrows := range map[string][2]string{"foreign keys": {">agents", ">blocks"}, "none": {}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables("agents id user_id", "blocks id text", "uses agent"+arrows[0]+" block*"+arrows[1]),
				"name: agents, owner: user_id", "name: uses, source: {field: agent, of: agents}", "name: blocks, source: {field: id, of: uses, key: block}")
			r.put("agents", "id=hers|user_id=u_1001", "id=his|user_id=u_1002")
			r.put("blocks", "id=common|text=Answer in plain words.", "id=private|text=Has lupus.")
			r.put("uses", "agent=hers|block=common", "agent=hers|block=private", "agent=his|block=common")
			r.erase(ilsa).is(erasure.Erased)
			r.holds("blocks", "id=common|text=Answer in plain words.")
			r.holds("uses", "agent=his|block=common")
		})
	}
}

func TestAJoinedListOfSourcesLosesHersAndHerSentence(t *testing.T) {
	for _, sources := range []string{"chunk-a<SEP>chunk-b", "chunk-b<SEP>chunk-a"} {
		t.Run(sources, func(t *testing.T) {
			r := newRig(t, tables("chunks id user_id body", "nodes id sources text"), "name: chunks, owner: user_id",
				`index:name: nodes, layer: embedding, source: {field: {field: sources, pattern: '(chunk-\w+)'}, of: app/chunks}`)
			r.put("chunks", "id=chunk-a|user_id=u_1001|body=I owe the pottery 900 for glaze.", "id=chunk-b|user_id=u_1002|body=The pottery sells kilns.")
			r.put("nodes", "id=1|sources="+sources+"|text=A customer owes 900 for glaze.<SEP>The pottery sells kilns.")
			r.erase(ilsa).waits("nodes 1 shared_source").decide(erasure.Redact).is(erasure.Erased)
			r.holds("nodes", "id=1|sources=chunk-b|text=The pottery sells kilns.")
		})
	}
}

// lateRow has the app write a row just before the content is deleted.
func (r *rig) lateRow(table, row string) {
	r.before = func(step string) {
		if step == "delete content" {
			r.before = nil
			r.put(table, row)
		}
	}
}

func TestARowWrittenJustBeforeItsOwnerIsDeletedIsNotOrphaned(t *testing.T) {
	r := newRig(t, tables(users, "notes id user_id>?users body"), people, "name: notes, owner: user_id")
	r.put("users", her, him)
	r.put("notes", "id=1|user_id=u_1002|body=Kayaks tip.")
	r.lateRow("notes", "id=2|user_id=u_1001|body=I have lupus.")
	r.erase(ilsa).is(erasure.Erased)
	r.holds("notes", "id=1|user_id=u_1002|body=Kayaks tip.")
	r.holds("users", him)
}

func TestALateRowIsNotOrphanedWhenItsOwnerIsInACycle(t *testing.T) {
	for _, arrow := range []string{">", ">?"} {
		t.Run(arrow, func(t *testing.T) {
			r := newRig(t, tables(users+" chat_id"+arrow+"chats", "chats id user_id"+arrow+"users", "notes id user_id>?users body"), people, "name: chats, owner: user_id", owned)
			r.db.PutTogether(map[string][]memory.Row{"users": {row(her + "|chat_id=c1"), row(him)}, "chats": {row("id=c1|user_id=u_1001")}})
			r.put("notes", "id=1|user_id=u_1002|body=Kayaks tip.")
			r.lateRow("notes", "id=2|user_id=u_1001|body=I have lupus.")
			r.erase(ilsa).is(erasure.Erased)
			r.holds("notes", "id=1|user_id=u_1002|body=Kayaks tip.")
			r.holds("chats")
			r.holds("users", him)
		})
	}
}

func TestALateRowIsNotOrphanedFromItsSourceInTheSameTable(t *testing.T) {
	r := newRig(t, tables("notes id user_id made_from>?notes body"), "name: notes, owner: user_id, source: {field: made_from, of: notes}")
	r.put("notes", "id=1|user_id=u_1002|body=Kayaks tip.", "id=2|user_id=u_1001|body=I have lupus.",
		"id=3|user_id=u_1001|made_from=3|body=I row.", "id=4|user_id=u_1001|made_from=3|body=Rows.")
	r.lateRow("notes", "id=5|made_from=2|body=Is chronically ill.")
	r.erase(ilsa).is(erasure.Erased)
	r.holds("notes", "id=1|user_id=u_1002|body=Kayaks tip.")
}
