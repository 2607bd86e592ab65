//go:build interop

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"unrecall/internal/erasure"
	"unrecall/internal/setup/doctor"
)

// TestARealReader is run by dev/interop/reader.sh. A small model may judge badly, but its server must understand the
// requests, and Unrecall must either use its answers or say that they are of no use.
func TestARealReader(t *testing.T) {
	url := os.Getenv("READER_URL")
	if url == "" {
		t.Fatal("READER_URL is not set; run dev/interop/reader.sh")
	}
	p := withReader(t, url, "limits: {attention_after: 1s}\n")
	checks := decode[struct{ Checks []doctor.Check }](t, p.starter("doctor", "--json")).Checks
	exam := checks[slices.IndexFunc(checks, func(c doctor.Check) bool { return c.Part == "reader" })]
	if t.Logf("doctor: %s: %s", exam.Level, exam.Text); !strings.Contains(exam.Text, "exam") && !strings.Contains(exam.Text, "nonsense") {
		t.Fatal("the server did not take the request")
	}

	status := decode[erasure.Status](t, p.starter(append([]string{"erase", "--trigger", "gdpr", "--requested-by", "dpo", "--mixed", "redact", "--json"}, forIlsa()...)...))
	left := p.column("SELECT body FROM messages WHERE id = 2")
	t.Logf("the case is %s %v, and his reply is now %q", status.State, status.Attention, left)
	switch status.State {
	case erasure.Erased:
		if !strings.Contains(strings.Join(p.receipt(status.Case).Notes, " "), "sent to the configured reader") {
			t.Error("the receipt does not say that text went to the reader")
		}
		p.keepsNoCopy(status.Case, "pancreas", "Oncologists")
	case erasure.NeedsAttention, erasure.AwaitingReview:
		if !slices.Equal(left, []string{hisReply}) || status.State == erasure.NeedsAttention && !strings.Contains(status.Attention[0].Cause, "nonsense") {
			t.Error("the case waits for another cause, or has cut his reply without an answer")
		}
	default:
		t.Error("the case has neither ended nor waits")
	}
}
