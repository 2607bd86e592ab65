package clause

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
)

var (
	attribution = regexp.MustCompile(`(?i)(?:\b(?:wrote|writes|said|says|posted|commented|replied|asked|schrieb|écrit|escribió|scritto|schreef|escreveu|skrev|quote|quoting|originally posted)\b[^\n]{0,160}|写道)[:：][*_\s]*(?:</?\w+[^<>]*>\s*)*$`)
	mailRule    = regexp.MustCompile(`(?i)^[\s>]*(?:[-_]{2,}[^\n]{0,40}|begin forwarded message:\s*)$`)
	mailFrom    = regexp.MustCompile(`(?i)^[\s>*]*(?:from|von|de|van|da) ?:`)
	mailHeader  = regexp.MustCompile(`(?i)^[\s>*]*(?:sent|date|to|subject|gesendet|datum|an|betreff|envoyé|à|objet|enviado|para|asunto) ?:`)
	formName    = regexp.MustCompile(`(?i)^[\s*-]*(?:full name|name|customer|patient|client|contact)[*]*:[\s*]*$`)
	formStart   = regexp.MustCompile(`(?i)^[\s*-]*(?:full name|name|customer|patient|client|contact|user|assistant)[*]*:`)
	formField   = regexp.MustCompile(`^[\s*-]*\pL[\pL -]{0,24}[*]*:`)
	signature   = regexp.MustCompile(`^[\s>]*(?:—|–|--?|~) ?[*_]*$`)
	quoteTag    = regexp.MustCompile(`(?i)<(/?)blockquote\b[^<>]*>|\[(/?)quote\b[^\[\]]*\]`)
)

// line is a line of the text, with its line break.
type line struct {
	start, end int
	text       string // without the line break
	depth      int    // the number of > signs at its start
}

// Quotes returns cuts for the blocks that quote the subject, including the "Ilsa wrote:" line, and for forms
// filled in with the subject's details.
func (t *Text) Quotes() (cuts []Cut) {
	if !slices.ContainsFunc(t.Sentences, func(s Sentence) bool { return len(s.Mentions) > 0 }) {
		return nil
	}
	if cuts = t.taggedQuotes(); len(cuts) > 0 {
		return cuts
	}
	var lines []line
	at := 0
	for text := range strings.Lines(t.Text) {
		lead := text[:len(text)-len(strings.TrimLeft(text, "> \t"))]
		lines = append(lines, line{at, at + len(text), strings.TrimRight(text, "\r\n"), strings.Count(lead, ">")})
		at += len(text)
	}
	floor := 0
	for i := 0; i < len(lines); i++ {
		if first, last, ok := t.quoteAt(lines, floor, i); ok {
			cuts, i, floor = append(cuts, Cut{t.quoteStart(lines[first], first == i), lines[last].end, ""}), last, last+1
		}
	}
	return cuts
}

// quoteStart returns where a quotation's cut starts. Sentences before "Ilsa wrote:" on the same line are
// kept.
func (t *Text) quoteStart(l line, attributes bool) int {
	i := t.sentenceAt(t.speaker(l.start, l.end))
	if !attributes || i == 0 || i == len(t.Sentences) || t.Sentences[i-1].End <= l.start || hasDigit(t.Text[l.start:t.Sentences[i].Start]) {
		return l.start
	}
	return t.Sentences[i-1].End
}

func (t *Text) sentenceAt(at int) int {
	return sort.Search(len(t.Sentences), func(i int) bool { return t.Sentences[i].End > at })
}

// speaker returns the offset of the subject's name between start and end. It returns -1 if the name is not
// there, or if an earlier name looks like the author's.
func (t *Text) speaker(start, end int) int {
	for _, s := range t.Sentences[t.sentenceAt(start):] {
		if s.Start >= end {
			break
		}
		for _, c := range s.Clauses {
			for _, w := range c.Words {
				if w.Name && w.Start >= start && w.Start < end {
					if w.Who == Subject && !w.Vocative {
						return w.Start
					}
					if strings.Contains(t.Text[min(w.End, end):end], "wrote") || s.End >= end-2 {
						return -1
					}
				}
			}
		}
	}
	return -1
}

// quoteAt returns the first and last line of the quotation, if line i says that the subject wrote it.
func (t *Text) quoteAt(lines []line, floor, i int) (first, last int, ok bool) {
	const longestLine = 400
	l := lines[i]
	named := t.speaker(l.start, min(l.end, l.start+longestLine))
	if named < 0 {
		return 0, 0, false
	}
	while := func(from int, in func(line) bool) int {
		for from+1 < len(lines) && in(lines[from+1]) {
			from++
		}
		return from
	}
	blank := func(n line) bool { return strings.Trim(n.text, "> \t") == "" }
	next := min(while(i, blank)+1, len(lines)-1)
	before, short := t.Text[l.start:named], len(l.text) <= longestLine
	says := short && strings.ContainsAny(l.text, ":：") && attribution.MatchString(l.text)
	// Also accept a header such as "On Monday, Ilsa wrote:" whose last word was wrapped onto the next line.
	if short && !says && i+1 < len(lines) && strings.Trim(lines[i+1].text, "> ") == "wrote:" {
		says, next = true, min(while(i+1, blank)+1, len(lines)-1)
	}
	switch {
	case mailFrom.MatchString(before) && i+1 < len(lines) && mailHeader.MatchString(lines[i+1].text):
		if first = i; i > floor && mailRule.MatchString(lines[i-1].text) {
			first--
		}
		return first, while(i, func(n line) bool { return n.depth >= l.depth && !mailFrom.MatchString(n.text) }), true
	case formName.MatchString(before) && i+1 < len(lines) && formField.MatchString(lines[i+1].text) && len(strings.Fields(t.Text[named:l.end])) <= 4 && (i == 0 || !formField.MatchString(lines[i-1].text)):
		return i, while(i, func(n line) bool {
			return formField.MatchString(n.text) && !formStart.MatchString(n.text) && !t.othersTurn(n)
		}), true
	case next > i && lines[next].depth > l.depth && (says || short && (strings.HasSuffix(strings.TrimRight(l.text, "*_ "), ":") || onlySigns(before) && len(strings.Fields(l.text)) <= 6 && !strings.ContainsAny(l.text, ".!?"))):
		return i, while(next, func(n line) bool { return n.depth > l.depth }), true
	case i > floor && lines[i-1].depth > 0 && signature.MatchString(before):
		for first = i; first > floor && lines[first-1].depth > 0; {
			first--
		}
		return first, i, true
	case l.depth > 0 && (says || onlySigns(before) && (i == floor || lines[i-1].depth < l.depth) && (turnLabel.MatchString(l.text) || len(strings.Fields(l.text)) <= 4)):
		return i, while(i, func(n line) bool { return n.depth >= l.depth && !t.othersTurn(n) }), true
	case says && next > i && strings.HasPrefix(lines[next].text, "```"):
		return i, min(while(next, func(n line) bool { return !strings.HasPrefix(n.text, "```") })+1, len(lines)-1), true
	case says && next > i:
		indent := lines[next].text[:len(lines[next].text)-len(strings.TrimLeft(lines[next].text, " \t|"))]
		return i, while(next, func(n line) bool { return !blank(n) && strings.HasPrefix(n.text, indent) && !t.othersTurn(n) }), true
	}
	return 0, 0, false
}

func (t *Text) othersTurn(l line) bool {
	s := t.Sentences[min(t.sentenceAt(l.start), len(t.Sentences)-1)]
	return s.Speaker != "" && s.Start < l.end
}

func onlySigns(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// taggedQuotes finds <blockquote> and [quote] blocks that name the subject in the tag, in a citation, or in
// the sentence that introduces the block.
func (t *Text) taggedQuotes() (cuts []Cut) {
	var open [][]int
	for _, tag := range quoteTag.FindAllStringSubmatchIndex(t.Text, -1) {
		if tag[3] <= tag[2] && tag[5] <= tag[4] {
			open = append(open, tag)
			continue
		}
		if len(open) == 0 {
			continue
		}
		from := open[len(open)-1]
		open = open[:len(open)-1]
		if t.attributed(from[0], from[1], tag[0]) {
			for len(cuts) > 0 && cuts[len(cuts)-1].Start >= from[0] {
				cuts = cuts[:len(cuts)-1]
			}
			cuts = append(cuts, Cut{from[0], tag[1], ""})
		}
	}
	return cuts
}

var citation = regexp.MustCompile(`(?i)(?:<(?:cite|footer)[^<>]*>|—|–)[^<>]{0,20}$`)

func (t *Text) attributed(start, inside, end int) bool {
	const near = 300
	if t.speaker(start, inside) >= 0 {
		return true
	}
	if named := t.speaker(max(inside, end-near), end); named >= 0 && citation.MatchString(t.Text[max(inside, named-near):named]) {
		return true
	}
	if named := t.speaker(inside, min(end, inside+near)); named >= 0 {
		if colon := strings.Index(t.Text[named:min(end, named+near)], ":"); colon >= 0 && attribution.MatchString(t.Text[named:named+colon+1]) {
			return true
		}
	}
	from := max(0, start-near)
	at := attribution.FindStringIndex(t.Text[from:start])
	return at != nil && t.speaker(from+strings.LastIndexByte(t.Text[from:from+at[0]], '\n')+1, start) >= 0
}
