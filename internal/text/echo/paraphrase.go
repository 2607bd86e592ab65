package echo

import (
	"slices"
	"strings"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

// closeParaphrase is the least cosine at which a sentence repeats the subject's with no conversation to tie them.
const closeParaphrase = 0.7

// Statement is a sentence in which the subject tells of themselves.
type Statement struct {
	Text   string
	Vector []float32
}

// Statements returns those in the subject's own record. What they only ask, or paste from elsewhere, is none.
func Statements(m *match.Matcher, r Record) (texts []string) {
	eachSentence(m, r, func(p redact.Part, t *clause.Text, s *clause.Sentence) {
		if p.Own && !s.Question && slices.ContainsFunc(s.Clauses, func(c clause.Clause) bool {
			return hasWriter(&c) || c.Agent() == clause.Subject || slices.ContainsFunc(c.Words, func(w clause.Word) bool { return w.Unnamed() })
		}) {
			texts = append(texts, strings.Clone(strings.ToValidUTF8(t.Text[s.Start:min(s.End, s.Start+maxShown)], "")))
		}
	})
	return texts
}

// Paraphrases returns the echoes of these statements in a record that nobody owns. A sentence about another party has none.
func Paraphrases(m *match.Matcher, embed Embed, statements []Statement, r Record) (echoes []Echo, err error) {
	var texts []string
	var clauses [][]string
	eachSentence(m, r, func(_ redact.Part, t *clause.Text, s *clause.Sentence) {
		if slices.ContainsFunc(s.Clauses, func(c clause.Clause) bool { return c.Agent() == clause.Other }) {
			return
		}
		texts, clauses = append(texts, t.Text[s.Start:s.End]), append(clauses, nil)
		for _, c := range s.Clauses {
			clauses[len(clauses)-1] = append(clauses[len(clauses)-1], strings.Clone(t.Text[c.Start:c.End]))
		}
	})
	vectors, err := embed(texts)
	for i, vector := range vectors {
		if at := slices.IndexFunc(statements, func(s Statement) bool { return cosine(vector, s.Vector) >= closeParaphrase }); at >= 0 {
			for _, text := range clauses[i] {
				echoes = append(echoes, Echo{Clause: text, Repeats: statements[at].Text})
			}
		}
	}
	return echoes, err
}

// eachSentence visits the sentences that say enough to be compared by their meaning.
func eachSentence(m *match.Matcher, r Record, visit func(redact.Part, *clause.Text, *clause.Sentence)) {
	for _, value := range r.Values {
		for _, p := range redact.Parts(m, value, r.Own) {
			t := clause.Read(m, p.Text)
			for i := range t.Sentences {
				terms := 0
				for k := range t.Sentences[i].Clauses {
					eachTerm(t, &t.Sentences[i].Clauses[k], func(string, int) { terms++ })
				}
				if terms >= fewestTerms {
					visit(p, t, &t.Sentences[i])
				}
			}
		}
	}
}
