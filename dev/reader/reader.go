// Package reader stands in for a language model behind an OpenAI-compatible chat endpoint.
package reader

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// Request is what Unrecall sends.
type Request struct{ Instructions, Prompt string }

// Handler replies to each request with the text that answer returns.
func Handler(answer func(Request) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Messages []struct{ Content string } }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || len(body.Messages) != 2 || !strings.HasSuffix(r.URL.Path, "/chat/completions") {
			http.Error(w, "not a chat request", http.StatusNotFound)
			return
		}
		text := answer(Request{body.Messages[0].Content, body.Messages[1].Content})
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"role": "assistant", "content": text}}}})
	})
}

var numbered = regexp.MustCompile(`\[(\d+)\] ("(?:[^"\\]|\\.)*")`)

// Pick returns the answer that names the clauses for which goes is true.
func (r Request) Pick(goes func(clause string) bool) string {
	var numbers []string
	for _, found := range numbered.FindAllStringSubmatch(r.Prompt, -1) {
		if clause, _ := strconv.Unquote(found[2]); goes(clause) {
			numbers = append(numbers, found[1])
		}
	}
	return `{"remove": [` + strings.Join(numbers, ", ") + `]}`
}

// Having returns the answer of a model that gets the control right, and otherwise picks the clauses that have one of these words.
func (r Request) Having(words ...string) string {
	return r.Pick(func(clause string) bool {
		for _, word := range append(words, "broken wrist heals") {
			if strings.Contains(clause, word) {
				return true
			}
		}
		return false
	})
}
