package clause

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"unrecall/internal/text/lang"
)

// Removed replaces the subject's name in a fact that is also about another party.
const Removed = "[removed]"

// Cut replaces the bytes from Start to End of a text with the string With.
type Cut struct {
	Start, End int
	With       string
}

// Gone reports whether every clause of the sentence is marked for removal.
func (s *Sentence) Gone() bool {
	return !slices.ContainsFunc(s.Clauses, func(c Clause) bool { return !c.Gone })
}

// Settle also marks for removal the clauses that would be meaningless fragments once the marked clauses are
// gone.
func (t *Text) Settle() {
	for i := range t.Sentences {
		clauses := t.Sentences[i].Clauses
		for k := len(clauses) - 1; k > 0; k-- { // remove a clause that only introduces a removed one, such as "Tobin said"
			if head := &clauses[k-1]; clauses[k].Gone && clauses[k].link == dependent &&
				(head.Empty() && !head.any(func(w *Word) bool { return w.Who == Other && w != head.topic }) && (head.Has(speech) || !head.Refers()) ||
					head.last().Is(lang.Auxiliary|speech|lang.Preposition|article) || head.Words[0].Is(lang.Which) && k == 1) {
				head.Gone = true
			}
		}
		for k := 1; k < len(clauses); k++ {
			c := &clauses[k]
			c.Gone = c.Gone || c.link == dependent && clauses[k-1].Gone || orphan(clauses, k) && (t.lender(clauses[:k], c) == nil || c.usesPreviousObject())
		}
	}
}

// usesPreviousObject reports whether a predicate refers to the previous clause's object, as in "and finds it
// inspiring".
func (c *Clause) usesPreviousObject() bool {
	return c.Has(lang.Asks) || len(c.Words) > 1 && c.Words[1].Is(lang.It|feminine|masculine) && !c.Words[1].Is(article)
}

// orphan reports whether clause k is a predicate ("and bought a kayak") that loses its grammatical subject:
// either no earlier clause stays, or the last one that stays is about someone else.
func orphan(clauses []Clause, k int) bool {
	for j := k - 1; clauses[k].link == predicate && j >= 0; j-- {
		if before := &clauses[j]; !before.Gone || !before.Follows() {
			return before.Gone || j < k-1 && before.topic != clauses[k].topic
		}
	}
	return false
}

// lender returns the grammatical subject of a removed clause, so that it can be put in front of predicate c.
// It returns nil if there is none. In "Tobin met Ilsa and bought a kayak" it returns "Tobin".
func (t *Text) lender(before []Clause, c *Clause) *Word {
	for _, b := range slices.Backward(before) {
		if !b.Follows() {
			for k := range b.Words[1:] {
				if w := &b.Words[k]; w == c.topic && isSubject(w) && !b.Words[k+1].Is(lang.And) && !t.possessive(b.Words, k) {
					return w
				}
			}
			break
		}
	}
	return nil
}

// Cuts returns, for each sentence that stays, the cuts that remove its marked clauses and the subject's name.
func (t *Text) Cuts() [][]Cut {
	t.Settle()
	all := make([][]Cut, len(t.Sentences))
	e := editor{Text: t}
	for i := range t.Sentences {
		s := &t.Sentences[i]
		if s.Gone() {
			e.changed = true
			continue
		}
		e.cuts = nil
		e.sentence(s, i > 0 && t.Sentences[i-1].Gone())
		all[i] = e.cuts
	}
	return all
}

// editor computes the cuts for each sentence in turn.
type editor struct {
	*Text
	cuts    []Cut
	changed bool  // some earlier text was removed or replaced
	named   *Word // the other party that the remaining text last named
}

// cut adds a cut. If the new cut starts inside the previous one, the two merge and use the new replacement.
func (e *editor) cut(start, end int, with string) {
	e.changed = true
	if n := len(e.cuts) - 1; n >= 0 && start < e.cuts[n].End {
		e.cuts[n].End, e.cuts[n].With = max(end, e.cuts[n].End), with
		return
	}
	e.cuts = append(e.cuts, Cut{start, end, with})
}

func (e *editor) sentence(s *Sentence, afterCut bool) {
	var last *Clause // the last clause that stays
	for k := range s.Clauses {
		c := &s.Clauses[k]
		if c.Gone {
			continue
		}
		from, joint := s.Start, ""
		if last != nil {
			from, joint = last.End, e.Text.Text[s.Clauses[k-1].End:c.Start]
		}
		// Keeping "because" or "but" would link two unrelated clauses.
		if last != nil && (!c.Follows() || orphan(s.Clauses, k)) && !s.Language.Unspaced {
			joint = "; "
		}
		switch {
		case orphan(s.Clauses, k):
			lender := e.lender(s.Clauses[:k], c)
			e.cut(from, c.Start, joint+e.spelled(lender)+" ")
		case k > 0 && s.Clauses[k-1].Gone && last != nil:
			e.cut(from, c.Start, joint)
		case k > 0 && last == nil:
			e.open(s, &c.Words[0])
		case k == 0 && len(c.Words) > 2 && c.Words[0].Is(lang.And) && !c.Words[0].Is(lang.Preposition) && (afterCut || len(s.Clauses) > 1 && s.Clauses[1].Gone):
			e.open(s, &c.Words[1]) // drop "As a result," or "While", which refer to removed text
		}
		e.names(s, c)
		last = c
	}
	if end := s.Clauses[len(s.Clauses)-1]; end.Gone {
		ending, with := s.Language.Closing(e.Text.Text[last.Start:last.End])
		stop := end.End
		if s.Question && !last.Follows() && last.Topic() != Reader { // the removed clause was the question, so drop the question mark
			stop, with = s.End, with+map[bool]string{true: "。", false: "."}[s.Language.Unspaced]
		}
		e.cut(last.End-len(ending), stop, with)
	}
}

// open removes everything before word w in the sentence, and capitalizes w if needed.
func (e *editor) open(s *Sentence, w *Word) {
	opening, _ := utf8.DecodeRuneInString(e.Text.Text[s.Start:])
	if r, size := utf8.DecodeRuneInString(e.Text.Text[w.Start:]); unicode.IsLower(r) && !unicode.IsLower(opening) && !w.Name {
		e.cut(s.Start, w.Start+size, e.Text.Text[len(strings.TrimRight(e.Text.Text[:w.Start], "¿¡")):w.Start]+string(unicode.ToUpper(r)))
	} else {
		e.cut(s.Start, w.Start, "")
	}
}

// spelled returns the text to write for a grammatical subject. A pronoun becomes the name if the earlier name
// may have been removed, because the pronoun would then seem to refer to someone else.
func (e *editor) spelled(w *Word) string {
	switch name := w.named(); {
	case w.Who == Subject:
		return Removed
	case w.Who == Other && (w.Name || e.changed && (e.named == nil || e.named.Text != name.Text)):
		e.named = name
		return e.Text.Text[name.Start:name.End]
	}
	return e.Text.Text[w.Start:w.End]
}

// names removes the subject's name from a clause that stays.
func (e *editor) names(s *Sentence, c *Clause) {
	for k := range c.Words {
		w, end := &c.Words[k], c.Words[k].End
		if k+1 < len(c.Words) && c.Words[k+1].Is(lang.Honorific) && w.Name {
			end = c.Words[k+1].End
		}
		switch {
		case len(e.cuts) > 0 && w.End < e.cuts[len(e.cuts)-1].End: // the word was already removed as part of an aside
		case w.Who == Other && w == c.topic && isSubject(w), w.Who == Subject && !w.Name && isSubject(w):
			if with := e.spelled(w); with != e.Text.Text[w.Start:w.End] {
				e.cut(w.Start, w.End, with)
			}
		case w.Who != Subject || !w.Name:
		case w.Listener:
			e.cut(w.Start, end, s.Language.Someone)
		case !w.Vocative:
			e.cut(w.Start, e.pastAside(c, k), Removed)
		case k > 0:
			e.cut(c.Words[k-1].End, end, "")
		case end < c.last().End:
			e.open(s, &c.Words[slices.IndexFunc(c.Words, func(w Word) bool { return w.Start >= end })])
		default:
			e.cut(w.Start, end, Removed)
		}
	}
}

// pastAside returns where the name at word k ends. It includes a following aside that names nobody else, as
// in "Ilsa (34, a nurse)" or "Ilsa, who keeps bees,".
func (t *Text) pastAside(c *Clause, k int) int {
	const longest = 20
	end, closing := c.Words[k].End, ")"
	if strings.HasPrefix(t.Text[end:], ", ") && k+1 < len(c.Words) && c.Words[k+1].Is(lang.Which|article) {
		closing = ","
	} else if !strings.HasPrefix(t.Text[end:], " (") {
		return end
	}
	for j := k + 1; j < min(len(c.Words), k+longest) && !c.Words[j].Name; j++ {
		if strings.HasPrefix(t.Text[c.Words[j].End:c.End], closing) {
			return c.Words[j].End + 1
		}
	}
	return end
}
