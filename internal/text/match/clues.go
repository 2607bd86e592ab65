package match

import (
	"bytes"
	"slices"

	"unrecall/internal/text/decode"
)

// A matcher needs few of a large directory's entries to judge a text as it would with them all: those
// that have something of its subject's, and those that the text has something of. Clues find both.

// Clues visits what can make a party matter to a matcher. Parties with the same clue and sort matter in the same way.
func Clues(p Party, visit func(clue, sort string)) {
	for _, n := range needles(p, false) {
		visit(n.canonical(), string(rune('0'+n.shape))+plain(n.text))
	}
	for _, id := range p.AllIDs() {
		visit(asName(key(id)), id) // it may read like the subject's name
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
		n.eachTelling(func(word string, _, small bool) {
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

// SubjectClues visits the clues of the parties that have something of a subject's.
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

// ValueClues visits the clues of the parties that a value has something of. Each is valid only during the call.
func ValueClues(value []byte, visit func(clue []byte)) {
	candidates := Candidates{Visit: func(clue, _ []byte) {
		if visit(clue); bytes.HasSuffix(clue, []byte("s")) { // a genitive, or the family
			visit(clue[:len(clue)-1])
		}
	}}
	const piece = 64 << 10 // listing a text's candidates takes several times its size
	decode.Walk(value, func(text []byte) {
		for ; len(text) > 0; text = text[min(len(text), piece):] {
			candidates.inText(text[:min(len(text), piece+2*maxTermBytes)], false)
		}
	})
}
