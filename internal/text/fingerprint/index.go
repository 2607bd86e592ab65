// Package fingerprint finds where the words of some texts were copied to. It knows no language, and
// does no I/O. docs/copies.md has the rules.
//
// An Index holds the originals and their fingerprints. A Search adds which of those have turned out to be
// common. A Screen tells quickly whether a text has any of the others, and Search.Passages says exactly what it copies.
package fingerprint

import (
	"math/bits"
	"sync/atomic"
)

// Print is a fingerprint: the hash of a run of words, of a long word or of a long number.
type Print uint64

// A sentence has a print for a run of runSize at every stride, and for its last one. A shorter sentence has one for the whole.
// Only the originals are thinned so, and a search tries every place. As in winnowing, any eight words in a row then hold a print.
const (
	runSize = 12 // six words
	stride  = 6
	// A run has from anchor to longestRun words. The filter is asked for its first anchor words before the rest.
	anchor     = 4
	longestRun = 10

	// An entry of the table is a print in its high bits, and the number of its original, from 1, in these.
	originalBits = 24
	originalMask = 1<<originalBits - 1
)

// Kind says what a print is of.
type Kind uint8

// The kinds of print.
const (
	Run Kind = iota
	Number
	Word
)

func printOf(words []word) Print {
	var hash uint64
	for _, w := range words {
		hash = bits.RotateLeft64(hash, 13) ^ uint64(w)
	}
	return Print(mix(hash) >> originalBits)
}

// eachPrint visits the words of each of an original's prints.
func (p *parsed) eachPrint(visit func([]word)) {
	for _, s := range p.sentences() {
		if s.printed {
			eachRun(p.words[s.from:s.to], visit)
		}
		// What someone asks about, a help page has in the same words.
		telling := s.printed && !p.asks(s.stretch)
		for i := s.from; i < s.to; i++ {
			if p.words[i]&long != 0 && (telling && p.isPlainWord(i) || p.words[i]&numeric != 0 && p.isNumber(i)) {
				visit(p.words[i : i+1])
			}
		}
	}
}

func eachRun(words []word, visit func([]word)) {
	for from := 0; ; {
		to := from
		for size := 0; to < len(words) && size < runSize && to-from < longestRun; to++ {
			size += words[to].size()
		}
		if to == len(words) {
			from = to
			for size := 0; from > 0 && size < runSize && to-from < longestRun; from-- {
				size += words[from-1].size()
			}
			visit(words[from:to])
			return
		}
		visit(words[from:to])
		for size := 0; size < stride; from++ {
			size += words[from].size()
		}
	}
}

// Index holds some texts and their prints. It is safe for concurrent use.
type Index struct {
	originals []string
	table     []uint64 // by open addressing, since a map would take three times the memory
	prints    int
	filter    filter
}

// NewIndex takes fewer than 16 million texts, as Pieces gives them. A print that several have counts as the first one's.
func NewIndex(originals []string) *Index {
	const bytesPerPrint, bytesPerSlot = 16, 11
	bytes := 0
	for _, text := range originals {
		bytes += len(text)
	}
	x := &Index{originals: originals, table: make([]uint64, 64+bytes/bytesPerSlot), filter: newFilter(bytes / bytesPerPrint)}
	x.eachPrint(func(original int, words []word) {
		x.filter.add(words)
		x.insert(uint64(printOf(words))<<originalBits | uint64(original+1)) //nolint:gosec // it is positive
	})
	return x
}

func (x *Index) eachPrint(visit func(original int, words []word)) {
	var p parsed
	for i, text := range x.originals {
		p.parse(text)
		p.eachPrint(func(words []word) { visit(i, words) })
	}
}

func (x *Index) insert(entry uint64) {
	slot, found := x.slot(Print(entry >> originalBits))
	if found {
		return
	}
	x.table[slot] = entry
	if x.prints++; x.prints*5 > len(x.table)*4 {
		old := x.table
		x.table, x.prints = make([]uint64, len(old)*3/2), 0
		for _, entry := range old {
			if entry != 0 {
				x.insert(entry)
			}
		}
	}
}

// slot returns where a print is in the table, or would go.
func (x *Index) slot(p Print) (slot int, found bool) {
	start, _ := bits.Mul64(uint64(p)<<originalBits, uint64(len(x.table)))
	for slot = int(start); x.table[slot] != 0; { //nolint:gosec // it is less than the table's length
		if Print(x.table[slot]>>originalBits) == p {
			return slot, true
		}
		if slot++; slot == len(x.table) {
			slot = 0
		}
	}
	return slot, false
}

// Search is one search for an index's prints, which learns as it goes that some are common.
// One goroutine may use it, while a Screen on it runs in another.
type Search struct {
	*Index
	common []atomic.Uint32 // a bit for each slot

	text, original parsed
	sightings      []Sighting // in text
}

// Search starts a search that knows of no common print.
func (x *Index) Search() *Search {
	return &Search{Index: x, common: make([]atomic.Uint32, len(x.table)/32+1)}
}

// Spare notes that a print is common, so that it no longer shows a copy.
func (s *Search) Spare(p Print) {
	if slot, found := s.slot(p); found {
		s.common[slot/32].Or(1 << (slot % 32))
	}
}

func (s *Search) isCommon(slot int) bool { return s.common[slot/32].Load()&(1<<(slot%32)) != 0 }
