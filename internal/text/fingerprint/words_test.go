package fingerprint

import (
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
