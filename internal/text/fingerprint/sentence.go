package fingerprint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The minimum size of a sentence that gets fingerprints. "I live in Ghent" has too few letters.
const (
	leastSize    = 8 // four words, since each word has size 2
	leastLetters = 15
	leastDigits  = 8 // for a number
)

// parsed is a text with its words.
type parsed struct {
	text  string
	words []word
	spans []Span
}

func (p *parsed) parse(text string) {
	p.text, p.spans = text, p.spans[:0]
	p.words = split(p.words[:0], &p.spans, text)
}

// stretch is a range of word indexes. It includes from and excludes to.
type stretch struct{ from, to int }

func (p *parsed) textOf(s stretch) string { return p.text[p.spans[s.from].Start:p.spans[s.to-1].End] }

// gap returns the text between word i and the previous word. i may be len(words).
func (p *parsed) gap(i int) string {
	start, end := 0, len(p.text)
	if i > 0 {
		start = p.spans[i-1].End
	}
	if i < len(p.spans) {
		end = p.spans[i].Start
	}
	return p.text[start:end]
}

// opens reports whether a sentence starts at word i. A colon also ends a sentence, because a prompt template
// often ends with a colon before the user's text.
func (p *parsed) opens(i int) bool {
	if i == 0 || i == len(p.words) {
		return true
	}
	gap := p.gap(i)
	if len(gap) == 1 { // one character is a space, or is inside a number such as 3.5 or 10:30
		return gap == "\n"
	}
	return strings.ContainsFunc(gap, func(r rune) bool { return r == '\n' || isColon(r) || unicode.Is(unicode.Sentence_Terminal, r) })
}

func isColon(r rune) bool { return r == ':' || r == '：' }

// letters counts the characters in a range of words. A character of a script without spaces, such as Chinese,
// counts twice.
func (p *parsed) letters(s stretch) (n int) {
	for i := s.from; i < s.to; i++ {
		if p.words[i]&unspaced != 0 {
			n += 2
			continue
		}
		for _, r := range p.text[p.spans[i].Start:p.spans[i].End] {
			n += int(glyphs.Of(r).length)
		}
	}
	return n
}

// sentence is a sentence, or several very short ones in a row.
type sentence struct {
	stretch
	// printed is true if the sentence is long enough to get fingerprints.
	printed bool
}

func (p *parsed) sentences() (all []sentence) {
	for from, to := 0, 1; to <= len(p.words); to++ {
		if !p.opens(to) {
			continue
		}
		s := sentence{stretch{from, to}, p.enough(stretch{from, to})}
		if last := len(all) - 1; !s.printed && last >= 0 && !all[last].printed {
			all[last].to = to
			all[last].printed = p.enough(all[last].stretch)
		} else {
			all = append(all, s)
		}
		from = to
	}
	return all
}

// enough reports whether a range of words is long enough to look for, and is prose instead of a path, id or
// time.
func (p *parsed) enough(s stretch) bool {
	size, letters := 0, 0
	for i := s.from; i < s.to && (size < leastSize || letters < leastLetters); i++ {
		letters += p.letters(stretch{i, i + 1})
		if p.words[i]&unspaced != 0 || i == s.from || p.words[i-1]&unspaced != 0 || strings.ContainsFunc(p.gap(i), unicode.IsSpace) {
			size += p.words[i].size()
		}
	}
	return size >= leastSize && letters >= leastLetters && strings.ContainsFunc(p.textOf(s), unicode.IsLetter)
}

// around returns the sentence that some words are in.
func (p *parsed) around(s stretch) stretch {
	for !p.opens(s.from) {
		s.from--
	}
	for !p.opens(s.to) {
		s.to++
	}
	return s
}

// closing returns the offset just after word i-1 and any sentence-ending punctuation that follows it.
func (p *parsed) closing(i int) int {
	gap := p.gap(i)
	rest := strings.TrimLeftFunc(gap, func(r rune) bool { return r == '…' || unicode.Is(unicode.Sentence_Terminal, r) })
	return p.spans[i-1].End + len(gap) - len(rest)
}

// isNumber reports whether word i is a number that could identify a person, such as an account number. Round
// amounts, dates, fractions and parts of an id or address do not count.
func (p *parsed) isNumber(i int) bool {
	text := p.textOf(stretch{i, i + 1})
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
	joined := func(i int) bool {
		return i > 0 && i < len(p.words) && len(p.gap(i)) == 1 && strings.Contains("-_/.", p.gap(i))
	}
	return len(strings.TrimRight(digits, "0")) >= leastDigits && !isDate(digits) && !joined(i) && !joined(i+1)
}

// isDate reports whether digits could be a date with the year first or last, or two years. The hour may follow.
func isDate(digits string) bool {
	year := func(s string) bool { return s[:2] == "19" || s[:2] == "20" }
	day := func(s string) bool { return s[:2] <= "31" && s[2:4] <= "31" }
	return (len(digits) == 8 || len(digits) == 10) && (year(digits) && (day(digits[4:]) || year(digits[4:])) || day(digits) && year(digits[4:]))
}

func (p *parsed) isPlainWord(i int) bool {
	for _, c := range []byte(p.textOf(stretch{i, i + 1})) {
		if isDigit(c) {
			return false
		}
	}
	return true
}

// asks reports whether a sentence ends in a question mark.
func (p *parsed) asks(s stretch) bool { return strings.ContainsAny(p.gap(s.to), "?？؟") }

// Pieces cuts a text into parts of about the size that an Index works best with.
func Pieces(text string) (pieces []string) {
	const size = 2000
	for len(text) > size {
		end := boundary(text, size)
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	var p parsed
	return slices.DeleteFunc(append(pieces, text), func(piece string) bool {
		if len(piece) < leastLetters || !utf8.ValidString(piece) {
			return true
		}
		p.parse(piece)
		return !slices.ContainsFunc(p.sentences(), func(s sentence) bool { return s.printed })
	})
}

// Without returns the pieces of text that remain after removing every run of words that other also has.
func Without(text, other string) (parts []string) {
	var p parsed
	has := map[Print]bool{}
	for _, window := range windows(other) {
		p.parse(window)
		for i := 0; i+anchor <= len(p.words); i++ {
			has[printOf(p.words[i:i+anchor])] = true
		}
	}
	for _, piece := range Pieces(text) {
		p.parse(piece)
		start := 0
		for i := 0; i+anchor <= len(p.words); i++ {
			if has[printOf(p.words[i:i+anchor])] {
				parts, start = append(parts, piece[start:max(start, p.spans[i].Start)]), p.closing(i+anchor)
			}
		}
		parts = append(parts, piece[start:])
	}
	return parts
}
