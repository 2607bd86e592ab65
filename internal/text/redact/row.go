package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/shape"
)

// isSubjectsRow reports whether a nested list is the subject's table row or chat turn, like ["Ilsa
// Varnhagen", "i have lupus"]. A list that may name several people does not count.
func (d document) isSubjectsRow(n *decode.Node) bool {
	const widest, longest = 100, 256
	if n.Kind != '[' || d.Anonymize || len(n.Children) > widest {
		return false
	}
	var named, spelled, prose bool
	for i := range n.Children {
		c := &n.Children[i]
		if c.Nested() {
			return false
		}
		if c.Kind != '"' {
			continue
		}
		text := c.Text(d.text)
		spaced, short := strings.Contains(text, " "), len(text) <= longest
		switch {
		case short && d.m.Owns(text):
			named, spelled = true, spelled || spaced
		case short && (d.m.Lists(text) || capitalized(text)), !spaced && strings.Contains(text, "@"):
			return false
		default:
			prose = prose || spaced
		}
	}
	// Require a full name or some prose. In ["u_1001", "quillfox"], the second word may be someone else's id.
	return named && (spelled || prose)
}

// capitalized reports whether a text has words, and each starts with a capital, as in a name.
func capitalized(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if r, _ := utf8.DecodeRuneInString(word); !unicode.IsUpper(r) && !unicode.Is(unicode.Lo, r) {
			return false
		}
	}
	return strings.TrimSpace(text) != ""
}

// keepPlaces empties a tuple's removed elements instead of deleting them, because an app reads the others by
// position. It returns false if the whole tuple must be removed: an element is the subject's id or name, or
// nothing is left.
func (d document) keepPlaces(tuple *decode.Node, elements []outcome, v voice) bool {
	lost, left := false, false
	for i := range elements {
		o, c := &elements[i], &tuple.Children[i]
		if !o.gone {
			left = left || !o.empty
			continue
		}
		if text := c.Text(d.text); v != own && (shape.IsReference(text) || capitalized(text) || d.m.Is(text)) {
			return false
		}
		*o, lost = outcome{edits: d.blanked(c), empty: true}, true
	}
	return left || !lost
}

// blanked returns edits that empty a value but keep its JSON type. A string that holds JSON still holds valid
// JSON.
func (d document) blanked(n *decode.Node) []edit {
	switch {
	case n.Kind == '"':
		inner := document{text: []byte(n.Text(d.text))}
		if roots := decode.Outline(inner.text); len(roots) == 1 {
			if left := string(apply(inner.text, inner.blanked(&roots[0]))); left != `""` {
				return []edit{{n.Start + 1, n.End - 1, jsonEscaper.Replace(left)}}
			}
		}
	case !n.Nested():
		return []edit{{n.Start, n.End, "null"}}
	}
	return emptied(n)
}

// isReferenceToSubject reports whether a value is one key that has the subject in it, as dm:u_1001:u_1002 does.
func (d document) isReferenceToSubject(n *decode.Node) bool {
	if n.Kind != '"' || d.Anonymize || n.End-n.Start > 1024 {
		return false
	}
	text := n.Text(d.text)
	return shape.IsReference(text) && d.m.Mentions([]byte(text)) && len(decode.Runs([]byte(text))) == 0
}

// isMap reports whether an object's keys are ids instead of field names.
func isMap(n *decode.Node) bool {
	const enough = 20
	return n.Kind == '{' && len(n.Children) > 1 && !slices.ContainsFunc(n.Children[:min(len(n.Children), enough)], func(c decode.Node) bool {
		return !strings.ContainsAny(c.Name, "0123456789")
	})
}
