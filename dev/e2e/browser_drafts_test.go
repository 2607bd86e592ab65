package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"unrecall/internal/erasure"
)

func TestThePageLosesNothingThatWasTickedOrTyped(t *testing.T) {
	t.Parallel()
	s := newTableSite(t, `ALTER TABLE memories ADD meta jsonb; INSERT INTO memories
		SELECT 'order-' || n, 'tobin', 'Ilsa Varnhagen and Tobin Okwuosa shared order ' || n || '. Invoices go out on Mondays.' FROM generate_series(10, 29) n;`, appWith())
	s.remember("quick", "tobin", "Ilsa Varnhagen came to the quay. The tide was low.")
	s.remember("worded", "tobin", "Ilsa Varnhagen lent Tobin Okwuosa a ladder.")
	s.remember("held", "tobin", "Ilsa Varnhagen disputes the bill. It is large.")
	s.remember("long", "tobin", strings.Repeat("The harbour was calm that day. ", 300)+"Ilsa Varnhagen fell in. "+strings.Repeat("Gulls flew by. ", 300))
	s.exec(`UPDATE memories SET meta = '{"notes": [{"topic": "She came by ferry."}]}' WHERE id = 'long'`)
	id := s.erase(erasure.AwaitingReview, forIlsa()...).Case
	b := s.signedIn(leadToken, "/cases/"+id+"/queue")

	b.at("fell in")
	b.sees(".current .fields dt", "meta.notes.1.topic")
	b.sees(".current del", "Ilsa Varnhagen fell in.")
	b.sees(".current dl", "tobin")
	if depth := inPage[float64](b, "document.querySelector('.current mark').getBoundingClientRect().top - document.querySelector('.current').getBoundingClientRect().top"); depth > 250 {
		t.Errorf("the match is %v pixels down its card", depth)
	}
	b.fits("long")

	b.at("shared order")
	b.press("23r")
	unticked := inPage[[]string](b, "[...document.querySelectorAll('[name=ticked]:not(:checked)')].map(e => e.value)")
	b.at("a ladder")
	b.press("w")
	b.do(chromedp.SetValue(chromedp.CSS(".current textarea"), ""))
	b.fill(".current textarea", "Someone lent Tobin Okwuosa a ladder.")
	b.click("#waiting")
	b.at("disputes the bill")
	b.press("h")
	b.do(chromedp.SetValue(chromedp.CSS(".current [name=ground]"), "")) // chromedp types the key into the box that it opens
	b.fill(".current [name=ground]", "an open dispute")
	b.click("#waiting")
	intact := func() {
		t.Helper()
		b.sees(".card button", "Redact 1")
		b.until("[...document.querySelectorAll('textarea')].some(e => e.checkVisibility() && e.value === 'Someone lent Tobin Okwuosa a ladder.')")
		b.until("[...document.querySelectorAll('[name=ground]')].some(e => e.checkVisibility() && e.value === 'an open dispute')")
	}

	t.Log("another card is decided, a colleague takes the group's first, and the page is loaded again")
	b.at("to the quay")
	b.decides("r", "Redact: taken for 1 item.")
	intact()
	b.at("shared order")
	s.review(id, "keep", inPage[string](b, "document.querySelector('.current').id"))
	b.do(chromedp.Reload())
	intact()
	b.at("shared order")
	b.sees(".current button", "Redact 17 items: kept, without the subject's part")
	b.decides("", "Redact: taken for 17 items.")
	s.wait(erasure.AwaitingReview, id)
	if waiting := fmt.Sprint(s.items(id, "--pending")); !strings.Contains(waiting, "{"+unticked[0]+" ") || !strings.Contains(waiting, "{"+unticked[1]+" ") {
		t.Errorf("%v were unticked, and these wait: %s", unticked, waiting)
	}
	s.has("SELECT count(*)::text FROM memories WHERE content LIKE 'Ilsa Varnhagen and %'", "3")

	t.Log("what was chosen for one item is not offered for its group, and is still there for the item")
	b.click("[href$='by=none']")
	b.sees(".segments [aria-current]", "One by one")
	b.at("shared order")
	b.press("d")
	b.sees(".current button", "Delete 1 item")
	b.click("[href$='by=text']")
	b.sees(".segments [aria-current]", "Conversation or text")
	b.at("shared order")
	b.until("document.querySelector('.current').dataset.size === '2' && !document.querySelector('.current [name=decision]:checked')")
	b.click("[href$='by=none']")
	b.sees(".card button", "Delete 1 item")
	b.at("shared order")
	b.press("r")

	t.Log("a doubtful alias is shown for what it is, and adds nothing")
	b.click("[popovertarget=alias]")
	b.fill("#alias [name=alias]", "the")
	b.click("#alias button")
	b.sees("#trial .notice", "everyday language")
	b.click("#trial a")
	intact()

	t.Log("signing out ends the session in every tab")
	other := b.tab(s.site.url + "/cases/" + id + "/queue")
	other.click("#sign-out button")
	b.until("document.querySelector('[name=token]') && !document.body.innerText.includes('Varnhagen')")
}
