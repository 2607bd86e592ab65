package fingerprint

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAWordIsTheSameHoweverItIsWrittenAndWhereverItStands(t *testing.T) {
	for _, same := range [][]string{
		{"cafe", "CAFÉ", "cafe\u0301", "ｃａｆｅ"}, {"strasse", "Straße"}, {"hydroxychloroquine", "Hydroxy\u00adchloroquine"},
		{"abcdefgh", "ABCDÉFGH"}, {"zusammengehorigk", "ZUSAMMENGEHÖRIGK"},
		{"ёлка", "ЕЛКА"}, {"한국", "\u1112\u1161\u11ab\u1100\u116e\u11a8"}, {"が", "か\u3099"}, {"4929 1234", "4929-1234", "49291234"}, {"ılık", "ILIK"},
	} {
		want := split(nil, nil, same[0])
		for _, text := range same {
			for i := range 2 * blockSize {
				after := []string{"", ".", " ", "—", "[@`{/:"}[i%5]
				if got := split(nil, nil, strings.Repeat("(", i)+text+after); len(got) != 1 || !slices.Equal(got, want) {
					t.Errorf("%q gives %x, and %q gives %x", text+after, got, same[0], want)
				}
			}
		}
	}
}

// With spans, split takes no short cut for Chinese. A soft hyphen before a word keeps it from the one for Russian.
func TestShortCutsGiveTheSameWords(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 2)), []rune("  жЁйоїΩςب中文静あ\u0301a7，")
	for range 5000 {
		text := make([]rune, random.IntN(60))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		slow := strings.NewReplacer(" 7", " 7", " ", " \u00ad", "，", "，\u00ad").Replace("\u00ad" + string(text))
		if got, want := split(nil, nil, string(text)), split(nil, new([]Span), slow); !slices.Equal(got, want) {
			t.Fatalf("%q: got %x, want %x", string(text), got, want)
		}
	}
}
