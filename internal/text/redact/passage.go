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

// passageMark starts no clause, since a text has no such byte.
const passageMark = "\xff"

var errPassageStuck = errors.New("a copied passage lies in binary or compressed data, which cannot be rewritten; delete the record instead")

// Passage marks an entry of Options.Drop as a copied passage. Exactly its words go, whatever their
// case and spacing, and not the clauses that they stand in.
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

// withPassages is Value where Drop has passages. They go last, since the sentence after one may need it to be known as the subject's.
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
		value, opts = apply(rest, edits), Options{} // a cut may bring the words of a name together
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
		} else if edits = c.runEdits(view.Text, layer); len(edits) == 0 {
			// Without its markup, a passage that a tag splits is found whole.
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

// tokenEdits rewrites one string or long number of a JSON document. No member or element goes, so the document keeps its shape.
func (c cutter) tokenEdits(doc []byte, start, end, layer int) []edit {
	view := decode.Unquote(doc[start:end])
	edits := c.edits(view.Text, layer+1)
	if len(edits) > 0 && doc[start-1] != '"' {
		return []edit{{len(bytes.TrimSuffix(doc[:start], []byte("-"))), end, "null"}}
	}
	for i, e := range edits {
		edits[i] = edit{start + view.Source(e.start), start + view.Source(e.end), jsonEscaper.Replace(e.with)}
	}
	return edits
}

func (c cutter) runEdits(text []byte, layer int) (edits []edit) {
	for _, run := range decode.Runs(text) {
		if inner := c.edits(run.Data, layer+1); len(inner) > 0 {
			edits = append(edits, edit{run.Start, run.End, run.Encode(apply(run.Data, inner))})
		}
	}
	return edits
}

// textEdits drops a passage that is whole sentences, with the space beside it. Within a sentence, it leaves a mark.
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

// joinedPart widens a cut to the part of a joined text that it fills, with one separator. It reports false if it fills none.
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
