package cases

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/receipt"
	"unrecall/internal/rewrite"
	"unrecall/internal/text/echo"
)

// Clause is a piece of a text between punctuation marks, with what redaction would leave of it.
type Clause struct {
	Change
	// Other is the alternative that a reviewer can choose. It is the whole clause if redaction
	// would cut the clause and it does not name the subject. Otherwise it is empty, which drops the
	// clause.
	Other string
	// Fixed is true if the reviewer has no choice: the clause names the subject and is removed
	// whole.
	Fixed bool
}

var (
	clauseEnd = regexp.MustCompile(`[.!?…;:,—]+["”’)]*\s+|[。！？，；]+\s*|\n\s*`)
	openEnd   = regexp.MustCompile(`[;:,—]+(\s*)$`)
)

// split cuts a text into clauses after each punctuation mark. It never cuts inside a mention of the
// subject, such as "J. Smith".
func (v *view) split(text string) (parts []string) {
	from, mentions := 0, v.spans(text, nil)
	for _, end := range clauseEnd.FindAllStringIndex(text, -1) {
		if !slices.ContainsFunc(mentions, func(m [2]int) bool { return m[0] < end[1] && end[1] < m[1] }) {
			parts, from = append(parts, text[from:end[1]]), end[1]
		}
	}
	if from < len(text) {
		parts = append(parts, text[from:])
	}
	return parts
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

func (c Change) cuts() bool { return !slices.Equal(wordsOf(c.Before), wordsOf(c.After)) }

// clauses splits a change into clauses. Going in order, it pairs each clause of the new text with
// the clause of the old text that shares the most words with it.
func (v *view) clauses(change Change) (all []Clause) {
	if len(change.Before) > maxWording {
		return nil
	}
	var sets [][]string
	for _, part := range v.split(change.Before) {
		all, sets = append(all, Clause{Change: Change{Before: part}}), append(sets, wordsOf(part))
	}
	next := 0
	for _, part := range v.split(change.After) {
		own, likest, best := wordsOf(part), min(next, len(all)-1), 0
		for i := next; i < len(all); i++ {
			if slices.Equal(own, sets[i]) {
				likest = i
				break
			}
			if shared := len(slices.DeleteFunc(slices.Clone(own), func(word string) bool { return !slices.Contains(sets[i], word) })); shared > best {
				likest, best = i, shared
			}
		}
		all[likest].After, next = all[likest].After+part, likest+1
	}
	for i := range all {
		c := &all[i]
		if c.After != "" { // keep the original spacing, so that it does not show as a change
			c.After = strings.TrimRightFunc(c.After, unicode.IsSpace) + c.Before[len(strings.TrimRightFunc(c.Before, unicode.IsSpace)):]
		}
		if (c.cuts() || c.After == "") && !receipt.Names(v.matcher, c.Before) {
			c.Other = c.Before
		}
		c.Fixed = c.After == c.Other
	}
	return all
}

// compose joins the clauses into a text, using Clause.Other for the indexes in flipped. Where a
// clause is dropped, it repairs the full stop before it and the capital letter after it.
func compose(clauses []Clause, flipped []int) string {
	text := ""
	for i, c := range clauses {
		part := c.After
		if slices.Contains(flipped, i) {
			part = c.Other
		} else if part != "" && !c.cuts() {
			part = c.Before
		}
		switch midSentence := i > 0 && openEnd.MatchString(clauses[i-1].Before); {
		case part == "" && !openEnd.MatchString(c.Before):
			text = openEnd.ReplaceAllString(text, ".$1")
		case part != "" && midSentence && !openEnd.MatchString(text):
			letters := []rune(part)
			part = string(unicode.ToUpper(letters[0])) + string(letters[1:])
		}
		text += part
	}
	return strings.TrimSpace(text)
}

// ReviewClauses sends a redact decision in which the reviewer kept or dropped single clauses.
// flipped maps an item id to the indexes in Member.Clauses where the reviewer chose Clause.Other.
// Nothing is sent unless all of those items can be rewritten that way.
func (s *Service) ReviewClauses(ctx context.Context, id string, ticket casefile.Ticket, flipped map[string][]int) (erasure.Outcome, error) {
	v, err := s.view(ctx, id)
	if err != nil {
		return erasure.Outcome{}, err
	}
	// Only waiting items are loaded. For any other item, the workflow explains why it is refused.
	items, err := v.load(ctx, erasure.ItemNumbers(slices.Collect(maps.Keys(flipped))), plan.Waiting)
	if err != nil {
		return erasure.Outcome{}, err
	}
	scenes, err := v.scenes(ctx, items)
	if err != nil {
		return erasure.Outcome{}, err
	}
	var tickets []casefile.Ticket
	for _, sc := range scenes {
		own, item := ticket, erasure.ItemID(sc.head.N)
		if !slices.Contains(ticket.Review.Items, item) {
			continue
		}
		own.Review.Items = []string{item}
		if err := v.choose(ctx, sc, flipped[item], &own); err != nil {
			return erasure.Outcome{}, invalidf("nothing was sent, since for %s %w", item, err)
		}
		tickets = append(tickets, own)
		ticket.Review.Items = slices.DeleteFunc(slices.Clone(ticket.Review.Items), func(other string) bool { return other == item })
	}
	if len(ticket.Review.Items) > 0 {
		tickets = append(tickets, ticket)
	}
	return s.review(ctx, v, tickets...)
}

// choose turns the reviewer's choice of clauses into a review decision: delete if no text is left, keep if nothing
// changes, and otherwise a redaction with the reviewer's wording.
func (v *view) choose(ctx context.Context, s scene, flipped []int, ticket *casefile.Ticket) error {
	redact := v.effect(s, erasure.Redact)
	texts := v.rewordable(s.head, redact)
	if len(texts) == 0 {
		return invalidf("there is no text to choose from")
	}
	clauses := v.clauses(texts[0])
	if slices.ContainsFunc(flipped, func(i int) bool { return i < 0 || i >= len(clauses) }) {
		return invalidf("there is no such clause; load the page again")
	}
	wording := &rewrite.Wording{New: compose(clauses, flipped)}
	switch {
	case wording.New == "" && len(slices.DeleteFunc(fields(&s.head.body.Record, v.collection(s.head.Item)), func(f Field) bool { return !f.Written })) == 1:
		ticket.Review.Decision = erasure.Delete
	case wording.New == strings.TrimSpace(texts[0].Before) && s.head.Class == erasure.Uncertain && len(texts) == 1 && len(redact.Changes) <= 1:
		ticket.Review.Decision = erasure.Keep
	default:
		for _, e := range s.head.Facts.Echoes {
			said := " " + strings.Join(wordsOf(e.Clause), " ") + " "
			if slices.ContainsFunc(flipped, func(i int) bool {
				kept := " " + strings.Join(wordsOf(clauses[i].Other), " ") + " "
				return strings.Contains(said, kept) || strings.Contains(kept, said)
			}) {
				wording.Keeps = append(wording.Keeps, echo.Clauses([]echo.Echo{e})...)
			}
		}
		ticket.Wording = wording
		return v.fit(ctx, s.head, texts[0].Field, wording)
	}
	return nil
}
