// Package rules holds the word lists (rules.yaml) by which Unrecall guesses what a table or a field
// means from its name. It may depend only on package config.
//
// A guess never deletes anything by itself. A person reads it first, in the config that `init`
// drafts, or on an item that waits for review because the config gives a field no role.
package rules

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

//go:embed rules.yaml
var source []byte

// Rule is one word list in rules.yaml.
type Rule struct {
	Says string `yaml:"says"`
	// Words must match a whole word, and Parts may match inside a word. Both are separated by
	// spaces.
	Words string `yaml:"words"`
	Parts string `yaml:"parts"`
	// Is and Not are examples for the tests: names that the rule must match, and must not match.
	Is  []string `yaml:"is"`
	Not []string `yaml:"not"`

	words map[string]bool
	parts []string
}

// Table holds the rules by their ids.
var Table = load()

func load() (table map[string]*Rule) {
	if err := yaml.Unmarshal(source, &table); err != nil {
		panic(err)
	}
	for _, r := range table {
		r.words, r.parts = map[string]bool{}, strings.Fields(r.Parts)
		for word := range strings.FieldsSeq(r.Words) {
			r.words[singular(word)] = true
		}
	}
	return table
}

// Get returns the rule with this id. It panics on an unknown id, which shows at program start.
func Get(id string) *Rule {
	if Table[id] == nil {
		panic("rules.yaml has no rule " + id)
	}
	return Table[id]
}

// Has reports whether the rule matches one word.
func (r *Rule) Has(word string) bool {
	return r.words[singular(word)] || slices.ContainsFunc(r.parts, func(part string) bool { return strings.Contains(word, part) })
}

// Any reports whether the rule matches any of the words.
func (r *Rule) Any(words []string) bool { return slices.ContainsFunc(words, r.Has) }

// In reports whether the rule matches any word of a name.
func (r *Rule) In(name string) bool { return r.Any(Words(name)) }

// Ends reports whether the rule matches the last word, or the end of it, as in "chatmessage".
func (r *Rule) Ends(words []string) bool {
	const shortest = 7 // so that "border" does not match "order"
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	for i := range len(last) {
		if end := last[i:]; r.Has(end) && (i == 0 || len(end) >= shortest || end == "user") {
			return true
		}
	}
	return false
}

// List returns the rule's words, in the order of rules.yaml.
func (r *Rule) List() []string { return strings.Fields(r.Words) }

// Known reports whether any rule has a word.
func Known(word string) bool {
	for _, r := range Table {
		if r.words[singular(word)] {
			return true
		}
	}
	return false
}

// All reports whether there are words, and each matches one of the rules.
func All(words []string, rules ...*Rule) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		return !slices.ContainsFunc(rules, func(r *Rule) bool { return r.Has(word) })
	})
}

// singular removes a plural ending. The result need not be correct English, because both sides of a
// comparison go through this function.
func singular(word string) string {
	if stem, is := strings.CutSuffix(word, "ies"); is {
		return stem + "y"
	}
	if stem, is := strings.CutSuffix(word, "sses"); is {
		word = stem + "ss"
	}
	if len(word) > len("ids") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// Words divides a name in snake_case, camelCase or with dots. A word is a run of capitals, of small letters and digits, or of the
// first and then the second. A search calls it for the fields of each record that it finds, so it uses no regexp.
func Words(name string) (all []string) {
	const longest = 200
	small := func(r rune) bool { return r >= '0' && r <= '9' || unicode.In(r, unicode.Ll, unicode.Lo, unicode.M) }
	for name = name[:min(len(name), longest)]; name != ""; {
		rest := strings.TrimLeftFunc(strings.TrimLeftFunc(name, unicode.IsUpper), small)
		if len(rest) < len(name) {
			all = append(all, strings.ToLower(name[:len(name)-len(rest)]))
		} else {
			_, size := utf8.DecodeRuneInString(name)
			rest = name[size:]
		}
		name = rest
	}
	return all
}

// stemWords returns the words after the last dot or slash of a name, without "id", "uuid" and
// "key".
func stemWords(name string) []string {
	return slices.DeleteFunc(Words(name[strings.LastIndexAny(name, "./")+1:]), func(word string) bool { return word == "id" || word == "uuid" || word == "key" })
}

// Stem is what a field and the table that it points to have in common: "user", for user_id and app/public.users.
func Stem(name string) string { return strings.TrimSuffix(strings.Join(stemWords(name), ""), "s") }

// noun returns the last word of a table's name.
func noun(table string) string {
	if words := stemWords(table); len(words) > 0 {
		return singular(words[len(words)-1])
	}
	return ""
}
