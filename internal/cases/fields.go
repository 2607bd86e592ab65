package cases

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
	"github.com/tidwall/gjson"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/match"
	"unrecall/internal/text/repeat"
)

// maxDepth is how many levels of nested JSON are split into separate fields.
const maxDepth = 16

// Field is one value of a record. Inside JSON, its name is a path such as messages.2.content.
type Field struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Spans are the parts of Text that mention the subject or repeat what they said, as half-open byte offsets.
	Spans [][2]int `json:"spans,omitempty"`
	// Written is true for free text that someone wrote, and false for a key, a tag or a number.
	Written bool `json:"-"`
}

// fields returns a record's values, with JSON split into its members. It leaves out the fields that
// the config lists under `ignore` or `twins` (values computed from another field).
func fields(r *adapters.Record, c *config.Collection) (all []Field) {
	written, bare := map[string]bool{}, record.WithoutTwins(c)
	for _, text := range record.Texts(r, c) {
		written[text] = true
	}
	var walk func(name, value string, depth int)
	walk = func(name, value string, depth int) {
		if doc := gjson.Parse(value); doc.Type == gjson.JSON && depth < maxDepth && gjson.Valid(value) {
			n := 0
			doc.ForEach(func(key, member gjson.Result) bool {
				if n++; doc.IsArray() {
					key.Str = strconv.Itoa(n)
				}
				walk(name+"."+key.Str, member.String(), depth+1)
				return true
			})
			return
		}
		texts := []string{value}
		if !written[value] {
			if decoded := match.Texts([]byte(value)); len(decoded) > 0 {
				texts = decoded
			}
		}
		for _, text := range texts {
			if text != "" {
				all = append(all, Field{Name: strings.ToValidUTF8(name, "\uFFFD"), Text: strings.ToValidUTF8(text, "\uFFFD"), Written: written[text]})
			}
		}
	}
	for i := range r.Fields {
		walk(r.Fields[i].Name, string(record.Searched(r, &r.Fields[i], bare)), 0)
	}
	return all
}

// spans returns the byte ranges of a text that mention the subject or repeat the subject's words
// (echoes). The ranges are sorted, and overlapping ones are merged.
func (v *view) spans(text string, echoes []echo.Echo) (spans [][2]int) {
	var all [][2]int
	for _, span := range v.matcher.Find(text) {
		all = append(all, [2]int{span.Start, span.End})
	}
	for _, e := range echoes {
		if at := strings.Index(text, e.Clause); at >= 0 && e.Clause != "" {
			all = append(all, [2]int{at, at + len(e.Clause)})
		}
	}
	slices.SortFunc(all, func(a, b [2]int) int { return a[0] - b[0] })
	for _, span := range all {
		if last := len(spans) - 1; last >= 0 && span[0] < spans[last][1] {
			spans[last][1] = max(spans[last][1], span[1])
		} else {
			spans = append(spans, span)
		}
	}
	return spans
}

// Change is a field's text before and after a decision. After is empty if the text is removed.
type Change struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Run is a piece of a text that is displayed in one style.
type Run struct {
	Text string
	// Kind is the style, such as "removed" or "added". It is empty for plain text.
	Kind string
}

var token = regexp.MustCompile(`\[removed\]|[\p{Latin}\p{Cyrillic}\p{Greek}\pN\pM]+|(?s:.)`)

// Runs marks, word by word, what a change removes and adds.
func (c Change) Runs() (runs []Run) {
	// The diff library compares runes, so each word is replaced by one rune. The numbering starts
	// above the UTF-16 surrogates, which are not valid in a string.
	const first = 0x10000
	var words []string
	numbers := map[string]rune{}
	number := func(text string) (numbered []rune) {
		for _, word := range token.FindAllString(text, -1) {
			if numbers[word] == 0 {
				numbers[word], words = first+rune(len(words)), append(words, word)
			}
			numbered = append(numbered, numbers[word])
		}
		return numbered
	}
	kinds := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "removed", diffmatchpatch.DiffInsert: "added"}
	differ := diffmatchpatch.New()
	for _, d := range differ.DiffCleanupSemantic(differ.DiffMainRunes(number(c.Before), number(c.After), false)) {
		var text []byte
		for _, n := range d.Text {
			text = append(text, words[n-first]...)
		}
		runs = append(runs, Run{string(text), kinds[d.Type]})
	}
	return runs
}

var position = regexp.MustCompile(`\.\d+\b`)

// changes lists the fields that differ between two versions of a record. It ignores list positions (the 2 in
// messages.2.content), because removing one list element shifts all later ones.
func changes(before, after []Field) (all []Change) {
	kind := func(f Field) string { return position.ReplaceAllString(f.Name, "") }
	unmatched := func(these, those []Field) []Field {
		count := map[[2]string]int{}
		for _, f := range those {
			count[[2]string{kind(f), f.Text}]++
		}
		return slices.DeleteFunc(slices.Clone(these), func(f Field) bool {
			key := [2]string{kind(f), f.Text}
			count[key]--
			return count[key] >= 0
		})
	}
	was := unmatched(before, after)
	byKind, words := map[string][]int{}, make([][]uint32, len(was))
	for i, f := range was {
		all, words[i] = append(all, Change{Field: f.Name, Before: f.Text}), repeat.Words(f.Text)
		byKind[kind(f)] = append(byKind[kind(f)], i)
	}
	for _, is := range unmatched(after, before) {
		left, own := byKind[kind(is)], repeat.Words(is.Text)
		if len(left) == 0 {
			all = append(all, Change{Field: is.Name, After: is.Text})
			continue
		}
		likest := slices.MaxFunc(left, func(a, b int) int { return repeat.Shared(own, words[a]) - repeat.Shared(own, words[b]) })
		all[likest].After, byKind[kind(is)] = is.Text, slices.DeleteFunc(left, func(i int) bool { return i == likest })
	}
	return all
}
