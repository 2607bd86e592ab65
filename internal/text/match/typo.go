package match

import "slices"

// Length limits for typo matching. A shorter name with a typo is no longer recognizable.
const (
	minTypoWord      = 6
	minTypoLowercase = 8 // for a name written without a capital
	maxTypoLetters   = 48
)

// typos finds names that are written with one letter wrong, missing, added or swapped.
type typos struct {
	needles []typoNeedle
	// After one typo, five of a name's first six letters remain in order. openings maps each such five to its
	// needles.
	openings map[uint32][]int
	// maybe is a bit set of the hashed keys of openings. It saves six map lookups for most words.
	maybe [256]uint64
}

type typoNeedle struct {
	needle
	letters []rune
	words   int
}

// opening packs the first six letters, five bits each.
func opening(letters []rune) (packed uint32) {
	for i, r := range letters[:minTypoWord] {
		packed |= uint32(r&31) << (5 * i)
	}
	return packed
}

// without returns a packed opening with its ith letter removed.
func without(packed uint32, i int) uint32 {
	before := uint32(1)<<(5*i) - 1
	return packed&before | packed>>5&^before
}

func hashOfFive(packed uint32) uint32 { return packed * 0x9e3779b1 >> 18 }

func (t *typos) add(n typoNeedle) {
	if t.openings == nil {
		t.openings = map[uint32][]int{}
	}
	for i := range minTypoWord {
		five := without(opening(n.letters), i)
		t.maybe[hashOfFive(five)/64] |= 1 << (hashOfFive(five) % 64)
		t.openings[five] = append(t.openings[five], len(t.needles))
	}
	t.needles = append(t.needles, n)
}

func newTypos(needles []needle) *typos {
	t, seen := &typos{}, map[string]bool{}
	for _, n := range needles {
		folded := plain(n.text)
		letters, words := []rune(folded), splitWords(n.text)
		if n.shape != nameShape && (n.why != whyPart || n.weak || len(words) > 1) || seen[folded] || hasDigit(folded) ||
			len(letters) < minTypoWord || len(letters) >= maxTypoLetters || is(folded, everyday) {
			continue
		}
		seen[folded] = true
		n.shape, n.why = typoShape, whyTypo
		t.add(typoNeedle{n, letters, len(words)})
	}
	return t
}

// speller reads the folded letters of a text, skipping spaces and punctuation.
type speller struct {
	text    string
	at, n   int
	word    uint8
	letters [maxTypoLetters + 1]rune
	ends    [maxTypoLetters + 1]uint16 // the offset after each letter
	words   [maxTypoLetters + 1]uint8  // how many word breaks come before each letter
}

func (s *speller) read(n int) {
	const widestGap = 3
	for gaps := 0; s.n < n && s.at < len(s.text) && s.at < 1024; {
		g, size := glyphAt(s.text, s.at)
		if g.class == digit || gaps > widestGap {
			s.text = s.text[:s.at]
			return
		}
		s.at += size
		if g.class == gap {
			gaps++
			continue
		}
		if gaps > 0 {
			s.word, gaps = s.word+1, 0
		}
		for _, r := range g.fold {
			if s.n < len(s.letters) {
				s.letters[s.n], s.words[s.n] = r, s.word
				s.n++
			}
		}
		if s.n > 0 {
			s.ends[s.n-1] = uint16(s.at)
		}
	}
}

func (t *typos) probe(text string, start int, yield func(hit) bool) bool {
	if len(t.needles) == 0 {
		return true
	}
	s := speller{text: text[start:]}
	if s.read(minTypoWord); s.n < minTypoWord-1 {
		return true
	}
	near := make([]int, 0, 32)
	for i, packed := 0, opening(s.letters[:]); i < minTypoWord; i++ {
		if five := without(packed, i); t.maybe[hashOfFive(five)/64]>>(hashOfFive(five)%64)&1 != 0 {
			near = append(near, t.openings[five]...)
		}
	}
	slices.Sort(near)
	small := classAt(text, start) == lower
	for _, i := range slices.Compact(near) {
		n := &t.needles[i]
		// For a lower-case word, the first two letters must be correct.
		if small && (len(n.letters) < minTypoLowercase || !slices.Equal(n.letters[:2], s.letters[:2])) {
			continue
		}
		s.read(len(n.letters) + 2)
		for size := len(n.letters) - 1; size <= min(s.n, len(n.letters)+1); size++ {
			end := start + int(s.ends[size-1])
			if end > start && int(s.words[size-1])+1 == n.words && oneEdit(s.letters[:size], n.letters) &&
				edgeAt(text, end) == hardEdge && !yield(hit{start, end, &n.needle}) {
				return false
			}
		}
	}
	return true
}

// oneEdit reports whether written is name with one typo. A letter added at either end makes
// another word (Martin, Martina), unless it is the s of a plural or a possessive.
func oneEdit(written, name []rune) bool {
	i := 0
	for i < len(written) && i < len(name) && written[i] == name[i] {
		i++
	}
	a, b := written[i:], name[i:]
	switch {
	case len(a) > len(b):
		return i > 0 && slices.Equal(a[1:], b) && (len(b) > 0 || a[0] == 's' || a[0] == name[i-1])
	case len(a) < len(b):
		return slices.Equal(a, b[1:])
	case len(a) == 0:
		return false
	}
	return slices.Equal(a[1:], b[1:]) || len(a) > 1 && a[0] == b[1] && a[1] == b[0] && slices.Equal(a[2:], b[2:])
}
