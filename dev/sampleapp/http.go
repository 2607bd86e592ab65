package sampleapp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"unrecall/dev/embedder"
)

const maxRequest = 1 << 20

// Handler serves the app and the local embedder. It has no sign-in, so it is for loopback alone.
// Each route is a POST of JSON:
//
//	/ingest         {"user", "text"}                     gives {"id"}
//	/retrieve       {"user", "query"}                    gives {"hits": [{"from", "text"}]}
//	/chat           {"user", "conversation", "message"}  gives {"answer"}
//	/delete         {"user"}                             gives {"status"}
//	/v1/embeddings  as OpenAI's API
func (a *App) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/embeddings", embedder.Handler())
	mux.Handle("POST /ingest", route("id", func(ctx context.Context, args []string) (any, error) {
		return a.Ingest(ctx, args[0], args[1])
	}, "user", "text"))
	mux.Handle("POST /retrieve", route("hits", func(ctx context.Context, args []string) (any, error) {
		return a.Recall(ctx, args[0], args[1])
	}, "user", "query"))
	mux.Handle("POST /chat", route("answer", func(ctx context.Context, args []string) (any, error) {
		return a.Chat(ctx, args[0], args[1], args[2])
	}, "user", "conversation", "message"))
	mux.Handle("POST /delete", route("status", func(ctx context.Context, args []string) (any, error) {
		return "deleted", a.Delete(ctx, args[0])
	}, "user"))
	return http.NewCrossOriginProtection().Handler(mux)
}

// route passes the request's fields to act, in order, and answers with its result under one name.
func route(name string, act func(context.Context, []string) (any, error), fields ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body map[string]string
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&body)
		var args []string
		for _, field := range fields {
			if strings.TrimSpace(body[field]) != "" {
				args = append(args, body[field])
			}
		}
		if err != nil || len(args) != len(fields) || len(body) != len(fields) {
			http.Error(w, fmt.Sprintf("send a JSON object of up to 1 MiB, with text in exactly the fields %q", fields), http.StatusBadRequest)
			return
		}
		result, err := act(r.Context(), args)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{name: result})
	}
}
