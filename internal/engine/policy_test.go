package engine_test

import (
	"fmt"
	"testing"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
)

func (c *run) decidedBy(want ...string) {
	c.t.Helper()
	var got []string
	for _, d := range c.receipt().Decisions {
		got = append(got, fmt.Sprint(d.Reviewer, " ", d.Decision, " ", d.Items))
	}
	c.same("decisions", got, want)
}

func TestTheFirstStandingPolicyThatFitsDecides(t *testing.T) {
	r := talk(t, "hers|I was diagnosed with lupus last winter.", "his|Sorry to hear about your lupus. I bought a kayak.")
	r.put("notes", "id=n|body=Ilsa Varnhagen pays late. Tea is at four.")
	r.engine.Config.Policies = []config.Policy{
		{Name: "law", Triggers: []string{"gdpr"}, Decision: "delete"},
		{Name: "late", Recheck: true, Decision: "delete"},
		{Name: "replies", Reasons: []string{"echo"}, Decision: "redact"},
		{Name: "notes", Collections: []string{"app/notes"}, Decision: "keep"}, // a sure mention is not kept
	}
	r.erase(ilsa, dryRun, echoes("review")).waits("messages 1 echo", "notes n name")
	r.erase(ilsa, dryRun).waits("notes n name")
	r.erase(ilsa, policy(erasure.Redact), echoes("keep"), dryRun).decidedBy("policy keep 1", "policy redact 1")
	r.engine.Config.Policies[3].Decision = "redact"
	r.erase(ilsa).is(erasure.Erased).decidedBy("policy: replies redact 1", "policy: notes redact 1")
	r.holds("messages", turnRow(1, "his|I bought a kayak."))
	r.holds("notes", "id=n|body=Tea is at four.")
}

func TestEchoesThatAStandingPolicyKeepsAreAnException(t *testing.T) {
	r := talk(t, "hers|I was diagnosed with lupus last winter.", "his|Sorry to hear about your lupus.")
	r.engine.Config.Policies = []config.Policy{{Name: "replies", Reasons: []string{"echo"}, Decision: "keep"}}
	r.erase(ilsa).is(erasure.ErasedWithExceptions, erasure.EchoesKept)
}

func TestNoStandingPolicyDecidesAnUnknownLanguage(t *testing.T) {
	r := swedish(t)
	for _, decision := range []string{"keep", "delete", "redact"} {
		r.engine.Config.Policies = []config.Policy{{Name: "all", Triggers: []string{"business"}, Decision: decision}}
		r.erase(ilsa, dryRun).waits("messages 1 unknown_language", "notes n unknown_language")
	}
}

func TestNoStandingPolicyDecidesWhatIsUnmapped(t *testing.T) {
	r := newRig(t, tables("users id name", "cards id user_id redeemed_by>users"), "name: users, owner: id", "name: cards, owner: user_id")
	r.put("users", "id=u_1001|name=Ilsa Varnhagen", "id=u_1002|name=Tobin Marsh")
	r.put("cards", "id=hers|user_id=u_1001|redeemed_by=u_1002")
	r.engine.Config.Policies = []config.Policy{{Name: "all", Triggers: []string{"business"}, Decision: "delete"}}
	r.erase(ilsa).waits("cards hers unmapped")
	r.holds("cards", "id=hers|user_id=u_1001|redeemed_by=u_1002")
}

func TestOnlyAPolicyForRechecksDecidesALateWrite(t *testing.T) {
	r := newRig(t, tables("notes id user_id body"), "name: notes, owner: user_id")
	r.put("notes", "id=1|user_id=u_1001|body=Likes tea.", "id=his|user_id=u_1002|body=Likes jazz.")
	r.engine.Config.Policies = []config.Policy{
		{Name: "others", Reasons: []string{"name"}, Decision: "delete"},
		{Name: "late writes", Reasons: []string{"owner"}, Recheck: true, Decision: "delete"},
	}
	c := r.erase(ilsa).is(erasure.Erased)
	r.put("notes", "id=2|user_id=u_1001|body=Likes coffee.", "id=3|body=Ilsa Varnhagen is new here.")
	r.begin(r.recheck(c)[0]).waits("notes 3 name").decide(erasure.Keep).decidedBy("lead keep 1", "policy: late writes delete 1")
	r.holds("notes", "id=his|user_id=u_1002|body=Likes jazz.", "id=3|body=Ilsa Varnhagen is new here.")
}

func TestANamesakesAccountIsChangedOnlyByItsId(t *testing.T) {
	const sven = "id=u_1002|first_name=Sven|last_name=Varnhagen"
	r := newRig(t, tables("users id first_name last_name", "notes id user_id body"), people, "name: notes, owner: user_id")
	r.put("users", "id=u_1001|first_name=Ilsa|last_name=Varnhagen", sven)
	r.put("notes", "id=n|user_id=u_1003|body=Ms Varnhagen pays late. Tea is at four.")
	r.engine.Config.Policies = []config.Policy{{Name: "all", Triggers: []string{"business"}, Decision: "redact"}}
	if waiting := r.erase(ilsa, dryRun).items(plan.Waiting); len(waiting) != 1 || waiting[0].Collection != "users" {
		t.Errorf("under a policy, %d items wait; want the account alone", len(waiting))
	}
	r.engine.Config.Policies = nil
	c := r.erase(ilsa)
	if refused := c.review(erasure.Review{All: erasure.Uncertain, Decision: erasure.Redact}); len(refused) != 1 {
		t.Errorf("got the refusals %v, want one for the account", refused)
	}
	c.advance().decide(erasure.Keep).is(erasure.Erased)
	r.holds("users", sven)
	r.holds("notes", "id=n|user_id=u_1003|body=Tea is at four.")
}
