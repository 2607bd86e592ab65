package match

import (
	"regexp"
	"slices"
	"strings"

	"unrecall/internal/text/lang"
)

// runEnd returns the index of the last word in the run of capitalized words that starts at word k.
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

// unclaimed splits a run of words at the subject's certain mentions, and returns the pieces between them.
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

// readName returns the words in a run of capitalized words that name another party, or nil.
func (e *examination) readName(run []word) []word {
	if e.hasShortName(run) {
		return run
	}
	whole := run
	for len(run) > 0 && (run[0].class != upper || is(run[0].fold, common) && !is(run[0].fold, title) && !e.dotted(e.wordAt(run[0].start)) &&
		(len(run) < 2 || !is(run[1].fold, body) || e.opens(e.wordAt(run[0].start)) && legalSpellings[run[1].fold] == nil)) {
		run = run[1:]
	}
	for len(run) > 0 && (run[len(run)-1].class != upper || is(run[len(run)-1].fold, common) && !is(run[len(run)-1].fold, body)) {
		run = run[:len(run)-1]
	}
	if len(run) == 0 {
		return nil
	}
	if len(run) > 1 {
		switch phrase := plain(e.text[run[0].start:run[len(run)-1].end]); {
		case e.m.otherWords[phrase] && !e.mentioned(run[0].start, run[len(run)-1].end):
			return run
		case thingPhrases[phrase]:
			return nil
		}
	}
	var names, unknown int // words that may be part of a name; how many are not the subject's
	var organization, located, titled bool
	for i, w := range run {
		mine := e.mentionOver(w.start, w.end) != nil
		if !mine && !e.mereWord(w, whole) && (e.m.otherWords[w.fold] || e.m.otherWords[w.text] && w.class == upper || e.m.otherWords[strings.TrimSuffix(w.fold, "s")]) {
			return run
		}
		s := senseOf(w.fold)
		k := e.wordAt(w.start) // a single word is an organization only after "the": "the Senate", but not "Service"
		organization = organization || s&body != 0 && !mine && (len(run) > 1 || k > 0 && e.words[k-1].fold == "the" && s&broad == 0)
		located = located || s&place != 0 && s&alsoName == 0 && (i < len(run)-1 || !opensPlace[w.fold])
		titled = titled || s&title != 0 && i < len(run)-1
		if w.class == upper && !hasDigit(w.text) && (e.dotted(e.wordAt(w.start)) && i < len(run)-1 || w.letters() > 1 && (s&(notSurname|thing) == 0 || s&alsoName != 0) && !isAcronym(w, run)) {
			names++
			if !mine && w.letters() > 1 {
				unknown++
			}
		}
	}
	if organization && !describes(run) {
		return run
	}
	if k := e.wordAt(whole[0].start); k > 0 {
		prev, rest := e.words[k-1], e.text[run[len(run)-1].end:]
		located = located || prev.text == "in" && (k < 2 || !takesPartyIn[e.words[k-2].fold])
		if takesThing[prev.fold] && e.joined(prev.end, whole[0].start) && !titled && !servesAs.MatchString(rest) {
			return nil
		}
	}
	if len(whole) > 2 && takesThing[whole[0].fold] && !titled {
		return nil
	}
	// The run names another party only if it has a word that is not the subject's. If it has two or more of the subject's words, it is only a
	// longer form of the subject's name.
	if unknown > 0 && names-unknown < 2 && !located && (titled || names > 1) {
		// "Meine Vermieterin" and "Hola Ilsa" start with an ordinary word of their language, so they are not
		// names.
		first := e.language().Words(nil, run[0].text, 0, len(run[0].text))
		if titled || len(first) == 0 || !first[0].Is(lang.The|lang.A|lang.Greeting) || first[0].Is(lang.Remark) || run[0].isInitial() {
			return run
		}
	}
	return nil
}

// describes reports whether a run has an organization word but is only a description: Bank Transfer, Billing
// Department.
func describes(run []word) bool {
	rest, last := run[:len(run)-1], run[len(run)-1]
	if len(rest) == 0 {
		return false
	}
	return is(last.fold, thing) && !is(last.fold, body) && is(rest[len(rest)-1].fold, body) ||
		units[last.fold] && !slices.ContainsFunc(rest, func(w word) bool { return vocabulary[w.fold]&common == 0 })
}

// servesAs matches the text after the name in "uses Lene Roth as her lawyer" and "uses Lene Roth's car".
var servesAs = regexp.MustCompile(`^(?:['’]s| as| for)\b`)

// mereWord reports whether a word that is also in a customer's name is an ordinary word here, as in "Will
// travel in May".
func (e *examination) mereWord(w word, run []word) bool {
	k := e.wordAt(w.start)
	switch w.fold {
	case "will":
		return len(run) == 1 && e.opens(k) && k+1 < len(e.words) && vocabulary[e.words[k+1].fold]&common != 0 && !slices.Contains([]string{"is", "was", "has", "and", "said"}, e.words[k+1].fold)
	case "april", "may", "june", "august":
		return k > 0 && (e.words[k-1].class == digit || slices.Contains([]string{"in", "since", "until", "last", "next", "of"}, e.words[k-1].fold)) && len(run) == 1 ||
			k+1 < len(e.words) && e.words[k+1].class == digit
	}
	return false
}

// hasShortName reports whether a run in mid-sentence is a name that contains a short English word: Can
// Yilmaz, Kim Do.
func (e *examination) hasShortName(run []word) bool {
	k := e.wordAt(run[0].start)
	if len(run) < 2 || len(run) > 3 || k == 0 || e.words[k-1].class != lower || e.opens(k) {
		return false
	}
	short, unknown := 0, 0
	for _, w := range run {
		switch {
		case e.mentionOver(w.start, w.end) != nil || allCaps(w.text):
			return false
		case slices.Contains([]string{"an", "can", "do", "he", "so", "to", "you", "my", "her"}, w.fold):
			short++
		case senseOf(w.fold)&^particle == 0:
			unknown++
		}
	}
	return short == 1 && unknown == len(run)-1
}

// isAcronym reports whether w is an acronym, like API in "Search API", and not part of a name written all in
// capitals.
func isAcronym(w word, run []word) bool {
	return allCaps(w.text) && w.letters() <= 4 && !slices.ContainsFunc(run, func(o word) bool { return allCaps(o.text) && o.letters() > 4 })
}
