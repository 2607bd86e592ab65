package match

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// doubtful reports whether a mention is too uncertain to delete its sentence without a review.
func (e *examination) doubtful(s Mention) bool {
	switch s.Why {
	case whyWord, whyLonger, whyTypo, whyOtherName:
		return true
	case whyPart:
		return e.m.words[plain(e.text[s.Start:s.End])] || e.touched(s)
	}
	return (s.Why == whyName || s.Why == whyAlias) && (e.touched(s) || e.holdsListed(s) || e.paired(s) || e.byChance(s))
}

// byChance reports whether the words of a name may be next to each other by chance: across the end of a
// sentence, or as everyday lower-case words ("mark price as final" for Mark Price).
func (e *examination) byChance(s Mention) bool {
	first, end := e.wordAt(s.Start), e.wordAt(s.End)
	everydayWords := end-first > 1
	for k := first; k < end; k++ {
		w := e.words[k]
		if k+1 < end && strings.HasPrefix(e.text[w.end:], ". ") && !e.abbreviated(k) {
			return true
		}
		everydayWords = everydayWords && w.class == lower && is(w.fold, everyday|thing) && (k+1 == end || e.text[w.end] == ' ')
	}
	return everydayWords
}

// holdsListed reports whether a mention contains another party's name. A one-word name happens too often to
// count, except inside an organization's long name.
func (e *examination) holdsListed(s Mention) bool {
	first := sort.Search(len(e.listed), func(i int) bool { return e.listed[i].start >= s.Start })
	for _, o := range e.listed[first:] {
		if o.start >= s.End {
			break
		}
		if o.end <= s.End && (strings.Contains(o.text, " ") || e.wordAt(s.End)-e.wordAt(s.Start) > 2 && e.m.organization) {
			return true
		}
	}
	return false
}

// stranger reports whether a sentence has a single capitalized word that is used like a name: "Tobin met
// her", "with Tobin", "the Roths". It is not a full name, but it may still be a person.
func (e *examination) stranger(s Sentence) bool {
	const longSentence = 20 // in words; such a sentence is rarely about one party only
	first := e.wordAt(s.Start)
	long := e.wordAt(s.End)-first >= longSentence
	for k := first; k < len(e.words) && e.words[k].end <= s.End; k++ {
		w := e.words[k]
		if k > first && w.class == unspaced && e.words[k-1].class == lower && e.mentionOver(w.start, w.end) == nil {
			return true
		}
		if w.class != upper || w.letters() < 3 || hasDigit(w.text) || e.mentionOver(w.start, w.end) != nil {
			continue
		}
		if long && k > first && vocabulary[w.fold]&(common|place|alsoName|broad|thing) == 0 {
			return true
		}
		// "the" before a capitalized plural names a team or a family ("the Bakers"), so count it as another party.
		if k > first && e.words[k-1].fold == "the" && strings.HasSuffix(w.fold, "s") && !is(w.fold, place) && e.runEnd(k) == k {
			return true
		}
		if is(w.fold, everyday|thing) {
			continue
		}
		rest := e.text[w.end:]
		if strings.HasPrefix(rest, "'s") || strings.HasPrefix(rest, "’s") {
			return true
		}
		if k == first {
			if strings.HasPrefix(rest, " ") && !inflected(w.fold) {
				return true
			}
		} else if prev := e.words[k-1].fold; takesParty[prev] || prev == "of" || prev == "to" && k > 1 && takesParty[e.words[k-2].fold] {
			return true
		}
	}
	return false
}

// touched reports whether a capitalized word is directly next to a mention. inLongerName ignores such a word
// if it is common or starts the sentence, but it still makes the mention doubtful.
func (e *examination) touched(s Mention) bool {
	if before, _ := e.neighbours(s.Start, s.End); e.foreign(before) && senseOf(before.fold) == 0 && !allCaps(before.text) {
		return !inflected(before.fold)
	}
	k := e.wordAt(s.End)
	return k < len(e.words) && e.words[k].class == upper && e.words[k].start == s.End+1 && e.text[s.End] == ' ' && !e.shouted &&
		!hasDigit(e.words[k].text) && e.words[k].text != "I" && !strings.HasSuffix(e.words[k].fold, "day")
}

// paired reports whether a name in Chinese, Japanese or Korean has "and" next to it. These scripts have no
// capitals, so this is the only sign of a second party who is not in the directory.
func (e *examination) paired(s Mention) bool {
	before, _ := utf8.DecodeLastRuneInString(e.text[:s.Start])
	after, _ := utf8.DecodeRuneInString(e.text[s.End:])
	return strings.ContainsAny(string(before)+string(after), "和与與跟及、と와과")
}
