package web

import (
	"slices"

	"unrecall/internal/cases"
)

const (
	// clipAt is how many characters are shown of a text in a list, and on each side of a match.
	clipAt = 160
	// maxRuns is the most pieces in a snippet: three matches and the four pieces of text around
	// them.
	maxRuns = 7
	// maxFields is how many fields a card shows. Further fields are collapsed, unless they have a
	// match.
	maxFields = 8
)

// run is a piece of a text with one style. The templates escape it; this file never builds HTML.
type run = cases.Run

func marked(text string, spans [][2]int) (runs []run) {
	at := 0
	for _, span := range spans {
		runs = append(runs, run{Text: text[at:span[0]]}, run{Text: text[span[0]:span[1]], Kind: "match"})
		at = span[1]
	}
	return append(runs, run{Text: text[at:]})
}

// fold collapses the middle of each long unmarked run, so that the matches are visible at once.
func fold(runs []run) (folded []run) {
	for i, r := range runs {
		letters := []rune(r.Text)
		from, to := clipAt, len(letters)-clipAt
		if i == len(runs)-1 {
			to = len(letters)
		} else if i == 0 {
			from = 0
		}
		if r.Kind != "" || to-from < clipAt {
			folded = append(folded, r)
			continue
		}
		folded = append(folded, run{Text: string(letters[:from])}, run{Text: string(letters[from:to]), Kind: "folded"}, run{Text: string(letters[to:])})
	}
	return folded
}

func diff(change cases.Change) []run { return fold(change.Runs()) }

// snippet is an item's text, cut down to the surroundings of the first matches.
func snippet(item cases.Item) []run {
	runs := marked(item.Text, item.Spans)
	if len(runs) > maxRuns {
		runs = append(runs[:maxRuns], run{Text: "…"})
	}
	for i, r := range runs {
		if letters := []rune(r.Text); i == 0 && len(runs) > 1 && len(letters) > clipAt {
			runs[i].Text = "…" + string(letters[len(letters)-clipAt:])
		} else {
			runs[i].Text = clip(r.Text)
		}
	}
	return runs
}

func clip(text string) string {
	if letters := []rune(text); len(letters) > clipAt {
		return string(letters[:clipAt]) + "…"
	}
	return text
}

// layout splits a record's fields into those that a card shows and those that it collapses.
type layout struct{ Shown, Rest []cases.Field }

func layoutOf(item cases.Item) (l layout) {
	if len(item.Fields) == 0 {
		return layout{Shown: []cases.Field{{Name: "excerpt", Text: item.Text, Spans: item.Spans}}}
	}
	room := maxFields
	for _, f := range item.Fields {
		if len(f.Spans) > 0 {
			room--
		}
	}
	bare := !slices.ContainsFunc(item.Fields, func(f cases.Field) bool { return f.Written })
	for _, f := range item.Fields {
		if len(f.Spans) == 0 && (room <= 0 || !bare && !f.Written) {
			l.Rest = append(l.Rest, f)
			continue
		}
		if l.Shown = append(l.Shown, f); len(f.Spans) == 0 {
			room--
		}
	}
	return l
}
