package e2e

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"unrecall/internal/erasure"
)

func says(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestAnOfficerTakesARequestFromFormToLetter(t *testing.T) {
	t.Parallel()
	s := newTableSite(t, "INSERT INTO memories VALUES ('hers-too', 'ilsa', 'Moved to the coast.')",
		"limits: {approve_above: 1}\nretained: [{name: nightly backups, expires_after: 35d}]\n"+appWith())
	b := s.signedIn(officerToken, "/")
	b.click("#new")
	b.fill("[name=name]", "Ilsa Varnhagen")
	b.fill("[name=ids]", "ilsa")
	b.fill("[name=emails]", "ilsa at home")
	b.fill("[name=reference]", "T-4711")
	b.click("#request button")
	b.sees("#request [role=alert]", "E-mail address 1: not an e-mail address")
	b.fits("request")
	b.do(chromedp.SetValue(chromedp.CSS("[name=emails]"), "ilsa@v.example"))
	b.click("#request button")

	b.sees("#state", "Dry run")
	b.sees("#whose", "Ilsa Varnhagen")
	b.sees(".plan", "To be deleted")
	b.fits("dry-run")
	b.click("#plan")
	b.sees(".item", "Moved to the coast.")
	b.fits("plan")
	b.click(".crumbs a + a")
	b.click("#run button")
	b.sees("#state", "Awaiting approval")
	id := inPage[string](b, "document.querySelector('h1 code').innerText")
	says(t, inPage[string](b, "document.querySelector('#history').href"), s.env["TEMPORAL_UI_URL"]+"/namespaces/default/workflows/"+id)
	s.has("SELECT id FROM memories", "hers", "hers-too", "his")

	b.click("[popovertarget=extend]")
	b.fill("#extend [name=reason]", "Varnhagen has many records"+kb.Enter)
	b.sees("#extend [role=alert]", `take out "Varnhagen"`)
	b.do(chromedp.SetValue(chromedp.CSS("#extend [name=reason]"), "the records are many"))
	b.click("#extend button")
	b.sees("main", "(extended)")
	says(t, s.ok("letter", id).stdout, "We need more time", "the records are many", "supervisory authority")
	b.fits("approval")

	b.click("#approve [type=checkbox]")
	inPage[bool](b, "(f => fetch(f.action, {method: 'POST', body: new URLSearchParams(new FormData(f))}).then(() => f.requestSubmit()))(document.querySelector('#approve')), true")
	b.sees("#state", "Erased, with exceptions")
	b.sees(".summary", "officer (authenticated) approved a plan")
	s.remembers()
	if text := inPage[string](b, "document.body.innerText"); strings.Contains(text, "Varnhagen") {
		t.Errorf("the closed case names her:\n%s", text)
	}
	b.click("#letter")
	b.sees("body", "We are Example Ltd")
	b.sees("body", "A copy remains in nightly backups until "+time.Now().UTC().AddDate(0, 0, 35).Format("2 January 2006"))
	b.fits("letter")
	b.do(chromedp.Navigate(s.site.url + "/cases/" + id + "/receipt"))
	b.sees(".outcome", "before any record had been changed")
	b.picture("receipt")

	other := s.erase(erasure.Planned, "--id", "tobin", "--dry-run").Case
	for _, sought := range []string{"ILSA@v.example", "ilsa varnhagen", "ilsa", "t-4711"} {
		b.do(chromedp.Navigate(s.site.url + "/"))
		b.sees(".cases", other)
		b.fill("[name=sought]", sought+kb.Enter)
		b.sees("main", "Found 1 request")
		b.sees(".cases", id)
		b.until("!document.querySelector('.cases').innerText.includes('Varnhagen')") // the dry run's copy has gone too
		b.until("location.search === '' && location.pathname === '/'")
	}
	s.keepsNoCopy(id, "Varnhagen", "ilsa@")

	t.Log("a page whose worker has gone says so")
	b.do(chromedp.Navigate(s.site.url + "/"))
	b.fits("list")
	s.killWorker()
	b.until("document.querySelector('#stale').checkVisibility()")
}

type apiCases struct {
	Cases []erasure.Status
	Next  string
}

func TestCasesAreListedFoundAndSteeredThroughTheAPI(t *testing.T) {
	t.Parallel()
	s := newTableSite(t, "INSERT INTO memories VALUES ('hers-too', 'ilsa', 'Moved to the coast.')", "limits: {approve_above: 1, attention_after: 100ms}\n"+appWith())
	start := func(rest string) string {
		id := callAPI[erasure.Status](s.site, 202, appToken, "POST /v1/erasures", `{"subject": {"ids": ["ilsa"], "name": "Ilsa Varnhagen"}, "echoes": "keep", `+rest+`}`).Case
		return s.wait(erasure.AwaitingApproval, id).Case
	}
	act := func(id, act, body string) erasure.Status {
		return callAPI[erasure.Status](s.site, 200, leadToken, "POST /v1/erasures/"+id+"/"+act, body)
	}
	letter := func(id string) string {
		return string(callAPI[[]byte](s.site, 200, appToken, "GET /v1/erasures/"+id+"/letter", ""))
	}
	s.turnsDown(400, "must not match the subject", appToken, "POST /v1/erasures", `{"subject": {"name": "Ilsa Varnhagen"}, "trigger": "gdpr", "reference": "re-varnhagen-2"}`)
	late := start(`"trigger": "gdpr", "received_at": "2025-11-01T00:30:00+02:00", "requested_by": "ivarnhagen77@example.com"`)
	act(late, "cancel", "")
	if status := s.wait(erasure.Cancelled, late); !status.Overdue || !status.Unmet {
		t.Errorf("a cancelled request past its date is not flagged: %+v", status)
	}
	says(t, letter(late), "On 1 November 2025", "We stopped")
	if text := s.ok("receipt", late).stdout; !strings.Contains(text, "review-desk (authenticated) cancelled the case") || strings.Contains(text, "varnhagen") {
		t.Errorf("the receipt reads:\n%s", text)
	}
	act(late, "close", `{"reason": "filed by mistake"}`)
	id := start(`"trigger": "ccpa", "reference": "T-1"`)
	first := callAPI[apiCases](s.site, 200, appToken, "GET /v1/erasures?limit=1", "")
	second := callAPI[apiCases](s.site, 200, appToken, "GET /v1/erasures?limit=1&after="+first.Next, "")
	waiting := callAPI[apiCases](s.site, 200, appToken, "POST /v1/erasures/search", `{"reference": "T-1"}`)
	if first.Cases[0].Case != id || second.Cases[0].Case != late || second.Next != "" || len(waiting.Cases) != 1 || waiting.Cases[0].Case != id {
		t.Errorf("the pages are %+v and %+v, and the search gives %+v", first, second, waiting)
	}
	s.turnsDown(400, "state must be", appToken, "GET /v1/erasures?state=done", "")
	s.turnsDown(403, "reviewer", appToken, "POST /v1/erasures/search", `{"subject": {"id": "ilsa"}}`)

	s.turnsDown(409, "no_receipt", appToken, "GET /v1/erasures/"+id+"/letter", "")
	if status := act(id, "extend", `{"reason": "a store is being moved"}`); !status.DueAt.Equal(status.StartedAt.AddDate(0, 0, 90)) {
		t.Errorf("extended to %s", status.DueAt)
	}
	s.turnsDown(400, "once", leadToken, "POST /v1/erasures/"+id+"/extend", `{"reason": "again"}`)
	s.exec("ALTER TABLE memories RENAME TO moved")
	act(id, "approve", "")
	s.wait(erasure.NeedsAttention, id)
	act(id, "skip", `{"destination": "app"}`)
	s.wait(erasure.Incomplete, id)
	says(t, s.ok("receipt", id).stdout, "review-desk (authenticated) skipped app", "app was skipped on request")
	if text := letter(id); strings.Contains(strings.ToLower(text), "erased") {
		t.Errorf("an incomplete case's letter reads:\n%s", text)
	}

	s.exec("ALTER TABLE moved RENAME TO memories")
	act(id, "retry", "")
	s.wait(erasure.AwaitingApproval, id)
	s.temporal("workflow", "signal", "--workflow-id", id, "--name", "approve", "--input", `{"by": "counsel"}`)
	s.wait(erasure.Erased, id)
	r := callAPI[erasure.Receipt](s.site, 200, appToken, "GET /v1/erasures/"+id+"/receipt", "")
	if len(r.Acts) != 3 || r.Acts[2].Actor != (erasure.Actor{By: "counsel"}) || r.Reference != "T-1" || r.Extension == nil || !r.DueAt.Equal(r.StartedAt.AddDate(0, 0, 90)) {
		t.Errorf("the receipt: %+v", r)
	}
	says(t, letter(id), "erased 2 records", "California", "T-1")
	theirs := callAPI[apiCases](s.site, 200, leadToken, "POST /v1/erasures/search?state=cancelled", `{"subject": {"name": "Ilsa Varnhagen"}}`).Cases
	if len(theirs) != 1 || theirs[0].Closure == nil || theirs[0].Overdue || theirs[0].Unmet {
		t.Errorf("the cancelled request has since been closed, and reads %+v", theirs)
	}

	archive := callAPI[[]byte](s.site, 200, appToken, "GET /v1/erasures/"+id+"/evidence", "")
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	must(t, err)
	dir := filepath.Join(t.TempDir(), "evidence")
	must(t, os.CopyFS(dir, files))
	s.ok("check", dir)
}

func TestAGuessedRowAndWhatWouldBlockAreShown(t *testing.T) {
	t.Parallel()
	s := newTableSite(t, `CREATE TABLE users (id text PRIMARY KEY, name text, town text);
		CREATE TABLE posts (id int PRIMARY KEY, author text REFERENCES users, parent int REFERENCES posts, body text);
		INSERT INTO users VALUES ('ilsa', 'Ilsa Varnhagen', 'Leiden'), ('tobin', 'Tobin Okwuosa', 'Ghent');
		INSERT INTO posts VALUES (1, 'ilsa', NULL, 'Who sails?'), (2, 'tobin', 1, 'Count me in.');`,
		appWith("{name: public.users, owner: [id]}", "{name: public.posts, owner: [author]}"))
	dry := s.erase(erasure.Planned, "--name", "Ilsa Varnhagen", "--dry-run").Case
	says(t, s.ok("status", dry).stdout, "town: Leiden", "blocked by records that depend on it")

	id := s.erase(erasure.AwaitingApproval, "--name", "Ilsa Varnhagen").Case
	b := s.signedIn(leadToken, "/cases/"+id)
	b.sees(".guessed", "Leiden")
	b.sees(".plan", "Blocked by records")
	b.fits("guess")
	b.click("[popovertarget=stop]")
	b.click("#stop button")
	b.sees("#state", "Cancelled")
	b.sees(".title", "Not erased")
	s.has("SELECT id FROM users", "ilsa", "tobin")
}
