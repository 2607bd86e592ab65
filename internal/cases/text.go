package cases

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// text returns a record's texts, one on each line and the main text first. It adds a graph edge's type, and any single-word value
// (such as an id) that mentions the subject. The member names of JSON share the last line, since they can be data too.
func (v *view) text(r *adapters.Record, c *config.Collection) string {
	texts := record.Texts(r, c)
	lines := append([]string{record.Main(r, c, texts)}, texts...)
	owners, names, hidden := record.Select(r, c.Owner), map[string]bool{}, map[string]bool{}
	for i := range r.Fields {
		f := &r.Fields[i]
		if slices.ContainsFunc(c.Twins, func(t config.Twin) bool { return t.Field == f.Name }) {
			continue
		}
		value := record.Searched(r, f, c)
		addMemberNames(names, value)
		for _, text := range match.Texts(value) {
			bare := !strings.Contains(text, " ") && !slices.Contains(owners, text)
			if f.Name == adapters.FieldType || bare && len(v.matcher.Find(text)) > 0 {
				lines = append(lines, text)
			} else if bare {
				addAccidents(hidden, text)
			}
		}
	}
	var shown, members []string
	seen := map[string]bool{"": true}
	for _, line := range lines {
		switch {
		case seen[line]:
		case !names[line] && !hidden[line], len(v.matcher.Find(line)) > 0:
			shown = append(shown, line)
		case names[line]:
			members = append(members, line)
		}
		seen[line] = true
	}
	if members != nil {
		shown = append(shown, "{"+strings.Join(members, ", ")+"}")
	}
	return strings.ToValidUTF8(strings.Join(shown, "\n"), "\uFFFD")
}

// addMemberNames adds the one-word member names of the JSON in a value.
func addMemberNames(names map[string]bool, value []byte) {
	decode.Documents(value, func(doc []byte) {
		decode.Tokens(doc, func(start, end int) {
			if after := bytes.TrimLeft(doc[min(end+1, len(doc)):], " \t\r\n"); bytes.HasPrefix(after, []byte(":")) && !bytes.ContainsRune(doc[start:end], ' ') {
				names[string(doc[start:end])] = true
			}
		})
	})
}

// addAccidents adds the short texts full of odd signs that a token decodes to. A random id is valid hex or base64, and a few of its
// bytes often pass for text.
func addAccidents(accidents map[string]bool, token string) {
	const longest = 15
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" .,'-!?@", r)
	}
	for _, text := range match.Texts([]byte(token)) {
		if text != token && len(text) <= longest && strings.ContainsFunc(text, odd) {
			accidents[text] = true
		}
	}
}
