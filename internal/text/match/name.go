package match

import (
	"slices"
	"strings"
)

// name is a parsed name or alias.
type name struct {
	written string
	core    []word   // without a title, a leading "The" or a legal form
	legal   []string // the spellings of its legal form, if it has one
	person  bool
}

func parseName(s string, person bool) name {
	n := name{written: s, core: splitWords(s), person: person}
	n.cutLegalForm()
	if n.legal != nil {
		n.person = false
	}
	if len(n.core) > 2 && (n.core[0].fold == "the" || n.person && is(n.core[0].fold, title) && is(n.core[0].fold, shortened)) {
		n.core = n.core[1:]
	}
	if !n.person {
		return n
	}
	for len(n.core) > 2 && is(n.core[len(n.core)-1].fold, suffix) {
		n.core = n.core[:len(n.core)-1]
	}
	for i := 1; i < len(n.core); i++ { // turn "Surname, Given" around
		if strings.Count(s, ",") == 1 && strings.Contains(s[n.core[i-1].end:n.core[i].start], ",") {
			n.core = slices.Concat(n.core[i:], n.core[:i])
			break
		}
	}
	return n
}

// legalSpellings maps a legal form's letters to all its spellings, so that L.L.C. is recognized as LLC.
var legalSpellings = func() map[string][]string {
	forms := map[string][]string{}
	for _, spellings := range legalForms {
		for _, s := range spellings {
			forms[plain(s)] = spellings
		}
	}
	return forms
}()

func (n *name) cutLegalForm() {
	const mostWords = 4
	for i := max(1, len(n.core)-mostWords); i < len(n.core); i++ {
		last := n.written[n.core[i].start:]
		// Be strict with people's names: "Se" in Lee Se and "Sá" in Ana Sá are not legal forms.
		if form := legalSpellings[plain(last)]; form != nil && (!n.person || len(plain(last)) > 2 && is(n.core[i].fold, body) || allCaps(last) && !allCaps(n.written)) {
			n.core, n.legal = n.core[:i], form
			return
		}
	}
}

func texts(words []word) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.text
	}
	return out
}

func join(words []word) string { return strings.Join(texts(words), " ") }

func withoutAnd(words []word) []word {
	return slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.fold == "and" && len(words) > 2 })
}

// canonicalWords returns the words of a name in standard order, without knowing whether it is a person's.
// Titles and suffixes stay, because "Jr." is a different person.
func canonicalWords(s string) []string {
	n := name{written: s, core: splitWords(s)}
	if n.cutLegalForm(); n.legal == nil {
		if surname, given, ok := strings.Cut(s, ","); ok && !is(plain(given), suffix) {
			n.core = splitWords(given + " " + surname)
		}
	}
	if len(n.core) > 1 && n.core[0].fold == "the" {
		n.core = n.core[1:]
	}
	words := texts(withoutAnd(n.core))
	if n.legal != nil {
		words = append(words, n.legal[0])
	}
	return words
}

// spellings returns the ways to write the name that count as certain matches.
func (n name) spellings() []string {
	cores := []string{join(n.core)}
	if !n.person {
		cores = append(cores, join(withoutAnd(n.core)))
		if len(n.core) > 1 {
			written := n.written[n.core[0].start:n.core[len(n.core)-1].end]
			cores = append(cores, strings.ReplaceAll(written, "&", " and "))
		}
	}
	all := []string{n.written}
	for _, core := range cores {
		if n.legal == nil {
			all = append(all, core)
		}
		for _, form := range n.legal {
			all = append(all, core+" "+form)
		}
	}
	if n.person && len(n.core) <= 5 && !hasDigit(n.written) {
		for i := 1; i < len(n.core); i++ {
			if !is(n.core[i-1].fold, particle) || i == len(n.core)-1 {
				all = append(all, join(n.core[i:])+", "+join(n.core[:i]))
			}
		}
	}
	var distinct []string
	for _, s := range all {
		if !slices.ContainsFunc(distinct, func(d string) bool { return plain(d) == plain(s) }) {
			distinct = append(distinct, s)
		}
	}
	return distinct
}
