package embed

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"unrecall/adapters"
)

// Nearest returns, for each query, the keys of up to n closest records. like is an example record, which
// selects the table and the vector to search. A query with a different dimension finds nothing, and so does a
// store that cannot search.
func Nearest(ctx context.Context, store adapters.Nearest, collection string, like *adapters.Record, queries [][]float32, n int) ([][]string, error) {
	name, length := like.Vectors[0].Name, len(like.Vectors[0].Values)
	found := make([]ranking, len(queries))
	keys := make([][]string, len(queries))

	// A store with no vector index would read the whole collection for each query, so read it once for all
	// queries.
	if scanner, ok := store.(adapters.VectorScanner); ok {
		dot := func(a, b []float32) float64 { return float64(gonum.Implementation{}.Sdot(length, a, 1, b, 1)) }
		err := scanner.ScanVectors(ctx, collection, like.Key, name, func(key string, values []float32) error {
			if len(values) != length {
				return nil
			}
			norm := math.Sqrt(dot(values, values))
			for i, query := range queries {
				if len(query) == length {
					found[i].offer(key, dot(query, values)/norm, n) // the query's own norm would not change the order
				}
			}
			return nil
		})
		if !unsupported(err) {
			for i := range found {
				keys[i] = found[i].keys
			}
			return keys, err
		}
	}
	for i, query := range queries {
		if len(query) != length {
			continue
		}
		var err error
		if keys[i], err = store.Nearest(ctx, collection, like.Key, adapters.Vector{Name: name, Values: query}, n); unsupported(err) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

func unsupported(err error) bool {
	fault, ok := errors.AsType[*adapters.Fault](err)
	return ok && fault.Code == adapters.Unsupported
}

// ranking holds the keys with the highest scores so far, highest first.
type ranking struct {
	keys   []string
	scores []float64
}

// offer adds a key if its score is among the n highest. A vector of zeros has no score (NaN), and comes last.
func (r *ranking) offer(key string, score float64, n int) {
	at := len(r.scores)
	for at > 0 && cmp.Less(r.scores[at-1], score) {
		at--
	}
	if at < n {
		size := min(n, len(r.keys)+1)
		r.keys, r.scores = slices.Insert(r.keys, at, key)[:size], slices.Insert(r.scores, at, score)[:size]
	}
}
