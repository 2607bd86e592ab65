package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"unrecall/dev/sampleapp"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// paste puts text into a box in one piece, since an editor would close each typed bracket and quote.
func (b *browser) paste(selector, text string) {
	b.t.Helper()
	b.do(chromedp.Focus(chromedp.CSS(selector), chromedp.NodeVisible))
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	must(b.t, err)
	b.do(chromedp.Blur(chromedp.CSS(selector))) // an editor hands its text over when it is left
}

// choose clicks the visible, enabled element that has this text. It aims at no point, since Temporal's pages move as they load.
func (b *browser) choose(selector, text string) {
	b.t.Helper()
	find := fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && !e.disabled && e.innerText.trim().split('\\n')[0] === %q)", selector, text)
	b.until(find)
	inPage[bool](b, find+".click(), true")
}

func TestACaseIsStartedAndReviewedInTemporalsUI(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := newBrowser(t)
	workflows, id := s.env["TEMPORAL_UI_URL"]+"/namespaces/default/workflows/", testenv.Name()

	b.do(chromedp.Navigate(workflows + "start-workflow"))
	b.paste("#workflowId", id)
	b.paste("#taskQueue", s.queue)
	b.paste("#workflowType", erasure.Workflow)
	b.paste(".cm-content", `{"subject": {"id": "cus_42", "name": "Acme Corp"}, "trigger": "gdpr", "requested_by": "dpo@example.com"}`)
	b.choose("button", "Start Workflow")
	eventually(t, "the case begin", func() bool { return s.starter("status", id, "--json").stdout != "" })
	waiting := s.wait(erasure.AwaitingReview, id).Waiting

	b.do(chromedp.Navigate(workflows + id))
	b.choose("button", "More Actions")
	b.choose("[role=menuitem]", "Send a Signal")
	b.until("document.querySelector('dialog[open] #signal-select')")
	b.click("dialog[open] #signal-select")
	b.choose("dialog[open] [role=option], dialog[open] [role=menuitem]", erasure.SignalReview)
	b.paste("dialog[open] .cm-content", `{"reviewer": "support-lead", "decision": "redact", "items": ["`+waiting[0].ID+`"]}`)
	b.picture("temporal-signal")
	b.choose("dialog[open] button", "Submit")
	eventually(t, "the signal taken", func() bool { return decode[erasure.Status](t, s.starter("status", id, "--json")).Pending == 0 })
	s.wait(erasure.Erased, id)

	if got := s.memories("content ~ 'Acme|March'"); !slices.Equal(got, []string{"[removed] and Beta Inc both renewed in March. Invoices go out on Mondays."}) {
		t.Errorf("of %q, this is left: %q", sampleapp.SharedMemory, got)
	}
	if got := s.receipt(id).Decisions; !slices.Equal(got, []erasure.Decided{{Reviewer: "support-lead", Decision: erasure.Redact, Items: 1}}) {
		t.Errorf("want a reviewer who only gave a name, got %+v", got)
	}
}
