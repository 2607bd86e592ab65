package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"unrecall/internal/erasure"
)

// words gives the current card the reviewer's own wording, and leaves the focus in it.
func (b *browser) words(text string) {
	b.t.Helper()
	b.press("w")
	b.do(chromedp.SetValue(chromedp.CSS(".current textarea"), ""))
	b.fill(".current textarea", text)
}

func (b *browser) hasWording(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("[...document.querySelectorAll('textarea')].some(e => e.checkVisibility() && e.value === %q)", text))
}

func TestADecisionsAnswerIsItsOutcome(t *testing.T) {
	t.Parallel()
	s := newTableSite(t, `ALTER TABLE memories ALTER content TYPE varchar(120); INSERT INTO memories
		SELECT 'order-' || n, 'tobin', 'Ilsa Varnhagen and Tobin Okwuosa shared order ' || n || '. Invoices go out on Mondays.' FROM generate_series(10, 12) n;`, appWith())
	s.remember("locked", "tobin", "Ilsa Varnhagen came to the quay. The tide was low.")
	s.remember("second", "tobin", "Ilsa Varnhagen sings in a choir. Fridays are free.")
	s.remember("worded", "tobin", "Ilsa Varnhagen lent Tobin Okwuosa a ladder.")
	id := s.erase(erasure.AwaitingReview, forIlsa()...).Case
	item := s.waitingAre(id, "locked mixed", "second mixed", "worded mixed", "order-10 mixed", "order-11 mixed", "order-12 mixed")
	b := s.signedIn(leadToken, "/cases/"+id+"/queue")

	t.Log("the app's transaction holds a row, while another card is confirmed and a third is typed in")
	tx, err := s.db.Begin(t.Context())
	must(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }() // it is committed, unless the test fails
	_, err = tx.Exec(t.Context(), "UPDATE memories SET content = content || ' Ilsa Varnhagen has lupus.' WHERE id = 'locked'")
	must(t, err)
	b.at("to the quay")
	b.words("Someone came to the quay.")
	b.press(kb.Escape + kb.Enter)
	b.sees(".current .state", "Waiting for the store")
	eventually(t, "the write begin", func() (begun bool) {
		must(t, s.casefile.QueryRow(t.Context(), "SELECT intended FROM items WHERE n = $1", erasure.ItemNumber(item["locked"].ID)).Scan(&begun))
		return begun
	})
	b.at("in a choir")
	b.press("r" + kb.Enter)
	b.at("a ladder")
	b.words("A friend lent ")
	must(t, tx.Commit(t.Context()))
	b.sees("#notice", "Not taken for "+item["locked"].ID)
	b.sees("#notice", "Redact: taken for 1 item.")
	s.has("SELECT content FROM memories WHERE id = 'second'", "Fridays are free.")
	long := "a ladder, " + strings.Repeat("and a drill, ", 9) + "and a rake."
	b.press(long)
	b.hasWording("A friend lent " + long)

	t.Log("the changed record is back, with the change marked, the wording, and no choice")
	b.sees(".edits ins", "has lupus")
	b.hasWording("Someone came to the quay.")
	b.until("!document.querySelector('.card:has(.edits) [name=decision]:checked')")

	t.Log("a wording that is too long for its column stays on its card")
	b.click(".current footer button")
	b.sees(".current [role=alert]", "Not taken for "+item["worded"].ID)
	b.hasWording("A friend lent " + long)
	b.click("#notice .bad")
	const escaped = "Tobin Okwuosa got a ladder at 50%20off from B&amp;Q."
	b.do(chromedp.SetValue(chromedp.CSS(".current textarea"), escaped))
	b.click(".current footer button")
	b.sees("#notice", "Redact: taken for 1 item.")
	s.has("SELECT content FROM memories WHERE id = 'worded'", escaped)

	t.Log("a repeat after the app has written the name back is carried out, or not taken")
	s.exec("UPDATE memories SET content = 'Ilsa Varnhagen sings in a choir. Fridays are free.' WHERE id = 'second'")
	s.review(id, "redact", item["second"].ID)
	s.has("SELECT content FROM memories WHERE id = 'second'", "Fridays are free.")
	s.exec("UPDATE memories SET content = 'Fridays are free. Ilsa Varnhagen is back.' WHERE id = 'second'")
	s.notTaken("Not taken", id, "redact", item["second"].ID)
	s.wait(erasure.AwaitingReview, id)

	t.Log("a member's wording outlasts a decision on its group, and a colleague's")
	b.do(chromedp.Navigate(s.site.url + "/cases/" + id + "/queue?by=none"))
	b.at("order 11")
	b.words("Tobin Okwuosa shared an order.")
	b.click("[href$='by=text']")
	b.sees("#unused", "Tobin Okwuosa shared an order.")
	b.at("shared order")
	b.decides("r", "Redact: taken for 2 items.")
	b.hasWording("Tobin Okwuosa shared an order.")
	s.review(id, "delete", item["order-11"].ID)
	b.do(chromedp.Reload())
	b.sees("#unused", "Tobin Okwuosa shared an order.")

	t.Log("all covers what waits, and counts nothing that was decided before")
	s.wait(erasure.AwaitingReview, id)
	if res := s.ok("review", id, "--decision", "redact", "--all", "mixed"); !strings.Contains(res.stdout, "Decided 2 items") {
		t.Errorf("two items waited: %v", res)
	}
	s.wait(erasure.Erased, id)
	s.has("SELECT id FROM memories WHERE content !~ 'Varnhagen|lupus'", "his", "locked", "second", "worded", "order-10", "order-12")
}

func TestAConversationAndAPassageAreOneDecisionEach(t *testing.T) {
	t.Parallel()
	const said = "My brother Anselm was arrested in Rotterdam for smuggling rare orchids last spring."
	s := newTableSite(t, chats+`INSERT INTO messages VALUES (8, 'a', 'tobin', 'The ferry is late, so I will cycle. Does your lupus hurt?'),
			(9, 'c', 'ruben', 'Ilsa Varnhagen plays well. I own a tuba.');
		UPDATE memories SET content = '`+said+`' WHERE id = 'hers';
		CREATE TABLE prompts (id int PRIMARY KEY, body text);
		INSERT INTO prompts SELECT n, 'Answer briefly about ' || md5(n::text) || '. `+said+` Be polite.' FROM generate_series(1, 100) n;`,
		appWith(chatsCollection, "{name: public.prompts, shared: true}"))
	id := s.erase(erasure.AwaitingReview, forIlsa()...).Case
	b := s.signedIn(leadToken, "/cases/"+id+"/queue")
	b.sees(".current header", "100 copies of one passage")
	b.until("[...document.querySelectorAll('.current .members > li')].filter(e => e.querySelector('input + span del').innerText.includes('Anselm')).length === 100")
	b.decides("", "Redact: taken for 100 items.")
	s.has("SELECT count(*)::text FROM prompts WHERE body ~ '^Answer briefly about \\w+\\. Be polite\\.$'", "100")

	b.at("a kayak")
	b.until("/kayak[^]*roof[^]*ferry/.test(document.querySelector('.current').innerText)")
	b.click(".current li:nth-child(2) .clause:nth-child(1)")
	b.click(".current li:nth-child(2) .clause:nth-child(2)")
	b.click(".current li:nth-child(3) .clause:nth-child(2)")
	b.do(chromedp.Reload())
	b.at("a kayak")
	b.until("document.querySelectorAll('.current [name=flip]:checked').length === 3")
	b.fits("conversation")
	b.decides("", "Redact: taken for 3 items.")
	s.has("SELECT body FROM messages WHERE thread = 'a'", "I bought a kayak.", "Is your lupus better now?", "The ferry is late.")

	s.wait(erasure.AwaitingReview, id)
	res := s.run("r\nr\n", "starter", "review", id)
	for _, want := range []string{"2 items in the conversation c", "[-Your oboe sounds lovely. -]I like jazz.", "[-Ilsa Varnhagen plays well. -]I own a tuba.", "Decided 3 items"} {
		if !strings.Contains(res.stdout, want) {
			t.Errorf("the walk lacks %q: %v", want, res)
		}
	}
	s.wait(erasure.Erased, id)
	s.has("SELECT body FROM messages", "I bought a kayak.", "Is your lupus better now?", "The ferry is late.", "I moved to Ghent.", "I like jazz.", "I own a tuba.")
}

func TestWithdrawingAnotherCustomersNameLeavesTheQueueAsItWas(t *testing.T) {
	t.Parallel()
	p := newTables(t, chats+`CREATE TABLE users (id text PRIMARY KEY, name text);
		INSERT INTO users VALUES ('ilsa', 'Ilsa Varnhagen'), ('ruben', 'Ruben Achterberg'), ('tobin', 'Tobin Okwuosa');
		CREATE TABLE orders (id int PRIMARY KEY, buyer text REFERENCES users, note text);
		INSERT INTO orders SELECT n, 'ruben', 'A crate of apples.' FROM generate_series(1, 25) n;
		INSERT INTO messages VALUES (8, 'b', 'ruben', 'Ruben Achterberg is my full name.'), (9, 'd', 'ruben', 'Ruben Achterberg here.'), (10, 'd', 'tobin', 'Good morning.');
		INSERT INTO messages VALUES (20, 'e', 'ilsa', 'I like tea.');
		INSERT INTO messages SELECT n, 'e', 'ruben', 'I am Ruben Achterberg, and I grow apples.' FROM generate_series(21, 40) n;`)
	p.remember("both", "tobin", bothMet)
	p.configure(siteConfig + appWith(chatsCollection, "{name: public.users, owner: id}", "{name: public.orders, owner: buyer}"))
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	queue := []string{"both mixed", "2 uncertain", "3 uncertain", "5 uncertain", "7 uncertain"}
	p.waitingAre(id, queue...)
	for _, form := range []url.Values{{"alias": {"Ruben Achterberg"}}, {"alias": {"Ruben Achterberg"}, "withdraw": {""}}} {
		p.submit(id, "/queue", "/aliases", form)
		p.wait(erasure.AwaitingReview, id)
	}
	p.waitingAre(id, queue...)
}

func TestACaseFinishesAfterAWaitingItemsTableIsDropped(t *testing.T) {
	t.Parallel()
	p := newTables(t, `CREATE TABLE notes (id text PRIMARY KEY, owner text, content text);
		INSERT INTO notes VALUES ('decided', 'tobin', '`+bothMet+`'), ('waits', 'tobin', '`+bothMet+`');`)
	p.remember("both", "tobin", bothMet)
	p.configure(withNoWait + appWith("{name: public.notes, owner: [owner]}"))
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	item := p.waitingAre(id, "both mixed", "decided mixed", "waits mixed")
	p.exec("DROP TABLE notes")
	if res := p.ok("review", id, "--decision", "redact", item["decided"].ID); !strings.Contains(res.stdout, "Decided 0 items.\nAccepted for 1 item") {
		t.Errorf("nothing can have been written: %v", res)
	}
	p.killWorker()
	p.configure(appWith())
	p.starter("retry", id)
	p.review(id, "redact", item["both"].ID)
	p.wait(erasure.Erased, id)
	p.has("SELECT content FROM memories", "Likes short answers.", bothMetRedacted)
}

func TestThePageOffersAPolicyThatThenNeedsNobody(t *testing.T) {
	t.Parallel()
	s := newTableSite(t, "", appWith())
	var id string
	for i, name := range []string{"Ilsa Varnhagen", "Ruben Achterberg", "Noor Quillfeather", "Edda Marchetti"} {
		s.remember(fmt.Sprint("note-", i), "tobin", name+" came by. The tide was low.")
		if id = s.erase(erasure.AwaitingReview, "--id", fmt.Sprint("customer-", i), "--name", name).Case; i < 3 {
			s.review(id, "redact", "--all", "mixed")
		}
	}
	b := s.signedIn(leadToken, "/cases/"+id+"/queue")
	b.sees(".habit", "the same way 3 times")
	lines := inPage[string](b, "document.querySelector('.habit pre').textContent")
	s.killWorker()
	s.configure(lines + "\n" + appWith())
	s.remember("last", "tobin", "Pim Oosterhuis came by. The tide was high.")
	id = s.erase(erasure.Erased, "--id", "customer-9", "--name", "Pim Oosterhuis").Case
	s.has("SELECT content FROM memories WHERE id IN ('last', 'his')", "The tide was high.", "Likes short answers.")
	const name = "mixed name in app public memories for gdpr"
	if decided := s.receipt(id).Decisions; len(decided) != 1 || decided[0].Policy() != name {
		t.Errorf("the receipt's decisions are %+v", decided)
	}
	if text := s.ok("receipt", id).stdout; !strings.Contains(text, `the standing policy "`+name) {
		t.Errorf("the receipt reads:\n%s", text)
	}
}
