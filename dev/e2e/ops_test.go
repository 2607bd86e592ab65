package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"unrecall/dev/testenv"
	"unrecall/internal/erasure"
)

const opsConfig = `
http: {listen: "127.0.0.1:0"}
limits: {attention_after: 1s}
destinations:
  app:
    kind: postgres
    url: ${POSTGRES_URL}
    collections: [{name: memories, owner: customer_id}]
`

var opsSubject = []string{"--id", "cus_42", "--name", "Maria Santos"}

// ops is a rig on one table, in which every other row is the subject's.
type ops struct {
	*rig
	app *pgx.Conn
}

func newOps(t *testing.T, each int) ops {
	t.Helper()
	o := ops{rig: newRig(t)}
	o.env["POSTGRES_URL"], o.app = testenv.Postgres(t, "CREATE TABLE memories (id int PRIMARY KEY, customer_id text, content text)")
	_, err := o.app.Exec(t.Context(), `INSERT INTO memories SELECT n, (ARRAY['cus_42', 'cus_7'])[n % 2 + 1],
		(ARRAY['Maria Santos', 'Jonas Fischer'])[n % 2 + 1] || ' prefers e-mail.' FROM generate_series(1, 2 * $1) n`, each)
	must(t, err)
	return o
}

func (o ops) holds(subject, bystander int) {
	o.t.Helper()
	var ours, theirs int
	must(o.t, o.app.QueryRow(o.t.Context(), `SELECT count(*) FILTER (WHERE customer_id = 'cus_42'),
		count(*) FILTER (WHERE customer_id = 'cus_7') FROM memories`).Scan(&ours, &theirs))
	if ours != subject || theirs != bystander {
		o.t.Fatalf("the subject has %d rows and the bystander %d; want %d and %d", ours, theirs, subject, bystander)
	}
}

func (o ops) logs(text string) {
	o.t.Helper()
	eventually(o.t, text+" in the log", func() bool { return strings.Contains(o.log.String(), text) })
}

func (o ops) get(path string) (code int, body string) {
	o.t.Helper()
	request, err := http.NewRequestWithContext(o.t.Context(), http.MethodGet, "http://"+o.address()+path, nil)
	must(o.t, err)
	response, err := http.DefaultClient.Do(request)
	must(o.t, err)
	text, err := io.ReadAll(response.Body)
	must(o.t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(text)
}

func (o ops) serves(path string, wantCode int, texts ...string) {
	o.t.Helper()
	for _, text := range texts {
		eventually(o.t, text+" at "+path, func() bool {
			code, body := o.get(path)
			return code == wantCode && strings.Contains(body, text)
		})
	}
}

// terminate sends SIGTERM, after which the worker must exit 0 within the time that the manual gives it.
func (o ops) terminate() {
	o.t.Helper()
	worker := o.worker
	must(o.t, worker.Process.Signal(syscall.SIGTERM))
	defer time.AfterFunc(30*time.Second, func() { _ = worker.Process.Kill() }).Stop()
	must(o.t, worker.Wait())
	o.worker = nil
}

func TestAWorkerStartsWithEverythingDownAndSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	o := newOps(t, 3)
	store, casefile, temporal := o.shutOff("POSTGRES_URL"), o.shutOff("CASEFILE_URL"), o.shutOff("TEMPORAL_ADDRESS")
	o.configure(opsConfig)
	o.serves("/healthz", http.StatusOK, "ok")
	o.serves("/readyz", http.StatusServiceUnavailable, "casefile: unavailable\ntemporal: unavailable")
	o.serves("/metrics", http.StatusOK, "unrecall_casefile_up 0")
	o.writeConfig(strings.Replace(opsConfig, "127.0.0.1:0", o.address(), 1))
	if res := o.run("", "worker", "ready"); res.code != 1 {
		t.Errorf("worker ready: %v", res)
	}

	casefile.Store(true)
	o.serves("/readyz", http.StatusServiceUnavailable, "casefile: ok\ntemporal: unavailable")
	temporal.Store(true)
	o.serves("/readyz", http.StatusOK, "casefile: ok\ntemporal: ok")
	late := time.Now().AddDate(0, -3, 0).Format(time.DateOnly)
	id := o.erase(erasure.NeedsAttention, append([]string{"--received-at", late}, opsSubject...)...).Case
	if res := o.run("", "worker", "ready"); res.code != 0 {
		t.Errorf("a store that is down made the worker unready: %v", res)
	}
	o.serves("/metrics", http.StatusOK, `unrecall_cases{state="needs_attention"} 1`, "unrecall_cases_overdue 1",
		`unrecall_destination_failing_cases{destination="app"} 1`, "temporal_activity_execution_failed_total{")

	store.Store(true)
	eventually(t, "the case's end", func() bool { return o.starter("status", id, "--wait").code == 0 })
	o.holds(0, 3)
	o.serves("/metrics", http.StatusOK, `unrecall_cases{state="erased"} 1`, `unrecall_cases{state="needs_attention"} 0`,
		"unrecall_cases_overdue 0", `unrecall_destination_failing_cases{destination="app"} 0`, "temporal_activity_execution_latency_seconds_bucket{")
	_, metrics := o.get("/metrics")
	casefile.Store(false)
	o.serves("/readyz", http.StatusServiceUnavailable, "casefile: unavailable\ntemporal: ok")
	o.terminate()

	log := o.log.String()
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "error gathering metrics") {
			t.Errorf("in the log: %s", line)
		}
	}
	for _, message := range []string{"case started", "case closed"} {
		if !strings.Contains(log, `"msg":"`+message+`","case":"`+id) {
			t.Errorf("the log lacks %q", message)
		}
	}
	for _, secret := range []string{"Santos", "cus_42", "unrecall-dev", o.env["UNRECALL_KEY"]} {
		if strings.Contains(log+metrics, secret) {
			t.Errorf("the log or the metrics hold %q", secret)
		}
	}
	if strings.Contains(metrics, id) {
		t.Error("the metrics hold a case's id")
	}
}

func TestAWorkerStopsWhileItWaitsForTemporal(t *testing.T) {
	t.Parallel()
	o := newOps(t, 1)
	o.shutOff("TEMPORAL_ADDRESS")
	o.configure(opsConfig)
	o.logs("the casefile is ready")
	o.terminate()
}

func TestAPortInUseStopsTheWorkerWithTheMend(t *testing.T) {
	t.Parallel()
	o := newOps(t, 1)
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, taken.Close()) }()
	o.writeConfig(strings.Replace(opsConfig, "127.0.0.1:0", taken.Addr().String(), 1))
	res := o.run("", "worker")
	if res.code != 1 || !strings.Contains(res.stderr, taken.Addr().String()) || !strings.Contains(res.stderr, "change http.listen") {
		t.Error(res)
	}
}

func TestAnotherWorkerFinishesADeleteThatSIGTERMCutShort(t *testing.T) {
	t.Parallel()
	const rows = 1200
	o := newOps(t, rows)
	// A lock on the subject's last row keeps the stage from ending.
	app, err := pgx.Connect(t.Context(), o.env["POSTGRES_URL"])
	must(t, err)
	_, err = app.Exec(t.Context(), "BEGIN; SELECT FROM memories WHERE id = 2400 FOR UPDATE")
	must(t, err)
	o.configure(strings.Replace(opsConfig, "attention_after: 1s", "approve_above: 10000", 1))
	id := o.detach(opsSubject...)
	eventually(t, "all but the locked row go", func() bool { return strings.Contains(o.log.String(), "holds a lock") })
	o.terminate()
	o.holds(1, rows)

	must(t, app.Close(t.Context()))
	o.startWorker()
	if d := o.wait(erasure.Erased, id).Destinations[0]; d.Found != rows || d.Deleted != rows {
		t.Errorf("want %d found and deleted, got %+v", rows, d)
	}
	o.holds(0, rows)
}

func TestAnOpenCaseOutlivesAChangeOfKey(t *testing.T) {
	t.Parallel()
	o := newOps(t, 3)
	_, err := o.app.Exec(t.Context(), "INSERT INTO memories VALUES (100, 'cus_7', 'Maria Santos and Jonas Fischer both renewed.')")
	must(t, err)
	o.configure(opsConfig)
	id := o.erase(erasure.AwaitingReview, opsSubject...).Case
	o.serves("/metrics", http.StatusOK, "unrecall_items_pending 1")
	o.terminate()

	old := o.env["UNRECALL_KEY"]
	o.env["UNRECALL_KEY"] = strings.Repeat("k", 42) + "A="
	if res := o.run("", "worker"); res.code != 2 || !strings.Contains(res.stderr, "UNRECALL_OLD_KEYS") {
		t.Fatalf("with the new key alone: %v", res)
	}
	o.env["UNRECALL_OLD_KEYS"] = old
	o.startWorker()
	eventually(t, "the second worker's rewrap", func() bool { return strings.Count(o.log.String(), "under the current key") == 2 })
	o.terminate()

	delete(o.env, "UNRECALL_OLD_KEYS")
	o.startWorker()
	o.review(id, "redact", "--all", "mixed")
	o.wait(erasure.Erased, id)
	o.holds(0, 4)
}

func TestBothProgramsGiveTheirVersionAndCompletions(t *testing.T) {
	t.Parallel()
	r := newRig(t) // it has no config, and neither needs one
	for program, command := range map[string]string{"worker": "ready", "starter": "erase"} {
		for want, args := range map[string][]string{
			program + " version dev\n": {"--version"},
			"__start_" + program:       {"completion", "bash"},
			"#compdef " + program:      {"completion", "zsh"},
			command + "\t":             {"__complete", command[:3]},
		} {
			if res := r.run("", program, args...); res.code != 0 || !strings.Contains(res.stdout, want) {
				t.Errorf("%s %v: want %q, got %v", program, args, want, res)
			}
		}
	}
}
