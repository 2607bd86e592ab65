package drill

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"unrecall/internal/config"
)

const (
	// callTimeout is long, because the app may wait for a slow language model.
	callTimeout = 2 * time.Minute
	maxAnswer   = 16 << 20
)

var errNotFound = errors.New("check its url")

// app is an HTTP client for the calls in the config's drill section.
type app struct {
	calls  *config.Drill
	client *http.Client
}

// newApp checks the placeholders of each call. For example, a delete call without {user} could
// delete a real user's data.
func newApp(calls *config.Drill) (*app, error) {
	for _, c := range []struct {
		name            string
		call            *config.Call
		needs, optional []string
	}{
		{"ingest", calls.Ingest, []string{"{user}", "{text}"}, []string{"{conversation}"}},
		{"retrieve", calls.Retrieve, []string{"{user}"}, []string{"{query}"}},
		{"chat", calls.Chat, []string{"{user}", "{message}"}, []string{"{conversation}"}},
		{"delete", calls.Delete, []string{"{user}"}, nil},
		{"forget", calls.Forget, []string{"{key}"}, []string{"{user}"}},
	} {
		if c.call == nil {
			continue
		}
		for _, name := range []string{"{user}", "{text}", "{query}", "{conversation}", "{message}", "{key}"} {
			switch used, needed := strings.Contains(template(c.call), name), slices.Contains(c.needs, name); {
			case needed && !used:
				return nil, fmt.Errorf("drill.%s has no %s; put it in the url, the body or a header", c.name, name)
			case used && !needed && !slices.Contains(c.optional, name):
				return nil, fmt.Errorf("drill.%s has no value for %s; it takes %s", c.name, name, strings.Join(slices.Concat(c.needs, c.optional), ", "))
			}
		}
	}
	return &app{calls, &http.Client{
		Timeout: callTimeout,
		// Redirects are not followed: a sign-in page would look like a valid answer without the
		// canary.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func template(call *config.Call) string { return fmt.Sprint(call.URL, call.Body, call.Headers) }

func (a *app) ingest(ctx context.Context, p *probe) error {
	_, err := a.send(ctx, "ingest", a.calls.Ingest, "{user}", p.user, "{text}", p.text(), "{conversation}", p.newConversation())
	return err
}

func (a *app) retrieve(ctx context.Context, p *probe, query string) ([]byte, error) {
	return a.send(ctx, "retrieve", a.calls.Retrieve, "{user}", p.user, "{query}", query)
}

// chat starts a new conversation each time, so that an answer can only come from the app's memory.
func (a *app) chat(ctx context.Context, p *probe, message string) ([]byte, error) {
	return a.send(ctx, "chat", a.calls.Chat, "{user}", p.user, "{message}", message, "{conversation}", p.newConversation())
}

func (a *app) delete(ctx context.Context, p *probe) error {
	_, err := a.send(ctx, "delete", a.calls.Delete, "{user}", p.user)
	return err
}

// send makes one call, and returns the response body even for an error status. Its errors never
// quote the URL, which may hold a token.
func (a *app) send(ctx context.Context, name string, call *config.Call, values ...string) ([]byte, error) {
	req, err := request(ctx, call, values)
	if err != nil {
		return nil, fmt.Errorf("drill.%s is not a valid request; check its url", name)
	}
	resp, err := a.client.Do(req)
	if err != nil {
		return nil, fmt.Errorf("drill.%s got no answer (%w); check its url, and that the app is running", name, errors.Unwrap(err))
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	switch status := resp.StatusCode; {
	case err != nil:
		return body, fmt.Errorf("the answer to drill.%s broke off: %w", name, err)
	case len(body) > maxAnswer:
		return body, fmt.Errorf("the answer to drill.%s is over %d MiB; have the call ask for less", name, maxAnswer>>20)
	case status == http.StatusNotFound || status == http.StatusGone:
		return body, fmt.Errorf("drill.%s got HTTP %d; %w", name, status, errNotFound)
	case status/100 != 2:
		return body, fmt.Errorf("drill.%s got HTTP %d; check its url, headers and body against the app's log", name, status)
	}
	return body, nil
}

// request builds the HTTP request for a call. values are pairs of placeholder and value, such as
// "{user}", "u1". Each value is escaped to suit the URL or the body's content type.
func request(ctx context.Context, call *config.Call, values []string) (*http.Request, error) {
	fill := func(template string, escape func(string) string) string {
		pairs := slices.Clone(values)
		for i := 1; i < len(pairs); i += 2 {
			pairs[i] = escape(pairs[i])
		}
		return strings.NewReplacer(pairs...).Replace(template)
	}
	header := http.Header{}
	if call.Body != "" {
		header.Set("Content-Type", "application/json")
	}
	for name, value := range call.Headers {
		header.Set(name, fill(value, asItIs))
	}
	escape := asItIs
	switch kind := strings.ToLower(header.Get("Content-Type")); {
	case strings.Contains(kind, "json"):
		escape = forJSON
	case strings.Contains(kind, "x-www-form-urlencoded"):
		escape = forURL
	}
	req, err := http.NewRequestWithContext(ctx, call.Method, fill(call.URL, forURL), strings.NewReader(fill(call.Body, escape)))
	if err == nil {
		req.Header = header
	}
	return req, err
}

func asItIs(value string) string { return value }

// forURL escapes a value so that it is valid in a URL's path and in its query.
func forURL(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

func forJSON(value string) string {
	quoted, _ := json.Marshal(value) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}
