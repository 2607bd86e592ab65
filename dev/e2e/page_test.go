package e2e

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"unrecall/internal/erasure"
)

// submit sends, as a reviewer, the form that a page of a case has for an action.
func (r *rig) submit(id, page, action string, form url.Values) {
	r.t.Helper()
	ask := func(method, path, body string) string {
		request, err := http.NewRequestWithContext(r.t.Context(), method, "http://"+r.address()+"/cases/"+id+path, strings.NewReader(body))
		must(r.t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + leadToken}, "Content-Type": {"application/x-www-form-urlencoded"}}
		response, err := http.DefaultClient.Do(request)
		must(r.t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		if must(r.t, err); response.StatusCode != http.StatusOK {
			r.t.Fatalf("%s %s: %d %s", method, path, response.StatusCode, text)
		}
		return string(text)
	}
	token := regexp.MustCompile(`(?s)action="[^"]*` + action + `".*?name="form" value="(\w+)"`).FindStringSubmatch(ask("GET", page, ""))
	if token == nil {
		r.t.Fatalf("the page has no form for %s", action)
	}
	form.Set("form", token[1])
	ask("POST", action, form.Encode())
}

func TestAnAliasErasesNobodyUnreviewed(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.remember("maybe", "", "Varnhagen came by.")
	p.remember("about-him", "", "Tobin Okwuosa is vegetarian.")
	p.remember("both", "ruben", "Tobin Okwuosa sold a boat. Boats are dear.")
	p.configure(siteConfig + appWith())
	id := p.erase(erasure.AwaitingReview, forIlsa("--mixed", "delete")...).Case

	p.submit(id, "/queue", "/aliases", url.Values{"alias": {"Tobin Okwuosa"}})
	p.submit(id, "/queue", "/aliases", url.Values{"alias": {"tobin"}})
	eventually(t, "the new search", func() bool { return len(p.items(id, "--pending")) == 4 })
	p.wait(erasure.AwaitingReview, id)
	waiting := p.waitingAre(id, "maybe uncertain", "about-him uncertain", "his uncertain", "both mixed")
	p.review(id, "keep", waiting["his"].ID) // its owner tag is the alias, so --all would leave it out
	p.review(id, "keep", "--all", "uncertain")
	p.review(id, "keep", "--all", "mixed")
	p.wait(erasure.Erased, id)
	p.has("SELECT id FROM memories", "his", "maybe", "about-him", "both")
	if text := p.ok("receipt", id).stdout; strings.Count(text, "An alias was added during review by review-desk") != 1 {
		t.Errorf("the receipt reads:\n%s", text)
	}
}

func TestThePageApprovesAPlanAndRetriesAnIncompleteCase(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories VALUES ('hers-too', 'ilsa', 'Moved to the coast.')")
	p.configure("limits: {approve_above: 1, attention_after: 100ms}\n" + siteConfig + appWith())
	id := p.erase(erasure.AwaitingApproval, forIlsa()...).Case
	p.exec("ALTER TABLE memories RENAME TO moved")
	p.submit(id, "", "/approve", url.Values{})
	p.wait(erasure.NeedsAttention, id)
	p.ok("skip", id, "app")
	p.wait(erasure.Incomplete, id)

	p.exec("ALTER TABLE moved RENAME TO memories")
	p.submit(id, "", "/retry", url.Values{})
	p.wait(erasure.AwaitingApproval, id)
	p.submit(id, "", "/approve", url.Values{})
	p.wait(erasure.Erased, id)
	p.remembers()
}
