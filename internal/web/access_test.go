package web

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

const queue = "GET /cases/{case}/queue"

// pageRoles says who may use the routes that the OpenAPI file does not describe.
var pageRoles = map[string][]string{
	"GET /assets/{file}": nil, "GET /sign-in": nil, "POST /sign-in": nil, "POST /sign-out": nil,
	"GET /{$}": {requester, reviewer}, "GET /cases/{case}": {requester, reviewer}, "GET /cases/{case}/receipt": {requester, reviewer},
	queue: {reviewer}, "POST /cases/{case}/queue": {reviewer}, "POST /cases/{case}/aliases": {reviewer},
	"POST /cases/{case}/approve": {reviewer}, "POST /cases/{case}/retry": {reviewer}, "POST /cases/{case}/cancel": {reviewer},
	"POST /cases/{case}/skip": {reviewer}, "POST /cases/{case}/extend": {reviewer}, "POST /cases/{case}/common": {reviewer}, "GET /cases/{case}/plan": {reviewer},
	"GET /session": {requester, reviewer}, "POST /search": {requester, reviewer}, "GET /cases/{case}/letter": {requester, reviewer},
	"GET /cases/{case}/evidence": {requester, reviewer}, "GET /new": {requester}, "POST /new": {requester}, "POST /cases/{case}/run": {requester},
	"GET /forget": {requester}, "POST /forget": {requester}, "POST /cases/{case}/close": {reviewer}, "POST /cases/{case}/done": {reviewer},
}

func TestEveryRouteWithNoTokenAndTheWrongRole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.await(subjectName + " sold the boat. Boats are dear.")
	spec, err := openapi3.NewLoader().LoadFromData(s.ask("GET /v1/openapi.yaml", nil).Body.Bytes())
	must(t, err)
	must(t, spec.Validate(t.Context()))
	described := maps.Clone(pageRoles)
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			roles, _ := operation.Extensions["x-roles"].([]any)
			described[method+" "+path] = strings.Fields(strings.Trim(fmt.Sprint(roles), "[]"))
		}
	}
	routes := (&server{service: s.service}).routes()
	if len(routes) != len(described) {
		t.Errorf("%d routes are served, and %d described", len(routes), len(described))
	}
	for _, route := range routes {
		roles, ok := described[route.pattern]
		if !ok {
			t.Errorf("%s is not described", route.pattern)
		}
		refuses := func(want int, with ...string) {
			w := s.expect(want, route.pattern, nil, with...)
			if body := w.Body.String(); strings.Contains(body, "Varnhagen") || want == http.StatusForbidden && !strings.Contains(body, "needs the role") {
				t.Errorf("%s refuses with: %s", route.pattern, body)
			}
		}
		h := s.ask(route.pattern, nil).Header()
		if h.Get("Cache-Control") != "no-store" || !strings.HasPrefix(h.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has the headers %v", route.pattern, h)
		}
		if len(roles) == 0 {
			continue
		}
		refuses(http.StatusUnauthorized)
		refuses(http.StatusUnauthorized, bearer("wrong")...)
		refuses(http.StatusUnauthorized, bearer("")...)
		refuses(http.StatusUnauthorized, "X-Signed-In", "not-from-the-proxy")
		for role, token := range tokens {
			api := strings.Contains(route.pattern, " /v1/")
			switch {
			case api:
				refuses(http.StatusUnauthorized, s.signIn(role)...)
			case !slices.Contains(roles, role):
				refuses(http.StatusForbidden, s.signIn(role)...)
			}
			if !slices.Contains(roles, role) {
				refuses(http.StatusForbidden, bearer(token)...)
				continue
			}
			w := s.ask(route.pattern, nil, bearer(token)...)
			personal := role == reviewer &&
				slices.Contains([]string{queue, "GET /v1/erasures/{case}/items", "GET /{$}", "GET /cases/{case}", "GET /cases/{case}/plan"}, route.pattern)
			if body := w.Body.String(); w.Code == http.StatusUnauthorized || w.Code >= 500 || strings.Contains(body, "needs the role") || strings.Contains(body, "Varnhagen") != personal {
				t.Errorf("%s answers a %s with %d %s", route.pattern, role, w.Code, body)
			}
		}
	}
}

func TestASessionServesOnEveryWorkerWhileItsTokenLasts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	cookie, colleague := s.signIn(reviewer), s.signIn(reviewer)
	s.another(func(*config.HTTP) {}).expect(http.StatusOK, queue, nil, cookie...)
	s.another(func(h *config.HTTP) { h.Tokens = h.Tokens[:1] }).expect(http.StatusUnauthorized, queue, nil, cookie...)
	s.another(func(h *config.HTTP) {
		h.Tokens = []config.Token{{Name: "lead", Token: "changed-0123456789", Roles: []string{reviewer}}}
	}).expect(http.StatusUnauthorized, queue, nil, cookie...)

	ended := session(s.service.Config.HTTP.Tokens[1], time.Now().Unix()-1)
	_, signature, _ := strings.Cut(ended, ".")
	for _, value := range []string{ended, "99999999999." + signature, tokens[reviewer], ""} {
		s.expect(http.StatusUnauthorized, queue, nil, "Cookie", sessionCookie+"="+value)
	}
	if set := s.expect(http.StatusSeeOther, "POST /sign-out", nil, cookie...).Header().Get("Set-Cookie"); !strings.Contains(set, "Max-Age=0") {
		t.Errorf("signing out sets %s", set)
	}
	s.another(func(*config.HTTP) {}).expect(http.StatusUnauthorized, queue, nil, cookie...)
	s.expect(http.StatusOK, queue, nil, colleague...)
	s.expect(http.StatusOK, "GET /sign-in", nil)
}

func TestSigningInLeadsOnlyToOurOwnPages(t *testing.T) {
	t.Parallel()
	s := newSite(t).another(func(h *config.HTTP) { h.PublicURL = "https://tools.example/erasure" })
	for next, want := range map[string]string{
		"/cases/erase-1/queue": "/erasure/cases/erase-1/queue", "https://other.example": "/erasure/", "//other.example": "/erasure/", `/cases/../\other.example`: "/erasure/",
	} {
		h := s.expect(http.StatusSeeOther, "POST /erasure/sign-in", url.Values{"token": {tokens[reviewer]}, "next": {next}}).Header()
		if h.Get("Location") != want || !strings.HasSuffix(h.Get("Set-Cookie"), "HttpOnly; Secure; SameSite=Lax") {
			t.Errorf("%s: %v", next, h)
		}
	}
}

func TestTheProxysHeaderCountsFromTheProxyAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	if w := s.expect(http.StatusOK, queue, nil, "From", proxyAddress, "X-Signed-In", "kim@example.com"); !strings.Contains(w.Body.String(), "kim@example.com") {
		t.Error("the page does not say who is signed in")
	}
	s.expect(http.StatusUnauthorized, queue, nil, "From", proxyAddress)
	s.expect(http.StatusUnauthorized, queue, nil, "From", proxyAddress, "X-Signed-In", "one", "X-Signed-In", "two")
	s.expect(http.StatusUnauthorized, queue, nil, "From", "10.0.0.6:4000", "X-Forwarded-For", "10.0.0.5", "X-Signed-In", "kim@example.com")
	s.expect(http.StatusUnauthorized, "GET /v1/inventory", nil, "From", proxyAddress, "X-Signed-In", "kim@example.com")
}

func TestAFormCountsFromOurOwnPageAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.await(subjectName + " sold the boat. Boats are dear.")
	cookie := s.signIn(reviewer)
	token := regexp.MustCompile(`name="form" value="(\w+)"`).FindStringSubmatch(s.ask(queue, nil, cookie...).Body.String())[1]
	alias := func(want int, form, name string, with ...string) {
		t.Helper()
		s.expect(want, "POST /cases/{case}/aliases", url.Values{"form": {form}, "alias": {name}}, with...)
	}
	alias(http.StatusForbidden, "", "Skipper", cookie...)
	alias(http.StatusForbidden, token, "Skipper", "From", proxyAddress, "X-Signed-In", "someone-else")
	alias(http.StatusForbidden, token, "Skipper", append(cookie, "Origin", "https://other.example")...)
	alias(http.StatusForbidden, token, "Skipper", append(cookie, "Sec-Fetch-Site", "same-site")...)
	alias(http.StatusRequestEntityTooLarge, token, strings.Repeat("a", erasure.MaxInput), cookie...)
	alias(http.StatusBadRequest, token, "x", cookie...)
	s.expect(http.StatusForbidden, "POST /sign-in", url.Values{"token": {tokens[reviewer]}}, "Sec-Fetch-Site", "cross-site")
	if parties, err := s.file.Parties(t.Context()); err != nil || len(parties.Subject.Aliases) > 0 {
		t.Errorf("a refused alias was added: %v, %v", parties.Subject.Aliases, err)
	}
}

func TestCallsAreLimitedByCaller(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const inventory = "GET /v1/inventory"
	for n := range maxCalls {
		s.expect(http.StatusUnauthorized, inventory, nil, bearer(strconv.Itoa(n))...)
		s.expect(http.StatusOK, inventory, nil, bearer(tokens[requester])...)
	}
	if w := s.expect(http.StatusTooManyRequests, inventory, nil, bearer(tokens[requester])...); w.Header().Get("Retry-After") == "" {
		t.Error("it does not say how long to wait")
	}
	s.expect(http.StatusOK, inventory, nil, bearer(tokens[reviewer])...)
}

func TestTheAPIsRefusalsAreJSON(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for pattern, want := range map[string]int{"GET /v1/nothing": 404, "DELETE /v1/erasures": 405, "GET /v1/erasures/%00%ff": 404, "POST /v1/erasures": 400} {
		if w := s.expect(want, pattern, nil, bearer(tokens[requester])...); !strings.HasPrefix(w.Body.String(), `{"code":`) {
			t.Errorf("%s: %s", pattern, w.Body)
		}
	}
}
