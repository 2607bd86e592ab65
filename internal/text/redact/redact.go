// Package redact rewrites a value so that it says nothing about the subject (the customer being erased), and
// the rest still reads well. It does no I/O, and depends only on other packages in internal/text.
// internal/text/README.md has the rules.
package redact

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// Options say how to rewrite.
type Options struct {
	// Anonymize replaces each mention with a placeholder such as "Customer A", and removes no sentences.
	Anonymize bool
	// Own says that the subject wrote the value. Only its statements about other parties are kept, whether or
	// not it mentions the subject. It has no effect with Anonymize.
	Own bool
	// Drop lists clauses or sentences from package echo. They are removed wherever they occur, whether or not
	// the value mentions the subject. It has no effect with Anonymize.
	Drop []string
}

// nicknameMark is a prefix that no real clause has, because this byte is not valid UTF-8.
const nicknameMark = "\xfe"

// Nickname marks a string in Options.Drop as a nickname of the subject, so that it counts as a mention.
func Nickname(name string) string { return nicknameMark + name }

// maxRounds limits the passes over one value. Several may be needed: quotations and encoded parts are handled
// before the surrounding text, and a cut may join two words into a new mention.
const maxRounds = 8

var errStuck = errors.New("a mention lies in binary or compressed data, which cannot be rewritten; delete the record instead")

// Value rewrites one field's value, which is plain text or JSON, so that no certain or possible mention is
// left. A value with no mention is returned unchanged, and plain text with nothing left becomes empty. The
// same text is always rewritten the same way. Errors hold no record content.
func Value(m *match.Matcher, value []byte, opts Options) ([]byte, error) {
	if opts.Anonymize {
		opts.Own, opts.Drop = false, nil
	}
	if slices.ContainsFunc(opts.Drop, isPassage) {
		return withPassages(m, value, opts)
	}
	r := rewriter{m: m, Options: opts, drop: map[string]bool{}}
	for _, text := range opts.Drop {
		if name, is := strings.CutPrefix(text, nicknameMark); is {
			r.called = append(r.called, name)
		} else {
			r.drop[bare(text)] = true
		}
	}
	if !opts.Own {
		return r.rounds(value)
	}
	edits, _ := r.ownEdits(value, 0, own)
	if rest, err := r.rounds(apply(value, edits)); err == nil {
		return rest, nil
	}
	return []byte{}, nil
}

type rewriter struct {
	m *match.Matcher
	Options
	drop   map[string]bool
	called []string
	// firstOnly stops at the first statement about another party, for a caller that wants no edits.
	firstOnly bool
}

func (r rewriter) rounds(value []byte) ([]byte, error) {
	for round := 0; ; round++ {
		mentions := r.m.Mentions(value)
		if !mentions && len(r.Drop) == 0 {
			return value, nil
		}
		edits := r.edits(value, 0)
		switch {
		case len(edits) == 0 && !mentions && !r.holdsDropped(value):
			return value, nil
		case len(edits) == 0 || round == maxRounds:
			return nil, errStuck
		}
		value = apply(value, edits)
	}
}

// holdsDropped reports whether a clause in Drop is still in a place that cannot be edited, such as compressed
// data.
func (r rewriter) holdsDropped(value []byte) (holds bool) {
	decode.Texts(value, func(text []byte) { holds = holds || len(r.textEdits(string(text))) > 0 })
	return holds
}

// concerns is a quick check that returns false if the value certainly needs no rewrite.
func (r rewriter) concerns(value []byte) bool {
	return len(r.Drop) > 0 || r.m.MayMention(value)
}

// edit replaces a range of bytes. Using edits keeps all other bytes exactly as written, through any number of
// encodings.
type edit struct {
	start, end int
	with       string
}

// apply makes the edits. An edit that overlaps an earlier one is skipped, and left for the next round.
func apply(value []byte, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	out, at := make([]byte, 0, len(value)), 0
	for _, e := range edits {
		if e.start >= at {
			out = append(append(out, value[at:e.start]...), e.with...)
			at = e.end
		}
	}
	return append(out, value[at:]...)
}

func (r rewriter) edits(value []byte, layer int) []edit {
	if layer > decode.MaxLayers || !decode.IsText(value) {
		return nil
	}
	if decode.IsJSON(value) {
		edits, _ := r.jsonEdits(value, layer, anyones)
		return edits
	}
	if edits := r.entryEdits(string(value)); len(edits) > 0 && !r.Anonymize {
		return edits
	}
	if edits := r.quotedJSONEdits(value, layer); len(edits) > 0 {
		return edits
	}
	if len(value) > longText {
		return r.longEdits(value, layer)
	}
	return r.plainEdits(value, layer)
}

func (r rewriter) plainEdits(value []byte, layer int) []edit {
	for _, view := range decode.Views(value) {
		var edits []edit
		escaped, unmarked := len(view.Text) < len(value), false
		if escaped && decode.IsJSON(view.Text) {
			edits = r.edits(view.Text, layer+1)
		} else if edits = runEdits(view.Text, layer, r.edits); len(edits) == 0 {
			if bare, ok := decode.Bare(view); ok && r.showsMore(bare, view) {
				view, unmarked = bare, true
			}
			edits = r.textEdits(string(view.Text))
			if unmarked && len(edits) == 1 && edits[0] == (edit{0, len(view.Text), ""}) {
				return []edit{{0, len(value), ""}}
			}
		}
		for i, e := range edits {
			e.start, e.end = view.Source(e.start), view.Source(e.end)
			// Inside a URL, escape the replacement so that the URL stays valid.
			if word := wordAround(value, e); escaped && bytes.Contains(word, []byte("%")) && !bytes.Contains(word, []byte(" ")) {
				e.with = urlEscaper.Replace(e.with)
			}
			if unmarked {
				e.with += decode.Unpaired(value[e.start:e.end])
			}
			edits[i] = e
		}
		if len(edits) > 0 {
			return edits
		}
	}
	return nil
}

// showsMore reports whether the text without markup has a mention that the original text lacks. For
// quoted-printable any mention counts, because its line breaks can fall anywhere.
func (r rewriter) showsMore(bare, view decode.View) bool {
	mentions := func(v decode.View) (all []string) {
		for _, s := range r.m.Sentences(string(v.Text)) {
			for _, m := range s.Mentions {
				all = append(all, string(v.Text[m.Start:m.End]))
			}
		}
		return all
	}
	written := map[string]bool{}
	for _, m := range mentions(view) {
		written[m] = true
	}
	printable := decode.Printable(view.Text)
	return slices.ContainsFunc(mentions(bare), func(m string) bool { return printable || !written[m] })
}

// runEdits rewrites the text inside base64 and hex.
func runEdits(text []byte, layer int, rewrite func(value []byte, layer int) []edit) (edits []edit) {
	for _, run := range decode.Runs(text) {
		if inner := rewrite(run.Data, layer+1); len(inner) > 0 {
			edits = append(edits, edit{run.Start, run.End, run.Encode(apply(run.Data, inner))})
		}
	}
	return edits
}

// wordAround returns the text that an edit replaces, extended to the nearest spaces.
func wordAround(text []byte, e edit) []byte {
	const reach = 200
	start, end := e.start, e.end
	for start > max(0, e.start-reach) && text[start-1] > ' ' {
		start--
	}
	for end < min(len(text), e.end+reach) && text[end] > ' ' {
		end++
	}
	return text[start:end]
}
