package echo

import (
	"maps"
	"strings"
)

// Limits on what a Conversation remembers.
const (
	maxWords = 8000
	maxShown = 300 // bytes of a sentence
	maxTerm  = 40  // bytes of a word
)

// use records who first used a word in the conversation.
type use struct {
	source string // the subject's sentence, or empty if the word is someone else's
	at     int    // the number of the record where the first user's side last used it
	taken  bool   // another speaker has since used the word about themselves
}

// memory records who used each word first.
type memory struct {
	now, spoke int    // the numbers of the current record and of the subject's last record
	latest     string // the subject's last sentence
	words      map[string]use
}

func shown(sentence string) string {
	return strings.Clone(strings.ToValidUTF8(sentence[:min(len(sentence), maxShown)], ""))
}

// spokeRecently reports whether the subject has spoken within the Window.
func (m *memory) spokeRecently() bool { return m.latest != "" && m.now-m.spoke <= Window }

func (m *memory) lookup(term string) (use, bool) {
	u, ok := m.words[term]
	return u, ok && m.now-u.at <= Window
}

// note records a use of a word. source is the subject's sentence, or empty if someone else used the word.
func (m *memory) note(term, source string) {
	u, known := m.lookup(term)
	switch {
	case len(term) > maxTerm:
		return
	case !known:
		m.makeRoom()
		u = use{source: source, at: m.now}
	case (u.source != "") == (source != ""):
		u.at = m.now
	case source == "":
		u.taken = true
	}
	m.words[strings.Clone(term)] = u
}

// makeRoom forgets the older words, down to half of the limit.
func (m *memory) makeRoom() {
	for age := Window; len(m.words) >= maxWords || age < Window && len(m.words) > maxWords/2; age /= 2 {
		maps.DeleteFunc(m.words, func(_ string, u use) bool { return m.now-u.at >= age && (age > 0 || len(m.words) > maxWords/2) })
	}
}
