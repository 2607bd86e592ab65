package erasure

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"unrecall/internal/text/match"
)

func (r Request) checkReference() error {
	if r.Reference == "" {
		return nil
	}
	if err := CheckLabel("reference", r.Reference); err != nil {
		return err
	}
	if strings.Contains(r.Reference, "@") || Identifies(r.Reference, r.Private()) {
		return errors.New("reference is kept for good, so it must not match the subject or be an address; give a ticket number")
	}
	return nil
}

// Identifies reports whether a label, such as a support ticket number or a workflow id, contains the subject's id, name
// or another identifying term. Parts of a name count, and letter case is ignored.
func Identifies(label string, subject match.Party) bool {
	split := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	}
	words := split(label)
	spaced := " " + strings.Join(words, " ") + " "
	for _, p := range append([]match.Party{subject}, subject.Contacts...) {
		if slices.ContainsFunc(p.AllIDs(), func(id string) bool { return strings.Contains(spaced, " "+strings.Join(split(id), " ")+" ") }) {
			return true
		}
	}
	// Capitalize each word, because the matcher finds a part of a name only if it is capitalized.
	for i, word := range words {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		words[i] = string(letters)
	}
	m := match.New(subject, nil)
	return len(m.Find(label)) > 0 || len(m.Find(strings.Join(words, " and "))) > 0
}
