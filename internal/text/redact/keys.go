package redact

import (
	"bytes"
	"slices"
	"strings"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/shape"
)

// Keys is a set of erased records' keys. Each must be distinctive enough that it cannot occur by chance.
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

// index returns the bounds of the first key in a text. start equals end if there is none.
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

// Without removes the keys from a value, without leaving an empty slot where an app expects an id. It removes
// any member, element or list entry that is a key or is named by one, and any tuple or object that represents
// the erased record. In prose, a key becomes [removed]. If the value held only keys, the result is nil.
func (k Keys) Without(value []byte) []byte {
	edits, whole := k.edits(value, 0)
	if whole {
		return nil
	}
	return apply(value, edits)
}

// Spans is like Keys.Without, but takes the keys' positions, in order. Use it for short keys such as 17,
// which a text search would also find in the wrong places.
func Spans(value []byte, spans [][2]int) []byte {
	const mark = "40217735518209946613877025" // digits are valid both in a string and as a JSON number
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

// node returns the outcome for one JSON value. row is true if the value is an element of a list of tuples.
func (k Keys) node(doc []byte, n *decode.Node, layer int, row bool) (o outcome) {
	switch n = n.Open(doc); {
	case n.Kind == '"':
		view := decode.Unquote(doc[n.Start+1 : n.End-1])
		inner, whole := k.edits(view.Text, layer+1)
		return outcome{edits: inJSONString(view, n.Start+1, inner), gone: whole}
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

// standsFor reports whether an object is a copy of an erased record or a pointer to one, and so must be
// removed whole. That is the case if the erased key is the object's own id, or is the first field of a listed
// object with no prose. An object that holds a list of other objects never counts, since those may be
// anyone's.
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

// IsMember reports whether a span of a JSON value is inside a longer reference that is a list element or a
// member name, like 17 in ["reply:40:uid:17"]. Spans removes such a reference whole.
func IsMember(value []byte, span [2]int) bool {
	open, length := bytes.LastIndexByte(value[:span[0]], '"'), bytes.IndexByte(value[span[0]:], '"')
	if open < 0 || length < 0 || open+1 == span[0] || value[0] != '[' && value[0] != '{' {
		return false
	}
	text := strings.TrimRight(string(value[open+1:span[0]+length]), `\`)
	isValue := bytes.HasSuffix(bytes.TrimRight(value[:open], "\\ \t\r\n"), []byte(":"))
	return !isValue && shape.IsReference(text) && text[0] != ':'
}
