package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

var byEmail = match.Party{Emails: []string{"ILSA@v.example"}}

func withPeople(t *testing.T, users ...string) *rig {
	r := newRig(t, tables("users id# email phone name manager_email", "notes id user_id# body", "contacts id user_id# email"),
		"name: users, owner: id", owned, "name: contacts, owner: user_id")
	r.put("users", append(users, "id=2|email=tobin@m.example|name=Tobin Marsh")...)
	r.put("notes", "id=hers|user_id=1|body=Has lupus", "id=his|user_id=2|body=Likes tea")
	return r
}

func TestHerIDIsFoundByHerOwnAddress(t *testing.T) {
	for name, subject := range map[string]match.Party{"e-mail": byEmail, "phone": {Phones: []string{"+44 7700 900461"}}} {
		t.Run(name, func(t *testing.T) {
			r := withPeople(t, "id=1|email=ilsa@v.example|phone=07700 900461|name=Ilsa Varnhagen", "id=3|email=oren@k.example|manager_email=ilsa@v.example")
			r.put("contacts", "id=book|user_id=2|email=ilsa@v.example")
			r.put("notes", "id=about|user_id=2|body=Ilsa Varnhagen pays late. Invoices go out on Mondays.")
			r.erase(subject).waits("users 3 email", "contacts book email", "notes about name").decide(erasure.Redact).isUnmapped("contacts.email")
			r.holds("notes", "id=his|user_id=2|body=Likes tea", "id=about|user_id=2|body=Invoices go out on Mondays.")
			r.holds("users", "id=2|email=tobin@m.example|name=Tobin Marsh", "id=3|email=oren@k.example|manager_email=")
		})
	}
}

func TestAGuessAtHerIDWaitsForApproval(t *testing.T) {
	for name, subject := range map[string]match.Party{"manager_email": byEmail, "the name alone": {Name: "Ilsa Varnhagen"}} {
		t.Run(name, func(t *testing.T) {
			r := withPeople(t, "id=1|name=Ilsa Varnhagen|manager_email=ilsa@v.example")
			c := r.erase(subject).is(erasure.AwaitingApproval)
			if why := c.status.Why; !strings.Contains(why, name) || !strings.Contains(why, "item m") || len(r.db.Keys("notes")) != 2 {
				t.Fatalf("%s, with the notes %v", why, r.db.Keys("notes"))
			}
			c.approve().is(erasure.Erased)
			r.holds("notes", "id=his|user_id=2|body=Likes tea")
		})
	}
}

func TestSeveralRowsAreRefusedAndSeveralIDsErased(t *testing.T) {
	r := withPeople(t, "id=1|email=ilsa@v.example", "id=3|email=Ilsa@V.example")
	r.put("notes", "id=second|user_id=3|body=Has asthma")
	if why := r.erase(byEmail).is(erasure.Refused).status.Why; !strings.Contains(why, "--id") {
		t.Error(why)
	}
	r.erase(match.Party{IDs: []string{"1", "3"}}).is(erasure.Erased)
	r.holds("notes", "id=his|user_id=2|body=Likes tea")
}

func TestWithNoIDTheCaseSaysSo(t *testing.T) {
	withPeople(t).erase(byEmail).is(erasure.NothingFound, erasure.NoID)
}

func TestStaff7IsNotCustomer7(t *testing.T) {
	r := newRig(t, tables("customers id# email", "staff id# email", "orders id buyer#>customers body", "shifts id staff_id# body", "logs id user_id# body"),
		"name: customers, owner: id", "name: staff, owner: id", "name: orders, owner: buyer", "name: shifts, owner: staff_id", "name: logs, owner: user_id")
	put := func() {
		r.put("customers", "id=7|email=ilsa@v.example")
		r.put("orders", "id=1|buyer=7|body=Insulin")
	}
	put()
	r.put("staff", "id=7|email=oren@shop.example")
	r.put("shifts", "id=1|staff_id=7|body=Early")
	r.put("logs", "id=1|user_id=7|body=Signed in")
	r.erase(match.Party{ID: "7"}).is(erasure.Refused)
	first := r.erase(byEmail).waits("logs 1 unsure_id").decide(erasure.Keep).is(erasure.Erased)
	r.holds("orders")
	r.holds("shifts", "id=1|staff_id=7|body=Early")
	r.holds("staff", "id=7|email=oren@shop.example")

	r.same("back, before a restore", r.recheck(first), nil)
	put()
	r.begin(r.recheck(first)[0]).is(erasure.Erased)
	r.holds("orders")
	r.holds("shifts", "id=1|staff_id=7|body=Early")
}

func TestAShortIDInAnUnmappedOwnerFieldIsReviewed(t *testing.T) {
	r := newRig(t, tables("users id# email", "audit id old{}"), "name: users, owner: id", "name: audit")
	r.put("users", "id=1|email=ilsa@v.example")
	r.put("audit", `id=a|old={"user_id":1,"street":"Birkenweg 12"}`, `id=b|old={"user_id":2,"floor":1}`)
	r.erase(byEmail).waits("audit a unsure_id").decide(erasure.Redact).isUnmapped("audit")
	r.holds("audit", `id=b|old={"user_id":2,"floor":1}`)
}

func TestANamesakeWhoJoinsDuringTheReviewIsReviewed(t *testing.T) {
	r := withPeople(t, "id=1|email=ilsa@v.example|name=Ilsa Varnhagen")
	r.put("notes", "id=about|user_id=2|body=Ilsa Varnhagen pays late. Invoices go out on Mondays.")
	c := r.erase(byEmail).waits("notes about name")
	r.put("users", "id=9|email=other@w.example|name=Ilsa Varnhagen")
	r.put("notes", "id=new|body=Ilsa Varnhagen prefers mornings.")
	c.decide(erasure.Redact).waits("users 9 shared_name", "notes new shared_name").decide(erasure.Keep).is(erasure.Erased)
	r.same("notes", r.db.Keys("notes"), []string{"about", "his", "new"})
}

func TestAFullNameThatANamesakeSharesIsNeverTooCommon(t *testing.T) {
	r := withPeople(t, "id=1|email=ilsa@v.example|name=Ilsa Varnhagen", "id=9|email=ilsa@v.example|name=Ilsa Varnhagen")
	for i := range 250 {
		r.put("notes", fmt.Sprintf("id=%d|body=Ilsa Varnhagen (ilsa@v.example) called.", i))
	}
	if c := r.erase(match.Party{ID: "1"}).is(erasure.AwaitingReview); c.tally.Pending < 250 {
		t.Errorf("%d wait", c.tally.Pending)
	}
}
