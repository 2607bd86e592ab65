package echo

import (
	"cmp"
	"strings"
	"unicode"

	"unrecall/internal/text/clause"
	"unrecall/internal/text/lang"
)

// noteSubject records the words of a sentence that the subject said. Clauses about someone else are skipped, so that
// their words do not count as the subject's.
func (c *Conversation) noteSubject(t *clause.Text, s *clause.Sentence) {
	c.latest, c.spoke = shown(t.Text[s.Start:s.End]), c.now
	c.answered, c.asked, c.ownTalk = nil, s.Question, false
	for k := range s.Clauses {
		cl := &s.Clauses[k]
		if c.company && (cl.Topic() == clause.Reader || s.Question && cl.Topic() == clause.Nobody) || t.OfCustomer(cl) {
			continue
		}
		t.Terms(s, cl, func(_ int, term string) { c.note(term, c.latest) })
	}
}

// tally counts the words of a clause by who used them first: the subject, others, or nobody yet (fresh).
type tally struct {
	subjects, others, fresh int
	// pointed is true if the clause refers to something private that the subject mentioned, as "the lupus"
	// does, or repeats the subject's account number or e-mail address.
	pointed bool
	source  string
}

func (c *Conversation) count(t *clause.Text, s *clause.Sentence, cl *clause.Clause) (n tally) {
	t.Terms(s, cl, func(k int, term string) {
		switch u, known := c.lookup(term); {
		case !known:
			n.fresh++
		case u.source == "" || u.taken:
			n.others++
		default:
			w := &cl.Words[k]
			n.subjects, n.source = n.subjects+1, cmp.Or(n.source, u.source)
			n.pointed = n.pointed || isIdentifier(t.Text[w.Start:min(w.End+1, len(t.Text))]) || w.Is(lang.Private) && k > 0 && cl.Words[k-1].Is(lang.The) && !cl.Has(lang.Too)
		}
	})
	return n
}

// isIdentifier reports whether a word is the number of an account, or starts an e-mail address.
func isIdentifier(word string) bool {
	const fewestDigits = 6
	digits := strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: -1}[unicode.IsDigit(r)] }, word)
	// Ignore trailing zeros: 1000000 identifies nobody.
	return len(strings.TrimRight(digits, "0")) >= fewestDigits || strings.Contains(word, "@")
}

// shortRemark is the longest small talk, in words, that the language model is not asked about. Longer small talk may
// reveal something: "It must feel great to help."
const shortRemark = 4

// judge returns the echoes and clauses of a sentence that the subject did not write. speaker is empty for a
// text with no writer, such as a summary.
func (c *Conversation) judge(t *clause.Text, s *clause.Sentence, speaker string) (echoes []Echo, pieces []Piece) {
	unread := s.Unread()
	if unread && c.spokeRecently() && (speaker == "" || len(c.answered) < 2) {
		echoes = append(echoes, Echo{Unread: true, Repeats: c.latest})
	}
	for k := range s.Clauses {
		cl := &s.Clauses[k]
		n := c.count(t, s, cl)
		piece := Piece{Shown: t.Shown(s, k), Echo: Echo{Clause: t.Text[cl.Start:cl.End], Repeats: cmp.Or(n.source, c.latest)}}
		switch {
		case cl.Gone:
			piece.Verdict = Mention
		case c.spokeRecently() && len(cl.Words) > 0 && c.goes(t, s, k, speaker, n):
			if cl.Gone = true; n.subjects > 0 {
				piece.Verdict = Subjects
			}
			echoes = append(echoes, Echo{Clause: strings.Clone(piece.Echo.Clause), Repeats: piece.Echo.Repeats, Unread: unread})
		case cl.Empty() && len(cl.Words) <= shortRemark:
			piece.Verdict = Empty
		case n.subjects == 0 && !cl.Empty() && !cl.Refers() && (cl.Topic() == clause.Writer || cl.Topic() == clause.Other):
			piece.Verdict = Others
		}
		pieces = append(pieces, piece)
		// A removed clause is about the subject, so its new words count as the subject's from now on. An
		// example is "nursing" in "Would you go back to nursing?"
		gone := cl.Gone || cl.Follows() && s.Clauses[k-1].Gone && cl.Topic() == s.Clauses[k-1].Topic()
		own := !gone && (cl.Topic() == clause.Writer || cl.Topic() == clause.Other || c.goesOn(cl))
		if !cl.Empty() {
			c.ownTalk, c.ownClause = c.ownTalk || own && speaker != "", own
		}
		t.Terms(s, cl, func(at int, term string) {
			switch u, known := c.lookup(term); {
			case gone && c.spokeRecently() && !known && !cl.Words[at].Name:
				c.note(term, c.latest)
			// The clause stays, so record its word as someone else's. A later use of the word then does not count as repeating the subject.
			case !gone && (speaker != "" || !c.spokeRecently()) && (own || !known || u.source == ""):
				c.note(term, "")
			}
		})
	}
	return echoes, pieces
}

// goesOn reports whether a clause continues the previous clause about someone else: "I met a girl. She was
// lost."
func (c *Conversation) goesOn(cl *clause.Clause) bool {
	return c.ownClause && cl.Topic() == clause.Nobody && (cl.Follows() || cl.PointsBack())
}

// goes reports whether clause k is to be removed. A clause stays if it is clearly about someone else, or is
// empty.
func (c *Conversation) goes(t *clause.Text, s *clause.Sentence, k int, speaker string, n tally) bool {
	cl := &s.Clauses[k]
	topic, summary := cl.Topic(), speaker == ""
	answering := !summary && c.answering(t)
	// Over a third of the clause's words are the subject's.
	mostly := n.subjects > n.others && 3*n.subjects > n.subjects+n.others+n.fresh
	switch {
	case cl.Refers() || topic == clause.Subject: // another person's fact stays if the subject only took part in it
		return summary || topic != clause.Other || !t.OnlyAlong(s, cl) || mostly || cl.Has(lang.Asks)
	// Remove a summary's sentence about both speakers, since one of them is the subject: "They talked about the move."
	case summary && (!cl.Follows() && cl.Words[0].Is(lang.They) || topic == clause.Nobody && cl.Has(lang.They|lang.Tells)):
		return s.Prose
	case cl.Empty():
		return summary && cl.Has(lang.Asks) // remove what is left of a summary's sentence, such as "Tobin thanked."
	case n.pointed, answering && s.SpeaksTo(k):
		return true
	case s.Language == lang.Unknown:
		return mostly
	case topic == clause.Other && (summary || isAssistant(speaker)):
		return mostly && n.subjects > 1 || !c.company && n.subjects > 0 || cl.Has(lang.Asks) && n.others <= n.subjects
	case topic == clause.Other: // a non-customer may be the subject's dog, so remove the clause if most words are the subject's
		return !t.OfCustomer(cl) && n.subjects > n.others+n.fresh
	case c.goesOn(cl) && !summary:
		return false
	case answering && isAssistant(speaker): // an assistant never talks about its own life, so its answer is about the subject
		return s.Prose || n.subjects > 0
	case topic == clause.Writer && summary && cl.Has(lang.User):
		return n.subjects >= n.others && (n.subjects > 0 || !c.company)
	// A clause about its own writer stays ("I love hiking too"), unless it is a reaction or question that mostly uses the subject's words.
	// "I'm sorry about Max" is removed if the subject had mentioned Max.
	case topic == clause.Writer && (cl.Has(lang.I) || cl.Owns() || !mostly || c.ownTalk):
		return n.subjects > 0 && n.subjects >= n.others+n.fresh && (cl.Has(lang.Remark|lang.Tells) || s.Question) && !cl.Has(lang.Too) && !cl.Owns()
	case summary:
		return n.subjects > 0 && n.subjects >= n.others || (cl.PointsBack() || cl.Has(lang.Private)) && n.others <= n.subjects
	case n.subjects > 0 && n.subjects >= n.others && (mostly || !c.ownTalk):
		return true
	}
	// Remove a remark such as "That crowd looks wild!", since it is about what the subject just said. Keep it if it answers the subject's
	// question.
	return answering && !c.ownTalk && !c.asked && n.others <= n.subjects && cl.Has(lang.Remark|lang.It|lang.They|lang.Private|lang.Question)
}
