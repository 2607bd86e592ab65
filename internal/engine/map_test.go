package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"unrecall/adapters/memory"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/search/find"
	"unrecall/internal/text/match"
)

// The names here mean nothing, or mislead, so that only the declared roles can explain a result.

func TestDeclaredRolesDecideWhateverTheNames(t *testing.T) {
	r := newRig(t, tables("t1 a b c d", "t2 a b>t1 c>t1 d# e f g", "t3 a b c d", "gift_cards a user_id redeemed_by cents#", "t5 a b c d"),
		"name: t1, owner: a, identity: {name: [b, c], email: d}",
		"name: t2, owner: {field: b, details: f}, refers: {field: c, as: party, details: g}",
		"name: t3, owner: b, refers: {field: c, as: about}",
		"name: gift_cards, owner: user_id, refers: {field: redeemed_by, as: reference}",
		"name: t5, owner: b, notes_on: {field: c, of: t3}")
	r.put("t1", "a=u_1001|b=Ilsa|c=Varnhagen|d=ilsa@v.example", "a=u_1002|b=Tobin|c=Marsh|d=tobin@m.example")
	r.put("t2", "a=hers|b=u_1001|c=u_1002|d=50|e=Per la clinica.|f=DE89|g=Via Roma 1", "a=his|b=u_1002|c=u_1001|d=20|e=Per il pranzo.|f=DE02|g=Via Po 2")
	r.put("t3", "a=about|b=u_1002|c=u_1001|d=Ha molti debiti.", "a=hers|b=u_1001|d=Voglio disdire.", "a=named|b=u_1002|d=Ilsa Varnhagen rows. Tobin Marsh swims.")
	r.put("gift_cards", "a=hers|user_id=u_1001|redeemed_by=u_1002|cents=5", "a=his|user_id=u_1002|redeemed_by=u_1001|cents=7")
	r.put("t5", "a=1|b=u_1002|c=hers|d=Sembrava ubriaca.", "a=2|b=u_1002|c=other|d=Richiamare domani.")
	r.erase(byEmail, dryRun).waits("t2 hers serves_other", "t2 his particulars", "t3 about about_them", "t3 named name", "t5 1 note_on_theirs")
	r.erase(byEmail, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("t1", "a=u_1002|b=Tobin|c=Marsh|d=tobin@m.example")
	r.holds("t2", "a=hers|c=u_1002|d=50|e=|f=|g=Via Roma 1", "a=his|b=u_1002|d=20|e=Per il pranzo.|f=DE02")
	r.holds("t3", "a=named|b=u_1002|d=Tobin Marsh swims.")
	r.holds("gift_cards", "a=his|user_id=u_1002|cents=7")
	r.holds("t5", "a=2|b=u_1002|c=other|d=Richiamare domani.")
}

func TestAFieldWithSomeoneElsesIDAndNoRoleWaitsWhateverThePolicy(t *testing.T) {
	for name, ids := range map[string][2]string{"a prefix": {"u_1001", "u_1002"}, "a UUID": {herKey, otherKey}, "a login": {"quillfox", "marlowe"}} {
		for form, value := range map[string]string{"alone": ids[1], "in a list": `["` + ids[1] + `"]`} {
			t.Run(name+" "+form, func(t *testing.T) {
				r := newRig(t, tables(users, "dokumente id von fuer lauf text"), people, "name: dokumente, owner: von")
				r.put("users", "id="+ids[0]+"|email=ilsa@v.example", "id="+ids[1]+"|email=tobin@m.example")
				shared := "id=1|von=" + ids[0] + "|fuer=" + value + "|text=Unser Plan."
				r.put("dokumente", shared, "id=2|von="+ids[0]+"|lauf=7d1f0a52-3c1e-4b7a-9a55-0c2f6e8b1a11|text=Mein Plan.")
				c := r.erase(byEmail, policy(erasure.Delete)).waits("dokumente 1 unmapped")
				r.holds("dokumente", shared)
				if text := c.decide(erasure.Delete).isUnmapped("dokumente.fuer").status.Exceptions[0].Text; !strings.Contains(text, "refers: {field: fuer, as: ") {
					t.Error(text)
				}
			})
		}
	}
}

func TestHisRecordWaitsIfOnlyAnUnmappedFieldTiesItToHer(t *testing.T) {
	for name, key := range map[string]string{"by its values": "", "by a foreign key": ">users"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables(users, "pratiche id di x"+key+" testo"), people, "name: pratiche, owner: di")
			r.put("users", her, him)
			r.put("pratiche", "id=1|di=u_1002|x=u_1001|testo=La stampante.")
			r.erase(ilsa, policy(erasure.Delete)).waits("pratiche 1 unmapped").decide(erasure.Delete).isUnmapped("pratiche.x")
		})
	}
}

func TestAnUnmappedCollectionIsOnTheReceiptThoughNothingWasFoundInIt(t *testing.T) {
	r := newRig(t, tables(notes, "faq id text", "ricordi id cliente# testo"), owned, "name: faq, shared: true", "name: ricordi")
	r.put("notes", "id=1|user_id=u_1001|body=I have lupus.")
	if text := r.erase(ilsa).isUnmapped("ricordi").status.Exceptions[0].Text; !strings.Contains(text, "`shared: true`") {
		t.Error(text)
	}
}

func TestASharedRecordThatListsOthersTooLosesOnlyHer(t *testing.T) {
	r := newRig(t, tables("rooms id members{} topic"), "name: rooms, shared: true, refers: members")
	r.put("rooms", `id=1|members=["u_1001","u_1002"]|topic=Kayaks and canoes`)
	r.erase(ilsa).waits("rooms 1 refers").decide(erasure.Redact).is(erasure.Erased)
	r.holds("rooms", `id=1|members=["u_1002"]|topic=Kayaks and canoes`)
}

func TestBetweenTwoOwnersWhoseNamesSayNothingAPersonDecides(t *testing.T) {
	r := newRig(t, tables("posta id mittente destinatario testo"), "name: posta, owner: [mittente, destinatario]")
	r.put("posta", "id=1|mittente=u_1001|destinatario=u_1002|testo=Ho il lupus.", "id=2|mittente=u_1002|destinatario=u_1001|testo=Ho un kayak.")
	r.erase(ilsa, policy(erasure.Redact)).waits("posta 1 unmapped", "posta 2 unmapped").decide(erasure.Redact).isUnmapped("posta.destinatario")
	r.holds("posta", "id=2|mittente=u_1002|testo=Ho un kayak.")
}

func TestAnOwnerFieldThatNamesASourceNamesNobody(t *testing.T) {
	r := newRig(t, tables("chats id user_id body"), `name: chats, owner: user_id, source: {field: {field: user_id, pattern: "^shared-(.+)$"}, of: chats}`)
	his := []string{"id=c2|user_id=u_1002|body=Kayaks tip.", "id=s2|user_id=shared-c2|body=Kayaks tip."}
	r.put("chats", append(his, "id=c1|user_id=u_1001|body=I have lupus.", "id=s1|user_id=shared-c1|body=I am ill.")...)
	r.erase(ilsa).is(erasure.Erased)
	r.holds("chats", his...)
}

func TestAPartOfHerTicketThatNobodyOwnsWaitsWhereOthersWriteToo(t *testing.T) {
	r := newRig(t, tables("tickets id# user_id subject", "messages id# ticket#!>>tickets body", "notes id# ticket#>tickets user_id body"),
		"name: tickets, owner: user_id, conversation: id", "name: messages, conversation: ticket, source: {field: ticket, of: tickets}",
		"name: notes, owner: user_id, conversation: ticket, notes_on: {field: ticket, of: tickets}")
	r.put("tickets", "id=1|user_id=u_1001|subject=Need help", "id=2|user_id=u_1002|subject=VPN")
	his := "id=2|ticket=2|body=How do I reset my token?"
	r.put("messages", his, "id=1|ticket=1|body=I was diagnosed with lupus last year.")
	r.put("notes", "id=1|ticket=1|user_id=u_9|body=Be gentle.")
	r.erase(ilsa, policy(erasure.Redact)).waits("messages 1 theirs").decide(erasure.Redact).is(erasure.Erased)
	r.holds("messages", his)
	r.holds("notes")
}

func TestARetainedRowThatNeedsAGhostWaitsAndSaysSo(t *testing.T) {
	r := newRig(t, tables(users, "invoices id user_id!>users cents# street"), people, "name: invoices, owner: user_id, retain: {fields: cents, ground: tax law}")
	r.put("users", her, him)
	bill := "id=1|user_id=u_1001|cents=700|street=Birkenweg 12"
	r.put("invoices", bill)
	c := r.erase(ilsa).waits("invoices 1 retained").decide(erasure.Redact).waits("invoices 1 retained")
	if refusal := c.items(plan.Waiting)[0].Refusal; !strings.Contains(refusal, "ghost") {
		t.Error(refusal)
	}
	r.holds("invoices", bill)
}

func TestNoPolicyEmptiesTheDetailsOfARecordThatNobodyOwns(t *testing.T) {
	r := newRig(t, tables("mensajes id de para texto"), "name: mensajes, shared: true, refers: [{field: de, details: texto}, {field: para, details: texto}]")
	his := "id=1|de=u_1002|para=u_1001|texto=Te guardo los apuntes."
	r.put("mensajes", his)
	r.erase(ilsa, policy(erasure.Redact)).waits("mensajes 1 particulars")
	r.holds("mensajes", his)
}

func TestAPromptThatAllFourUsersHaveStaysThoughOneMentionsHer(t *testing.T) {
	const prompt = "You are the Brightside assistant, and you answer every question briefly and kindly."
	r := newRig(t, tables("runs id user_id prompt body"), "name: runs, owner: user_id")
	others := []string{"id=2|user_id=u_1002|prompt=" + prompt, "id=3|user_id=u_1003|prompt=" + prompt}
	r.put("runs", append(others, "id=1|user_id=u_1001|prompt="+prompt, "id=4|user_id=u_1004|prompt="+prompt+"|body=Ilsa Varnhagen rows. Kayaks tip.")...)
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("runs", append(others, "id=4|user_id=u_1004|prompt="+prompt+"|body=Kayaks tip.")...)
}

func TestOfSaysWhoseNumberAFieldHolds(t *testing.T) {
	r := newRig(t, tables("t1 id# email", "t2 id# email", "t3 id a#", "t4 id a#"),
		"name: t1, owner: id", "name: t2, owner: id", "name: t3, owner: {field: a, of: t1}", "name: t4, owner: {field: a, of: t2}")
	r.put("t1", "id=42|email=ilsa@v.example")
	r.put("t2", "id=42|email=runa@desk.example")
	r.put("t3", "id=hers|a=42")
	r.put("t4", "id=runas|a=42")
	r.erase(byEmail).is(erasure.Erased)
	r.holds("t3")
	r.holds("t4", "id=runas|a=42")
}

func TestAnIDThatTwoTenantsUseIsRefused(t *testing.T) {
	r := newRig(t, tables("utenti tenant id#* posta"), "name: utenti, owner: id, identity: {email: posta}")
	rows := []string{"tenant=a|id=1|posta=ilsa@v.example", "tenant=b|id=1|posta=tobin@m.example"}
	r.put("utenti", rows...)
	r.erase(match.Party{ID: "1", Emails: ilsa.Emails}).is(erasure.Refused)
	r.erase(byEmail).is(erasure.Refused)
	r.holds("utenti", rows...)
}

func TestHerCycleGoesThoughItsNumbersAreOtherRowsToo(t *testing.T) {
	r := newRig(t, tables("users id# email", "threads id# user_id#>users last_message_id#>messages", "messages id# thread_id#!>threads body"),
		people, "name: threads, owner: user_id", "name: messages, source: {field: thread_id, of: threads}")
	r.put("users", "id=1|email=tobin@m.example", "id=2|email=ilsa@v.example")
	r.db.PutTogether(map[string][]memory.Row{
		"threads":  {row("id=1|user_id=2|last_message_id=2"), row("id=2|user_id=1|last_message_id=1")},
		"messages": {row("id=1|thread_id=2|body=Kayaks tip."), row("id=2|thread_id=1|body=I have lupus.")},
	})
	r.erase(byEmail).is(erasure.Erased)
	r.holds("threads", "id=2|user_id=1|last_message_id=1")
	r.holds("messages", "id=1|thread_id=2|body=Kayaks tip.")
}

func TestTheGhostIsNeverAParty(t *testing.T) {
	r := newRig(t, tables("users id name email", "summaries id user_id body"), people)
	r.configure("ghost: u_0", people, "name: summaries, owner: user_id")
	ghost := match.Party{ID: "u_0", Name: "Gelöschter Nutzer"}
	r.put("users", "id=u_0|name=Gelöschter Nutzer", her)
	r.put("summaries", "id=1|user_id=u_1001|body=Der Nutzer hat Diabetes.")
	search := find.NewSubject(r.engine.Config, ilsa, []match.Party{ghost}, datamap.Ties{})
	if search.Matcher.Lists(ghost.Name) {
		t.Error("the ghost is among the other parties")
	}
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("summaries")
}

func TestABlanketDecisionLeavesOutWhatOnlyANumberTies(t *testing.T) {
	r := numbered(t, "boards id owner_id# scope body", "name: boards, owner: {field: owner_id, where: {scope: user}}, refers: owner_id")
	teams := "id=teams|owner_id=42|scope=team|body=Standup moves to ten."
	r.put("boards", teams, "id=hers|owner_id=42|scope=user|body=I have lupus.")
	c := r.erase(byEmail).waits("boards teams unsure_id")
	c.review(erasure.Review{Decision: erasure.Redact, All: erasure.Uncertain})
	c.advance().waits("boards teams unsure_id").decide(erasure.Keep).is(erasure.Erased)
	r.holds("boards", teams)
}

func TestHerDetailsLeaveALineOrAnObjectWithHerID(t *testing.T) {
	for id, payer := range map[string]string{"42": "7", "u_1001": "u_1002"} {
		t.Run(id, func(t *testing.T) {
			r := newRig(t, tables(users, "logs id line"), people, "name: logs, shared: true")
			r.put("users", "id="+id+"|email=ilsa@v.example", "id="+payer+"|email=tobin@m.example")
			r.put("logs", "id=1|line=level=info payer_id="+payer+" payer_iban=DE07 payee_id="+id+" payee_iban=DE89", "id=2|line=exports/buyers/"+id+"/orders.csv",
				`id=3|line={"payer_id":"`+payer+`","payer_iban":"DE07","payee_id":"`+id+`","payee_iban":"DE89"}`)
			c := r.erase(byEmail)
			if c.status.State == erasure.AwaitingReview {
				c.decide(erasure.Redact)
			}
			c.is(erasure.Erased)
			left := fmt.Sprint(r.db.Get("logs", "1"), r.db.Get("logs", "2"), r.db.Get("logs", "3"))
			if strings.Contains(left, "DE89") || strings.Contains(left, id) || !strings.Contains(left, `"payer_iban":"DE07"`) {
				t.Error(left)
			}
		})
	}
}
