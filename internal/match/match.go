// Package match decides whether a value mentions the subject of an erasure.
package match

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// The kinds of party.
const (
	Person       = "person"
	Organization = "organization"
)

// Party is the subject, one of its contacts, or an entry of the directory.
type Party struct {
	ID            string   `json:"id,omitempty"`
	Kind          string   `json:"kind,omitempty"`
	Name          string   `json:"name,omitempty"`
	Aliases       []string `json:"aliases,omitempty"`
	Emails        []string `json:"emails,omitempty"`
	Phones        []string `json:"phones,omitempty"`
	Conversations []string `json:"conversations,omitempty"`
	Contacts      []Party  `json:"contacts,omitempty"`
}

func (p Party) Validate() error {
	if p.ID == "" && p.Name == "" && len(p.Emails) == 0 {
		return errors.New("give an id, a name or an e-mail")
	}
	return nil
}

func Fold(s string) string  { return strings.ToLower(strings.Join(strings.Fields(s), " ")) }
func Same(a, b string) bool { return Fold(a) == Fold(b) }

type Term struct{ Role, Canonical string }

func Terms(p Party) (terms []Term) {
	for role, list := range map[string][]string{"id": {p.ID}, "name": {p.Name}, "alias": p.Aliases, "email": p.Emails, "phone": p.Phones, "conversation": p.Conversations} {
		for _, s := range list {
			if s != "" {
				terms = append(terms, Term{role, Fold(s)})
			}
		}
	}
	for _, c := range p.Contacts {
		terms = append(terms, Terms(c)...)
	}
	return terms
}

func Candidates(value []byte, visit func(canonical, written []byte)) {
	words := strings.Fields(string(value))
	for i := range words {
		for j := i + 1; j <= min(i+4, len(words)); j++ {
			w := strings.Join(words[i:j], " ")
			visit([]byte(Fold(w)), []byte(w))
		}
	}
}

type Matcher struct{ terms, others []Term }

func New(subject Party, others []Party) *Matcher {
	return &Matcher{Terms(subject), Terms(Party{Contacts: others})}
}

func (m *Matcher) Owns(value string) bool { return m.Is(value) }
func (m *Matcher) Is(value string) bool {
	return slices.ContainsFunc(m.terms, func(t Term) bool { return t.Canonical == Fold(value) })
}

func (m *Matcher) Screen(value []byte) (hit, unreadable bool) {
	return len(m.Find(string(value))) > 0, !utf8.Valid(value)
}

type Reading struct {
	Certain                    bool
	Forms, Why, Others         []string
	Prose, General, Unreadable bool
}

func (m *Matcher) Read(value []byte) (r Reading) {
	text := string(value)
	for _, s := range m.Find(text) {
		r.Certain, r.Why = true, []string{s.Why}
	}
	for _, t := range m.others {
		if strings.Contains(Fold(text), t.Canonical) {
			r.Others = append(r.Others, t.Canonical)
		}
	}
	for s := range strings.SplitSeq(text, ". ") {
		if len(strings.Fields(s)) > 2 {
			r.Prose = true
			r.General = r.General || len(m.Find(s)) == 0
		}
	}
	r.Unreadable = !utf8.Valid(value)
	return r
}

func (r Reading) Class() string {
	switch {
	case r.Certain && (r.General || len(r.Others) > 0):
		return "mixed"
	case r.Certain:
		return "sole"
	case len(r.Forms) > 0:
		return "uncertain"
	}
	return "none"
}

type Span struct {
	Start, End int
	Certain    bool
	Why        string
}

func (m *Matcher) Find(text string) (spans []Span) {
	for i := 0; i < len(text); i++ {
		for _, t := range m.terms {
			if end := i + len(t.Canonical); end <= len(text) && strings.EqualFold(text[i:end], t.Canonical) {
				spans = append(spans, Span{i, end, true, t.Role})
				i = end - 1
				break
			}
		}
	}
	return spans
}

func Texts(value []byte) []string { return []string{string(value)} }

func Walk(value []byte, visit func(text []byte)) (unreadable bool) {
	visit(value)
	return !utf8.Valid(value)
}
