package match

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"unrecall/internal/text/runes"
)

// Opening is a short hash of how a term begins: the first openingBytes of its folded letters, without a and e, which may be
// silent. For "Ilsa Varnhagen" those are "ilsvrnhg". A recheck uses it to pass over the words with which no term begins.
type Opening uint32

const (
	openingBytes = 8
	// OpeningBits is the size of an Opening. It is small, so that a great many beginnings share each one.
	OpeningBits = 20
)

func hashOpening(letters uint64) Opening {
	return Opening(letters * 0x9e3779b97f4a7c15 >> (64 - OpeningBits)) //nolint:gosec // it has only OpeningBits
}

// Opening returns the term's opening. It has none if it is a long name made almost wholly of a and e.
func (t Term) Opening() (_ Opening, ok bool) {
	letters, isName := strings.CutPrefix(t.Canonical, namePrefix)
	cutShort := isName && len(letters) == maxCanonical
	switch {
	case isName:
	case strings.Contains(letters, "@"), strings.HasPrefix(letters, phonePrefix):
		letters = "\xff" // addresses and phones are never passed over, so their openings need say nothing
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

// count is 1 if the set has the opening of these letters, and 0 if not.
func (s *Openings) count(letters uint64) uint64 {
	o := hashOpening(letters)
	return s[o/64] >> (o % 64) & 1
}

// outline is a text reduced to what openings are made of.
type outline struct {
	letters []byte
	// words has every place where a word may start, and then the end of the text.
	words []wordStart
}

// wordStart is an offset in the text, and the same place in its outline's letters.
type wordStart struct{ text, letters int }

// startsWord is 1 for a character of the second class that may start a word after one of the first class. It says so wherever edgeAt does.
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

// asciiLetters has, for each ASCII character, its class, its folded letter, and 1 if an outline keeps that.
var asciiLetters = func() (t [utf8.RuneSelf]struct{ class, letter, kept, _ uint8 }) {
	for c := range t {
		t[c].class = uint8(latin[c].class)
		if letter := withoutSilent.Replace(latin[c].fold); letter != "" {
			t[c].letter, t[c].kept = letter[0], 1
		}
	}
	return t
}()

// read makes the outline of a text.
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

// readASCII reads up to the first character that is not ASCII, and needs room for all of them. A processor cannot
// predict where words end, so it writes every letter and every place, and then moves on by 0 or 1 without a branch.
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

// opens reports whether a term with one of these openings may start at the kth word. A short term ends before its opening is full.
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
