package match_test

import (
	"fmt"
	"testing"

	"unrecall/internal/text/match"
)

// The values are the size of a usual memory, since the cost of a call counts too.
var unrelated = map[string]string{
	"prose": "The customer asked whether invoices can go out on Mondays instead. Support confirmed the change, and " +
		"will follow up in March about the new billing address and a discount for volume orders in Lisbon.",
	"json": `{"role":"assistant","created_at":"2026-03-04T10:11:12Z","tags":["billing","follow-up"],"score":0.8731,` +
		`"text":"Invoices go out on Mondays.\nSupport will confirm the new billing address.","tokens":412}`,
	"uuid": "3f2a8c1e-5b7d-4e09-9a61-0c2d4e6f8a1b",
	"hash": "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
}

func directory(n int) []match.Party {
	others := make([]match.Party, n)
	for i := range others {
		others[i] = match.Party{ID: fmt.Sprintf("cus_%d", i+100), Name: fmt.Sprintf("Given%d Family%d", i, i), Emails: []string{fmt.Sprintf("c%d@mail.example", i)}}
	}
	return others
}

func BenchmarkScreen(b *testing.B) {
	for _, entries := range []int{0, 10_000} {
		m := match.New(ilsa, directory(entries))
		for _, kind := range []string{"prose", "json", "uuid", "hash"} {
			value := []byte(unrelated[kind])
			b.Run(fmt.Sprintf("%s/directory=%d", kind, entries), func(b *testing.B) {
				b.SetBytes(int64(len(value)))
				b.ReportAllocs()
				for b.Loop() {
					if hit, unreadable := m.Screen(value); hit || unreadable {
						b.Fatal(hit, unreadable)
					}
				}
			})
		}
	}
}

func BenchmarkRead(b *testing.B) {
	m, value := match.New(ilsa, directory(10_000)), []byte("Ilsa Varnhagen wrote. "+unrelated["prose"])
	for b.Loop() {
		m.Read(value)
	}
}

func TestMissesDoNotAllocate(t *testing.T) {
	m := match.New(ilsa, directory(100))
	for kind, text := range unrelated {
		value := []byte(text)
		allocations := testing.AllocsPerRun(200, func() {
			if hit, unreadable := m.Screen(value); hit || unreadable || m.Owns(text) || m.Owns("ilsa2") {
				t.Fatalf("%s: hit %v, unreadable %v", kind, hit, unreadable)
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", kind, allocations)
		}
	}
}

func BenchmarkCandidates(b *testing.B) {
	value, n := []byte(unrelated["prose"]), 0
	c := match.Candidates{Visit: func(_, _ []byte) { n++ }}
	for b.Loop() {
		c.In(value)
	}
	b.ReportMetric(float64(n)/float64(b.N), "candidates/op")
}
