package embed_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"unrecall/adapters"
	"unrecall/internal/embed"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestVectorsComeInTheOrderOfTheTexts(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var req struct {
			Model      string
			Input      []string
			Dimensions int
		}
		if json.NewDecoder(r.Body).Decode(&req) != nil || r.URL.String() != "/v1/embeddings?api-version=1" ||
			r.Header.Get("Authorization") != "Bearer secret" || req.Model != "mini" || req.Dimensions != 2 || len(req.Input) > 32 {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		var data []any
		for i, text := range slices.Backward(req.Input) {
			data = append(data, map[string]any{"index": i, "embedding": []int{len(text), 1}})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	})
	var texts []string
	for i := range 70 {
		texts = append(texts, strings.Repeat("x", i))
	}
	vectors, err := embed.New(url+"/v1/?api-version=1", "mini", "secret", 2).Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("got %d vectors, %v", len(vectors), err)
	}
	for i, vector := range vectors {
		if !slices.Equal(vector, []float32{float32(i), 1}) {
			t.Errorf("text %d got %v", i, vector)
		}
	}
}

func TestBadAnswersAreFaultsThatQuoteNothing(t *testing.T) {
	const good = `{"index": 0, "embedding": [1, 2]}`
	for name, test := range map[string]struct {
		status, dimensions int
		data               string
		code               adapters.Code
	}{
		"too few":          {200, 0, good, adapters.Failed},
		"repeated index":   {200, 0, good + "," + good, adapters.Failed},
		"index past end":   {200, 0, good + `, {"index": 2, "embedding": [1, 2]}`, adapters.Failed},
		"empty vector":     {200, 0, good + `, {"index": 1, "embedding": []}`, adapters.Failed},
		"ragged":           {200, 0, good + `, {"index": 1, "embedding": [1]}`, adapters.Failed},
		"other dimensions": {200, 3, good + `, {"index": 1, "embedding": [1, 2]}`, adapters.Failed},
		"not JSON":         {200, 0, "Varnhagen", adapters.Failed},
		"redirect":         {307, 0, "Varnhagen", adapters.Failed},
		"bad token":        {401, 0, "Varnhagen", adapters.Denied},
		"no such model":    {404, 0, "Varnhagen", adapters.Missing},
	} {
		t.Run(name, func(t *testing.T) {
			var calls atomic.Int32
			url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				calls.Add(1)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(test.status)
				_, _ = fmt.Fprintf(w, `{"data": [%s]}`, test.data)
			})
			_, err := embed.New(url, "mini", "", test.dimensions).Embed(t.Context(), []string{"Ilsa Varnhagen", "Tobin"})
			fault, ok := errors.AsType[*adapters.Fault](err)
			if !ok || fault.Code != test.code || strings.Contains(err.Error(), "Varnhagen") || calls.Load() != 1 {
				t.Errorf("got %#v after %d calls, want a fault of code %q after one", err, calls.Load(), test.code)
			}
		})
	}
}

func TestRetryAfter(t *testing.T) {
	var calls atomic.Int32
	client := embed.New(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		wait, busy := map[int32]string{1: "1", 3: "90"}[calls.Add(1)]
		if busy {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, `{"data": [{"embedding": [1]}]}`)
	}), "mini", "", 0)
	start := time.Now()
	if _, err := client.Embed(t.Context(), []string{"a"}); err != nil || time.Since(start) < time.Second {
		t.Errorf("a wait of a second gave %v after %v", err, time.Since(start))
	}
	_, err := client.Embed(t.Context(), []string{"a"})
	if fault, ok := errors.AsType[*adapters.Fault](err); !ok || fault.RetryAfter != 90*time.Second {
		t.Errorf("a long wait gave %#v", err)
	}
}

func TestSame(t *testing.T) {
	nan := float32(math.NaN())
	for name, test := range map[string]struct {
		a, b []float32
		want bool
	}{
		"normalized":     {[]float32{3, 4}, []float32{0.6, 0.8}, true},
		"half precision": {[]float32{0.123456, -0.987654}, []float32{0.12347, -0.9878}, true},
		"both zero":      {[]float32{0, 0}, []float32{0, 0}, true},
		"one zero":       {[]float32{0, 0}, []float32{0, 1}, false},
		"near":           {[]float32{1, 0}, []float32{1, 0.1}, false},
		"opposite":       {[]float32{1, 2}, []float32{-1, -2}, false},
		"other length":   {[]float32{1}, []float32{1, 0}, false},
		"none":           {nil, nil, false},
		"not a number":   {[]float32{nan}, []float32{nan}, false},
	} {
		if got := embed.Same(test.a, test.b); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
