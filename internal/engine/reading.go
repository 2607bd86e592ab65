package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/reader"
	"unrecall/internal/receipt"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
)

const (
	noteReader = "reader"
	// noteAnswer, followed by a passage's keyed digest, holds the language model's answer for that passage.
	noteAnswer = "reader/"
)

// readerUse records how a case has used the reader, the language model that finds indirect mentions of the subject.
type readerUse struct {
	// Since is the first pass that used the language model. Through is the last item that was considered for it.
	Since   int `json:"since"`
	Through int `json:"through"`
	// Calls and Tokens count what was sent. A dry run sends nothing, and counts the tokens that it would.
	Calls  int `json:"calls"`
	Tokens int `json:"tokens"`
}

func readerUseOf(ctx context.Context, c *casefile.Case) (use readerUse, err error) {
	err = c.Note(ctx, noteReader, &use)
	return use, err
}

// note is the receipt's sentence about the language model, if any text went to it.
func (use readerUse) note() []string {
	if use.Calls == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Text from the records was sent to the configured reader, a language model, in %s (about %d tokens). "+
		"Whoever runs that model may have kept it.", receipt.Count(use.Calls, "call"), use.Tokens)}
}

// answers caches the language model's answers in the casefile, and counts its calls.
type answers struct {
	file *casefile.Case
	mu   sync.Mutex
}

func (a *answers) name(passage string) string {
	return fmt.Sprintf("%s%x", noteAnswer, a.file.Digests.Digest("reader", passage))
}

func (a *answers) Recall(ctx context.Context, passage string) (answer *reader.Answer, err error) {
	err = a.file.Note(ctx, a.name(passage), &answer)
	return answer, err
}

func (a *answers) Keep(ctx context.Context, passage string, answer reader.Answer) error {
	return a.file.SetNote(ctx, a.name(passage), answer)
}

func (a *answers) Sending(ctx context.Context, tokens int) error {
	return a.change(ctx, func(use *readerUse) { use.Calls, use.Tokens = use.Calls+1, use.Tokens+tokens })
}

func (a *answers) change(ctx context.Context, change func(*readerUse)) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	use, err := readerUseOf(ctx, a.file)
	if err != nil {
		return err
	}
	change(&use)
	return a.file.SetNote(ctx, noteReader, use)
}

// echoResult is a record, the echoes that the built-in rules found in it, and its text as it is sent to the language model.
type echoResult struct {
	collection *config.Collection
	record     *adapters.Record
	echoes     []echo.Echo
	reader.Text
}

// consult asks the language model, if one is configured, which clauses repeat what the subject said (echoes). Its
// answers are added to the rules' echoes, and replace their guesses at nicknames. An answer that cannot be trusted
// sends the record to review. A dry run only counts the tokens.
func (o *open) consult(ctx context.Context, reading *reader.Reading, all []*echoResult) error {
	if reading == nil {
		return nil
	}
	texts := make([]*reader.Text, len(all))
	for i, h := range all {
		texts[i] = &h.Text
	}
	if o.request.DryRun {
		return (&answers{file: o.file}).change(ctx, func(use *readerUse) { use.Tokens += reading.Tokens(texts) })
	}
	if err := reading.Read(ctx, texts); err != nil {
		return troubleIn("reader", err)
	}
	for _, h := range all {
		if h.Misread {
			h.echoes = append(h.echoes, echo.Echo{Misread: true})
		} else {
			h.echoes = slices.DeleteFunc(h.echoes, func(e echo.Echo) bool { return !e.Nickname })
		}
		h.echoes = append(h.echoes, h.Echoes...)
	}
	return nil
}

// reading returns a session in which the language model looks for mentions of the subject, or nil if no model is configured.
func (o *open) reading() *reader.Reading {
	if o.Reader == nil {
		return nil
	}
	return o.Reader.OfPerson(&answers{file: o.file}, append([]string{o.Party.Name}, o.Party.Aliases...)...)
}

// topicEchoes returns, for each record, the clauses about a topic. It matches the topic's words, and the language
// model, if any, adds paraphrases.
func (o *open) topicEchoes(ctx context.Context, topic string, records []echo.Record) ([][]echo.Echo, error) {
	all, found := make([]*echoResult, len(records)), make([][]echo.Echo, len(records))
	for i, r := range records {
		all[i], found[i] = &echoResult{}, echo.Topic(o.Matcher, topic, r)
		if o.Reader != nil {
			all[i].Text = reader.Text{Lines: echo.OwnLines(o.Matcher, r), Starts: true, Ask: true}
		}
	}
	if o.Reader == nil {
		return found, nil
	}
	err := o.consult(ctx, o.Reader.OfTopic(&answers{file: o.file}, topic), all)
	for i, h := range all {
		found[i] = echo.Merge(append(found[i], h.echoes...))
	}
	return found, err
}

// mentionsDue reports whether there are items that the language model has yet to be asked about.
func (o *open) mentionsDue(ctx context.Context) (bool, error) {
	if o.Reader == nil {
		return false, nil
	}
	use, err := readerUseOf(ctx, o.file)
	return use.Through < o.file.LastItem, err
}

// mentions asks the language model about the records that mention the subject but are not theirs. It skips those
// already read in a conversation.
func (l *echoFinder) mentions(ctx context.Context, inConversation map[keyring.Digest]bool) error {
	use, err := readerUseOf(ctx, l.file)
	if l.Reader == nil || err != nil {
		return err
	}
	var batch []*echoResult
	flush := func() error {
		defer func() { batch = nil }()
		return l.settle(ctx, l.open.reading(), batch)
	}
	err = l.file.EachBody(ctx, casefile.Filter{Newest: true, After: use.Through}, func(it *plan.Item, body casefile.Body) error {
		c, f := l.Config.Collection(it.Destination, it.Collection), &it.Facts
		if use.Through = it.N; c == nil || c.Layer == config.Cache || inConversation[it.Ref] || it.Own() || !f.Certain && len(f.Forms) == 0 {
			return nil
		}
		if body.Excerpt != "" { // the casefile has only an excerpt, so read the record
			records, err := l.readKeys(ctx, c, []string{f.Key})
			if err != nil || records[f.Key] == nil {
				return err
			}
			body.Record = *records[f.Key]
		}
		body.Record.Key, body.Record.Vectors = f.Key, nil
		_, lines := echo.New(l.Matcher).Lines(find.Said(&body.Record, c, find.Turn{Owner: "writer"}))
		for i := range lines {
			lines[i].Near = lines[i].Near || slices.ContainsFunc(lines[i].Pieces, func(p echo.Piece) bool { return l.Matcher.Mentions([]byte(p.Shown)) })
		}
		if batch = append(batch, &echoResult{collection: c, record: &body.Record, Text: reader.Text{Lines: lines, Starts: true, Ask: true}}); len(batch) < turnBatch {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return (&answers{file: l.file}).change(ctx, func(stored *readerUse) {
		if stored.Through = max(use.Through, l.file.LastItem); stored.Since == 0 {
			stored.Since = l.in.Pass
		}
	})
}
