package redact

import (
	"bytes"
	"slices"
	"strings"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/shape"
)

// Keys are the keys of erased records, which are too distinctive to be anything else.
type Keys struct {
	all     map[string]bool
	lengths []int
}

// NewKeys returns a set of keys.
func NewKeys(keys ...string) Keys {
	k := Keys{all: make(map[string]bool, len(keys))}
	for _, key := range keys {
		if k.all[key] = true; !slices.Contains(k.lengths, len(key)) {
			k.lengths = append(k.lengths, len(key))
		}
	}
	return k
}

// index returns the bounds of the first key in a text. They are equal if it has none.
func (k Keys) index(text []byte) (start, end int) {
	for start := range text {
		for _, length := range k.lengths {
			if end := start + length; end <= len(text) && k.all[string(text[start:end])] {
				return start, end
			}
		}
	}
	return 0, 0
}

func (k Keys) inText(text []byte) bool {
	start, end := k.index(text)
	return start < end
}

// In reports whether a value holds one of the keys, in any encoding.
func (k Keys) In(value []byte) (holds bool) {
	decode.Walk(value, func(text []byte) { holds = holds || k.inText(text) })
	return holds || k.inText(value)
}

// Without takes the keys out of a value, and leaves no hole where an app expects an id. What is
// named by a key or holds only a key goes: a member, an element, an entry of a joined list, and the
// tuple or the object that stands for the record. In prose, a key becomes [removed].
// Nothing is left of a value that was only keys.
func (k Keys) Without(value []byte) []byte {
	edits, whole := k.edits(value, 0)
	if whole {
		return nil
	}
	return apply(value, edits)
}

// Spans is Keys.Without for keys that are known by their places, since they may be as short as 17.
// The spans are in order.
func Spans(value []byte, spans [][2]int) []byte {
	const mark = "40217735518209946613877025" // as digits, it can stand in a string or for a number
	edits := make([]edit, len(spans))
	for i, span := range spans {
		edits[i] = edit{span[0], span[1], mark}
	}
	return NewKeys(mark).Without(apply(value, edits))
}

func (k Keys) edits(text []byte, layer int) (edits []edit, whole bool) {
	if layer > decode.MaxLayers || !decode.IsText(text) {
		return nil, false
	}
	if roots := decode.Outline(text); roots != nil {
		for i := range roots {
			o := k.node(text, &roots[i], layer, false)
			if o.gone {
				o.edits = emptied(&roots[i])
			}
			edits = append(edits, o.edits...)
		}
		return edits, false
	}
	if !k.inText(text) {
		for _, run := range decode.Runs(text) {
			inner, gone := k.edits(run.Data, layer+1)
			switch {
			case gone && run.End-run.Start == len(text):
				return nil, true
			case gone:
				edits = append(edits, edit{run.Start, run.End, removed})
			case len(inner) > 0:
				edits = append(edits, edit{run.Start, run.End, run.Encode(apply(run.Data, inner))})
			}
		}
		return edits, false
	}
	if entries := shape.Joined(text); entries != nil {
		outcomes := make([]outcome, len(entries.Children))
		for i, e := range entries.Children {
			entry := text[e.Start:e.End]
			if outcomes[i].gone = shape.IsReference(string(entry)) && k.inText(entry); !outcomes[i].gone {
				outcomes[i].edits = k.inProse(entry, e.Start)
			}
		}
		if !slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.gone }) {
			return nil, true
		}
		return prune(entries, outcomes).edits, false
	}
	return k.inProse(text, 0), false
}

func (k Keys) inProse(text []byte, offset int) (edits []edit) {
	for {
		start, end := k.index(text)
		if start == end {
			return edits
		}
		edits = append(edits, edit{offset + start, offset + end, removed})
		text, offset = text[end:], offset+end
	}
}

// node decides on one JSON value. Row is true if it is an element of a list of tuples.
func (k Keys) node(doc []byte, n *decode.Node, layer int, row bool) (o outcome) {
	switch n = n.Open(doc); {
	case n.Kind == '"':
		view := decode.Unquote(doc[n.Start+1 : n.End-1])
		inner, whole := k.edits(view.Text, layer+1)
		for _, e := range inner {
			o.edits = append(o.edits, edit{n.Start + 1 + view.Source(e.start), n.Start + 1 + view.Source(e.end), jsonEscaper.Replace(e.with)})
		}
		o.gone = whole
		return o
	case !n.Nested():
		return outcome{gone: k.inText(doc[n.Start:n.End])}
	}
	children, rows := make([]outcome, len(n.Children)), shape.Rows(doc, n)
	for i := range n.Children {
		c := &n.Children[i]
		if k.inText([]byte(c.Name)) {
			children[i].gone = true
			continue
		}
		children[i] = k.node(doc, c, layer, rows)
		children[i].gone = children[i].gone || k.standsFor(doc, c.Open(doc), n)
		if children[i].gone && (row || shape.Scored(n)) {
			return outcome{gone: true}
		}
	}
	return prune(n, children)
}

// ownKeys are the names under which an object gives its own key.
var ownKeys = set(`id _id id_ uuid key`)

// standsFor reports whether an object is a copy of an erased record or a pointer to one, and so of no
// use without its key. It is if the key is its own, or comes first in one of a list of objects without prose.
// One that holds a list of further objects is not, since those may be anyone's.
func (k Keys) standsFor(doc []byte, object, parent *decode.Node) bool {
	if object.Kind != '{' || slices.ContainsFunc(object.Children, func(m decode.Node) bool {
		return m.Kind == '[' && len(m.Children) > 0 && m.Children[0].Kind == '{'
	}) {
		return false
	}
	prose := slices.ContainsFunc(object.Children, func(m decode.Node) bool { return strings.Contains(m.Text(doc), " ") })
	listed := parent.Kind == '[' || strings.ContainsAny(object.Name, "0123456789")
	for i, m := range object.Children {
		if k.all[m.Text(doc)] && (ownKeys[m.Name] || i == 0 && listed && !prose) {
			return true
		}
	}
	return false
}

// IsMember reports whether a span of a JSON value lies in a longer reference that is an element of a
// list or the name of a member, as 17 does in ["reply:40:uid:17"]. Spans then takes that out whole.
func IsMember(value []byte, span [2]int) bool {
	open, length := bytes.LastIndexByte(value[:span[0]], '"'), bytes.IndexByte(value[span[0]:], '"')
	if open < 0 || length < 0 || open+1 == span[0] || value[0] != '[' && value[0] != '{' {
		return false
	}
	text := strings.TrimRight(string(value[open+1:span[0]+length]), `\`)
	isValue := bytes.HasSuffix(bytes.TrimRight(value[:open], "\\ \t\r\n"), []byte(":"))
	return !isValue && shape.IsReference(text) && text[0] != ':'
}
