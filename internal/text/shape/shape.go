// Package shape checks that a rewrite keeps the structure that an app relies on: JSON still parses at every
// level, and a tuple either keeps all its elements or is removed whole. It does no I/O, and depends only on
// package decode.
package shape

import (
	"bytes"
	"errors"
	"hash/fnv"
	"maps"
	"slices"

	"unrecall/internal/text/decode"
)

// The ways in which a value can lose its shape.
var (
	ErrUnparsed = errors.New("JSON in it would no longer parse")
	ErrKind     = errors.New("a list or an object in it would become something else")
	ErrTuple    = errors.New("a pair or a row in it would lose a part")
)

// Shape maps each position in a value to its Form. The key is a hash of the JSON path, in which all elements
// of a list share one step. A Shape holds no text, so it is safe to store.
type Shape map[uint64]Form

// Form is the kind of value at a position. The numbers 2 to 16 mean a tuple with that many elements.
type Form uint8

// The forms. These numbers are stored, so do not change them.
const (
	free    Form = 0  // any value is allowed
	object  Form = 20 // a JSON object
	list    Form = 21 // a JSON list of any length
	json    Form = 22 // a text that is a JSON object or list
	packed  Form = 23 // JSON lines, or JSON in base64 or hex, which may also be empty
	partial Form = 24 // several texts, of which some are JSON and none is broken JSON
)

// Of returns the shape of a value. It is empty for plain text.
func Of(value []byte) Shape {
	s, broken := Shape{}, map[uint64]bool{}
	_ = walkText(value, place{}, 0, func(at place) error {
		if at.broken {
			broken[at.path] = true
		}
		switch was, seen := s[at.path]; {
		case !seen && at.form == free && !at.repeated: // not recorded: a map may have millions of plain values
		case !seen, was == at.form:
			s[at.path] = at.form
		case isList(was) && isList(at.form):
			s[at.path] = list
		case was >= json || at.form >= json:
			s[at.path] = partial
		default:
			s[at.path] = free
		}
		return nil
	})
	maps.DeleteFunc(s, func(path uint64, f Form) bool { return f == free || broken[path] })
	return s
}

func isList(f Form) bool { return f == list || f != free && f <= widest }

// Check returns an error if a value does not fit the shape. A position may be missing or null.
func (s Shape) Check(value []byte) error {
	if len(s) == 0 {
		return nil
	}
	return walkText(value, place{}, 0, func(at place) error {
		switch want := s[at.path]; {
		case want == free, want == at.form:
		case want == partial:
			if at.broken {
				return ErrUnparsed
			}
		case want >= json:
			if at.form < json && (want == json || !at.empty) {
				return ErrUnparsed
			}
		case want == object, !isList(at.form):
			return ErrKind
		case want != list && at.length != int(want) && (at.element || at.length > 0):
			return ErrTuple
		}
		return nil
	})
}

// Sample returns at most n of a shape's positions, always including the top level.
func (s Shape) Sample(n int) Shape {
	if len(s) <= n {
		return s
	}
	some := Shape{}
	for _, path := range slices.Sorted(maps.Keys(s))[:n] { // the top level has path 0, so it sorts first
		some[path] = s[path]
	}
	return some
}

// place is one value, at any depth.
type place struct {
	path    uint64
	form    Form
	length  int  // of a list
	element bool // its parent is a list
	// repeated is true inside a list at any depth, where other values may have the same path.
	repeated bool
	empty    bool // it is an empty text
	broken   bool // it is a text that starts like JSON but does not parse
}

func step(path uint64, name string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	return (path*31 ^ h.Sum64()) | 1
}

// walkText visits a text, and every value of the JSON that it holds.
func walkText(text []byte, at place, layer int, visit func(place) error) error {
	doc := unpacked(text)
	roots := decode.Outline(doc)
	switch {
	case len(roots) == 0 || layer > decode.MaxLayers:
		at.empty, at.broken = len(bytes.TrimSpace(text)) == 0, opensAsJSON(text)
		return visit(at)
	case roots[0].Kind == '"': // JSON that was encoded twice, or just a quoted string
		return walkText([]byte(roots[0].Text(doc)), at, layer+1, visit)
	case len(roots) > 1 || len(doc) < len(text):
		at.form = packed
	default:
		at.form = json
	}
	err := visit(at)
	for i := 0; i < len(roots) && err == nil; i++ {
		err = walkNode(doc, &roots[i], place{path: step(at.path, "\x00json"), repeated: at.repeated || len(roots) > 1}, false, layer, visit)
	}
	return err
}

func walkNode(doc []byte, n *decode.Node, at place, row bool, layer int, visit func(place) error) error {
	switch n = n.Open(doc); {
	case n.Kind == 'n':
		return nil
	case n.Kind == '"':
		return walkText(decode.Unquote(doc[n.Start+1:n.End-1]).Text, at, layer+1, visit)
	case n.Kind == '{':
		at.form = object
	case n.Kind != '[':
	case row || Scored(n):
		at.form, at.length = Form(len(n.Children)), len(n.Children)
	default:
		at.form, at.length = list, len(n.Children)
	}
	err, rows := visit(at), Rows(doc, n)
	for i := 0; i < len(n.Children) && err == nil; i++ {
		child := &n.Children[i]
		inner := place{path: step(at.path, child.Name), element: n.Kind == '[', repeated: at.repeated || n.Kind == '['}
		err = walkNode(doc, child, inner, rows, layer, visit)
	}
	return err
}

// unpacked decodes a text that is JSON in base64 or hex. It returns any other text unchanged.
func unpacked(text []byte) []byte {
	for _, opening := range [...]string{"eyJ", "WyJ", "W3s", "W1s", "7b22", "5b22", "5b7b", "5b5b"} {
		if !bytes.HasPrefix(text, []byte(opening)) {
			continue
		}
		if runs := decode.Runs(text); len(runs) == 1 && runs[0].Start == 0 && runs[0].End == len(text) {
			return runs[0].Data
		}
	}
	return text
}

func opensAsJSON(text []byte) bool {
	return len(text) > 1 && (text[0] == '{' || text[0] == '[') && bytes.IndexByte([]byte(`"{[`), text[1]) >= 0
}
