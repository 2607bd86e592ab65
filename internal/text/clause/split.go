package clause

import (
	"slices"
	"strings"

	"unrecall/internal/text/lang"
)

const (
	verb    = lang.Auxiliary | lang.Verb
	pronoun = lang.I | lang.You | lang.She | lang.He | lang.They | lang.It
	article = lang.The | lang.A
	speech  = lang.Tells | lang.Asks
	// reach is how many words ahead a verb is looked for.
	reach = 5
)

// split divides a sentence into clauses. When unsure it does not divide, so the two parts are kept or removed
// together.
func (t *Text) split(s *Sentence, words []Word) (clauses []Clause) {
	c, first := Clause{Start: s.Start}, 0
	var depth int
	var quoted, stated bool // stated is true if the clause so far probably has a verb
	if len(words) > 0 {
		depth, quoted = nesting(t.Text[s.Start:words[0].Start], 0, false)
	}
	for k := 1; k < len(words); k++ {
		gap, before := t.gap(&words[k-1], &words[k]), &words[k-1]
		stated = stated || c.link != independent || before.Is(verb|speech) || k-first >= reach && !words[first].Is(lang.Preposition) ||
			k-first > 1 && isSubject(&words[k-2]) && !before.Name && !before.Is(lang.And|lang.Of|lang.Preposition) && t.gap(&words[k-2], before) == " "
		if depth, quoted = nesting(gap, depth, quoted); depth > 0 || quoted {
			continue
		}
		skip, how, ok := t.boundary(s.Language, words[first:k], words[k:], stated)
		if !ok {
			continue
		}
		c.Words, c.End = words[first:k], before.End+len(gap)-len(strings.TrimLeft(gap, `)]"*_%”»」』）+`))
		// In languages such as Japanese the conjunction comes at the end of the first clause, so leave it out of that clause.
		if s.Language.Unspaced && before.Is(lang.And) && k-first > 1 {
			c.Words, c.End = words[first:k-1], before.Start
		}
		clauses, first, stated = append(clauses, c), k+skip, false
		c, k = Clause{Start: len(strings.TrimRight(t.Text[:words[first].Start], "¿¡")), link: how}, first
	}
	c.Words, c.End = words[first:], s.Start+len(strings.TrimRight(t.Text[s.Start:s.End], ".!?…。！？"))
	if len(words) > 0 {
		c.End = max(c.End, words[len(words)-1].End)
	}
	return append(clauses, c)
}

// nesting updates the bracket depth and the quotation state. Text in brackets or quotes is never split.
func nesting(gap string, depth int, quoted bool) (int, bool) {
	for _, r := range gap {
		switch {
		case strings.ContainsRune("([«「『（", r):
			depth++
		case strings.ContainsRune(")]»」』）", r):
			depth = max(0, depth-1)
		case strings.ContainsRune(`"„“”`, r):
			quoted = !quoted
		}
	}
	return depth, quoted
}

// boundary reports whether a new clause begins between the clause so far and the rest of the sentence, and how many words join the two.
func (t *Text) boundary(l *lang.Language, before, rest []Word, stated bool) (skip int, how link, ok bool) {
	last, next := &before[len(before)-1], &rest[0]
	gap := t.gap(last, next)
	comma := strings.Contains(gap, ", ") || strings.ContainsAny(gap, "，、")
	dash := strings.Contains(gap, "—") || strings.Contains(gap, " – ") || strings.Contains(gap, "- ") || strings.Contains(gap, "--")
	if !comma && !dash && !strings.ContainsAny(gap, " ；") || strings.ContainsAny(gap, `([“„<`) || strings.HasSuffix(gap, `"`) {
		return 0, 0, false
	}
	if next.Is(lang.And) && len(rest) > 1 && strings.Trim(t.gap(next, &rest[1]), " ,¿¡") == "" {
		skip = 1
	}
	head := rest[skip:] // the next words, without leading adverbs
	for n := 0; n < 2 && len(head) > 1 && isSmallTalk(&head[0]); n++ {
		head = head[1:]
	}
	// Own is true if the next words have a grammatical subject: ", but rain is due".
	own := t.opens(l, head) || t.opens(l, rest[skip:]) || comma && skip > 0 && len(head) > 2 && !head[0].Is(lang.Stop|verb) && head[1].Is(lang.Auxiliary)
	switch greeting := !slices.ContainsFunc(before[:min(len(before), reach)], func(w Word) bool { return !w.Name && !w.Is(lang.Greeting|lang.Honorific|lang.You) }); {
	case strings.ContainsAny(gap, ";；"), dash && own, comma && strings.Contains(gap, "¿"):
		return skip, independent, true
	case comma && greeting && before[0].Is(lang.Greeting) && !next.Name && len(rest) > 1 && (next.Kind != 0 || t.gap(next, &rest[1]) != ", "):
		return skip, independent, true
	case l.Unspaced:
		return skip, independent, (own || last.Is(lang.And)) && comma && len(before) > 2 && !last.Is(lang.Topic|lang.Preposition|lang.Too)
	case t.reports(before, rest):
		return map[bool]int{true: 1}[!next.Name], independent, true
	case !stated, len(rest) == 1:
	case dash:
		return 0, dependent, !next.Name && strings.IndexAny(next.Text, "0123456789") != 0
	case before[0].Is(lang.Which) && skip == 0 && comma && own:
		return 0, dependent, true // the clause depends on the condition before it: "If it rains, we stay"
	case next.Is(lang.Which|lang.That) && (comma && (!own || l.CapitalizesNouns) || !next.Is(lang.A) && t.gap(next, &rest[1]) != ", " && (isSubject(&rest[1]) || !next.Is(lang.It|lang.The))):
		return 0, dependent, true
	case own && (comma || skip > 0):
		// Do not split between two names, as in "Tobin said Ilsa and Lene left" or a list of names. But do split if the first
		// name follows a preposition and the second has a verb, as in "I live in Lyon and Ilsa has asthma".
		governed := len(before) > 2 && before[len(before)-2].Is(lang.Preposition) && skip > 0 && len(head) > 1 && head[1].Is(verb) && !head[1].Is(lang.Participle)
		return skip, independent, !isParty(last) || !isParty(&head[0]) || governed || comma && (skip > 0 || !head[0].Name || len(head) > 1 && head[1].Is(verb))
	case head[0].Is(lang.Which) && skip > 0, head[0].Is(lang.Participle) && (comma || skip > 0) && !last.Is(lang.Participle) && len(head) > 1 && !head[1].Is(lang.And), comma && next.Is(lang.Preposition) && rest[1].Name:
		return skip, dependent, true
	case head[0].Is(verb) && len(head) > 1 && t.gap(&head[0], &head[1]) == " " && !last.Is(verb) && (skip > 0 || comma && head[0].Is(speech)):
		return skip, predicate, true
	}
	return 0, 0, false
}

// reports returns true if the clause so far only introduces a statement about another party, like "I heard
// that" or "User mentioned".
func (t *Text) reports(before, rest []Word) bool {
	if rest[0].Is(lang.That) {
		rest = rest[1:]
	}
	n := len(before)
	return (n == 2 || n == 3 && before[0].Is(lang.The)) && (isSubject(&before[n-2]) || before[n-2].Is(lang.User)) && before[n-1].Is(lang.Tells) &&
		len(rest) > 1 && rest[0].Who == Other && rest[1].Is(verb) && !t.possessive(rest, 0)
}

// isSmallTalk reports whether a word has neither meaning nor a grammatical role, like "well" or "really".
func isSmallTalk(w *Word) bool { return w.Kind&^(lang.Too|lang.Greeting|lang.Remark) == lang.Stop }

func isSubject(w *Word) bool { return w.Name || w.Is(pronoun) && !w.Is(lang.A) }

func isParty(w *Word) bool { return w.Name || w.Is(lang.I|lang.You|lang.She|lang.He) }

// opens reports whether these words start a clause that has a grammatical subject of its own.
func (t *Text) opens(l *lang.Language, words []Word) bool {
	if len(words) < 2 || strings.Trim(t.gap(&words[0], &words[1]), " '’") != "" {
		return false
	}
	w, next := &words[0], &words[1]
	switch {
	case w.Is(lang.Question) && !w.Is(lang.Which):
		return true
	case w.Name && !t.possessive(words, 0):
		return next.Is(lang.Topic) || !next.Name && (next.Is(verb|speech) || !next.Is(lang.And|lang.Preposition|lang.Which|article) && t.Text[next.Start] >= 'a' && (len(words) > 2 || !next.Is(lang.Stop)))
	case isSubject(w) && !w.Name && (!w.Is(lang.The) || next.Is(verb)):
		return !next.Is(lang.And) && (!next.Is(lang.Preposition) || w.Is(verb) || l.DropsSubject)
	}
	// Look for a short noun phrase followed by a verb: "the shop was shut", "Tobin's kayak sank".
	for k := 1; k < min(len(words), reach) && strings.Trim(t.gap(&words[k-1], &words[k]), " '’-") == ""; k++ {
		switch word := &words[k]; {
		case word.Is(lang.Topic), w.Is(lang.Topic) && !w.Is(lang.Stop):
			return true
		case !w.Name && !w.Is(article|lang.User), word.Is(lang.Of):
		case word.Is(lang.And | lang.Preposition | lang.Which | pronoun):
			return false
		case word.Is(verb) && (k > 1 || w.Is(lang.User)) && (word.Is(lang.Auxiliary) || k+1 < len(words) && !words[k+1].Is(lang.Preposition)):
			return true
		}
	}
	return false
}
