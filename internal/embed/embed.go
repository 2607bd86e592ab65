// Package embed makes vectors from text through an OpenAI-compatible embeddings endpoint, and finds the
// records with the nearest vectors. It depends only on packages adapters and call.
package embed

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/url"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/call"
)

const (
	batch     = 32       // texts in a request: the smallest default limit among the usual servers
	maxAnswer = 16 << 20 // bytes: a batch of 16,000-dimension vectors fits
	sameAbove = 0.999
)

// Client calls one model. It is safe for concurrent use.
type Client struct {
	url, model string
	dimensions int
	caller     *call.Caller
}

// New returns a client that posts to <base>/embeddings. Dimensions is zero for the model's own length.
func New(base, model, token string, dimensions int) *Client {
	// An invalid URL stays empty, and each call reports it.
	endpoint, _ := url.JoinPath(base, "embeddings")
	return &Client{url: endpoint, model: model, dimensions: dimensions,
		caller: call.New("the embedder", adapters.Options{Token: token}, maxAnswer)}
}

// Embed returns a vector for each text, in order. Its errors are faults, which quote no text.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for some := range slices.Chunk(texts, batch) {
		got, err := c.request(ctx, some)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, got...)
	}
	for _, v := range vectors {
		if c.dimensions != 0 && len(v) != c.dimensions {
			return nil, adapters.Faultf(adapters.Failed, nil,
				"the embedder gave %d dimensions and not %d; check embedder.model and embedder.dimensions", len(v), c.dimensions)
		}
		if len(v) != len(vectors[0]) {
			return nil, malformed(nil, "vectors of differing lengths")
		}
	}
	return vectors, nil
}

func (c *Client) request(ctx context.Context, texts []string) ([][]float32, error) {
	answer, err := c.caller.Post(ctx, c.url, nil, struct {
		Model      string   `json:"model"`
		Input      []string `json:"input"`
		Dimensions int      `json:"dimensions,omitempty"`
	}{c.model, texts, c.dimensions})
	if err != nil {
		return nil, err
	}
	var body struct {
		Data []struct {
			Index     *int      `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if err := json.Unmarshal(answer.Body, &body); err != nil || answer.Status != http.StatusOK {
		return nil, malformed(err, "something other than embeddings")
	}
	if len(body.Data) != len(texts) {
		return nil, malformed(nil, "the wrong number of vectors")
	}
	vectors := make([][]float32, len(texts))
	for at, item := range body.Data {
		if item.Index != nil {
			at = *item.Index
		}
		if at < 0 || at >= len(vectors) || vectors[at] != nil {
			return nil, malformed(nil, "indexes that do not fit the texts")
		}
		if len(item.Embedding) == 0 {
			return nil, malformed(nil, "an empty vector")
		}
		vectors[at] = item.Embedding
	}
	return vectors, nil
}

func malformed(cause error, what string) error {
	return adapters.Faultf(adapters.Failed, cause,
		"the embedder answered with %s; check that embedder.url is an OpenAI-compatible API, which often ends in /v1", what)
}

// Padded adds zeros to a new vector if the stored vector ends in zeros, as when an app pads vectors to fit a
// wider column.
func Padded(made, stored []float32) []float32 {
	if len(stored) <= len(made) || slices.ContainsFunc(stored[len(made):], func(v float32) bool { return v != 0 }) {
		return made
	}
	return slices.Concat(made, stored[len(made):])
}

// Same reports whether two vectors come from the same model and text. It compares directions,
// since a store may normalize a vector or keep it at half precision.
func Same(a, b []float32) bool { return Cosine(a, b) >= sameAbove }

// Cosine returns the cosine similarity of two vectors, or 0 if their dimensions differ.
func Cosine(a, b []float32) float64 {
	if len(a) != len(b) || len(a) == 0 {
		return 0
	}
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	switch {
	case aa == 0 && bb == 0:
		return 1
	case aa == 0 || bb == 0:
		return 0
	}
	return ab / math.Sqrt(aa*bb)
}
