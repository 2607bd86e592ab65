package redact

import (
	"slices"
	"unicode/utf8"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// Reading is what the matcher makes of a value, and what its clauses add to that.
type Reading struct {
	match.Reading
	// Unread is true if it tells of the subject or of a customer in a language that has no file, where no rule can say what else it tells.
	Unread bool
}

// Read reads a value closely. The matcher goes by sentences, so it takes "I play the piano and Ilsa has asthma" to
// be about Ilsa alone. Read also sets General if such a sentence has a clause that redaction would leave.
func Read(m *match.Matcher, value []byte) Reading {
	r := Reading{Reading: m.Read(value)}
	if !r.Prose || !r.Certain && len(r.Forms)+len(r.Others) == 0 {
		return r
	}
	decode.Texts(value, func(text []byte) {
		for _, passage := range match.Passages(text, match.PassageBytes) {
			hit, _ := m.Screen(passage)
			if r.Unread || !hit && len(value) > match.PassageBytes || !slices.ContainsFunc(passage, func(b byte) bool { return b == ' ' || b >= utf8.RuneSelf }) {
				continue
			}
			t := clause.Read(m, string(passage), clause.Context{})
			if !hit {
				r.Unread = slices.ContainsFunc(t.Sentences, func(s clause.Sentence) bool { return s.Unread() && t.OfCustomer(&s.Clauses[0]) })
				continue
			}
			t.MarkSubject()
			t.Settle()
			r.Unread = slices.ContainsFunc(t.Sentences, func(s clause.Sentence) bool { return s.Unread() })
			r.General = r.General || r.Unread || slices.ContainsFunc(t.Sentences, func(s clause.Sentence) bool { return s.Prose && s.Stands() })
		}
	})
	return r
}
