package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"unrecall/adapters"
	"unrecall/internal/erasure"
)

func TestPlannedThenErasedThenNothingFound(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.remember("shared", "tobin", bothMet)
	p.remember("spelt", "", "ÍLSA VARNHAGEN is vegetarian.")
	p.remember("alike", "ilsa2", "The Varnhagenburg hotel is full.")
	p.configure("limits: {approve_above: 2}\n" + appWith())
	before := p.column("SELECT m::text || xmin FROM memories m")

	planned := p.erase(erasure.Planned, forIlsa("--dry-run", "--mixed", "delete")...)
	p.temporalShows(planned.Case, "Completed")
	p.has("SELECT m::text || xmin FROM memories m", before...)
	if items := p.items(planned.Case); len(items) != 3 || !strings.Contains(planned.Why, "approval") {
		t.Errorf("the plan is %+v, of %+v", planned, items)
	}

	erased := p.erase(erasure.Erased, forIlsa("--mixed", "redact")...)
	p.temporalShows(erased.Case, "Completed")
	p.tallies(erased, "app verified 3/2/1")
	p.remembers("shared|tobin|"+bothMetRedacted, "alike|ilsa2|The Varnhagenburg hotel is full.")
	p.refuses("key destroyed", "items", erased.Case)
	p.refuses("nothing to cancel", "cancel", erased.Case)

	nothing := p.erase(erasure.NothingFound, forIlsa()...)
	p.temporalShows(nothing.Case, "Completed")
	for _, status := range []erasure.Status{planned, erased, nothing} {
		if receipt := p.receipt(status.Case); receipt.State != status.State || receipt.RequestedBy != "dpo@example.com" {
			t.Errorf("the receipt of a case that is %s: %+v", status.State, receipt)
		}
	}
}

func TestWhatIsRetainedOrUnlistedIsAnException(t *testing.T) {
	t.Parallel()
	p := newTables(t, `CREATE TABLE notes (body text); INSERT INTO notes VALUES ('Ilsa Varnhagen called.');
		CREATE TABLE migrations (n int); CREATE TABLE varnhagen_export (body text);`)
	p.configure("retained: [{name: nightly backups, kind: backup, expires_after: 35d}]\n" + appWith() + "    exclude: [public.migrations]\n")

	res := p.ok(append([]string{"erase"}, forIlsa("--trigger", "gdpr", "--requested-by", "dpo", "--json")...)...)
	if known, _, _ := strings.Cut(res.stderr, "Started case"); !strings.Contains(known, "nightly backups") {
		t.Errorf("erase did not print the known exceptions first: %v", res)
	}
	status := p.wait(erasure.ErasedWithExceptions, decode[erasure.Status](t, res).Case)
	p.excepts(status, "retained", "unlisted", "unlisted")
	receipt := p.receipt(status.Case)
	if until := receipt.Exceptions[0].Until; !until.Equal(receipt.ClosedAt.Add(35 * 24 * time.Hour)) {
		t.Errorf("the backups are retained until %v", until)
	}
	if text := p.ok("status", status.Case).stdout; !strings.Contains(text, "public.notes") || strings.Contains(text, "migrations") {
		t.Errorf("the status reads:\n%s", text)
	}
	p.remembers()
	p.has("SELECT body FROM notes", "Ilsa Varnhagen called.")
	p.keepsNoCopy(status.Case, "Varnhagen")
}

func TestCancelStopsAfterTheBatchAndCountsWhatWent(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories SELECT 'n' || n, 'ilsa', 'A note.' FROM generate_series(1, 899) n;")
	var activity atomic.Pointer[context.Context]
	var deleting atomic.Bool
	p.meddle(appWith(), &meddler{
		onBatch: func(ctx context.Context) { activity.Store(&ctx) },
		onDelete: func(_ string, keys []string, carryOn deleteKeys) ([]adapters.Result, error) {
			deleting.Store(true)
			<-(*activity.Load()).Done()
			return carryOn(keys)
		},
	})
	id := p.detach(forIlsa()...)
	eventually(t, "the first batch", deleting.Load)

	p.starter("cancel", id)
	p.tallies(p.wait(erasure.Cancelled, id), "app pending 900/500/0")
	p.temporalShows(id, "Canceled")
	p.has("SELECT owner || ' ' || count(*) FROM memories GROUP BY owner", "ilsa 400", "tobin 1")
	if d := p.receipt(id).Destinations[0]; d.Deleted != 500 || d.Left != 400 {
		t.Errorf("the receipt says %+v", d)
	}
}

func TestBadInputAndBadConfigChangeNothing(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.configure(appWith())
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "input")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	good := "casefile: {url: \"${CASEFILE_URL}\"}\ntask_queue: " + p.queue + "\n" + appWith()
	misspelt := file(strings.Replace(good, "owner:", "onwer:", 1))
	for why, flags := range map[string][]string{
		"nothing to search for":   nil,
		"blank":                   {"--name", " "},
		"fewer than two letters":  forIlsa("--alias", "I"),
		"not an e-mail address":   forIlsa("--email", "ilsa"),
		"trigger must be":         forIlsa("--trigger", "whim"),
		"mixed must be":           forIlsa("--mixed", "keep"),
		"received_at":             forIlsa("--received-at", "yesterday"),
		"requested_by is missing": forIlsa("--requested-by", ""),
		`unknown field "nick"`:    {"--subject", file(`{"id": "ilsa", "nick": "x"}`)},
		"not valid JSON":          {"--subject", file(`{"id": "ilsa"`)},
		"onwer":                   forIlsa("--config", misspelt),
		"NO_SUCH_URL":             forIlsa("--config", file(strings.Replace(good, "APP_URL", "NO_SUCH_URL", 1))),
	} {
		p.refuses(why, append([]string{"erase", "--trigger", "gdpr", "--requested-by", "dpo"}, flags...)...)
	}
	p.refuses("no such case", "status", "erase-"+p.queue)
	if res := p.run("", "worker", "--config", misspelt); res.code != 2 || !strings.Contains(res.stderr, "onwer") || !strings.Contains(res.stderr, "8") {
		t.Errorf("a worker must name the unknown key and its line: %v", res)
	}
	if all := decode[[]erasure.Status](t, p.ok("status", "--json")); len(all) > 0 {
		t.Errorf("cases were opened: %+v", all)
	}
	p.remembers("hers|ilsa|Prefers calls before noon.")
}

func TestATerminatedCaseIsIncompleteUntilItIsRetried(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.remember("shared", "tobin", bothMet)
	p.configure("http: {listen: '127.0.0.1:0'}\n" + appWith())
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	p.temporal("workflow", "terminate", "-w", id)
	p.wait(erasure.Incomplete, id)
	eventually(t, "the list show it", func() bool {
		return decode[[]erasure.Status](t, p.ok("status", "--json"))[0].State == erasure.Incomplete
	})
	ops{rig: p.rig}.serves("/metrics", 200, `unrecall_cases{state="incomplete"} 1`)

	p.starter("retry", id, "--json")
	p.wait(erasure.AwaitingReview, id)
	ops{rig: p.rig}.serves("/metrics", 200, `unrecall_cases{state="incomplete"} 0`)
	p.review(id, "redact", "--all", "mixed")
	p.wait(erasure.Erased, id)
	p.remembers("shared|tobin|" + bothMetRedacted)

	other := "other-" + p.queue
	p.temporal("workflow", "start", "--type", "SomethingElse", "--task-queue", other, "-w", other, "--execution-timeout", "5m")
	p.refuses("no such case", "status", other)
}

func TestARecordThatIsMissingForAMomentIsRedactedAndNotDeleted(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.remember("shared", "tobin", bothMet)
	var hidden atomic.Bool
	p.meddle(appWith(), &meddler{hides: func() bool { return hidden.Swap(false) }})
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case
	hidden.Store(true)
	p.review(id, "redact", "--all", "mixed")
	p.tallies(p.wait(erasure.Erased, id), "app verified 2/1/1")
	p.remembers("shared|tobin|" + bothMetRedacted)
}
