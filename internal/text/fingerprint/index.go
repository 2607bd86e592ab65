// Package fingerprint finds copies of a set of original texts. It works in any language, does no I/O, and
// depends only on packages decode and runes. internal/search/copies/README.md has the rules.
//
// An Index holds the originals and their fingerprints ("prints"). A Search also tracks which prints turned
// out to be common. A Screen quickly tests whether a text has any uncommon print, and Search.Passages returns
// exactly what the text copies.
package fingerprint

import (
	"math/bits"
	"sync/atomic"
)

// Print is a fingerprint: the hash of a run of words, of a long word or of a long number.
type Print uint64

// Each sentence of an original gets a print for a run of runSize at every stride, and one for its last run. A
// shorter sentence gets a single print. A search tries every position, so any eight copied words in a row
// contain a print. This is similar to the winnowing algorithm.
const (
	runSize = 12 // six words, since each word has size 2
	stride  = 6
	// A run has between anchor and longestRun words. The filter checks the first anchor words before the
	// rest.
	anchor     = 4
	longestRun = 10

	// A table entry has the print in its high bits, and the original's number (from 1) in the low
	// originalBits.
	originalBits = 24
	originalMask = 1<<originalBits - 1
)

// Kind says whether a print was made from a run of words, a number or a single word.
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
		// Single words in questions get no prints, because a help page would use the same words.
		statement := s.printed && !p.asks(s.stretch)
		for i := s.from; i < s.to; i++ {
			if p.words[i]&long != 0 && (statement && p.isPlainWord(i) || p.words[i]&numeric != 0 && p.isNumber(i)) {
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
	table     []uint64 // a hash table with open addressing; a map would use three times the memory
	prints    int
	filter    filter
}

// NewIndex indexes fewer than 16 million texts, as returned by Pieces. A print that occurs in several texts
// is credited to the first.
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

// Search is one search for an index's prints. It learns along the way which prints are common. One goroutine
// may use it while another runs a Screen on it.
type Search struct {
	*Index
	common []atomic.Uint32 // a bit for each slot

	text, original parsed
	sightings      []Sighting // the prints found in text
}

// Search starts a search that knows of no common print.
func (x *Index) Search() *Search {
	return &Search{Index: x, common: make([]atomic.Uint32, len(x.table)/32+1)}
}

// Spare marks a print as common, so that it is no longer evidence of a copy.
func (s *Search) Spare(p Print) {
	if slot, found := s.slot(p); found {
		s.common[slot/32].Or(1 << (slot % 32))
	}
}

func (s *Search) isCommon(slot int) bool { return s.common[slot/32].Load()&(1<<(slot%32)) != 0 }
