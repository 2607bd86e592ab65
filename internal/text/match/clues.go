package match

import (
	"bytes"
	"slices"

	"unrecall/internal/text/decode"
)

// A matcher does not need the whole directory of customers. It only needs the entries that share a word, id
// or address with its subject or with the text being read. Clues are the lookup keys that find those entries.

// Clues visits the lookup keys of a party. Parties with the same clue and the same sort affect a matcher in
// the same way.
func Clues(p Party, visit func(clue, sort string)) {
	for _, n := range needles(p, false) {
		visit(n.canonical(), string(rune('0'+n.shape))+plain(n.text))
	}
	for _, id := range p.AllIDs() {
		visit(asName(key(id)), id) // the id may look like the subject's name
	}
	for _, s := range p.Phones {
		if number, ok := parsePhone(s); ok {
			for _, digits := range number.spellings() {
				visit(phonePrefix+digits, number.country)
			}
		}
	}
	for _, s := range append([]string{p.Name}, p.Aliases...) {
		n, told := parseName(s, p.Kind != Organization), []string(nil)
		n.eachDistinctive(func(word string, _, small bool) {
			sort := "telling " + word
			if told = append(told, word); small {
				sort = "small " + word
			}
			visit(asName(key(word)), sort)
		})
		for _, w := range n.core {
			if !slices.Contains(told, w.fold) {
				visit(asName(key(w.fold)), "word "+w.fold)
			}
		}
	}
}

// SubjectClues visits the clues that find parties who share a word, id or address with the subject.
func SubjectClues(subject Party, visit func(clue string)) {
	for i, p := range family(subject) {
		Clues(p, func(clue, _ string) { visit(clue) })
		for _, n := range memberNeedles(i, p, true) {
			visit(asName(n.key))
			for _, w := range splitWords(n.text) {
				if n.shape == nameShape {
					visit(asName(key(w.fold)))
				}
			}
		}
	}
}

// ValueClues visits the clues that find parties whom a value may mention. Each clue is valid only during the
// call.
func ValueClues(value []byte, visit func(clue []byte)) {
	candidates := Candidates{Visit: func(clue, _ []byte) {
		if visit(clue); bytes.HasSuffix(clue, []byte("s")) { // also try without the s of a possessive or plural
			visit(clue[:len(clue)-1])
		}
	}}
	const piece = 64 << 10 // limits memory: candidates take several times the text's size
	decode.Walk(value, func(text []byte) {
		for ; len(text) > 0; text = text[min(len(text), piece):] {
			candidates.inText(text[:min(len(text), piece+2*maxTermBytes)], false)
		}
	})
}
