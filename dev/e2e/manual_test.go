package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"unrecall/internal/erasure"
)

func TestAManualStepWaitsForSomeonesWord(t *testing.T) {
	t.Parallel()
	var calls syncBuffer
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { _, _ = io.Copy(&calls, request.Body) }))
	t.Cleanup(hook.Close)
	s := newTableSite(t, "INSERT INTO memories VALUES ('runas', 'runa', 'Keeps bees.'), ('runas-too', 'runa', 'Sails a dinghy.')", "webhook: {url: "+hook.URL+"}\n"+appWith()+`
  payroll: {kind: manual, instructions: Write to <b>privacy@payroll.example</b>.}
  insurer: {kind: manual, instructions: Ring the broker.}
  printer: {kind: manual, instructions: Fax the list.}`)
	says(t, s.ok("doctor").stdout, "a manual step", "a worker has lately polled") // it has only just started
	dry := s.erase(erasure.Planned, forIlsa("--dry-run")...).Case
	s.refuses("waits for no manual step", "done", dry, "payroll")

	status := s.erase(erasure.NeedsAttention, forIlsa()...)
	id := status.Case
	s.has("SELECT id FROM memories", "his", "runas", "runas-too")
	s.tallies(status, "app verified 1/1/0", "payroll pending 0/0/0", "insurer pending 0/0/0", "printer pending 0/0/0")
	eventually(t, "the webhook get the instructions", func() bool { return strings.Contains(calls.String(), "Ring the broker.") })
	says(t, s.starter("status", id).stdout, "3 manual steps", "Fax the list.", "starter done "+id+" printer")
	s.refuses("no manual step of that name", "done", id, "app")
	s.ok("done", id, "insurer", "--by", "kim")
	s.refuses("has been marked done", "done", id, "insurer")
	s.ok("skip", id, "printer")

	s.remember("late", "ilsa", "Written while the case waited.")
	b := s.signedIn(officerToken, "/cases/"+id)
	b.sees(".step", "Write to <b>privacy@payroll.example</b>.")
	b.fits("manual")
	b.click(".step > button")
	b.click("#done-payroll button")
	b.sees("#state", "Incomplete")
	s.has("SELECT id FROM memories", "his", "runas", "runas-too")

	s.ok("retry", id)
	if steps := s.wait(erasure.NeedsAttention, id).Steps; len(steps) != 1 {
		t.Errorf("the second run waits for %v", steps)
	}
	callAPI[erasure.Status](s.site, 200, leadToken, "POST /v1/erasures/"+id+"/done", `{"destination": "printer"}`)
	s.excepts(s.wait(erasure.ErasedWithExceptions, id), "unverified", "unverified", "unverified")
	callAPI[erasure.Receipt](s.site, 200, appToken, "GET /v1/erasures/"+id+"/receipt", "")
	says(t, s.ok("receipt", id).stdout, "insurer: marked done by kim (a name given, not authenticated) on ", "payroll: marked done by officer (authenticated)", "their word")
	letter := s.ok("letter", id).stdout
	says(t, letter, "We searched 1 of our systems", "done by hand")
	saysNone(t, letter, "payroll", "broker", "Fax", "kim")

	t.Log("a delete button waits for nobody, and a legal request for a part does")
	forget := []string{"forget", "--in", "app/public.memories", "--requested-by", "app", "--key"}
	s.excepts(s.expect(erasure.ErasedWithExceptions, append(forget, "runas")...), "uneditable", "uneditable", "uneditable")
	part := s.expect(erasure.NeedsAttention, append(forget, "runas-too", "--trigger", "gdpr")...).Case
	s.remembers()
	for _, step := range status.Steps {
		s.temporal("workflow", "signal", "--workflow-id", part, "--name", "done", "--input", `{"destination": "`+step.Destination+`", "by": "kim"}`)
	}
	s.excepts(s.wait(erasure.ErasedWithExceptions, part), "unverified", "unverified", "unverified")
}
