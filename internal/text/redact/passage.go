package redact

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/fingerprint"
	"unrecall/internal/text/match"
)

// passageMark is a prefix that no real clause has, because this byte is not valid UTF-8.
const passageMark = "\xff"

var errPassageStuck = errors.New("a copied passage lies in binary or compressed data, which cannot be rewritten; delete the record instead")

// Passage marks a string in Options.Drop as a copied passage. Exactly its words are removed, in any case and spacing,
// instead of the whole clauses that contain them.
func Passage(text string) string { return passageMark + text }

func isPassage(entry string) bool { return strings.HasPrefix(entry, passageMark) }

// cutter takes passages out of a value.
type cutter struct{ fingerprint.Locator }

func newCutter(drop []string) cutter {
	return cutter{fingerprint.NewLocator(slices.DeleteFunc(slices.Clone(drop), func(entry string) bool { return !isPassage(entry) }))}
}

// HasPassage reports whether a value holds one of the passages among drop.
func HasPassage(value []byte, drop []string) bool {
	return slices.ContainsFunc(drop, isPassage) && newCutter(drop).holds(value)
}

// withPassages is Value for the case where Drop has passages. Passages are removed last, because a passage
// may be what shows that the next sentence is about the subject.
func withPassages(m *match.Matcher, value []byte, opts Options) ([]byte, error) {
	c := newCutter(opts.Drop)
	opts.Drop = slices.DeleteFunc(slices.Clone(opts.Drop), isPassage)
	for round := 0; ; round++ {
		rest, err := Value(m, value, opts)
		if err != nil || !c.holds(rest) {
			return rest, err
		}
		edits := c.edits(rest, 0)
		if len(edits) == 0 || round == maxRounds {
			return nil, errPassageStuck
		}
		value, opts = apply(rest, edits), Options{} // run again: a cut may have joined the words of a name
	}
}

func (c cutter) holds(value []byte) (holds bool) {
	decode.Walk(value, func(text []byte) { holds = holds || len(c.Find(text)) > 0 })
	return holds
}

func (c cutter) edits(value []byte, layer int) (edits []edit) {
	if layer > decode.MaxLayers || !decode.IsText(value) {
		return nil
	}
	if decode.IsJSON(value) {
		decode.Tokens(value, func(start, end int) { edits = append(edits, c.tokenEdits(value, start, end, layer)...) })
		return edits
	}
	for _, view := range decode.Views(value) {
		if len(view.Text) < len(value) && decode.IsJSON(view.Text) {
			edits = c.edits(view.Text, layer+1)
		} else if edits = runEdits(view.Text, layer, c.edits); len(edits) == 0 {
			// Search the text without markup, so that a passage split by a tag is found whole.
			if bare, ok := decode.Bare(view); ok && len(c.Find(bare.Text)) > 0 {
				view = bare
			}
			edits = c.textEdits(view.Text)
		}
		for i, e := range edits {
			e.start, e.end = view.Source(e.start), view.Source(e.end)
			if word := wordAround(value, e); bytes.Contains(word, []byte("%")) && !bytes.Contains(word, []byte(" ")) {
				e.with = urlEscaper.Replace(e.with)
			}
			e.with += decode.Unpaired(value[e.start:e.end])
			edits[i] = e
		}
		if len(edits) > 0 {
			break
		}
	}
	return edits
}

// tokenEdits rewrites one string or long number in a JSON document. It removes no member or element, so the
// document keeps its shape.
func (c cutter) tokenEdits(doc []byte, start, end, layer int) []edit {
	view := decode.Unquote(doc[start:end])
	edits := c.edits(view.Text, layer+1)
	if len(edits) > 0 && doc[start-1] != '"' {
		return []edit{{len(bytes.TrimSuffix(doc[:start], []byte("-"))), end, "null"}}
	}
	return inJSONString(view, start, edits)
}

// textEdits removes passages that are whole sentences, with the space next to them. A passage inside a
// sentence becomes [removed].
func (c cutter) textEdits(text []byte) (edits []edit) {
	for _, p := range c.Find(text) {
		e, last := edit{start: p.Start, end: p.End}, len(edits)-1
		if part, whole := joinedPart(text, e); whole {
			e = part
		} else if !p.Alone {
			e.with = removed
		}
		if last >= 0 && edits[last].with == e.with && len(bytes.TrimSpace(text[edits[last].end:e.start])) == 0 {
			edits[last].end = e.end
		} else {
			edits = append(edits, e)
		}
	}
	for i, e := range edits {
		if e.with != "" {
			continue
		}
		before, after := bytes.TrimRight(text[:e.start], " \t"), bytes.TrimLeft(text[e.end:], " \t")
		switch opensLine := len(before) == 0 || before[len(before)-1] == '\n'; {
		case opensLine && bytes.HasPrefix(after, []byte("\n")):
			e.start, e.end = len(before), len(text)-len(after)+1
		case len(after) == 0 || after[0] == '\n' || after[0] == '\r':
			e.start = len(before)
		default:
			e.end = len(text) - len(after)
		}
		edits[i] = e
	}
	if len(edits) > 0 && blank(string(apply(text, edits))) {
		return []edit{{0, len(text), ""}}
	}
	return edits
}

// joinedPart handles texts joined with <SEP>. If a cut covers one whole part, it widens the cut to include
// one separator. Otherwise it returns false.
func joinedPart(text []byte, e edit) (edit, bool) {
	separator := []byte(match.Separator)
	after := bytes.TrimLeft(text[e.end:], ".!?。 ")
	follows, precedes := bytes.HasSuffix(text[:e.start], separator), bytes.HasPrefix(after, separator)
	switch end := len(text) - len(after); {
	case follows && (precedes || len(after) == 0):
		return edit{start: e.start - len(separator), end: end}, true
	case precedes && (e.start == 0 || text[e.start-1] == '\n'):
		return edit{start: e.start, end: end + len(separator)}, true
	}
	return e, false
}
