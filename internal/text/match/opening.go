package match

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"unrecall/internal/text/runes"
)

// Opening is a short hash of the start of a term: its first openingBytes folded letters, without a and e
// (which may be spelled-out accents). For "Ilsa Varnhagen" the letters are "ilsvrnhg". A recheck uses
// openings to skip words that start no term.
type Opening uint32

const (
	openingBytes = 8
	// OpeningBits is the size of an Opening. It is small on purpose, so that many different names share each
	// value.
	OpeningBits = 20
)

func hashOpening(letters uint64) Opening {
	return Opening(letters * 0x9e3779b97f4a7c15 >> (64 - OpeningBits)) //nolint:gosec // it has only OpeningBits
}

// Opening returns the term's opening. ok is false for a long name that consists almost only of a and e.
func (t Term) Opening() (_ Opening, ok bool) {
	letters, isName := strings.CutPrefix(t.Canonical, namePrefix)
	cutShort := isName && len(letters) == maxCanonical
	switch {
	case isName:
	case strings.Contains(letters, "@"), strings.HasPrefix(letters, phonePrefix):
		letters = "\xff" // e-mails and phones are never skipped, so use a constant
	default:
		letters = plain(letters)
	}
	var first [openingBytes]byte
	n := copy(first[:], withoutSilent.Replace(letters))
	return hashOpening(binary.LittleEndian.Uint64(first[:])), n == openingBytes || !cutShort
}

var withoutSilent = strings.NewReplacer("a", "", "e", "")

// Openings is a set of openings.
type Openings [1 << OpeningBits / 64]uint64

// Add puts an opening in the set.
func (s *Openings) Add(o Opening) { s[o/64] |= 1 << (o % 64) }

// count returns 1 if the set has the opening of these letters, and otherwise 0.
func (s *Openings) count(letters uint64) uint64 {
	o := hashOpening(letters)
	return s[o/64] >> (o % 64) & 1
}

// outline is a text reduced to the letters that openings use.
type outline struct {
	letters []byte
	// words has every place where a word may start, and then the end of the text.
	words []wordStart
}

// wordStart is one position, as an offset in the text and as an offset in the outline's letters.
type wordStart struct{ text, letters int }

// startsWord[before][c] is 1 if a character of class c may start a word after one of class before. It
// includes every boundary that edgeAt finds.
var startsWord = func() (t [8][8]uint8) {
	for before := range unspaced + 1 {
		for c := mark; c <= unspaced; c++ {
			if before == gap || c != mark && (c == upper || c == unspaced || c != before && (c != lower || before != upper)) {
				t[before][c] = 1
			}
		}
	}
	return t
}()

// asciiLetters has each ASCII character's class and folded letter. kept is 1 if an outline keeps the letter.
var asciiLetters = func() (t [utf8.RuneSelf]struct{ class, letter, kept, _ uint8 }) {
	for c := range t {
		t[c].class = uint8(latin[c].class)
		if letter := withoutSilent.Replace(latin[c].fold); letter != "" {
			t[c].letter, t[c].kept = letter[0], 1
		}
	}
	return t
}()

// read replaces the outline with that of text.
func (o *outline) read(text string) {
	const part = 256
	letters, words := o.letters[:0], o.words[:0]
	var before class
	for i := 0; i < len(text); {
		switch s := text[i:]; {
		case runes.IsHan(s):
			words, letters = append(words, wordStart{i, len(letters)}), append(letters, s[0], s[1], s[2])
			i, before = i+3, unspaced
		case len(s) > 1 && s[0]|s[1] < utf8.RuneSelf:
			o.letters, o.words = slices.Grow(letters, part), slices.Grow(words, part)
			i, before = o.readASCII(text[:min(len(text), i+part)], i, before)
			letters, words = o.letters, o.words
		default:
			g, size := glyphAt(text, i)
			if startsWord[before][g.class] != 0 {
				words = append(words, wordStart{i, len(letters)})
			}
			for j := range len(g.fold) {
				if c := g.fold[j]; c != 'a' && c != 'e' {
					letters = append(letters, c)
				}
			}
			if i += size; g.class != mark {
				before = g.class
			}
		}
	}
	o.letters, o.words = append(letters, make([]byte, openingBytes)...), append(words, wordStart{len(text), len(letters)})
}

// readASCII reads up to the first non-ASCII character. The slices must have capacity for all of text. To
// avoid mispredicted branches, it always writes the letter and the position, and then advances each index by
// 0 or 1.
func (o *outline) readASCII(text string, i int, before class) (next int, last class) {
	letters, words := o.letters[:cap(o.letters)], o.words[:cap(o.words)]
	n, w := len(o.letters), len(o.words)
	for ; i < len(text) && text[i] < utf8.RuneSelf; i++ {
		c := &asciiLetters[text[i]]
		letters[n], words[w] = c.letter, wordStart{i, n}
		n, w, before = n+int(c.kept), w+int(startsWord[before&7][c.class&7]), class(c.class)
	}
	o.letters, o.words = letters[:n], words[:w]
	return i, before
}

// opens reports whether a term with one of these openings may start at word k. It also tries shorter
// prefixes, because a term may have fewer than openingBytes letters.
func (o *outline) opens(k int, openings *Openings) bool {
	const mostWords = 16 // bounds the work on a text such as "a a a a"
	from := o.words[k].letters
	letters := binary.LittleEndian.Uint64(o.letters[from:])
	found := openings.count(letters)
	for i, next := range o.words[k+1:] {
		size := next.letters - from
		if size >= openingBytes || i == mostWords {
			return found != 0 || size < openingBytes
		}
		found |= openings.count(letters & (1<<(8*size&63) - 1))
	}
	return found != 0
}
