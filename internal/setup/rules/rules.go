// Package rules is the one table of what names suggest, and what `init` proposes from it. It depends on config alone.
//
// A proposal is for a person to read: in the config that `init` drafts, or on a record that waits because the
// config leaves its role unsaid.
package rules

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

//go:embed rules.yaml
var source []byte

// Rule is one row of the table.
type Rule struct {
	Says string `yaml:"says"`
	// Words count whole, and Parts inside a word too.
	Words string `yaml:"words"`
	Parts string `yaml:"parts"`
	// Is and Not are names that it must and must not match.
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

// Get returns a rule. An unknown id is a bug, and stops the program as it starts.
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

// Any reports whether it matches one of the words.
func (r *Rule) Any(words []string) bool { return slices.ContainsFunc(words, r.Has) }

// In reports whether it matches a word of a name.
func (r *Rule) In(name string) bool { return r.Any(Words(name)) }

// Ends reports whether it matches the last of the words. That may be several run together, as in chatmessage.
func (r *Rule) Ends(words []string) bool {
	const shortest = 7 // "border" is no order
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

// List returns its words in the table's order.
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

// singular need not be good English, since it is applied to both sides of a comparison.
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

var word = regexp.MustCompile(`\p{Lu}*[\p{Ll}\p{Lo}\p{M}\d]+|\p{Lu}+`)

// Words divides a name in snake_case, camelCase or with dots.
func Words(name string) []string {
	const longest = 200
	all := word.FindAllString(name[:min(len(name), longest)], -1)
	for i := range all {
		all[i] = strings.ToLower(all[i])
	}
	return all
}

// stemWords returns the words of a name's last part, without those for an id.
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
