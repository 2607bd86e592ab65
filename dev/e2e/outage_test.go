package e2e

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"unrecall/adapters"
	"unrecall/dev/sampleapp"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// behindBreakers returns the sample's config with one destination reached through breakers, and their switch.
func (s *sample) behindBreakers(destination string, trips *regexp.Regexp) (config string, broken func(bool)) {
	config = s.config
	var breakers []*breaker
	for _, address := range map[string][]string{
		"app": {s.app.Names.PostgresURL}, "vectors": {s.env["WEAVIATE_URL"], s.env["WEAVIATE_GRPC"]},
		"graph": {s.env["NEO4J_URL"]}, "cache": {s.app.Names.RedisURL},
	}[destination] {
		server := address
		if u, err := url.Parse(address); err == nil {
			server = u.Host
		}
		b := newBreaker(s.t, server)
		b.trips = trips
		breakers, config = append(breakers, b), strings.Replace(config, address, strings.Replace(address, server, b.address, 1), 1)
	}
	return config, func(broken bool) {
		for _, b := range breakers {
			b.set(broken)
		}
	}
}

// blames checks that a status names this destination, and no other, as failing.
func (r *rig) blames(status erasure.Status, destination string) {
	r.t.Helper()
	if len(status.Attention) == 0 || slices.ContainsFunc(status.Attention, func(a erasure.Attention) bool { return a.Destination != destination || a.Cause == "" }) {
		r.t.Errorf("want %s alone to need attention, got %+v", destination, status.Attention)
	}
}

func TestEachStoreFailsInTurn(t *testing.T) {
	t.Parallel()
	for _, destination := range []string{"app", "vectors", "graph", "cache"} {
		t.Run(destination, func(t *testing.T) {
			t.Parallel()
			s := newSample(t)
			config, broken := s.behindBreakers(destination, nil)
			s.configure(config + "limits: {attention_after: 100ms, approve_above: 1}\n")
			before := s.contents()

			// The store fails one case as it is about to delete, and two before they have searched.
			retried := s.erase(erasure.AwaitingApproval, "--id", "cus_93").Case
			broken(true)
			s.ok("approve", retried)
			cancelled := s.detach("--id", "cus_420")
			skipped := s.detach("--id", sampleapp.Acme, "--name", "Acme Corp", "--kind", "organization", "--mixed", "redact")
			for _, id := range []string{cancelled, retried, skipped} {
				s.blames(s.wait(erasure.NeedsAttention, id), destination)
			}
			s.starter("cancel", cancelled)
			s.wait(erasure.Cancelled, cancelled)
			now := s.contents()
			for name := range before {
				sameSet(t, name+", while a store was down", now[name], before[name]...)
			}

			s.ok("skip", skipped, destination)
			s.wait(erasure.AwaitingApproval, skipped)
			s.ok("approve", skipped)
			if status := s.wait(erasure.Incomplete, skipped); status.Why != destination+" is skipped" {
				t.Errorf("the case is incomplete because %s", status.Why)
			}
			s.temporalShows(skipped, "Failed")
			sameSet(t, "the skipped store", s.contents()[destination], before[destination]...)

			broken(false)
			s.ok("retry", retried)
			s.wait(erasure.Erased, retried)
			s.ok("retry", skipped)
			s.wait(erasure.AwaitingApproval, skipped)
			s.ok("approve", skipped)
			s.wait(erasure.Erased, skipped)
			s.forgot(before, "Acme", "Santos", "cus_42", "con_17", "cus_93")
			s.keepsNoCopy(skipped, "Acme", "cus_42")
		})
	}
}

func TestAFailingDeleteHoldsBackLaterLayersAndNotItsPeers(t *testing.T) {
	t.Parallel()
	p := newTables(t, `CREATE TABLE failing (id int PRIMARY KEY, owner text); INSERT INTO failing VALUES (1, 'ilsa'), (2, 'tobin');`)
	peer := newVectorClass(t, false)
	peer.add(1, "", "tobin", "Likes short answers.")
	his := peer.objects("")
	peer.add(1, "", "ilsa", "Prefers calls before noon.")
	var mended atomic.Bool
	p.meddle(withNoWait+appWith("{name: public.failing, layer: embedding, owner: [owner]}")+peer.destination(`url: "${WEAVIATE_URL}"`), &meddler{
		onDelete: func(collection string, keys []string, carryOn deleteKeys) ([]adapters.Result, error) {
			if collection == "public.failing" && !mended.Load() {
				return nil, adapters.Faultf(adapters.Failed, nil, "the disk is full")
			}
			return carryOn(keys)
		},
	})

	status := p.erase(erasure.NeedsAttention, forIlsa()...)
	p.blames(status, "app")
	eventually(t, "the peer's deletion", func() bool { return slices.Equal(peer.objects(""), his) })
	p.has("SELECT id FROM memories", "hers", "his")

	mended.Store(true) // with no signal: the slow retries go on by themselves
	eventually(t, "the later layer's deletion", func() bool { return len(p.column("SELECT id FROM memories")) == 1 })
	p.tallies(p.wait(erasure.Erased, status.Case), "app verified 2/2/0", "vectors verified 1/1/0")
	p.has("SELECT owner FROM failing", "tobin")
	p.remembers()
}

func TestADryRunThatSkipsAStoreIsIncomplete(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.configure(withNoWait + appWith("{name: public.misspelt}"))
	id := p.erase(erasure.NeedsAttention, forIlsa("--dry-run")...).Case
	p.refuses("no such destination", "skip", id, "elsewhere")
	p.ok("skip", id, "app")
	p.wait(erasure.Incomplete, id)
	p.remembers("hers|ilsa|Prefers calls before noon.")
}

func TestSkippingTheDirectoryDeletesNothingByNameAlone(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories VALUES ('whose', NULL, 'Sam Reyes rides a tandem.');")
	p.env["CRM_URL"], _ = testenv.Postgres(t, "CREATE TABLE people (id text PRIMARY KEY)")
	p.configure(withNoWait + "directory: {destination: crm, query: SELECT * FROM not_there}\n" + appWith() +
		`  crm: {kind: postgres, url: "${CRM_URL}", collections: [{name: public.people}]}`)
	id := p.erase(erasure.NeedsAttention, "--name", "Sam Reyes").Case
	p.ok("skip", id, "crm")
	p.wait(erasure.Incomplete, id)
	p.has("SELECT id FROM memories", "hers", "his", "whose")
}

func TestAStoreThatWasSkippedCannotBeDroppedFromTheCase(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.configure(withNoWait + appWith() + `  archive: {kind: postgres, url: "${APP_URL}", collections: [{name: public.misspelt}]}`)
	id := p.erase(erasure.NeedsAttention, forIlsa()...).Case
	p.ok("skip", id, "archive")
	p.wait(erasure.Incomplete, id)
	p.remembers()

	p.configure(withNoWait + appWith())
	p.ok("retry", id)
	p.blames(p.wait(erasure.NeedsAttention, id), "archive")
	p.starter("cancel", id)
}

func TestADestinationAddedDuringReviewIsVerifiedToo(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	p.remember("shared", "tobin", bothMet)
	added := newVectorClass(t, false)
	added.add(1, "", "tobin", "Likes short answers.")
	his := added.objects("")
	added.add(1, "", "ilsa", "Prefers calls before noon.")
	p.configure(appWith())
	id := p.erase(erasure.AwaitingReview, forIlsa()...).Case

	p.configure(appWith() + added.destination(`url: "${WEAVIATE_URL}"`))
	p.review(id, "delete", "--all", "mixed")
	p.tallies(p.wait(erasure.Erased, id), "app verified 2/2/0", "vectors verified 1/1/0")
	sameSet(t, "vectors", added.objects(""), his...)
	p.remembers()
}
