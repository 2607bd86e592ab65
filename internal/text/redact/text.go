package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/match"
)

const removed = clause.Removed

var (
	urlEscaper  = strings.NewReplacer(" ", "%20", "[", "%5B", "]", "%5D", `"`, "%22")
	placeholder = regexp.MustCompile(`\b(?:Customer|Contact) [A-Z]{1,3}\b`)
	address     = regexp.MustCompile(`[\pL\d][\pL\d._+-]*@[\pL\d-]+(?:\.[\pL\d-]+)+|\B\+\d(?:[ ().-]{0,2}\d){8,14}\b|(?:\(\d{3}\) ?|\b\d{3}[.-])\d{3}[.-]\d{4}\b`)
	markup      = regexp.MustCompile(`</?[a-zA-Z][a-zA-Z0-9]*\s*/?>|(?m)^\s*\d{1,3}[.)]`)
)

// textEdits returns the edits that take the subject out of a plain text, or nil if the text does not concern them.
func (r rewriter) textEdits(text string) (edits []edit) {
	if !r.concerns([]byte(text)) {
		return nil
	}
	if r.Anonymize {
		return anonymize(text, r.m.Sentences(text))
	}
	t := clause.Read(r.m, text, clause.Context{Called: r.called})
	if edits = r.clauseEdits(t); len(edits) == 0 {
		return nil
	}
	edits = joinCuts(text, edits)
	if blank(string(apply([]byte(text), edits))) {
		return []edit{{0, len(text), ""}}
	}
	return edits
}

func (r rewriter) clauseEdits(t *clause.Text) (edits []edit) {
	// Remove quotations first. The text around them is handled in the next round.
	for _, c := range t.Quotes() {
		edits = append(edits, edit{c.Start, c.End, c.With})
	}
	if len(edits) > 0 {
		return edits
	}
	t.MarkSubject()
	r.markDropped(t)
	cuts, sentences := t.Cuts(), t.Sentences
	for i := 0; i < len(sentences); i++ {
		if !sentences[i].Gone() {
			for _, c := range cuts[i] {
				edits = append(edits, edit{c.Start, c.End, c.With})
			}
			continue
		}
		first := i
		for i+1 < len(sentences) && sentences[i+1].Gone() && strings.Trim(strings.ReplaceAll(t.Text[sentences[i].End:sentences[i+1].Start], match.Separator, ""), " \t") == "" {
			i++
		}
		edits = append(edits, cut(t.Text, sentences, first, i))
	}
	return edits
}

// markDropped marks the clauses that Drop lists.
func (r rewriter) markDropped(t *clause.Text) {
	for i := range t.Sentences {
		s := &t.Sentences[i]
		mark := func(start, end int) {
			for k := range s.Clauses {
				c := &s.Clauses[k]
				c.Gone = c.Gone || c.Start < end && start < c.End
			}
		}
		if r.drop[bare(t.Text[s.Start:s.End])] {
			mark(s.Start, s.End)
		}
		for _, c := range s.Clauses {
			if r.drop[bare(t.Text[c.Start:c.End])] {
				mark(c.Start, c.End)
			}
		}
		// A newly added alias can change where clauses are split, so also search for the first entries as
		// plain substrings.
		const shortList, fewestSpaces = 100, 2
		for _, text := range r.Drop[:min(len(r.Drop), shortList)] {
			if at := strings.Index(t.Text[s.Start:s.End], bare(text)); at >= 0 && strings.Count(text, " ") >= fewestSpaces {
				mark(s.Start+at, s.Start+at+len(bare(text)))
			}
		}
	}
}

// bare returns a clause without its final punctuation.
func bare(text string) string { return strings.TrimRight(strings.TrimSpace(text), ".!?…。！？") }

func dropped(s match.Sentence) bool { return s.About && !s.Others }

// blank reports whether a text holds no more than punctuation, tags and the numbers of a list.
func blank(text string) bool {
	return !strings.ContainsFunc(markup.ReplaceAllString(text, ""), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// cut removes the sentences first to last, which are on one line, with the space around them. If they fill
// the line, the whole line is removed, including any bullet.
func cut(text string, sentences []clause.Sentence, first, last int) edit {
	start, end := sentences[first].Start, sentences[last].End
	floor, ceiling := 0, len(text)
	if first > 0 {
		floor = sentences[first-1].End
	}
	if last+1 < len(sentences) {
		ceiling = sentences[last+1].Start
	}
	before, after := text[floor:start], text[end:ceiling]
	lead := before[strings.LastIndexByte(before, '\n')+1:]
	trail, _, broken := strings.Cut(after, "\n")
	opens, closes := first == 0 || len(lead) < len(before), broken || ceiling == len(text)
	for _, tag := range [...]string{"li>", "p>"} {
		if strings.HasSuffix(before, "<"+tag) && strings.HasPrefix(after, "</"+tag) {
			return edit{start: start - len("<"+tag), end: end + len("</"+tag)}
		}
	}
	switch {
	case strings.TrimSpace(after) == match.Separator && (first == 0 || strings.Contains(before, match.Separator)):
		return edit{start: start, end: ceiling}
	case strings.TrimSpace(before) == match.Separator && last+1 == len(sentences):
		return edit{start: floor, end: end}
	case opens && closes && !strings.Contains(lead+trail, "<"):
		return edit{start: start - len(lead), end: min(len(text), end+len(trail)+1)}
	case closes || strings.HasPrefix(after, "<"):
		return edit{start: floor + len(strings.TrimRight(before, " \t")), end: end}
	}
	return edit{start: start, end: ceiling - len(strings.TrimLeft(after, " \t"))}
}

// joinCuts merges adjacent cuts. If whole paragraphs were removed, it also removes the blank lines after
// them.
func joinCuts(text string, edits []edit) (joined []edit) {
	for _, e := range edits {
		if n := len(joined) - 1; n >= 0 && e.with == "" && joined[n].with == "" && e.start <= joined[n].end {
			joined[n].end = e.end
		} else {
			joined = append(joined, e)
		}
		last := &joined[len(joined)-1]
		before := text[:last.start]
		if last.with == "" && (before == "" || strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n")) {
			last.end = len(text) - len(strings.TrimLeft(text[last.end:], "\r\n"))
		}
	}
	// Keep the text's final line break if it had one, and do not add one.
	if n := len(joined) - 1; n >= 0 && joined[n].with == "" && joined[n].end == len(text) {
		joined[n].start = len(strings.TrimRight(text[:joined[n].start], "\r\n"))
		joined[n].end = max(joined[n].start, len(strings.TrimRight(text, "\r\n")))
	}
	return joined
}

// anonymize replaces the subject with "Customer A", and its contacts with "Contact A", "Contact B" and so on,
// in list order. It skips placeholders that the text already uses.
func anonymize(text string, sentences []match.Sentence) (edits []edit) {
	taken := placeholder.FindAllString(text, -1)
	for _, s := range sentences {
		for _, m := range s.Mentions {
			with := removed
			switch {
			case m.Address:
			case m.Contact == 0:
				with = freePlaceholder("Customer ", 0, taken)
			default:
				with = freePlaceholder("Contact ", m.Contact-1, taken)
			}
			edits = append(edits, edit{m.Start, m.End, with})
		}
		if dropped(s) {
			edits = append(edits, addresses(text, s)...)
		}
	}
	return edits
}

// addresses removes the e-mails and phone numbers in a sentence that is only about the subject. The request
// did not list them, but they would reveal who the placeholder is.
func addresses(text string, s match.Sentence) (edits []edit) {
	for _, at := range address.FindAllStringIndex(text[s.Start:s.End], -1) {
		start, end := s.Start+at[0], s.Start+at[1]
		if !slices.ContainsFunc(s.Mentions, func(m match.Mention) bool { return m.Start < end && start < m.End }) {
			edits = append(edits, edit{start, end, removed})
		}
	}
	return edits
}

// freePlaceholder returns an unused placeholder, after skipping skip unused ones. The letters run from A to
// Z, then AA.
func freePlaceholder(prefix string, skip int, taken []string) string {
	for n := 1; ; n++ {
		letters := ""
		for k := n; k > 0; k = (k - 1) / 26 {
			letters = string(rune('A'+(k-1)%26)) + letters
		}
		if !slices.Contains(taken, prefix+letters) {
			if skip == 0 {
				return prefix + letters
			}
			skip--
		}
	}
}
