package runes_test

import (
	"testing"
	"unicode"
	"unicode/utf8"

	"unrecall/internal/text/runes"
)

func TestAtDecodesAsTheStandardLibraryDoes(t *testing.T) {
	table := runes.Table[rune]{Describe: func(r rune) rune { return r }}
	for start := range 1 << 16 {
		for _, rest := range []string{"", "a", "\x80", "\xbf\xbf", "\xc0"} {
			text := string([]byte{byte(start >> 8), byte(start)}) + rest
			for i := range len(text) + 1 {
				want, wantSize := utf8.DecodeRuneInString(text[i:])
				if got, size := table.At(text, i); *got != want || size != wantSize {
					t.Fatalf("%q at %d: got %U of %d bytes, want %U of %d", text, i, *got, size, want, wantSize)
				}
			}
		}
	}
}

func TestHanCharactersAreLettersThatFoldToThemselves(t *testing.T) {
	for r := range rune(0x11000) {
		han := runes.IsHan(string(r))
		if han != (r >= 0x4e00 && r <= 0x9fff) || han && (runes.Fold(r) != string(r) || !unicode.IsLetter(r) || !unicode.Is(unicode.Han, r)) {
			t.Fatalf("%U: IsHan is %v, and it folds to %q", r, han, runes.Fold(r))
		}
	}
}
