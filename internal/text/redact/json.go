package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
	"unrecall/internal/text/shape"
)

var jsonEscaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", `\n`)

// document is a JSON document being rewritten.
type document struct {
	rewriter
	text  []byte
	layer int
	// row is true if the current value is an element of a list of tuples.
	row bool
}

// outcome is the result of rewriting one JSON value.
type outcome struct {
	edits  []edit
	empty  bool // the value is empty after the edits
	states bool // what remains is about another party; set only in the subject's own values
	gone   bool // the value is removed, with its member name
}

func (r rewriter) jsonEdits(text []byte, layer int, v voice) (edits []edit, states bool) {
	d := document{rewriter: r, text: text, layer: layer}
	roots := decode.Outline(text)
	if roots == nil && v == own {
		return []edit{{0, len(text), ""}}, false
	}
	if roots == nil { // JSON with a misplaced comma: its strings can still be rewritten
		decode.Tokens(text, func(start, end int) { edits = append(edits, d.inside(start, end, v).edits...) })
		return edits, false
	}
	lines := decode.Node{Kind: '[', Children: roots}
	for i, o := range d.children(&lines, v) {
		n := &roots[i]
		switch {
		case o.gone && len(roots) > 1:
			o.edits = []edit{{n.Start, len(text) - len(bytes.TrimLeft(text[n.End:], " \t\r\n")), ""}}
		case o.gone:
			o.edits = emptied(n)
		}
		edits, states = append(edits, o.edits...), states || o.states
	}
	return edits, states
}

// quotedJSONEdits rewrites a JSON object embedded in plain text, such as a tool result in a chat. Mentions
// outside the object are left for the next round.
func (r rewriter) quotedJSONEdits(text []byte, layer int) []edit {
	start, end := bytes.IndexByte(text, '{'), bytes.LastIndexByte(text, '}')+1
	if start < 0 || end < start {
		return nil
	}
	if from, to := bytes.LastIndexByte(text[:start], '['), end+bytes.IndexByte(text[end:], ']')+1; from >= 0 && to > end && json.Valid(text[from:to]) {
		start, end = from, to
	}
	if !decode.IsJSON(text[start:end]) || !json.Valid(text[start:end]) {
		return nil
	}
	edits, _ := r.jsonEdits(text[start:end], layer+1, anyones)
	for i := range edits {
		edits[i].start += start
		edits[i].end += start
	}
	return edits
}

// inJSONString converts edits of a decoded JSON string to edits of the document. The string's contents begin at start.
func inJSONString(view decode.View, start int, edits []edit) []edit {
	for i, e := range edits {
		edits[i] = edit{start + view.Source(e.start), start + view.Source(e.end), jsonEscaper.Replace(e.with)}
	}
	return edits
}

func emptied(n *decode.Node) []edit {
	if n.End-n.Start == 2 {
		return nil
	}
	return []edit{{n.Start + 1, n.End - 1, ""}}
}

func (d document) value(n *decode.Node, v voice) (o outcome) {
	switch {
	case n.Nested():
		return d.container(n, v)
	case n.Kind == '"':
		return d.inside(n.Start+1, n.End-1, v)
	case n.Kind <= '9' && d.m.Mentions(d.text[n.Start:n.End]): // a phone number
		return outcome{edits: []edit{{n.Start, n.End, "null"}}, empty: true}
	}
	return outcome{empty: n.Kind == 'n'}
}

// inside rewrites the contents of a JSON string.
func (d document) inside(start, end int, v voice) (o outcome) {
	view := decode.Unquote(d.text[start:end])
	var inner []edit
	if v != anyones {
		inner, o.states = d.ownEdits(view.Text, d.layer+1, v)
	} else if d.concerns(view.Text) {
		inner = d.edits(view.Text, d.layer+1)
	}
	o.empty = len(view.Text) == 0 || len(inner) > 0 && slices.Contains([]string{"", "{}", "[]"}, string(apply(view.Text, inner)))
	o.edits = inJSONString(view, start, inner)
	return o
}

func (d document) container(n *decode.Node, outer voice) outcome {
	v := outer
	if n.Kind == '{' && !d.Anonymize {
		v = d.whose(n, outer)
	}
	children := d.children(n, v)
	if (d.row || shape.Scored(n)) && !d.keepPlaces(n, children, v) {
		return outcome{edits: emptied(n), empty: true, gone: true}
	}
	o := prune(n, children)
	if d.Anonymize && n.Kind == '{' {
		o.edits = append(o.edits, d.rename(n)...)
	}
	o.states = o.states || v != own && outer == own
	o.gone = v == own && !o.states
	return o
}

// children returns the outcome for each member or element of n.
func (d document) children(n *decode.Node, v voice) []outcome {
	var entries []match.Entry
	if !d.Anonymize {
		entries = d.m.Members(d.text, n)
	}
	d.row = n.End > 0 && shape.Rows(d.text, n)
	all := make([]outcome, len(n.Children))
	for i := range n.Children {
		c, o := &n.Children[i], &all[i]
		var entry match.Entry
		if entries != nil {
			entry = entries[i]
		}
		if many := len(all) > decode.ManyChildren; many && d.firstOnly && i > 0 && all[i-1].states {
			break
		} else if many && v == anyones && !d.concerns([]byte(c.Name)) && !d.concerns(d.text[c.Start:c.End]) {
			continue
		}
		switch c = c.Open(d.text); {
		case !d.Anonymize && c.Name != "" && d.m.Mentions([]byte(c.Name)), entry.Subject && c.Kind != '{':
			o.gone = true
		case n.Kind == '[' && n.End > 0 && d.isReferenceToSubject(c):
			o.gone = true
		case entry.Subject && !d.refers(c):
			*o = d.value(c, own)
		case v == own && entry.ID != "" && !entry.Subject && (entry.ID != c.Name || !Structural(c.Name) && !contents[c.Name] && strings.ContainsAny(c.Name, "0123456789@")), v == own && d.m.Lists(c.Name):
			inner := aboutOther
			if entry.ID != "" && entry.ID != c.Name {
				inner = anyones
			}
			*o = d.value(c, inner)
			o.states = true
		case v == own:
			*o = d.ownChild(c)
		case n.Kind == '[' && n.End > 0 && d.isSubjectsRow(c):
			*o = d.value(c, own)
		default:
			if *o = d.value(c, v); o.gone && c.Kind == '{' && n.Kind == '{' && !isMap(n) { // an app may require the member, so only empty it
				*o = outcome{edits: emptied(c), empty: true}
			}
			o.gone = o.gone || o.empty && len(o.edits) > 0 && (n.Kind == '[' && n.End > 0 || c.Kind == '"' && isMap(n))
		}
	}
	return all
}

// ownChild returns the outcome for a member or element of a value that the subject wrote.
func (d document) ownChild(c *decode.Node) outcome {
	if Structural(c.Name) && d.tokens(c) {
		o := d.value(c, anyones)
		o.gone = false
		return o
	}
	o := d.value(c, own)
	switch {
	case o.states:
	case contents[c.Name] && (c.Nested() || c.Kind == '"'):
		o = outcome{edits: d.blanked(c), empty: true}
	default:
		o.gone = true
	}
	return o
}

// tokens reports whether n is only an enum, number, time or id, or a list of those.
func (d document) tokens(n *decode.Node) bool {
	const longest = 100
	if n.Nested() {
		return n.Kind == '[' && !slices.ContainsFunc(n.Children, func(c decode.Node) bool { return c.Nested() || !d.tokens(&c) })
	}
	text := n.Text(d.text)
	return len(text) <= longest && (!strings.Contains(text, " ") || strings.Trim(text, "0123456789-+:./ TZUC") == "")
}

// rename anonymizes member names. If a new name is already taken it adds a number, because JSON parsers keep
// only one member per name.
func (d document) rename(n *decode.Node) (edits []edit) {
	taken := map[string]bool{}
	for _, c := range n.Children {
		taken[c.Name] = true
	}
	for _, c := range n.Children {
		end := decode.StringEnd(d.text, c.From) - 1
		o := d.inside(c.From+1, end, anyones)
		if len(o.edits) == 0 {
			continue
		}
		name, number := string(apply([]byte(c.Name), d.edits([]byte(c.Name), d.layer+1))), ""
		for k := 2; taken[name+number]; k++ {
			number = " (" + strconv.Itoa(k) + ")"
		}
		taken[name+number] = true
		edits = append(append(edits, o.edits...), edit{end, end, number})
	}
	return edits
}

// prune collects the edits of the children that stay, and removes each other child together with one comma.
func prune(n *decode.Node, children []outcome) outcome {
	o, kept := outcome{empty: true}, false
	for i, child := range children {
		switch c := n.Children; {
		case !child.gone:
			o.edits = append(o.edits, child.edits...)
			o.empty, o.states, kept = o.empty && child.empty, o.states || child.states, true
		case kept:
			o.edits = append(o.edits, edit{start: c[i-1].End, end: c[i].End})
		case i+1 < len(c):
			o.edits = append(o.edits, edit{start: c[i].From, end: c[i+1].From})
		default:
			o.edits = emptied(n)
		}
	}
	return o
}
