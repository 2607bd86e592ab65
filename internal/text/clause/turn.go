package clause

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"unrecall/internal/text/match"
)

// turnLabel matches the speaker label that starts a transcript line: "Ilsa:", "[10:02] <ilsa>", "**Ilsa**
// (10:02):".
var turnLabel = regexp.MustCompile(`^[\s>*_-]*(?:[\[(]?\d[\d:/., -]*(?:[AaPp][Mm])?[\])]?[\s-]*)?(?:<[^<>\s]{1,60}> |[^\s:：.!?,]+(?: [^\s:：.!?,]+){0,3}?[*_]*(?: ?[(\[][^()\n]{1,40}[)\]])?(?::[*_]*(?:\s|$)|：))`)

func label(text string) string {
	const longest = 120
	if text = text[:min(len(text), longest)]; !MayHaveTurns(text) {
		return ""
	}
	return turnLabel.FindString(text)
}

// MayHaveTurns is a quick test that is false if a text has no speaker label, so that no sentence of it is a Turn.
func MayHaveTurns(text string) bool {
	return strings.ContainsAny(text, ":<") || strings.Contains(text, "：")
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// takeLabels returns, for each sentence of a transcript, the name of the other party who speaks it. It also
// moves each sentence's start past the speaker label.
func (t *Text) takeLabels(all []match.Sentence) []string {
	speakers := make([]string, len(all))
	for i := range all {
		s := &all[i]
		if i > 0 && !strings.Contains(t.Text[all[i-1].End:s.Start], "\n") {
			speakers[i] = speakers[i-1]
			continue
		}
		end := s.Start + len(label(t.Text[s.Start:s.End]))
		if len(s.Parties) > 0 && s.Parties[0].End < end && end < s.End && (len(s.Mentions) == 0 || s.Mentions[0].Start >= end) &&
			!strings.ContainsFunc(t.Text[s.Start:max(s.Start, s.Parties[0].Start)]+t.Text[s.Parties[0].End:end], unicode.IsLetter) {
			speakers[i], s.Start, s.Parties = t.Text[s.Parties[0].Start:s.Parties[0].End], end, s.Parties[1:]
		}
	}
	return speakers
}

// markTurn sets Turn on sentence i if the subject speaks it, and reports whether a new speaker starts there.
func (t *Text) markTurn(i int) (newSpeaker bool) {
	s, gap := &t.Sentences[i], "\n"
	if i > 0 {
		s.Turn, gap = t.Sentences[i-1].Turn, t.Text[t.Sentences[i-1].End:s.Start]
	}
	if !strings.ContainsAny(gap, "\n<") {
		return false
	} else if s.Speaker != "" {
		s.Turn = false
		return true
	}
	end := s.Start + len(label(t.Text[s.Start:s.End]))
	words := s.Clauses[0].Words // cut down below to the words of the label
	if after := slices.IndexFunc(words, func(w Word) bool { return w.Start >= end }); after >= 0 {
		words = words[:after]
	}
	if len(words) > 0 && !slices.ContainsFunc(words, func(w Word) bool { return w.Is(speech) }) {
		first := slices.IndexFunc(words, func(w Word) bool { return w.Name || !hasDigit(w.Text) })
		s.Turn = first >= 0 && words[first].Who == Subject && !slices.ContainsFunc(words, func(w Word) bool { return w.Who == Other })
		return true
	}
	// In a transcript, a line with no label continues the previous speaker's turn.
	opening := t.Text[t.Sentences[0].Start:t.Sentences[0].End]
	transcript := s.Turn && label(opening) != "" && label(opening) != opening
	s.Turn = transcript && strings.Count(gap, "\n") == 1 && strings.TrimSpace(gap) == ""
	return false
}
