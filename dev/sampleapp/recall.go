package sampleapp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/graphql"

	"unrecall/adapters"
	"unrecall/internal/call"
)

const (
	nearest = 5
	// The fields of a user's hash in the cache, beside its owner.
	latestField, queryField = "latest", "query:"
	maxAnswer               = 1 << 20
)

// Hit is something recalled, and the store that gave it: vectors, graph or cache.
type Hit struct {
	From string `json:"from"`
	Text string `json:"text"`
}

// Recall returns the user's memories nearest to the query, what the graph links to the user, and
// their latest memory. A repeated query is answered from the cache alone.
func (a *App) Recall(ctx context.Context, user, query string) ([]Hit, error) {
	cached, err := a.cache.HGetAll(ctx, a.Names.CachePrefix+user).Result()
	if err != nil {
		return nil, err
	}
	hits := []Hit{}
	add := func(from string, texts ...string) {
		for _, text := range texts {
			hits = append(hits, Hit{From: from, Text: text})
		}
	}
	var earlier []string
	if json.Unmarshal([]byte(cached[queryField+query]), &earlier) == nil {
		add("cache", earlier...)
		return hits, nil
	}
	near, err := a.near(ctx, user, query)
	if err != nil {
		return nil, err
	}
	linked, err := a.linked(ctx, user)
	if err != nil {
		return nil, err
	}
	add("vectors", near...)
	add("graph", linked...)
	if latest, ok := cached[latestField]; ok {
		add("cache", latest)
	}
	// Caching an empty answer would bring back the id of a user who was erased.
	if len(hits) == 0 {
		return hits, nil
	}
	answer, _ := json.Marshal(distinct(hits)) // strings always encode
	_, err = a.cache.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		a.keep(ctx, pipe, user, queryField+query, answer)
		return nil
	})
	return hits, err
}

func distinct(hits []Hit) []string {
	var texts []string
	for _, hit := range hits {
		if !slices.Contains(texts, hit.Text) {
			texts = append(texts, hit.Text)
		}
	}
	return texts
}

func (a *App) near(ctx context.Context, user, query string) ([]string, error) {
	vector, err := a.vector(ctx, query)
	if err != nil {
		return nil, err
	}
	reply, err := a.vectors.GraphQL().Get().WithClassName(a.Names.Class).WithFields(graphql.Field{Name: "content"}).
		WithNearVector(a.vectors.GraphQL().NearVectorArgBuilder().WithVector(vector)).WithWhere(ownedBy(user)).WithLimit(nearest).Do(ctx)
	if err != nil {
		return nil, fmt.Errorf("vectors: %w", err)
	}
	if len(reply.Errors) > 0 {
		return nil, fmt.Errorf("vectors: %s", reply.Errors[0].Message)
	}
	classes, _ := reply.Data["Get"].(map[string]any)
	objects, _ := classes[a.Names.Class].([]any)
	var texts []string
	for _, object := range objects {
		properties, _ := object.(map[string]any)
		texts = append(texts, fmt.Sprint(properties["content"]))
	}
	return texts, nil
}

func (a *App) linked(ctx context.Context, user string) ([]string, error) {
	records, err := a.cypher(ctx, `
		MATCH (p:Contact)-[:WORKS_AT]->(c:Customer {id: $user}) RETURN p.name + ' works at ' + c.name + '.' AS text ORDER BY text
		UNION
		MATCH (m:Memory)-[:MENTIONS]->({id: $user}) RETURN m.content AS text ORDER BY text`, map[string]any{"user": user})
	var texts []string
	for _, record := range records {
		texts = append(texts, fmt.Sprint(record.Values[0]))
	}
	return texts, err
}

// Chat answers a message from what Recall gives for it, and keeps both in the conversation.
func (a *App) Chat(ctx context.Context, user, conversation, message string) (string, error) {
	hits, err := a.Recall(ctx, user, message)
	if err != nil {
		return "", err
	}
	answer := "I remember nothing about that."
	if len(hits) > 0 {
		answer = "I remember: " + strings.Join(distinct(hits), " ")
	}
	if a.opts.Chat != nil {
		if answer, err = a.complete(ctx, answer, message); err != nil {
			return "", err
		}
	}
	return answer, errors.Join(a.addMessage(ctx, user, conversation, "user", message), a.addMessage(ctx, user, conversation, "assistant", answer))
}

func (a *App) complete(ctx context.Context, recalled, message string) (string, error) {
	type turn struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	caller := call.New("the language model", adapters.Options{}, maxAnswer)
	defer caller.Close()
	reply, err := caller.Post(ctx, strings.TrimSuffix(a.opts.Chat.URL, "/")+"/chat/completions", nil, map[string]any{
		"model": a.opts.Chat.Name, "temperature": 0, "max_tokens": 200, "messages": []turn{
			{"system", "You are an assistant with a memory. Answer from it alone, and quote it exactly. Your memory says:\n" + recalled},
			{"user", message},
		}})
	if err != nil {
		return "", err
	}
	var body struct{ Choices []struct{ Message turn } }
	if json.Unmarshal(reply.Body, &body) != nil || len(body.Choices) == 0 {
		return "", errors.New("the language model gave no answer; check that its URL is an OpenAI-compatible API")
	}
	return body.Choices[0].Message.Content, nil
}
