package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	model "unrecall/dev/reader"
	"unrecall/internal/erasure"
)

const (
	herScan  = "The scan shows that it has spread to my pancreas."
	hisReply = "Oncologists can do a lot. My brother is visiting."
)

// withReader is a conversation between Ilsa and Tobin, and a worker whose reader is at this URL.
func withReader(t *testing.T, url, settings string) *tables {
	p := newTables(t, `CREATE TABLE messages (id int PRIMARY KEY, owner text, thread text, body text);
		INSERT INTO messages VALUES (1, 'ilsa', 'thread_1', '`+herScan+`'), (2, 'tobin', 'thread_1', '`+hisReply+`');`)
	p.configure(appWith("{name: public.messages, owner: owner, conversation: thread, order: id}") +
		"reader: {url: '" + url + "', model: any, token: sesame, timeout: 10m}\n" + settings)
	return p
}

func TestACaseWaitsForItsReaderAndKeepsNothingThatWasSaidToIt(t *testing.T) {
	t.Parallel()
	var works atomic.Bool
	handler := model.Handler(func(r model.Request) string {
		if works.Load() {
			return "Oncologists treat the pancreas, so: " + r.Having("Oncologists")
		}
		return r.Prompt
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer sesame" {
			handler.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	p := withReader(t, server.URL+"/v1", "limits: {attention_after: 100ms}\n")

	if out := p.starter("erase", "--id", "ilsa", "--trigger", "gdpr", "--requested-by", "dpo", "--dry-run").stdout; !strings.Contains(out, "tokens to the reader") {
		t.Errorf("the dry run does not say what it would send:\n%s", out)
	}
	status := p.erase(erasure.NeedsAttention, forIlsa("--mixed", "redact")...)
	if !strings.Contains(status.Attention[0].Cause, "the reader answers nonsense") {
		t.Errorf("the case gives %+v", status.Attention)
	}
	p.has("SELECT body FROM messages", herScan, hisReply)

	works.Store(true)
	if res := p.starter("doctor"); res.code == 0 || !strings.Contains(res.stdout, "choose a more capable model") {
		t.Errorf("doctor lets a model pass that knows one word: %v", res)
	}
	p.starter("retry", status.Case)
	eventually(t, "the case to end", func() bool {
		return strings.Contains(p.starter("status", status.Case, "--json").stdout, `"state": "erased"`)
	})
	p.has("SELECT body FROM messages", "My brother is visiting.")
	p.keepsNoCopy(status.Case, "pancreas", "Oncologists", "My brother", "sesame")
}
