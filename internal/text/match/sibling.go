package match

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"unrecall/internal/text/decode"
)

// Identifies reports whether value is an id or an e-mail of the subject or a contact, by itself or
// in a key such as user:u_1001.
func (m *Matcher) Identifies(value string) bool {
	if !isToken(value) || !m.hits(value) || separator.MatchString(value) && !m.ids[value] {
		return false
	}
	return slices.ContainsFunc(m.examine(value).mentions, func(s Mention) bool { return s.Certain && (s.Why == whyID || s.Why == whyEmail || s.Why == whyHash) })
}

// keyedBySubject reports whether a value is a key that may be built from the subject's id or name, like
// u_1001_notes.txt.
func (m *Matcher) keyedBySubject(value string) bool {
	return isToken(value) && m.hits(value) && !separator.MatchString(value) &&
		slices.ContainsFunc(m.examine(value).mentions, func(s Mention) bool { return s.Why == whyKey || s.Why == whyNameHash })
}

// Lists reports whether the whole value is the id, the e-mail or the name of another party in the directory.
func (m *Matcher) Lists(value string) (listed bool) {
	if len(value) > maxTermBytes || m.Owns(value) {
		return false
	}
	m.directory.probe(value, leadingSigns(value), func(h hit) bool {
		listed = h.why != whyConversation && onlySigns(value[h.end:]) && h.spelled(value[h.start:h.end])
		return !listed
	})
	return listed
}

// Sibling reports whether a value listed next to one of the subject's ids could be another party's id.
func (m *Matcher) Sibling(value string) bool {
	return isToken(value) && !onlySigns(value) && !m.ids[value] && (!m.hits(value) || len(m.examine(value).mentions) == 0)
}

func isToken(s string) bool {
	return s != "" && len(s) <= maxTermBytes && !strings.ContainsFunc(s, unicode.IsSpace)
}

func (m *Matcher) eachSibling(value []byte, visit func(string)) {
	decode.Walk(value, func(text []byte) {
		for _, e := range m.Entries(string(text)) {
			if !e.Subject {
				visit(e.ID)
			}
		}
	})
	decode.Documents(value, func(doc []byte) {
		var walk func(n *decode.Node)
		walk = func(n *decode.Node) {
			for _, e := range m.Members(doc, n) {
				if !e.Subject && e.ID != "" {
					visit(e.ID)
				}
			}
			for i := range n.Children {
				walk(m.openIfHit(doc, &n.Children[i]))
			}
		}
		walk(&decode.Node{Kind: '[', Children: decode.Outline(doc)})
	})
}

// openIfHit parses a node's children only if the node may mention the subject.
func (m *Matcher) openIfHit(doc []byte, n *decode.Node) *decode.Node {
	if n.Closed() && m.MayMention(doc[n.Start:n.End]) {
		return n.Open(doc)
	}
	return n
}

// Entry is one party's part of a list of ids.
type Entry struct {
	Start, End int
	ID         string // empty if the entry has none
	Subject    bool
}

// Members returns one entry per child of a JSON list or map that has the subject's id next to other parties'
// ids. The ids may be elements, keys, or the same field of similar objects. For any other JSON it returns
// nil.
func (m *Matcher) Members(doc []byte, n *decode.Node) []Entry {
	if len(n.Children) < 2 {
		return nil
	}
	if n.Kind == '{' {
		if found := m.entriesBy(n, func(c *decode.Node) string { return c.Name }); found != nil {
			return found
		}
	}
	for i := range n.Children {
		// Compare the members of an object only if they are objects too. Plain fields are not a list of ids.
		if path, ok := m.pathToID(doc, m.openIfHit(doc, &n.Children[i]), 0); ok && (n.Kind == '[' || len(path) > 0) {
			return m.entriesBy(n, func(c *decode.Node) string { return follow(doc, c, path) })
		}
	}
	return nil
}

func (m *Matcher) entriesBy(n *decode.Node, id func(*decode.Node) string) []Entry {
	first := -1
	for i := 0; i < len(n.Children) && first < 0; i++ {
		if m.Identifies(id(&n.Children[i])) {
			first = i
		}
	}
	if first < 0 {
		return nil
	}
	entries, others := make([]Entry, len(n.Children)), false
	for i := range n.Children {
		c := &n.Children[i]
		e := Entry{Start: c.From, End: c.End, ID: id(c)}
		if e.Subject = m.Identifies(e.ID); !e.Subject && (!m.Sibling(e.ID) || c.Kind != '"' && c.Name == "" && c.Kind != n.Children[first].Kind) {
			e.ID = ""
		}
		entries[i], others = e, others || !e.Subject && e.ID != ""
	}
	if !others {
		return nil
	}
	return entries
}

// pathToID returns the member names that lead from n to the subject's id. In a pair such as [id, score], the
// id must be first.
func (m *Matcher) pathToID(doc []byte, n *decode.Node, depth int) (path []string, ok bool) {
	const deepest = 2 // a Redis stream entry nests its fields in an object
	if !n.Nested() {
		return nil, n.End-n.Start <= 2*maxTermBytes && m.Identifies(n.Text(doc))
	}
	for i := range n.Children {
		if depth == deepest || n.Kind == '[' && (i > 0 || depth > 0 || len(n.Children) < 2 || n.Children[1].Kind > '9' || n.Children[1].Kind == '"') {
			break
		}
		if rest, ok := m.pathToID(doc, m.openIfHit(doc, &n.Children[i]), depth+1); ok {
			return append([]string{n.Children[i].Name}, rest...), true
		}
	}
	return nil, false
}

func follow(doc []byte, n *decode.Node, path []string) string {
	for _, name := range path {
		n = n.Open(doc)
		i := slices.IndexFunc(n.Children, func(c decode.Node) bool { return c.Name == name })
		if i < 0 {
			return ""
		}
		n = &n.Children[i]
	}
	return n.Text(doc)
}

var separator = regexp.MustCompile(`<SEP>|[,;|]`)

// Entries splits a text that lists the subject's id and similar ids, separated by commas, bars, semicolons,
// <SEP> or line breaks. For any other text it returns nil.
func (m *Matcher) Entries(text string) []Entry {
	for _, sep := range [...]string{"\n", Separator, ",", ";", "|"} {
		if strings.Contains(text, sep) && m.hits(text) {
			if entries := m.entries(text, sep); entries != nil {
				return entries
			}
		}
	}
	return nil
}

func (m *Matcher) entries(text, sep string) (entries []Entry) {
	at, mine := 0, ""
	for part := range strings.SplitSeq(text, sep) {
		id := strings.TrimSpace(part)
		start := at + strings.Index(part, id)
		e := Entry{Start: start, End: start + len(id), ID: id}
		at += len(part) + len(sep)
		if id == "" {
			continue
		}
		if !isToken(id) {
			return nil
		}
		if cut := separator.FindStringIndex(id); cut != nil && sep == "\n" && !m.ids[id] { // a CSV-like row that starts with its id
			e.ID = id[:cut[0]]
			if rest := separator.Split(id[cut[1]:], 2)[0]; shapeOf(rest) == shapeOf(e.ID) {
				return nil
			}
		}
		if e.Subject = m.Identifies(e.ID) || m.keyedBySubject(e.ID); e.Subject {
			mine = e.ID
		}
		entries = append(entries, e)
	}
	// Require the other entries to look like ids. In "u_1001,lupus,pro" they are facts about the subject
	// instead.
	like, unlike := 0, 0
	for _, e := range entries {
		switch {
		case mine == "" || e.Subject:
		case m.Sibling(e.ID) && (shapeOf(e.ID) == shapeOf(mine) || m.Lists(e.ID)):
			like++
		default:
			unlike++
		}
	}
	if like == 0 || like < unlike {
		return nil
	}
	return entries
}

// shapeOf classifies an id as an e-mail, a word, a number, or a mix of letters and digits.
func shapeOf(id string) [3]bool {
	if strings.Contains(id, "@") {
		return [3]bool{true}
	}
	return [3]bool{false, hasDigit(id), strings.ContainsFunc(id, unicode.IsLetter)}
}
