package match

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Sentence is a sentence, a line or an item of a list, without its bullet and the space around it.
type Sentence struct {
	Start, End int
	Mentions   []Mention
	About      bool // it names the subject, or refers back to a sentence that does
	Others     bool // it names another party
	Under      bool // it is in a list headed by the subject's name, or continues a quotation of the subject
	Prose      bool // it is real text, not an id, date, enum or label
	Parties    []Other

	doubt bool // About is uncertain: "It is late." may refer to nothing
}

// Sentences splits a plain text, already unescaped, into sentences. A mention inside an e-mail address is
// widened to the whole address.
func (m *Matcher) Sentences(text string) []Sentence {
	e := m.examine(text)
	for i := range e.mentions {
		s := &e.mentions[i]
		if end := emailEnd(text, s.End); end > s.End && (i+1 == len(e.mentions) || end <= e.mentions[i+1].Start) {
			s.End, s.Address = end, true
		}
		// Also widen a mention in the domain, such as acme in bob@acme.example.
		if at := s.Start - 1; at > 0 && text[at] == '@' {
			start := len(strings.TrimRightFunc(text[:at], func(r rune) bool { return inWord(glyphOf(r).class) || r < utf8.RuneSelf && isLocalSign(byte(r)) }))
			if end := emailEnd(text, at); start < at && end > s.End && (i == 0 || e.mentions[i-1].End <= start) && (i+1 == len(e.mentions) || end <= e.mentions[i+1].Start) {
				s.Start, s.End, s.Address = start, end, true
			}
		}
	}
	all, others := e.sentences(), e.others
	for i := range all {
		for ; len(others) > 0 && others[0].Start < all[i].End; others = others[1:] {
			all[i].Parties = append(all[i].Parties, e.describe(others[0]))
		}
	}
	return all
}

func (e *examination) sentences() []Sentence {
	all := e.split()
	mentions, others := e.mentions, e.others
	var follows, contested bool // the previous sentence was about the subject; it also named another party
	var lastNamed, speaks bool  // nobody has been named since the subject; "I" means the subject
	var heads, quotes bool      // the subject's name heads the list that follows; the subject is being quoted
	for i := range all {
		s := &all[i]
		n := 0
		for n < len(mentions) && mentions[n].Start < s.End {
			n++
		}
		s.Mentions, mentions = mentions[:n], mentions[n:]
		firstOther := s.End
		for ; len(others) > 0 && others[0].Start < s.End; others = others[1:] {
			s.Others, firstOther = true, min(firstOther, others[0].Start)
		}
		words := e.words[e.wordAt(s.Start):e.wordAt(s.End)]
		// In a text of several lines, even a one-word line counts as content that a delete would lose.
		s.Prose = e.isProse(*s, words) || len(all) > 1 && slices.ContainsFunc(words, func(w word) bool { return w.class != digit && !hasDigit(w.text) })
		if n > 0 {
			s.About, follows, contested = true, s.Mentions[0].Start < firstOther, s.Others
			lastNamed = !s.Others && (!e.m.organization || s.Mentions[0].Contact > 0)
			heads, quotes = e.isHeading(*s, words), !s.Others && e.opensQuote(*s)
			s.doubt = strings.ContainsAny(e.text[s.Start:s.End], `"'`) && nextField.MatchString(e.text[s.Start:s.End])
			speaks = i+1 < len(all) && selfIntroduction.MatchString(e.text[max(s.Start, s.Mentions[0].Start-len(" my name is ")):s.Mentions[0].Start])
			continue
		}
		speaks = speaks && !strings.Contains(e.text[all[i-1].End:s.Start], "\n") // a new line may be a new speaker
		heads = heads && listItem.MatchString(e.text[all[i-1].End:s.Start])
		switch {
		case len(words) == 0:
		case heads || quotes:
			s.About, s.Under, s.doubt = true, true, true
			quotes = quotes && !strings.ContainsAny(e.text[s.Start:s.End], `"”`)
		case speaks && (words[0].fold == "i" || words[0].fold == "my"):
			s.About = true
		case follows:
			s.About, s.doubt = e.refersBack(words, firstOther, contested)
		case lastNamed:
			s.About = slices.Contains([]string{"he", "she", "his", "her"}, words[0].fold)
		}
		lastNamed = lastNamed && !s.Others && (s.About || !e.stranger(*s))
		follows, contested = s.About, contested || s.Others
	}
	return all
}

// isHeading reports whether a sentence is only a mention, written as a heading or followed by a colon.
func (e *examination) isHeading(s Sentence, words []word) bool {
	return len(words) > 0 && e.mentioned(words[0].start, words[len(words)-1].end) &&
		(strings.HasSuffix(strings.TrimRight(e.text[s.Start:s.End], "*"), ":") || strings.HasSuffix(e.text[:s.Start], "# "))
}

// opensQuote reports whether a quotation starts after a sentence's mention and ends in a later sentence.
func (e *examination) opensQuote(s Sentence) bool {
	const longestQuote = 500
	text := e.text[s.Start:s.End]
	at := strings.IndexAny(text, `"“`)
	if at < 0 || s.Start+at < s.Mentions[0].End || strings.Count(text, `"`)+strings.Count(text, "“")+strings.Count(text, "”") != 1 {
		return false
	}
	line, _, _ := strings.Cut(e.text[s.End:min(len(e.text), s.End+longestQuote)], "\n")
	return strings.ContainsAny(line, `"”`)
}

var (
	listItem = regexp.MustCompile(`^[ \t\r]*\n\s*(?:[-*+•–]|\d{1,3}[.)])[ \t]+$`)
	// nextField matches a sentence end inside a printed dictionary, where unrelated fields follow: "Hi.",
	// "next".
	nextField        = regexp.MustCompile(`[.!?]["'], ?["']`)
	selfIntroduction = regexp.MustCompile(`(?i)\b(?:i am|i['’]m|my name is) $`)
	unspacedPronoun  = regexp.MustCompile(`^(?:[他她][^の人]|彼[はがの女]|그[는가의녀])`)
)

// refersBack looks for a pronoun that refers to the subject. contested means that the previous sentence named
// two parties; "they" may then mean both, and is ignored.
func (e *examination) refersBack(words []word, firstOther int, contested bool) (refers, doubt bool) {
	const opening = 4
	for i, w := range words {
		if w.start >= firstOther {
			break
		}
		if i == 0 && w.class == unspaced && !contested && unspacedPronoun.MatchString(w.text) {
			return true, false
		}
		// "their" counts only near the start. Later it usually refers to a noun in the same sentence:
		// "Customers get their invoices."
		early := i == 0 || i < opening && !slices.ContainsFunc(words[:i], func(w word) bool {
			return w.class != digit && (!is(w.fold, common) || strings.HasSuffix(w.fold, "s") && w.letters() > 4)
		})
		switch w.fold {
		case "he", "she", "him", "her", "his", "hers":
			// If the sentence starts with another name, "he" or "she" means that person and not the subject: "Oren said he is well".
			first := words[0]
			named := i > 1 && first.class == upper && senseOf(first.fold) == 0 && !inflected(first.fold) && !strings.HasSuffix(first.fold, "s") && e.text[first.end] == ' '
			return !named || w.fold != "he" && w.fold != "she", false
		case "they", "their", "them", "theirs":
			if early && !contested {
				return true, false
			}
		case "it", "its":
			if i == 0 && e.m.organization && !contested {
				return true, w.fold == "it" && len(words) > 1 && slices.Contains([]string{"is", "was", "s", "seems", "takes"}, words[1].fold)
			}
		case "company", "firm", "customer", "client", "user":
			if i == 1 && words[0].fold == "the" && !contested {
				return true, true
			}
		}
	}
	return false, false
}

// isProse reports whether s is a real sentence, and not an id, date, enum or label.
func (e *examination) isProse(s Sentence, words []word) bool {
	const fewestUnspaced = 6
	spaced, small := 0, false
	for _, w := range words {
		if w.class == unspaced && (utf8.RuneCountInString(w.text) >= fewestUnspaced || strings.HasPrefix(e.text[w.end:], "。")) {
			return true
		}
		if w.class != digit && !hasDigit(w.text) && (spaced == 0 || strings.ContainsAny(e.text[max(0, w.start-2):w.start], " \n\t\u00a0")) {
			spaced++
			small = small || w.class != upper
		}
	}
	stop := strings.ContainsAny(e.text[s.End-1:s.End], ".!?")
	return spaced >= 2 && stop || spaced >= 3 && small || spaced >= 5
}
