package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/call"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/rewrite"
	"unrecall/internal/stores"
)

const (
	// recallSample is how many erased vectors are used as queries, and recallDepth how many answers each asks for.
	recallSample = 20
	recallDepth  = 10
	// probeSample is how many other records are used to test the embedder, if the first record's vector does not match.
	probeSample = 10
)

func (o *open) embed(ctx context.Context, embeddings []rewrite.Embedding) ([]adapters.Vector, error) {
	if len(embeddings) == 0 {
		return nil, nil
	}
	texts := make([]string, len(embeddings))
	for i, e := range embeddings {
		texts[i] = e.Text
	}
	values, err := o.Embedder.Embed(ctx, texts)
	if o.rejected(ctx, texts, err) {
		cause, _, _ := strings.Cut(err.Error(), ";")
		return nil, Refusal{errors.New(cause + " for its new text, which may be too long; give your own wording, or choose delete")}
	}
	if err != nil {
		return nil, err
	}
	vectors := make([]adapters.Vector, len(embeddings))
	for i, e := range embeddings {
		vectors[i] = adapters.Vector{Name: e.Vector.Name, Values: embed.Padded(values[i], e.Vector.Values)}
	}
	return vectors, nil
}

// rejected reports whether the embedder rejects these particular texts, so that a retry is useless. The HTTP status
// does not show that: llama.cpp answers 500 to a long text. So the embedder must accept a short text, and then fail on
// these again.
func (o *open) rejected(ctx context.Context, texts []string, err error) bool {
	if !errors.Is(err, call.ErrRejected) {
		return false
	}
	if _, err := o.Embedder.Embed(ctx, []string{"A short text."}); err != nil {
		return false
	}
	_, err = o.Embedder.Embed(ctx, texts)
	return errors.Is(err, call.ErrRejected)
}

// compare embeds a record's texts, and reports how many vectors it has and whether they all agree.
func (o *open) compare(ctx context.Context, c *config.Collection, r, source *adapters.Record) (n int, same bool, err error) {
	embeddings, err := rewrite.Embeddings(r, source, c)
	if err != nil {
		return 0, false, nil // such a record says nothing about the embedder
	}
	embeddings = slices.DeleteFunc(embeddings, func(e rewrite.Embedding) bool { return e.Text == "" })
	vectors, err := o.embed(ctx, embeddings)
	if errors.As(err, &Refusal{}) {
		return 0, false, nil
	}
	if err != nil {
		return 0, false, err
	}
	return len(vectors), slices.EqualFunc(embeddings, vectors, func(e rewrite.Embedding, v adapters.Vector) bool {
		return embed.Same(e.Vector.Values, v.Values)
	}), nil
}

// probe checks, before a collection's first rewrite, that our embedder reproduces the stored vector of an unchanged
// record. With a different model, the app's searches would not find the rewritten records.
func (o *open) probe(ctx context.Context, c *config.Collection, unchanged *adapters.Record) error {
	if _, ok := o.probed.Load(c); ok {
		return nil
	}
	compared := 0
	matches := func(r *adapters.Record) (bool, error) {
		source, err := o.sourceOf(ctx, c, r)
		if err != nil {
			return false, err
		}
		n, same, err := o.compare(ctx, c, r, source)
		if compared += n; n > 0 && same {
			o.probed.Store(c, true)
		}
		return n > 0 && same, err
	}
	if ok, err := matches(unchanged); ok || err != nil {
		return err
	}
	// That one record's vector may be out of date, so try a few others.
	sample, err := stores.Sample(ctx, o.Stores.Get(c.Destination), c.Name, probeSample)
	if err != nil {
		return err
	}
	var keys []string
	for _, r := range sample {
		keys = append(keys, r.Key)
	}
	records, err := o.readKeys(ctx, c, keys)
	if err != nil {
		return err
	}
	for _, r := range records {
		if ok, err := matches(r); ok || err != nil {
			return err
		}
	}
	if compared == 0 {
		return nil
	}
	return Refusal{errors.New("the embedder does not give the vectors stored in " + c.Ref() + "; either embedder.model is not the app's, " +
		"or the app embeds more than the field, which `vector.template` and `vector.one_line` can say")}
}

// sourceOf returns the source whose text a record's vector embeds, where that can be read by key.
func (o *open) sourceOf(ctx context.Context, c *config.Collection, r *adapters.Record) (*adapters.Record, error) {
	if !record.EmbedsSource(r, c) {
		return nil, nil
	}
	_, source, err := o.onlySource(ctx, c, r)
	return source, err
}

// onlySource returns the record from which r was derived, if r names exactly one source and that can be read by key.
func (o *open) onlySource(ctx context.Context, c *config.Collection, r *adapters.Record) (*config.Collection, *adapters.Record, error) {
	if len(record.Sources(r, c)) != 1 {
		return nil, nil, nil
	}
	for _, source := range c.Sources {
		if keys := record.SourceKeys(r, source); len(keys) == 1 && len(source.Key) == 0 {
			if records, err := o.readKeys(ctx, source.Of, keys); err != nil || records[keys[0]] != nil {
				return source.Of, records[keys[0]], err
			}
		}
	}
	return nil, nil, nil
}

// erasedVector is a vector that verification will query with.
type erasedVector struct {
	Collection string          `json:"collection"`
	Key        []byte          `json:"key"`
	Vector     adapters.Vector `json:"vector"`
}

// sampleVectors keeps the vectors of the first records that are about to be deleted.
func (o *open) sampleVectors(ctx context.Context, c *config.Collection, records map[string]*adapters.Record, doomed map[string]*plan.Item) error {
	var more []erasedVector
	for key := range doomed {
		if r := records[key]; len(more) < recallSample && len(r.Vectors) > 0 && len(r.Vectors[0].Values) > 0 {
			more = append(more, erasedVector{c.Name, []byte(key), r.Vectors[0]})
		}
	}
	if _, ok := o.Stores.Get(c.Destination).(adapters.Nearest); !ok || len(more) == 0 {
		return nil
	}
	var sample []erasedVector
	if err := o.file.Note(ctx, casefile.NoteVectors+c.Destination, &sample); err != nil || len(sample) >= recallSample {
		return err
	}
	for _, v := range more {
		if len(sample) < recallSample && !slices.ContainsFunc(sample, func(w erasedVector) bool { return slices.Equal(v.Key, w.Key) }) {
			sample = append(sample, v)
		}
	}
	return o.file.SetNote(ctx, casefile.NoteVectors+c.Destination, sample)
}

// recall searches the destination with the sampled erased vectors. It returns the number of searches, and the records
// they found.
func (o *open) recall(ctx context.Context, destination string) (queries int, returned []keyring.Digest, err error) {
	store, ok := o.Stores.Get(destination).(adapters.Nearest)
	if !ok {
		return 0, nil, nil
	}
	var sample []erasedVector
	if err := o.file.Note(ctx, casefile.NoteVectors+destination, &sample); err != nil {
		return 0, nil, err
	}
	for _, v := range sample {
		c, err := o.collection(destination, v.Collection)
		if err != nil {
			return 0, nil, err
		}
		keys, err := store.Nearest(ctx, c.Name, string(v.Key), v.Vector, recallDepth)
		if adapters.HasCode(err, adapters.Unsupported) {
			continue // the store cannot search these vectors
		}
		if queries++; err != nil {
			return 0, nil, err
		}
		for _, key := range keys {
			returned = append(returned, record.Ref(o.file.Digests, c, key))
		}
	}
	return queries, returned, nil
}
