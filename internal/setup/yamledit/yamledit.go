// Package yamledit edits a YAML file in place, keeping its comments, its layout and all other
// bytes. It depends on no other package of Unrecall.
package yamledit

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// File is a document, and the changes that are to be made to it.
type File struct {
	Root  *yaml.Node
	text  string
	lines []int // the byte offset at which each line starts
	edits []edit
}

type edit struct {
	from, to int
	text     string
}

// Item is a list item to add. Text is its one-line form. Block, if set, is the form of several
// lines that is used in a block-style list.
type Item struct{ Text, Block string }

// Parse parses a YAML file, which must hold a single document.
func Parse(text string) (*File, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil || len(doc.Content) == 0 {
		return nil, errors.Join(errors.New("it is not one YAML document"), err)
	}
	f := &File{Root: doc.Content[0], text: text, lines: []int{len(text) - len(strings.TrimPrefix(text, "\ufeff"))}}
	for i := range len(text) {
		if text[i] == '\n' {
			f.lines = append(f.lines, i+1)
		}
	}
	return f, nil
}

// String returns the text with the changes made.
func (f *File) String() string {
	slices.SortStableFunc(f.edits, func(a, b edit) int { return a.from - b.from })
	var out strings.Builder
	at := 0
	for _, e := range f.edits {
		if strings.Contains(f.text, "\r\n") {
			e.text = strings.ReplaceAll(e.text, "\n", "\r\n")
		}
		out.WriteString(f.text[at:max(at, e.from)] + e.text)
		at = max(at, e.to)
	}
	return out.String() + f.text[at:]
}

// Own returns the value of a key in a mapping, or nil. Keys merged in with "<<" do not count.
func Own(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// List returns the items of a list. A single value counts as a list of one.
func List(value *yaml.Node) []*yaml.Node {
	switch {
	case value == nil || value.ShortTag() == "!!null":
		return nil
	case value.Kind == yaml.SequenceNode:
		return value.Content
	}
	return []*yaml.Node{value}
}

// Inline converts block-style YAML to flow style on one line, dropping its comments.
func Inline(block string) string {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(block), &doc) != nil || len(doc.Content) == 0 {
		return block
	}
	var write func(*yaml.Node) string
	write = func(n *yaml.Node) string {
		var parts []string
		for i, child := range n.Content {
			if n.Kind == yaml.MappingNode && i%2 == 1 {
				parts[len(parts)-1] += ": " + write(child)
			} else {
				parts = append(parts, write(child))
			}
		}
		switch {
		case n.Kind == yaml.MappingNode:
			return "{" + strings.Join(parts, ", ") + "}"
		case n.Kind == yaml.SequenceNode:
			return "[" + strings.Join(parts, ", ") + "]"
		case n.Style == yaml.SingleQuotedStyle:
			return "'" + strings.ReplaceAll(n.Value, "'", "''") + "'"
		case n.Style != 0:
			return strconv.Quote(n.Value)
		}
		return n.Value
	}
	return write(doc.Content[0])
}

func (f *File) insert(at int, text string) { f.edits = append(f.edits, edit{at, at, text}) }

// Replace replaces a value with a text.
func (f *File) Replace(value *yaml.Node, text string) {
	f.edits = append(f.edits, edit{f.start(value), f.end(value), text})
}

// Add adds keys to a mapping; block has them as block-style YAML. A mapping with an anchor may be
// used elsewhere, so it is not changed: it is merged with "<<" into a new mapping that has the new
// keys.
func (f *File) Add(mapping *yaml.Node, block string) {
	inline := strings.TrimSuffix(strings.TrimPrefix(Inline(block), "{"), "}")
	switch {
	case flow(mapping) && mapping.Anchor != "":
		f.insert(f.start(mapping), "{<<: ")
		f.insert(f.end(mapping), ", "+inline+"}")
	case flow(mapping):
		f.insert(f.end(mapping.Content[len(mapping.Content)-1]), ", "+inline)
	case mapping.Anchor != "":
		f.insert(f.start(mapping), "<<: ")
		f.indent(mapping)
		f.below(mapping, mapping.Column, block)
	default:
		f.below(mapping, mapping.Content[0].Column, block)
	}
}

// Append adds items to the list under one of a mapping's own keys. A single value there becomes a list.
func (f *File) Append(mapping *yaml.Node, key string, items []Item) {
	var texts []string
	var blocks string
	for _, item := range items {
		if texts = append(texts, item.Text); item.Block == "" {
			item.Block = item.Text
		}
		blocks += "- " + strings.ReplaceAll(strings.TrimSuffix(item.Block, "\n"), "\n", "\n  ") + "\n"
	}
	value, inline := Own(mapping, key), strings.Join(texts, ", ")
	switch {
	case len(items) == 0:
	case value.ShortTag() == "!!null" && value.Value == "":
		name := f.end(mapping.Content[slices.Index(mapping.Content, value)-1])
		f.insert(name+strings.Index(f.text[name:], ":")+1, " ["+inline+"]")
	case len(List(value)) == 0:
		f.Replace(value, "["+inline+"]")
	case value.Kind == yaml.SequenceNode && flow(value):
		f.insert(f.end(value.Content[len(value.Content)-1]), ", "+inline)
	case value.Kind == yaml.SequenceNode:
		dash := strings.LastIndexByte(f.text[:f.start(value.Content[0])], '-')
		f.below(value, dash-strings.LastIndexByte(f.text[:dash], '\n'), blocks)
	case value.Kind == yaml.MappingNode && !flow(value):
		f.insert(f.start(value.Content[0]), "- ")
		f.indent(value)
		f.below(value, value.Content[0].Column, blocks)
	default:
		quote := ""
		if value.Kind == yaml.ScalarNode && value.Style == 0 && strings.ContainsAny(value.Value, "{}[],") {
			quote = `"`
		}
		f.edits = slices.Insert(f.edits, 0, edit{f.start(value), f.start(value), "[" + quote}) // this edit must come before a Replace of the same value
		f.insert(f.end(value), quote+", "+inline+"]")
	}
}

// below inserts lines after a block-style value, and after any indented comments that follow it.
func (f *File) below(value *yaml.Node, column int, block string) {
	lineEnd := func(at int) int { return at + strings.IndexAny(f.text[at:]+"\n", "\r\n") }
	at, margin := lineEnd(f.end(value)), strings.Repeat(" ", column-1)
	for next := regexp.MustCompile(`^\r?\n` + margin + ` +#`); next.MatchString(f.text[at:min(len(f.text), at+column+80)]); {
		at = lineEnd(at + strings.IndexByte(f.text[at:], '#'))
	}
	f.insert(at, strings.ReplaceAll("\n"+strings.TrimSuffix(block, "\n"), "\n", "\n"+margin))
}

// indent adds two spaces before every line of a value except the first.
func (f *File) indent(value *yaml.Node) {
	for line := value.Line; line < len(f.lines) && f.lines[line] < f.end(value); line++ {
		f.insert(f.lines[line], "  ")
	}
}

func flow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func (f *File) start(n *yaml.Node) int {
	at := f.lines[min(n.Line, len(f.lines))-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(f.text[at:])
		at += size
	}
	return at
}

var (
	properties = regexp.MustCompile(`^([&!]\S*\s+)*`)
	quoted     = regexp.MustCompile(`(?s)^("([^"\\]|\\.)*"|'([^']|'')*')`)
	closing    = regexp.MustCompile(`^([\s,:\[{]|#.*)*[\]}]`)
)

// end returns the byte offset at which a value ends. The YAML parser reports only where it starts.
func (f *File) end(n *yaml.Node) int {
	at := f.start(n)
	if n.Kind == yaml.AliasNode {
		return at + len("*"+n.Value)
	}
	at += len(properties.FindString(f.text[at:]))
	if last := len(n.Content) - 1; last > 0 && n.Content[last].Kind == yaml.ScalarNode && n.Content[last].Value == "" && n.Content[last].Style == 0 {
		at = f.end(n.Content[last-1]) + len(":")
	} else if last >= 0 {
		at = f.end(n.Content[last])
	}
	switch {
	case flow(n):
		return at + len(closing.FindString(f.text[at:]))
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return at + len(quoted.FindString(f.text[at:]))
	}
	// A scalar may be folded over several lines, so find its words in the text one by one.
	for word := range strings.FieldsSeq(n.Value) {
		at += max(0, strings.Index(f.text[at:], word)+len(word))
	}
	return min(at, len(f.text))
}
