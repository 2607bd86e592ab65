package shape

import (
	"slices"
	"strings"

	"unrecall/internal/text/decode"
)

// widest is the most elements that a tuple can have. A longer list is treated as an ordinary list.
const widest = 16

// Rows reports whether a list's elements are tuples, where position has a meaning: graph edges, chat turns or
// table rows. They are if all of them are short lists of the same length.
func Rows(doc []byte, list *decode.Node) bool {
	if list.Kind != '[' || len(list.Children) == 0 {
		return false
	}
	width, groups := len(list.Children[0].Children), true
	if width < 2 || width > widest {
		return false
	}
	for i := range list.Children {
		row := list.Children[i].Open(doc)
		if row.Kind != '[' || len(row.Children) != width || !slices.ContainsFunc(row.Children, func(c decode.Node) bool { return !c.Nested() }) {
			return false
		}
		groups = groups && allIDs(doc, row)
	}
	// One or two lists of ids may be groups of people with the same size by chance, so they count as tuples only if they are pairs.
	return width == 2 || len(list.Children) > 2 || !groups
}

func allIDs(doc []byte, list *decode.Node) bool {
	return !slices.ContainsFunc(list.Children, func(c decode.Node) bool {
		text := c.Text(doc)
		return c.Kind != list.Children[0].Kind || !IsReference(text) || !strings.ContainsAny(text, "0123456789@")
	})
}

// Scored reports whether a list is a tuple of one text and one or two numbers, as in ["quillfox", 17].
func Scored(list *decode.Node) bool {
	if list.Kind != '[' || len(list.Children) > 3 {
		return false
	}
	texts, numbers := 0, 0
	for _, c := range list.Children {
		switch {
		case c.Kind == '"':
			texts++
		case c.Kind <= '9':
			numbers++
		}
	}
	return texts == 1 && numbers > 0 && texts+numbers == len(list.Children)
}

// IsReference reports whether a text is a single key, path or address, which would be useless with a part
// removed.
func IsReference(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-:./@#", r)
	})
}
