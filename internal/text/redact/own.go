package redact

import (
	"strings"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// States reports whether a value that the subject wrote says something about another party, which Value with
// Own would keep.
func States(m *match.Matcher, value []byte) bool {
	if len(m.Read(value).Others) == 0 {
		return false
	}
	_, states := rewriter{m: m, firstOnly: true}.ownEdits(value, 0, own)
	return states
}

// ownEdits removes everything from a value that the subject wrote, except statements about other parties.
// states is true if there are any.
func (r rewriter) ownEdits(value []byte, layer int, v voice) (edits []edit, states bool) {
	all := []edit{{0, len(value), ""}}
	switch {
	case len(value) == 0:
		return nil, false
	case layer > decode.MaxLayers || !decode.IsText(value):
		return all, false
	case decode.IsJSON(value):
		return r.jsonEdits(value, layer, v)
	}
	if edits = r.entryEdits(string(value)); edits != nil {
		return edits, true
	}
	if len(value) > 4*match.PassageBytes {
		return r.longOwnEdits(value, v)
	}
	return r.ownPlainEdits(value, v)
}

func (r rewriter) ownPlainEdits(value []byte, v voice) (edits []edit, states bool) {
	view := decode.Views(value)[0]
	t := clause.Read(r.m, string(view.Text), clause.Context{Own: true})
	if v == aboutOther && !t.Personal() {
		return nil, true
	}
	if edits, states = statements(t); !states {
		return []edit{{0, len(value), ""}}, false
	}
	for i, e := range edits {
		edits[i].start, edits[i].end = view.Source(e.start), view.Source(e.end)
	}
	return edits, true
}

// statements removes everything except the clauses about other parties. Text between sentences is removed
// too, because a tag or a bullet can hold personal data.
func statements(t *clause.Text) (edits []edit, left bool) {
	t.MarkOwn()
	at := 0
	for i, cuts := range t.Cuts() {
		s := &t.Sentences[i]
		if s.Gone() {
			continue
		}
		between := ""
		if left {
			if between = " "; strings.ContainsAny(t.Text[at:s.Start], "\n<") {
				between = "\n"
			}
		}
		if t.Text[at:s.Start] != between {
			edits = append(edits, edit{at, s.Start, between})
		}
		for _, c := range cuts {
			edits = append(edits, edit{c.Start, c.End, c.With})
		}
		at, left = s.End, true
	}
	if at < len(t.Text) {
		edits = append(edits, edit{at, len(t.Text), ""})
	}
	return edits, left
}

// entryEdits takes the subject's entries out of a joined list of ids, each with one separator.
func (r rewriter) entryEdits(text string) (edits []edit) {
	entries, kept := r.m.Entries(text), false
	for i, e := range entries {
		switch {
		case !e.Subject:
			kept = true
		case kept:
			edits = append(edits, edit{start: entries[i-1].End, end: e.End})
		default:
			edits = append(edits, edit{start: e.Start, end: entries[i+1].Start})
		}
	}
	return edits
}
