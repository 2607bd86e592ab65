// Package embedded finds out what text an app embeds, by trying candidates against the vectors that it stored.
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
	// probes is how many records are tried, since one may have a stale vector.
	probes = 2
	// related is the cosine below which a field is no part of what was embedded, or the model is another.
	related = 0.3
	// noise is how much closer a candidate must be to displace a simpler one.
	noise = 1e-5
)

// Sample is a record, with its source's fields if it has none of its own, and the vector in question.
type Sample struct {
	Record *adapters.Record
	Vector []float32
}

// Find returns what the samples' vectors embed. It reports false if no candidate gives a stored vector.
func Find(ctx context.Context, embedder *embed.Client, samples []Sample) (config.Vector, bool, error) {
	// What is added to a text shows most in a short one.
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

// search tries ever longer texts: a field alone, then with its metadata or a prefix, then joined to one and two others.
func (t *trial) search(ctx context.Context, samples []Sample) error {
	r := t.probe.Record
	var alone []config.Vector
	for _, f := range textFields(r) {
		alone = append(alone, config.Vector{Of: f.path})
	}
	if err := t.try(ctx, alone); err != nil || t.exact || t.closeness < related {
		return err
	}
	// A file's name or a title may be closer to the whole than the chief text is.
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

// try embeds the candidates, each also on one line, and keeps the first of the closest.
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

// tryOnLines settles OneLine on a record that has line breaks, if the probe had none.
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
