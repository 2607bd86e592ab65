package engine

import (
	"context"
	"maps"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
	"unrecall/internal/reader"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/stores"
	"unrecall/internal/text/echo"
)

const (
	noteParaphrases = "paraphrases"
	// statementBatch is how many of the subject's sentences are looked up together. neighbours is how many nearest
	// records each one gets.
	statementBatch = 256
	neighbours     = 10
	// indexSample is how many records of a vector index are read to see whether it has records without an owner.
	indexSample = 1000
)

// paraphrasesDue reports whether the vector indexes must still be searched for what the subject said. That is done
// once, in the first pass.
func (o *open) paraphrasesDue(ctx context.Context, s Search) (bool, error) {
	if o.Embedder == nil || s.Pass > 1 || len(o.indexes(s)) == 0 {
		return false, nil
	}
	var done bool
	err := o.file.Note(ctx, noteParaphrases, &done)
	return !done, err
}

func (o *open) indexes(s Search) []*config.Collection {
	return slices.DeleteFunc(o.Config.Collections(), func(c *config.Collection) bool {
		_, searches := o.Stores.Get(c.Destination).(adapters.Nearest)
		return !searches || len(c.Vectors) == 0 || c.Layer == config.Cache || c.OwnerOnly ||
			slices.Contains(s.Skipped, c.Destination) || slices.ContainsFunc(c.Sources, func(source *config.Source) bool { return slices.Contains(s.Skipped, source.Of.Destination) })
	})
}

// index is a collection that can be searched by vector. Like is a sample record, which gives the tenant and the
// vector's name.
type index struct {
	*config.Collection
	like adapters.Record
}

// paraphrases searches the vector indexes for records that have no owner and repeat something that the subject said
// earlier. It adds them to the manifest.
func (l *echoFinder) paraphrases(ctx context.Context) error {
	if due, err := l.paraphrasesDue(ctx, l.in); !due || err != nil {
		return err
	}
	indexes, err := l.unownedIndexes(ctx)
	if err != nil {
		return err
	}
	meter, said := progress.Start(ctx, "looking up what the subject said", 0), map[string]float64{}
	lookUp := func() error {
		meter.Add(len(said))
		defer clear(said)
		return l.lookUp(ctx, indexes, said)
	}
	if len(indexes) > 0 {
		err = l.file.EachBody(ctx, casefile.Filter{Newest: true}, func(it *plan.Item, body casefile.Body) error {
			c := l.Config.Collection(it.Destination, it.Collection)
			if c == nil || !it.Own() || c.Layer == config.Cache || len(it.Facts.Sources) > 0 && !it.Facts.Original {
				return nil
			}
			at, _ := find.Written(&body.Record, c)
			for _, text := range echo.Statements(l.Matcher, find.Said(&body.Record, c, find.Turn{Own: true})) {
				if earlier, repeated := said[text]; !repeated || at < earlier {
					said[text] = at
				}
			}
			if len(said) < statementBatch {
				return nil
			}
			return lookUp()
		})
	}
	if err == nil && len(said) > 0 {
		err = lookUp()
	}
	if err != nil {
		return err
	}
	return l.file.SetNote(ctx, noteParaphrases, true)
}

// unownedIndexes returns the indexes in which a sample shows a record with no owner. Most apps have none, and then nothing is embedded.
func (l *echoFinder) unownedIndexes(ctx context.Context) (indexes []index, err error) {
	for _, c := range l.indexes(l.in) {
		sample, err := stores.Sample(ctx, l.Stores.Get(c.Destination), c.Name, indexSample)
		if err != nil {
			return nil, err
		}
		sample = slices.DeleteFunc(sample, func(r adapters.Record) bool { return len(record.Select(&r, c.Owner)) > 0 })
		for i := range sample[:min(len(sample), neighbours*neighbours)] {
			if _, origin, err := l.unowned(ctx, c, &sample[i]); err != nil {
				return nil, err
			} else if origin == nil {
				continue
			}
			whole, err := l.readKeys(ctx, c, []string{sample[i].Key})
			if err != nil {
				return nil, err
			}
			if r := whole[sample[i].Key]; r != nil && len(r.Vectors) > 0 {
				indexes = append(indexes, index{c, *r})
				break
			}
		}
	}
	return indexes, nil
}

// unowned follows a record's sources back to the original record, and returns it. It returns nil if any record on the
// way has an owner.
func (o *open) unowned(ctx context.Context, c *config.Collection, r *adapters.Record) (*config.Collection, *adapters.Record, error) {
	for range o.Config.Collections() {
		switch {
		case len(record.Select(r, c.Owner)) > 0:
			return nil, nil, nil
		case len(record.Sources(r, c)) == 0:
			return c, r, nil
		}
		var err error
		if c, r, err = o.onlySource(ctx, c, r); err != nil || r == nil {
			return nil, nil, err
		}
	}
	return nil, nil, nil
}

// lookUp searches the indexes for the subject's sentences. Each comes with the time when it was said, or 0 if that is unknown.
func (l *echoFinder) lookUp(ctx context.Context, indexes []index, said map[string]float64) error {
	texts := slices.Sorted(maps.Keys(said))
	vectors, err := l.vectors(ctx, texts)
	if err != nil {
		return err
	}
	var candidates []*echoResult
	for _, x := range indexes {
		nearest, err := embed.Nearest(ctx, l.Stores.Get(x.Destination).(adapters.Nearest), x.Name, &x.like, vectors, neighbours)
		if err != nil {
			return err
		}
		near := map[string][]string{} // the sentences that each record is near to
		for i, keys := range nearest {
			for _, key := range keys {
				near[key] = append(near[key], texts[i])
			}
		}
		records, err := l.readKeys(ctx, x.Collection, slices.Collect(maps.Keys(near)))
		if err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(records)) {
			found, err := l.candidate(ctx, x.Collection, records[key], near[key], said)
			if err != nil {
				return err
			} else if found != nil {
				candidates = append(candidates, found)
			}
		}
	}
	return l.settle(ctx, l.open.reading(), candidates)
}

// candidate returns a record that a vector search found, if it may repeat one of the statements. The distance is not
// used, since each model has its own scale. Either the words must match, or the language model must confirm the match.
func (l *echoFinder) candidate(ctx context.Context, c *config.Collection, r *adapters.Record, statements []string, said map[string]float64) (*echoResult, error) {
	c, r, err := l.unowned(ctx, c, r)
	// A record in a conversation is judged with that conversation, and not here.
	if r == nil || len(record.Select(r, c.Conversation)) > 0 {
		return nil, err
	}
	if at, known := find.Written(r, c); known {
		statements = slices.DeleteFunc(statements, func(s string) bool { return said[s] > at })
	}
	if len(statements) == 0 {
		return nil, nil
	}
	r.Vectors = nil
	text := find.Said(r, c, find.Turn{})
	found := &echoResult{collection: c, record: r, echoes: echo.Repeats(l.Matcher, statements, text), Text: reader.Text{Ask: true, Starts: true}}
	if l.Reader != nil {
		subjectLine := echo.Line{Subject: true}
		for _, s := range statements {
			subjectLine.Pieces = append(subjectLine.Pieces, echo.Piece{Shown: s, Verdict: echo.Empty})
		}
		found.Lines = append([]echo.Line{subjectLine}, echo.OwnLines(l.Matcher, text)...)
	}
	return found, nil
}

// vectors embeds texts. One that the embedder rejects gets an empty vector.
func (o *open) vectors(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := o.Embedder.Embed(ctx, texts)
	switch half := len(texts) / 2; {
	case !o.rejected(ctx, texts, err):
		return vectors, err
	case half == 0:
		return [][]float32{{}}, nil
	default:
		first, err := o.vectors(ctx, texts[:half])
		if err == nil {
			vectors, err = o.vectors(ctx, texts[half:])
		}
		return append(first, vectors...), err
	}
}
