package embed_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"unrecall/adapters"
	"unrecall/internal/embed"
)

// vectorStore ranks its vectors by cosine, and counts how often it reads them all.
type vectorStore struct {
	vectors map[string][]float32
	indexed bool
	reads   int
}

func (s *vectorStore) Nearest(_ context.Context, _, _ string, query adapters.Vector, n int) ([]string, error) {
	s.reads++
	return slices.SortedFunc(maps.Keys(s.vectors), func(a, b string) int {
		return cmp.Compare(embed.Cosine(query.Values, s.vectors[b]), embed.Cosine(query.Values, s.vectors[a]))
	})[:n], nil
}

func (s *vectorStore) ScanVectors(_ context.Context, _, _, _ string, visit func(string, []float32) error) (err error) {
	if s.indexed {
		return adapters.Faultf(adapters.Unsupported, nil, "it has an index")
	}
	s.reads++
	for key, values := range s.vectors {
		err = cmp.Or(err, visit(key, values))
	}
	return err
}

func TestOneReadingFindsWhatAQueryForEachVectorFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vector := func(length int) []float32 {
		values, scale := make([]float32, length), 1+10*random.Float64()
		for i := range values {
			values[i] = float32(scale * random.NormFloat64())
		}
		return values
	}
	store := &vectorStore{vectors: map[string][]float32{"zeros": make([]float32, 19), "another model's": vector(7)}}
	for i := range 200 {
		store.vectors[fmt.Sprint(i)] = vector(19)
	}
	queries := [][]float32{{}, vector(7)}
	for range 30 {
		queries = append(queries, vector(19))
	}
	like := &adapters.Record{Vectors: []adapters.Vector{{Values: vector(19)}}}

	got, err := embed.Nearest(t.Context(), store, "notes", like, queries, 10)
	if err != nil || store.reads != 1 {
		t.Fatalf("the vectors were read %d times: %v", store.reads, err)
	}
	store.indexed = true
	want, err := embed.Nearest(t.Context(), store, "notes", like, queries, 10)
	if err != nil || len(want[1]) != 0 || len(want[2]) != 10 || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q: %v", got, want, err)
	}
}
