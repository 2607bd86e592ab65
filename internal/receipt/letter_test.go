package receipt

import (
	"strings"
	"testing"
	"time"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

func TestALetterSaysErasedOnlyOfWhatWas(t *testing.T) {
	day := time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC)
	r := erasure.Receipt{
		Trigger: erasure.GDPR, Controller: erasure.Controller{Name: "A <b> Ltd", Contact: "privacy@example.com"}, ReceivedAt: day, ClosedAt: day,
		Destinations: []erasure.ReceiptDestination{{Destination: erasure.Destination{Found: 5, Deleted: 3, Rewritten: 1, Retained: 1, Held: 1}}},
		Exceptions: []erasure.Exception{
			Hold("app", "erase-1", "an open claim", day.AddDate(1, 0, 0), 1), {Kind: erasure.RetainedRows, Count: 1, Ground: "tax law", Fields: "number, cents"},
		},
	}
	for _, r.State = range []erasure.State{erasure.Incomplete, erasure.Cancelled, erasure.Refused, erasure.Running} {
		if text := NewLetter(r).Text(); strings.Contains(strings.ToLower(text), "erased") || !strings.Contains(text, "right to complain") {
			t.Errorf("%s:\n%s", r.State, text)
		}
	}
	r.State = erasure.ErasedWithExceptions
	page, err := NewLetter(r).HTML()
	for _, want := range []string{"A &lt;b&gt; Ltd", "erased 3 records", "an open claim. We will review that by 3 March 2027", "tax law", "3 March 2026", "privacy@example.com"} {
		if err != nil || !strings.Contains(string(page), want) {
			t.Errorf("want %q in %s: %v", want, page, err)
		}
	}
	if r.Destinations = nil; strings.Contains(NewLetter(r).Text(), "erased") {
		t.Errorf("with nothing found:\n%s", NewLetter(r).Text())
	}
}

func TestALetterIsTrueDatedAndPlain(t *testing.T) {
	received := time.Date(2026, 3, 3, 19, 0, 0, 0, time.FixedZone("", -8*3600))
	backups := retained(config.Retained{Name: "nightly backups", Note: "must be told by e-mail", ExpiresAfter: 24 * time.Hour}, received)
	invoices := erasure.Exception{Kind: erasure.RetainedRows, Count: 1, Ground: `the "tax" act`, Fields: "inv_no, amount_cents"}
	for _, c := range []struct {
		state      erasure.State
		deleted    int
		change     func(*erasure.Receipt)
		says, none string
	}{
		{erasure.Erased, 2, func(r *erasure.Receipt) { r.SearchedBy = []string{"id"} }, "We did not have your name or your e-mail address, so we did not search", "["},
		{erasure.NothingFound, 0, func(r *erasure.Receipt) { r.Exceptions = []erasure.Exception{backups} }, "We found no record of you", "copy remains"},
		{erasure.ErasedWithExceptions, 2, func(r *erasure.Receipt) { r.Exceptions = []erasure.Exception{backups} }, "A copy remains in nightly backups until", "told by"},
		{erasure.ErasedWithExceptions, 2, func(r *erasure.Receipt) { r.Exceptions = []erasure.Exception{invoices} }, `the "tax" act`, "_"},
		{erasure.Erased, 2, func(r *erasure.Receipt) { r.Earlier = []erasure.Earlier{{Deleted: 3}} }, "erased 5 records", "["},
		{erasure.Cancelled, 2, func(*erasure.Receipt) {}, "deleted 2 records. Any other data about you remains.\n\nYour request stays open, and our answer is due by 3 April 2026", "["},
		{erasure.Planned, 0, func(r *erasure.Receipt) { r.Closure = &erasure.Closure{At: r.ClosedAt, Reason: "a prank"} }, "We closed your request on 3 March 2026", "prank"},
	} {
		r := erasure.Receipt{State: c.state, Trigger: erasure.GDPR, ReceivedAt: received, DueAt: erasure.Due(erasure.GDPR, received), ClosedAt: received.UTC(),
			Destinations: []erasure.ReceiptDestination{{Destination: erasure.Destination{Found: c.deleted, Deleted: c.deleted}}}}
		c.change(&r)
		if l := NewLetter(r); !strings.Contains(l.Text(), c.says) || strings.Contains(l.Text(), c.none) || !strings.Contains(l.Text(), "\n\n3 March 2026\n\n") {
			t.Errorf("want %q and no %q in:\n%s", c.says, c.none, l.Text())
		}
	}
	if text := Hold("app", "erase-1", `the "Orca" claim`, received, 1).Text; !strings.Contains(text, `the "Orca" claim`) {
		t.Errorf("a ground is written as %s", text)
	}
}

func TestAnAddressIsStaffsOnlyWhereThatIsPlain(t *testing.T) {
	ilsa := match.Party{Name: "Ilsa Varnhagen", Emails: []string{"skipper@v.example"}}
	for address, want := range map[string]bool{
		"dpo@elsewhere.example": true, "kim@example.com": true,
		"iv77@mail.example": false, "ivarnhagen@example.com": false, "skipper@example.com": false, "kim@example.co": false,
	} {
		if staff, known := Staff(config.Controller{Contact: "privacy@example.com"}, ilsa, address); staff != want || !known {
			t.Errorf("%s: staff %t, known %t", address, staff, known)
		}
	}
}
