// Package runes provides a fast lookup table with an entry for every Unicode character. It depends on no
// other package of ours.
package runes

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns a character in lower case and decomposed: É becomes e and an accent, and ß becomes ss.
func Fold(r rune) string { return norm.NFKD.String(cases.Fold().String(norm.NFKD.String(string(r)))) }

// Table maps characters to entries. It fills one page at a time on first use, because filling all of Unicode
// would slow every command's start. It is safe for concurrent use.
type Table[T any] struct {
	// Describe works out the entry of a character.
	Describe func(rune) T
	pages    [(unicode.MaxRune + 1) / 256]atomic.Pointer[[256]T]
}

// Page returns the entries of the 256 characters that differ from r only in their lowest byte.
func (t *Table[T]) Page(r rune) *[256]T {
	if page := t.pages[r>>8].Load(); page != nil {
		return page
	}
	page := new([256]T)
	for i := range page {
		page[i] = t.Describe(r&^0xff + rune(i))
	}
	t.pages[r>>8].Store(page)
	return page
}

// Of returns a pointer to the table's value for the character r.
func (t *Table[T]) Of(r rune) *T { return &t.Page(r)[r&0xff] }

// At returns the entry of the character at text[i], and its size in bytes. Bad UTF-8 and the end of the text count as utf8.RuneError.
func (t *Table[T]) At(text string, i int) (entry *T, size int) {
	// Decode the usual two- and three-byte characters inline, since every character of a Russian or Chinese
	// store comes here.
	var r rune
	switch s := text[i:]; {
	case len(s) > 1 && s[0]-0xc2 < 0xe0-0xc2 && s[1]&0xc0 == 0x80:
		r, size = rune(s[0]&0x1f)<<6|rune(s[1]&0x3f), 2
	case len(s) > 2 && s[0]-0xe1 < 0xed-0xe1 && s[1]&0xc0 == 0x80 && s[2]&0xc0 == 0x80:
		r, size = rune(s[0]&0x0f)<<12|rune(s[1]&0x3f)<<6|rune(s[2]&0x3f), 3
	default:
		r, size = utf8.DecodeRuneInString(s)
	}
	if page := t.pages[r>>8].Load(); page != nil {
		return &page[r&0xff], size
	}
	return t.Of(r), size
}

// IsHan reports whether text starts with a common Chinese character (U+4E00 to U+9FFF). These are three bytes
// long and fold to themselves, so callers can skip the table lookup.
func IsHan(text string) bool {
	if len(text) < 3 {
		return false
	}
	x := uint32(text[0])<<16 | uint32(text[1])<<8 | uint32(text[2])
	return x-0xe4b880 <= 0xe9bfbf-0xe4b880 && x&0xc0c0 == 0x8080
}
