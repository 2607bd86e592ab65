package match

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"unrecall/internal/text/decode"
)

// finder finds a set of terms in one pass. Not every hit is a real mention. Judging a hit is slower, so it is
// done later and only for texts that have a hit.
type finder struct {
	*index
	typos  *typos
	phones map[string][]phoneNeedle
	hashes *index // kept out of the gate, which would otherwise let many more words through
	gate   *gate
}

func newFinder(needles []needle, phones map[string][]phoneNeedle, typos *typos) *finder {
	isHash := func(n needle) bool { return n.isHash() }
	hashes := slices.DeleteFunc(slices.Clone(needles), func(n needle) bool { return !isHash(n) })
	f := &finder{index: newIndex(slices.DeleteFunc(needles, isHash)), hashes: newIndex(hashes), typos: typos, phones: phones}
	f.gate = newGate(f.needles, typos.needles, len(phones) > 0)
	return f
}

// scan yields every hit in text, until yield returns false.
func (f *finder) scan(text string, yield func(hit) bool) {
	if decode.IsUUID(text) { // the most common kind of key; no term starts inside a UUID
		if f.gate.kinds[text[0]] != 0 && f.gate.admits(text) {
			f.probe(text, 0, yield)
		}
		return
	}
	for base, next := 0, 0; base < len(text); base = max(base+64, next) {
		for starts := f.gate.starts(text, base); starts != 0; {
			i, admitted := base+bits.TrailingZeros64(starts), false
			if text[i] < utf8.RuneSelf {
				admitted = f.gate.admits(text[i:]) && i+1 < len(text) // no term is one byte long
				starts &= starts - 1
			} else {
				admitted, next = f.gate.admitsWide(text, i)
				starts &= ^uint64(0) << (next - base)
			}
			if admitted && !f.at(text, i, yield) {
				return
			}
		}
	}
	if len(f.hashes.needles) > 0 && len(text) >= shortestHash {
		f.scanHashes(text, yield)
	}
}

func (f *finder) scanHashes(text string, yield func(hit) bool) {
	// Check only every shortestHash-th byte, since every hex hash covers at least one of them.
	for i := shortestHash - 1; i < len(text); i += shortestHash {
		if !hexAround(text, i) {
			continue
		}
		start := i + 1
		for start > max(0, i-shortestHash) && isHex(text[start-1]) {
			start--
		}
		if start > i-shortestHash && start <= i && hashAt(text, start) > start && !f.hashes.probe(text, start, yield) {
			return
		}
	}
	// A base64 SHA-256 hash is 43 characters followed by "=", so search for the "=".
	const length = 43
	for i := length; i < len(text); i++ {
		n := strings.IndexByte(text[i:], '=')
		if i += n; n < 0 || !f.hashes.probe(text, i-length+leadingSigns(text[i-length:i]), yield) {
			return
		}
	}
}

var hexDigits = func() (t [256]uint8) {
	for c := range t {
		if isHex(byte(c)) {
			t[c] = 1
		}
	}
	return t
}()

// hexAround reports whether four hex digits end at text[i], or start there.
func hexAround(text string, i int) bool {
	four := func(s string) uint8 { return hexDigits[s[0]] & hexDigits[s[1]] & hexDigits[s[2]] & hexDigits[s[3]] }
	return four(text[i-3:])|four(text[min(i, len(text)-4):]) != 0
}

func (f *finder) at(text string, i int, yield func(hit) bool) bool {
	c, edge := classAt(text, i), hardEdge
	if c <= mark {
		return true
	}
	if i > 0 && text[i-1] != ' ' {
		if edge = edgeAt(text, i); edge == noEdge {
			return true
		}
	}
	if !f.probe(text, i, yield) {
		return false
	}
	switch {
	case edge != hardEdge || c == unspaced:
		return true
	case c == digit:
		return len(f.phones) == 0 || probePhones(f.phones, text, i, yield)
	}
	return f.typos.probe(text, i, yield)
}
