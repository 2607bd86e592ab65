package fingerprint

import (
	"slices"
	"strings"
)

// Sighting is one occurrence of a print in a text.
type Sighting struct {
	Print Print
	Kind  Kind
	// Original is the index of the original text that has this print.
	Original int
	// Context is a hash of the words on either side.
	Context uint32

	stretch
	common bool
}

// Passage is a part of a text that copies an original.
type Passage struct {
	Text string
	// Original holds the copied sentences. From is the index of the original text that they are in.
	Original string
	From     int
	// Prints are the prints that matched.
	Prints []Print
	// Loose is true if only rare words matched, and no run of words or number did.
	Loose bool
}

// Bar is how much a text must share with an original to count as its copy.
type Bar uint8

// The values of Bar.
const (
	// Words is for a text with no known author, such as a log line. Rare words count as evidence too.
	Words Bar = iota
	// Sentences requires a whole sentence, or a long part of one.
	Sentences
	// LongSentences is for another person's text, where a short sentence may be the same by chance.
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
		r := comparison{Search: s, bar: bar, stock: make([]bool, len(s.text.words)), taken: make([]bool, len(s.text.words))}
		r.runs()
		r.singles()
		passages = append(passages, r.passages...)
	}
	return passages
}

// comparison compares one text with the originals whose prints it has.
type comparison struct {
	*Search
	bar Bar
	// stock marks the words that are in a common run. taken marks the words that are already in a passage.
	stock, taken []bool
	passages     []Passage
	located      int // the index of the original that is currently parsed
}

// locate parses a sighting's original. shift is the words' position in the original minus their position in
// the text. ok is false for a hash collision.
func (c *comparison) locate(seen Sighting) (shift int, ok bool) {
	if text := c.originals[seen.Original]; c.original.text != text {
		c.original.parse(text)
	}
	c.located = seen.Original
	words := c.text.words[seen.from:seen.to]
	for i := 0; i+len(words) <= len(c.original.words); i++ {
		if slices.Equal(c.original.words[i:i+len(words)], words) {
			return i - seen.from, true
		}
	}
	return 0, false
}

// rare returns the uncommon run prints that lie within a range of words.
func (c *comparison) rare(in stretch) (prints []Print) {
	first, _ := slices.BinarySearchFunc(c.sightings, in.from, func(seen Sighting, from int) int {
		if seen.Kind != Run { // single words are sorted after all runs
			return 1
		}
		return seen.from - from
	})
	for _, seen := range c.sightings[first:] {
		if seen.Kind != Run || seen.from >= in.to {
			break
		}
		if !seen.common && seen.to <= in.to {
			prints = append(prints, seen.Print)
		}
	}
	return prints
}

func (c *comparison) runs() {
	for _, seen := range c.sightings {
		for i := seen.from; seen.common && seen.Kind == Run && i < seen.to; i++ {
			c.stock[i] = true
		}
	}
	t, o, reached := &c.text, &c.original, 0
	for _, seen := range c.sightings {
		if seen.Kind != Run || seen.common || seen.to <= reached {
			continue
		}
		shift, ok := c.locate(seen)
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
		c.judge(run, shift)
	}
}

// part is the piece of a shared run that lies in one sentence of the original.
type part struct {
	stretch
	of     sentence
	prints []Print
}

func (p part) whole() bool { return p.to-p.from == p.of.to-p.of.from }

// judge decides which parts of a run, shared by the text and the original, are copies. Common sentences split
// the run, and each piece is judged separately.
func (c *comparison) judge(run stretch, shift int) {
	var parts []part
	for _, s := range c.original.sentences() {
		p := part{stretch: stretch{max(run.from, s.from-shift), min(run.to, s.to-shift)}, of: s}
		if p.from >= p.to {
			continue
		}
		p.prints = c.rare(p.stretch)
		label := strings.ContainsFunc(c.original.gap(s.to), isColon)
		cutShort := !p.whole() && (p.from == 0 || p.to >= len(c.text.words)-1) && p.to-p.from > 1 && !slices.Contains(c.stock[p.from:p.to], true)
		if len(p.prints) > 0 || p.whole() && !s.printed && !label || cutShort {
			parts = append(parts, p)
			continue
		}
		c.take(parts, shift)
		parts = nil
	}
	c.take(parts, shift)
}

// evidence measures the uncommon sentences in a shared run.
type evidence struct {
	prints []Print
	// size and letters count only words outside common runs, so that a template with one matching slot is not
	// a copy.
	size, letters int
	// whole is true if the run has a whole sentence. most is true if it has most of a sentence.
	whole, most bool
	// commonWord is true if any long word in the run is known to be common, and rareWord if any is not.
	commonWord, rareWord bool
}

func (c *comparison) weigh(parts []part, shift int) (e evidence) {
	t := &c.text
	for _, p := range parts {
		if len(p.prints) == 0 {
			continue
		}
		for i := p.from; i < p.to; i++ {
			if c.stock[i] {
				continue
			}
			e.size, e.letters = e.size+t.words[i].size(), e.letters+t.letters(stretch{i, i + 1})
			if slot, found := c.slot(printOf(t.words[i : i+1])); found {
				e.commonWord, e.rareWord = e.commonWord || c.isCommon(slot), e.rareWord || !c.isCommon(slot)
			}
		}
		preview := p.from+shift == 0 && p.to >= len(t.words)-1 // the text is only the start of the original, as a chat title is
		e.prints, e.whole = append(e.prints, p.prints...), e.whole || p.whole()
		e.most = e.most || preview || 5*(p.to-p.from) >= 3*(p.of.to-p.of.from)
	}
	return e
}

// meets reports whether the evidence is enough for a copy. internal/search/copies/README.md explains the
// thresholds.
func (e evidence) meets(bar Bar) bool {
	words := e.size / 2
	switch {
	case bar != LongSentences:
		return e.whole || e.most && words >= 6 || words >= 8
	case e.commonWord && !e.rareWord: // a stock phrase ("Your support really means a lot to me") must be longer to count
		return e.whole && words >= 5 && e.letters >= 32 || words >= 10 && e.letters >= 45
	}
	return e.whole && words >= 5 && e.letters >= 22 || (e.most && words >= 7 || words >= 10) && e.letters >= 35
}

func (c *comparison) take(parts []part, shift int) {
	e := c.weigh(parts, shift)
	if !e.meets(c.bar) {
		return
	}
	first, last := parts[0], parts[len(parts)-1]
	at, of := stretch{first.from, last.to}, stretch{first.of.from, last.of.to}
	if !first.whole() {
		at.from = c.widen(at, first.of.stretch).from
	}
	if !last.whole() {
		at.to = c.widen(at, last.of.stretch).to
	}
	c.add(at, of, Passage{Prints: e.prints})
}

// widen extends a passage over nearby words that are also in the original sentence, because a copy may change
// a pronoun or a tense in between. It also includes a last word that was truncated.
func (c *comparison) widen(at, of stretch) stretch {
	const reach, leastLetters = 3, 4
	t, words := &c.text, c.original.words[of.from:of.to]
	shared := func(i int) bool {
		if t.words[i]&unspaced != 0 { // one character is weak evidence, so require a matching neighbour
			j := slices.Index(words, t.words[i])
			return j >= 0 && (j > 0 && i > 0 && words[j-1] == t.words[i-1] || j+1 < len(words) && i+1 < len(t.words) && words[j+1] == t.words[i+1])
		}
		return slices.Contains(words, t.words[i]) && (t.letters(stretch{i, i + 1}) >= leastLetters || !t.isPlainWord(i))
	}
	for i := at.from - 1; i >= max(0, at.from-reach) && !t.opens(i+1) && !c.taken[i]; i-- {
		if shared(i) {
			at.from = i
		}
	}
	for i := at.to; i < min(len(t.words), at.to+reach) && !t.opens(i) && !c.taken[i]; i++ {
		if shared(i) || i == at.to && i == len(t.words)-1 && strings.Contains(c.original.textOf(of), t.textOf(stretch{i - 1, i + 1})) {
			at.to = i + 1
		}
	}
	return at
}

func (c *comparison) add(at, of stretch, p Passage) {
	for i := at.from; i < at.to; i++ {
		c.taken[i] = true
	}
	p.Text = strings.Clone(c.text.text[c.text.spans[at.from].Start:c.text.closing(at.to)])
	p.Original = strings.Clone(c.original.text[c.original.spans[of.from].Start:c.original.closing(of.to)])
	p.From = c.located
	c.passages = append(c.passages, p)
}

// singles finds the long numbers and the rare words that are in no run.
func (c *comparison) singles() {
	rare := make([]bool, len(c.text.words))
	for _, seen := range c.sightings {
		rare[seen.from] = rare[seen.from] || seen.Kind == Word && !seen.common
	}
	for _, seen := range c.sightings {
		if seen.Kind == Run || seen.common || c.taken[seen.from] {
			continue
		}
		shift, ok := c.locate(seen)
		if !ok {
			continue
		}
		at, of := seen.stretch, c.original.around(stretch{seen.from + shift, seen.to + shift})
		if seen.Kind == Word {
			if at, ok = c.rareWords(seen, of, rare); !ok {
				continue
			}
		}
		c.add(c.widen(at, of), of, Passage{Prints: []Print{seen.Print}, Loose: seen.Kind == Word})
	}
}

// rareWords reports whether a sentence of the text consists mostly of rare words from one original sentence,
// and returns where those words are. In a small store every word is rare, so a single word counts only if it
// is very long.
func (c *comparison) rareWords(seen Sighting, of stretch, rare []bool) (at stretch, enough bool) {
	const veryLong, pairLetters, reach = 16, 20, 40
	t := &c.text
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
		if w := t.words[i]; rare[i] && !c.taken[i] && slices.Contains(c.original.words[of.from:of.to], w) && !slices.Contains(shared, w) {
			shared, letters, at = append(shared, w), letters+t.letters(stretch{i, i + 1}), stretch{min(at.from, i), max(at.to, i+1)}
		}
	}
	return at, len(shared) > 1 && letters >= pairLetters && 2*letters >= t.letters(in)
}
