// Package embedder is a simple local embedder for demos and tests. It is not a language model:
// it hashes words, so texts are close when they share words, whatever they mean.
package embedder

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"
	"unicode"
)

// The name that the embedder goes by, and the length of its vectors.
const (
	Model      = "hashed-words"
	Dimensions = 256
)

const (
	maxRequest = 8 << 20
	maxTexts   = 2048
	// textWeight is the part of a vector that comes from the exact text. With it, a change of one
	// letter in a long text still gives a vector that is clearly another.
	textWeight = 0.2
)

// Vector returns the text's vector, of length one.
func Vector(text string) []float32 {
	words, exact := make([]float64, Dimensions), make([]float64, Dimensions)
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		hash := sha256.Sum256([]byte(word))
		words[binary.BigEndian.Uint32(hash[:])%Dimensions]++
	}
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(text))))
	for i := range exact {
		exact[i] = random.Float64() - 0.5
	}
	scale(words, 1)
	scale(exact, textWeight)
	for i := range words {
		words[i] += exact[i]
	}
	scale(words, 1)
	vector := make([]float32, Dimensions)
	for i, x := range words {
		vector[i] = float32(x)
	}
	return vector
}

func scale(vector []float64, length float64) {
	var squares float64
	for _, x := range vector {
		squares += x * x
	}
	for i := range vector {
		if squares > 0 {
			vector[i] *= length / math.Sqrt(squares)
		}
	}
}

// Handler answers as OpenAI's embeddings API does, at any path that ends in /embeddings and for any model's name.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/embeddings") {
			http.NotFound(w, r)
			return
		}
		var request struct{ Input texts }
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&request)
		if err != nil || len(request.Input) == 0 || len(request.Input) > maxTexts {
			http.Error(w, `send {"input": ["a text"]}, with up to 2,048 texts and 8 MiB`, http.StatusBadRequest)
			return
		}
		data := make([]map[string]any, len(request.Input))
		for i, text := range request.Input {
			data[i] = map[string]any{"object": "embedding", "index": i, "embedding": Vector(text)}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"object": "list", "model": Model, "data": data})
	})
}

// texts is a list of strings, or one.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*t = make(texts, 1)
		return json.Unmarshal(data, &(*t)[0])
	}
	return json.Unmarshal(data, (*[]string)(t))
}
