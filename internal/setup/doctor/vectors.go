package doctor

import (
	"context"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/record"
	"unrecall/internal/rewrite"
)

// compared is how many stored vectors are compared with the embedder's. One match is enough,
// because the app may have left some vectors out of date.
const compared = 3

// vectors checks that the configured embedder gives the vectors that the collection has stored.
// Redacting a record needs this, to compute its new vector.
func (e *exam) vectors(ctx context.Context, c *config.Collection, sample []adapters.Record) {
	if c.Layer == config.Cache || c.WholeConversation {
		return // no need to check: these records are deleted, so they never need a new vector
	}
	var keys []string
	for i := range sample[:min(len(sample), 20)] {
		keys = append(keys, sample[i].Key)
	}
	records, err := e.store.Read(ctx, c.Name, keys)
	if err != nil {
		e.fail(c.Name, err)
		return
	}
	sources := map[string]*adapters.Record{}
	for _, source := range c.Sources {
		var sourceKeys []string
		for i := range records {
			sourceKeys = append(sourceKeys, record.SourceKeys(&records[i], source)...)
		}
		if len(sourceKeys) == 0 {
			continue
		}
		found, _, _ := e.sources(ctx, source, sourceKeys) // on an error, fewer vectors are compared
		for key, r := range found {
			sources[source.Tag+key] = r
		}
	}
	var stored []rewrite.Embedding
	for i := range records {
		var source *adapters.Record
		if links := record.Sources(&records[i], c); len(links) == 1 {
			source = sources[links[0]]
		}
		embeddings, err := rewrite.Embeddings(&records[i], source, c)
		if err != nil {
			check := Failed(e.destination.Name, err)
			e.add(Warning, c.Name, "a record can be deleted but not redacted: "+check.Text, check.Fix)
			return
		}
		stored = append(stored, slices.DeleteFunc(embeddings, func(s rewrite.Embedding) bool { return s.Text == "" })...)
	}
	switch {
	case len(stored) == 0:
	case e.cfg.Embedder == nil:
		e.add(Warning, c.Name, "has vectors and there is no embedder, so a record can be deleted but not redacted",
			"add `embedder: {url, model}`, with the model that the app uses")
	case e.embedder != nil:
		e.compare(ctx, c, stored[:min(len(stored), compared)])
	}
}

func (e *exam) compare(ctx context.Context, c *config.Collection, stored []rewrite.Embedding) {
	var texts []string
	for _, s := range stored {
		texts = append(texts, s.Text)
	}
	made, err := e.embedder.Embed(ctx, texts)
	if err != nil {
		e.fail(c.Name, err)
		return
	}
	for i, s := range stored {
		if embed.Same(embed.Padded(made[i], s.Vector.Values), s.Vector.Values) {
			e.add(OK, c.Name, "the embedder gives the stored vector for its text", "")
			return
		}
	}
	e.add(Blocks, c.Name, "the embedder does not give the stored vectors for their texts",
		"set embedder.model to the app's model, and `vector.of` to the field that the app embeds; if it embeds more than that, add `template` or `one_line`")
}
