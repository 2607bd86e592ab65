package e2e

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"unrecall/internal/erasure"
)

func TestAHugeNodeGoesWithExactCountsThoughTheWorkerIsKilled(t *testing.T) {
	t.Parallel()
	const edges = 50_000
	r, g := newRig(t), newGraphSpace(t, "#Company", "#Topic")
	g.cypher(fmt.Sprintf(`CREATE (c:#Company {name: 'Varnhagen Freight'}), (o:#Company {name: 'Okwuosa Mills'})
		WITH c, o UNWIND range(1, 100) AS n CREATE (t:#Topic {n: n})<-[:#KNOWS]-(o)
		WITH c, t UNWIND range(1, %d) AS i CREATE (c)-[:#KNOWS]->(t)`, edges/100))
	r.configure("limits: {approve_above: 100000}\ndestinations:\n" +
		g.destination(`collections: [{name: "#KNOWS", layer: edge}, {name: "#Company", shared: true}, {name: "#Topic", shared: true}]`))
	hers := func() int {
		n, err := strconv.Atoi(g.cypher("MATCH (c:#Company {name: 'Varnhagen Freight'}) RETURN COUNT { (c)--() }")[0])
		must(t, err)
		return n
	}

	id := r.erase(erasure.AwaitingApproval, "--name", "Varnhagen Freight", "--kind", "organization").Case
	r.ok("approve", id)
	eventually(t, "the first edges go", func() bool { return hers() < edges })
	r.killWorker()
	if hers() == 0 {
		t.Fatal("the edges did not go in batches")
	}
	r.startWorker()

	r.tallies(r.wait(erasure.Erased, id), "graph verified 50001/50001/0")
	sameSet(t, "companies", g.cypher("MATCH (c:#Company) RETURN c.name, COUNT { (c)-->(:#Topic) }"), "Okwuosa Mills 100")
}

func TestALongReviewOutlivesTheWorkerAndTheCache(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.remember("shared", "tobin", bothMet)
	cache := p.ownRedis()
	p.configure(appWith() + cacheOn(cache, `{name: "*", layer: cache, flush: true}`))
	received := time.Now().UTC().AddDate(0, 0, -25).Truncate(time.Second)
	waiting := p.erase(erasure.AwaitingReview, forIlsa("--trigger", "ccpa", "--received-at", received.Format(time.RFC3339))...)

	p.killWorker()
	must(t, cache.FlushAll(t.Context()).Err())
	item := p.waitingAre(waiting.Case, "shared mixed")["shared"]
	review := erasure.Review{Reviewer: "lead", Decision: erasure.Redact, Items: []string{item.ID}}
	must(t, p.dialTemporal().SignalWorkflow(t.Context(), waiting.Case, "", erasure.SignalReview, review))
	p.startWorker()

	done := p.wait(erasure.Erased, waiting.Case)
	p.remembers("shared|tobin|" + bothMetRedacted)
	if due := received.AddDate(0, 0, 45); !waiting.DueAt.Equal(due) || !done.DueAt.Equal(due) || waiting.Overdue {
		t.Errorf("due at %v and then %v, want %v", waiting.DueAt, done.DueAt, due)
	}
}
