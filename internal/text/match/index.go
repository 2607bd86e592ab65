package match

import (
	"slices"
	"sort"
	"strings"
)

// maxGap is the most bytes of spacing and punctuation that may lie between two words of a term.
const maxGap = 256

// maxSilent is the most letters in a row that may be skipped as spelled-out accents; see silent.
const maxSilent = 8

// index is a list of needles sorted by key. It is searched like a trie, but needs no extra memory. A lookup
// takes few steps even with a million needles.
type index struct {
	needles []needle
	first   [257]int32 // where the keys that start with each byte begin
}

func newIndex(needles []needle) *index {
	needles = slices.DeleteFunc(needles, func(n needle) bool { return n.key == "" })
	slices.SortStableFunc(needles, func(a, b needle) int { return strings.Compare(a.key, b.key) })
	x := &index{needles: slices.Compact(needles)}
	for c := range x.first {
		x.first[c] = int32(sort.Search(len(x.needles), func(i int) bool { return int(x.needles[i].key[0]) >= c }))
	}
	return x
}

// withKey returns the needles that have exactly this key.
func (x *index) withKey(key string) []needle {
	lo := sort.Search(len(x.needles), func(i int) bool { return x.needles[i].key >= key })
	hi := lo
	for hi < len(x.needles) && x.needles[hi].key == key {
		hi++
	}
	return x.needles[lo:hi]
}

// narrow returns the needles whose key has byte c at index depth. All the keys are equal before that index.
func narrow(needles []needle, depth int, c byte) []needle {
	if first, last := needles[0].key, needles[len(needles)-1].key; len(first) > depth && first[depth] == last[depth] {
		if first[depth] == c { // fast path: all keys have the same byte here
			return needles
		}
		return nil
	}
	from := func(c int) int {
		lo, hi := 0, len(needles)
		for lo < hi {
			if mid := (lo + hi) / 2; len(needles[mid].key) <= depth || int(needles[mid].key[depth]) < c {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		return lo
	}
	needles = needles[from(int(c)):]
	return needles[:from(int(c)+1)]
}

// hit is a needle found in a text.
type hit struct {
	start, end int
	*needle
}

// probe yields the needles that start at text[start], until yield returns false.
func (x *index) probe(text string, start int, yield func(hit) bool) bool {
	var left []needle
	var prev byte
	skipped := 0
	for i, depth, wordEnd := start, 0, start; i < len(text) && i-wordEnd <= maxGap; {
		g, size := glyphAt(text, i)
		if i += size; g.class == gap {
			continue
		}
		wordEnd = i
		for j := range len(g.fold) {
			c := g.fold[j]
			switch {
			case depth == 0:
				left = x.needles[x.first[c]:x.first[int(c)+1]]
			case silent(prev, c):
				if skipped++; skipped > maxSilent {
					return true
				}
				continue
			default:
				skipped = 0
				left = narrow(left, depth, c)
			}
			if len(left) == 0 {
				return true
			}
			prev = c
			depth++
		}
		if depth == 0 {
			return true
		}
		if len(left[0].key) > depth || edgeAt(text, i) == noEdge {
			continue
		}
		for k := 0; k < len(left) && len(left[k].key) == depth; k++ {
			if from, to, ok := left[k].fit(text, start, i); ok && !yield(hit{from, to, &left[k]}) {
				return false
			}
		}
	}
	return true
}
