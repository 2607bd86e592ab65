package match

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// findListed finds the directory's terms.
func (e *examination) findListed() {
	keep := func(h hit) bool {
		written := e.text[h.start:h.end]
		everydayWord := is(plain(written), everyday) && (classAt(written, 0) == lower || is(plain(written), common))
		if edgeAt(e.text, h.end) == hardEdge && h.spelled(written) && !everydayWord && !e.inPlaceholder(h.start, h.end) {
			e.listed = append(e.listed, h)
		}
		return true
	}
	for _, w := range e.words {
		for i := range w.text {
			if i > 0 && w.class != unspaced {
				break
			}
			e.m.directory.probe(e.text, w.start+i, keep)
		}
		if w.class == digit && len(e.m.phones) > 0 {
			probePhones(e.m.phones, e.text, w.start, keep)
		}
	}
	slices.SortStableFunc(e.listed, func(a, b hit) int { return a.start - b.start })
}

// listedAround returns a term of the directory that overlaps h and reaches beyond it, and one
// that lies exactly on it.
func (e *examination) listedAround(h hit) (inside, equal *needle) {
	first := sort.Search(len(e.listed), func(i int) bool { return e.listed[i].start >= h.start-2*maxTermBytes })
	for _, o := range e.listed[first:] {
		switch {
		case o.start >= h.end:
			return inside, equal
		case o.start == h.start && o.end == h.end:
			equal = o.needle
		case o.end <= h.start, o.start >= h.start && o.end <= h.end:
		case o.start <= h.start && o.end >= h.end, !strings.Contains(e.text[o.start:o.end], ","):
			// In a list, a surname and the next given name are not "Surname, Given".
			inside = o.needle
		}
	}
	return inside, equal
}

// findOthers lists the other parties: those of the directory, e-mail addresses, and what reads as a name.
func (e *examination) findOthers() {
	var found []Span
	add := func(start, end int) {
		if !e.mentioned(start, end) {
			found = append(found, Span{Start: start, End: end})
		}
	}
	for _, o := range e.listed {
		add(o.start, o.end)
	}
	for k := 0; k < len(e.words); k++ {
		w := e.words[k]
		if end := emailEnd(e.text, w.end); end > w.end && inWord(w.class) {
			add(w.start, end)
			k = e.wordAt(end) - 1
			continue
		}
		if w.class != upper {
			if w.letters() > 3 && e.m.theirWords[w.fold] && !is(w.fold, everyday) {
				add(w.start, w.end)
			}
			continue
		}
		last := e.runEnd(k)
		if start, end := w.start, e.words[last].end; e.dotted(k) && e.m.theirWords[strings.ToUpper(plain(e.text[start:end]))] {
			add(start, end)
		}
		for _, run := range e.unclaimed(k, last) {
			if run = e.readName(run); len(run) > 0 {
				add(run[0].start, run[len(run)-1].end)
			}
		}
		k = last
	}
	slices.SortFunc(found, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for _, s := range found {
		if n := len(e.others); n == 0 || s.Start >= e.others[n-1].End {
			e.others = append(e.others, s)
		}
	}
}

// mentionOver returns the first mention that overlaps a span, or nil.
func (e *examination) mentionOver(start, end int) *Mention {
	i := sort.Search(len(e.mentions), func(i int) bool { return e.mentions[i].End > start })
	if i == len(e.mentions) || e.mentions[i].Start >= end {
		return nil
	}
	return &e.mentions[i]
}

// mentioned reports whether a span lies within one mention.
func (e *examination) mentioned(start, end int) bool {
	s := e.mentionOver(start, end)
	return s != nil && s.Start <= start && end <= s.End
}

// runEnd returns the last of the capitalized words that follow one another from word k.
func (e *examination) runEnd(k int) int {
	const mostParticles, mostWords = 2, 16
	last := k
	for j := k + 1; j < min(len(e.words), k+mostWords) && j-last <= mostParticles+1; j++ {
		w, between := e.words[j], e.text[e.words[j-1].end:e.words[j].start]
		if !e.joined(e.words[j-1].end, w.start) && between != " & " && (between != ", " || !is(w.fold, body) || legalSpellings[w.fold] == nil) {
			break
		}
		if w.class == upper {
			last = j
		} else if !is(w.fold, particle) || is(w.fold, common) && (w.fold != "of" || !is(e.words[last].fold, body)) {
			break
		}
	}
	return last
}

// unclaimed splits a run of words at the subject's certain mentions.
func (e *examination) unclaimed(first, last int) (runs [][]word) {
	for k := first; k <= last+1; k++ {
		if k <= last {
			if s := e.mentionOver(e.words[k].start, e.words[k].end); s == nil || !s.Certain && s.Why != whyShared {
				continue
			}
		}
		if k > first {
			runs = append(runs, e.words[first:k])
		}
		first = k + 1
	}
	return runs
}

// readName returns those of a run of capitalized words that name another party, if any do.
func (e *examination) readName(run []word) []word {
	for len(run) > 0 && (run[0].class != upper || is(run[0].fold, common) && !is(run[0].fold, title) && !e.dotted(e.wordAt(run[0].start)) &&
		(len(run) < 2 || !is(run[1].fold, body) || e.opens(e.wordAt(run[0].start)) && legalSpellings[run[1].fold] == nil)) {
		run = run[1:]
	}
	for len(run) > 0 && (run[len(run)-1].class != upper || is(run[len(run)-1].fold, common) && !is(run[len(run)-1].fold, body)) {
		run = run[:len(run)-1]
	}
	var names, unknown int // words that may be of a name; those that are not the subject's
	var organization, located, titled bool
	for i, w := range run {
		mine := e.mentionOver(w.start, w.end) != nil
		if !mine && (e.m.theirWords[w.fold] || e.m.theirWords[w.text] && w.class == upper || e.m.theirWords[strings.TrimSuffix(w.fold, "s")]) {
			return run
		}
		s := senseOf(w.fold)
		k := e.wordAt(w.start) // alone, "the Senate" is one and "Service" is not
		organization = organization || s&body != 0 && !mine && (len(run) > 1 || k > 0 && e.words[k-1].fold == "the" && s&broad == 0)
		located = located || s&place != 0 && s&alsoName == 0
		titled = titled || s&title != 0 && i < len(run)-1
		if w.class == upper && !hasDigit(w.text) && (e.dotted(e.wordAt(w.start)) && i < len(run)-1 || w.letters() > 1 && (s&notSurname == 0 || s&alsoName != 0) && !isAcronym(w, run)) {
			names++
			if !mine && w.letters() > 1 {
				unknown++
			}
		}
	}
	if len(run) == 0 || organization {
		return run
	}
	if k := e.wordAt(run[0].start); k > 0 && e.words[k-1].text == "in" {
		located = true
	}
	// A run that holds most of the subject's name is a fuller form of it, not someone else's.
	if unknown > 0 && names-unknown < 2 && !located && (titled || names > 1) {
		return run
	}
	return nil
}

// isAcronym tells the API of "Search API" from a name that is written in capitals throughout.
func isAcronym(w word, run []word) bool {
	return allCaps(w.text) && w.letters() <= 4 && !slices.ContainsFunc(run, func(o word) bool { return allCaps(o.text) && o.letters() > 4 })
}
