package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"unrecall/internal/erasure"
)

// cancelsAtOnce checks that a case has stopped working within five seconds of a cancel, by the time at which it turns to its audit.
func (r *rig) cancelsAtOnce(id string) erasure.Status {
	r.t.Helper()
	temporal := r.dialTemporal()
	must(r.t, temporal.CancelWorkflow(r.t.Context(), id, ""))
	status := r.wait(erasure.Cancelled, id)
	var asked, stopped time.Time
	for events := temporal.GetWorkflowHistory(r.t.Context(), id, "", false, 0); events.HasNext(); {
		event, err := events.Next()
		if must(r.t, err); event.GetWorkflowExecutionCancelRequestedEventAttributes() != nil {
			asked = event.GetEventTime().AsTime()
		} else if event.GetActivityTaskCanceledEventAttributes() != nil {
			stopped = event.GetEventTime().AsTime()
		}
	}
	if took := stopped.Sub(asked); took < 0 || took > 5*time.Second {
		r.t.Errorf("the step stopped %s after the cancel", took)
	}
	return status
}

func (r *rig) shows(id, progress string) {
	r.t.Helper()
	eventually(r.t, progress, func() bool { return strings.Contains(r.starter("status", id).stdout, progress) })
}

func TestASlowScanShowsHowFarItHasGotAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories SELECT 'n' || n, 'tobin', 'A note.' FROM generate_series(1, 50000) n;")
	p.configure(appWith() + "    rate: 200\n")
	id := p.detach(forIlsa()...)
	p.shows(id, "reading app/public.memories: ")
	p.cancelsAtOnce(id)
	p.has("SELECT count(*)::text FROM memories", "50002")
}

func TestALockedRowHoldsUpNeitherTheAppNorHerOtherRows(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories SELECT 'n' || n, 'ilsa', 'A note.' FROM generate_series(1, 49) n; INSERT INTO memories VALUES ('guest', 'guest', 'Hello.');")
	lock, err := p.db.Begin(t.Context())
	must(t, err)
	_, err = lock.Exec(t.Context(), "SELECT FROM memories WHERE id = 'hers' FOR UPDATE")
	must(t, err)
	p.configure(appWith() + "    concurrency: 1\nlimits: {attention_after: 1s}\n")
	status := p.erase(erasure.NeedsAttention, forIlsa()...)
	if cause := status.Attention[0].Cause; !strings.Contains(cause, "holds a lock") || !strings.Contains(cause, "process ") {
		t.Errorf("the cause is %q", cause)
	}
	p.has("SELECT id FROM memories WHERE owner = 'ilsa'", "hers")
	p.erase(erasure.Erased, "--id", "guest")
	must(t, lock.Rollback(t.Context()))
	p.ok("retry", status.Case)
	eventually(t, "the case end", func() bool { return p.starter("status", status.Case, "--wait").code == 0 })
	p.has("SELECT id FROM memories", "his")
}

func TestTheLastSearchWaitsForAnOlderTransaction(t *testing.T) {
	t.Parallel()
	p := newTables(t, "")
	late, err := p.db.Begin(t.Context())
	must(t, err)
	_, err = late.Exec(t.Context(), "INSERT INTO memories VALUES ('late', 'ilsa', 'Moves in May.')")
	must(t, err)
	p.configure(appWith() + "limits: {attention_after: 1s}\n")
	status := p.erase(erasure.NeedsAttention, forIlsa()...)
	if cause := status.Attention[0].Cause; !strings.Contains(cause, "an older transaction") {
		t.Errorf("the cause is %q", cause)
	}
	must(t, late.Commit(t.Context()))
	eventually(t, "the case end", func() bool { return p.starter("status", status.Case, "--wait").code == 0 })
	p.has("SELECT id FROM memories", "his")
}

func TestTwoWorkersSendEveryCasesScanOfACollectionToOneOfThem(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories SELECT 'n' || n, 'guest-' || n, 'A note.' FROM generate_series(1, 6) n;")
	p.configure(appWith())
	first := p.worker
	defer func() { _, _ = first.Process.Kill(), first.Wait() }()
	p.startWorker()
	temporal := p.dialTemporal()
	eventually(t, "both workers poll", func() bool {
		queue, err := temporal.DescribeTaskQueue(t.Context(), p.queue, 2)
		return err == nil && len(queue.Pollers) == 2
	})
	queues := map[string]int{}
	erase := func(guest int) {
		id := p.erase(erasure.Erased, "--id", fmt.Sprint("guest-", guest)).Case
		for events := temporal.GetWorkflowHistory(t.Context(), id, "", false, 0); events.HasNext(); {
			event, err := events.Next()
			if must(t, err); event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName() == "Identify" {
				queues[event.GetActivityTaskScheduledEventAttributes().GetTaskQueue().GetName()]++
			}
		}
	}
	erase(1)
	erase(2)
	if delete(queues, p.queue); len(queues) != 1 {
		t.Fatalf("the scans were sent to %v", queues)
	}
	for queue := range queues {
		if strings.HasPrefix(queue, fmt.Sprint(first.Process.Pid, "@")) {
			must(t, first.Process.Kill())
		} else {
			p.killWorker()
		}
	}
	erase(3) // the other takes over
	p.has("SELECT owner FROM memories WHERE owner LIKE 'guest%'", "guest-4", "guest-5", "guest-6")
}
