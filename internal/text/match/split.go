package match

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Separator is what graph builders put between the descriptions that they merge.
const Separator = "<SEP>"

var (
	bullet   = regexp.MustCompile(`^(?:[-*+•–>]|#{1,6}|\d{1,3}[.)]|\[[ xX]\])[ \t]+`)
	blockTag = regexp.MustCompile(`^(?i)</?(?:sep|p|br|div|li|ul|ol|table|tr|td|th|h[1-6]|blockquote|body|html)(?:\s[^<>@]{0,200})?/?>`)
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
		n := strings.IndexFunc(e.text[i:], mayEndSentence)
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

func mayEndSentence(r rune) bool {
	switch r {
	case '.', '!', '?', '…', '\n', '<', '。', '！', '？', '।', '؟':
		return true
	}
	return false
}

// wrapped reports whether the line break at i only wraps a long sentence.
func (e *examination) wrapped(start, i int) bool {
	const shortestWrapped = 50
	from := max(0, i-shortestWrapped)
	rest := e.text[i+1:]
	return i > start && i-from == shortestWrapped && !strings.Contains(e.text[from:i], "\n") && classAt(rest, 0) == lower && !label.MatchString(rest)
}

// abbreviated reports whether word k may be an abbreviation, so that a full stop after it need not end the
// sentence.
func (e *examination) abbreviated(k int) bool {
	w := e.words[k]
	return w.letters() == 1 && w.class != digit || is(w.fold, shortened) ||
		slices.Contains([]string{"inc", "corp", "co", "ltd", "bros", "jr", "sr", "etc", "no"}, w.fold)
}

// ordinal reports whether the full stop after word k makes a number an ordinal: "am 3. März".
func (e *examination) ordinal(k int, next word) bool {
	w := e.words[k]
	return w.class == digit && len(w.text) <= 2 && (foreignMonths[next.fold] || k > 0 && beforeOrdinal[e.words[k-1].fold] && e.text[w.start-1] == ' ')
}

var (
	beforeOrdinal = set(`am im vom zum zur beim ab bis seit der die das den dem des`)
	foreignMonths = set(`januar janner februar marz marts mars maerz mai maj juni juli oktober dezember desember`)
)

// stops reports whether the punctuation that ends at offset end closes a sentence. k is the word
// before a full stop, or -1.
func (e *examination) stops(k, end int) bool {
	rest := strings.TrimLeft(e.text[end:], " \t\r\u00a0")
	if rest == "" || rest[0] == '\n' || rest[0] == '<' && blockTag.MatchString(rest) {
		return true
	}
	j := e.wordAt(end)
	var named bool // the subject's full name comes next
	if j < len(e.words) && k >= 0 {
		s := e.mentionOver(e.words[j].start, e.words[j].end)
		named = s != nil && s.Certain && s.Start == e.words[j].start && e.words[j].class == upper && strings.Contains(e.text[s.Start:s.End], " ")
	}
	if len(rest) == len(e.text)-end { // no space follows, as in 3.5 or example.com
		return named && e.words[k].class == lower && !e.abbreviated(k)
	}
	if k < 0 || j == len(e.words) {
		quoted := strings.ContainsAny(e.text[end-1:end], `")`) || strings.HasSuffix(e.text[:end], "”") || strings.HasSuffix(e.text[:end], "..")
		return !quoted || classAt(rest, 0) != lower
	}
	w, next := e.words[k], e.words[j]
	switch {
	case e.ordinal(k, next):
		return false
	case !e.abbreviated(k):
		return true
	// An abbreviation ends the sentence: "the U.S.", "Main St.".
	case named && k > 0 && (w.isInitial() && e.dotted(k-1) || w.fold == "st" && e.words[k-1].class == upper):
		return true
	case is(w.fold, shortened), next.class != upper, w.class == lower && (w.fold == "g" || w.fold == "e" || w.fold == "v"):
		return false
	case w.isInitial(): // "plan B. The rest" is two sentences, but "J. Smith" is not
		return is(next.fold, common) && !e.dotted(j)
	}
	// "Acme Inc. Invoices go out" is two sentences, but "Acme Inc. CEO" and "Acme Co. Ltd." are not.
	return !is(next.fold, body) && (!allCaps(next.text) || next.letters() == 1)
}
