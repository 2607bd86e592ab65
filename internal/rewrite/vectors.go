package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
)

// Embedding is a stored vector and the text that it was made from.
type Embedding struct {
	Vector adapters.Vector
	Text   string
	// OfSource is true if the text comes from the source record.
	OfSource bool
}

// Embeddings returns the text behind each of a record's vectors, except vectors that the store computes
// itself. If source is nil, vectors of the source's text are left out. It fails for a vector that the config
// does not describe.
func Embeddings(r, source *adapters.Record, c *config.Collection) ([]Embedding, error) {
	var all []Embedding
	for _, vector := range r.Vectors {
		if vector.Auto {
			continue
		}
		at := slices.IndexFunc(c.Vectors, func(v config.Vector) bool {
			return v.Name == vector.Name || v.Name == "" && len(r.Vectors) == 1
		})
		if at < 0 {
			return nil, errors.New("it has a vector, and the config does not say what that embeds; add `vector: {of: FIELD}` to " + c.Ref())
		}
		of := c.Vectors[at].Of
		text, own := record.Embedded(r, c.Vectors[at])
		switch {
		case own:
			all = append(all, Embedding{Vector: vector, Text: text})
		case len(c.Sources) == 0:
			return nil, fmt.Errorf("its vector embeds %s, a field that it does not have", of)
		case source != nil:
			if text, own = record.Embedded(source, c.Vectors[at]); !own {
				return nil, fmt.Errorf("its vector embeds %s, a field that neither it nor its source has", of)
			}
			all = append(all, Embedding{Vector: vector, Text: text, OfSource: true})
		}
	}
	return all, nil
}

// SameText reports whether a rewrite changed no text that a vector might embed, as when only an owner is
// removed.
func SameText(before, after *adapters.Record, c *config.Collection) bool {
	return slices.Equal(record.Texts(before, c), record.Texts(after, c)) && !slices.ContainsFunc(c.Vectors, changed(before, after))
}

// TemplateChanged reports whether the text of a vector with a template has changed, as when a reference is
// removed.
func TemplateChanged(before, after *adapters.Record, c *config.Collection) bool {
	return slices.ContainsFunc(c.Vectors, func(v config.Vector) bool { return v.Template != "" && changed(before, after)(v) })
}

func changed(before, after *adapters.Record) func(config.Vector) bool {
	return func(v config.Vector) bool {
		was, _ := record.Embedded(before, v)
		is, _ := record.Embedded(after, v)
		return was != is
	}
}
