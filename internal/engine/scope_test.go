package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"unrecall/internal/engine"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/text/match"
)

const (
	asthma = "I was diagnosed with severe asthma in Ghent last winter."
	cello  = "I play the cello in a village orchestra."
)

var nobody match.Party

func forget(keys ...string) func(*erasure.Request) {
	return func(r *erasure.Request) {
		r.Scope = &erasure.Scope{}
		for _, key := range keys {
			in, key, _ := strings.Cut(key, " ")
			key, text, _ := strings.Cut(key, " ")
			r.Scope.Records = append(r.Scope.Records, erasure.Named{In: "app/" + in, Key: key, Text: text})
		}
	}
}

func within(scope erasure.Scope) func(*erasure.Request) {
	return func(r *erasure.Request) { r.Scope = &scope }
}

// chatApp has two users who said the same thing, with a reply, a fact, a vector, a summary and a trace of each.
func chatApp(t *testing.T) *rig {
	r := newRig(t, tables("users id name", "chats id user_id>users title", "messages id# user_id>users chat_id>chats role body at",
		"facts id# user_id body", "vectors id message_id# body", "summaries id# chat_id body", "traces id# body", "cache id owner body"),
		"name: users, owner: id, identity: {name: name}", "name: chats, owner: user_id, conversation: id",
		"name: messages, owner: user_id, conversation: chat_id, order: at", "name: facts, owner: user_id",
		"index: name: vectors, layer: embedding, source: {field: message_id, of: app/messages}, vector: {of: body}",
		"name: summaries, conversation: chat_id", "name: traces, shared: true", "name: cache, layer: cache, owner: owner")
	r.put("users", "id=u_1001|name=Ilsa Varnhagen", "id=u_1002|name=Tobin Okafor")
	r.put("chats", "id=chat_a|user_id=u_1001|title=Winter", "id=chat_b|user_id=u_1002|title=Health", "id=chat_c|user_id=u_1001|title=Music")
	r.put("messages", "id=1|user_id=u_1001|chat_id=chat_a|role=user|at=2026-01-01T10:00:00Z|body="+asthma,
		"id=2|chat_id=chat_a|role=assistant|at=2026-01-01T10:00:05Z|body=Your severe asthma sounds hard.",
		"id=3|user_id=u_1001|chat_id=chat_a|role=user|at=2026-01-01T10:01:00Z|body="+cello,
		"id=4|chat_id=chat_a|role=assistant|at=2026-01-01T10:01:05Z|body=Your orchestra is lucky to have a cello.",
		"id=5|user_id=u_1002|chat_id=chat_b|role=user|at=2026-01-02T10:00:00Z|body="+asthma,
		"id=6|chat_id=chat_b|role=assistant|at=2026-01-02T10:00:05Z|body=You said: "+asthma,
		"id=7|user_id=u_1001|chat_id=chat_c|role=user|at=2026-01-03T10:00:00Z|body=Which strings should I buy?")
	r.put("facts", "id=1|user_id=u_1001|body=Ilsa Varnhagen has severe asthma.", "id=2|user_id=u_1001|body=Ilsa Varnhagen plays the cello.",
		"id=3|user_id=u_1002|body=Tobin Okafor has severe asthma.")
	r.embed("vectors", "id=v1|message_id=1|body="+asthma, asthma)
	r.embed("vectors", "id=v2|message_id=2|body=Your severe asthma sounds hard.", "Your severe asthma sounds hard.")
	r.embed("vectors", "id=v3|message_id=3|body="+cello, cello)
	r.embed("vectors", "id=v5|message_id=5|body="+asthma, asthma)
	r.put("summaries", "id=1|chat_id=chat_a|body=Ilsa was diagnosed with asthma. Ilsa plays the cello in an orchestra.",
		"id=2|chat_id=chat_b|body=Tobin was diagnosed with asthma.")
	r.put("cache", "id=k1|owner=u_1001|body="+asthma, "id=k2|owner=u_1002|body="+asthma, "id=k3|owner=u_1001|body="+cello)
	return r
}

// has checks the keys of a table, and the body of those that are given as key=body.
func (r *rig) has(name string, want ...string) {
	r.t.Helper()
	var got []string
	for _, key := range r.db.Keys(name) {
		if !slices.Contains(want, key) {
			key += "=" + r.db.Get(name, key)["body"]
		}
		got = append(got, key)
	}
	r.same(name, got, want)
}

func (r *rig) forgotAsthma() {
	r.t.Helper()
	r.has("users", "u_1001", "u_1002")
	r.has("chats", "chat_a", "chat_b", "chat_c")
	r.has("messages", "3="+cello, "4=Your orchestra is lucky to have a cello.", "5="+asthma, "6=You said: "+asthma, "7")
	r.has("facts", "2=Ilsa Varnhagen plays the cello.", "3=Tobin Okafor has severe asthma.")
	r.has("vectors", "v3="+cello, "v5="+asthma)
	r.has("summaries", "1=Ilsa plays the cello in an orchestra.", "2=Tobin was diagnosed with asthma.")
	r.has("cache", "k2", "k3")
}

func TestForgetOneMessage(t *testing.T) {
	r := chatApp(t)
	r.before = func(step string) {
		if step == string(engine.ToIdentify) && (r.db.Get("vectors", "v1") != nil || r.db.Get("messages", "1") != nil) {
			t.Error("the linked copies were still there when the full search began")
		}
	}
	r.erase(nobody, forget("messages 1")).is(erasure.Erased)
	r.forgotAsthma()
}

func TestForgetWhatTheAppHasDeleted(t *testing.T) {
	r := chatApp(t)
	r.must(r.db.Remove("messages", "1"))
	r.erase(nobody, forget("messages 1 "+asthma)).is(erasure.Refused)
	r.erase(match.Party{ID: "u_1001"}, forget("messages 1 "+asthma)).is(erasure.Erased)
	r.forgotAsthma()
	r.must(r.db.Remove("messages", "3"))
	r.erase(match.Party{ID: "u_1001"}, forget("messages 3")).is(erasure.ErasedWithExceptions, erasure.Untraced)
	r.has("vectors", "v5")
	r.erase(nobody, forget("messages 99")).is(erasure.NothingFound)
}

func TestForgetATopic(t *testing.T) {
	r := chatApp(t)
	r.erase(match.Party{ID: "u_1001"}, within(erasure.Scope{Topic: "asthma"})).is(erasure.Erased)
	r.forgotAsthma()
}

func TestATopicTakesItsCompounds(t *testing.T) {
	r := newRig(t, tables("facts id# user_id body"), "name: facts, owner: user_id")
	r.put("facts", "id=1|user_id=u_1001|body=Ich habe hohe Spielschulden.", "id=2|user_id=u_1001|body=Ich bitte um Entschuldigung.")
	r.erase(match.Party{ID: "u_1001"}, within(erasure.Scope{Topic: "Schulden"})).is(erasure.Erased)
	r.has("facts", "2")
}

func TestAReaderKnowsOtherWordsForATopic(t *testing.T) {
	r := chatApp(t)
	asked := r.reader(t, having("asthma"))
	r.erase(match.Party{ID: "u_1001"}, within(erasure.Scope{Topic: "my illness"})).is(erasure.Erased)
	r.forgotAsthma()
	if sent := strings.Join(asked.prompts, "\n"); strings.Contains(sent, "Tobin") {
		t.Errorf("another customer's records went to the reader: %s", sent)
	}
}

func TestAReplyLosesWhatItSaysToTheOwnerByName(t *testing.T) {
	r := chatApp(t)
	r.put("messages", "id=2|chat_id=chat_a|role=assistant|at=2026-01-01T10:00:05Z|body=Ilsa Varnhagen should carry an inhaler.")
	r.erase(nobody, forget("messages 1")).is(erasure.Erased)
	r.forgotAsthma()
}

func TestForgetAConversation(t *testing.T) {
	r := chatApp(t)
	r.erase(nobody, within(erasure.Scope{Conversations: []string{"chat_a"}})).is(erasure.Erased)
	r.has("users", "u_1001", "u_1002")
	r.has("chats", "chat_b", "chat_c")
	r.has("messages", "5="+asthma, "6=You said: "+asthma, "7")
	r.has("facts", "3=Tobin Okafor has severe asthma.")
	r.has("vectors", "v5")
	r.has("summaries", "2")
	r.has("cache", "k2")
}

func TestAScopeNeverWidens(t *testing.T) {
	r := chatApp(t)
	ilsa := match.Party{ID: "u_1001"}
	for name, c := range map[string]*run{
		"another's message":      r.erase(ilsa, forget("messages 1", "messages 5")),
		"a reply to another":     r.erase(ilsa, forget("messages 6")),
		"another's vector":       r.erase(ilsa, within(erasure.Scope{Records: []erasure.Named{{In: "index/vectors", Key: "v5"}}})),
		"another's conversation": r.erase(ilsa, within(erasure.Scope{Conversations: []string{"chat_a", "chat_b"}})),
		"two people's":           r.erase(nobody, forget("messages 1", "messages 5")),
		"the account":            r.erase(ilsa, forget("users u_1001")),
		"an unknown collection":  r.erase(ilsa, forget("mesages 1")),
		"no expire":              r.erase(nobody, within(erasure.Scope{Expired: true})),
		"an owner with no id":    r.erase(match.Party{Emails: []string{"who@v.example"}}, forget("messages 1")),
	} {
		if c.status.State != erasure.Refused {
			t.Errorf("%s: the case is %s", name, c.status.State)
		}
	}
	both := r.erase(nobody, within(erasure.Scope{Conversations: []string{"chat_a", "chat_b"}})).is(erasure.AwaitingApproval)
	if _, err := r.engine.NextWave(ctx, engine.Search{Step: both.step}); err == nil {
		t.Error("the search for a whole customer took a case with a scope")
	}
	r.has("messages", "1", "2", "3", "4", "5", "6", "7")
	r.has("vectors", "v1", "v2", "v3", "v5")
}

func TestWhatAnotherRecordSupportsStays(t *testing.T) {
	r := newRig(t, tables("messages id# user_id body", "facts id# user_id from{} body"),
		"name: messages, owner: user_id", "name: facts, owner: user_id, source: {field: from, of: messages}")
	r.put("messages", "id=1|user_id=u_1001|body="+asthma, "id=2|user_id=u_1001|body=My severe asthma was diagnosed in Ghent.", "id=3|user_id=u_1001|body="+cello,
		"id=4|user_id=u_1001|body=I keep a tortoise called Bertil.")
	r.put("facts", "id=1|user_id=u_1001|from=[1,2]|body=She has severe asthma.", "id=2|user_id=u_1001|from=[3,4]|body=She plays the cello in an orchestra. She keeps a tortoise.",
		"id=3|user_id=u_1001|from=[1,77]|body=Her lungs are weak.", "id=4|user_id=u_1001|body=She was diagnosed in Ghent.")
	if c := r.erase(nobody, forget("messages 1", "messages 3")).is(erasure.Erased); c.status.Scope.SaidElsewhere != 1 {
		t.Errorf("the result counts %+v", c.status.Scope)
	}
	r.holds("facts", "id=1|user_id=u_1001|from=[2]|body=She has severe asthma.", "id=2|user_id=u_1001|from=[4]|body=She keeps a tortoise.",
		"id=4|user_id=u_1001|body=She was diagnosed in Ghent.")
	r.erase(nobody, forget("messages 2")).is(erasure.Erased)
	r.has("facts", "2")
	r.has("messages", "4")
}

// Each takes the other's message for a support at first, and both rewrite one summary.
func TestTwoRequestsAtOnce(t *testing.T) {
	for _, at := range []string{"identify", "delete content", "verify"} {
		t.Run(at, func(t *testing.T) {
			r := chatApp(t)
			r.put("messages", "id=8|user_id=u_1001|chat_id=chat_a|role=user|at=2026-01-01T11:00:00Z|body=My severe asthma was diagnosed late.")
			seen := 0
			r.before = func(step string) {
				if step == at {
					if seen++; seen == 2 || at != "delete content" {
						r.before = nil
						r.erase(nobody, forget("messages 8", "messages 3")).is(erasure.Erased)
					}
				}
			}
			r.erase(nobody, forget("messages 1")).is(erasure.Erased)
			r.has("facts", "3")
			r.has("summaries", "2")
			r.has("messages", "5", "6", "7")
		})
	}
}

func TestForgetInASharedConversation(t *testing.T) {
	r := newRig(t, tables("messages id# user_id room reply_to#>?messages body", "likes id# user_id message_id#!>messages"),
		"name: messages, owner: user_id, conversation: room, order: id", "name: likes, owner: user_id")
	r.put("messages", "id=1|user_id=u_1001|room=room_a|body="+asthma, "id=2|user_id=u_1002|room=room_a|reply_to=1|body=I bought a bicycle. How is your severe asthma now?",
		"id=3|user_id=u_1003|room=room_a|body="+asthma, "id=4|user_id=u_1001|room=room_a|body="+cello, "id=5|user_id=u_1002|room=room_a|reply_to=4|body=I ride daily.")
	r.put("likes", "id=1|user_id=u_1002|message_id=4")
	r.erase(nobody, forget("messages 1"), func(r *erasure.Request) { r.Echoes = "review" }).waits("messages 2 echo").decide(erasure.Redact).is(erasure.Erased)
	r.has("messages", "2=I bought a bicycle.", "3="+asthma, "4="+cello, "5")
	r.erase(nobody, within(erasure.Scope{Conversations: []string{"room_a"}})).is(erasure.AwaitingApproval)
	r.erase(match.Party{ID: "u_1001"}, within(erasure.Scope{Conversations: []string{"room_a"}})).is(erasure.Erased)
	r.has("messages", "2=I bought a bicycle.", "3="+asthma, "4=", "5=I ride daily.")
	r.has("likes", "1")
}

func TestForgetACopyThatNobodyOwns(t *testing.T) {
	r := chatApp(t)
	r.put("traces", "id=1|body=Be brief.\n"+cello, "id=2|body=Be brief.\n"+asthma)
	r.erase(nobody, forget("messages 3")).is(erasure.Erased)
	r.erase(nobody, forget("messages 1")).waits("traces 2 copy").decide(erasure.Keep).is(erasure.Erased) // it may be Tobin's
	r.has("traces", "1=Be brief.\n", "2=Be brief.\n"+asthma)
}

func TestForgetInsideAChatsJSON(t *testing.T) {
	r := newRig(t, tables("chats id user_id body{}", "messages id# user_id chat_id role body", "orders id# user_id total# body"),
		"name: chats, owner: user_id, conversation: id", "name: orders, owner: user_id",
		"name: messages, owner: user_id, conversation: chat_id, order: id, source: {field: chat_id, of: chats}")
	chat := func(first, second string) string {
		return fmt.Sprintf(`[{"role":"user","content":%q},{"role":"assistant","content":%q},{"role":"user","content":%q}]`, first, second, cello)
	}
	r.put("chats", "id=chat_a|user_id=u_1001|body="+chat(asthma, "Your severe asthma sounds hard."))
	r.put("messages", "id=1|user_id=u_1001|chat_id=chat_a|role=user|body="+asthma, "id=2|user_id=u_1001|chat_id=chat_a|role=user|body="+cello)
	r.put("orders", "id=1|user_id=u_1001|total=30|body="+asthma)
	r.erase(nobody, forget("messages 1")).is(erasure.Erased)
	if left := r.db.Get("chats", "chat_a")["body"]; strings.Contains(left, "asthma") || !strings.Contains(left, cello) {
		t.Errorf("the chat is %s", left)
	}
	r.has("messages", "2="+cello)
	r.has("orders", "1=")
}

func TestARecheckOfAScopeLeavesTheOwnerAlone(t *testing.T) {
	r := chatApp(t)
	c := r.erase(ilsa, forget("messages 1")).is(erasure.Erased)
	recheck := func() (repair string) {
		todo, err := r.engine.PlanRecheck(ctx, erasure.RecheckRequest{Case: c.step.Case})
		r.must(err)
		for _, scan := range todo.Scans {
			report, err := r.engine.Recheck(ctx, scan)
			if r.must(err); len(report.Returned) > 0 {
				repair = report.Returned[0].Case
			}
		}
		return repair
	}
	r.put("messages", "id=9|user_id=u_1001|chat_id=chat_c|role=user|at=2026-02-01T10:00:00Z|body=Hello again.")
	if recheck() != "" {
		t.Fatal("the owner was taken for a subject who had come back")
	}
	r.must(r.db.Remove("messages", "9"))
	r.put("messages", "id=1|user_id=u_1001|chat_id=chat_a|role=user|at=2026-01-01T10:00:00Z|body="+asthma)
	r.put("facts", "id=1|user_id=u_1001|body=Ilsa Varnhagen has severe asthma.")
	r.put("summaries", "id=1|chat_id=chat_a|body=Ilsa was diagnosed with asthma. Ilsa plays the cello in an orchestra.")
	r.embed("vectors", "id=v1|message_id=1|body="+asthma, asthma)
	r.begin(recheck()).is(erasure.Erased)
	r.forgotAsthma()
}

func TestExpiry(t *testing.T) {
	r := newRig(t, tables("messages id# user_id body at", "facts id# from{} body", "bills id# user_id total# body at"),
		"name: messages, owner: user_id, order: at, expire: 90d", "name: facts, source: {field: from, of: messages}",
		"name: bills, owner: user_id, order: at, expire: 90d, retain: {fields: [total, at], ground: tax}")
	old, recent := "|at=2020-01-01T10:00:00Z", "|at="+time.Now().Add(-89*24*time.Hour).Format(time.RFC3339)
	r.put("messages", "id=1|user_id=u_1001|body="+asthma+old, "id=2|user_id=u_1001|body="+cello+recent, "id=3|user_id=u_1002|body=I am suing you."+old)
	r.put("facts", "id=1|from=[1]|body=Weak lungs.", "id=2|from=[1,2]|body=She has severe asthma. She plays the cello.", "id=3|from=[3]|body=Is suing.")
	r.put("bills", "id=1|user_id=u_1001|total=30|body=An inhaler, by post."+old)
	held := r.erase(match.Party{ID: "u_1002"}, func(*erasure.Request) { r.engine.Config.Limits.ApproveAbove = 0 }).is(erasure.AwaitingApproval)
	r.hold(held, "messages", "3")
	expire := within(erasure.Scope{Expired: true})
	c := r.erase(nobody, expire).is(erasure.AwaitingApproval)
	r.has("facts", "1", "2", "3")
	c.approve().is(erasure.ErasedWithExceptions, erasure.OnHold, erasure.RetainedRows)
	r.has("messages", "2", "3")
	r.has("facts", "2=She plays the cello.", "3")
	r.has("bills", "1=")
	r.put("messages", "id=4|user_id=u_1001|body=No date.")
	r.erase(nobody, expire).is(erasure.ErasedWithExceptions, erasure.OnHold, erasure.Undated)
	r.has("messages", "2", "3", "4")
}

func TestAnExpiredChatTakesItsOwnersRecords(t *testing.T) {
	r := newRig(t, tables("chats id user_id body at", "turns id user_id chat>>chats body", "facts id user_id turn body"),
		"name: chats, owner: user_id, conversation: id, order: at, expire: 90d", "name: turns, owner: user_id, conversation: chat, source: {field: chat, of: chats}",
		"name: facts, owner: user_id, source: {field: turn, of: turns}")
	r.put("chats", "id=old|user_id=u_1001|body=Lungs|at=2020-01-01T10:00:00Z", "id=new|user_id=u_1001|body=Music|at="+time.Now().Format(time.RFC3339))
	r.put("turns", "id=1|user_id=u_1001|chat=old|body="+asthma, "id=2|user_id=u_1001|chat=new|body="+cello)
	r.put("facts", "id=1|user_id=u_1001|turn=1|body=Weak lungs.", "id=2|user_id=u_1001|turn=2|body=Is musical.")
	r.erase(nobody, within(erasure.Scope{Expired: true})).is(erasure.Erased)
	r.has("chats", "new")
	r.has("turns", "2")
	r.has("facts", "2")
}

// hold places a hold on a record of a case, as a reviewer would.
func (r *rig) hold(c *run, collection, key string) {
	items := c.items(plan.Ready)
	it := items[slices.IndexFunc(items, func(it *plan.Item) bool { return it.Collection == collection && it.Facts.Key == key })]
	_, err := r.file.Pool().Exec(ctx, "INSERT INTO holds VALUES ($1, $2, $3, 'a dispute', '2099-01-01')", it.Ref, c.step.Case, it.N)
	r.must(err)
}
