package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
)

type facts = plan.Facts

var (
	sole      = facts{Owned: true}
	mixed     = facts{Certain: true, OtherOwner: true}
	uncertain = facts{Forms: []string{"ilsa"}}
)

// manifest builds items in one destination, whose collections are named after their layers.
type manifest struct {
	items []*plan.Item
	rules plan.Rules
}

func (m *manifest) add(layer config.Layer, f facts, sources ...*plan.Item) *plan.Item {
	n := len(m.items) + 1
	f.Key = fmt.Sprint("key", n)
	f.Links = map[datamap.Link][]string{"db/embedding": {f.Key}, "db/edge": {f.Key}, "db/cache": {f.Key}}
	for _, source := range sources {
		f.Sources = append(f.Sources, source.Facts.Key)
	}
	pass := max(m.rules.Pass, 1)
	it := &plan.Item{
		N: n, Destination: "db", Collection: string(layer), Layer: layer, Ref: keyring.Digest{byte(n), byte(n >> 8)}, Version: keyring.Digest{1},
		Pass: pass, Seen: pass, Facts: f, Verdict: plan.Verdict{State: plan.Found},
	}
	m.items = append(m.items, it)
	return it
}

func (m *manifest) edge(f facts, ends ...*plan.Item) *plan.Item {
	for _, end := range ends {
		f.Ends = append(f.Ends, end.Facts.Key)
	}
	return m.add(config.Edge, f)
}

// expect plans the manifest, and compares each item's state and action.
func (m *manifest) expect(t *testing.T, want string) {
	t.Helper()
	m.rules.Pass = max(m.rules.Pass, 1)
	m.rules.Round++
	plan.Settle(m.items, m.rules)
	var got []string
	for _, it := range m.items {
		got = append(got, strings.TrimSpace(string(it.State)+" "+string(it.Action)))
	}
	if strings.Join(got, ", ") != want {
		t.Fatalf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func TestClasses(t *testing.T) {
	for name, c := range map[string]struct {
		layer config.Layer
		facts facts
		want  erasure.Class
	}{
		"owned alone":                      {config.Content, facts{Owned: true, General: true}, erasure.Sole},
		"owned, and names another party":   {config.Content, facts{Owned: true, Others: []string{"Beta Inc"}}, erasure.Mixed},
		"owned together":                   {config.Content, facts{Owned: true, OtherOwner: true}, erasure.Mixed},
		"unowned, all about the subject":   {config.Content, facts{Certain: true}, erasure.Sole},
		"unowned, with general knowledge":  {config.Content, facts{Certain: true, General: true}, erasure.Mixed},
		"someone else's":                   {config.Content, mixed, erasure.Mixed},
		"possible only":                    {config.Content, uncertain, erasure.Uncertain},
		"the subject's node":               {config.Node, facts{IsSubject: true, Others: []string{"Beta Inc"}}, erasure.Sole},
		"the subject's node in his graph":  {config.Node, facts{IsSubject: true, OtherOwner: true}, erasure.Mixed},
		"a node that only mentions":        {config.Node, facts{Certain: true}, erasure.Mixed},
		"a cache entry of another's":       {config.Cache, mixed, erasure.Sole},
		"a record that only a link led to": {config.Content, facts{}, ""},
	} {
		var m manifest
		it := m.add(c.layer, c.facts)
		if plan.Settle(m.items, plan.Rules{Pass: 1}); it.Class != c.want {
			t.Errorf("%s: got %q, want %q", name, it.Class, c.want)
		}
	}
}

func TestDerivedRecordsWaitAndThenAreRebuiltOrDeleted(t *testing.T) {
	for decision, want := range map[erasure.Decision]string{
		erasure.Redact: "ready redact, ready redact, ready redact, ready delete",
		erasure.Delete: "ready delete, ready delete, ready delete, ready delete",
		erasure.Keep:   "kept, kept, kept, kept",
		erasure.Hold:   "held, held, held, held",
	} {
		var m manifest
		row := m.add(config.Content, facts{Certain: true, OtherOwner: true, Texts: []uint64{7}})
		m.add(config.Embedding, facts{Certain: true, Main: 7}, row) // a copy
		m.add(config.Embedding, facts{EmbedsSource: true}, row)
		m.add(config.Embedding, facts{Main: 8}, row) // a paraphrase
		m.expect(t, "waiting, following, following, following")
		row.Decision = decision
		m.expect(t, want)
	}
}

func TestARecordWithSeveralSourcesGoesWithTheLast(t *testing.T) {
	var m manifest
	a, b := m.add(config.Content, sole), m.add(config.Content, sole)
	m.add(config.Embedding, facts{Main: 1}, a, b)
	m.add(config.Embedding, facts{Main: 1, Sources: []string{"his"}}, a)
	m.add(config.Embedding, facts{Sources: []string{"his"}}, a)
	m.expect(t, "ready delete, ready delete, ready delete, waiting, ready redact")
}

func TestWhatSomeoneElseOwnsIsNeverDeletedUnreviewed(t *testing.T) {
	var m manifest
	node := m.add(config.Node, facts{IsSubject: true})
	m.edge(facts{Others: []string{"Beta Inc"}}, node)
	m.edge(facts{OtherOwner: true}, node)
	m.add(config.Embedding, facts{OtherOwner: true}, m.add(config.Content, sole))
	m.expect(t, "ready delete, ready delete, waiting, ready delete, waiting")
}

func TestARewrittenNodeLosesOnlyTheSubjectsEdges(t *testing.T) {
	var m manifest
	subject, memory := m.add(config.Node, facts{IsSubject: true}), m.add(config.Node, mixed)
	m.edge(facts{}, memory, subject)
	other := m.edge(facts{Ends: []string{"beta"}}, memory)
	m.expect(t, "ready delete, waiting, ready delete, following")
	memory.Decision = erasure.Redact
	m.expect(t, "ready delete, ready redact, ready delete, spared")
	if other.Class != "" {
		t.Errorf("a spared edge counts as found, as %s", other.Class)
	}
}

func TestAReusedKeyLeadsNowhere(t *testing.T) {
	var m manifest
	node, row := m.add(config.Node, facts{IsSubject: true}), m.add(config.Content, sole)
	m.expect(t, "ready delete, ready delete")
	node.State, row.State, row.Reused, m.rules.Pass = plan.Done, plan.Done, true, 2
	m.edge(facts{}, node)
	m.add(config.Embedding, facts{}, row)
	m.expect(t, "done delete, done delete, spared, spared")
}

func TestAVectorIsRebuiltWhenItsSourceIsPlannedAnew(t *testing.T) {
	m := manifest{rules: plan.Rules{Mixed: erasure.Redact}}
	row := m.add(config.Content, mixed)
	vector := m.add(config.Embedding, facts{EmbedsSource: true}, row)
	m.expect(t, "ready redact, ready redact")
	vector.State, vector.Expected, row.State, m.rules.Pass = plan.Done, vector.Version, plan.Changed, 2
	edited := m.add(config.Content, mixed)
	edited.Ref, edited.Facts = row.Ref, row.Facts
	m.expect(t, "changed redact, ready redact, ready redact")
	vector.State, edited.State = plan.Done, plan.Done
	m.expect(t, "changed redact, done redact, done redact")
}

func TestAConversationGoesWhole(t *testing.T) {
	var m manifest
	m.add(config.Content, facts{Whole: "his", OtherOwner: true})
	mention := m.add(config.Content, facts{Whole: "his", Certain: true})
	m.add(config.Content, facts{Whole: "hers", Owned: true})
	m.add(config.Content, facts{Whole: "hers"})
	m.expect(t, "following, waiting, ready delete, ready delete")
	mention.Decision = erasure.Delete
	m.expect(t, "ready delete, ready delete, ready delete, ready delete")
}

func TestACommonFormCountsOnlyBesideACertainMatch(t *testing.T) {
	var m manifest
	for range 200 {
		m.add(config.Content, facts{Forms: []string{"maria"}, Scopes: []string{"elsewhere"}})
	}
	m.expect(t, strings.TrimSuffix(strings.Repeat("waiting, ", 200), ", "))
	m.add(config.Content, facts{Forms: []string{"maria"}, Scopes: []string{"thread"}})
	m.add(config.Content, facts{Certain: true, Scopes: []string{"thread"}})
	m.expect(t, strings.Repeat("waiting, ", 200)+"waiting, ready delete") // what has been shown to a reviewer stays
	for _, it := range m.items {
		it.Verdict = plan.Verdict{State: plan.Found}
	}
	m.expect(t, strings.Repeat("passed, ", 200)+"waiting, ready delete")
	m.rules.ReviewCommon = true
	m.expect(t, strings.Repeat("waiting, ", 200)+"waiting, ready delete")
}

func TestCaches(t *testing.T) {
	var m manifest
	row := m.add(config.Content, uncertain)
	m.add(config.Cache, facts{Keys: []int{row.N}})
	m.add(config.Cache, uncertain)
	m.add(config.Cache, facts{Flush: true})
	m.expect(t, "waiting, following, following, spared")
	row.Decision = erasure.Keep
	m.expect(t, "kept, spared, spared, spared")
	row.Decision = erasure.Redact
	m.expect(t, "ready redact, ready delete, ready delete, ready delete")
}

func TestAPolicyNeverDecidesWhatIsUncertainRefusedOrHeld(t *testing.T) {
	m := manifest{rules: plan.Rules{Mixed: erasure.Delete}}
	m.add(config.Content, mixed)
	m.add(config.Content, uncertain)
	m.add(config.Content, mixed).Refusal = "it cannot be rewritten"
	m.rules.Held = map[keyring.Digest]bool{m.add(config.Content, mixed).Ref: true, m.add(config.Content, sole).Ref: true}
	m.expect(t, "ready delete, waiting, waiting, held, held")
}

func TestARecheckRepeatsOldActionsAndReviewsTheRest(t *testing.T) {
	m := manifest{rules: plan.Rules{Cautious: true, Mixed: erasure.Delete}}
	m.add(config.Content, facts{Was: &plan.Trace{Class: erasure.Sole, Action: plan.Delete}})
	m.add(config.Content, facts{Certain: true, OtherOwner: true, Was: &plan.Trace{Class: erasure.Mixed, Action: plan.Redact}})
	m.add(config.Content, facts{Certain: true, Was: &plan.Trace{Class: erasure.Uncertain, Action: plan.Keep}})
	m.add(config.Content, sole)
	m.add(config.Content, mixed)
	m.add(config.Embedding, facts{Orphan: true})
	m.expect(t, "ready delete, ready redact, kept, waiting, waiting, waiting")
}

func TestAnOldDecisionDoesNotCoverAConversationThatHasGrown(t *testing.T) {
	kept, deleted := &plan.Trace{Class: erasure.Uncertain, Action: plan.Keep}, &plan.Trace{Class: erasure.Mixed, Action: plan.Delete}
	m := manifest{rules: plan.Rules{Cautious: true}}
	m.add(config.Content, facts{Whole: "now names her", Was: kept})
	m.add(config.Content, facts{Whole: "now names her", Certain: true})
	m.add(config.Content, facts{Whole: "went on", Was: deleted})
	m.add(config.Content, facts{Whole: "went on"})
	m.add(config.Content, facts{Whole: "as it was", Was: deleted})
	m.expect(t, "waiting, following, waiting, following, ready delete")
}

func TestLarge(t *testing.T) {
	var m manifest
	for range 501 {
		m.add(config.Content, sole)
	}
	plan.Settle(m.items, plan.Rules{Pass: 1})
	for _, c := range []struct {
		size, limit int
		large       bool
	}{{1002, 501, false}, {1002, 500, true}, {1001, 501, true}, {999, 501, false}} {
		var unreviewed plan.Unreviewed
		unreviewed.Add(m.items)
		if why := unreviewed.Large(map[string]int{"db/content": c.size}, c.limit); (why != "") != c.large {
			t.Errorf("%+v: %q", c, why)
		}
	}
}

// Whatever the links, cycles included, an item of someone else's is only changed on a decision,
// every certain match is dealt with or waits, and planning twice changes nothing.
func TestSettleOnAnyManifest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m manifest
		size := rapid.IntRange(1, 10).Draw(t, "size")
		keys := rapid.SliceOfN(rapid.Map(rapid.IntRange(1, size+1), func(n int) string { return fmt.Sprint("key", n) }), 0, 2)
		for range size {
			f := rapid.SampledFrom([]facts{sole, mixed, uncertain, {}, {Certain: true}, {OtherOwner: true}, {Main: 1}}).Draw(t, "facts")
			layer := rapid.SampledFrom([]config.Layer{config.Content, config.Embedding, config.Node, config.Edge}).Draw(t, "layer")
			if f.Sources = keys.Draw(t, "sources"); layer == config.Edge {
				f.Ends = keys.Draw(t, "ends")
			}
			m.add(layer, f)
		}
		plan.Settle(m.items, plan.Rules{Pass: 1, Round: 1})
		var first []plan.State
		for _, it := range m.items {
			first = append(first, it.State)
			if it.Facts.OtherOwner && it.Action == plan.Delete {
				t.Fatalf("m%d is someone else's, and is deleted unreviewed", it.N)
			}
			if (it.Facts.Certain || it.Facts.Owned) && !it.State.Open() {
				t.Fatalf("m%d matches, and is %s", it.N, it.State)
			}
			if it.State == plan.Following && m.items[it.Lead-1].State != plan.Waiting {
				t.Fatalf("m%d follows m%d, which does not wait", it.N, it.Lead)
			}
		}
		plan.Settle(m.items, plan.Rules{Pass: 1, Round: 2})
		if !slices.EqualFunc(m.items, first, func(it *plan.Item, s plan.State) bool { return it.State == s }) {
			t.Fatal("planning again changed the plan")
		}
	})
}
