package cases

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/receipt"
	"unrecall/internal/record"
	"unrecall/internal/rewrite"
	"unrecall/internal/text/match"
)

// maxWording is the size limit of a reviewer's own text, in bytes.
const maxWording = 16 << 10

// Reword sends a decision on one item, in which the reviewer replaces a field's text with their
// own. If field is empty, the most likely field is used. The text is saved in the casefile, and is
// never sent to Temporal.
func (s *Service) Reword(ctx context.Context, id string, ticket casefile.Ticket, field, text string) (erasure.Outcome, error) {
	text = strings.TrimSpace(text)
	switch review := ticket.Review; {
	case !review.Decision.Rewrites():
		return erasure.Outcome{}, invalidf("your own wording goes with redact or anonymize alone")
	case len(review.Items) != 1:
		return erasure.Outcome{}, invalidf("your own wording is for one item at a time")
	case text == "":
		return erasure.Outcome{}, invalidf("the wording is empty; to leave nothing, choose delete")
	case len(text) > maxWording:
		return erasure.Outcome{}, invalidf("the wording is over %d bytes; shorten it", maxWording)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return erasure.Outcome{}, invalidf("the wording is not text; write it as UTF-8, with no NUL")
	}
	v, err := s.view(ctx, id)
	if err != nil {
		return erasure.Outcome{}, err
	}
	if receipt.Names(v.matcher, text) {
		return erasure.Outcome{}, invalidf("the wording still names the subject, or may: take out %s", v.mention(text))
	}
	items, err := v.load(ctx, []int{erasure.ItemNumber(ticket.Review.Items[0])})
	if err != nil {
		return erasure.Outcome{}, err
	}
	ticket.Wording = &rewrite.Wording{New: text}
	// If the item does not wait for review, send the review anyway: the workflow explains the
	// refusal.
	if len(items) == 1 && items[0].State == plan.Waiting {
		if err := v.fit(ctx, items[0], field, ticket.Wording); err != nil {
			return erasure.Outcome{}, err
		}
	}
	return s.review(ctx, v, ticket)
}

// mention returns, in quotes, the words of a reviewer's text that name the subject. The result is
// personal data, and is only shown to that reviewer.
func (v *view) mention(text string) string {
	if spans := v.matcher.Find(text); len(spans) > 0 {
		text = text[spans[0].Start:spans[0].End]
	}
	return `"` + text + `"`
}

// rewordable returns the texts of an item that a reviewer can reword, each with what redaction
// would leave. If any text has a match, only such texts are returned. The text that a vector embeds
// comes first, then the least nested, then the longest.
func (v *view) rewordable(it filed, redact Effect) (all []Change) {
	c, r := v.collection(it.Item), &it.body.Record
	written := slices.DeleteFunc(v.item(it.Item, it.body).Fields, func(f Field) bool { return !f.Written })
	if it.Empty || it.Facts.IsSubject || redact.Retained {
		return nil
	}
	if slices.ContainsFunc(written, func(f Field) bool { return len(f.Spans) > 0 }) {
		written = slices.DeleteFunc(written, func(f Field) bool { return len(f.Spans) == 0 })
	}
	embedded := record.Main(r, c, nil)
	depth := func(f Field) int {
		if f.Text == embedded {
			return -1
		}
		return strings.Count(f.Name, ".")
	}
	slices.SortStableFunc(written, func(a, b Field) int { return cmp.Or(depth(a)-depth(b), len(b.Text)-len(a.Text)) })
	for _, f := range written {
		change := Change{Field: f.Name, Before: f.Text}
		if at := slices.IndexFunc(redact.Changes, func(c Change) bool { return c.Field == f.Name && c.Before == f.Text }); at >= 0 {
			change = redact.Changes[at]
		} else if len(f.Spans) == 0 && !redact.Deleted {
			change.After = f.Text
		}
		all = append(all, change)
	}
	return all
}

// fit sets wording.Old to the text that the reviewer's wording replaces. It tries the rewrite, and
// fails if the wording would not end up in the record.
func (v *view) fit(ctx context.Context, it filed, field string, wording *rewrite.Wording) error {
	scenes, err := v.scenes(ctx, []filed{it})
	if err != nil {
		return err
	}
	texts := v.rewordable(it, v.effect(scenes[0], erasure.Redact))
	if len(texts) == 0 {
		return invalidf("the record has no text that a wording can replace; decide without one")
	}
	at := slices.IndexFunc(texts, func(c Change) bool { return field == "" || c.Field == field })
	if at < 0 {
		return invalidf("the wording cannot go into that field; it can go into %q", texts[0].Field)
	}
	wording.Old = texts[at].Before
	c, decided := v.collection(it.Item), *it.Item
	decided.Action = plan.Redact
	result, err := rewrite.For(v.wanted, c, &decided, scenes[0].related, wording).Apply(&it.body.Record)
	switch {
	case err != nil:
		return invalidf("it cannot be rewritten: %w", err)
	case result.Empty || !has(&result.After, c, wording.New):
		return invalidf("the wording cannot be written into %q: write a whole sentence that repeats nothing of the subject's, or decide without one", texts[at].Field)
	}
	return nil
}

// has reports whether a record contains a text as a whole value. record.Texts decodes escapes such
// as &amp;, so the decoded forms of the text are compared too.
func has(r *adapters.Record, c *config.Collection, text string) bool {
	spellings := append(match.Texts([]byte(text)), text)
	return slices.ContainsFunc(record.Texts(r, c), func(t string) bool { return slices.Contains(spellings, t) }) ||
		slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return string(f.Value) == text })
}
