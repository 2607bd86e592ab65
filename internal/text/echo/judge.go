package echo

import (
	"slices"

	"unrecall/internal/text/clause"
)

// recent is how many records after the subject's a reply is taken to answer it. Later on, a
// speaker who uses one of its words is less likely to mean the same thing.
const recent = 3

// reply is a text that is not the subject's, while it is judged.
type reply struct {
	*Conversation
	text    *clause.Text
	speaker string // empty for a summary, or whatever else nobody owns
	echoes  []Echo
	open    []string // the clauses that only their meaning could still make echoes
}

// evidence weighs the words of a clause by who said them first.
type evidence struct {
	subject, other, fresh int
	only                  int       // the part of subject that no other speaker has used of themselves
	source                *sentence // the subject's sentence that gave the most
	terms, shared         int       // all its words, and the subject's among them
}

func (r *reply) weigh(c *clause.Clause, english bool) (e evidence) {
	seen, from := map[string]bool{}, map[*sentence]int{}
	eachTerm(r.text, c, func(term string, weight int) {
		if !english {
			weight = min(weight, distinctive/2)
		}
		switch u, known := r.lookup(term); {
		case seen[term]:
		case !known:
			e.fresh += weight
		case u.first == nil:
			e.other += weight
		default:
			if u.name && english { // though it opens the sentence here
				weight = telling
			}
			if r.now-u.at > recent && r.speaker != "" {
				weight /= 2
			}
			e.shared++
			if e.subject += weight; !u.taken {
				e.only += weight
			}
			if from[u.first] += weight; from[u.first] > from[e.source] || e.source == nil {
				e.source = u.first
			}
		}
		seen[term] = true
	})
	e.terms = len(seen)
	return e
}

func (r *reply) judge(s *clause.Sentence) {
	weights, english := make([]evidence, len(s.Clauses)), s.English()
	for i := range s.Clauses {
		weights[i] = r.weigh(&s.Clauses[i], english)
	}
	// The clauses that hang on one would go with it.
	for i, behind := len(s.Clauses)-1, 0; i >= 0; i-- {
		e := &weights[i]
		own := e.other
		if e.other += behind; own > e.subject {
			behind += own
		}
		if !s.Clauses[i].Follows() {
			behind = 0
		}
	}
	var role role
	for i, e := range weights {
		c := &s.Clauses[i]
		text, head := r.text.Text[c.Start:c.End], role
		if role = r.roleOf(s, c); role == ofWriter && c.Follows() && !hasWriter(c) {
			role = head
		}
		if r.latest != nil && r.isEcho(c, role, e) {
			if e.source == nil {
				e.source = r.latest
			}
			r.echoes = append(r.echoes, Echo{Clause: text, Repeats: e.source.text})
			continue
		}
		if r.embed != nil && e.terms >= fewestTerms {
			if role != ofWriter && role != ofOther && e.other == 0 && r.latest != nil {
				r.open = append(r.open, text)
			} else if r.speaker != "" {
				r.remember(text, false).compare = true
			}
		}
		if r.speaker != "" || r.latest == nil {
			eachTerm(r.text, c, func(term string, _ int) {
				if _, known := r.lookup(term); c.Agent() == clause.Other || !known {
					r.note(term, nil, false)
				}
			})
		}
	}
}

// role is whom a clause tells of, by its grammar.
type role uint8

const (
	ofNobody  role = iota
	ofBoth         // "they", or the subject and another party
	ofSubject      // by name, or as "she"
	ofUser         // "the user" or "she", with nobody else whom it could mean
	toSubject      // "you"
	ofWriter
	ofOther
)

func (r *reply) roleOf(s *clause.Sentence, c *clause.Clause) role {
	has := func(is func(w *clause.Word) bool) bool {
		return slices.ContainsFunc(c.Words, func(w clause.Word) bool { return is(&w) })
	}
	// "You" is the subject if nobody but the writer has spoken since, and it addresses nobody else.
	you := hasReader(c) && len(r.answered) < 2 && !r.text.AddressesOther()
	switch opening := s.Clauses[0].Words; {
	case c.Joint:
		return ofBoth
	case c.Agent() == clause.Subject && !you, has(func(w *clause.Word) bool { return w.Who == clause.Subject && !w.Reader() && !w.Vocative() }):
		return ofSubject
	case r.speaker == "" && c.Agent() == clause.Nobody && len(opening) > 0 && opening[0].Text == "they":
		return ofBoth
	case r.speaker == "" && c.Agent() == clause.Nobody && has((*clause.Word).Unnamed):
		return ofUser
	case c.Agent() != clause.Other, you && aboutReader(c), hasWriter(c) && reacts(c):
		if you {
			return toSubject
		}
		return ofNobody
	case hasWriter(c) || r.speaker != "":
		return ofWriter
	}
	return ofOther
}

// isEcho asks for more evidence the more a clause would cost someone else.
func (r *reply) isEcho(c *clause.Clause, role role, e evidence) bool {
	switch {
	case r.repeatsPlainly(c, e):
		return true
	case !r.company && c.Agent() == clause.Other && r.besidesAgent(c).only >= telling: // with no other person there, it is nobody's to lose
		return true
	case role == ofBoth:
		return e.subject >= distinctive && e.subject > 2*e.other
	case role == ofSubject:
		return e.subject >= distinctive && e.subject > e.other && 5*e.subject >= e.fresh || e.subject >= telling && r.speaker != ""
	case role == ofUser:
		return e.subject > e.other || e.other == 0 && e.terms > 0 && !r.company
	case role == ofWriter: // "I've never been to Quillmoor" tells only where the subject has been
		return e.only >= distinctive && e.other+e.fresh < e.only && hasAny(c.Words, "never", "haven") || e.only >= 5*distinctive && e.other+e.fresh <= plain ||
			e.only >= 2*distinctive && e.shared > 1 && e.other == 0 && 2*e.fresh <= e.only
	case role == ofOther:
		return e.only >= 2*distinctive && e.subject > 2*e.other
	case r.speaker != "" && c.Advises() && e.fresh >= distinctive:
		return e.only >= 2*distinctive && e.only > e.fresh
	case r.now-r.latest.at <= recent && len(r.answered) < 2 && r.speaker != "" && e.other == 0 && (c.Sympathizes() && e.terms > 0 && e.subject > 0 || givesAway(c, role)):
		return true
	case role == toSubject: // "your chess" is the subject's, though the writer plays too
		return (e.only >= distinctive || e.subject >= distinctive && e.other == 0) && e.subject >= e.other && 2*e.subject >= e.fresh
	case r.speaker == "":
		return e.subject >= distinctive && e.subject > e.other || e.only >= distinctive && e.only == e.other
	}
	return e.only >= distinctive && e.subject > e.other && 2*e.subject >= e.fresh
}

// besidesAgent weighs a clause without the name that it opens with.
func (r *reply) besidesAgent(c *clause.Clause) evidence {
	rest := *c
	if len(rest.Words) > 0 && rest.Words[0].Name {
		rest.Words = rest.Words[1:]
	}
	return r.weigh(&rest, true)
}

// givesAway reports whether an answer to the subject speaks of their own affairs, in whatever
// words: "your dog", "How is the treatment going?"
func givesAway(c *clause.Clause, role role) bool {
	for k := 1; k < len(c.Words); k++ {
		w, before := &c.Words[k], c.Words[k-1].Text
		if role == toSubject && (before == "your" || before == "ur") && w.Distinctive() && !c.Advises() || w.Sensitive() && (before == "the" || role == toSubject) {
			return true
		}
	}
	return false
}

// aboutReader tells "I hope your knee heals" from "I will call you".
func aboutReader(c *clause.Clause) bool {
	k := slices.IndexFunc(c.Words, func(w clause.Word) bool { return w.Reader() })
	return k >= 0 && k+1 < len(c.Words) && (c.Words[k].Text == "your" || !c.Words[k+1].Filler() || c.Words[k].Ending != "")
}

// reacts reports whether the writer only brings in a remark on what was said: "I bet the move was hard".
func reacts(c *clause.Clause) bool {
	return c.Sympathizes() || hasAny(c.Words[:min(len(c.Words), 4)], "imagine", "picture", "bet", "guess", "understand")
}

func hasAny(words []clause.Word, texts ...string) bool {
	return slices.ContainsFunc(words, func(w clause.Word) bool { return slices.Contains(texts, w.Text) })
}
