package echo

import (
	"slices"
	"strings"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

// Statements returns the sentences of the subject's own record in which the subject talks about themselves.
// Questions are left out.
func Statements(m *match.Matcher, r Record) (texts []string) {
	eachSentence(m, r, func(p redact.Part, t *clause.Text, s *clause.Sentence) {
		if p.Own && !s.Question && len(terms(t, s, s.Clauses...)) > 1 && slices.ContainsFunc(s.Clauses, func(c clause.Clause) bool {
			return c.Topic() == clause.Writer || c.Topic() == clause.Subject || c.Topic() == clause.Nobody && (s.Language.DropsSubject || s.Language == lang.Unknown || c.Has(lang.She|lang.He))
		}) {
			texts = append(texts, shown(t.Text[s.Start:s.End]))
		}
	})
	return texts
}

// Repeats returns the clauses of a record that repeat one of the texts. At least half of a clause's
// meaningful words must be in the text, and at least two of them (one, if the text has only one). Clauses
// about another customer are left out.
func Repeats(m *match.Matcher, texts []string, r Record) (echoes []Echo) {
	said := make([][]string, len(texts))
	for i, text := range texts {
		said[i] = termsOf(m, text)
	}
	eachSentence(m, r, func(_ redact.Part, t *clause.Text, s *clause.Sentence) {
		for _, c := range s.Clauses {
			own := terms(t, s, c)
			if at := slices.IndexFunc(said, func(terms []string) bool {
				n := shared(own, terms)
				return n > 0 && n >= min(2, len(terms)) && 2*n >= len(own)
			}); at >= 0 && !t.OfCustomer(&c) {
				echoes = append(echoes, echoOf(t, s, &c, shown(texts[at])))
			}
		}
	})
	return echoes
}

// Topic returns the clauses of a record that are about a topic. A sentence matches if it has all the topic's
// meaningful words, and its clauses that have any of them are returned. Commas in the topic separate
// alternatives.
func Topic(m *match.Matcher, topic string, r Record) (echoes []Echo) {
	for alternative := range strings.FieldsFuncSeq(topic, func(r rune) bool { return strings.ContainsRune(",;，、", r) }) {
		eachSentence(m, r, func(_ redact.Part, t *clause.Text, s *clause.Sentence) {
			var wanted []string // the topic's terms in this sentence's language
			for _, w := range s.Language.Words(nil, alternative, 0, len(alternative)) {
				wanted = slices.AppendSeq(wanted, w.Terms)
			}
			if len(wanted) == 0 || within(s.Language, wanted, terms(t, s, s.Clauses...)) < len(wanted) {
				return
			}
			for _, c := range s.Clauses {
				if within(s.Language, wanted, terms(t, s, c)) > 0 {
					echoes = append(echoes, echoOf(t, s, &c, shown(topic)))
				}
			}
		})
	}
	return Merge(echoes)
}

// within counts the wanted terms that are in others. In a language with compound words, such as German, the
// start or end of a longer word counts too.
func within(l *lang.Language, wanted, others []string) (n int) {
	const shortestPart = 4
	for _, term := range wanted {
		if slices.ContainsFunc(others, func(other string) bool {
			return other == term || l.Compounds && min(len(term), len(other)-len(term)) >= shortestPart && (strings.HasPrefix(other, term) || strings.HasSuffix(other, term))
		}) {
			n++
		}
	}
	return n
}

func echoOf(t *clause.Text, s *clause.Sentence, c *clause.Clause, repeats string) Echo {
	return Echo{Clause: strings.Clone(t.Text[c.Start:c.End]), Repeats: repeats, Unread: s.Unread()}
}

func eachSentence(m *match.Matcher, r Record, visit func(redact.Part, *clause.Text, *clause.Sentence)) {
	for _, value := range r.Values {
		for _, p := range redact.Parts(m, value, r.Own) {
			t := clause.Read(m, p.Text, clause.Context{})
			for i := range t.Sentences {
				visit(p, t, &t.Sentences[i])
			}
		}
	}
}

func termsOf(m *match.Matcher, text string) (all []string) {
	t := clause.Read(m, text, clause.Context{})
	for i := range t.Sentences {
		all = append(all, terms(t, &t.Sentences[i], t.Sentences[i].Clauses...)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// terms returns the distinct terms of clauses, sorted.
func terms(t *clause.Text, s *clause.Sentence, clauses ...clause.Clause) (all []string) {
	for k := range clauses {
		t.Terms(s, &clauses[k], func(_ int, term string) { all = append(all, term) })
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// shared counts the terms that are also in others, which must be sorted.
func shared(terms, others []string) (n int) {
	for _, term := range terms {
		if _, found := slices.BinarySearch(others, term); found {
			n++
		}
	}
	return n
}

// OwnLines returns the lines to show to the language model when asking it about a topic. The model may pick any clause
// that is not empty.
func OwnLines(m *match.Matcher, r Record) []Line {
	line := Line{Speaker: r.Owner, Near: true}
	eachSentence(m, r, func(_ redact.Part, t *clause.Text, s *clause.Sentence) {
		for k := range s.Clauses {
			c := &s.Clauses[k]
			line.Pieces = append(line.Pieces, Piece{t.Shown(s, k), Echo{Clause: t.Text[c.Start:c.End]}, map[bool]Verdict{true: Empty}[c.Empty()]})
		}
	})
	return []Line{line}
}
