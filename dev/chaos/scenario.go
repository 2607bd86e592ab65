package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"unrecall/dev/chaos/truth"
	"unrecall/internal/erasure"
)

// scenario is all that one seed settles: the customers, their records, the cases and the faults.
// Only the timing is left to chance.
type scenario struct {
	seed   int
	random *rand.Rand
	// The bystander's id begins with the subject's. The other is a bystander too, unless a second case erases them.
	subject, other, bystander customer
	// decision is what mixed items get: by policy, or else from the reviewer.
	decision erasure.Decision
	byPolicy bool
	// byEmail is true if the request gives nothing but an address, which the directory lacks.
	byEmail bool
	faults  []fault
	ids     int

	mu      sync.Mutex // for what the faults add while the cases run
	records []*truth.Record
	cases   []*truth.Case
	broken  []truth.Violation
}

type customer struct{ id, name string }

func (c customer) surname() string { return strings.Fields(c.name)[1] }

var habits = []string{"pays late", "wants invoices in euros", "prefers calls before noon", "is moving to the annual plan", "asked for a refund"}

func (c customer) says(habit string) truth.Sentence {
	return truth.Sentence{Text: c.name + " " + habit + ".", About: c.id}
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func newScenario(seed int) *scenario {
	s := &scenario{seed: seed, random: rand.New(rand.NewPCG(uint64(seed), 0))}
	s.subject, s.bystander, s.other = s.customer("a"), s.customer("a0"), s.customer("c")
	s.decision = pick(s.random, erasure.Redact, erasure.Redact, erasure.Redact, erasure.Delete)
	s.byPolicy = s.random.IntN(2) == 0

	for _, c := range []customer{s.subject, s.other, s.bystander} {
		for _, kind := range []truth.Kind{truth.CustomerRow, truth.CustomerNode} {
			s.records = append(s.records, &truth.Record{Key: truth.Key{Kind: kind, ID: c.id}, Owner: c.id, GoesWith: []string{c.id}, Sentences: plain(c.name)})
		}
		s.records = append(s.records, s.memory(c, c.says(pick(s.random, habits...)))...)
	}
	for range s.random.IntN(3) {
		s.records = append(s.records, s.memory(s.subject, s.says("Renewal %d is due in spring.")...)...)
	}
	for range 1 + s.random.IntN(2) {
		s.records = append(s.records, s.memory(s.bystander, s.mixed()...)...)
	}

	// Only its link ties a paraphrase to the subject, and only its owner a vector whose row has gone.
	source := s.record(truth.Row, s.subject, s.subject.says("cancelled a visit"))
	paraphrase := s.record(truth.Object, s.subject, s.says("Visit %d was called off.")...)
	paraphrase.Owner, paraphrase.Source = "", source.ID
	orphan := s.record(truth.Object, s.subject, plain("Short answers are best.")...)
	orphan.Source = s.id()
	namesake := s.record(truth.Row, s.bystander, plain("A parcel for Mr "+s.subject.surname()+" came back.")...)
	namesake.Lookalike = true
	s.records = append(s.records, source, paraphrase, orphan, namesake, s.record(truth.Note, s.bystander, s.mixed()...))

	s.addThreads()
	for _, kind := range []truth.Kind{truth.Document, truth.Message} {
		s.records = append(s.records, s.record(kind, s.bystander, s.mixed()...))
		for _, c := range []customer{s.subject, s.other, s.bystander} {
			s.records = append(s.records, s.record(kind, c, c.says(pick(s.random, habits...))))
		}
	}
	s.byEmail = s.random.IntN(3) == 0
	s.planFaults()
	return s
}

// addThreads gives the subject and the bystander a thread that only greets the other, and a row that nothing but its key ties to it.
func (s *scenario) addThreads() {
	for _, c := range [][2]customer{{s.subject, s.bystander}, {s.bystander, s.customer("d")}} {
		thread := s.record(truth.Thread, c[0], plain("Thanks, "+c[1].name+"! I was diagnosed with lupus.")...)
		step := s.record(truth.Row, c[0], plain("Flares are common in thread "+thread.ID+".")...)
		step.Owner, step.Lookalike, thread.Lookalike = "", c[0] == s.bystander, c[0] == s.bystander
		s.records = append(s.records, thread, step)
	}
}

// customer invents a name that is long enough for no two in a round to be a typo apart.
func (s *scenario) customer(suffix string) customer {
	word := func() (w string) {
		for range 5 {
			w += string(pick(s.random, []rune("bdfgklmnprstvz")...)) + string(pick(s.random, []rune("aeiou")...))
		}
		return strings.ToUpper(w[:1]) + w[1:]
	}
	return customer{fmt.Sprintf("cus_%d%s", s.seed, suffix), word() + " " + word()}
}

func (s *scenario) id() string {
	s.ids++
	return fmt.Sprintf("%08x-0000-4000-8000-%012d", s.seed, s.ids)
}

func plain(text string) []truth.Sentence { return []truth.Sentence{{Text: text}} }

// says gives a sentence the seed's number. The seeds of a round share their stores, and one subject's sentence is no copy of another's.
func (s *scenario) says(format string) []truth.Sentence { return plain(fmt.Sprintf(format, s.seed)) }

// mixed is a text of the bystander's that tells of the subject and of the other.
func (s *scenario) mixed() []truth.Sentence {
	sentences := []truth.Sentence{s.bystander.says("renewed in March"), s.subject.says(pick(s.random, habits...)), s.other.says(pick(s.random, habits...))}
	if s.random.IntN(2) == 0 {
		rest := " and " + s.bystander.name + " share an office."
		sentences = append(sentences, truth.Sentence{Text: s.subject.name + rest, About: s.subject.id, Redacted: "[removed]" + rest})
	}
	return append(sentences, plain("Invoices go out on Mondays.")...)
}

// record makes a record, and labels it with whose erasure deletes it.
func (s *scenario) record(kind truth.Kind, owner customer, sentences ...truth.Sentence) *truth.Record {
	r := &truth.Record{Key: truth.Key{Kind: kind, ID: s.id()}, Owner: owner.id, Sentences: sentences, GoesWith: []string{owner.id}}
	if kind == truth.CacheEntry || s.decision == erasure.Delete {
		r.GoesWith = append(r.GoesWith, named(sentences)...)
	}
	return r
}

func named(sentences []truth.Sentence) (customers []string) {
	for _, s := range sentences {
		if s.About != "" && !slices.Contains(customers, s.About) {
			customers = append(customers, s.About)
		}
	}
	return customers
}

// memory is a row, its copies in Weaviate, Redis and Neo4j, and an edge to each customer that it names.
func (s *scenario) memory(owner customer, sentences ...truth.Sentence) []*truth.Record {
	row := s.record(truth.Row, owner, sentences...)
	records := []*truth.Record{row}
	for _, kind := range []truth.Kind{truth.Object, truth.CacheEntry, truth.Node} {
		derived := s.record(kind, owner, sentences...)
		derived.Source, records = row.ID, append(records, derived)
	}
	node := records[len(records)-1]
	for _, id := range named(sentences) {
		records = append(records, &truth.Record{
			Key: truth.Key{Kind: truth.Edge, ID: s.id()}, Source: node.ID, Owner: id, GoesWith: append([]string{id}, node.GoesWith...),
		})
	}
	return records
}

// note changes what is known while the cases run.
func (s *scenario) note(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *scenario) violate(promise, format string, args ...any) {
	s.note(func() {
		s.broken = append(s.broken, truth.Violation{Promise: promise, Detail: fmt.Sprintf(format, args...)})
	})
}

// names reports whether any of the customers is named in the bytes.
func (s *scenario) names(data []byte) bool {
	return slices.ContainsFunc([]customer{s.subject, s.other, s.bystander}, func(c customer) bool {
		return strings.Contains(string(data), c.surname()) || strings.Contains(string(data), c.id)
	})
}
