package e2e

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"

	"unrecall/adapters"
	"unrecall/internal/erasure"
)

// newBatch has three memories of Tobin's that mention Ilsa. They are rewritten in one transaction.
func newBatch(t *testing.T, statements string) *tables {
	p := newTables(t, statements)
	for _, id := range []string{"a", "b", "c"} {
		p.remember(id, "tobin", bothMet)
	}
	return p
}

func TestABatchOfRewritesWhoseReplyIsLostIsCountedOnce(t *testing.T) {
	t.Parallel()
	p := newBatch(t, "")
	var batches atomic.Int32
	p.meddle(appWith(), &meddler{afterRewrites: func() error {
		batches.Add(1)
		return adapters.Faultf(adapters.Unreachable, nil, "the reply was lost")
	}})
	p.tallies(p.erase(erasure.Erased, forIlsa("--mixed", "redact")...), "app verified 4/1/3")
	p.remembers("a|tobin|"+bothMetRedacted, "b|tobin|"+bothMetRedacted, "c|tobin|"+bothMetRedacted)
	if n := batches.Load(); n != 1 {
		t.Errorf("%d batches were committed, want 1", n)
	}
}

func TestARefusedRewriteHoldsBackNoOtherInItsBatch(t *testing.T) {
	t.Parallel()
	p := newBatch(t, "ALTER TABLE memories ADD CHECK (id <> 'b' OR content NOT LIKE '[%')")
	p.configure(appWith())
	p.waitingAre(p.erase(erasure.AwaitingReview, forIlsa("--mixed", "redact")...).Case, "b mixed")
	p.remembers("a|tobin|"+bothMetRedacted, "b|tobin|"+bothMet, "c|tobin|"+bothMetRedacted)
}

func TestARewriteKeepsWhatATriggerAddedEarlierInItsBatch(t *testing.T) {
	t.Parallel()
	const added = " The gate code is new."
	p := newBatch(t, `CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			UPDATE memories SET content = content || '`+added+`' WHERE id IN ('a', 'b', 'c') AND content NOT LIKE '%gate%'; RETURN NULL; END $$;
		CREATE TRIGGER note AFTER UPDATE ON memories FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION note()`)
	p.configure(appWith())
	p.erase(erasure.Erased, forIlsa("--mixed", "redact")...)
	p.remembers("a|tobin|"+bothMetRedacted+added, "b|tobin|"+bothMetRedacted+added, "c|tobin|"+bothMetRedacted+added)
}

func TestTheNextBatchOfDeletesIsCheckedEarlyOnlyWithASecondSlot(t *testing.T) {
	t.Parallel()
	for slots, want := range map[int]int32{1: 1, 2: 2} {
		t.Run(fmt.Sprint(slots), func(t *testing.T) {
			t.Parallel()
			p := newTables(t, `INSERT INTO memories SELECT n, 'ilsa', md5(n::text) FROM generate_series(1, 1199) n;
				INSERT INTO memories SELECT n, 'tobin', md5(n::text) FROM generate_series(2001, 4000) n`)
			var begun, deleting, calls atomic.Int32
			count := func(ctx context.Context) {
				if activity.IsActivity(ctx) && activity.GetInfo(ctx).ActivityType.Name == "StagedDelete" {
					begun.Add(1)
				}
			}
			p.meddle(appWith()+fmt.Sprint("    concurrency: ", slots), &meddler{onBatch: count, onDelete: func(_ string, keys []string, carryOn deleteKeys) ([]adapters.Result, error) {
				defer deleting.Add(-1)
				if deleting.Add(1) > 1 {
					t.Error("two batches are being deleted at once")
				}
				results, err := carryOn(keys)
				if calls.Add(1) > 1 {
					return results, err
				}
				for began := time.Now(); time.Since(began) < time.Second/2 || begun.Load() < want && time.Since(began) < 30*time.Second; {
					time.Sleep(20 * time.Millisecond)
				}
				if n := begun.Load(); err != nil || n != want {
					t.Errorf("%d batches had begun during the first, want %d: %v", n, want, err)
				}
				return nil, adapters.Faultf(adapters.Unreachable, nil, "the reply was lost")
			}})
			p.tallies(p.erase(erasure.Erased, forIlsa()...), "app verified 1200/1200/0")
			p.has("SELECT concat(owner, ' ', count(*)) FROM memories GROUP BY owner", "tobin 2001")
		})
	}
}
