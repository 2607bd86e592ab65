package match

import "strings"

// plausible uses the surrounding words to decide whether a partial name, an acronym or a typo may mean the
// subject.
func (e *examination) plausible(h hit) bool {
	written := e.text[h.start:h.end]
	if e.inForeignID(h) || e.contraction(h) || e.inPlaceholder(h.start, h.end) {
		return false
	}
	before, after := e.neighbours(h.start, h.end)
	switch h.shape {
	case typoShape:
		return !is(plain(written), everyday|thing) && (h.person || !e.m.otherWords[plain(written)])
	case capitalsShape:
		// Two capitals often mean something else (IV, US, OK), so accept initials only if they stand alone and are no everyday word.
		if h.person || len(h.text) == 2 {
			return after == nil && (before == nil || !before.isInitial()) && !is(h.text, everyday|suffix) ||
				h.person && strings.Contains(written, ".") && after == nil && before == nil
		}
		return !is(h.text, everyday) || !e.shouted
	}
	if h.capital && !e.capitalized(h) {
		return false
	}
	// Reject place names, and a different name that starts the same way: "Ilsa II" is not Ilsa Varnhagen.
	if e.namesPlace(h, before, after) || h.person && e.foreign(after) && len(after.text) > 1 && strings.Trim(after.text, "IVXL") == "" {
		return false
	}
	// A plural or a middle name is too weak a match if another party's name has the same word.
	if fold := plain(written); h.person && (h.weak && e.m.otherWords[fold] && strings.HasSuffix(fold, "s") || h.middle && e.m.words[fold]) {
		return false
	}
	if after != nil && (hasDigit(after.text) || is(after.fold, title) || !h.person && allCaps(after.text)) {
		after = nil
	}
	return !h.weak || !e.foreign(before) && !e.foreign(after) && (!e.opens(e.wordAt(h.start)) || !is(plain(written), common))
}

// namesPlace reports whether a partial name is used as a place name here, as in "Varnhagen Street" or "in
// Ghent".
func (e *examination) namesPlace(h hit, before, after *word) bool {
	if e.foreign(after) && is(after.fold, place) && !is(after.fold, alsoName) ||
		e.foreign(before) && (before.fold == "st" || is(before.fold, place) && !is(before.fold, alsoName) && (!h.person || beforePlace[before.fold])) {
		return true
	}
	k := e.wordAt(h.start)
	if k == 0 || classAt(e.text, h.start) == lower || strings.HasPrefix(e.text[h.end:], "'") || strings.HasPrefix(e.text[h.end:], "’") || h.person {
		return false
	}
	switch prev := e.words[k-1]; prev.text {
	case "in", "In", "near":
		return true
	case "of":
		return k > 1 && is(e.words[k-2].fold, place)
	}
	next := e.wordAt(h.end)
	return next < len(e.words) && strings.HasPrefix(e.text[h.end:], ", ") && e.words[next].class == upper && is(e.words[next].fold, place)
}

// foreign reports whether w is set and is in none of the subject's names.
func (e *examination) foreign(w *word) bool {
	if w == nil {
		return false
	}
	_, mine := e.m.words[w.fold]
	return !mine
}

// neighbours returns the capitalized words directly before and after a span, which may form one name with it.
func (e *examination) neighbours(start, end int) (before, after *word) {
	if k := e.wordAt(start) - 1; k >= 0 && e.words[k].class == upper && e.joined(e.words[k].end, start) && !is(e.words[k].fold, common) {
		before = &e.words[k]
	}
	if k := e.wordAt(end); k < len(e.words) && e.words[k].start >= end && e.words[k].class == upper && e.joined(end, e.words[k].start) &&
		(!is(e.words[k].fold, common) || is(e.words[k].fold, body)) {
		after = &e.words[k]
	}
	return e.unlisted(before), e.unlisted(after)
}

// unlisted returns w, or nil if w is part of a full name in the directory.
func (e *examination) unlisted(w *word) *word {
	if w != nil {
		if inside, _ := e.listedAround(hit{start: w.start, end: w.end}); inside != nil && inside.shape == nameShape {
			return nil
		}
	}
	return w
}

// inLongerName reports whether a full name is part of a longer one: Ilsa Varnhagen-Roth, Acme Corp Holdings.
func (e *examination) inLongerName(h hit) bool {
	written := e.text[h.start:h.end]
	if classAt(e.text, h.start) != upper || !strings.Contains(written, " ") && len(splitWords(h.text)) > 1 {
		return false
	}
	before, after := e.neighbours(h.start, h.end)
	// German capitalizes all nouns, as in "meine Vermieterin Ilsa Varnhagen", so only a hyphen extends the
	// name.
	if (before != nil || after != nil) && h.person && e.language().CapitalizesNouns {
		return before != nil && e.text[before.end] == '-' || after != nil && e.text[h.end] == '-'
	}
	shouted := func(w *word) bool { return allCaps(w.text) && !is(w.fold, body|suffix) }
	if e.foreign(after) && !shouted(after) && !hasDigit(after.text) {
		last := e.words[e.wordAt(h.end)-1].fold
		if is(after.fold, body) || after.fold == "jr" || after.fold == "sr" || !is(after.fold, notSurname|suffix) && legalSpellings[last] == nil {
			return true
		}
	}
	// The first word of a sentence always has a capital, so it extends the name only if joined by a hyphen.
	return e.foreign(before) && !shouted(before) && !hasDigit(before.text) && !is(before.fold, title|particle|body) &&
		(e.text[before.end] == '-' || !e.opens(e.wordAt(before.start)) && (!h.person || !is(before.fold, broad)))
}

// inForeignID reports whether a word of the name is inside what looks like someone else's id: ilsa2, ilsa-b.
func (e *examination) inForeignID(h hit) bool {
	from, to := token(e.text, h.start, h.end)
	if from == h.start && to == h.end {
		return false
	}
	written := e.text[h.start:h.end]
	if e.m.ids[written] && !allCaps(written) && classAt(written, 0) == lower || edgeAt(e.text, h.end) == softEdge && classAt(e.text, h.end) == digit {
		return true
	}
	if classAt(written, 0) != lower {
		return false
	}
	for _, w := range splitWords(e.text[from:h.start] + " " + e.text[h.end:to]) {
		// Four or eight digits are probably a year or date in a file name, not part of an id.
		if w.letters() <= 2 || hasDigit(w.text) && w.letters() != 4 && w.letters() != 8 {
			return true
		}
	}
	return false
}

// contraction reports whether the hit is part of a word with an apostrophe, like Don in "Don't" or Brien in
// "O'Brien".
func (e *examination) contraction(h hit) bool {
	for _, apostrophe := range [...]string{"'", "’"} {
		if rest, ok := strings.CutPrefix(e.text[h.end:], apostrophe+"t"); ok && classAt(rest, 0) == gap {
			return true
		}
		if _, mine := e.m.words["o"]; !mine && strings.HasSuffix(e.text[:h.start], "O"+apostrophe) {
			return true
		}
	}
	return false
}

// inPlaceholder reports whether a span is inside a placeholder from an earlier rewrite: "[removed]" or
// "Customer A".
func (e *examination) inPlaceholder(start, end int) bool {
	if strings.HasSuffix(e.text[:start], "[") && strings.HasPrefix(e.text[start:], "removed]") {
		return true
	}
	k := e.wordAt(start)
	for _, k := range [...]int{k, k - 1} {
		if k >= 0 && k+1 < len(e.words) && end <= e.words[k+1].end && (e.words[k].text == "Customer" || e.words[k].text == "Contact") &&
			len(e.words[k+1].text) <= 2 && e.words[k+1].class == upper && allCaps(e.words[k+1].text) && !hasDigit(e.words[k+1].text) &&
			e.text[e.words[k].end:e.words[k+1].start] == " " {
			return true
		}
	}
	return false
}

// capitalized reports whether each main word of a hit has a capital, where its script has any.
func (e *examination) capitalized(h hit) bool {
	for _, w := range e.words[e.wordAt(h.start):] {
		if w.start >= h.end {
			break
		}
		if w.class == lower && (w.start == h.start || !is(w.fold, body) && (w.end == h.end || !is(w.fold, particle|common) && w.letters() > 2)) {
			return false
		}
	}
	return true
}

// joined reports whether text[from:to] can separate two words of one name, as a space or a hyphen can.
func (e *examination) joined(from, to int) bool {
	switch e.text[from:to] {
	case " ", "\u00a0", "-", "'", "’":
		return true
	case ". ", ".":
		k := e.wordAt(from) - 1
		return k >= 0 && (e.words[k].isInitial() || is(e.words[k].fold, shortened))
	}
	return false
}

// dotted reports whether word k is an initial with its full stop.
func (e *examination) dotted(k int) bool {
	return e.words[k].isInitial() && strings.HasPrefix(e.text[e.words[k].end:], ".")
}

// opens reports whether word k starts a sentence, line or quotation, which would explain its capital.
func (e *examination) opens(k int) bool {
	return k == 0 || strings.ContainsAny(e.text[e.words[k-1].end:e.words[k].start], ".!?:\n\"“>|") && !e.joined(e.words[k-1].end, e.words[k].start)
}
