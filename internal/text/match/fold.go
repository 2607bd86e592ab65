package match

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"unrecall/internal/text/runes"
)

// class is the kind of a character, for finding word boundaries.
type class uint8

const (
	gap  class = iota // space, punctuation and symbols
	mark              // an accent or other mark on the previous character
	lower
	upper
	caseless // a letter of Arabic, Hebrew, Devanagari and so on
	digit
	unspaced // a letter of a script that puts no space between words
)

// glyph holds what matching needs to know about one character.
type glyph struct {
	fold  string // the "folded" form: without case, accents or compatibility variants
	first rune   // the first character of fold, or 0
	class class
	long  byte // the extra letter when the accent is spelled out: e for ü (ue), a for å (aa)
}

var (
	glyphs = runes.Table[glyph]{Describe: newGlyph}
	latin  = glyphs.Page(0)
)

func glyphOf(r rune) *glyph {
	if r < 256 {
		return &latin[r]
	}
	return glyphs.Of(r)
}

// glyphAt returns the character at text[i] and its size. The end of the text is a gap.
func glyphAt(text string, i int) (*glyph, int) {
	if i < len(text) && text[i] < utf8.RuneSelf {
		return &latin[text[i]], 1
	}
	return glyphs.At(text, i)
}

// classAt returns the class of the character at text[i].
func classAt(text string, i int) class {
	g, _ := glyphAt(text, i)
	return g.class
}

// classBefore returns the class of the character that ends at text[i], looking past its accents.
func classBefore(text string, i int) class {
	for i > 0 {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		if c := glyphOf(r).class; c != mark {
			return c
		}
		i -= size
	}
	return gap
}

// withoutStrokes replaces letters that Unicode normalization leaves alone, but that people often write in
// plain ASCII.
var withoutStrokes = strings.NewReplacer("ł", "l", "ø", "o", "đ", "d", "ð", "d", "ħ", "h", "ŧ", "t", "ı", "i", "þ", "th", "æ", "ae", "œ", "oe")

func newGlyph(r rune) (g glyph) {
	if g.class = classify(r); g.class == gap {
		return g
	}
	parts := runes.Fold(r)
	switch {
	case strings.ContainsAny(parts, "\u0308ø"):
		g.long = 'e'
	case strings.Contains(parts, "\u030a"):
		g.long = 'a'
	}
	g.fold = strings.Map(func(r rune) rune {
		if isAccent(r) || classify(r) == gap {
			return -1
		}
		return r
	}, withoutStrokes.Replace(parts))
	if first, _ := utf8.DecodeRuneInString(g.fold); g.fold != "" {
		g.first = first
	}
	return g
}

func classify(r rune) class {
	switch {
	case r == 0x200b, r >= 0x2b9 && r <= 0x2bf: // zero-width space; apostrophes that Unicode classes as letters
		return gap
	case unicode.In(r, unicode.M, unicode.Cf), r >= 0x1160 && r <= 0x11ff, r == 0xff9e, r == 0xff9f:
		return mark // includes decomposed Hangul vowels and finals, and half-width voicing marks
	case unicode.IsDigit(r):
		return digit
	case !unicode.IsLetter(r) && !unicode.Is(unicode.Nl, r):
		return gap
	case r == 'ー', r == 'ｰ', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	case unicode.IsUpper(r) || unicode.IsTitle(r):
		return upper
	case unicode.IsLower(r):
		return lower
	}
	return caseless
}

// isAccent reports whether r is a mark that writers often omit. Indic vowel signs and Japanese voicing marks
// do not count, because they distinguish names.
func isAccent(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector) ||
		unicode.Is(unicode.Mn, r) && (r < 0x700 || r >= 0x1ab0 && r < 0x2100)
}

// plain returns only the letters and digits of s, in lower case and without accents.
func plain(s string) string {
	i := 0
	for i < len(s) && (s[i]-'a' < 26 || s[i]-'0' < 10) {
		i++
	}
	if i == len(s) { // fast path: nothing to fold
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range s {
		b.WriteString(glyphOf(r).fold)
	}
	return b.String()
}

// spelledOut is like plain, but writes ü as ue, ø as oe and å as aa.
func spelledOut(s string) string {
	var b []byte
	for _, r := range s {
		g := glyphOf(r)
		b = append(b, g.fold...)
		if g.long != 0 && len(b) > 0 && silent(b[len(b)-1], g.long) {
			b = append(b, g.long)
		}
	}
	return string(b)
}

// silent reports whether c after prev may be a spelled-out accent, like the e in "ue" for ü.
func silent(prev, c byte) bool {
	return c == 'e' && (prev == 'a' || prev == 'o' || prev == 'u') || c == 'a' && prev == 'a'
}

// key returns a term's lookup key: plain(s) without the letters that may be spelled-out accents. Müller,
// Mueller and Muller have the same key. Michael and Michal do too, so callers confirm a match with alike.
func key(s string) string { return string(appendKey(nil, plain(s))) }

func appendKey(dst []byte, folded string) []byte {
	for i := range len(folded) {
		if len(dst) == 0 || !silent(dst[len(dst)-1], folded[i]) {
			dst = append(dst, folded[i])
		}
	}
	return dst
}

// alike reports whether a and b have the same letters, ignoring case, accents and punctuation.
func alike(a, b string) bool {
	return a == b || plain(a) == plain(b) || spelledOut(a) == spelledOut(b)
}

// Fold returns the canonical form of a name or an e-mail. Strings that are the Same have the same form. A few
// different names share a form too (Michael, Michal), so confirm a lookup with Same.
func Fold(s string) string {
	if checkEmail(s) == nil {
		return foldEmail(s)
	}
	return key(strings.Join(canonicalWords(s), " "))
}

// Same reports whether two names or e-mails are equal but for case, accents, spacing, punctuation,
// "Surname, Given" and the spelling of a legal form.
func Same(a, b string) bool {
	if checkEmail(a) == nil || checkEmail(b) == nil {
		return foldEmail(a) == foldEmail(b)
	}
	x, y := canonicalWords(a), canonicalWords(b)
	joined := strings.Join(x, " ")
	return len(x) > 0 && alike(joined, strings.Join(y, " ")) && sameBreaks(joined, strings.Join(y, " "))
}

func foldEmail(s string) string { return strings.ToLower(norm.NFKC.String(strings.TrimSpace(s))) }
