package match

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentence is a sentence, a line or an item of a list, without its bullet and the space around it.
type Sentence struct {
	Start, End int
	Mentions   []Mention
	About      bool // it names the subject, or refers back to a sentence that does
	Others     bool // it tells of another party

	prose bool
	doubt bool // it may refer back, or to nothing: "It is late."
}

// Sentences divides a plain text, with no escapes, into sentences.
// A name in an e-mail address takes the rest of the address with it.
func (m *Matcher) Sentences(text string) []Sentence {
	e := m.examine(text)
	for i := range e.mentions {
		s := &e.mentions[i]
		if end := emailEnd(text, s.End); end > s.End && (i+1 == len(e.mentions) || end <= e.mentions[i+1].Start) {
			s.End, s.Address = end, true
		}
	}
	return e.sentences()
}

func (e *examination) sentences() []Sentence {
	all := e.split()
	mentions, others := e.mentions, e.others
	var follows, contested bool // the sentence before was about the subject; and about another party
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
		s.prose = e.isProse(*s, words)
		if n > 0 {
			s.About, follows, contested = true, s.Mentions[0].Start < firstOther, s.Others
			continue
		}
		if follows {
			s.About, s.doubt = e.refersBack(words, firstOther, contested)
		}
		follows, contested = s.About, contested || s.Others
	}
	return all
}

// refersBack looks for a pronoun that stands for the subject. After a sentence with two parties
// in it, "they" may be both, and is left alone.
func (e *examination) refersBack(words []word, firstOther int, contested bool) (refers, doubt bool) {
	const opening = 4
	for i, w := range words {
		if w.start >= firstOther {
			break
		}
		// Further in, "their" has a noun of its own: "Customers get their invoices."
		early := i == 0 || i < opening && !slices.ContainsFunc(words[:i], func(w word) bool {
			return w.class != digit && (!is(w.fold, common) || strings.HasSuffix(w.fold, "s") && w.letters() > 4)
		})
		switch w.fold {
		case "he", "she", "him", "her", "his", "hers":
			return true, false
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

// isProse tells a sentence from an id, a date, an enum or a label.
func (e *examination) isProse(s Sentence, words []word) bool {
	const fewestUnspaced = 6
	spaced, small := 0, false
	for _, w := range words {
		if w.class == unspaced && utf8.RuneCountInString(w.text) >= fewestUnspaced {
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

var (
	bullet   = regexp.MustCompile(`^(?:[-*+•–>]|#{1,6}|\d{1,3}[.)]|\[[ xX]\])[ \t]+`)
	blockTag = regexp.MustCompile(`^(?i)</?(?:p|br|div|li|ul|ol|table|tr|td|th|h[1-6]|blockquote|body|html)(?:\s[^<>@]{0,200})?/?>`)
	label    = regexp.MustCompile(`^[\w ]{1,20}[:=]`)
)

func (e *examination) split() (all []Sentence) {
	for i := e.sentenceStart(0); i < len(e.text); {
		end := e.sentenceEnd(i)
		all = append(all, Sentence{Start: i, End: i + len(strings.TrimRightFunc(e.text[i:end], unicode.IsSpace))})
		i = e.sentenceStart(end)
	}
	return all
}

// sentenceStart skips spaces, bullets and HTML's block tags.
func (e *examination) sentenceStart(i int) int {
	lineStart := i == 0
	for i < len(e.text) && e.mentionOver(i, i+1) == nil {
		r, size := utf8.DecodeRuneInString(e.text[i:])
		switch {
		case unicode.IsSpace(r):
			lineStart = lineStart || r == '\n'
		case r == '<':
			size = len(blockTag.FindString(e.text[i:]))
		case lineStart && !unicode.IsLetter(r):
			size = len(bullet.FindString(e.text[i:]))
		default:
			size = 0
		}
		if size == 0 || e.mentionOver(i, i+size) != nil {
			break
		}
		i += size
	}
	return i
}

func (e *examination) sentenceEnd(start int) int {
	for i := start; i < len(e.text); {
		n := strings.IndexAny(e.text[i:], ".!?…\n<。！？।؟")
		if n < 0 {
			break
		}
		i += n
		if s := e.mentionOver(i, i+1); s != nil {
			i = s.End
			continue
		}
		r, size := utf8.DecodeRuneInString(e.text[i:])
		end := len(e.text) - len(strings.TrimLeft(e.text[i+size:], `.!?"')]*_”’»」』）`))
		switch r {
		case '<':
			if i > start && blockTag.MatchString(e.text[i:]) {
				return i
			}
			end = i + size
		case '\n':
			if !e.wrapped(start, i) {
				return i
			}
			end = i + size
		case '。', '！', '？':
			return end
		default:
			k := e.wordAt(i) - 1
			if r != '.' || k >= 0 && e.words[k].end != i {
				k = -1
			}
			if e.stops(k, end) {
				return end
			}
		}
		i = end
	}
	return len(e.text)
}

// wrapped reports whether the line break at i only wraps a long sentence.
func (e *examination) wrapped(start, i int) bool {
	const shortestWrapped = 50
	from := max(0, i-shortestWrapped)
	rest := e.text[i+1:]
	return i > start && i-from == shortestWrapped && !strings.Contains(e.text[from:i], "\n") && classAt(rest, 0) == lower && !label.MatchString(rest)
}

// abbreviated reports whether a full stop after word k may be its own.
func (e *examination) abbreviated(k int) bool {
	w := e.words[k]
	return w.letters() == 1 && w.class != digit || is(w.fold, shortened) ||
		slices.Contains([]string{"inc", "corp", "co", "ltd", "bros", "jr", "sr", "etc", "no"}, w.fold)
}

// stops reports whether the punctuation that ends at offset end closes a sentence. k is the word
// before a full stop, or -1.
func (e *examination) stops(k, end int) bool {
	rest := strings.TrimLeft(e.text[end:], " \t\r\u00a0")
	if rest == "" || rest[0] == '\n' || blockTag.MatchString(rest) {
		return true
	}
	if len(rest) == len(e.text)-end {
		return false // 3.5, example.com
	}
	j := e.wordAt(end)
	if k < 0 || j == len(e.words) {
		quoted := strings.ContainsAny(e.text[end-1:end], `")`) || strings.HasSuffix(e.text[:end], "”") || strings.HasSuffix(e.text[:end], "..")
		return !quoted || classAt(rest, 0) != lower
	}
	w, next := e.words[k], e.words[j]
	switch {
	case !e.abbreviated(k):
		return true
	case is(w.fold, shortened), next.class != upper, w.class == lower && (w.fold == "g" || w.fold == "e" || w.fold == "v"):
		return false
	case w.isInitial(): // "plan B. The rest", but "J. Smith"
		return is(next.fold, common) && !e.dotted(j)
	}
	// "Acme Inc. Invoices go out", but "Acme Inc. CEO" and "Acme Co. Ltd."
	return !is(next.fold, body) && (!allCaps(next.text) || next.letters() == 1)
}
