package e2e

import (
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"unrecall/adapters"
	"unrecall/internal/erasure"
)

func TestAStoppedRequestKeepsWhatTheStoresCanNoLongerTell(t *testing.T) {
	t.Parallel()
	p := newTables(t, `CREATE TABLE users (id text PRIMARY KEY, name text, email text);
		INSERT INTO users VALUES ('ilsa', 'Ilsa Varnhagen', 'ilsa@v.example'), ('tobin', 'Tobin Okwuosa', 'tobin@o.example');
		CREATE TABLE said (id int PRIMARY KEY, owner text, body text);
		INSERT INTO said VALUES (1, 'tobin', 'My knee operation at Sint-Lucas is on the ninth of March.');
		INSERT INTO memories VALUES ('copy', 'tobin', 'My knee operation at Sint-Lucas is on the ninth of March.')`)
	var mended atomic.Bool
	p.meddle(withNoWait+appWith("{name: public.users, layer: embedding, owner: [id]}", "{name: public.said, layer: embedding, owner: [owner]}"), &meddler{
		onDelete: func(collection string, keys []string, carryOn deleteKeys) ([]adapters.Result, error) {
			if collection == "public.memories" && !mended.Load() {
				return nil, adapters.Faultf(adapters.Failed, nil, "the disk is full")
			}
			return carryOn(keys)
		},
	})
	forget := []string{"forget", "--in", "app/public.said", "--key", "1", "--requested-by", "app"}
	first, part := p.erase(erasure.NeedsAttention, "--email", "ilsa@v.example", "--received-at", "2025-01-31"), p.expect(erasure.NeedsAttention, forget...)
	p.tallies(first, "app failed 2/1/0")
	p.ok("cancel", first.Case)
	p.ok("cancel", part.Case)
	p.has("SELECT id FROM users UNION SELECT id::text FROM said", "tobin")
	p.keepsNoCopy(first.Case, "Varnhagen", "ilsa@", "Sint-Lucas")
	if found := decode[[]erasure.Status](t, p.ok("status", "--name", "varnhagen", "--json")); len(found) != 1 || !found[0].Overdue {
		t.Errorf("her surname finds %+v", found)
	}

	mended.Store(true)
	second := p.erase(erasure.Erased, "--email", "ilsa@v.example")
	p.expect(erasure.Erased, "run", part.Case)
	p.remembers()
	if r := p.receipt(second.Case); second.Request != first.Case || !r.DueAt.Equal(first.DueAt) || !slices.Equal(r.Earlier, []erasure.Earlier{{Case: first.Case, Deleted: 1}}) {
		t.Errorf("the second case is %+v, with %+v", second, r)
	}
	if list := p.ok("status").stdout; strings.Count(list, "\n") != 3 || strings.Contains(list, "OVERDUE") {
		t.Errorf("two requests are listed as:\n%s", list)
	}
	var keys int
	must(t, p.casefile.QueryRow(t.Context(), "SELECT count(wrapped_key) + count(kept_key) + count(kept) FROM cases").Scan(&keys))
	if keys != 0 {
		t.Errorf("%d keys outlived their requests", keys)
	}
}

func TestARequestStaysOnTopUntilItIsRunOrClosed(t *testing.T) {
	t.Parallel()
	s := newTableSite(t, "", "retained: [{name: nightly backups, expires_after: 35d}]\n"+appWith())
	s.remember("shared", "runa", bothMet)
	ago := func(days int) string { return time.Now().AddDate(0, 0, -days).Format(time.DateOnly) }
	s.refuses("check the year", "erase", "--id", "ilsa", "--trigger", "gdpr", "--requested-by", "dpo", "--received-at", "0026-12-20")
	s.refuses("may be two", "erase", "--id", "ilsa, tobin", "--trigger", "gdpr", "--requested-by", "dpo")
	dry := s.erase(erasure.Planned, forIlsa("--dry-run", "--received-at", ago(77))...).Case
	misspelt := s.erase(erasure.NothingFound, "--name", "Zora Quillfeather", "--received-at", ago(200))
	if !misspelt.Unmet || !misspelt.Overdue {
		t.Errorf("a request that found nothing is not flagged: %+v", misspelt)
	}
	s.turnsDown(400, "has passed too", leadToken, "POST /v1/erasures/"+misspelt.Case+"/extend", `{"reason": "busy"}`)
	s.refuses(`take out "Quillfeather"`, "close", misspelt.Case, "--reason", "Quillfeather withdrew it")
	closed := callAPI[erasure.Status](s.site, 200, leadToken, "POST /v1/erasures/"+misspelt.Case+"/close", `{"reason": "never a customer"}`)
	if closed.Overdue || closed.Unmet || closed.Closure.By != "review-desk" {
		t.Errorf("closed, it is %+v", closed)
	}
	s.refuses("has been closed", "close", misspelt.Case, "--reason", "again")
	_, err := s.casefile.Exec(t.Context(), "UPDATE cases SET key_expires_at = now() WHERE id = $1", dry) // a day later
	must(t, err)

	b := s.signedIn(officerToken, "/new")
	zone, err := time.LoadLocation(map[bool]string{true: "Pacific/Pago_Pago", false: "Pacific/Kiritimati"}[time.Now().UTC().Hour() < 10]) // another day than in UTC
	must(t, err)
	_, err = chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone.String()})
	must(t, err)
	b.fill("[name=ids]", "nobody")
	b.click("#request button")
	b.sees("main", "Received "+time.Now().In(zone).Format("2 Jan 2006"))

	b.do(chromedp.Navigate(s.site.url + "/"))
	b.sees(".cases tbody tr:first-child", "Overdue")
	b.click(".cases th a")
	b.sees("h1", dry)
	b.click("[popovertarget=extend]")
	b.sees("#extend", "Warning")
	b.press(kb.Escape)
	b.click("#run button")
	b.sees("#state", "Awaiting review")
	b.sees("main", "Overdue")
	b.click("[popovertarget=close]")
	b.fill("#close [name=reason]", "Varnhagen withdrew it"+kb.Enter)
	b.sees("#close [role=alert]", `must not name the subject: take out "Varnhagen"`)
	b.do(chromedp.SetValue(chromedp.CSS("#close [name=reason]"), "withdrawn by phone"))
	b.click("#close button")
	b.sees("#state", "Cancelled")
	b.sees(".summary", "officer (authenticated) closed the request. The reason given: withdrawn by phone.")
	b.do(chromedp.Navigate(s.site.url + "/"))
	b.sees(".earlier", dry)
	b.until("document.querySelectorAll('.cases tbody tr').length === 3 && !/Overdue|Varnhagen/.test(document.body.innerText)")
	b.fits("requests")
	s.turnsDown(400, "while its request is open", appToken, "POST /v1/erasures/"+callAPI[erasure.Status](s.site, 200, appToken, "GET /v1/erasures/"+dry, "").FollowedBy+"/run", "")
	s.remembers("shared|runa|" + bothMet)
	s.ok("check", "--log")
}

func TestNothingIsMadeUpWhileTheCasefileIsDownOrKeptOnceItNamesHer(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.remember("shared", "tobin", bothMet)
	p.remember("maybe", "", "Varnhagen came by.")
	file, err := url.Parse(p.env["CASEFILE_URL"])
	must(t, err)
	line := newBreaker(t, file.Host)
	file.Host = line.address
	p.env["CASEFILE_URL"] = file.String()
	p.writeConfig(siteConfig + appWith())
	id := p.detach(forIlsa()...)
	line.set(true)
	p.startWorker()
	s := &site{sample: &sample{rig: p.rig}}
	s.readSpec()
	_, err = p.dialTemporal().QueryWorkflow(t.Context(), id, "", erasure.QueryStatus) // the run answers, and knows nothing yet
	must(t, err)
	s.turnsDown(503, "unavailable", appToken, "GET /v1/erasures/"+id, "")

	line.set(false)
	p.wait(erasure.AwaitingReview, id)
	p.review(id, "hold", "--all", "mixed", "--ground", "the Moonmoth claim", "--review-by", time.Now().AddDate(1, 0, 0).Format(time.DateOnly))
	p.ok("extend", id, "--reason", "Moonmoth has many records")
	p.submit(id, "/queue", "/aliases", url.Values{"alias": {"Moonmoth"}})
	p.wait(erasure.AwaitingReview, id)
	p.review(id, "keep", "--all", "uncertain")
	p.wait(erasure.ErasedWithExceptions, id)
	saysNone(t, p.ok("receipt", id, "--json").stdout+p.ok("letter", id).stdout+strings.Join(everyRow(t, p.casefile), ""), "Moonmoth")
}
