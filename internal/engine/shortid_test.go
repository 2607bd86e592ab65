package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"unrecall/internal/erasure"
	"unrecall/internal/plan"
)

func TestHerShortIDIsKnownInJSONAndInPaths(t *testing.T) {
	r := newRig(t, tables("users id# email", "events id data{}", "files id path"), people, "name: events, shared: true", "name: files, shared: true")
	r.put("users", "id=42|email=ilsa@v.example", "id=7|email=tobin@m.example")
	his := []string{`id=x|data={"user_id":7,"count":42}`, `id=y|data={"team":{"id":42},"user_id":420}`}
	r.put("events", append(his, `id=a|data={"user_id":42}`, `id=b|data={"user":{"id":"42"}}`, `id=c|data=[{"a":{"b":{"c":{"userId":42}}}}]`,
		`id=d|data={"user_ids":[42]}`, `id=e|data={"uid":42}`, `id=f|data={"url":"/api/users/42/avatar"}`)...)
	r.put("files", "id=a|path=users/42/avatar.png", "id=b|path=exports/user_42.csv", "id=x|path=users/7/42/a.png", "id=y|path=teams/42/logo.png", "id=z|path=users/420/a.png")
	r.erase(byEmail).waits("events a unsure_id", "events b unsure_id", "events c unsure_id", "events d unsure_id", "events e unsure_id", "events f unsure_id",
		"files a unsure_id", "files b unsure_id").decide(erasure.Redact).is(erasure.Erased)
	r.holds("events", his...)
	r.same("files", r.db.Keys("files"), []string{"x", "y", "z"})
}

func TestHisRecordLosesOnlyHerShortID(t *testing.T) {
	r := newRig(t, tables("users id# email", "staff id# name email", "alerts id user_id# data{}", "rooms id data{}"), people, "name: staff, owner: id", "name: alerts, owner: user_id", "name: rooms, shared: true")
	r.put("users", "id=42|email=ilsa@v.example", "id=7|email=tobin@m.example")
	r.put("staff", "id=42|name=Runa Berg|email=runa@desk.example")
	others := []string{`id=x|user_id=7|data={"staff_id":42,"users":42,"per_user":42,"text":"Room 42 is free."}`, `id=y|user_id=7|data={"url":"/staff/42","user_id":42.5}`}
	r.put("alerts", append(others, `id=a|user_id=7|data={"user_id":42,"url":"/users/42/posts","text":"New post."}`)...)
	r.put("rooms", `id=a|data={"user_ids":[7,42,9],"topic":"Kayaks"}`)
	r.erase(byEmail).waits("alerts a unsure_id", "rooms a unsure_id").decide(erasure.Redact).is(erasure.Erased)
	r.holds("alerts", append(others, `id=a|user_id=7|data={"user_id":null,"url":"/users/[removed]/posts","text":"New post."}`)...)
	r.holds("rooms", `id=a|data={"user_ids":[7,null,9],"topic":"Kayaks"}`)
}

func TestHerShortIDIsKnownInALogsLine(t *testing.T) {
	r := newRig(t, tables("users id# email", "logs id line"), people, "name: logs, shared: true")
	r.put("users", "id=42|email=ilsa@v.example", "id=7|email=tobin@m.example")
	others := []string{"id=x|line=GET /api/users/7/orders/42 200", "id=y|line=Seats for each user: 42 and/or more.", "id=z|line=level=info users=42",
		`id=v|line=INFO {'users': 42, 'team.id': 42}`, "id=u|line=INFO Order(id=42) for Team ID: 42 <b>42</b> at users > 42",
		`id=t|line=INSERT INTO searches [["order_id", 42]]`, "id=w|line=Told the user - 42 is the answer: yes."}
	r.put("logs", others...)
	var want []string
	for i, line := range []string{
		"GET /api/users/42/orders 200", "level=info user_id=42 q=lupus", `INFO search {"user_id": 42, "q": "lupus"}`, `level=info user_id="42" q=lupus`,
		`Parameters: {"user_id"=>"42"}`, "INFO {'user': {'id': 42}}", "INFO user_id: 42 searched", "user_id: 42 searched", "level=info user.id=42 q=lupus",
		"INFO login User(id=42)", `INFO #<User id: 42, city: "Leeds">`, "INFO login User ID: 42", "INFO login user:42",
		"<event><user_id>42</user_id></event>", `INSERT INTO searches [["user_id", 42], ["q", "lupus"]]`,
		"GET /back?next=%2Fusers%2F42 302", strings.Repeat("at frame ", 200) + "userId=42",
	} {
		r.put("logs", fmt.Sprintf("id=%d|line=%s", i, line))
		want = append(want, fmt.Sprintf("logs %d unsure_id", i))
	}
	r.erase(byEmail).waits(want...).decide(erasure.Redact).is(erasure.Erased)
	r.holds("logs", others...)
}

func TestAnOwnerThatIsAlsoAReferenceLeadsToReviewWhereverItsWhereFails(t *testing.T) {
	r := newRig(t, tables("users id# email", "chats id user_id#", "turns id chat sender_id# role body"), people, "name: chats, owner: user_id",
		"name: turns, owner: {field: sender_id, where: {role: user}}, refers: sender_id, source: {field: chat, of: chats}")
	r.put("users", "id=42|email=ilsa@v.example", "id=7|email=tobin@m.example")
	r.put("chats", "id=hers|user_id=42", "id=his|user_id=7")
	bots := "id=bot|chat=his|sender_id=42|role=assistant|body=Take the red kayak."
	r.put("turns", bots, "id=1|chat=hers|sender_id=42|role=user|body=I have lupus.", "id=2|chat=hers|sender_id=42|role=assistant|body=See a doctor.",
		"id=old|chat=his|sender_id=42|body=I live in Leeds.")
	c := r.erase(byEmail).waits("turns bot unsure_id", "turns old unsure_id")
	c.send(erasure.Keep, slices.DeleteFunc(c.items(plan.Waiting), func(it *plan.Item) bool { return it.Facts.Key != "bot" })...)
	c.decide(erasure.Redact).is(erasure.Erased)
	r.holds("turns", bots)
}

func TestHerShortIDIsKnownUnderTheNameOfAParty(t *testing.T) {
	r := newRig(t, tables("users id# email", "staff id# name email", "rides id user_id# driver_id#>users", "sellers id# shop", "jobs id payload{}", "posts id author_id# body"),
		people, "name: staff, owner: id", "name: rides, owner: user_id, refers: driver_id", "name: sellers, shared: true", "name: jobs, shared: true", "name: posts")
	r.put("users", "id=42|email=ilsa@v.example", "id=7|email=tobin@m.example")
	r.put("staff", "id=42|name=Runa Berg|email=runa@desk.example")
	others := []string{`id=x|payload={"payee_id":7,"order_id":42,"recipients":42}`, `id=y|payload={"assignee_id":42,"seller_id":42}`}
	r.put("jobs", append(others, `id=a|payload={"payer_id":7,"payee_id":42,"cents":50}`, `id=b|payload={"ride":{"driverId":42,"km":3}}`,
		`id=c|payload={"sender_id":42,"recipient_id":7,"text":"I have lupus."}`)...)
	his := "id=his|author_id=7|body=Room 42 is free."
	r.put("posts", his, "id=hers|author_id=42|body=I have lupus.")
	r.erase(byEmail).waits("jobs a unsure_id", "jobs b unsure_id", "jobs c unsure_id", "posts hers unsure_id").decide(erasure.Redact).isUnmapped("posts", "posts.author_id")
	r.holds("jobs", append(others, `id=a|payload={"payer_id":7,"payee_id":null,"cents":50}`, `id=b|payload={"ride":{"driverId":null,"km":3}}`)...)
	r.holds("posts", his)
}

// numbered is an app with one more table, in which she is user 42 and he is user 7.
func numbered(t *testing.T, table, collection string) *rig {
	t.Helper()
	r := newRig(t, tables("users id# email", table), people, collection)
	r.put("users", "id=42|email=ilsa@v.example", "id=7|email=tobin@m.example")
	return r
}

func TestAValueThatSheSharesLosesOnlyHerPart(t *testing.T) {
	for _, c := range [][2]string{
		{`{"post":{"author_id":7,"text":"My essay."},"comments":[{"author_id":42,"text":"I have lupus."}]}`, `{"post":{"author_id":7,"text":"My essay."},"comments":[{"author_id":null,"text":null}]}`},
		{`[ {"user_id": 7, "text": "Kayaks."}, {"user_id": 42, "text": "I have lupus."} ]`, `[ {"user_id": 7, "text": "Kayaks."}, {"user_id": null, "text": null} ]`},
		{`{"post":{"author_id":7,"text":"My essay."},"comments":[{"author_id":42,"email":"ilsa@v.example","text":"I have lupus."}]}`, `{"post":{"author_id":7,"text":"My essay."},"comments":[]}`},
		{`[{"user_id":7,"age":30},{"user_id":42,"age":41,"profile":{"town":"Leeds"}}]`, `[{"user_id":7,"age":30},{"user_id":null,"age":null,"profile":null}]`},
		{`{"text":"Get well.","reply_to":{"author":{"nick":"illy","id":42},"text":"I have lupus."}}`, `{"text":"Get well.","reply_to":{"author":{"nick":null,"id":null},"text":null}}`},
		{`{"sender_id":42,"recipient_id":7,"cents":5000,"memo":"For my pills."}`, `{"sender_id":null,"recipient_id":7,"cents":5000,"memo":null}`},
		{`{"payer_id":7,"payer_iban":"DE07","payee_id":42,"payee_iban":"DE89"}`, `{"payer_id":7,"payer_iban":"DE07","payee_id":null,"payee_iban":null}`},
		{`{"memo":"His rent.","payee":{"iban":"DE89","id":42}}`, `{"memo":"His rent.","payee":{"iban":null,"id":null}}`},
		{`{"payer_id":7,"payee_id":42,"payee_email":"ilsa@v.example","cents":5000}`, `{"payer_id":7,"payee_id":null,"payee_email":null,"cents":5000}`},
		{`{"sender_id":42,"sender_email":"ilsa@v.example","recipient_id":7,"cents":5000}`, `{"sender_id":null,"sender_email":null,"recipient_id":7,"cents":5000}`},
		{`{"sender":{"id":42},"recipient":{"id":7},"cents":5000}`, `{"sender":{"id":null},"recipient":{"id":7},"cents":5000}`},
		{`{"payer_id":7,"payee_id":42,"payee_address":"12 Mill Lane"}`, `{"payer_id":7,"payee_id":null,"payee_address":null}`},
		{`{"text":"I disagree with this post.","quoted_author_id":42}`, `{"text":"I disagree with this post.","quoted_author_id":null}`},
	} {
		t.Run(c[0], func(t *testing.T) {
			r := numbered(t, "docs id data{}", "name: docs, shared: true")
			r.put("docs", "id=1|data="+c[0])
			r.erase(byEmail).is(erasure.AwaitingReview).decide(erasure.Redact).is(erasure.Erased)
			r.holds("docs", "id=1|data="+c[1])
		})
	}
}

func TestAThingWithHerNumberIsNotHers(t *testing.T) {
	r := numbered(t, "things id poster_id# line", "name: things, shared: true")
	his := []string{"id=1|poster_id=42", "id=2|line=users/7/posters/42.jpg", "id=3|line=uploads/sender-42.png", "id=4|line=GET /authors/42/books user_id=7",
		`id=5|line={"user":{"team":{"size":3,"id":42},"id":7}}`}
	r.put("things", his...)
	r.erase(byEmail).is(erasure.Erased)
	r.holds("things", his...)
}

func TestAnUnmappedRowThatBothMayHoldLosesHerID(t *testing.T) {
	r := numbered(t, "books id user_id# author_id# title", "name: books")
	r.put("books", "id=1|user_id=7|author_id=42|title=Kayaks of the north")
	r.erase(byEmail).waits("books 1 unsure_id").decide(erasure.Redact).isUnmapped("books", "books.author_id", "books.user_id")
	r.holds("books", "id=1|user_id=7|title=Kayaks of the north")
}

func TestNoPolicyTakesHisMessageForHersOnAGuess(t *testing.T) {
	r := numbered(t, "turns id sender_id# role recipient_id# body", "name: turns, owner: [{field: sender_id, where: {role: user}}, recipient_id], refers: sender_id")
	his := "id=1|sender_id=42|role=assistant|recipient_id=7|body=Take the red kayak. Ask ilsa@v.example for the key."
	r.put("turns", his)
	r.erase(byEmail, policy(erasure.Redact)).is(erasure.AwaitingReview)
	r.holds("turns", his)
}
