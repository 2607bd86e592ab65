package match

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// distinctive reports whether a word of a name helps to identify the party, unlike "Dr", "van" or "Group".
func (n name) distinctive(w word) bool {
	switch {
	case w.class == digit || w.letters() < 2 || vocabulary[w.fold]&common != 0 && hasDigit(n.written):
		// "Customer 17" has no distinctive word.
		return false
	case n.person:
		return !is(w.fold, particle|suffix) && (!is(w.fold, title) || is(w.fold, alsoName) || w == n.core[len(n.core)-1])
	}
	return !is(w.fold, common|title|particle|body|broad|place)
}

// hints returns needles for uncertain forms of the name, such as a surname alone, initials or an acronym.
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
	var distinctive []word
	for _, w := range n.core {
		if w.class == upper || w.class == lower && !is(w.fold, particle) {
			initials += string([]rune(w.fold)[:min(1, w.letters())])
		}
		if !n.distinctive(w) {
			continue
		}
		distinctive = append(distinctive, w)
		hints = append(hints, needle{
			shape: partShape, text: w.text,
			middle:  len(distinctive) > 1 && w != n.core[len(n.core)-1],
			capital: is(w.fold, everyday|thing) || w.letters() < 3, weak: vocabulary[w.fold]&common != 0 && w.letters() > 2 || opensPlace[w.fold] && w != n.core[len(n.core)-1],
		})
		if letters := []rune(w.text); len(distinctive) == 1 && w.class == upper { // short forms such as Phil or Alex
			for size := shortestNickname; size < len(letters)-1; size++ {
				if short := string(letters[:size]); !is(plain(short), everyday) {
					hints = append(hints, needle{shape: partShape, text: short, capital: true, weak: true})
				}
			}
		}
	}
	if len(distinctive) > 1 {
		first, last := distinctive[0], distinctive[len(distinctive)-1]
		hints = append(hints, needle{shape: partShape, text: first.text + " " + last.text, capital: is(first.fold+last.fold, everyday)})
		if last.letters() > 3 && last.class == upper && !is(last.fold+"s", everyday) { // "the Varnhagens", or a German possessive
			hints = append(hints, needle{shape: partShape, text: last.text + "s", capital: true, weak: true})
		}
		if last.letters() >= minTypoWord && first.class != unspaced { // user names: ivarnhagen, varnhageni
			initial := string([]rune(first.text)[0])
			hints = append(hints,
				needle{shape: partShape, text: initial + " " + last.text, why: whyInitials},
				needle{shape: partShape, text: last.text + strings.ToLower(initial), why: whyInitials})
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
		case n.distinctive(w):
			hints = append(hints, needle{shape: partShape, text: w.text, capital: i > 0 || !n.rare(w) || !generic(words[1:]), weak: i > 0 && !n.rare(w) || i > head})
		case i == head && (is(w.fold, body) || strings.HasSuffix(w.fold, "s") && !is(w.fold, place|common)), i == 0 && w.letters() > 2 && !is(w.fold, broad|body|title|place) && w.class != digit:
			hints = append(hints, needle{shape: partShape, text: w.text, capital: true, weak: true})
		}
		for j := i + 1; j < min(len(words), i+longestRun); j++ {
			run := words[i : j+1]
			holdsHead := i <= head && head <= j
			holdsHead = holdsHead || i == 0 && is(words[j].fold, body)
			if len(run) < len(words) && !is(words[j].fold, particle) && (holdsHead || slices.ContainsFunc(run, n.distinctive)) && (holdsHead || !is(w.fold, place)) {
				hints = append(hints, needle{shape: partShape, text: join(run), capital: true, weak: !holdsHead && i > 0})
			}
		}
	}
	for _, country := range [...][2]string{{"United States", "US"}, {"United Kingdom", "UK"}} {
		if rest, ok := strings.CutPrefix(join(words), country[0]+" "); ok {
			hints = append(hints, needle{shape: partShape, text: country[1] + " " + rest, capital: true})
		}
	}
	if qualifier == 1 && len(words) == 3 { // Ruritania Bank or Ruritanian Bank, for the Bank of Ruritania
		for _, ending := range [...]string{"", "n"} {
			hints = append(hints, needle{shape: partShape, text: words[2].text + ending + " " + words[0].text, capital: true})
		}
	}
	return slices.Concat(hints, n.acronyms(words), n.acronyms(splitCompounds(words)))
}

// generic reports whether the words only describe a kind of organization, like "Global Services".
func generic(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !is(w.fold, body|broad|particle) })
}

// splitCompounds splits words that contribute two letters to an acronym: QuillWorks, Northwest, Railroad.
func splitCompounds(words []word) (parts []word) {
	for _, w := range words {
		start := 0
		for i := range w.text {
			if i > 2 && (edgeAt(w.text, i) == softEdge || slices.Contains([]string{"east", "west", "road", "way", "ways", "line", "lines", "craft", "ball", "land"}, w.text[i:])) {
				parts, start = append(parts, word{text: w.text[start:i], fold: plain(w.text[start:i]), class: w.class}), i
			}
		}
		parts = append(parts, word{text: w.text[start:], fold: plain(w.text[start:]), class: w.class})
	}
	return parts
}

func (n name) rare(w word) bool {
	return n.distinctive(w) && !is(w.fold, everyday|thing) && w.letters() > 3
}

func (n name) acronyms(words []word) (hints []needle) {
	var all, main, kept string // all initials; initials of main words; the same with acronyms kept whole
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
	// Also try without the last word, which is often a branch or a country.
	if len(main) > 3 && utf8.ValidString(main[:len(main)-1]) {
		forms = append(forms, main[:len(main)-1])
	}
	if rest, ok := strings.CutPrefix(main, "us"); ok && len(rest) > 2 { // US agencies are known with and without the "US"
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
