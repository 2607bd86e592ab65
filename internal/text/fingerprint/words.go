package fingerprint

import (
	"iter"
	"math/bits"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// word is the hash of a word without its case and accents. Its low bits say what kind of word it is.
// In a script with no spaces, each character is a word.
type word uint64

const (
	unspaced word = 1 << iota
	long          // it has longWord characters or more
	kinds    = unspaced | long

	longWord = 6
	// turn is how far each character rotates the hash of those before it.
	turn = 7
)

// size measures runs of words. A character of an unspaced script says about half as much as a word.
func (w word) size() int { return 2 - int(w&unspaced) }

func sizeOf(words []word) (size int) {
	for _, w := range words {
		size += w.size()
	}
	return size
}

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x, 0x9e3779b97f4a7c15)
	return high ^ low
}

// glyph is a character's part in a word. It may fold to several characters, as ß does, or to none, as an accent does.
type glyph struct {
	hash             uint64
	length           uint8
	inWord, unspaced bool
}

var (
	// pages are filled on first use: all of Unicode would slow the start of every command.
	pages [(unicode.MaxRune + 1) / 256]atomic.Pointer[[256]glyph]
	// ascii has the hashes of letters and digits, and 0 for every other byte.
	ascii = func() (hashes [256]uint64) {
		for c := range rune(utf8.RuneSelf) {
			hashes[c] = glyphOf(c).hash
		}
		return hashes
	}()
)

func glyphOf(r rune) *glyph {
	page := pages[r>>8].Load()
	if page == nil {
		page = newPage(r &^ 0xff)
		pages[r>>8].Store(page)
	}
	return &page[r&0xff]
}

func newPage(first rune) *[256]glyph {
	page, folder := new([256]glyph), cases.Fold()
	for i := range page {
		r, g := first+rune(i), &page[i]
		if g.inWord = r != 0x200b && r != 0x2bc && unicode.In(r, unicode.L, unicode.Nd, unicode.M, unicode.Cf); !g.inWord {
			continue
		}
		g.unspaced = r == 'ー' || r == 'ｰ' ||
			unicode.IsLetter(r) && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
		// The Turkish ı has the same capital as i.
		for _, part := range strings.ReplaceAll(norm.NFKD.String(folder.String(norm.NFKD.String(string(r)))), "ı", "i") {
			if unicode.In(part, unicode.L, unicode.Nd) {
				g.hash, g.length = bits.RotateLeft64(g.hash, turn)^mix(mix(uint64(part))), g.length+1 //nolint:gosec // no rune is negative
			}
		}
	}
	return page
}

// Span is a stretch of a text, in bytes.
type Span struct{ Start, End int }

// split appends the words of a text, and their places if spans is not nil. Every text of every store passes through it.
// Digits in groups are one word, so that a number is the same however it is spaced.
func split(words []word, text string, spans *[]Span) []word {
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf && ascii[c] == 0 {
			i++
			continue
		}
		var hash uint64
		var kind word
		start, length := i, 0
		for {
			from := i
			for ; i < len(text) && ascii[text[i]] != 0; i++ {
				hash = bits.RotateLeft64(hash, turn) ^ ascii[text[i]]
			}
			if length += i - from; i == len(text) {
				break
			}
			if c := text[i]; c < utf8.RuneSelf {
				if !isDigit(text[i-1]) || c != ' ' && c != '-' || i+1 == len(text) || !isDigit(text[i+1]) {
					break
				}
				i++
				continue
			}
			r, size := utf8.DecodeRuneInString(text[i:])
			g := glyphOf(r)
			if !g.inWord || g.unspaced && length > 0 {
				if i == start {
					i += size
				}
				break
			}
			hash, length, i = bits.RotateLeft64(hash, turn*int(g.length))^g.hash, length+int(g.length), i+size
			if g.unspaced {
				kind, i = unspaced, afterMarks(text, i)
				break
			}
		}
		if length == 0 {
			continue
		}
		if length >= longWord {
			kind |= long
		}
		if words = append(words, word(mix(hash))&^kinds|kind); spans != nil {
			*spans = append(*spans, Span{start, i})
		}
	}
	return words
}

func afterMarks(text string, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if g := glyphOf(r); !g.inWord || g.length > 0 {
			break
		}
		i += size
	}
	return i
}

func isDigit(c byte) bool { return c-'0' < 10 }

// windows gives a long text in overlapping parts, with their offsets, so that its words need not all be in memory.
func windows(text string) iter.Seq2[int, string] {
	const size, overlap = 64 << 10, 4 << 10
	return func(yield func(int, string) bool) {
		start := 0
		for len(text)-start > size {
			end := boundary(text, start+size)
			if !yield(start, text[start:end]) {
				return
			}
			start = boundary(text, end-overlap)
		}
		yield(start, text[start:])
	}
}

// boundary returns a place to cut a text, at or shortly before i: between sentences if it can, or else between words.
func boundary(text string, i int) int {
	const reach = 400
	from := max(0, i-reach)
	for _, gap := range []string{"\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[from:i], gap); at >= 0 {
			return from + at + len(gap)
		}
	}
	for i > from && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

// view reads bytes as a string without copying.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
