package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"unrecall/internal/erasure"
)

// helpdesk is another service that holds customers. It says that it has deleted one who is stuck.
type helpdesk struct {
	mu    sync.Mutex
	stuck map[string]bool
}

func (h *helpdesk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var call struct{ Action, ID string }
	if json.NewDecoder(r.Body).Decode(&call) != nil || r.URL.Path != "/"+call.Action {
		http.Error(w, "bad call", http.StatusBadRequest)
		return
	}
	stuck, present := h.stuck[call.ID]
	if call.Action == "delete" && !stuck {
		delete(h.stuck, call.ID)
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"present": %t, "status": %q}`, present, map[bool]string{true: "deleted", false: "absent"}[present])
}

func (h *helpdesk) customers() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.stuck))
}

func newHelpdesk(t *testing.T) (*rig, *helpdesk) {
	r, h := newRig(t), &helpdesk{stuck: map[string]bool{"ilsa": false, "ilsa2": false, "petra": true}}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	r.env["HELPDESK"] = server.URL
	return r, h
}

func TestAServiceWithACheckCallIsVerified(t *testing.T) {
	t.Parallel()
	r, h := newHelpdesk(t)
	r.configure(`destinations: {helpdesk: {kind: http, url: "${HELPDESK}/delete", check: "${HELPDESK}/check"}}`)

	r.tallies(r.erase(erasure.Incomplete, "--name", "Ilsa Varnhagen"), "helpdesk inconclusive 0/0/0") // it cannot be asked by name
	r.tallies(r.erase(erasure.Erased, forIlsa()...), "helpdesk verified 1/1/0")
	r.tallies(r.erase(erasure.Incomplete, "--id", "petra"), "helpdesk failed 1/0/0")
	sameSet(t, "the helpdesk", h.customers(), "ilsa2", "petra")
}

func TestAServiceWithNoCheckCallIsAnException(t *testing.T) {
	t.Parallel()
	r, h := newHelpdesk(t)
	r.configure(`destinations: {helpdesk: {kind: http, url: "${HELPDESK}/delete"}}`)

	status := r.erase(erasure.ErasedWithExceptions, forIlsa()...)
	r.excepts(status, "unverified")
	sameSet(t, "the helpdesk", h.customers(), "ilsa2", "petra")
	if text := r.ok("receipt", status.Case).stdout; !strings.Contains(text, "reported deleted, not verified") {
		t.Errorf("the receipt reads:\n%s", text)
	}
}
