package fingerprint

import (
	"slices"
	"strings"
)

// Sighting is a print in a text.
type Sighting struct {
	Print Print
	Kind  Kind
	// Original is the number of the text that it was taken from.
	Original int
	// Context is a hash of the words on either side.
	Context uint32

	stretch
	common bool
}

// Passage is a stretch of a text that copies an original.
type Passage struct {
	Text string
	// Original is the sentences that it copies, and From the number of their text.
	Original string
	From     int
	// Prints are those that show it.
	Prints []Print
	// Loose is true if only rare words show it, and no run of words or number.
	Loose bool
}

// Bar is how much a text must share with an original to count as its copy.
type Bar uint8

// The bars.
const (
	// Words is for a text that nobody seems to have written. Rare words count there too.
	Words Bar = iota
	// Sentences takes any whole sentence, or a long part of one.
	Sentences
	// LongSentences is for another person's text, which may say a short thing in the same way by chance.
	LongSentences
)

// Sightings visits the prints in a text that are not known to be common.
func (s *Search) Sightings(text []byte, look Look, visit func(Sighting)) {
	for _, window := range windows(view(text)) {
		for _, seen := range s.sight(window, look) {
			if !seen.common {
				visit(seen)
			}
		}
	}
}

func (s *Search) sight(text string, look Look) []Sighting {
	t, all := &s.text, s.sightings[:0]
	t.parse(text)
	s.filter.each(t.words, look, func(at stretch, p Print) {
		slot, found := s.slot(p)
		if !found {
			return
		}
		seen := Sighting{Print: p, Original: int(s.table[slot]&originalMask) - 1, stretch: at, common: s.isCommon(slot),
			Context: uint32(printOf(t.words[max(0, at.from-1):min(len(t.words), at.to+1)]))} //nolint:gosec // its low bits will do
		if at.to-at.from == 1 {
			if seen.Kind = Word; t.words[at.from]&numeric != 0 {
				seen.Kind = Number
			}
		}
		all = append(all, seen)
	})
	s.sightings = all
	return all
}

// Passages returns what a text copies of the originals, leaving out what is common.
func (s *Search) Passages(text []byte, bar Bar) (passages []Passage) {
	for _, window := range windows(view(text)) {
		sightings := s.sight(window, bar == Words)
		if !slices.ContainsFunc(sightings, func(seen Sighting) bool { return !seen.common }) {
			continue
		}
		r := reading{Search: s, bar: bar, stock: make([]bool, len(s.text.words)), taken: make([]bool, len(s.text.words))}
		r.runs()
		r.singles()
		passages = append(passages, r.passages...)
	}
	return passages
}

// reading compares one text with the originals whose prints it has.
type reading struct {
	*Search
	bar Bar
	// stock marks the words that are in a common run, and taken those in a passage.
	stock, taken []bool
	passages     []Passage
	located      int // the original that is parsed
}

// locate parses a sighting's original, and returns how much later its words stand there than in the text.
// It reports false where two hashes only happen to be equal.
func (r *reading) locate(seen Sighting) (shift int, ok bool) {
	if text := r.originals[seen.Original]; r.original.text != text {
		r.original.parse(text)
	}
	r.located = seen.Original
	words := r.text.words[seen.from:seen.to]
	for i := 0; i+len(words) <= len(r.original.words); i++ {
		if slices.Equal(r.original.words[i:i+len(words)], words) {
			return i - seen.from, true
		}
	}
	return 0, false
}

// rare returns the prints of runs within some words that are not common.
func (r *reading) rare(in stretch) (prints []Print) {
	first, _ := slices.BinarySearchFunc(r.sightings, in.from, func(seen Sighting, from int) int {
		if seen.Kind != Run { // those come after the runs
			return 1
		}
		return seen.from - from
	})
	for _, seen := range r.sightings[first:] {
		if seen.Kind != Run || seen.from >= in.to {
			break
		}
		if !seen.common && seen.to <= in.to {
			prints = append(prints, seen.Print)
		}
	}
	return prints
}

func (r *reading) runs() {
	for _, seen := range r.sightings {
		for i := seen.from; seen.common && seen.Kind == Run && i < seen.to; i++ {
			r.stock[i] = true
		}
	}
	t, o, reached := &r.text, &r.original, 0
	for _, seen := range r.sightings {
		if seen.Kind != Run || seen.common || seen.to <= reached {
			continue
		}
		shift, ok := r.locate(seen)
		if !ok {
			continue
		}
		run := seen.stretch
		for run.from > 0 && run.from+shift > 0 && t.words[run.from-1] == o.words[run.from-1+shift] {
			run.from--
		}
		for run.to < len(t.words) && run.to+shift < len(o.words) && t.words[run.to] == o.words[run.to+shift] {
			run.to++
		}
		reached = run.to
		r.judge(run, shift)
	}
}

// part is what a run has of one sentence of the original.
type part struct {
	stretch
	of     sentence
	prints []Print
}

func (p part) whole() bool { return p.to-p.from == p.of.to-p.of.from }

// judge takes a run of words that the text and the original share. Its common sentences split it, and each side is judged alone.
func (r *reading) judge(run stretch, shift int) {
	var parts []part
	for _, s := range r.original.sentences() {
		p := part{stretch: stretch{max(run.from, s.from-shift), min(run.to, s.to-shift)}, of: s}
		if p.from >= p.to {
			continue
		}
		p.prints = r.rare(p.stretch)
		label := strings.ContainsFunc(r.original.gap(s.to), isColon)
		cutShort := !p.whole() && (p.from == 0 || p.to >= len(r.text.words)-1) && p.to-p.from > 1 && !slices.Contains(r.stock[p.from:p.to], true)
		if len(p.prints) > 0 || p.whole() && !s.printed && !label || cutShort {
			parts = append(parts, p)
			continue
		}
		r.take(parts, shift)
		parts = nil
	}
	r.take(parts, shift)
}

// evidence is what a run has of sentences that are not common.
type evidence struct {
	prints []Print
	// size and letters count only the words in no common run: a template with one slot filled alike is no copy.
	size, letters int
	// whole is true if it has a whole sentence, and most if it has the greater part of one.
	whole, most bool
	// These say whether any of its long words is known to be common, and any not.
	commonWord, rareWord bool
}

func (r *reading) weigh(parts []part, shift int) (e evidence) {
	t := &r.text
	for _, p := range parts {
		if len(p.prints) == 0 {
			continue
		}
		for i := p.from; i < p.to; i++ {
			if r.stock[i] {
				continue
			}
			e.size, e.letters = e.size+t.words[i].size(), e.letters+t.letters(stretch{i, i + 1})
			if slot, found := r.slot(printOf(t.words[i : i+1])); found {
				e.commonWord, e.rareWord = e.commonWord || r.isCommon(slot), e.rareWord || !r.isCommon(slot)
			}
		}
		preview := p.from+shift == 0 && p.to >= len(t.words)-1 // as a chat's title is of its first message
		e.prints, e.whole = append(e.prints, p.prints...), e.whole || p.whole()
		e.most = e.most || preview || 5*(p.to-p.from) >= 3*(p.of.to-p.of.from)
	}
	return e
}

// meets holds the table in docs/copies.md.
func (e evidence) meets(bar Bar) bool {
	words := e.size / 2
	switch {
	case bar != LongSentences:
		return e.whole || e.most && words >= 6 || words >= 8
	case e.commonWord && !e.rareWord: // "Your support really means a lot to me."
		return e.whole && words >= 5 && e.letters >= 32 || words >= 10 && e.letters >= 45
	}
	return e.whole && words >= 5 && e.letters >= 22 || (e.most && words >= 7 || words >= 10) && e.letters >= 35
}

func (r *reading) take(parts []part, shift int) {
	e := r.weigh(parts, shift)
	if !e.meets(r.bar) {
		return
	}
	first, last := parts[0], parts[len(parts)-1]
	at, of := stretch{first.from, last.to}, stretch{first.of.from, last.of.to}
	if !first.whole() {
		at.from = r.widen(at, first.of.stretch).from
	}
	if !last.whole() {
		at.to = r.widen(at, last.of.stretch).to
	}
	r.add(at, of, Passage{Prints: e.prints})
}

// widen takes in the nearby words of the same sentence that the original's sentence has too, since a copy may change
// a pronoun or a tense. It also takes a last word that was cut short.
func (r *reading) widen(at, of stretch) stretch {
	const reach, leastLetters = 3, 4
	t, words := &r.text, r.original.words[of.from:of.to]
	shared := func(i int) bool {
		if t.words[i]&unspaced != 0 { // one character says too little
			j := slices.Index(words, t.words[i])
			return j >= 0 && (j > 0 && i > 0 && words[j-1] == t.words[i-1] || j+1 < len(words) && i+1 < len(t.words) && words[j+1] == t.words[i+1])
		}
		return slices.Contains(words, t.words[i]) && (t.letters(stretch{i, i + 1}) >= leastLetters || !t.isPlainWord(i))
	}
	for i := at.from - 1; i >= max(0, at.from-reach) && !t.opens(i+1) && !r.taken[i]; i-- {
		if shared(i) {
			at.from = i
		}
	}
	for i := at.to; i < min(len(t.words), at.to+reach) && !t.opens(i) && !r.taken[i]; i++ {
		if shared(i) || i == at.to && i == len(t.words)-1 && strings.Contains(r.original.textOf(of), t.textOf(stretch{i - 1, i + 1})) {
			at.to = i + 1
		}
	}
	return at
}

func (r *reading) add(at, of stretch, p Passage) {
	for i := at.from; i < at.to; i++ {
		r.taken[i] = true
	}
	p.Text = strings.Clone(r.text.text[r.text.spans[at.from].Start:r.text.closing(at.to)])
	p.Original = strings.Clone(r.original.text[r.original.spans[of.from].Start:r.original.closing(of.to)])
	p.From = r.located
	r.passages = append(r.passages, p)
}

// singles finds the long numbers and the rare words that are in no run.
func (r *reading) singles() {
	rare := make([]bool, len(r.text.words))
	for _, seen := range r.sightings {
		rare[seen.from] = rare[seen.from] || seen.Kind == Word && !seen.common
	}
	for _, seen := range r.sightings {
		if seen.Kind == Run || seen.common || r.taken[seen.from] {
			continue
		}
		shift, ok := r.locate(seen)
		if !ok {
			continue
		}
		at, of := seen.stretch, r.original.around(stretch{seen.from + shift, seen.to + shift})
		if seen.Kind == Word {
			if at, ok = r.rareWords(seen, of, rare); !ok {
				continue
			}
		}
		r.add(r.widen(at, of), of, Passage{Prints: []Print{seen.Print}, Loose: seen.Kind == Word})
	}
}

// rareWords reports whether a sentence of the text is mostly made of the rare words of one of the original's, and where those are.
// In a small store every word is rare, so one alone must be very long.
func (r *reading) rareWords(seen Sighting, of stretch, rare []bool) (at stretch, enough bool) {
	const veryLong, pairLetters, reach = 16, 20, 40
	t := &r.text
	if t.letters(seen.stretch) >= veryLong {
		return seen.stretch, true
	}
	in, at := seen.stretch, seen.stretch
	for in.from > seen.from-reach && !t.opens(in.from) {
		in.from--
	}
	for in.to < seen.to+reach && !t.opens(in.to) {
		in.to++
	}
	var shared []word
	letters := 0
	for i := in.from; i < in.to; i++ {
		if w := t.words[i]; rare[i] && !r.taken[i] && slices.Contains(r.original.words[of.from:of.to], w) && !slices.Contains(shared, w) {
			shared, letters, at = append(shared, w), letters+t.letters(stretch{i, i + 1}), stretch{min(at.from, i), max(at.to, i+1)}
		}
	}
	return at, len(shared) > 1 && letters >= pairLetters && 2*letters >= t.letters(in)
}
