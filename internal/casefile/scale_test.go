package casefile_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
)

// itemsRead returns how many rows of the table items Postgres has read. It closes the file first, since a connection reports its
// counts when it ends.
func (r *rig) itemsRead() (n int) {
	r.file.Close()
	_, err := r.conn.Exec(r.t.Context(), "SELECT pg_stat_force_next_flush()") // the test's own connection stays open
	must(r.t, err)
	for others := 1; others > 0; time.Sleep(2 * time.Millisecond) {
		must(r.t, r.conn.QueryRow(r.t.Context(), "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'").Scan(&others))
	}
	must(r.t, r.conn.QueryRow(r.t.Context(), `SELECT (SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'items') +
		(SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname = 'items')`).Scan(&n))
	r.file = r.open(r.key)
	return n
}

// A statement that reads the whole of a long queue makes the work on that queue quadratic, and slows every other case as well.
func TestNoStepReadsALongQueueThatItDoesNotNeed(t *testing.T) {
	const size = 10_000
	r, ctx := newRig(t), t.Context()
	long, short := r.create(), r.create()
	var hits []casefile.Hit
	for n := range size {
		hits = append(hits, hit(long, strconv.Itoa(n), "text"))
	}
	must(t, errors.Join(long.SaveHits(ctx, 1, hits, true), short.SaveHits(ctx, 1, hits[:3], true)))
	r.planned(long, plan.Waiting)
	r.planned(short, plan.Held)
	must(t, short.SavePlan(ctx, nil, []casefile.Hold{{Ref: hits[0].Item.Ref, Item: 1, Ground: "tax", ReviewBy: time.Now()}}, nil))
	some, refs := []int{5000, 5001}, []keyring.Digest{hits[5000].Item.Ref}

	type opened struct {
		*casefile.File
		long, short *casefile.Case
	}
	failure := func(_ any, err error) error { return err }
	steps := map[string]func(o opened) error{
		"a page of items": func(o opened) error {
			return failure(o.long.Items(ctx, casefile.Filter{After: 100, Limit: 50, Newest: true}))
		},
		"listed items": func(o opened) error { return failure(o.long.Items(ctx, casefile.Filter{Numbers: some})) },
		"active items": func(o opened) error { return failure(o.long.Items(ctx, casefile.Filter{Active: true})) },
		"ready items": func(o opened) error {
			return failure(o.long.Items(ctx, casefile.Filter{Destination: "app", States: []plan.State{plan.Ready}}))
		},
		"SaveHits": func(o opened) error { return o.long.SaveHits(ctx, 1, hits[:2], true) },
		"SavePlan": func(o opened) error {
			return o.long.SavePlan(ctx, []casefile.Planned{{N: 7, Standing: &plan.Standing{Verdict: plan.Verdict{State: plan.Kept}}, Was: plan.Waiting}}, nil, nil)
		},
		"Edited":          func(o opened) error { return failure(o.long.Edited(ctx, hits[:2])) },
		"InManifest":      func(o opened) error { return failure(o.long.InManifest(ctx, refs)) },
		"Intend":          func(o opened) error { return failure(o.long.Intend(ctx, some)) },
		"Reopen":          func(o opened) error { return o.long.Reopen(ctx, refs, some) },
		"Predecessors":    func(o opened) error { return failure(o.long.Predecessors(ctx, some)) },
		"Standings":       func(o opened) error { return failure(o.long.Standings(ctx, some)) },
		"Underway":        func(o opened) error { return failure(o.long.Underway(ctx)) },
		"Tally":           func(o opened) error { return failure(o.long.Tally(ctx)) },
		"Progress":        func(o opened) error { return failure(o.long.Progress(ctx, true)) },
		"Deleting":        func(o opened) error { return failure(o.Deleting(ctx, refs)) },
		"HeldIn":          func(o opened) error { return failure(o.HeldIn(ctx)) },
		"LatestDecisions": func(o opened) error { return failure(o.LatestDecisions(ctx)) },
		"HoldCounts":      func(o opened) error { return failure(o.short.HoldCounts(ctx)) },
		"Release":         func(o opened) error { return o.short.Release(ctx, []int{2}) },
		"Unheld":          func(o opened) error { return failure(o.Unheld(ctx)) },
		"Traces": func(o opened) error {
			return failure(o.Traces(ctx, short.ID, "", &config.Collection{Destination: "app", Name: "notes"}))
		},
		"closing a case, and expiring it": func(o opened) error { return closeAndExpire(ctx, o.File) },
	}
	const unplan, replan = "UPDATE items SET state = 'found' WHERE state = 'waiting'", "UPDATE items SET state = 'waiting' WHERE state = 'found'"
	for _, statistics := range [][]string{{"none", "VACUUM items"}, {"outdated", unplan, "ANALYZE", replan, "VACUUM items"}, {"fresh", "ANALYZE"}} {
		for _, statement := range statistics[1:] {
			_, err := r.conn.Exec(ctx, statement)
			must(t, err)
		}
		before := r.itemsRead()
		for name, step := range steps {
			must(t, step(opened{r.file, r.reopen(long), r.reopen(short)}))
			after := r.itemsRead()
			if after-before > size/10 {
				t.Errorf("%s read %d rows (statistics: %s)", name, after-before, statistics[0])
			}
			before = after
		}
	}
	if before := r.itemsRead(); len(r.items(r.reopen(long))) != size || r.itemsRead()-before < size {
		t.Error("reading the whole queue was not counted")
	}
}

func (r *rig) reopen(c *casefile.Case) *casefile.Case {
	c, err := r.file.Case(r.t.Context(), c.ID)
	must(r.t, err)
	return c
}

func closeAndExpire(ctx context.Context, file *casefile.File) error {
	c, _, err := file.Create(ctx, casefile.Opening{Request: request})
	if err != nil {
		return err
	}
	return errors.Join(c.Close(ctx, erasure.Status{Case: c.ID, State: erasure.Erased}, "entry"), file.Expire(ctx, -time.Hour))
}
