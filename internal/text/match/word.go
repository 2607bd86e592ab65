package match

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// edge says how clear a word boundary is.
type edge uint8

const (
	noEdge   edge = iota
	softEdge      // inside CamelCase, or between letters and digits
	hardEdge
)

func edgeAt(text string, i int) edge {
	after := classAt(text, i)
	if after == mark {
		return noEdge
	}
	switch before := classBefore(text, i); {
	case before == gap || after == gap || before == unspaced || after == unspaced:
		return hardEdge
	case (before == digit) != (after == digit), before == lower && after == upper:
		return softEdge
	case before == upper && after == upper:
		if _, size := glyphAt(text, i); classAt(text, i+size) == lower { // the P in HTMLPage starts a word
			return softEdge
		}
	}
	return noEdge
}

// word is a run of letters and digits.
type word struct {
	start, end int
	text       string
	fold       string
	class      class // of its first character
}

func splitWords(text string) []word {
	words := make([]word, 0, len(text)/6+1)
	for i := 0; i < len(text); {
		first, size := glyphAt(text, i)
		start := i
		i += size
		if first.class == gap || first.class == mark {
			continue
		}
		for i < len(text) {
			g, size := glyphAt(text, i)
			if g.class == gap || g.class != mark && (g.class == unspaced) != (first.class == unspaced) {
				break
			}
			i += size
		}
		words = append(words, word{start, i, text[start:i], plain(text[start:i]), first.class})
	}
	return words
}

func (w word) letters() int { return utf8.RuneCountInString(w.fold) }

// isInitial reports whether the word is a single capital letter.
func (w word) isInitial() bool { return w.class == upper && w.letters() == 1 }

func allCaps(s string) bool { return !strings.ContainsFunc(s, unicode.IsLower) }

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

// breaks returns the positions of the spaces between words in s, as offsets into key(s). If all is true,
// punctuation and changes of case count too.
func breaks(s string, all bool) (at []int) {
	var k []byte
	for i, r := range s {
		if len(k) > 0 && (unicode.IsSpace(r) || all && edgeAt(s, i) != noEdge) {
			at = append(at, len(k))
		}
		k = appendKey(k, glyphOf(r).fold)
	}
	return slices.Compact(slices.DeleteFunc(at, func(n int) bool { return n == len(k) }))
}

// sameBreaks reports whether two spellings of the same key split it into the same words, allowing for words
// run together. "Ann Ashe" and "Anna She" do not.
func sameBreaks(a, b string) bool { return breaksWithin(a, b) || breaksWithin(b, a) }

// breaksWithin reports whether every space in text is at a word boundary of name.
func breaksWithin(text, name string) bool {
	allowed := breaks(name, true)
	return !slices.ContainsFunc(breaks(text, false), func(n int) bool { return !slices.Contains(allowed, n) })
}

// isJoiner reports whether c can join the parts of an identifier.
func isJoiner(c byte) bool { return c == '_' || c == '-' }

func inWord(c class) bool { return c != gap && c != unspaced }

// token widens a span to the identifier that it lies in: user-1 to user-1-b.
func token(text string, start, end int) (from, to int) {
	from, to = start, end
	for i := start; i > 0 && start-i < maxTermBytes; {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		if i -= size; inWord(glyphOf(r).class) {
			from = i
		} else if !isJoiner(text[i]) || isDash(text, i) {
			break
		}
	}
	for i := end; i < len(text) && i-end < maxTermBytes; {
		g, size := glyphAt(text, i)
		if inWord(g.class) {
			to = i + size
		} else if !isJoiner(text[i]) || isDash(text, i) {
			break
		}
		i += size
	}
	return from, to
}

// isDash reports whether text[i] is part of a double hyphen, which is punctuation.
func isDash(text string, i int) bool {
	return text[i] == '-' && (i > 0 && text[i-1] == '-' || i+1 < len(text) && text[i+1] == '-')
}
