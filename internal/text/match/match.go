// Package match decides whether a value mentions the subject (the customer being erased), how certain that
// is, and who else the value names. It does no I/O, and depends only on packages decode, lang and runes.
// internal/text/README.md has the rules.
package match

import (
	"hash/maphash"
	"slices"
	"strings"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/lang"
)

// Matcher looks for one subject. It is safe for concurrent use.
type Matcher struct {
	party        Party
	languages    *lang.Set // nil for the built-in ones
	subject      *finder
	organization bool
	names        []string        // the subject's names, folded
	ids          map[string]bool // all ids of the subject and its contacts, however short
	words        map[string]bool // the folded words of their names; true if another party's name has the word
	foreignIDs   map[string]bool // other parties' ids that look like one of the subject's names

	directory  *index
	phones     map[string][]phoneNeedle // other parties' phone numbers
	otherWords map[string]bool          // distinctive words of other parties' names, folded, and their acronyms in capitals
	smallWords map[string]bool          // the otherWords that count even in lower case

	recent *recent
}

// New returns a matcher for subject and its contacts, with others as the directory. It skips
// terms that Validate would refuse, and entries of others that have the id of the subject or a contact.
func New(subject Party, others []Party) *Matcher {
	m := &Matcher{
		party:        subject,
		organization: subject.Kind == Organization,
		ids:          map[string]bool{}, words: map[string]bool{}, foreignIDs: map[string]bool{},
		phones: map[string][]phoneNeedle{}, otherWords: map[string]bool{}, smallWords: map[string]bool{}, recent: &recent{seed: maphash.MakeSeed()},
	}
	var mine []needle
	phones := map[string][]phoneNeedle{}
	for i, p := range family(subject) {
		for _, id := range p.spelledIDs() {
			m.ids[id] = true
		}
		for _, n := range memberNeedles(i, p, true) {
			mine = append(mine, n)
			if n.shape == nameShape {
				if i == 0 {
					m.names = append(m.names, plain(n.text))
				}
				for _, w := range splitWords(n.text) {
					m.words[w.fold] = false
				}
			}
		}
		addPhones(phones, p, i)
	}
	m.subject = newFinder(mine, phones, newTypos(mine))
	m.addDirectory(others)
	m.markShared()
	return m
}

// WithLanguages returns a matcher that knows these languages, or the built-in ones if the set is nil.
func (m *Matcher) WithLanguages(set *lang.Set) *Matcher {
	with := *m
	with.languages, with.recent = set, &recent{seed: maphash.MakeSeed()}
	return &with
}

// Languages returns the languages that m knows.
func (m *Matcher) Languages() *lang.Set {
	if m.languages == nil {
		return lang.BuiltIn()
	}
	return m.languages
}

// Subject returns the party that m looks for.
func (m *Matcher) Subject() Party { return m.party }

// family returns a party and then its contacts.
func family(p Party) []Party {
	all := []Party{p}
	for _, contact := range p.Contacts {
		all = append(all, family(contact)...)
	}
	return all
}

// Owns reports whether the value of an owner field identifies the subject or a contact: it is one of their
// ids, or an e-mail or full name that nobody else has.
func (m *Matcher) Owns(value string) bool {
	if m.ids[value] {
		return true
	}
	value = strings.TrimSpace(value)
	start, owns := leadingSigns(value), false
	judge := func(h hit) bool {
		owns = ((h.shape == emailShape || h.why == whyHash) && h.end-h.start == len(value) || h.shape == nameShape && onlySigns(value[h.end:]) && !strings.Contains(value[start:], "@")) &&
			!h.shared && !m.foreignIDs[value] && h.spelled(value) && !m.miswrittenID(value, h.needle)
		return !owns
	}
	if m.subject.probe(value, start, judge) && len(value) >= shortestHash {
		m.subject.hashes.probe(value, start, judge)
	}
	return owns
}

// miswrittenID reports whether value equals one of the subject's ids except for case. Ids are case-sensitive,
// so it is then someone else's id.
func (m *Matcher) miswrittenID(value string, n *needle) bool {
	for id := range m.ids {
		if value != n.text && strings.EqualFold(id, value) {
			return true
		}
	}
	return false
}

// onlySigns reports whether s has no letters or digits.
func onlySigns(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return glyphOf(r).class > mark })
}

// Is reports whether the whole value is a certain mention of the subject, as the name of a graph node may be.
func (m *Matcher) Is(value string) bool {
	if !m.hits(value) {
		return false
	}
	return slices.ContainsFunc(m.examine(value).mentions, func(s Mention) bool {
		return s.Certain && onlySigns(value[:s.Start]) && onlySigns(value[s.End:])
	})
}

// StandsFor reports whether the whole value is a certain or possible name of the subject, or a key made from
// the name's hash.
func (m *Matcher) StandsFor(value string) bool {
	return m.hits(value) && slices.ContainsFunc(m.examine(value).mentions, func(s Mention) bool {
		return s.Why == whyNameHash || s.Why != whyID && s.Why != whyConversation && onlySigns(value[:s.Start]) && onlySigns(value[s.End:])
	})
}

// Screen reports whether value may mention the subject, and whether some of it could not be read.
// It never misses what Read finds, and does not allocate for a value that is not compressed.
func (m *Matcher) Screen(value []byte) (hit, unreadable bool) {
	unreadable = decode.Walk(value, func(text []byte) {
		hit = hit || m.hits(view(text))
	})
	return hit, unreadable
}

// MayMention is Screen for a caller that does not ask whether the value was readable.
func (m *Matcher) MayMention(value []byte) bool {
	hit, _ := m.Screen(value)
	return hit
}

func (m *Matcher) hits(text string) (found bool) {
	m.subject.scan(text, func(hit) bool {
		found = true
		return false
	})
	return found
}

// Texts returns the texts inside value, decoded for a person to read.
func Texts(value []byte) (texts []string) {
	decode.Texts(value, func(text []byte) { texts = append(texts, string(text)) })
	return texts
}
