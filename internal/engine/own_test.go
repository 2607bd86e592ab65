package engine_test

import (
	"fmt"
	"testing"

	"unrecall/internal/erasure"
)

const (
	notes  = "notes id user_id body"
	owned  = "name: notes, owner: user_id"
	tobins = "id=his|user_id=u_1002|body=Likes short answers."
)

func TestHerOwnRecordIsHersButForWhatItStatesAboutOthers(t *testing.T) {
	r := newRig(t, tables("notes id user_id body street born#"), owned)
	r.put("notes", tobins,
		"id=thanks|user_id=u_1001|body=Thanks, Tobin Marsh! I was diagnosed with lupus. My sister lives at 4 Quay Road.",
		`id=chat|user_id=u_1001|body=[{"role": "user", "content": "Hi Tobin Marsh, I have lupus."}]`,
		"id=nuts|user_id=u_1001|body=User is allergic to nuts",
		"id=kayak|user_id=u_1001|body=I have lupus. Tobin Marsh bought a kayak.|street=Birkenweg 12|born=1981")
	c := r.erase(ilsa).waits("notes kayak other_party").decide(erasure.Redact).is(erasure.Erased)
	r.holds("notes", tobins, "id=kayak|body=Tobin Marsh bought a kayak.|street=")
	c.counts(erasure.Destination{Found: 4, Deleted: 3, Rewritten: 1})
}

func TestBetweenTwoOwnersTheWordsAreTheSenders(t *testing.T) {
	r := newRig(t, tables("mail id recipient_id sender_id body"), "name: mail, owner: [recipient_id, sender_id]")
	r.put("mail", "id=1|sender_id=u_1001|recipient_id=u_1002|body=I was diagnosed with lupus.", "id=2|sender_id=u_1002|recipient_id=u_1001|body=I bought a kayak.")
	r.erase(ilsa, policy(erasure.Redact)).waits("mail 1 unmapped").decide(erasure.Redact).isUnmapped("mail.recipient_id")
	r.holds("mail", "id=2|sender_id=u_1002|body=I bought a kayak.")
}

func TestAnOwnerThatTheConfigLeavesOutStillCounts(t *testing.T) {
	r := newRig(t, tables("notes id user_id assignee body"), "name: notes")
	r.put("notes", "id=hers|user_id=u_1001|body=I was diagnosed with lupus.", "id=his|user_id=u_1002|assignee=u_1001", "id=job|assignee=u_1001|body=The printer is out of toner.")
	r.erase(ilsa).waits("notes hers unmapped", "notes his unmapped", "notes job unmapped").decide(erasure.Redact).isUnmapped("notes", "notes.user_id", "notes.assignee")
	r.holds("notes", "id=his|user_id=u_1002|assignee=", "id=job|assignee=|body=The printer is out of toner.")
}

func TestAConversationInWhichOnlySheOwnsARecordIsHers(t *testing.T) {
	r := newRig(t, tables("messages id user_id chat body"), "name: messages, owner: user_id, conversation: chat")
	shared := []string{"id=4|user_id=u_1002|chat=team_room|body=Standup moves to ten.", "id=5|chat=team_room|body=The calendar is up to date."}
	r.put("messages", append(shared,
		"id=1|user_id=u_1001|chat=her_chat|body=I have lupus.", "id=2|chat=her_chat|body=How is the treatment going?", "id=3|user_id=u_1001|chat=team_room|body=I am off today.")...)
	r.erase(ilsa).is(erasure.Erased).counts(erasure.Destination{Found: 3, Deleted: 3})
	r.holds("messages", shared...)
}

func TestTicket7IsNotChat7(t *testing.T) {
	r := newRig(t, tables("messages id user_id chat_id# body", "replies id ticket_id# body"),
		"name: messages, owner: user_id, conversation: chat_id", "name: replies, conversation: ticket_id")
	r.put("messages", "id=1|user_id=u_1001|chat_id=7|body=I have lupus.")
	r.put("replies", "id=1|ticket_id=7|body=Reset the token.")
	r.erase(ilsa).waits("replies 1 conversation").decide(erasure.Keep).is(erasure.Erased)
	r.holds("replies", "id=1|ticket_id=7|body=Reset the token.")
}

func TestRedactingHisThreadLeavesTheRestOfIt(t *testing.T) {
	r := newRig(t, tables("threads id user_id title", "steps id thread_id body"),
		"name: threads, owner: user_id", "name: steps, source: {field: thread_id, of: threads}")
	r.put("threads", "id=t|user_id=u_1002|title=Ilsa Varnhagen has lupus. Which kayak floats best?")
	r.put("steps", "id=1|thread_id=t|body=A wide hull is steadier.", "id=2|thread_id=t|body=Lupus can be tiring. Pack a snack.")
	r.erase(ilsa).waits("threads t name").decide(erasure.Redact).waits("steps 2 repeats_source").decide(erasure.Redact).is(erasure.Erased)
	r.holds("threads", "id=t|user_id=u_1002|title=Which kayak floats best?")
	r.holds("steps", "id=1|thread_id=t|body=A wide hull is steadier.", "id=2|thread_id=t|body=Pack a snack.")
}

func TestAMessageInSomeoneElsesConversationStaysInPlace(t *testing.T) {
	r := newRig(t, tables("items id session data{}"), "name: items, conversation: session")
	r.put("items", `id=1|session=his_chat|data={"call_id":"c1","type":"function_call_output","output":"Ilsa Varnhagen owes 900."}`)
	r.erase(ilsa).waits("items 1 part_of_other").decide(erasure.Redact).is(erasure.Erased)
	r.holds("items", `id=1|session=his_chat|data={"call_id":"c1","type":"function_call_output","output":""}`)
}

func TestAListOfIDsHasOtherPartiesInIt(t *testing.T) {
	r := newRig(t, tables("lists id value{}"), "name: lists, shared: true")
	r.put("lists", `id=scores|value={"u_1001":100,"u_1002":101}`, `id=members|value=["u_1002","u_1001"]`)
	r.erase(ilsa).waits("lists scores other_party", "lists members unmapped").decide(erasure.Redact).isUnmapped("lists.value")
	r.holds("lists", `id=scores|value={"u_1002":101}`, `id=members|value=["u_1002"]`)
}

func TestWhatIsPassedOverIsAnExceptionAndCanBeReviewed(t *testing.T) {
	r := newRig(t, tables(notes), owned)
	for i := range 201 {
		r.put("notes", fmt.Sprintf("id=%d|user_id=u_1002|body=Ask Ilsa about it.", i))
	}
	r.erase(ilsa).is(erasure.NothingFound, erasure.PassedOver)
	if c := r.erase(ilsa, func(r *erasure.Request) { r.ReviewCommon = true }).is(erasure.AwaitingReview); c.tally.Pending != 201 {
		t.Errorf("%d wait", c.tally.Pending)
	}
}

func TestARowUnderHerPhoneAloneIsHers(t *testing.T) {
	r := newRig(t, tables("sms id num body"), "name: sms")
	r.put("sms", "id=1|num=447700900123|body=Your test result is ready.", "id=2|num=447700900124|body=Your parcel is ready.")
	subject := ilsa
	subject.Phones = []string{"+44 7700 900123"}
	r.erase(subject, policy(erasure.Redact)).waits("sms 1 unmapped").decide(erasure.Redact).isUnmapped("sms", "sms.num")
	r.holds("sms", "id=2|num=447700900124|body=Your parcel is ready.")
}
