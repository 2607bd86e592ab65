package redact

import (
	"slices"
	"unicode/utf8"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// Reading is a match.Reading, refined by looking at clauses.
type Reading struct {
	match.Reading
	// Unread is true if the value mentions the subject or another customer in a language that has no language
	// file. The rules then cannot tell what else the value says.
	Unread bool
}

// Read is like Matcher.Read, but also looks at clauses. The matcher works by sentence, so it treats "I play
// the piano and Ilsa has asthma" as only about Ilsa. Read sets General if such a sentence has a clause that
// redaction would keep.
func Read(m *match.Matcher, value []byte) Reading {
	r := Reading{Reading: m.Read(value)}
	if !r.Prose || !r.Certain && len(r.Forms)+len(r.Others) == 0 {
		return r
	}
	decode.Texts(value, func(text []byte) {
		for _, passage := range match.Passages(text, match.PassageBytes) {
			hit := m.MayMention(passage)
			if r.Unread || !hit && len(value) > match.PassageBytes || !slices.ContainsFunc(passage, func(b byte) bool { return b == ' ' || b >= utf8.RuneSelf }) {
				continue
			}
			// Splitting a text into clauses is slow, so do that only if the result can depend on them.
			t := clause.Outline(m, string(passage), clause.Context{})
			switch unread := slices.ContainsFunc(t.Sentences, func(s clause.Sentence) bool { return s.Unread() }); {
			case unread && hit:
				r.Unread, r.General = true, true
			case unread:
				t.Split(m)
				r.Unread = slices.ContainsFunc(t.Sentences, func(s clause.Sentence) bool { return s.Unread() && t.OfCustomer(&s.Clauses[0]) })
			case hit && !r.General:
				t.Split(m)
				t.MarkSubject()
				t.Settle()
				r.General = slices.ContainsFunc(t.Sentences, func(s clause.Sentence) bool { return s.Prose && s.Stands() })
			}
		}
	})
	return r
}
