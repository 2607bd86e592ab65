package main

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

const dimensions = 1536

// notes is Postgres with a table of vectors that has no index.
type notes struct{ *postgres }

func (n notes) destination(bool) string {
	return fmt.Sprintf("app: {kind: postgres, url: %q, collections: [{name: notes, owner: user_id, vector: {column: embedding, of: body}}]", n.url)
}

// embedding stands in for a model. It counts a text's words by their hashes, so texts that share words are near each other.
func embedding(text string) []float32 {
	vector := make([]float32, dimensions)
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		h := fnv.New32a()
		_, _ = h.Write([]byte(strings.Trim(word, ".,")))
		vector[h.Sum32()%dimensions]++
	}
	return vector
}

func serveEmbeddings(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var data []any
	for _, text := range request.Input {
		data = append(data, map[string]any{"embedding": embedding(text)})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data}) // the worker reports an answer that breaks off
}

// note returns the nth note. One in a hundred is the subject's, and the next one, which nobody owns, has its words in another order.
func note(n int) (owner *string, body string) {
	random := rand.New(rand.NewPCG(uint64(n/2), 6)) //nolint:gosec // sample text
	words := make([]string, 4)
	for i := range words {
		for range 7 {
			words[i] += string(rune('a' + random.IntN(26)))
		}
	}
	switch n % 100 {
	case 0:
		return &subject.ID, "I keep " + strings.Join(words, " ") + "."
	case 1:
		slices.Reverse(words)
		return nil, "Keeps " + strings.Join(words, " ") + "."
	}
	return nil, others(n).text
}

// meaning measures a dry run with an embedder, which looks up each of the subject's sentences among vectors that have no index.
// The subject's sentences and the vectors both grow tenfold.
func (b *bench) meaning(ctx context.Context) error {
	embedder := httptest.NewServer(http.HandlerFunc(serveEmbeddings))
	defer embedder.Close()
	records := 10 * b.scaled(2_000)
	return b.at(ctx, []opener{openPostgres}, func(s *site) error {
		p := s.stores[0].(*postgres)
		s.stores[0], s.top = notes{p}, fmt.Sprintf("embedder: {url: %q, model: words}\n", embedder.URL)
		_, err := p.conn.Exec(ctx, fmt.Sprintf(`CREATE EXTENSION vector; CREATE TEMP TABLE loading (id int, user_id text, body text, embedding real[]);
			CREATE TABLE notes (id int PRIMARY KEY, user_id text, body text, embedding vector(%d))`, dimensions))
		if err != nil {
			return err
		}
		var costs []cost
		for _, part := range [][2]int{{0, records / 10}, {records / 10, records}} {
			_, err := p.conn.CopyFrom(ctx, pgx.Identifier{"loading"}, []string{"id", "user_id", "body", "embedding"},
				pgx.CopyFromSlice(part[1]-part[0], func(i int) ([]any, error) {
					owner, body := note(part[0] + i)
					return []any{part[0] + i, owner, body, embedding(body)}, nil
				}))
			if err != nil {
				return err
			}
			if _, err := p.conn.Exec(ctx, "INSERT INTO notes TABLE loading; TRUNCATE loading; ANALYZE notes"); err != nil {
				return err
			}
			c, err := s.cost(ctx, true, 2*part[1]/100)
			if err != nil {
				return err
			}
			costs = append(costs, c)
		}
		b.table.grows(sprintf("Looking up %d sentences among %d vectors of %d numbers, with no index", records/100, records, dimensions), costs[0], costs[1])
		return nil
	})
}
