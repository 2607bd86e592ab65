package copies

import (
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/fingerprint"
)

// wordSample is how many owned records a scan checks for rare words. Owned records only serve to show which
// words are common, and a sample is enough for that.
const wordSample = 10_000

// Sieve finds, in one pass, which of several watches must visit a record. It is not safe for concurrent use.
type Sieve struct {
	// Found has the indexes of the watches that must visit the current record. Look is the argument for their
	// Visit.
	Found []int
	Look  fingerprint.Look

	collection *config.Collection
	screen     *fingerprint.Screen
	owned      int
}

// NewSieve returns the sieve for at least one watch on a collection.
func NewSieve(c *config.Collection, watches []*Watch) *Sieve {
	searches := make([]*fingerprint.Search, len(watches))
	for i, w := range watches {
		searches[i] = w.search
	}
	return &Sieve{collection: c, screen: fingerprint.NewScreen(searches)}
}

// Begin starts a new record. Next, call Read with the record, or Text with each of its texts.
func (v *Sieve) Begin(r *adapters.Record) {
	v.Found, v.Look = v.Found[:0], fingerprint.WithWords
	record.EachSelected(r, v.collection.Owner, func(string) {
		v.owned++
		v.Look = v.owned <= wordSample
	})
}

// Read decodes the current record and checks its texts.
func (v *Sieve) Read(r *adapters.Record) { eachText(r, v.collection, v.Text) }

// Text checks one decoded text of the current record.
func (v *Sieve) Text(text []byte) {
	v.screen.Text(text, v.Look, func(watch int) {
		if !slices.Contains(v.Found, watch) {
			v.Found = append(v.Found, watch)
		}
	})
}

// eachText visits the texts in a record, through every encoding. It may leave out a text that the record repeats.
func eachText(r *adapters.Record, c *config.Collection, visit func(text []byte)) {
	search := func(value []byte) { decode.Search(value, func(text []byte, _ bool) { visit(text) }) }
	for i := range r.Fields {
		f := &r.Fields[i]
		if f.Dynamic {
			search([]byte(f.Name))
		}
		switch {
		case f.Kind == adapters.Scalar || f.Typed:
		case f.Parts != nil:
			for part := range f.Parts {
				search(part)
			}
		case len(c.Owner) > 0 && c.Owner[0].Path == f.Name && c.Owner[0].Pattern == nil:
		default:
			search(record.Searched(r, f, c))
		}
	}
}
