package redact

import (
	"regexp"
	"slices"
	"strings"
)

var nameWord = regexp.MustCompile(`\p{Lu}+s\b|\p{Lu}*[\p{Ll}\d]+|\p{Lu}+`)

// nameWords splits a field name in snake_case or camelCase into its words.
func nameWords(name string) []string {
	const longest = 100
	// Fast path: a single lower-case word.
	if name != "" && len(name) <= longest && !strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return []string{name}
	}
	words := nameWord.FindAllString(name[:min(len(name), longest)], -1)
	for i, w := range words {
		words[i] = strings.ToLower(w)
	}
	return words
}

func set(words string) map[string]bool {
	all := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		all[w] = true
	}
	return all
}

var (
	// structure lists the words that structural field names, such as created_at, are made of.
	structure = set(`role type kind status state version rev revision seq sequence index idx position order step turn lc object model
		created updated modified edited deleted inserted sent started ended finished completed expires last create update start end
		at on time timestamp ts date datetime message msg event content mime item record node schema format encoding finish stop reason
		done partial streaming archived pinned is parent children current`)
	// notAlone are the structure words that are not enough by themselves: "message" is content, but
	// "message_type" is structure.
	notAlone = set(`message msg event content item record node reason last is on at order start end children`)
	// personalIDs mark ids that are personal data and not links between records, such as passport_id.
	personalIDs = set(`national tax passport government social insurance license licence patient medical device`)
	// contents are members that an app expects to find, even if they are empty.
	contents = set(`content text body message messages parts title summary history data kwargs metadata meta input output`)
	// speakers are members that say who wrote an object, or whose it is.
	speakers = set(`user author sender from speaker owner actor creator created sent posted poster username uid`)
	// identities are members that say whom an object describes.
	identities = set(`id uuid name full fullname display email mail address member customer client person participant patient contact account
		who about employee student candidate guest subject entity profile login handle phone`)
)

// Structural reports whether a field's name says that it is structure, such as a role, a type, an
// id or the time of a change, and not content.
func Structural(name string) bool {
	words := nameWords(name)
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "id", "ids", "uuid", "guid", "pk":
		return !slices.ContainsFunc(words, func(w string) bool { return personalIDs[w] })
	}
	return !slices.ContainsFunc(words, func(w string) bool { return !structure[w] }) &&
		slices.ContainsFunc(words, func(w string) bool { return !notAlone[w] }) && !contents[words[len(words)-1]]
}

// identifying reports whether a member's name identifies the object's owner, and whether that owner is the
// writer. "manager_id" and "to" do not, because they refer to someone else.
func identifying(name string) (whose, speaker bool) {
	words := nameWords(name)
	for _, w := range words {
		if !speakers[w] && !identities[w] && w != "by" {
			return false, false
		}
		speaker = speaker || speakers[w]
	}
	return len(words) > 0, speaker
}
