package fingerprint

import "math/bits"

// Look says whether to look for rare words as well as runs of words and numbers. Looking for words is slower.
type Look bool

// The values of Look.
const (
	WithWords    Look = true
	WithoutWords Look = false
)

// filter quickly rules out nearly every position in a text. Unlike the index's table, it fits in the CPU
// cache.
type filter struct {
	// anchors holds the first words of each run. prints holds every print.
	anchors, prints bloom
}

// bloom is a Bloom filter that keeps the bits of a hash in one word.
type bloom []uint64

func newFilter(prints int) filter {
	const bitsEach, fewest, most = 64, 1 << 10, 1 << 18
	words := 1 << bits.Len(uint(min(max(prints*bitsEach/64, fewest), most)-1)) //nolint:gosec // it is positive
	return filter{make(bloom, words), make(bloom, words)}
}

func (b bloom) at(hash uint64) (word *uint64, mask uint64) {
	return &b[hash>>22&uint64(len(b)-1)], 1<<(hash>>4&63) | 1<<(hash>>10&63) | 1<<(hash>>16&63) //nolint:gosec // it is not empty
}

func (b bloom) add(hash uint64) {
	word, mask := b.at(hash)
	*word |= mask
}

func (b bloom) has(hash uint64) bool {
	word, mask := b.at(hash)
	return *word&mask == mask
}

func anchorOf(w []word) uint64 { return uint64(w[0] + w[1]*3 + w[2]*5 + w[3]*7) }

func (f filter) add(words []word) {
	if f.prints.add(uint64(printOf(words))); len(words) >= anchor {
		f.anchors.add(anchorOf(words))
	}
}

// each visits the ranges of words that may match a print: first the runs in order, then the single words.
func (f filter) each(words []word, look Look, visit func(stretch, Print)) {
	try := func(at stretch) {
		if p := printOf(words[at.from:at.to]); f.prints.has(uint64(p)) {
			visit(at, p)
		}
	}
	for i := 0; i+anchor <= len(words); i++ {
		if !f.anchors.has(anchorOf(words[i : i+anchor])) {
			continue
		}
		// Allow a run to exceed runSize by one word. A sentence's last run was measured backwards from its end, so it can be that long.
		size := sizeOf(words[i : i+anchor-1])
		for to := i + anchor; to <= min(len(words), i+longestRun) && size <= runSize; to++ {
			try(stretch{i, to})
			size += words[to-1].size()
		}
	}
	wanted := long | numeric
	if look == WithWords {
		wanted = long
	}
	for i, w := range words {
		if w&wanted == wanted {
			try(stretch{i, i + 1})
		}
	}
}
