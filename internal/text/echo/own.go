package echo

import (
	"strings"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/fingerprint"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

// SubjectsTexts returns what the subject wrote in a record: the text of their own record, their messages in a
// JSON conversation, or their turns in a transcript. Statements about someone else are left out, because
// redaction keeps them. Set whole if the entire record is the subject's.
func SubjectsTexts(m *match.Matcher, r Record, whole bool) (texts []string) {
	add := func(text string) {
		if !redact.States(m, []byte(text)) {
			texts = append(texts, text)
			return
		}
		stays, _ := redact.Value(m, []byte(text), redact.Options{Own: true}) // Value cannot fail when Own is set
		texts = append(texts, fingerprint.Without(text, string(stays))...)
	}
	for _, value := range r.Values {
		if whole {
			decode.Texts(value, func(text []byte) { texts = append(texts, string(text)) })
			continue
		}
		for _, p := range redact.Parts(m, value, r.Own) {
			if p.Own || r.Own && p.Speaker == "assistant" {
				add(p.Text)
			} else if turns := turnsIn(m, p.Text); turns != "" {
				add(turns)
			}
		}
	}
	return texts
}

// turnsIn returns the sentences of a text that the subject is quoted as saying.
func turnsIn(m *match.Matcher, text string) string {
	if !clause.MayHaveTurns(text) || !m.MayMention([]byte(text)) {
		return ""
	}
	var turns []string
	t := clause.Read(m, text, clause.Context{})
	for _, s := range t.Sentences {
		if s.Turn {
			turns = append(turns, t.Text[s.Start:s.End])
		}
	}
	return strings.Join(turns, "\n")
}
