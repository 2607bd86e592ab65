// Package embedded finds out which text an app embeds, by embedding candidate texts and comparing
// them with the stored vectors. It calls the embedder, and must not read a store itself.
package embedded

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/record"
)

const (
	// probes is how many records are tried, because one record's vector may be out of date.
	probes = 2
	// related is the least cosine similarity that is worth following up. If no field reaches it,
	// the embedded text is not in the record, or the app uses another model.
	related = 0.3
	// noise is how much more similar a candidate must be to replace a simpler one.
	noise = 1e-5
)

// Sample is a record and its stored vector. For a record without text, pass its source's fields.
type Sample struct {
	Record *adapters.Record
	Vector []float32
}

// Find returns the `vector` setting that reproduces the samples' vectors, or false if none does.
func Find(ctx context.Context, embedder *embed.Client, samples []Sample) (config.Vector, bool, error) {
	// Try short records first, because a prefix or a title changes the vector of a short text the
	// most.
	samples = slices.DeleteFunc(slices.Clone(samples), func(s Sample) bool { return len(s.Vector) == 0 || len(textFields(s.Record)) == 0 })
	slices.SortStableFunc(samples, func(a, b Sample) int { return cmp.Compare(a.Record.Size(), b.Record.Size()) })
	for _, probe := range samples[:min(len(samples), probes)] {
		t := trial{embedder: embedder, probe: probe}
		err := t.search(ctx, samples)
		if err == nil && t.exact {
			err = t.tryOnLines(ctx, samples)
			return t.best, err == nil, err
		}
		if err != nil {
			return config.Vector{}, false, err
		}
	}
	return config.Vector{}, false, nil
}

// trial keeps the candidate that has come closest to one record's vector.
type trial struct {
	embedder  *embed.Client
	probe     Sample
	best      config.Vector
	closeness float64
	exact     bool
}

// search tries longer and longer texts: one field alone, then with metadata or a prefix, then
// joined to one or two other fields.
func (t *trial) search(ctx context.Context, samples []Sample) error {
	r := t.probe.Record
	var alone []config.Vector
	for _, f := range textFields(r) {
		alone = append(alone, config.Vector{Of: f.path})
	}
	if err := t.try(ctx, alone); err != nil || t.exact || t.closeness < related {
		return err
	}
	// Try both the longest text and the closest field. A title can be closer to the stored vector
	// than the main text is.
	chiefs := slices.Compact([]string{alone[0].Of, t.best.Of})
	for _, of := range chiefs {
		if err := t.try(ctx, slices.Concat(withMetadata(of, samples), withPrefix(of))); err != nil || t.exact {
			return err
		}
	}
	t.best, t.closeness = config.Vector{Of: alone[0].Of}, 0
	for range 2 {
		if err := t.try(ctx, joinedTo(t.best, r)); err != nil || t.exact {
			return err
		}
	}
	return t.try(ctx, rearranged(t.best))
}

// try embeds each candidate, with and without its line breaks, and keeps the closest. On a tie, the
// earlier candidate wins.
func (t *trial) try(ctx context.Context, candidates []config.Vector) error {
	var tried []config.Vector
	var texts []string
	for _, oneLine := range []bool{false, true} {
		for _, v := range candidates {
			v.OneLine = oneLine
			if text, _ := record.Embedded(t.probe.Record, v); text != "" && !slices.Contains(texts, text) {
				tried, texts = append(tried, v), append(texts, text)
			}
		}
	}
	made, err := t.embedder.Embed(ctx, texts)
	for i, vector := range made {
		vector = embed.Padded(vector, t.probe.Vector)
		if closeness := embed.Cosine(vector, t.probe.Vector); closeness > t.closeness+noise {
			t.best, t.closeness, t.exact = tried[i], closeness, embed.Same(vector, t.probe.Vector)
		}
	}
	return err
}

// tryOnLines finds out whether the app removes line breaks before embedding. If the record that was
// tried has none, it tries another record that has some.
func (t *trial) tryOnLines(ctx context.Context, samples []Sample) error {
	hasLines := func(s Sample) bool {
		text, _ := record.Embedded(s.Record, config.Vector{Of: t.best.Of, Template: t.best.Template})
		return strings.Contains(text, "\n")
	}
	at := slices.IndexFunc(samples, hasLines)
	if at < 0 || hasLines(t.probe) {
		return nil
	}
	lines := trial{embedder: t.embedder, probe: samples[at]}
	err := lines.try(ctx, []config.Vector{t.best})
	t.best.OneLine = lines.exact && lines.best.OneLine
	return err
}
