// Package reader asks a language model which clauses are about a person or a topic, through an
// OpenAI-compatible chat endpoint. The model answers only with clause numbers, so it cannot add text of its
// own. Errors never quote a prompt or an answer. It depends on packages echo, match and call.
// docs/matching.md describes its use.
package reader

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"time"

	"unrecall/adapters"
	"unrecall/internal/call"
)

const maxAnswer = 1 << 20 // in bytes; large enough for a reasoning model's output

// Client calls one model. It is safe for concurrent use.
type Client struct {
	url, model string
	caller     *call.Caller
}

// New returns a client that posts to <base>/chat/completions.
func New(base, model, token string, timeout time.Duration) *Client {
	endpoint, _ := url.JoinPath(base, "chat/completions") // an invalid URL stays empty, and each call reports it
	return &Client{endpoint, model, call.New("the reader", adapters.Options{Token: token, Timeout: timeout}, maxAnswer)}
}

// errNonsense means that the model's answer was not a valid list of clause numbers.
var errNonsense = errors.New("the answer is no list of the clauses' numbers")

// choice finds the answer in a reply that may have a code fence or thoughts around it.
var choice = regexp.MustCompile(`\{\s*"remove"\s*:\s*\[[\d\s,]*\]\s*\}`)

// pick sends one prompt whose clauses are numbered 1 to most, and returns the numbers that the model picks.
func (c *Client) pick(ctx context.Context, instructions, prompt string, most int) (map[int]bool, error) {
	type object = map[string]any
	answer, err := c.caller.Post(ctx, c.url, nil, object{
		"model":    c.model,
		"messages": []object{{"role": "system", "content": instructions}, {"role": "user", "content": prompt}},
		"response_format": object{"type": "json_schema", "json_schema": object{"name": "clauses", "strict": true, "schema": object{
			"type": "object", "required": []string{"remove"}, "additionalProperties": false,
			"properties": object{"remove": object{"type": "array", "maxItems": most, "items": object{"type": "integer", "minimum": 1, "maximum": most}}},
		}}},
	})
	if err != nil {
		return nil, err
	}
	var body struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if err := json.Unmarshal(answer.Body, &body); err != nil || len(body.Choices) == 0 {
		return nil, adapters.Faultf(adapters.Failed, nil,
			"the reader answered with something other than a chat completion; check that reader.url is an OpenAI-compatible API, which often ends in /v1")
	}
	var said struct{ Remove []int }
	found := choice.FindAllString(body.Choices[0].Message.Content, -1)
	if len(found) == 0 || json.Unmarshal([]byte(found[len(found)-1]), &said) != nil {
		return nil, errNonsense
	}
	picked := map[int]bool{}
	for _, n := range said.Remove {
		if picked[n] = true; n < 1 || n > most {
			return nil, errNonsense
		}
	}
	return picked, nil
}
