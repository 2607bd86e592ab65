package match

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"unrecall/internal/text/runes"
)

// gate is a fast filter that rules out most offsets in a text as the start of a search term. Every byte of
// every store passes through it, so it handles many bytes at a time with few branches.
type gate struct {
	// kinds has the isGap, startsAfterGap and startsAnywhere flags for each byte value.
	kinds [256]uint64
	// stems is a bit set of the hashes of every stem that a term, or a typo of a term, can start with.
	stems []uint64
	shift uint
	// digits is true if there are phone numbers to find, so any digit may start a term.
	digits bool
}

// The flags are 16 bits apart, so that the flags of sixteen bytes fit in one uint64.
const (
	isGap          = 1 << 0  // a separator, or a non-ASCII byte that may be part of one
	startsAfterGap = 1 << 16 // may start a term after a separator
	startsAnywhere = 1 << 32 // may start a term anywhere, like a capital in camelCase
)

// A stem is the start of a word packed into a number: the first byte and the lower-case letters after it, up
// to stemBytes in total. If the second byte is a capital or a digit, it is included in lower case and ends
// the stem.
type stem uint64

const (
	stemBytes      = 6
	wholeKey  stem = 1 << 63 // marks a stem that is a complete term
	wide      stem = 1 << 62 // marks a wideStem
	typoPair  stem = 1 << 61 // marks a wideStem that a misspelled name may have
)

func (s stem) size() int { return (bits.Len64(uint64(s)) + 7) / 8 }

func (s stem) with(c byte) stem { return s | stem(c)<<(8*s.size()) }

func newGate(needles []needle, typos []typoNeedle, phones bool) *gate {
	const stemsOfTerm, stemsOfTypo, bitsOfStem, mostBits = 16, 1200, 16, 23
	size := min(mostBits, bits.Len(uint(bitsOfStem*(stemsOfTerm*(len(needles)+1)+stemsOfTypo*len(typos)))))
	g := &gate{stems: make([]uint64, 1<<(size-6)), shift: uint(64 - size), digits: phones}
	for c := range g.kinds {
		switch {
		case c >= 0xc0: // the first byte of a multi-byte character
			g.kinds[c] = isGap | startsAnywhere
		case c >= utf8.RuneSelf || latin[c].class == gap:
			g.kinds[c] = isGap
		case latin[c].class == digit && phones:
			g.kinds[c] = startsAfterGap
		}
	}
	for i := range needles {
		key := needles[i].key
		g.admitWide([]rune(key))
		g.admitKey(stem(key[0]), key[0], key[1:])
		if key[0]-'a' < 26 {
			capital := key[0] - 'a' + 'A'
			g.admitKey(stem(capital), key[0], key[1:])
			g.kinds[capital] |= startsAnywhere
		}
	}
	for _, n := range typos {
		// After one typo, one of these letter pairs is still among the first three letters, in this order.
		for _, at := range [...][2]int{{0, 1}, {0, 2}, {1, 2}, {1, 0}} {
			g.add(wideStem(n.letters[at[0]], n.letters[at[1]]) | typoPair)
		}
		g.admitWide(n.letters)
		g.admitTypos(0, n.letters, 0, true)
		if len(n.letters) >= minTypoLowercase {
			g.admitTypos(0, n.letters, 2, false)
		}
	}
	return g
}

func (g *gate) hash(s stem) uint64 { return uint64(s) * 0x9e3779b97f4a7c15 >> (g.shift & 63) }

func (g *gate) add(s stem) { g.stems[g.hash(s)/64] |= 1 << (g.hash(s) % 64) }

func (g *gate) has(s stem) bool { return g.stems[g.hash(s)/64]>>(g.hash(s)%64)&1 != 0 }

// admit adds a stem to the gate, and reports whether it can be extended. Every prefix of a stem is added too,
// because a separator may follow any letter of a term.
func (g *gate) admit(s stem) bool {
	if s&0x8080808080808080 != 0 {
		return false
	}
	g.add(s)
	g.kinds[byte(s)] |= startsAfterGap
	return s.size() < stemBytes
}

// admitKey admits s and its extensions with the rest of a key, with and without spelled-out accents.
func (g *gate) admitKey(s stem, prev byte, rest string) {
	if !g.admit(s) {
		return
	}
	if rest != "" {
		g.admitKey(s.with(rest[0]), rest[0], rest[1:])
	} else {
		g.add(s | wholeKey)
	}
	for _, c := range [...]byte{'a', 'e'} {
		if silent(prev, c) {
			g.admitKey(s.with(c), prev, rest)
		}
	}
}

// admitTypos admits s and its extensions with the rest of a name, allowing one typo. right is how many more
// letters must be correct before the typo.
func (g *gate) admitTypos(s stem, rest []rune, right int, capital bool) {
	const edited = stemBytes + 1
	write := func(r rune, rest []rune, right int) {
		if s == 0 && capital {
			r -= 'a' - 'A'
		}
		if next := s.with(byte(r)); r < utf8.RuneSelf && g.admit(next) {
			g.admitTypos(next, rest, right, capital)
		}
	}
	if len(rest) == 0 || len(rest) == 1 && right == 0 { // a short name can end here, with its last letter missing
		g.add(s | wholeKey)
	}
	if len(rest) > 0 {
		write(rest[0], rest[1:], max(0, right-1))
	}
	if right > 0 {
		return
	}
	if len(rest) > 1 {
		write(rest[1], rest[2:], edited)
		write(rest[1], append([]rune{rest[0]}, rest[2:]...), edited)
	}
	for r := 'a'; r <= 'z'; r++ {
		write(r, rest[1:], edited)
		if s != 0 {
			write(r, rest, edited)
		}
	}
}

// starts returns a mask of the 64 bytes from text[base]. A bit is set if a term may start at that byte.
func (g *gate) starts(text string, base int) uint64 {
	k := &g.kinds
	var gaps, afterGap, anywhere uint64
	for at, end := base, min(len(text), base+64); at < end; at += 16 {
		var all uint64
		if at+16 <= end {
			b := text[at : at+16]
			low, high := k[b[7]], k[b[15]]
			low, high = low*2+k[b[6]], high*2+k[b[14]]
			low, high = low*2+k[b[5]], high*2+k[b[13]]
			low, high = low*2+k[b[4]], high*2+k[b[12]]
			low, high = low*2+k[b[3]], high*2+k[b[11]]
			low, high = low*2+k[b[2]], high*2+k[b[10]]
			low, high = low*2+k[b[1]], high*2+k[b[9]]
			low, high = low*2+k[b[0]], high*2+k[b[8]]
			all = high<<8 | low
		} else {
			for i := end - 1; i >= at; i-- {
				all = all*2 + k[text[i]]
			}
		}
		by := uint(at-base) & 63
		gaps, afterGap, anywhere = gaps|all&0xffff<<by, afterGap|all>>16&0xffff<<by, anywhere|all>>32<<by
	}
	before := uint64(isGap)
	if base > 0 {
		before &= k[text[base-1]]
	}
	return (gaps<<1|before)&afterGap | anywhere
}

// secondByte is a mask that keeps a stem's second byte if that byte is a letter or a digit.
var secondByte = func() (t [256]uint16) {
	for c := range utf8.RuneSelf {
		if latin[c].class != gap {
			t[c] = 0xff00
		}
	}
	return t
}()

// admits reports whether a term may start at the beginning of text. The first character must be ASCII.
func (g *gate) admits(text string) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var x uint64
	if len(text) >= 8 {
		x = uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
			uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
	} else {
		for i := len(text) - 1; i >= 0; i-- {
			x = x<<8 | uint64(text[i])
		}
	}
	if first := byte(x); g.digits && first-'0' < 10 {
		return true
	}
	low := x &^ highs
	small := (low + ones*(0x80-'a')) &^ (low + ones*(0x7f-'z')) &^ x
	stop := ^small&(highs&^0xff) | 0x80<<(8*stemBytes)
	kept := (stop&-stop)>>7 - 1 | uint64(secondByte[byte(x>>8)])
	return g.has(stem((x|0x2000)&kept)) && (kept>>(8*stemBytes-1) != 0 || g.admitsAcrossGaps(text))
}

// admitsAcrossGaps handles a word shorter than stemBytes, by filling the stem from the words that follow.
func (g *gate) admitsAcrossGaps(text string) bool {
	const furthest = 3 * stemBytes
	s, size := stem(text[0]), 1
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c >= utf8.RuneSelf || i == furthest:
			return true
		case secondByte[c] == 0:
		case g.has(s | wholeKey):
			return true
		default:
			if s, size = s|stem(c|0x20)<<(8*size), size+1; size == stemBytes || !g.has(s) {
				return g.has(s)
			}
		}
	}
	return g.has(s | wholeKey)
}

// wideStem packs the first one or two folded letters of a term that starts with a non-ASCII character.
func wideStem(first, second rune) stem { return stem(first)<<32 | stem(second) | wide } //nolint:gosec // letters are positive

// admitWide adds a non-ASCII term's first letter, and its first two letters, to the gate.
func (g *gate) admitWide(letters []rune) {
	if letters[0] < utf8.RuneSelf {
		return
	}
	if g.add(wideStem(letters[0], 0)); len(letters) > 1 {
		g.add(wideStem(letters[0], letters[1]))
	} else {
		g.add(wideStem(letters[0], 0) | wholeKey)
	}
}

// admitsWide is admits for a non-ASCII character at text[i]. It also returns the next offset where a term may
// start, which may be many Russian words or Chinese characters later.
func (g *gate) admitsWide(text string, i int) (admitted bool, next int) {
	first, size := glyphs.At(text, i)
	next = i + size
	switch {
	case first.class <= mark:
	case first.first < utf8.RuneSelf, first.class == digit, len(first.fold) > utf8.RuneLen(first.first) && first.class != unspaced:
		admitted = true
	case (first.class == upper || first.class == caseless) && g.mayBeTypo(first.first, text[next:]):
		admitted = true
	case g.has(wideStem(first.first, 0)):
		second, _ := glyphAt(text, next)
		admitted = second.first == 0 || len(first.fold) > utf8.RuneLen(first.first) ||
			g.has(wideStem(first.first, second.first)) || g.has(wideStem(first.first, 0)|wholeKey)
	}
	if first.class == lower || first.class == upper || first.class == caseless {
		next = g.skipSmallWords(text, next)
	}
	for s := text[next:]; runes.IsHan(s) && !g.has(wideStem(rune(s[0]&0x0f)<<12|rune(s[1]&0x3f)<<6|rune(s[2]&0x3f), 0)); s = s[3:] {
		next += 3
	}
	return admitted, next
}

// mayBeTypo reports whether a letter and the next two may start a misspelled name. If the next two are not
// simple letters, it returns true to be safe.
func (g *gate) mayBeTypo(first rune, rest string) bool {
	second, size := glyphAt(rest, 0)
	third, _ := glyphAt(rest, size)
	a, b, c := first, second.first, third.first
	return len(second.fold) != utf8.RuneLen(b) || c == 0 ||
		g.has(wideStem(a, b)|typoPair) || g.has(wideStem(b, c)|typoPair) || g.has(wideStem(a, c)|typoPair)
}

// skipSmallWords skips the rest of a word in a script such as Cyrillic. It also skips the following
// lower-case words, as long as no term starts with their first two letters.
func (g *gate) skipSmallWords(text string, i int) int {
	letterAt := func(i int) rune { return rune(smallLetters[uint16(text[i])<<8|uint16(text[i+1])]) }
	for {
		for i+1 < len(text) && letterAt(i) != 0 {
			i += 2
		}
		word := i + 1
		if word < len(text) && text[i] == ',' && text[word] == ' ' {
			word++
		}
		if word+3 >= len(text) || text[word-1] != ' ' {
			return i
		}
		first, second := letterAt(word), letterAt(word+2)
		if first <= otherLetter || g.has(wideStem(first, 0)) && (second <= otherLetter || g.has(wideStem(first, second)) || g.has(wideStem(first, 0)|wholeKey)) {
			return i
		}
		i = word + 2
	}
}

// smallLetters is indexed by the two UTF-8 bytes of a lower-case or caseless letter. Inside a word, no term
// starts at such a letter. For Greek, Cyrillic and Armenian the entry is the folded letter, if that is a
// single letter. For the other letters it is otherLetter.
var smallLetters = func() (t [1 << 16]uint16) {
	for r := rune(utf8.RuneSelf); r < 0x800; r++ {
		entry, c := &t[binary.BigEndian.Uint16([]byte(string(r)))], classify(r)
		if c == lower || c == caseless {
			*entry = otherLetter
		}
		if c == lower && r >= 0x370 && len(glyphOf(r).fold) == 2 && glyphOf(r).first >= utf8.RuneSelf {
			*entry = uint16(glyphOf(r).first) //nolint:gosec // it has two bytes
		}
	}
	return t
}()

const otherLetter = 1
