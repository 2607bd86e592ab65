package casefile_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"unrecall/adapters"
	"unrecall/dev/testenv"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/text/match"
)

var must = testenv.Must

var request = erasure.Request{Subject: match.Party{ID: "u_1001", Name: "Ilsa Varnhagen"}, Trigger: erasure.GDPR, RequestedBy: "dpo"}

type rig struct {
	t    *testing.T
	url  string
	key  keyring.Key
	conn *pgx.Conn
	file *casefile.File
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, key: keyring.NewKey()}
	r.url, r.conn = testenv.Postgres(t, "SELECT")
	r.file = r.open(r.key)
	return r
}

func (r *rig) open(key keyring.Key, old ...keyring.Key) *casefile.File {
	file, err := casefile.Open(r.url, keyring.Ring{Current: key, Old: old})
	must(r.t, err)
	r.t.Cleanup(file.Close)
	return file
}

func (r *rig) create() *casefile.Case {
	c, _, err := r.file.Create(r.t.Context(), casefile.Opening{Request: request})
	must(r.t, err)
	return c
}

func hit(c *casefile.Case, key, text string) casefile.Hit {
	return casefile.Hit{
		Item: &plan.Item{Destination: "app", Collection: "notes", Layer: config.Content,
			Ref: c.Digests.Digest("ref", key), Version: c.Digests.Digest("version", text), Facts: plan.Facts{Key: key}},
		Body: &casefile.Body{Record: adapters.Record{Key: key, Fields: []adapters.Field{{Name: "body", Value: []byte(text)}}}},
	}
}

func (r *rig) items(c *casefile.Case) []*plan.Item {
	items, err := c.Items(r.t.Context(), casefile.Filter{})
	must(r.t, err)
	return items
}

// planned gives every item a state, to be deleted.
func (r *rig) planned(c *casefile.Case, state plan.State) {
	var all []casefile.Planned
	for _, it := range r.items(c) {
		verdict := plan.Verdict{State: state, Class: erasure.Sole, Action: plan.Delete}
		all = append(all, casefile.Planned{N: it.N, Standing: &plan.Standing{Verdict: verdict}, Was: it.State})
	}
	must(r.t, c.SavePlan(r.t.Context(), all, nil, nil))
}

func (r *rig) are(c *casefile.Case, want string) {
	r.t.Helper()
	var got []string
	for _, it := range r.items(c) {
		got = append(got, fmt.Sprint(it.N, ":", it.Facts.Key, ":", it.State))
	}
	if strings.Join(got, " ") != want {
		r.t.Errorf("got %v, want %s", got, want)
	}
}

func (r *rig) dump() (all string) {
	rows, _ := r.conn.Query(r.t.Context(), "SELECT query_to_xml(format('SELECT t::text FROM %s t', relid::regclass), false, false, '')::text FROM pg_stat_user_tables")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(r.t, err)
	return strings.Join(tables, "")
}

func TestARepeatedRequestIsTheSameCase(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	first, created, err := r.file.Create(ctx, casefile.Opening{Request: request, Idempotency: "k"})
	must(t, err)
	again, createdAgain, err := r.file.Create(ctx, casefile.Opening{Request: request, Idempotency: "k"})
	if must(t, err); !created || createdAgain || again.ID != first.ID {
		t.Errorf("got %s, then %s", first.ID, again.ID)
	}
	other := request
	other.DryRun = true
	if _, _, err := r.file.Create(ctx, casefile.Opening{Request: other, Idempotency: "k"}); !errors.Is(err, casefile.ErrOtherRequest) {
		t.Errorf("another request under the same key: %v", err)
	}
	if _, _, err := r.file.Create(ctx, casefile.Opening{Request: other, ID: first.ID}); !errors.Is(err, casefile.ErrTaken) {
		t.Errorf("another request under the same id: %v", err)
	}
	if _, err := r.open(keyring.NewKey()).Case(ctx, first.ID); !errors.Is(err, keyring.ErrWrongKey) {
		t.Errorf("under another key: %v", err)
	}
}

func TestAVersionKeepsItsNumberAndADeletedOneThatIsBackIsPlannedAgain(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	c := r.create()
	must(t, c.SaveHits(ctx, 1, []casefile.Hit{hit(c, "a", "one"), hit(c, "b", "two"), hit(c, "a", "one")}, true))
	r.planned(c, plan.Ready)
	a := r.items(c)[0]
	a.Move(plan.Finished)
	must(t, c.Finish(ctx, []*plan.Item{a}))
	r.are(c, "1:a:done 2:b:ready")
	must(t, c.SaveHits(ctx, 2, []casefile.Hit{hit(c, "b", "two"), hit(c, "b", "edited"), hit(c, "a", "one")}, true))
	r.are(c, "1:a:found 2:b:ready 3:b:found")
}

func TestItemsSinceAMarkHaveEveryLaterWrite(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	c := r.create()
	must(t, c.SaveHits(ctx, 1, []casefile.Hit{hit(c, "a", "one"), hit(c, "b", "two")}, true))
	// A write that began before the mark and ends after it must count too.
	slow, err := r.file.Pool().Begin(ctx)
	must(t, err)
	_, err = slow.Exec(ctx, "UPDATE items SET seen = 2 WHERE case_id = $1 AND n = 2", c.ID)
	must(t, err)
	marked, err := r.file.Case(ctx, c.ID)
	must(t, errors.Join(err, slow.Commit(ctx)))
	must(t, c.SaveHits(ctx, 1, []casefile.Hit{hit(c, "c", "three")}, true))
	items, err := c.Items(ctx, casefile.Filter{Since: marked.Opened})
	if must(t, err); len(items) < 2 || items[len(items)-2].N != 2 || items[len(items)-1].N != 3 {
		t.Errorf("got %d items, want the second and the third", len(items))
	}
}

func TestItemsComeInOrderAcrossPages(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	c := r.create()
	var hits []casefile.Hit
	var odd []int
	for n := 1; n <= 4500; n++ {
		if hits = append(hits, hit(c, strconv.Itoa(n), "text")); n%2 == 1 {
			odd = append(odd, n)
		}
	}
	must(t, errors.Join(c.SaveHits(ctx, 1, hits, true), r.create().SaveHits(ctx, 1, hits[:5], true), r.create().SaveHits(ctx, 1, hits[:5], true)))
	for _, test := range []struct {
		filter      casefile.Filter
		count, last int
	}{
		{casefile.Filter{}, 4500, 4500}, {casefile.Filter{After: 500}, 4000, 4500}, {casefile.Filter{Limit: 2001}, 2001, 2001},
		{casefile.Filter{Active: true, After: 1}, 4499, 4500},
		{casefile.Filter{Numbers: odd}, 2250, 4499}, {casefile.Filter{Numbers: odd, After: 4200, Limit: 2}, 2, 4203},
	} {
		items, err := c.Items(ctx, test.filter)
		if must(t, err); len(items) != test.count || items[len(items)-1].N != test.last || !slices.IsSortedFunc(items, func(a, b *plan.Item) int { return a.N - b.N }) {
			t.Errorf("got %d items, want %d that end with %d", len(items), test.count, test.last)
		}
	}
}

func TestThePendingCountFollowsEveryMoveOfAnItem(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	c, other := r.create(), r.create()
	pending := func(c *casefile.Case, want int) {
		t.Helper()
		tally, err := c.Tally(ctx)
		if must(t, err); tally.Pending != want {
			t.Errorf("%d items are counted as waiting, want %d", tally.Pending, want)
		}
	}
	for _, c := range []*casefile.Case{c, other} {
		must(t, c.SaveHits(ctx, 1, []casefile.Hit{hit(c, "a", "one"), hit(c, "b", "two"), hit(c, "c", "three"), hit(c, "d", "four")}, true))
		r.planned(c, plan.Waiting)
	}
	// A transaction that has moved an item must not hold up another, and neither may be lost.
	slow, err := r.file.Pool().Begin(ctx)
	must(t, err)
	_, err = slow.Exec(ctx, "UPDATE items SET state = 'kept' WHERE case_id = $1 AND n = 1", c.ID)
	must(t, err)
	altered := r.items(c)[1]
	altered.Move(plan.Altered)
	must(t, c.Finish(ctx, []*plan.Item{altered}))
	pending(c, 3)
	must(t, slow.Commit(ctx))
	pending(c, 2)
	must(t, c.Reissue(ctx, []int{3}))
	pending(c, 1)
	must(t, c.Close(ctx, erasure.Status{Case: c.ID, State: erasure.Cancelled}, "entry"))
	pending(c, 0)
	pending(other, 4)
}

func TestALateAttemptCannotCarryOutWhatWaitsAgain(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	c := r.create()
	must(t, c.SaveHits(ctx, 1, []casefile.Hit{hit(c, "a", "one")}, true))
	r.planned(c, plan.Ready)
	stale := r.items(c)[0]
	r.planned(c, plan.Waiting)
	intended, err := c.Intend(ctx, []int{stale.N})
	if must(t, err); len(intended) > 0 {
		t.Error("a deletion was begun on an item that waits")
	}
	stale.Move(plan.Finished)
	must(t, c.Finish(ctx, []*plan.Item{stale}))
	r.are(c, "1:a:waiting")
}

func TestNothingIsStoredInTheClearAndClosingShredsOneCaseAlone(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	c, other := r.create(), r.create()
	for _, c := range []*casefile.Case{c, other} {
		must(t, c.SaveHits(ctx, 1, []casefile.Hit{hit(c, "key-of-hers", "I have lupus")}, true))
	}
	stored := r.dump()
	for _, word := range []string{"lupus", "Varnhagen", "u_1001", "key-of-hers"} {
		if !strings.Contains(stored, c.ID) || strings.Contains(stored, word) || strings.Contains(stored, fmt.Sprintf("%x", word)) {
			t.Errorf("%s is in the casefile, or the case is not", word)
		}
	}
	must(t, c.Close(ctx, erasure.Status{Case: c.ID, State: erasure.Erased}, "entry"))
	var sealed int
	must(t, r.conn.QueryRow(ctx, `SELECT (SELECT count(*) FROM items WHERE case_id = $1 AND (facts IS NOT NULL OR body IS NOT NULL))
		+ (SELECT count(*) FROM notes WHERE case_id = $1) + (SELECT count(wrapped_key) FROM cases WHERE id = $1)`, c.ID).Scan(&sealed))
	if sealed > 0 {
		t.Errorf("%d sealed values outlived the case", sealed)
	}
	if err := c.SaveHits(ctx, 2, []casefile.Hit{hit(c, "late", "I have lupus")}, true); !errors.Is(err, casefile.ErrNoKey) {
		t.Errorf("an attempt that outlived its case could write: %v", err)
	}
	r.are(other, "1:key-of-hers:found")
}
