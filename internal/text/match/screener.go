package match

import (
	"slices"
)

// Screener looks for the terms of several subjects in one pass. It is safe for concurrent use.
type Screener struct{ all *finder }

// NewScreener returns a screener for these matchers' subjects.
func NewScreener(matchers []*Matcher) Screener {
	if len(matchers) == 1 && len(matchers[0].party.Contacts) == 0 { // with no contacts, every needle already has party 0
		return Screener{matchers[0].subject}
	}
	var needles []needle
	phones, misspelled := map[string][]phoneNeedle{}, &typos{}
	for i, m := range matchers {
		for _, n := range slices.Concat(m.subject.needles, m.subject.hashes.needles) {
			n.party = i
			needles = append(needles, n)
		}
		for _, n := range m.subject.typos.needles {
			n.party = i
			misspelled.add(n)
		}
		for digits, found := range m.subject.phones {
			for _, n := range found {
				n.party = i
				phones[digits] = append(phones[digits], n)
			}
		}
	}
	return Screener{newFinder(needles, phones, misspelled)}
}

// Screen calls found with the index of each matcher whose own Screen would hit the decoded text. It stops
// when found returns false.
func (s Screener) Screen(text []byte, found func(matcher int) bool) {
	s.all.scan(view(text), func(h hit) bool { return found(h.party) })
}
