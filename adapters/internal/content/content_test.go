package content

import (
	"slices"
	"strings"
	"testing"

	"unrecall/dev/testenv"
)

func TestPartsCutNoNameAndNoWord(t *testing.T) {
	const name = "Ilsa\nVarnhagen"
	filler := strings.Repeat("cus_421 ", 3*partSize/8)
	for at := partSize - len(name) - 1; at <= partSize+1; at++ {
		text, found := filler[:at-at%8]+strings.Repeat(" ", at%8)+name+" "+filler, false
		whole := divide(strings.NewReader(text), int64(len(text)), func(part []byte) bool {
			found = found || strings.Contains(string(part), name)
			if len(part) > partSize || !slices.Contains([]byte(" \n"), part[len(part)-1]) || !strings.HasPrefix(string(part[:8]), "cus_421 ") {
				t.Fatalf("a part of %d bytes runs from %q to %q", len(part), part[:8], part[len(part)-8:])
			}
			return true
		})
		testenv.Equal(t, "found and whole", []bool{found, whole}, []bool{true, true})
	}
	all := func([]byte) bool { return true }
	testenv.Equal(t, "one endless word is searched", divide(strings.NewReader(strings.Repeat("a", 2*partSize)), 2*partSize, all), false)
	testenv.Equal(t, "a download that ends early is searched", divide(strings.NewReader(filler), int64(len(filler)+1), all), false)
	testenv.Equal(t, "past the limit", slices.Collect(Parts(maxSearched+1, nil)), [][]byte{opaque(nil)})
}
