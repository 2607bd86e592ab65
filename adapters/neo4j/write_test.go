package neo4j

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	bolt "github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"unrecall/adapters"
)

func outcomes(t *testing.T, s *Store, collection string, guard adapters.Guard, keys ...string) map[adapters.Outcome]int {
	t.Helper()
	results, err := s.Delete(t.Context(), collection, keys, guard)
	must(t, err)
	counts := map[adapters.Outcome]int{}
	for _, result := range results {
		counts[result.Outcome]++
	}
	return counts
}

func set(name, value string) adapters.Change {
	return adapters.Change{Set: []adapters.Field{{Name: name, Value: []byte(value)}}}
}

func TestHugeNodeLosesItsEdgesInBatches(t *testing.T) {
	const edges = 50_000
	g := newGraph(t)
	hub := g.keys(`CREATE (hub:# {name: 'Acme'}), (:#)-[:#KEPT]->(:#) WITH hub UNWIND range(1, 50) AS i CREATE (n:#)
		WITH hub, n UNWIND range(1, 1000) AS j CREATE (hub)-[:#T]->(n) RETURN DISTINCT [hub]`, nil)[0]
	s := g.open(nil, "#", "[#T]")
	equal(t, "while it has edges", outcomes(t, s, g.name, accept, hub), map[adapters.Outcome]int{adapters.Refused: 1})

	ranges, err := s.Split(t.Context(), g.own("#T"), 3)
	must(t, err)
	equal(t, "ranges", len(ranges), 3)
	g.run("MATCH (hub:# {name: 'Acme'}) CREATE (hub)-[:#T]->(hub)", nil)
	var keys []string
	for _, r := range ranges {
		keys = slices.AppendSeq(keys, maps.Keys(scan(t, s, g.own("#T"), adapters.Scan{Range: r})))
	}
	equal(t, "edges found", len(keys), edges+1)

	// The worker dies in the third batch. The first two stay deleted, and the third is whole.
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	asked := 0
	_, err = s.Delete(ctx, g.own("#T"), keys, func(*adapters.Record) bool {
		if asked++; asked > 2*batchSize {
			kill()
		}
		return true
	})
	if err == nil {
		t.Fatal("a cancelled delete succeeded")
	}
	equal(t, "the retry", outcomes(t, s, g.own("#T"), accept, keys...), map[adapters.Outcome]int{adapters.Absent: 2 * batchSize, adapters.Done: edges + 1 - 2*batchSize})
	equal(t, "once it has none", outcomes(t, s, g.name, accept, hub, hub), map[adapters.Outcome]int{adapters.Done: 1, adapters.Absent: 1})
	equal(t, "what is left", g.one("RETURN [COUNT { (:#) }, COUNT { (:#)-->() }]"), []any{int64(52), int64(1)})
}

// A reused id is the same, to the adapter, as a record whose labels and properties were all replaced.
func TestReusedIDIsNotTheRecord(t *testing.T) {
	g := newGraph(t)
	keys := g.keys("CREATE (a:#:#A {name: 'Ilsa'}), (b:#:#A {name: 'Ilsa'}) RETURN [a, b]", nil)
	g.run("MATCH (n:#) SET n.name = 'Tobin' WITH n WHERE elementId(n) = $key REMOVE n:#A", params{"key": keys[1]})
	s := g.open(nil, "#A")
	hers := func(r *adapters.Record) bool { return string(r.Field("name").Value) == "Ilsa" }
	equal(t, "someone else's", outcomes(t, s, g.own("#A"), hers, keys[0]), map[adapters.Outcome]int{adapters.Changed: 1})
	equal(t, "in another collection", outcomes(t, s, g.own("#A"), accept, keys[1]), map[adapters.Outcome]int{adapters.Absent: 1})
	result, err := s.Rewrite(t.Context(), g.own("#A"), keys[1], accept, set("name", "x"))
	must(t, err)
	equal(t, "rewrite", result.Outcome, adapters.Absent)
	equal(t, "names", g.one("MATCH (n:#) RETURN collect(n.name)"), []any{"Tobin", "Tobin"})
}

func TestGuardRunsUnderTheLock(t *testing.T) {
	g := newGraph(t)
	keys := g.keys("CREATE (a:# {text: 'Ilsa'})-[r:#T {text: 'Ilsa'}]->(:#) RETURN [a, r]", nil)
	s := g.open(nil, "#", "[#T]")
	for i, c := range s.collections {
		o := options(t)
		o.Collections = []adapters.Collection{c.Collection}
		rival, asked := open(t, o), 0
		guard := func(*adapters.Record) bool {
			asked++
			result, err := rival.Rewrite(t.Context(), c.Name, keys[i], func(*adapters.Record) bool {
				t.Error("two guards ran at once on " + c.Name)
				return false
			}, set("text", "Tobin"))
			must(t, err)
			equal(t, "the rival", result.Outcome, adapters.Busy)
			return false
		}
		outcomes(t, s, c.Name, guard, keys[i])
		_, err := s.Rewrite(t.Context(), c.Name, keys[i], guard, set("text", "x"))
		must(t, err)
		equal(t, "guards asked", asked, 2)
	}
	equal(t, "properties", g.one("MATCH (a:#)-[r]->() RETURN [properties(a), properties(r)]"), []any{params{"text": "Ilsa"}, params{"text": "Ilsa"}})
}

func TestDeleteSeesAWriteThatHeldTheLock(t *testing.T) {
	g := newGraph(t)
	keys := g.keys("CREATE (a:# {name: 'Ilsa'}), (b:# {name: 'Ilsa'}) RETURN [a, b]", nil)
	session := g.driver.NewSession(t.Context(), bolt.SessionConfig{})
	defer func() { must(t, session.Close(t.Context())) }()
	tx, err := session.BeginTransaction(t.Context(), bolt.WithTxMetadata(params{"test": g.name}))
	must(t, err)
	rows, err := tx.Run(t.Context(), g.own("MATCH (n:#) SET n.name = 'Tobin' WITH n WHERE elementId(n) = $key DELETE n"), params{"key": keys[1]})
	must(t, err)
	_, err = rows.Consume(t.Context())
	must(t, err)

	s, done := g.open(nil, "#"), make(chan []adapters.Result, 1)
	go func() {
		results, err := s.Delete(t.Context(), g.name, keys, func(r *adapters.Record) bool { return string(r.Field("name").Value) == "Ilsa" })
		if err != nil {
			t.Error(err)
		}
		done <- results
	}()
	for blocked := false; !blocked && len(done) == 0; {
		blocked = len(g.run("SHOW TRANSACTIONS YIELD status, parameters WHERE status STARTS WITH 'Blocked' AND parameters.name = '#'", nil)) > 0
	}
	must(t, tx.Commit(t.Context()))
	equal(t, "results", <-done, []adapters.Result{{Outcome: adapters.Changed}, {Outcome: adapters.Absent}})
	equal(t, "names", g.one("MATCH (n:#) RETURN collect(n.name)"), []any{"Tobin"})
}

func TestRewriteKeepsTypes(t *testing.T) {
	g := newGraph(t)
	key := g.keys("CREATE (x:# {list: ['a', 'b'], ids: [1, 2], fs: [1.5], n: 1, f: 1.5, yes: true, json: '[1]', bytes: $b, day: date('2020-01-02'), v: [0.5, 0.5]}) RETURN [x]", params{"b": []byte{1}})[0]
	s := g.open(nil, "#")
	var change adapters.Change
	for name, value := range map[string]string{"list": `["b"]`, "ids": "[9007199254740993]", "fs": "[2]", "n": "2", "f": "2", "yes": "false", "json": "[2]", "bytes": "x", "day": "2020-01-02"} {
		change.Set = append(change.Set, set(name, value).Set...)
	}
	result, err := s.Rewrite(t.Context(), g.name, key, accept, change)
	must(t, err)
	equal(t, "result", result, adapters.Result{Outcome: adapters.Done})

	for name, bad := range map[string]adapters.Change{
		"text in a list":   set("list", "Ilsa"),
		"text in a number": set("n", "Ilsa"),
		"labels":           set(adapters.FieldLabels, `["Ilsa"]`),
		"labels cleared":   {Clear: []string{adapters.FieldLabels}},
		"vector length":    {Vectors: []adapters.Vector{{Name: "v", Values: []float32{1}}}},
	} {
		bad.Set = append(set("json", "partly").Set, bad.Set...)
		result, err := s.Rewrite(t.Context(), g.name, key, accept, bad)
		if err != nil || result.Outcome != adapters.Refused || result.Reason == "" || strings.Contains(result.Reason, "Ilsa") {
			t.Errorf("%s: got %+v, %v", name, result, err)
		}
	}
	equal(t, "properties", g.one("MATCH (x:#) RETURN x{.*, day: x.day = date('2020-01-02')}"), params{
		"list": []any{"b"}, "ids": []any{int64(9007199254740993)}, "fs": []any{2.0}, "n": int64(2), "f": 2.0,
		"yes": false, "json": "[2]", "bytes": []byte("x"), "day": true, "v": []any{0.5, 0.5},
	})
}

func TestConstraintIsForeseenAndRefused(t *testing.T) {
	g := newGraph(t)
	g.run("CREATE CONSTRAINT # FOR (n:#) REQUIRE n.name IS UNIQUE", nil)
	t.Cleanup(func() { g.run("DROP CONSTRAINT #", nil) })
	key := g.keys("CREATE (a:# {name: 'Ilsa'}), (:# {name: 'Tobin'}) RETURN [a]", nil)[0]
	s := g.open(nil, "#")
	findings, err := s.Examine(t.Context())
	if err != nil || len(findings) != 1 || findings[0].Blocks || !strings.Contains(findings[0].Problem, "constraint "+g.name) {
		t.Errorf("Examine gave %+v, %v", findings, err)
	}
	result, err := s.Rewrite(t.Context(), g.name, key, accept, set("name", "Tobin"))
	if err != nil || result.Outcome != adapters.Refused || strings.Contains(result.Reason, "Tobin") {
		t.Errorf("Rewrite gave %+v, %v", result, err)
	}
	equal(t, "names", g.one("MATCH (n:#) WITH n ORDER BY n.name RETURN collect(n.name)"), []any{"Ilsa", "Tobin"})
}

// The Community edition cannot store a VECTOR, so this is what a server that can sends in its place.
func TestARecordWithANativeVectorIsNotRewritten(t *testing.T) {
	e := element{properties: params{"text": "Ilsa", "embedding": map[string]any{"originalType": "VECTOR(3, FLOAT32)", "reason": "UNKNOWN_TYPE"}}}
	record := new(builder).build(e)
	equal(t, "vectors", record.Vectors, []adapters.Vector{{Name: "embedding"}})
	if _, refusal := newProperties(e, record, set("text", "")); !strings.Contains(refusal, "VECTOR") {
		t.Errorf("the refusal is %q", refusal)
	}
}
