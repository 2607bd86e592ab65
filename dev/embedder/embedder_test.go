package embedder_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"unrecall/dev/embedder"
	"unrecall/internal/embed"
)

func TestServedVectorsAreStableAndDistinct(t *testing.T) {
	server := httptest.NewServer(embedder.Handler())
	defer server.Close()
	long := strings.Repeat("Invoices go out on Mondays. ", 500)
	texts := []string{"", "?", "a b", "b a", "A b", "a b.", long, long + "Acme"}
	vectors, err := embed.New(server.URL+"/v1", embedder.Model, "", embedder.Dimensions).Embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, vector := range vectors {
		if !slices.Equal(vector, embedder.Vector(texts[i])) {
			t.Errorf("text %d has two vectors", i)
		}
		if at := slices.IndexFunc(vectors, func(other []float32) bool { return embed.Same(vector, other) }); at != i {
			t.Errorf("texts %d and %d have the same vector", at, i)
		}
	}
}

func TestSharedWordsBringTextsClose(t *testing.T) {
	closeness := func(a, b string) (dot float32) {
		other := embedder.Vector(b)
		for i, x := range embedder.Vector(a) {
			dot += x * other[i]
		}
		return dot
	}
	near, far := closeness("when do INVOICES go out?", "Invoices go out on Mondays."), closeness("when do INVOICES go out?", "She prefers calls before noon.")
	if near < far+0.3 {
		t.Errorf("got %v for shared words and %v for none", near, far)
	}
}
