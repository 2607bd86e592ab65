package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"unrecall/dev/sampleapp"
	"unrecall/internal/erasure"
)

const markupMemory = `Acme Corp sent <img src=x onerror="document.title='ran'"> and </textarea><script>document.title='ran'</script> to Beta Inc.`

// The seeded shared memory and these make 300 that wait. The last two match only once the alias is known.
const manyMemories = `INSERT INTO memories (id, customer_id, content)
	SELECT gen_random_uuid(), owner, format(content, n) FROM (VALUES
		('cus_77', 140, 'Acme Corp and Beta Inc shared freight order %s. Beta Inc paid its half.'),
		('cus_93', 90, 'Tobin Okwuosa asked whether Acme Corp had answered ticket %s.'),
		('cus_420', 50, 'Mr Santos from the print shop delivered batch %s.'),
		('cus_420', 16, 'Quillmoor Press disputes invoice %s from Acme Corp.'),
		('cus_93', 1, 'Maria Santos introduced Tobin Okwuosa to our support desk.'),
		('cus_77', 1, 'Jonas Lindqvist used to work for Acme Corp.'),
		(NULL, 1, 'Roadrunner wants a discount.'),
		('cus_77', 1, 'Beta Inc outbid Roadrunner last year. Bids close on Fridays.')
	) AS kinds (owner, size, content), generate_series(1, size) AS n`

// at moves to the card that shows this text, by keys.
func (b *browser) at(text string) {
	b.t.Helper()
	place := func(test string) int {
		return inPage[int](b, "[...document.querySelectorAll('.card')].findIndex(c => "+test+")")
	}
	want := place(fmt.Sprintf("c.querySelector('.first').innerText.includes(%q)", text))
	if want < 0 {
		b.t.Fatalf("no card shows %q", text)
	}
	for steps := want - place("c.matches('.current')"); steps != 0; {
		if steps > 0 {
			b.press("n")
			steps--
		} else {
			b.press("p")
			steps++
		}
	}
	b.sees(".current .first", text)
}

// decides presses the keys and Enter, and expects the notice.
func (b *browser) decides(keys, notice string) {
	b.t.Helper()
	b.press(keys + kb.Enter)
	b.sees("#notice", notice)
}

func TestAReviewerDecides300ItemsInTheBrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, err := s.db.Exec(t.Context(), manyMemories)
	must(t, err)
	_, err = s.app.Ingest(t.Context(), sampleapp.Beta, markupMemory)
	must(t, err)
	id := s.detach("--id", sampleapp.Acme)
	b := newBrowser(t)
	s.wait(erasure.AwaitingReview, id)

	b.do(chromedp.Navigate(s.url + "/"))
	b.fits("sign-in")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=token]"), "not-a-token"+kb.Enter))
	b.sees("#notice", "not one of this server's")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=token]"), leadToken+kb.Enter))
	b.sees(".cases", "Awaiting review")
	b.fits("cases")
	b.click(".cases th a")
	b.sees("#review", "Review 300 items")
	b.fits("case")
	b.click("#review")
	b.sees("#waiting", "300 items")
	b.press("r")
	b.sees(".current button", "Redact 140 items")
	b.fits("queue")

	b.at(markupMemory)
	if inPage[bool](b, "document.title === 'ran' || document.querySelector('main img, main script') !== null") {
		t.Error("a memory's markup became part of the page")
	}
	b.decides("d", "Delete: taken for 1 item.")

	b.at("freight order")
	b.press("2") // an exception to the group
	spared := inPage[string](b, "document.querySelector('.current .members .if-stays').textContent.trim()")
	b.decides("r", "Redact: taken for 139 items.")
	b.at(spared)
	b.decides("k", "Keep: taken for 1 item.")

	b.at("disputes invoice")
	b.press("o")
	b.sees(".tools", "16 items in this group")
	b.press("h")
	b.do(chromedp.SetValue(chromedp.CSS(".current [name=ground]"), "an open dispute"), chromedp.SetValue(chromedp.CSS(".current [name=review_by]"), "2999-01-01"))
	b.fits("hold")
	b.decides("", "Hold: taken for 1 item.")
	b.press("g")
	b.sees(".card", "15 alike")
	b.at("disputes invoice")
	b.decides("ay", "Anonymize: taken for 15 items.")

	b.at("introduced Tobin")
	b.press("w")
	b.do(chromedp.SetValue(chromedp.CSS(".current textarea"), "Santos introduced Tobin Okwuosa."))
	b.click(".current footer button")
	b.sees(".current [role=alert]", "still names the subject")
	b.do(chromedp.SetValue(chromedp.CSS(".current textarea"), "A customer introduced Tobin Okwuosa."))
	b.click(".current footer button")
	b.sees("#notice", "Redact: taken for 1 item.")

	b.at("Mr Santos")
	taken := inPage[string](b, "document.querySelector('.current').id")
	s.review(id, "delete", taken)
	b.decides("k", "Not taken for "+taken+": support-lead already decided delete.")
	b.sees("#notice", "Keep: taken for 49 items.")

	b.at("used to work")
	_, err = s.db.Exec(t.Context(), "UPDATE memories SET content = 'Jonas Lindqvist has moved.' WHERE content LIKE '%used to work%'")
	must(t, err)
	b.decides("d", "the record changed while it waited")
	s.wait(erasure.AwaitingReview, id)

	b.click("[popovertarget=alias]")
	b.press("Roadrunner")
	b.click("#alias button")
	b.sees("#trial", "It is in 2 records")
	b.fits("alias")
	b.click("#trial button")
	b.sees("#review", "Review 94 items")
	b.click("#review")
	b.sees("#waiting", "94 items")
	b.at("has moved")
	b.decides("k", "Keep: taken for 1 item.")
	b.at("Roadrunner wants")
	b.decides("d", "Delete: taken for 1 item.")
	b.at("outbid Roadrunner")
	b.decides("r", "Redact: taken for 1 item.")
	b.at("answered ticket")
	b.decides("d", "Delete: taken for 90 items.")
	b.do(chromedp.Reload())
	b.sees(".current .first", sampleapp.SharedMemory)
	b.press("r")
	b.sees(".current .linked", "stays")
	b.sees(".current .linked li:has(.goes)", "with the subject")
	b.fits("edges")
	b.press(kb.Enter)
	eventually(t, "the last decision taken", func() bool { return len(s.memories("content LIKE '%pays late%'")) == 0 })
	s.wait(erasure.ErasedWithExceptions, id)

	// The empty queue moves on to the case by itself.
	b.sees("#state", "Erased, with exceptions")
	b.sees("main", "Gave a name only")
	b.fits("closed")
	b.click("#receipt")
	b.sees("body", "An alias was added during review by review-desk")

	for where, want := range map[string]int{
		`content = 'Beta Inc paid its half.'`:                                                139,
		`content LIKE 'Quillmoor Press disputes invoice % from Customer A.'`:                 15,
		`content LIKE 'Mr Santos from the print shop%'`:                                      49,
		`content LIKE '%ticket%' OR content LIKE '%onerror%' OR content LIKE '%Roadrunner%'`: 0,
		`content IN ('A customer introduced Tobin Okwuosa.', 'Jonas Lindqvist has moved.', 'Tobin Okwuosa likes short answers.',
			'Beta Inc outbid [removed] last year. Bids close on Fridays.')`: 4,
	} {
		if got := s.memories(where); len(got) != want {
			t.Errorf("want %d where %s, got %d", want, where, len(got))
		}
	}
	if left := s.memories("content LIKE '%Acme%'"); len(left) != 2 || !slices.Contains(left, spared) {
		t.Errorf("want the kept and the held memory alone, got %q", left)
	}
	s.keepsNoCopy(id, "Roadrunner", "introduced", "Acme")
}
