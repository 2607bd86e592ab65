package fingerprint

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"unrecall/internal/text/runes"
)

// word is the hash of a word without its case and accents. Its low bits say what kind of word it is.
// In a script with no spaces, each character is a word.
type word uint64

const (
	unspaced word = 1 << iota
	long          // the word has at least longWord characters
	numeric       // the word ends in a digit
	kinds    = unspaced | long | numeric

	longWord = 6
)

// size is the word's weight in a run: 2, or 1 for a character of a script without spaces, which means about
// half as much.
func (w word) size() int { return 2 - int(w&unspaced) }

func sizeOf(words []word) (size int) {
	for _, w := range words {
		size += w.size()
	}
	return size
}

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x, spread)
	return high ^ low
}

// glyph is what one character adds to a word's hash. Folding may turn it into several characters (ß) or none
// (an accent).
type glyph struct {
	// head holds the first eight folded bytes, and tail holds the rest.
	head             uint64
	tail             string
	headBits, length uint8
	inWord, unspaced bool
}

var glyphs = runes.Table[glyph]{Describe: newGlyph}

func newGlyph(r rune) (g glyph) {
	if g.inWord = r != 0x200b && r != 0x2bc && unicode.In(r, unicode.L, unicode.Nd, unicode.M, unicode.Cf); !g.inWord {
		return g
	}
	g.unspaced = r == 'ー' || r == 'ｰ' ||
		unicode.IsLetter(r) && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	fold := ""
	for _, part := range strings.ReplaceAll(runes.Fold(r), "ı", "i") { // treat the Turkish ı as i, since both have the capital I
		if unicode.In(part, unicode.L, unicode.Nd) {
			fold, g.length = fold+string(part), g.length+1
		}
	}
	var head [8]byte
	n := copy(head[:], fold)
	g.head, g.headBits, g.tail = binary.LittleEndian.Uint64(head[:]), uint8(8*n), fold[n:] //nolint:gosec // n is at most 8
	return g
}

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// split appends the words of a text to words, and their positions to spans if that is not nil. Every text of
// every store passes through it. To avoid mispredicted branches, it finds all word ends in a 64-byte block at
// once, and hashes a plain ASCII word with two 8-byte loads.
func split(words []word, spans *[]Span, text string) []word {
	const longestPlain = 16
	var block [blockSize + longestPlain]byte
	for base := 0; base < len(text); {
		clear(block[copy(block[:], text[base:]):])
		inside, special := classify(&block)
		next := base + blockSize
		for inside != 0 {
			at := bits.TrailingZeros64(inside) % blockSize
			n := bits.TrailingZeros64(^(inside >> at))
			start, end := base+at, base+at+n
			var w word
			switch {
			case n > longestPlain || special>>at&(1<<n-1) != 0:
				// Each Chinese character is one word. readWord handles the last one in a row, because an
				// accent may follow it.
				for s := text[start:]; spans == nil && runes.IsHan(s) && runes.IsHan(s[3:]); s, start = s[3:], start+3 {
					words = append(words, newWord(uint64(s[0])|uint64(s[1])<<8|uint64(s[2])<<16, 1, unspaced))
				}
				w, end = readWord(text, start)
			case at+n == blockSize: // the word may continue in the next block
				next, end = start, next
			default:
				first, second := binary.LittleEndian.Uint64(block[at:]), binary.LittleEndian.Uint64(block[at+8:])
				keep := &firstBytes[n]
				w = newWord((first|ones*0x20)&keep[0]+(second|ones*0x20)&keep[1]*spread, n, 0)
			}
			if w != 0 {
				if words = append(words, w); spans != nil {
					*spans = append(*spans, Span{start, end})
				}
			}
			if end > base+blockSize {
				next = end
			}
			inside &= ^uint64(0) << (end - base)
		}
		base = next
	}
	return words
}

const (
	blockSize = 64
	ones      = 0x0101010101010101
	spread    = 0x9e3779b97f4a7c15
)

// classify returns two masks with one bit per byte. inside marks bytes that may be part of a word, and
// special marks those among them that are not ASCII letters.
func classify(block *[blockSize + 16]byte) (inside, special uint64) {
	const highs, gather = ones * 0x80, 0x0002040810204081
	for i := 0; i < blockSize; i += 8 {
		// Compare eight bytes at once: adding 0x80-n to a byte sets its high bit exactly when the byte is at
		// least n.
		eight := binary.LittleEndian.Uint64(block[i:])
		low := eight &^ highs
		small := low | ones*0x20
		other := ((low+ones*(0x80-'0'))&^(low+ones*(0x7f-'9')) | eight) & highs
		letters := (small + ones*(0x80-'a')) &^ (small + ones*(0x7f-'z')) & highs
		inside, special = inside>>8|(letters|other)*gather&(0xff<<56), special>>8|other*gather&(0xff<<56)
	}
	return inside, special
}

// firstBytes[n] is a mask that keeps the first n of sixteen bytes.
var firstBytes = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// inWord marks the bytes that may be part of a word.
var inWord = func() (all [256]bool) {
	for c := range all {
		all[c] = c >= utf8.RuneSelf || glyphs.Of(rune(c)).inWord
	}
	return all
}()

// twoByteLetters maps the two UTF-8 bytes of a letter (Greek to Arabic) to its two folded bytes. All other
// entries are 0.
var twoByteLetters = func() (folds [1 << 16]uint16) {
	for r := rune(0x370); r < 0x700; r++ {
		if g := glyphs.Of(r); g.length == 1 && g.headBits == 16 {
			folds[binary.BigEndian.Uint16([]byte(string(r)))] = uint16(g.head) //nolint:gosec // it has 16 bits
		}
	}
	return folds
}()

// readWord returns the word that starts at i, or 0 if there is none, and the offset to continue from. Groups
// of digits form one word, so "1234 5678" equals "12345678".
func readWord(text string, i int) (w word, end int) {
	h := hasher{weight: 1}
	var kind word
	start, length := i, 0
	// Fast path: most letters of a Russian, Greek or Arabic word need none of the rules below.
	for ; i+1 < len(text); i, length = i+2, length+1 {
		fold := twoByteLetters[uint16(text[i])<<8|uint16(text[i+1])]
		if fold == 0 {
			break
		}
		h = h.add(uint64(fold), 16)
	}
	for i < len(text) {
		if c := text[i]; c < utf8.RuneSelf {
			if inWord[c] && kind == 0 {
				h, length = h.add(uint64(c|0x20), 8), length+1
			} else if kind != 0 || !isDigit(text[i-1]) || c != ' ' && c != '-' || i+1 == len(text) || !isDigit(text[i+1]) {
				break
			}
			i++
			continue
		}
		g, size := glyphs.At(text, i)
		if !g.inWord && i == start {
			return 0, i + size
		}
		if !g.inWord || g.length > 0 && length > 0 && (g.unspaced || kind == unspaced) {
			break
		}
		h = h.add(g.head, uint64(g.headBits))
		for j := range len(g.tail) {
			h = h.add(uint64(g.tail[j]), 8)
		}
		if length, i = length+int(g.length), i+size; g.unspaced && g.length > 0 {
			kind = unspaced
		}
	}
	if length == 0 {
		return 0, i
	}
	if isDigit(text[i-1]) {
		kind |= numeric
	}
	return newWord(h.sum+h.last*h.weight, length, kind), i
}

// hasher hashes a word's folded bytes, eight at a time.
type hasher struct{ sum, weight, last, bits uint64 }

// add hashes up to eight more bytes. bits says how many low bits of bytes are used.
func (h hasher) add(bytes, bits uint64) hasher {
	if h.last |= bytes << h.bits; h.bits+bits > 64 {
		return hasher{h.sum + h.last*h.weight, h.weight * spread, bytes >> (64 - h.bits), h.bits + bits - 64}
	}
	h.bits += bits
	return h
}

func newWord(hash uint64, length int, kind word) word {
	isLong := word(longWord-1-length) >> 63 //nolint:gosec // the sign, with no branch
	return word(mix(hash))&^kinds | kind | isLong*long
}

func isDigit(c byte) bool { return c-'0' < 10 }

// windows yields a long text in overlapping parts with their offsets, to limit how many words are in memory.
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
