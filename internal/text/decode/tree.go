package decode

import (
	"bytes"
	"encoding/json"
	"math"
)

// Node is the position of one value in a JSON document. Documents are read in place, because decoding and
// encoding again would change their spacing, escapes and numbers.
type Node struct {
	From       int    // where the member name starts, or Start if there is none
	Start, End int    // the value, including its quotes or brackets
	Kind       byte   // the value's first byte, such as { or "
	closed     bool   // the children are not parsed yet; see Open
	Name       string // the member name, if the parent is an object
	Children   []Node
}

// Parse returns the values of a JSON document, or of JSON lines. It returns none for anything else.
func Parse(doc []byte) []Node { return parse(doc, math.MaxInt) }

// ManyChildren is how many children of an object or list Outline parses fully.
const ManyChildren = 1000

// Outline is Parse for a document that may be huge, where a full tree would use too much memory. Call Open on
// a child before reading its children.
func Outline(doc []byte) []Node { return parse(doc, ManyChildren) }

// Closed reports whether Outline left n's children unparsed.
func (n *Node) Closed() bool { return n.closed }

// Open returns n with its children.
func (n *Node) Open(doc []byte) *Node {
	if !n.closed {
		return n
	}
	whole := (&parser{most: ManyChildren}).value(doc, n.Start)
	whole.From, whole.Name = n.From, n.Name
	return &whole
}

func parse(doc []byte, most int) (roots []Node) {
	if !IsJSON(doc) {
		return nil
	}
	p := parser{most: most}
	if json.Valid(doc) {
		return []Node{p.value(doc, skipSigns(doc, 0))}
	}
	at := 0
	for line := range bytes.Lines(doc) {
		if json.Valid(line) && IsJSON(line) {
			roots = append(roots, p.child(doc, skipSigns(doc, at), len(roots)))
		} else if len(bytes.TrimSpace(line)) > 0 {
			return nil
		}
		at += len(line)
	}
	return roots
}

// Nested reports whether n is an object or a list.
func (n *Node) Nested() bool { return n.Kind == '{' || n.Kind == '[' }

// Text returns the decoded value of a string, or a number as it is written. It is empty for other kinds.
func (n *Node) Text(doc []byte) string {
	switch {
	case n.Kind == '"':
		return string(Unquote(doc[n.Start+1 : n.End-1]).Text)
	case n.Kind <= '9':
		return string(doc[n.Start:n.End])
	}
	return ""
}

// skipSigns returns the start of the next value or closing bracket.
func skipSigns(doc []byte, i int) int {
	for doc[i] <= ' ' || doc[i] == ',' || doc[i] == ':' {
		i++
	}
	return i
}

type parser struct{ most int }

// child reads the nth child of a container.
func (p *parser) child(doc []byte, start, n int) Node {
	if n < p.most || doc[start] != '{' && doc[start] != '[' {
		return p.value(doc, start)
	}
	end := start + 1
	for depth := 1; depth > 0; end++ {
		switch doc[end] {
		case '"':
			end = StringEnd(doc, end) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return Node{From: start, Start: start, End: end, Kind: doc[start], closed: true}
}

func (p *parser) value(doc []byte, start int) Node {
	n := Node{From: start, Start: start, Kind: doc[start]}
	switch {
	case n.Kind == '"':
		n.End = StringEnd(doc, start)
		return n
	case !n.Nested():
		n.End = start + bytes.IndexAny(doc[start:], " \t\r\n,]}")
		return n
	}
	i := skipSigns(doc, start+1)
	for doc[i] != '}' && doc[i] != ']' {
		child := p.child(doc, i, len(n.Children))
		if n.Kind == '{' {
			name := child.Text(doc)
			child = p.child(doc, skipSigns(doc, child.End), len(n.Children))
			child.From, child.Name = i, name
		}
		n.Children = append(n.Children, child)
		i = skipSigns(doc, child.End)
	}
	n.End = i + 1
	return n
}
