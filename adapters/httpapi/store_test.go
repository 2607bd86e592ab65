package httpapi_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/adapters/httpapi"
)

const (
	collection = "customers"
	token      = "hunter2hunter2"
	ilsa       = "ilsa-varnhagen"
)

type reply struct {
	status           int
	retryAfter, body string
}

// service speaks the protocol, after giving any scripted replies.
type service struct {
	*httptest.Server
	mu        sync.Mutex
	customers map[string]bool
	script    []reply
	requests  []*http.Request
}

func newService(t *testing.T, start func(*httptest.Server), ids ...string) *service {
	s := &service{customers: map[string]bool{"tobin": true}}
	for _, id := range ids {
		s.customers[id] = true
	}
	s.Server = httptest.NewUnstartedServer(s)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	start(s.Server)
	t.Cleanup(s.Close)
	return s
}

func serve(t *testing.T, ids ...string) *service {
	return newService(t, (*httptest.Server).Start, ids...)
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	var body struct{ Action, ID string }
	switch err := json.NewDecoder(r.Body).Decode(&body); {
	case len(s.script) > 0:
		next := s.script[0]
		s.script = s.script[1:]
		w.Header().Set("Retry-After", next.retryAfter)
		w.Header().Set("Location", "/delete")
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	case r.Header.Get("Authorization") != "Bearer "+token:
		w.WriteHeader(http.StatusUnauthorized)
	case err != nil || r.Method != http.MethodPost || r.URL.String() != "/"+body.Action:
		w.WriteHeader(http.StatusBadRequest)
	case body.Action == "check":
		_ = json.NewEncoder(w).Encode(map[string]bool{"present": s.customers[body.ID]})
	case s.customers[body.ID]:
		delete(s.customers, body.ID)
		_, _ = io.WriteString(w, `{"status": "deleted"}`)
	default:
		_, _ = io.WriteString(w, `{"status": "absent"}`)
	}
}

func (s *service) say(replies ...reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script, s.requests = replies, nil
}

func (s *service) seen() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *service) holds(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if diff := cmp.Diff(slices.Sorted(slices.Values(append(want, "tobin"))), slices.Sorted(maps.Keys(s.customers))); diff != "" {
		t.Errorf("the service's customers (-want +got):\n%s", diff)
	}
}

func (s *service) options() adapters.Options {
	return adapters.Options{URL: s.URL + "/delete", Token: token, Collections: []adapters.Collection{{Name: collection}}}
}

func (s *service) open(t *testing.T) *httpapi.Store { return open(t, s.options(), s.URL+"/check") }

func open(t *testing.T, opts adapters.Options, check string) *httpapi.Store {
	t.Helper()
	store, err := httpapi.Open(opts, check)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func accept(*adapters.Record) bool { return true }

func deletes(t *testing.T, store *httpapi.Store, ids []string, guard adapters.Guard, want ...adapters.Outcome) {
	t.Helper()
	results, err := store.Delete(t.Context(), collection, ids, guard)
	if err != nil || len(results) != len(ids) {
		t.Fatalf("Delete gave %v, %v", results, err)
	}
	for i, result := range results {
		if result.Outcome != want[min(i, len(want)-1)] {
			t.Errorf("Delete of %q gave %+v", ids[i], result)
		}
	}
}

func scan(t *testing.T, store *httpapi.Store, owners ...string) (found []string, err error) {
	err = store.Scan(t.Context(), collection, adapters.Scan{Owners: owners, Visit: func(r *adapters.Record) error {
		if want := []adapters.Field{{Name: "id", Value: []byte(r.Key), Required: true, Fixed: true}}; !cmp.Equal(want, r.Fields) {
			t.Errorf("got the fields %+v", r.Fields)
		}
		found = append(found, r.Key)
		return nil
	}})
	return found, err
}

func isFault(t *testing.T, err error, code adapters.Code) *adapters.Fault {
	t.Helper()
	fault, ok := errors.AsType[*adapters.Fault](err)
	if !ok || fault.Code != code || strings.Contains(fault.Hint, ilsa) || strings.Contains(fault.Hint, token) {
		t.Fatalf("got %#v, want a fault of code %q that quotes nothing", err, code)
	}
	return fault
}

func TestDeleteTakesExactIdentifiers(t *testing.T) {
	all := slices.Sorted(slices.Values(adaptertest.Awkward()))
	for parity := range 2 {
		var halves [2][]string
		for i, id := range all {
			halves[(i+parity)%2] = append(halves[(i+parity)%2], id)
		}
		s := serve(t, all...)
		store := s.open(t)
		deletes(t, store, halves[0], accept, adapters.Done)
		deletes(t, store, halves[0], accept, adapters.Absent)
		deletes(t, store, halves[1], func(*adapters.Record) bool { return false }, adapters.Changed)
		s.holds(t, halves[1]...)
		if found, err := scan(t, store, all...); err != nil || !slices.Equal(found, halves[1]) {
			t.Errorf("Scan gave %q, %v", found, err)
		}
		if records, err := store.Read(t.Context(), collection, all); err != nil || len(records) != len(halves[1]) {
			t.Errorf("Read gave %d records, %v", len(records), err)
		}
	}
}

func TestNothingButTheProtocolReadsAsGone(t *testing.T) {
	s := serve(t, ilsa)
	store := s.open(t)
	for bad, code := range map[reply]adapters.Code{
		{404, "", `{"status": "absent", "present": false}`}: adapters.Missing,
		{410, "", ""}:                  adapters.Missing,
		{200, "", "<html>" + ilsa}:     adapters.Failed,
		{200, "", "{}"}:                adapters.Failed,
		{200, "", "null"}:              adapters.Failed,
		{200, "", `{"status": "ok"}`}:  adapters.Failed,
		{200, "", `{"present": "no"}`}: adapters.Failed,
		{200, "", strings.Repeat(" ", 1<<17) + `{"status": "absent", "present": false}`}: adapters.Failed,
		{204, "", ""}:   adapters.Failed,
		{302, "", ""}:   adapters.Failed,
		{307, "", ""}:   adapters.Failed,
		{403, "", ilsa}: adapters.Denied,
		{500, "", ilsa}: adapters.Failed,
		{503, "", ilsa}: adapters.Unreachable,
	} {
		s.say(bad, bad)
		_, err := store.Delete(t.Context(), collection, []string{ilsa}, accept)
		_ = isFault(t, err, code)
		_, err = store.Read(t.Context(), collection, []string{ilsa})
		_ = isFault(t, err, code)
		if n := len(s.seen()); n != 2 {
			t.Errorf("two calls that got HTTP %d made %d requests", bad.status, n)
		}
	}
	s.holds(t, ilsa)
}

func TestShortWaitsAreMadeInPlaceUnderOneKey(t *testing.T) {
	s := serve(t, ilsa)
	store := s.open(t)
	s.say(reply{429, "1", ""}, reply{503, "0", ""}, reply{202, "0", `{"status": "deleted"}`})
	start := time.Now()
	deletes(t, store, []string{ilsa}, accept, adapters.Done)
	if took := time.Since(start); took < time.Second {
		t.Errorf("asked to wait a second, it took %v", took)
	}
	s.holds(t)
	deletes(t, store, []string{ilsa}, accept, adapters.Absent)
	var keys []string
	for _, r := range s.seen() {
		keys = append(keys, r.Header.Get("Idempotency-Key"))
	}
	if len(keys) != 5 || keys[0] == "" || keys[0] != keys[3] || keys[3] == keys[4] {
		t.Errorf("got the keys %q, want one for the first four requests and another for the next delete", keys)
	}
}

func TestLongWaitsAreLeftToTheCaller(t *testing.T) {
	s := serve(t, ilsa)
	store := s.open(t)
	for busy, code := range map[reply]adapters.Code{
		{429, "3600", ""}: adapters.Failed,
		{202, "3600", ""}: adapters.Timeout,
		{503, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), ""}: adapters.Unreachable,
	} {
		s.say(busy)
		_, err := store.Delete(t.Context(), collection, []string{ilsa}, accept)
		if wait := isFault(t, err, code).RetryAfter; wait < 59*time.Minute || wait > time.Hour {
			t.Errorf("HTTP %d gave a wait of %v, want an hour", busy.status, wait)
		}
	}
	s.holds(t, ilsa)
}

func TestRefusals(t *testing.T) {
	s := serve(t, ilsa)
	store := s.open(t)
	if result, err := store.Rewrite(t.Context(), collection, ilsa, accept, adapters.Change{}); err != nil || result.Outcome != adapters.Refused {
		t.Errorf("Rewrite gave %+v, %v", result, err)
	}
	_, err := scan(t, store)
	_ = isFault(t, err, adapters.Unsupported)
	for _, bad := range []string{"", "\xff"} {
		_, err = store.Delete(t.Context(), collection, []string{ilsa, bad}, accept)
		_ = isFault(t, err, adapters.Unsupported)
	}
	_, err = store.Delete(t.Context(), "other", []string{ilsa}, accept)
	_ = isFault(t, err, adapters.Missing)
	if n := len(s.seen()); n != 0 {
		t.Errorf("the service got %d requests", n)
	}
	s.say(reply{200, "", `{"status": "refused"}`})
	deletes(t, store, []string{ilsa}, accept, adapters.Refused)
	s.holds(t, ilsa)

	for _, check := range []string{s.URL + "/delete", "/check", "ftp://127.0.0.1/check"} {
		_, err = httpapi.Open(s.options(), check)
		_ = isFault(t, err, adapters.Failed)
	}
}

func TestVisitErrorStopsScan(t *testing.T) {
	s, stop := serve(t, ilsa), errors.New("stop")
	err := s.open(t).Scan(t.Context(), collection, adapters.Scan{Owners: []string{ilsa, "tobin"}, Visit: func(*adapters.Record) error { return stop }})
	if !errors.Is(err, stop) || len(s.seen()) != 1 {
		t.Errorf("Scan gave %v after %d requests", err, len(s.seen()))
	}
}

func TestWithoutACheckCallEveryoneIsPresent(t *testing.T) {
	s := serve(t, ilsa)
	store := open(t, s.options(), "")
	deletes(t, store, []string{ilsa}, accept, adapters.Done)
	s.holds(t)
	if found, err := scan(t, store, ilsa, "nobody"); err != nil || len(found) != 2 {
		t.Errorf("Scan gave %q, %v", found, err)
	}
	if findings, err := store.Examine(t.Context()); err != nil || len(findings) != 1 || findings[0].Blocks {
		t.Errorf("Examine gave %+v, %v; want one warning", findings, err)
	}
	if n := len(s.seen()); n != 1 {
		t.Errorf("the service got %d requests, want the delete alone", n)
	}
}

func TestExamine(t *testing.T) {
	s := serve(t)
	if findings, err := s.open(t).Examine(t.Context()); err != nil || len(findings) != 0 {
		t.Errorf("a sound service gave %+v, %v", findings, err)
	}
	s.say(reply{200, "", `{"present": true}`})
	if findings, err := s.open(t).Examine(t.Context()); err != nil || len(findings) != 1 || !findings[0].Blocks {
		t.Errorf("a service that holds everyone gave %+v, %v", findings, err)
	}
	opts := s.options()
	opts.Token = "wrong"
	_, err := open(t, opts, s.URL+"/check").Examine(t.Context())
	_ = isFault(t, err, adapters.Denied)
}

func TestTLS(t *testing.T) {
	s := newService(t, (*httptest.Server).StartTLS, ilsa)
	_, err := s.open(t).Delete(t.Context(), collection, []string{ilsa}, accept)
	_ = isFault(t, err, adapters.Denied)
	s.holds(t, ilsa)

	opts := s.options()
	opts.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
	opts.TLS.RootCAs.AddCert(s.Certificate())
	deletes(t, open(t, opts, ""), []string{ilsa}, accept, adapters.Done)
	s.holds(t)
}

func TestServiceThatHangsUpOrStalls(t *testing.T) {
	for code, handler := range map[adapters.Code]http.HandlerFunc{
		adapters.Unreachable: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		adapters.Timeout: func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
	} {
		server := httptest.NewServer(handler)
		opts := adapters.Options{URL: server.URL + "/delete?key=" + token, Timeout: time.Second, Collections: []adapters.Collection{{Name: collection}}}
		_, err := open(t, opts, "").Delete(t.Context(), collection, []string{ilsa}, accept)
		_ = isFault(t, err, code)
		server.Close()
	}
}
