package match

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// name is a name or an alias, taken apart.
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
	for i := 1; i < len(n.core); i++ { // Surname, Given
		if strings.Count(s, ",") == 1 && strings.Contains(s[n.core[i-1].end:n.core[i].start], ",") {
			n.core = slices.Concat(n.core[i:], n.core[:i])
			break
		}
	}
	return n
}

// legalSpellings finds a legal form by its letters, so that L.L.C. is LLC.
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
		// Lee Se and Ana Sá are people.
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

// canonicalWords reads s without knowing its kind. A title or a suffix stays: Jr. is another man.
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

// spellings returns the ways to write the name that leave no doubt.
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

// telling reports whether a word of a name says something about whose name it is.
func (n name) telling(w word) bool {
	switch {
	case w.class == digit || w.letters() < 2:
		return false
	case n.person:
		return !is(w.fold, particle|suffix) && (!is(w.fold, title) || is(w.fold, alsoName) || w == n.core[len(n.core)-1])
	}
	return !is(w.fold, common|title|particle|body|broad|place)
}

// hints returns needles for the forms that may stand for the name.
func (n name) hints() []needle {
	if hints := n.unspacedHints(); hints != nil {
		return hints
	}
	if n.person {
		return n.personHints()
	}
	return n.organizationHints()
}

// unspacedHints finds the given name in a Chinese, Japanese or Korean name written as one word.
func (n name) unspacedHints() []needle {
	if len(n.core) != 1 || n.core[0].class != unspaced {
		return nil
	}
	s := n.core[0].text
	for _, spellings := range legalForms {
		for _, form := range spellings {
			if core := strings.TrimSuffix(strings.TrimPrefix(s, form), form); core != s && checkName(core) == nil {
				return []needle{{shape: partShape, text: core}}
			}
		}
	}
	letters := []rune(s)
	if !n.person || len(letters) < 3 || len(letters) > 4 {
		return nil
	}
	hints := []needle{{shape: partShape, text: string(letters[len(letters)-2:])}}
	if len(letters) == 4 {
		hints = append(hints, needle{shape: partShape, text: string(letters[:2])})
	}
	return hints
}

func (n name) personHints() (hints []needle) {
	const shortestNickname = 4
	var initials string
	var telling []word
	for _, w := range n.core {
		if w.class == upper || w.class == lower && !is(w.fold, particle) {
			initials += string([]rune(w.fold)[:min(1, w.letters())])
		}
		if !n.telling(w) {
			continue
		}
		telling = append(telling, w)
		hints = append(hints, needle{
			shape: partShape, text: w.text, surname: len(telling) > 1 && w == n.core[len(n.core)-1],
			capital: is(w.fold, everyday) || w.letters() < 3, weak: vocabulary[w.fold]&common != 0 && w.letters() > 2,
		})
		if letters := []rune(w.text); len(telling) == 1 && w.class == upper { // Phil, Alex
			for size := shortestNickname; size < len(letters)-1; size++ {
				if short := string(letters[:size]); !is(plain(short), everyday) {
					hints = append(hints, needle{shape: partShape, text: short, capital: true, weak: true})
				}
			}
		}
	}
	if len(telling) > 1 {
		first, last := telling[0], telling[len(telling)-1]
		hints = append(hints, needle{shape: partShape, text: first.text + " " + last.text, capital: is(first.fold+last.fold, everyday)})
		if last.letters() > 3 && last.class == upper && !is(last.fold+"s", everyday) { // the family, or a German genitive
			hints = append(hints, needle{shape: partShape, text: last.text + "s", capital: true, weak: true})
		}
		if last.letters() >= minTypoWord && first.class != unspaced { // user names: ivarnhagen, varnhageni
			initial := string([]rune(first.text)[0])
			hints = append(hints,
				needle{shape: partShape, text: initial + " " + last.text, why: whyInitials},
				needle{shape: partShape, text: last.text + initial, why: whyInitials})
		}
	}
	if letters := []rune(initials); len(letters) > 1 {
		hints = append(hints, needle{shape: capitalsShape, text: initials, why: whyInitials})
		if len(letters) > 2 {
			hints = append(hints, needle{shape: capitalsShape, text: string(letters[0]) + string(letters[len(letters)-1]), why: whyInitials})
		}
	}
	return hints
}

func (n name) organizationHints() (hints []needle) {
	const longestRun = 6
	words := n.core
	if len(words) > 1 && words[0].fold == "the" {
		words = words[1:]
	}
	if len(words) < len(splitWords(n.written)) && checkName(join(words)) == nil {
		hints = append(hints, needle{shape: partShape, text: join(words), capital: !slices.ContainsFunc(words, n.rare)})
	}
	qualifier := slices.IndexFunc(words, func(w word) bool {
		return is(w.fold, particle|common) && w.class == lower && w.fold != "and" && w.fold != "s"
	})
	head := len(words) - 1 // the noun that the rest describes: "Bank" in "Royal Bank of Ruritania"
	if qualifier > 0 {
		head = qualifier - 1
	}
	for i, w := range words {
		if is(w.fold, particle) || len(words) == 1 {
			continue
		}
		switch {
		case n.telling(w):
			hints = append(hints, needle{shape: partShape, text: w.text, capital: i > 0 || !n.rare(w) || !generic(words[1:]), weak: i > 0 && !n.rare(w) || i > head})
		case i == head && (is(w.fold, body) || strings.HasSuffix(w.fold, "s") && !is(w.fold, place|common)), i == 0 && w.letters() > 2 && !is(w.fold, broad|body|title|place) && w.class != digit:
			hints = append(hints, needle{shape: partShape, text: w.text, capital: true, weak: true})
		}
		for j := i + 1; j < min(len(words), i+longestRun); j++ {
			run := words[i : j+1]
			holdsHead := i <= head && head <= j
			holdsHead = holdsHead || i == 0 && is(words[j].fold, body)
			if len(run) < len(words) && !is(words[j].fold, particle) && (holdsHead || slices.ContainsFunc(run, n.telling)) && (holdsHead || !is(w.fold, place)) {
				hints = append(hints, needle{shape: partShape, text: join(run), capital: true, weak: !holdsHead && i > 0})
			}
		}
	}
	for _, country := range [...][2]string{{"United States", "US"}, {"United Kingdom", "UK"}} {
		if rest, ok := strings.CutPrefix(join(words), country[0]+" "); ok {
			hints = append(hints, needle{shape: partShape, text: country[1] + " " + rest, capital: true})
		}
	}
	return append(hints, n.acronyms(words)...)
}

// generic is true of words that only say what kind of organization it is.
func generic(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !is(w.fold, body|broad|particle) })
}

func (n name) rare(w word) bool { return n.telling(w) && !is(w.fold, everyday) && w.letters() > 3 }

func (n name) acronyms(words []word) (hints []needle) {
	var all, main, kept string // every initial; those of the main words; the same with acronyms kept whole
	for _, w := range words {
		if w.class != upper && w.class != lower || w.fold == "s" && w.class == lower || w.fold == "" {
			continue
		}
		initial := string([]rune(w.fold)[0])
		all += initial
		if is(w.fold, particle) || w.class == lower && is(w.fold, common) {
			continue
		}
		main += initial
		if allCaps(w.text) {
			initial = w.fold
		}
		kept += initial
	}
	forms := []string{all, main, kept}
	if n.legal != nil && len(main) > 1 {
		forms = append(forms, main+n.legal[0][:1])
	}
	if len(main) > 3 && utf8.ValidString(main[:len(main)-1]) { // the last word is often a branch or a country
		forms = append(forms, main[:len(main)-1])
	}
	if rest, ok := strings.CutPrefix(main, "us"); ok && len(rest) > 2 { // a federal body goes by both
		forms = append(forms, rest)
	}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		if len(words) > 1 && checkName(form) == nil {
			hints = append(hints, needle{shape: capitalsShape, text: form, why: whyAcronym})
		}
	}
	return hints
}
