package shape

import (
	"bytes"

	"unrecall/internal/text/decode"
)

// separator joins list entries in LightRAG and similar graph builders.
const separator = "<SEP>"

// Joined parses a text as a list of references joined by a separator, or returns nil. A single reference is a
// list of one.
func Joined(text []byte) *decode.Node {
	for _, sign := range [...]string{separator, "\n", ",", ";", "|"} {
		list, at, references := &decode.Node{}, 0, true
		for part := range bytes.SplitSeq(text, []byte(sign)) {
			entry := bytes.TrimSpace(part)
			if start := at + bytes.Index(part, entry); len(entry) > 0 {
				list.Children = append(list.Children, decode.Node{From: start, Start: start, End: start + len(entry)})
				references = references && IsReference(string(entry))
			}
			at += len(part) + len(sign)
		}
		if references || sign == separator && len(list.Children) > 1 {
			return list
		}
	}
	return nil
}

// Lists visits the entries of every list in a value, at any depth: the elements of a JSON list or the
// first of each tuple, the names in an object, and the parts of a joined list.
func Lists(value []byte, visit func(entries []string)) {
	decode.Texts(value, func(text []byte) {
		if list := Joined(text); list != nil && len(list.Children) > 1 {
			var entries []string
			for _, c := range list.Children {
				entries = append(entries, string(text[c.Start:c.End]))
			}
			visit(entries)
		}
	})
	decode.Documents(value, func(doc []byte) {
		for _, root := range decode.Outline(doc) {
			listsIn(doc, &root, visit)
		}
	})
}

func listsIn(doc []byte, n *decode.Node, visit func(entries []string)) {
	var entries []string
	for i := range n.Children {
		switch c := n.Children[i].Open(doc); {
		case n.Kind == '{':
			entries = append(entries, c.Name)
		case c.Kind == '[' && len(c.Children) > 0:
			entries = append(entries, c.Children[0].Text(doc))
		default:
			entries = append(entries, c.Text(doc))
		}
		listsIn(doc, n.Children[i].Open(doc), visit)
	}
	if len(entries) > 1 {
		visit(entries)
	}
}
