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
	// calls counts what it has been asked and has answered. It turns the first delete of each case away as busy.
	calls map[string]int
}

func (h *helpdesk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var call struct{ Action, ID string }
	if json.NewDecoder(r.Body).Decode(&call) != nil || r.URL.Path != "/"+call.Action {
		http.Error(w, "bad call", http.StatusBadRequest)
		return
	}
	if call.Action == "delete" && h.calls["delete failed"] == 0 {
		h.calls["delete failed"]++
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	stuck, present := h.stuck[call.ID]
	h.calls[call.Action+" "+map[bool]string{true: map[string]string{"check": "present", "delete": "deleted"}[call.Action], false: "absent"}[present]]++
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

// agrees checks that a receipt has the calls that came since the last check, and returns the receipt and the letter as text.
func (h *helpdesk) agrees(r *rig, status erasure.Status) string {
	r.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	recorded := map[string]int{}
	for _, c := range r.receipt(status.Case).Destinations[0].Calls {
		recorded[c.Action+" "+c.Answer] = c.Count
	}
	if !maps.Equal(recorded, h.calls) {
		r.t.Errorf("the receipt has the calls %v, and the service got %v", recorded, h.calls)
	}
	clear(h.calls)
	text := r.ok("receipt", status.Case).stdout + r.starter("letter", status.Case).stdout
	saysNone(r.t, text, "searched again", "We searched", "To check,", "search found")
	return text
}

func saysNone(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, words := range unwanted {
		if strings.Contains(text, words) {
			t.Errorf("want no %q in:\n%s", words, text)
		}
	}
}

func newHelpdesk(t *testing.T) (*rig, *helpdesk) {
	r, h := newRig(t), &helpdesk{stuck: map[string]bool{"ilsa": false, "ilsa2": false, "petra": true}, calls: map[string]int{}}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	r.env["HELPDESK"] = server.URL
	return r, h
}

func TestAServiceWithACheckCallIsVerified(t *testing.T) {
	t.Parallel()
	r, h := newHelpdesk(t)
	r.configure(`destinations: {helpdesk: {kind: http, url: "${HELPDESK}/delete", check: "${HELPDESK}/check"}}`)

	for _, c := range []struct {
		flags       []string
		state       erasure.State
		tally, says string
	}{
		{[]string{"--name", "Ilsa Varnhagen"}, erasure.Incomplete, "inconclusive 0/0/0", "No call reached it."}, // it cannot be asked by name
		{forIlsa("--dry-run"), erasure.Planned, "pending 1/0/0", "It was not asked to delete."},
		{forIlsa(), erasure.Erased, "verified 1/1/0", "It reported that it had, and then that it holds nothing on you."},
		{[]string{"--id", "nobody"}, erasure.NothingFound, "verified 0/0/0", "it answered that it holds nothing on you"},
		{[]string{"--id", "petra"}, erasure.Incomplete, "failed 1/0/0", "still there"},
	} {
		status := r.erase(c.state, c.flags...)
		r.tallies(status, "helpdesk "+c.tally)
		says(t, h.agrees(r, status), c.says)
	}
	sameSet(t, "the helpdesk", h.customers(), "ilsa2", "petra")
}

func TestAServiceWithNoCheckCallIsAnException(t *testing.T) {
	t.Parallel()
	r, h := newHelpdesk(t)
	r.configure(`destinations: {helpdesk: {kind: http, url: "${HELPDESK}/delete"}}`)

	status := r.erase(erasure.ErasedWithExceptions, forIlsa()...)
	r.excepts(status, "unverified")
	sameSet(t, "the helpdesk", h.customers(), "ilsa2", "petra")
	says(t, h.agrees(r, status), "reported deleted, not verified", "We could not confirm that.")

	status = r.erase(erasure.NothingFound, "--id", "nobody")
	r.tallies(status, "helpdesk inconclusive 0/0/0")
	text := h.agrees(r, status)
	says(t, text, "answered that it had nothing to delete")
	saysNone(t, text, "reported deleted", "1 record")

	broken := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(broken.Close)
	r.env["GONE"] = broken.URL
	r.configure(withNoWait + `destinations: {helpdesk: {kind: http, url: "${GONE}/delete"}}`)
	status = r.erase(erasure.NeedsAttention, "--id", "ilsa2")
	r.tallies(status, "helpdesk failed 0/0/0")
	r.ok("skip", status.Case, "helpdesk")
	r.tallies(r.wait(erasure.Incomplete, status.Case), "helpdesk skipped 0/0/0")
	text = r.ok("receipt", status.Case).stdout
	says(t, text, "with an error, or not at all")
	saysNone(t, text, "reported deleted", "1 record")
}
