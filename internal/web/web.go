// Package web serves the review pages and the HTTP API. It handles authentication, forms and JSON,
// and leaves all work on cases to package cases. It must not use a store or Temporal directly.
package web

import (
	"context"
	"embed"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

//go:embed openapi.yaml assets templates
var files embed.FS

const (
	requestTimeout = time.Minute
	policy         = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " + confined
	confined       = "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

type server struct {
	service *cases.Service
	// base is the path of the public URL, with which every link begins.
	base    string
	secure  bool
	origins *http.CrossOriginProtection
	limits  limits
}

// call is one request, and who made it.
type call struct {
	w http.ResponseWriter
	*http.Request
	caller
}

// route is one endpoint. The caller needs any one of its roles; if it has no roles, it is public.
type route struct {
	pattern string
	roles   []string
	serve   func(call) error
}

func (s *server) routes() []route {
	requesters, reviewers, either := []string{requester}, []string{reviewer}, []string{requester, reviewer}
	routes := []route{
		{"GET /v1/openapi.yaml", nil, serveOpenAPI},
		{"POST /v1/erasures", requesters, s.apiStart},
		{"GET /v1/erasures", either, s.apiList},
		{"POST /v1/erasures/search", either, s.apiSearch},
		{"GET /v1/erasures/{case}", either, s.apiStatus},
		{"GET /v1/erasures/{case}/items", reviewers, s.apiItems},
		{"POST /v1/erasures/{case}/decisions", reviewers, s.apiDecide},
		{"POST /v1/erasures/{case}/run", requesters, s.apiRun},
		{"GET /v1/erasures/{case}/receipt", either, s.apiReceipt},
		{"GET /v1/erasures/{case}/letter", either, s.letter},
		{"GET /v1/erasures/{case}/evidence", either, s.evidence},
		{"GET /v1/inventory", either, s.apiInventory},

		{"GET /assets/{file}", nil, serveAsset},
		{"GET /sign-in", nil, s.signInPage},
		{"POST /sign-in", nil, s.signIn},
		{"POST /sign-out", nil, s.signOut},
		{"GET /session", either, stillSignedIn},
		{"GET /{$}", either, s.casesPage},
		{"POST /search", either, s.searchPage},
		{"GET /new", requesters, s.requestPage},
		{"POST /new", requesters, s.fileErasure},
		{"GET /forget", requesters, s.forgetPage},
		{"POST /forget", requesters, s.fileForget},
		{"GET /cases/{case}", either, s.casePage},
		{"GET /cases/{case}/plan", reviewers, s.planPage},
		{"GET /cases/{case}/receipt", either, s.receiptPage},
		{"GET /cases/{case}/letter", either, s.letter},
		{"GET /cases/{case}/evidence", either, s.evidence},
		{"POST /cases/{case}/run", requesters, s.runForReal},
		{"GET /cases/{case}/queue", reviewers, s.queuePage},
		{"POST /cases/{case}/queue", reviewers, s.decide},
		{"POST /cases/{case}/aliases", reviewers, s.alias},
	}
	for name, do := range map[string]act{
		"approve": s.approve, "cancel": s.cancel, "retry": s.retry, "skip": s.skip,
		"done": s.done, "extend": s.extend, "close": s.closeRequest, "common": s.reviewCommon,
	} {
		routes = append(routes,
			route{"POST /v1/erasures/{case}/" + name, reviewers, s.apiAct(do)},
			route{"POST /cases/{case}/" + name, reviewers, s.pageAct(do)})
	}
	return routes
}

// Handler serves the review page and the API, with the access rules of the service's config.
func Handler(service *cases.Service) http.Handler {
	s := &server{service: service, origins: http.NewCrossOriginProtection()}
	if public, err := url.Parse(service.Config.HTTP.PublicURL); err == nil && public.Host != "" {
		s.base, s.secure = strings.TrimSuffix(public.Path, "/"), public.Scheme == "https"
		_ = s.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host) // config.Load has validated the URL
	}
	mux, methods := http.NewServeMux(), map[string][]string{}
	for _, r := range s.routes() {
		mux.Handle(r.pattern, s.guard(r))
		method, path, _ := strings.Cut(r.pattern, " ")
		methods[path] = append(methods[path], method)
	}
	// Handle wrong methods and unknown paths here, because ServeMux's own errors are plain text.
	delete(methods, "/v1/erasures/search") // for other methods, this path matches /v1/erasures/{case}
	for path, allowed := range methods {
		mux.Handle(path, s.guard(route{serve: func(c call) error {
			c.w.Header().Set("Allow", strings.Join(allowed, ", "))
			return problem{http.StatusMethodNotAllowed, "method_not_allowed", "this address takes " + strings.Join(allowed, " or ")}
		}}))
	}
	mux.Handle("/", s.guard(route{serve: func(call) error { return errNoRoute }}))
	if s.base == "" {
		return mux
	}
	// A reverse proxy may keep the base path or strip it, so serve both forms.
	outer := http.NewServeMux()
	outer.Handle(s.base+"/", http.StripPrefix(s.base, mux))
	outer.Handle("/", mux)
	return outer
}

// guard wraps a route with the security headers, the size and time limits, and the access checks.
func (s *server) guard(route route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Cache-Control", "no-store")
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin") // with no-referrer, browsers would hide a form's Origin
		h.Set("X-Content-Type-Options", "nosniff")
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		c := call{w: w, Request: r.WithContext(ctx)}
		c.Body = http.MaxBytesReader(w, r.Body, erasure.MaxInput)
		err := s.admit(&c, route.roles)
		if err == nil {
			err = route.serve(c)
		}
		if err != nil {
			s.fail(c, err)
		}
	})
}

func (s *server) admit(c *call, roles []string) (err error) {
	if s.origins.Check(c.Request) != nil {
		return errForged
	}
	if roles == nil {
		return nil
	}
	if c.caller, err = s.identify(*c); err != nil {
		return err
	}
	if !s.limits.allow(c.name) {
		return errTooManyCalls
	}
	if !slices.ContainsFunc(roles, c.has) {
		return problem{http.StatusForbidden, "forbidden", "this needs the role " + strings.Join(roles, " or ")}
	}
	if c.Method == http.MethodPost && !c.api() {
		return s.checkForm(*c)
	}
	return nil
}

func (c call) api() bool { return strings.HasPrefix(c.URL.Path, "/v1/") }

func (c call) caseID() string { return c.PathValue("case") }
