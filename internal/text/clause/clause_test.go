package clause_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"unrecall/dev/testenv/clock"
	"unrecall/internal/text/clause"
	"unrecall/internal/text/match"
)

var ilsa = match.New(match.Party{ID: "u_1001", Name: "Ilsa Varnhagen"}, []match.Party{{Name: "Tobin Marsh"}})

var divided = []string{
	"Tobin rows, and |Ilsa keeps bees", "Tobin and Ilsa met in March", "I am glad you and your wife had fun", "Tobin said Ilsa and Lene Roth left",
	"Tobin praised Ilsa for her honey and |mentioned his kayak, |which is red", "Tobin has hopes and plans for May", "My sister and I went rowing",
	"Tobin (who rows, and I swim) left", "Tobin said |that Ilsa swims", "Io suono il piano e |Ilsa ha l'asma", "Tobin rudert, |weil Ilsa schwimmt",
	"Compré un kayak pero |Ilsa tiene asma", "Tobinはカヤックを買ったけど、|Ilsaは泳いだ", "我买了皮划艇，|Ilsa有哮喘",
}

func TestClausesAreDivided(t *testing.T) {
	for _, want := range divided {
		text := strings.ReplaceAll(want, "|", "")
		got := text
		for _, c := range slices.Backward(clause.Read(ilsa, text, clause.Context{}).Sentences[0].Clauses[1:]) {
			got = got[:c.Start] + "|" + got[c.Start:]
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// checkCuts takes out any choice of clauses, and expects cuts that lie in order within their sentence.
func checkCuts(t *testing.T, text string, choice uint64) {
	t.Helper()
	read := clause.Read(ilsa, text, clause.Context{})
	read.MarkOwn()
	read.MarkSubject()
	read.Quotes()
	for _, s := range read.Sentences {
		for k := range s.Clauses {
			s.Clauses[k].Gone = choice>>(k%64)&1 == 1
		}
	}
	for i, cuts := range read.Cuts() {
		at := read.Sentences[i].Start
		for _, c := range cuts {
			if c.Start < at || c.End < c.Start || c.End > len(text) {
				t.Fatalf("%q without %b: the cut %v is out of order", text, choice, c)
			}
			at = c.End
		}
	}
}

func TestCuts(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	words := strings.Fields(strings.ReplaceAll(strings.Join(divided, " "), "|", "") + ` she he her him I you your that told Hi Ilsa's - ; . ? "a" wrote: >`)
	for range 20_000 {
		text := ""
		for range 1 + random.IntN(14) {
			text += words[random.IntN(len(words))] + []string{" ", " ", " ", " ", " ", ", ", "\n"}[random.IntN(7)]
		}
		checkCuts(t, text, random.Uint64())
	}
}

func FuzzCuts(f *testing.F) {
	f.Add(strings.ReplaceAll(strings.Join(divided, ". "), "|", "")+"\nIlsa wrote:\n> Hi, Tobin!<blockquote>She left</blockquote>", uint64(5))
	f.Fuzz(checkCuts)
}

// TestLongTexts guards against work that grows with the square of the length.
func TestLongTexts(t *testing.T) {
	for _, unit := range []string{"Ilsa ", "Ilsa, ", "Tobin met Ilsa and ", "and told her ", "Ilsa wrote:\n", "Ilsa\n\n", "> Ilsa\n", "you ", "[quote]", "Hi Ilsa, I row; "} {
		start := clock.Processor()
		checkCuts(t, "Hi Ilsa, "+strings.Repeat(unit, 200_000/len(unit)), 0x5555555555555555)
		if took := clock.Processor() - start; took > 5*time.Second {
			t.Errorf("%q: took %v", unit, took)
		}
	}
}
