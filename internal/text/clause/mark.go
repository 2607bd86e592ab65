package clause

import (
	"slices"
	"strings"

	"unrecall/internal/text/lang"
)

// MarkSubject marks for removal the clauses about the subject, and the clauses that continue them. It never
// clears a mark.
func (t *Text) MarkSubject() {
	after := false // the previous clause was about the subject
	for i := range t.Sentences {
		s := &t.Sentences[i]
		if i > 0 && strings.Contains(t.Text[t.Sentences[i-1].End:s.Start], "\n\n") {
			after = false
		}
		for k := range s.Clauses {
			c, tells := &s.Clauses[k], true
			switch {
			case s.Turn || s.Under:
			case len(c.Words) > 0 && c.Words[0].Who == Subject && c.Words[0].Vocative && (len(c.Words) == 1 || len(c.Words) == 2 && c.Words[1].Is(lang.Honorific)):
				c.Gone, tells = true, false // the clause only addresses the subject: "Ilsa!"
			case c.Refers() || c.Topic() == Subject:
				tells = !t.shared(t.unit(s, k))
			case s.Addressed && s.SpeaksTo(k):
				tells = !c.Has(lang.Modal) || c.Has(lang.Private) || s.Question // keep mere advice ("You should rest"), which reveals nothing
			case s.Addressed && (c.Topic() == Nobody || c.Topic() == Reader) && (c.Has(lang.Private) || c.sympathizes()):
			default:
				tells = after && t.continues(s, c)
			}
			c.Gone, after = c.Gone || tells, tells
		}
	}
}

// sympathizes reports whether a clause reacts to news, like "sorry about the bees" or "congratulations on the
// job".
func (c *Clause) sympathizes() bool {
	at := slices.IndexFunc(c.Words, func(w Word) bool { return w.Is(lang.Remark) && w.Is(lang.Greeting) })
	return at >= 0 && at+1 < len(c.Words) && c.Words[at+1].Is(lang.Preposition) && !c.Empty()
}

// Refers reports whether the clause mentions the subject, other than to greet them or to tell them something.
func (c *Clause) Refers() bool {
	return c.any(func(w *Word) bool { return w.Who == Subject && !w.Vocative && !w.Listener })
}

// OnlyAlong reports whether the subject appears in a clause only as a name next to a preposition, as Ilsa
// does in "Tobin rows with Ilsa".
func (t *Text) OnlyAlong(s *Sentence, c *Clause) bool {
	for k, w := range c.Words {
		beside := k - 1
		if s.Language.Unspaced && s.Language.DropsSubject || k+1 < len(c.Words) && c.Words[k+1].Start == w.End && !s.Language.Unspaced {
			beside = min(k+1, len(c.Words)-1) // check the next word instead, since here the preposition follows the name
		}
		if w.Who == Subject && (!w.Name || beside < 0 || !c.Words[beside].Is(lang.Preposition) || t.possessive(c.Words, k)) {
			return false
		}
	}
	return true
}

// SpeaksTo reports whether clause k says or asks something meaningful about the person addressed. "I saw your
// bees" does. "I showed you my kayak" does not, because the kayak is the writer's.
func (s *Sentence) SpeaksTo(k int) bool {
	c := &s.Clauses[k]
	reader := c.Topic() == Reader || s.Question && c.Topic() != Writer && k >= s.lastIndependent() ||
		c.Topic() == Nobody && k+1 < len(s.Clauses) && s.Clauses[k+1].Topic() == Reader && (k == 0 || s.Clauses[k-1].Topic() != Writer)
	for j := range c.Words {
		switch w := &c.Words[j]; {
		case w.Who == Reader:
			reader = true
		case w.Who == Writer && (!s.Question || !reader):
			reader = false
		case reader && w.Says():
			return true
		}
	}
	return false
}

func (s *Sentence) lastIndependent() int {
	k := len(s.Clauses) - 1
	for s.Clauses[k].Follows() {
		k--
	}
	return k
}

// unit returns clause k joined with the dependent clauses that follow it without a comma, as in "a club that
// Tobin founded".
func (t *Text) unit(s *Sentence, k int) *Clause {
	unit := s.Clauses[k]
	for _, next := range s.Clauses[k+1 : min(len(s.Clauses), k+reach)] {
		if next.link != dependent || strings.ContainsAny(t.Text[unit.End:next.Start], ",—–-") {
			break
		}
		unit.End, unit.Words = next.End, slices.Concat(unit.Words, next.Words)
	}
	return &unit
}

// shared reports whether a clause that mentions the subject is also another party's fact, such as that the
// two met, and reveals nothing more about the subject. Such a clause stays, with the subject's name removed.
func (t *Text) shared(c *Clause) bool {
	others, spoken, after := 0, false, c.Topic() == Subject // after is true once the words are about the subject
	for k := 0; k < len(c.Words) && c.topic != nil; k++ {
		switch w := &c.Words[k]; {
		case w.Is(lang.Private) && after:
			return false
		// A possessive for the subject, like "her" in "Tobin drove Ilsa to her class", makes the fact the subject's and not shared.
		case w.Who == Subject && !w.Name && w.Is(article) && c.Topic() == Other:
			spoken = true
		case w.Is(speech) && w.Is(verb):
			spoken = spoken || c.Topic() == Subject && k < reach ||
				slices.ContainsFunc(c.Words[max(0, k-3):min(len(c.Words), k+4)], func(w Word) bool { return w.Who == Subject })
		case w.Who == Subject:
			// Do not count a party who only introduces a fact about the subject: "According to Tobin, Ilsa
			// keeps bees", "Tobin's friend Ilsa keeps bees".
			if after = true; others == 1 && k > 1 && k <= reach && (c.Words[0].Is(lang.Preposition) && c.Words[k-1].Name && t.gap(&c.Words[k-1], w) == ", " ||
				k == 3 && c.Words[0].Name && t.possessive(c.Words, 0)) {
				others = 0
			}
		case w.Who == Other && w.Name && !w.Vocative:
			others++
		}
	}
	// In "Ilsa told Tobin about the move" and "Tobin praised Ilsa's honey", the content is about Ilsa (the
	// subject). Tobin only hears or says it, so the fact is not shared.
	return others > 1 || others == 1 && !spoken && (!c.Has(lang.Private) || len(c.Words) > 2*reach)
}

// continues reports whether a clause has no grammatical subject of its own, and so is still about the person in
// the previous clause.
func (t *Text) continues(s *Sentence, c *Clause) bool {
	words := c.opening()
	switch {
	case len(words) == 0 || s.Question || c.Has(lang.Weather) || c.Topic() == Writer || c.Topic() == Reader:
		return false
	case c.Topic() == Other: // a clause that only repeats the previous one: "So does Tobin."
		return c.Empty() && c.Has(lang.Auxiliary) && !c.Has(speech)
	case c.Has(lang.Private), c.PointsBack(), words[0].Is(lang.Auxiliary):
		return true
	}
	return s.Language.DropsSubject && !words[0].Is(article) && !t.opens(s.Language, words) && !c.Empty()
}

// opening returns a clause's words without any leading conjunctions and small talk.
func (c *Clause) opening() []Word {
	words := c.Words
	for len(words) > 1 && !words[0].Name && (words[0].Is(lang.And) || isSmallTalk(&words[0])) {
		words = words[1:]
	}
	return words
}

// PointsBack reports whether a clause starts with a pronoun that refers to no known party, such as "it",
// "that" or "they".
func (c *Clause) PointsBack() bool {
	words := c.opening()
	return len(words) > 0 && words[0].Who == Nobody && words[0].Is(lang.It|lang.They|feminine|masculine) && !c.Has(lang.Weather)
}

// OfCustomer reports whether a clause is about another customer who is in the directory. A name followed by a
// comma does not count, because it may only address that person.
func (t *Text) OfCustomer(c *Clause) bool {
	return c.Topic() == Other && c.topic.named().party.Listed && !strings.HasPrefix(t.Text[c.topic.End:], ",")
}

// MarkOwn is for a text that the subject wrote. It marks every clause for removal, except statements about
// other parties.
func (t *Text) MarkOwn() {
	tied := map[string]bool{} // organizations named in removed clauses, such as the subject's employer
	for i := range t.Sentences {
		s := &t.Sentences[i]
		for k := range s.Clauses {
			c := &s.Clauses[k]
			c.Gone = s.Question || s.Language == lang.Unknown || !t.states(c) || c.Follows() && s.Clauses[k-1].Gone || c.Topic() == Other && tied[c.topic.named().Text]
			for _, w := range c.Words {
				tied[w.Text] = tied[w.Text] || c.Gone && w.party != nil && w.party.Body && !w.party.Listed
			}
			if c.Gone && c.link == dependent && s.Clauses[k-1].Has(speech) {
				s.Clauses[k-1].Gone = true
			}
		}
	}
}

// states reports whether a clause starts with another party and says something about that party which cannot
// also be about the writer.
func (t *Text) states(c *Clause) bool {
	words := c.opening()
	joint := len(words) > 3 && words[0].Name && words[1].Is(lang.And) && words[2].Name && words[0].Who != words[2].Who
	if joint {
		return t.shared(c) && !c.Has(lang.I|lang.Me|lang.You)
	}
	if c.Topic() != Other || c.any(func(w *Word) bool { return w.Who != Nobody && w.Who != Other || w.Vocative }) {
		return false
	}
	// Do not keep a clause about a non-customer whose name may reveal something about the subject. A doctor or clinic is probably the
	// subject's own. A name with praise, or with no known verb, may be a book or a star that the subject likes.
	party := c.topic.named().party
	title := !c.Follows() && !slices.ContainsFunc(words[:min(len(words), 3)], func(w Word) bool { return w.Is(verb) }) ||
		c.Has(lang.Auxiliary) && c.Has(lang.Remark|lang.And)
	if !party.Listed && (party.Titled || !party.Firm && (party.Plain || party.Body || title)) {
		return false
	}
	// "Tobin said the lupus is back" does not say who has lupus. It may be the subject, so do not keep such a clause.
	for k := 1; k < len(words); k++ {
		if words[k].Is(lang.Private) && (words[k-1].Is(lang.The) || c.Has(speech) && !c.Has(feminine|masculine)) {
			return false
		}
	}
	return c.Follows() || len(words) > 1 && &words[0] == c.topic && !words[1].Is(lang.Greeting) && strings.Trim(t.gap(&words[0], &words[1]), " .*_'’") == ""
}

// Personal reports whether any word in the text refers to the subject, its writer ("I") or the person addressed ("you").
func (t *Text) Personal() bool {
	return slices.ContainsFunc(t.Sentences, func(s Sentence) bool {
		return slices.ContainsFunc(s.Clauses, func(c Clause) bool {
			return c.any(func(w *Word) bool { return w.Who != Nobody && w.Who != Other && w.of == nil })
		})
	})
}

// Owns reports whether a clause has a first-person possessive such as "my".
func (c *Clause) Owns() bool {
	return c.any(func(w *Word) bool { return w.Is(lang.Me) && w.Is(lang.A) })
}

// Stands reports whether the sentence still has a complete statement after the cuts: a main clause with all
// its dependent clauses. A statement that names no party counts only in a short sentence. In a long sentence
// it is usually still about the subject, as in "Ilsa was buried in a common grave in 1832, and the exact
// place is not known".
func (s *Sentence) Stands() bool {
	const short = 12
	words, whole := 0, true
	for _, c := range s.Clauses {
		words += len(c.Words)
	}
	for _, c := range slices.Backward(s.Clauses) {
		if whole = whole && !c.Gone; !c.Follows() {
			if whole && !c.Empty() && (c.Topic() != Nobody || words <= short || len(s.Clauses) == 1) {
				return true
			}
			whole = true
		}
	}
	return false
}
