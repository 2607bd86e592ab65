package fingerprint

import "unrecall/internal/text/decode"

// Screen finds which of several searches have a print in a text. It runs on every text of every store, so it
// usually allocates nothing. It is not safe for concurrent use.
type Screen struct {
	searches []*Search
	filter   filter
	// idle caches prints that no search wants, indexed by their low bits. A common phrase then costs one
	// lookup, however many searches there are.
	idle  []Print
	words []word
}

// NewScreen returns a screen for at least one search.
func NewScreen(searches []*Search) *Screen {
	if len(searches) == 1 {
		return &Screen{searches: searches, filter: searches[0].filter}
	}
	const idleSlots = 1 << 16
	prints := 0
	for _, s := range searches {
		prints += s.prints
	}
	f := newFilter(prints)
	for _, s := range searches {
		s.eachPrint(func(_ int, words []word) { f.add(words) })
	}
	return &Screen{searches: searches, filter: f, idle: make([]Print, idleSlots)}
}

// Text calls found with the index of each search that has an uncommon print in the text. It may report the
// same search many times.
func (c *Screen) Text(text []byte, look Look, found func(search int)) {
	if tooShort(text) || decode.IsUUID(text) {
		return
	}
	for _, window := range windows(view(text)) {
		c.words = split(c.words[:0], nil, window)
		c.filter.each(c.words, look, func(_ stretch, p Print) { c.lookUp(p, found) })
	}
}

// tooShort reports whether a text is too short to hold a passage. Most ids and JSON member names are.
func tooShort(text []byte) bool {
	if len(text) >= leastLetters {
		return false
	}
	digits := 0
	for _, c := range text {
		if isDigit(c) {
			digits++
		}
	}
	return digits < leastDigits
}

func (c *Screen) lookUp(p Print, found func(search int)) {
	at := int(p) & (len(c.idle) - 1) //nolint:gosec // a print has 40 bits
	if c.idle != nil && c.idle[at] == p {
		return
	}
	wanted := false
	for i, s := range c.searches {
		if slot, has := s.slot(p); has && !s.isCommon(slot) {
			wanted = true
			found(i)
		}
	}
	if !wanted && c.idle != nil {
		c.idle[at] = p
	}
}
