package match

import (
	"slices"
	"strings"
)

func (m *Matcher) addDirectory(others []Party) {
	theirs := make([]needle, 0, 3*len(others))
	for _, other := range others {
		if m.isFamily(other) {
			continue
		}
		for _, p := range family(other) {
			if m.isFamily(p) {
				continue
			}
			theirs = append(theirs, needles(p, false)...)
			addPhones(m.phones, p, 0)
			for _, id := range p.AllIDs() {
				if len(m.subject.withKey(key(id))) > 0 {
					m.foreignIDs[id] = true
				}
			}
			for _, s := range append([]string{p.Name}, p.Aliases...) {
				m.addWords(parseName(s, p.Kind != Organization))
			}
		}
	}
	m.directory = newIndex(theirs)
}

// isFamily reports whether an entry of the customer directory is the subject or a contact.
func (m *Matcher) isFamily(p Party) bool {
	return m.ids[p.ID] || slices.ContainsFunc(p.IDs, func(id string) bool { return m.ids[id] })
}

func (m *Matcher) addWords(n name) {
	for _, w := range n.core {
		if _, mine := m.words[w.fold]; mine {
			m.words[w.fold] = true
		}
	}
	n.eachDistinctive(func(word string, inName, small bool) {
		if _, mine := m.words[word]; !mine || !inName {
			m.otherWords[word], m.smallWords[word] = true, small || m.smallWords[word]
		}
	})
}

// eachDistinctive visits the strings that identify another party by themselves: a folded word of the name, a
// firm's name without its legal form, or an upper-case acronym. small is true if the word counts even in
// lower case.
func (n name) eachDistinctive(visit func(word string, inName, small bool)) {
	for i, w := range n.core {
		if n.distinctive(w) && vocabulary[w.fold]&common == 0 && (n.person || !is(w.fold, thing) || i == 0 && generic(n.core[1:])) {
			// Only a person's name or a firm's first distinctive word counts in lower case, and never an everyday word. In a large directory,
			// most English words occur in some firm's name.
			visit(w.fold, true, !is(w.fold, everyday|thing) && (n.person || !slices.ContainsFunc(n.core[:i], n.distinctive)))
		}
	}
	if n.person {
		return
	}
	if len(n.core) > 1 { // the name without its legal form: Dark Horse for Dark Horse Ltd
		visit(plain(join(n.core)), false, false)
	}
	for _, acronym := range n.acronyms(n.core) {
		if !is(acronym.text, everyday) {
			visit(strings.ToUpper(acronym.text), false, false)
		}
	}
}

func (m *Matcher) markShared() {
	var shared Party // the subject's e-mails and phones that another party also has
	for i := range m.subject.needles {
		n := &m.subject.needles[i]
		n.shared = n.certain() && n.shape != idShape && slices.ContainsFunc(m.directory.withKey(n.key), func(o needle) bool {
			return o.shape == n.shape && o.spelled(n.text)
		})
		if n.shared && n.shape == emailShape {
			shared.Emails = append(shared.Emails, n.text)
		}
	}
	for _, found := range m.subject.phones {
		for i := range found {
			p := &found[i]
			p.shared = slices.ContainsFunc(m.phones[p.national], func(o phoneNeedle) bool {
				return o.country == p.country || o.country == "" || p.country == ""
			})
			if p.shared {
				shared.Phones = append(shared.Phones, p.text)
			}
		}
	}
	for _, hash := range hashNeedles(shared) {
		found := m.subject.hashes.withKey(hash.key)
		for i := range found {
			found[i].shared = true
		}
	}
}
