package e2e

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"unrecall/dev/sampleapp"
	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

// sample is a rig on the seeded sample app, which has all four stores.
type sample struct {
	*rig
	app *sampleapp.App
	// config is the app's own unrecall.yaml.
	config string
}

// newSample seeds an app of its own. It starts no worker: call configure, with s.config or a change of it.
func newSample(t *testing.T) *sample {
	t.Helper()
	r := newRig(t)
	app, err := sampleapp.Open(t.Context(), sampleapp.Options{Namespace: testenv.Name(), Env: r.env, RedisDB: 2})
	must(t, err)
	server := httptest.NewServer(app.Handler())
	t.Cleanup(func() {
		r.killWorker()
		server.Close()
		must(t, app.Drop(context.Background()))
		must(t, app.Close())
	})
	must(t, app.Reset(t.Context()))
	return &sample{r, app, app.Config(sampleapp.ConfigOptions{URL: server.URL, TaskQueue: r.queue, ExcludeOthers: true})}
}

// recall is what the app remembers for a user, as one text.
func (s *sample) recall(user, query string) string {
	s.t.Helper()
	hits, err := s.app.Recall(s.t.Context(), user, query)
	must(s.t, err)
	return fmt.Sprint(hits)
}

func TestTheSampleAppForgetsAcmeAndRemembersBeta(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	s.configure(s.config)
	const question = "Who renewed in March?"
	if !strings.Contains(s.recall(sampleapp.Beta, question), "Acme") || s.recall(sampleapp.Acme, question) == "[]" {
		t.Fatal("the app does not recall Acme to begin with")
	}

	waiting := s.erase(erasure.AwaitingReview, "--id", sampleapp.Acme)
	pending := s.items(waiting.Case, "--pending")
	if len(pending) != 1 || pending[0].Text != sampleapp.SharedMemory {
		t.Fatalf("want the shared memory alone to wait, got:\n%s", s.starter("items", waiting.Case).stdout)
	}
	s.review(waiting.Case, "redact", pending[0].ID)
	s.wait(erasure.Erased, waiting.Case)
	t.Log(s.ok("receipt", waiting.Case).stdout)

	if got := s.recall(sampleapp.Acme, question); got != "[]" {
		t.Errorf("Acme is still recalled: %s", got)
	}
	got := s.recall(sampleapp.Beta, question)
	if strings.Contains(got, "Acme") || !strings.Contains(got, "[removed] and Beta Inc both renewed in March. Invoices go out on Mondays.") {
		t.Errorf("Beta recalls: %s", got)
	}
}
