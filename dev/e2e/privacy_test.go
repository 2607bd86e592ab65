package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"unrecall/adapters"
	"unrecall/internal/erasure"
)

func TestADriverErrorThatQuotesTheSubjectIsWithheld(t *testing.T) {
	t.Parallel()
	// Postgres quotes the text that it cannot read as a number.
	p := newTables(t, "INSERT INTO memories VALUES ('key-7f3a91', 'ilsa', 'Ilsa Varnhagen plays the sackbut.');")
	p.configure(withNoWait + "directory: {destination: app, query: \"SELECT content::int::text AS id FROM memories WHERE id LIKE 'key%'\"}\n" + appWith())
	status := p.erase(erasure.NeedsAttention, forIlsa()...)
	p.blames(status, "app")
	p.keepsNoCopy(status.Case, "Varnhagen", "sackbut", "key-7f3a91")

	p.ok("skip", status.Case, "app")
	p.wait(erasure.Incomplete, status.Case)
	p.starter("cancel", status.Case)
	p.wait(erasure.Cancelled, status.Case)
	p.refuses("key destroyed", "items", status.Case)
	p.keepsNoCopy(status.Case, "Varnhagen", "sackbut", "key-7f3a91")
	p.has("SELECT id FROM memories", "hers", "his", "key-7f3a91")
}

func TestAnAdapterThatPanicsOrQuotesLeaksNothing(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories VALUES ('key-7f3a91', 'ilsa', 'Ilsa Varnhagen plays the sackbut.');")
	var mended atomic.Bool
	var attempts atomic.Int32
	p.meddle(withNoWait+appWith(), &meddler{onDelete: func(_ string, keys []string, carryOn deleteKeys) ([]adapters.Result, error) {
		quoting := fmt.Errorf("cannot delete %v of Ilsa Varnhagen", keys)
		switch n := attempts.Add(1); {
		case mended.Load():
			return carryOn(keys)
		case n%3 == 1:
			return nil, quoting
		case n%3 == 2:
			return nil, adapters.Faultf(adapters.Failed, quoting, "the store said no")
		}
		panic(quoting)
	}})
	status := p.erase(erasure.NeedsAttention, forIlsa()...)
	p.blames(status, "app")

	mended.Store(true)
	p.ok("retry", status.Case)
	p.tallies(p.wait(erasure.Erased, status.Case), "app verified 2/2/0")
	p.remembers()
	panics := defaultLog().String()
	if !strings.Contains(panics, "activity panicked") {
		t.Errorf("the panic was not logged: %s", panics)
	}
	_, _ = p.log.Write([]byte(panics))
	p.keepsNoCopy(status.Case, "Varnhagen", "sackbut", "key-7f3a91")
}

func TestPartOfHerNameInALabelIsNotKept(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.remember("shared", "tobin", bothMet)
	p.configure(appWith())
	id := p.erase(erasure.AwaitingReview, forIlsa("--requested-by", "Ms Varnhagen")...).Case
	until := time.Now().AddDate(1, 0, 0).Format(time.DateOnly)
	p.refuses("must not name the subject", "review", id, "--decision", "hold", "--all", "mixed", "--ground", "the Varnhagen lawsuit", "--review-by", until)
	p.review(id, "redact", "--all", "mixed", "--reviewer", "I. Varnhagen")
	p.wait(erasure.Erased, id)
	p.keepsNoCopy(id, "Varnhagen")
}
