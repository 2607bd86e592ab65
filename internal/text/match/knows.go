package match

import "strings"

// Knows reports whether a text, such as a table name, contains the name, id or address of anyone in the
// directory.
func (m *Matcher) Knows(text string) bool {
	for _, spelling := range []string{text, strings.ReplaceAll(text, "_", " ")} {
		for i := range spelling {
			if edgeAt(spelling, i) != noEdge && !m.directory.probe(spelling, i, func(hit) bool { return false }) {
				return true
			}
		}
	}
	return false
}
