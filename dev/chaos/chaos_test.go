package main

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"unrecall/activities"
	"unrecall/adapters"
	"unrecall/dev/chaos/truth"
	"unrecall/dev/testenv"
	"unrecall/internal/engine"
	"unrecall/internal/stores"
	"unrecall/workflows"
)

var must = testenv.Must

// openRound uses the shared servers, which a round never restarts.
func openRound(t *testing.T, first, seeds int, worker string) (context.Context, *round) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	t.Cleanup(cancel)
	r, dir := newRound(&servers{env: testenv.All(t)}, newReport(), first, seeds), t.TempDir()
	t.Cleanup(func() { must(t, r.close()) })
	must(t, r.open(ctx, dir, worker))
	return ctx, r
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	t.Parallel()
	worker, err := buildWorker(t.Context(), t.TempDir())
	must(t, err)
	ctx, r := openRound(t, 0, 6, worker)
	must(t, r.workers.start())
	must(t, r.play(ctx))
	summary := r.report.markdown()
	if len(r.report.violations) > 0 || r.report.states["erased"] != 7 {
		t.Errorf("want seven cases erased, and no violation:\n%s", summary)
	}
	for _, fault := range []string{"worker killed", "reply lost", "| memory", "overlapping case", "unreachable: casefile", "unreachable: postgres"} {
		if !strings.Contains(summary, fault) {
			t.Errorf("%q never struck:\n%s", fault, summary)
		}
	}
}

// hiding passes over the records that hold a word, and says that its scan was complete.
type hiding struct {
	adapters.Store
	word string
}

func (h hiding) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	visit := scan.Visit
	scan.Visit = func(r *adapters.Record) error {
		if slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return bytes.Contains(f.Value, []byte(h.word)) }) {
			return nil
		}
		return visit(r)
	}
	return h.Store.Scan(ctx, collection, scan)
}

// overDeleting takes one more record with every delete.
type overDeleting struct {
	adapters.Store
	key string
}

func (o overDeleting) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	if _, err := o.Store.Delete(ctx, collection, []string{o.key}, func(*adapters.Record) bool { return true }); err != nil {
		return nil, err
	}
	return o.Store.Delete(ctx, collection, keys, guard)
}

// modest deletes, and says that the records had gone already.
type modest struct{ adapters.Store }

func (m modest) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	results, err := m.Store.Delete(ctx, collection, keys, guard)
	return slices.Repeat([]adapters.Result{{Outcome: adapters.Absent}}, len(results)), err
}

type brokenStores struct {
	engine.Stores
	broken map[string]adapters.Store
}

func (b brokenStores) Get(destination string) adapters.Store {
	if store := b.broken[destination]; store != nil {
		return store
	}
	return b.Stores.Get(destination)
}

// Unrecall itself sees nothing wrong with these three adapters, and reports the subject erased.
func TestCheckerCatchesBrokenAdapters(t *testing.T) {
	t.Parallel()
	ctx, r := openRound(t, 0, 1, "")
	s := r.scenarios[0]
	s.faults = nil
	find := func(kind truth.Kind, holds func(*truth.Record) bool) *truth.Record {
		return s.records[slices.IndexFunc(s.records, func(r *truth.Record) bool { return r.Kind == kind && holds(r) })]
	}
	hidden := find(truth.Object, func(r *truth.Record) bool { return r.Text() == "Short answers are best." })
	victim := find(truth.CacheEntry, func(r *truth.Record) bool { return r.Owner == s.other.id })

	cfg := r.service.Config
	set, err := stores.Open(cfg)
	must(t, err)
	defer set.Close()
	w := workflows.NewWorker(&activities.Activities{
		Config: cfg, Casefile: r.service.Casefile, Log: r.service.Log, Temporal: r.service.Temporal, Embedder: stores.Embedder(cfg),
		Stores: brokenStores{set, map[string]adapters.Store{
			"vectors": hiding{set.Get("vectors"), hidden.Text()},
			"cache":   overDeleting{set.Get("cache"), r.direct["APP"] + ":recall:" + victim.ID},
			"graph":   modest{set.Get("graph")},
		}},
	})
	must(t, w.Start())
	defer w.Stop()
	must(t, r.play(ctx))

	want := [][2]string{
		{truth.FalseErased, hidden.String()}, {truth.Bystander, victim.String()}, {truth.WrongCount, "cache: "}, {truth.WrongCount, "graph: "},
	}
	for _, w := range want {
		if !slices.ContainsFunc(r.report.broke(w[0]), func(v violation) bool { return strings.Contains(v.Detail, w[1]) }) {
			t.Errorf("the checker missed %s, of %s", w[0], w[1])
		}
	}
	if r.report.states["erased"] != 1 || t.Failed() {
		t.Fatalf("want one case erased, and those violations:\n%s", r.report.markdown())
	}

	log, err := truth.ReadLog(ctx, r.direct["CASEFILE_URL"])
	must(t, err)
	key, edited := string(r.service.Log.Keys()[0]), slices.Clone(log)
	edited[0].Receipt = bytes.Replace(edited[0].Receipt, []byte(`"chaos"`), []byte(`"other"`), 1)
	if broken := log.Check(key, s.cases); len(broken) > 0 {
		t.Errorf("the log is sound, and the checker says %v", broken)
	}
	for name, log := range map[string]truth.Log{"edited": edited, "emptied": nil, "doubled": slices.Concat(log, log)} {
		if len(log.Check(key, s.cases)) == 0 {
			t.Errorf("the checker passed a log that was %s", name)
		}
	}
}
