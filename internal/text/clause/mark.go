package clause

import (
	"slices"
	"strings"

	"unrecall/internal/text/lang"
)

// MarkSubject marks the clauses that tell of the subject, and those that lean on them. It only adds to what is marked.
func (t *Text) MarkSubject() {
	after := false // the clause before told of the subject, and goes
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
				c.Gone, tells = true, false // "Ilsa!"
			case c.Refers() || c.Topic() == Subject:
				tells = !t.shared(t.unit(s, k))
			case s.Addressed && s.SpeaksTo(k):
				tells = !c.Has(lang.Modal) || c.Has(lang.Private) || s.Question // advice tells nothing of whoever gets it
			case s.Addressed && (c.Topic() == Nobody || c.Topic() == Reader) && (c.Has(lang.Private) || c.sympathizes()):
			default:
				tells = after && t.leans(s, c)
			}
			c.Gone, after = c.Gone || tells, tells
		}
	}
}

// sympathizes reports whether a clause is such as "sorry about the bees" or "congratulations on the job".
func (c *Clause) sympathizes() bool {
	at := slices.IndexFunc(c.Words, func(w Word) bool { return w.Is(lang.Remark) && w.Is(lang.Greeting) })
	return at >= 0 && at+1 < len(c.Words) && c.Words[at+1].Is(lang.Preposition) && !c.Empty()
}

// Refers reports whether the clause has the subject in it, other than as someone who is greeted or told something.
func (c *Clause) Refers() bool {
	return c.any(func(w *Word) bool { return w.Who == Subject && !w.Vocative && !w.Listener })
}

// OnlyAlong reports whether the subject is in a clause only by name beside a preposition, as in "Tobin rows with Ilsa".
func (t *Text) OnlyAlong(s *Sentence, c *Clause) bool {
	for k, w := range c.Words {
		beside := k - 1
		if s.Language.Unspaced && s.Language.DropsSubject || k+1 < len(c.Words) && c.Words[k+1].Start == w.End && !s.Language.Unspaced {
			beside = min(k+1, len(c.Words)-1) // a particle
		}
		if w.Who == Subject && (!w.Name || beside < 0 || !c.Words[beside].Is(lang.Preposition) || t.possessive(c.Words, k)) {
			return false
		}
	}
	return true
}

// SpeaksTo reports whether clause k says or asks anything with content about whoever is spoken to. In "I showed you my
// kayak" the content is the writer's, and in "I saw your bees" it is not.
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

// unit returns clause k together with those that narrow it down, with no comma between: "a club that Tobin founded".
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

// shared reports whether a clause with the subject in it is a fact of another party's too, such as that the two
// met, and tells no more of the subject. It then stays, without the name.
func (t *Text) shared(c *Clause) bool {
	others, spoken, after := 0, false, c.Topic() == Subject // after: the words now tell of the subject
	for k := 0; k < len(c.Words) && c.topic != nil; k++ {
		switch w := &c.Words[k]; {
		case w.Is(lang.Private) && after:
			return false
		case w.Who == Subject && !w.Name && w.Is(article) && c.Topic() == Other: // "Tobin drove Ilsa to her class"
			spoken = true
		case w.Is(speech) && w.Is(verb):
			spoken = spoken || c.Topic() == Subject && k < reach ||
				slices.ContainsFunc(c.Words[max(0, k-3):min(len(c.Words), k+4)], func(w Word) bool { return w.Who == Subject })
		case w.Who == Subject:
			// The other party only sets the scene: "According to Tobin, Ilsa keeps bees", "Tobin's friend Ilsa keeps bees".
			if after = true; others == 1 && k > 1 && k <= reach && (c.Words[0].Is(lang.Preposition) && c.Words[k-1].Name && t.gap(&c.Words[k-1], w) == ", " ||
				k == 3 && c.Words[0].Name && t.possessive(c.Words, 0)) {
				others = 0
			}
		case w.Who == Other && w.Name && !w.Vocative:
			others++
		}
	}
	// In "Ilsa told Tobin about the move" and "Tobin praised Ilsa's honey", Tobin is only the other end of the talk.
	return others > 1 || others == 1 && !spoken && (!c.Has(lang.Private) || len(c.Words) > 2*reach)
}

// leans reports whether a clause has no subject of its own, so that it goes on telling of whoever came before it.
func (t *Text) leans(s *Sentence, c *Clause) bool {
	words := c.opening()
	switch {
	case len(words) == 0 || s.Question || c.Has(lang.Weather) || c.Topic() == Writer || c.Topic() == Reader:
		return false
	case c.Topic() == Other: // "So does Tobin."
		return c.Empty() && c.Has(lang.Auxiliary) && !c.Has(speech)
	case c.Has(lang.Private), c.PointsBack(), words[0].Is(lang.Auxiliary):
		return true
	}
	return s.Language.DropsSubject && !words[0].Is(article) && !t.opens(s.Language, words) && !c.Empty()
}

// opening returns a clause's words, from the first that is no conjunction and no small talk.
func (c *Clause) opening() []Word {
	words := c.Words
	for len(words) > 1 && !words[0].Name && (words[0].Is(lang.And) || isSmallTalk(&words[0])) {
		words = words[1:]
	}
	return words
}

// PointsBack reports whether a clause opens with a pronoun that stands for no known party, such as "it", "that" or "they".
func (c *Clause) PointsBack() bool {
	words := c.opening()
	return len(words) > 0 && words[0].Who == Nobody && words[0].Is(lang.It|lang.They|feminine|masculine) && !c.Has(lang.Weather)
}

// OfCustomer reports whether a clause tells of a party that the directory has. A name before a comma may only say who is spoken to.
func (t *Text) OfCustomer(c *Clause) bool {
	return c.Topic() == Other && c.topic.named().party.Listed && !strings.HasPrefix(t.Text[c.topic.End:], ",")
}

// MarkOwn marks all of the subject's own text but its statements about other parties.
func (t *Text) MarkOwn() {
	tied := map[string]bool{} // the organizations that the subject's own clauses name, such as an employer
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

// states reports whether a clause opens with another party, and says something of them that cannot be about its writer.
func (t *Text) states(c *Clause) bool {
	words := c.opening()
	joint := len(words) > 3 && words[0].Name && words[1].Is(lang.And) && words[2].Name && words[0].Who != words[2].Who
	if joint {
		return t.shared(c) && !c.Has(lang.I|lang.Me|lang.You)
	}
	if c.Topic() != Other || c.any(func(w *Word) bool { return w.Who != Nobody && w.Who != Other || w.Vocative }) {
		return false
	}
	// A doctor or a clinic that is no customer is likely to be the subject's own, and a name with
	// no known verb, or with praise, may be that of a work or a star that they like.
	party := c.topic.named().party
	title := !c.Follows() && !slices.ContainsFunc(words[:min(len(words), 3)], func(w Word) bool { return w.Is(verb) }) ||
		c.Has(lang.Auxiliary) && c.Has(lang.Remark|lang.And)
	if !party.Listed && (party.Titled || !party.Firm && (party.Plain || party.Body || title)) {
		return false
	}
	// "Tobin said the lupus is back" does not say whose it is.
	for k := 1; k < len(words); k++ {
		if words[k].Is(lang.Private) && (words[k-1].Is(lang.The) || c.Has(speech) && !c.Has(feminine|masculine)) {
			return false
		}
	}
	return c.Follows() || len(words) > 1 && &words[0] == c.topic && !words[1].Is(lang.Greeting) && strings.Trim(t.gap(&words[0], &words[1]), " .*_'’") == ""
}

// Personal reports whether the text has a word that stands for the subject, its writer or its reader.
func (t *Text) Personal() bool {
	return slices.ContainsFunc(t.Sentences, func(s Sentence) bool {
		return slices.ContainsFunc(s.Clauses, func(c Clause) bool {
			return c.any(func(w *Word) bool { return w.Who != Nobody && w.Who != Other && w.of == nil })
		})
	})
}

// Owns reports whether a clause has "my" or the like.
func (c *Clause) Owns() bool {
	return c.any(func(w *Word) bool { return w.Is(lang.Me) && w.Is(lang.A) })
}

// Stands reports whether a statement on something else is left whole in a sentence: a main clause, with all that hangs on it.
// One with no party in it only counts in a short sentence. In a long one it usually goes on about the subject, as in
// "Ilsa was buried in a common grave in 1832, and the exact place is not known".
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
