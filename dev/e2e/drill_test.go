package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"unrecall/activities"
	"unrecall/adapters"
	"unrecall/dev/sampleapp"
	"unrecall/internal/cases"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/setup/drill"
	"unrecall/internal/stores"
	"unrecall/workflows"
)

// drilled is the sample app behind a front that a test can make misbehave.
type drilled struct {
	*sample
	url string
	// users has the ids that the drill has stored for, by role.
	users sync.Map
}

// drillFront sees each call before the app does, and reports whether it has answered.
type drillFront func(w http.ResponseWriter, path string, body map[string]string) bool

// newDrilled's config ends in its drill section, so that more of its keys can be appended.
func newDrilled(t *testing.T, front func(*drilled) drillFront) *drilled {
	t.Helper()
	t.Parallel()
	d := &drilled{sample: newSample(t)}
	app := d.app.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(text))
		var body map[string]string
		if json.Unmarshal(text, &body) == nil && r.URL.Path == "/ingest" {
			d.users.Store(regexp.MustCompile(`^(canary|control)`).FindString(body["user"]), body["user"])
		}
		if front == nil || !front(d)(w, r.URL.Path, body) {
			app.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	d.url = server.URL
	d.config = d.app.Config(sampleapp.ConfigOptions{URL: server.URL, TaskQueue: d.queue, ExcludeOthers: true}) + "  wait: 2s\n"
	return d
}

func (d *drilled) user(role string) string {
	user, _ := d.users.Load(role)
	return fmt.Sprint(user)
}

func (d *drilled) withAppDelete() string {
	return d.config + fmt.Sprintf("  delete: {url: %q, body: '{\"user\": \"{user}\"}'}\n", d.url+"/delete")
}

// expectDrill runs a drill, and checks its verdict, its exit code, and that its checks say these things.
func (d *drilled) expectDrill(want drill.Result, findings ...string) drill.Report {
	d.t.Helper()
	res := d.starter("drill", "--json")
	report := decode[drill.Report](d.t, res)
	if report.Verdict != want || res.code != map[drill.Result]int{drill.Fail: 1, drill.Inconclusive: 4}[want] {
		d.t.Fatalf("want %s, got %v", want, res)
	}
	for _, finding := range findings {
		if !strings.Contains(fmt.Sprint(report.Checks), finding) {
			d.t.Errorf("no check says %q: %v", finding, res)
		}
	}
	return report
}

func (d *drilled) sql(query string, into ...any) {
	d.t.Helper()
	conn, err := pgx.Connect(context.Background(), d.app.Names.PostgresURL)
	must(d.t, err)
	defer func() { must(d.t, conn.Close(context.Background())) }()
	if len(into) == 0 {
		_, err = conn.Exec(context.Background(), query)
	} else {
		err = conn.QueryRow(context.Background(), query).Scan(into...)
	}
	must(d.t, err)
}

// expectClean checks that the app is as it was seeded, and that the drill left no case open.
func (d *drilled) expectClean(report drill.Report) {
	d.t.Helper()
	var rows string
	d.sql(`SELECT concat_ws(' ', (SELECT count(*) FROM customers), (SELECT count(*) FROM memories), (SELECT count(*) FROM messages))`, &rows)
	if rows != "6 7 3" || len(report.LeftBehind) > 0 {
		d.t.Errorf("want the seeded 6 7 3 rows, got %s, and left behind: %q", rows, report.LeftBehind)
	}
	for _, user := range []string{report.Canary, report.Control} {
		if got := d.recall(user, "boat"); got != "[]" {
			d.t.Errorf("%s still recalls %s", user, got)
		}
	}
	if !strings.Contains(d.recall(sampleapp.Beta, "Who renewed?"), sampleapp.SharedMemory) {
		d.t.Error("a real customer lost a memory")
	}
	for _, status := range decode[[]erasure.Status](d.t, d.ok("status", "--json")) {
		if !status.State.Closed() || status.State == erasure.Incomplete {
			d.t.Errorf("case %s is left %s", status.Case, status.State)
		}
	}
}

func TestDrillPassesOnTheSampleApp(t *testing.T) {
	d := newDrilled(t, nil)
	d.configure(d.config + "retained: [{name: nightly backups}]\n")
	report := d.expectDrill(drill.Pass, "it repeats the canary", "the assistant still repeats it", "{echo pass", "{one message pass")
	for _, to := range report.Destinations {
		if *to.CanaryBefore == 0 || *to.CanaryAfter != 0 || *to.ControlAfter != *to.ControlBefore && to.Name != "cache" { // its entry has the echo
			t.Errorf("%s: canary %d then %d, control %d then %d", to.Name, *to.CanaryBefore, *to.CanaryAfter, *to.ControlBefore, *to.ControlAfter)
		}
	}
	if skipped := fmt.Sprint(report.NotInspected); len(report.Destinations) != 4 || !strings.Contains(skipped, "nightly backups") || !strings.Contains(skipped, "excludes in graph") {
		t.Errorf("got %+v", report)
	}
	if receipt := d.receipt(report.Case); receipt.RequestedBy != "canary drill" {
		t.Errorf("the receipt does not show a drill: %+v", receipt)
	}
	d.expectClean(report)
}

func TestDrillUsesTheAppsOwnDeleteAndSeesThroughAnEchoingModel(t *testing.T) {
	d := newDrilled(t, func(*drilled) drillFront {
		return func(w http.ResponseWriter, path string, body map[string]string) bool {
			return path == "/chat" && json.NewEncoder(w).Encode(body) == nil
		}
	})
	d.writeConfig(d.withAppDelete()) // and no worker
	report := d.expectDrill(drill.Pass, "its silence afterwards says nothing", "rests on retrieval and the stores alone")
	if report.ErasedBy != "app" || report.Case != "" {
		t.Errorf("got %+v", report)
	}
	d.expectClean(report)
}

func TestDrillFailsWhenAReplyKeepsWhatTheCanarySaid(t *testing.T) {
	d := newDrilled(t, nil)
	d.configure(strings.Replace(d.config, ", conversation: thread_id", "", 1))
	d.expectClean(d.expectDrill(drill.Fail, "{echo fail", "app/public.messages (1 record)"))
}

func TestDrillFailsWhenTheAppsDeleteLeavesAVector(t *testing.T) {
	d := newDrilled(t, func(d *drilled) drillFront {
		return func(_ http.ResponseWriter, path string, body map[string]string) bool {
			if path == "/delete" {
				d.sql("DELETE FROM memories WHERE customer_id = '" + body["user"] + "'")
			}
			return path == "/delete"
		}
	})
	d.configure(d.withAppDelete())
	d.expectClean(d.expectDrill(drill.Fail, "vectors/"+d.app.Names.Class+" (1 record)", "it still repeats the canary"))
}

func TestDrillFailsWhenADestinationIsLeftOut(t *testing.T) {
	d := newDrilled(t, nil)
	d.configure(regexp.MustCompile(`(?s)  vectors:\n.*?(  graph:\n)`).ReplaceAllString(d.config, "$1"))
	report := d.expectDrill(drill.Fail, "{retrieval fail it still returns the canary")
	if !strings.Contains(fmt.Sprint(report.LeftBehind), "delete the user "+report.Control) {
		t.Errorf("the report hides what stays in the vector store: %q", report.LeftBehind)
	}
}

func TestDrillFindsCopiesThatRetrievalNeverShows(t *testing.T) {
	d := newDrilled(t, nil)
	d.sql(`CREATE TABLE outbox (id serial PRIMARY KEY, payload text);
		CREATE TABLE bare_vectors (memory uuid PRIMARY KEY);
		CREATE FUNCTION copy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO outbox (payload) VALUES (encode(convert_to(NEW.content, 'UTF8'), 'hex'));
			INSERT INTO bare_vectors VALUES (NEW.id);
			RETURN NEW; END $$;
		CREATE TRIGGER copy AFTER INSERT ON memories FOR EACH ROW EXECUTE FUNCTION copy()`)
	d.writeConfig(d.withAppDelete())
	report := d.expectDrill(drill.Fail, "{retrieval pass", "outbox (1 record, not listed in the config)", "bare_vectors (1 record, by id only, not listed")
	var kept int
	if d.sql("SELECT count(*) FROM outbox", &kept); kept != 2 || !strings.Contains(fmt.Sprint(report.LeftBehind), "outbox") {
		t.Errorf("an unlisted table must be reported and left alone; it has %d rows, and the report says %q", kept, report.LeftBehind)
	}
}

func TestDrillFailsWhenTheControlIsLost(t *testing.T) {
	d := newDrilled(t, func(d *drilled) drillFront {
		return func(_ http.ResponseWriter, path string, _ map[string]string) bool {
			if path == "/delete" {
				must(t, d.app.Delete(context.Background(), d.user("control")))
			}
			return false
		}
	})
	d.writeConfig(d.withAppDelete())
	d.expectClean(d.expectDrill(drill.Fail, "the control has gone from vectors", "retrieval no longer returns it", "{stores pass"))
}

func TestDrillIsInconclusiveWhenTheCanaryNeverArrives(t *testing.T) {
	d := newDrilled(t, func(*drilled) drillFront {
		return func(w http.ResponseWriter, path string, body map[string]string) bool {
			return path == "/retrieve" && json.NewEncoder(w).Encode(body) == nil
		}
	})
	d.writeConfig(d.withAppDelete())
	d.expectClean(d.expectDrill(drill.Inconclusive, "retrieval did not return the canary"))

	d.writeConfig(strings.Split(d.config, "drill:")[0])
	if res := d.starter("drill"); res.code != 2 || !strings.Contains(res.stderr, "no drill section") {
		t.Errorf("with no drill in the config: %v", res)
	}
}

func TestDrillCleansUpWhenInterrupted(t *testing.T) {
	asked, release := make(chan struct{}), make(chan struct{})
	d := newDrilled(t, func(*drilled) drillFront {
		return func(_ http.ResponseWriter, path string, _ map[string]string) bool {
			if path == "/chat" {
				close(asked)
				<-release
			}
			return path == "/chat"
		}
	})
	defer close(release)
	d.configure(d.config)
	var out syncBuffer
	cmd := d.command(t.Context(), "starter", "drill", "--json")
	cmd.Stdout = &out
	must(t, cmd.Start())
	eventually(t, "the drill's first question", func() bool {
		select {
		case <-asked:
			return true
		default:
			return false
		}
	})
	must(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	report := decode[drill.Report](t, result{stdout: out.String()})
	if cmd.ProcessState.ExitCode() != 4 || !slices.Contains(report.Checks, drill.Check{Name: "finish", Result: drill.Inconclusive, Detail: "the drill was interrupted"}) {
		t.Errorf("exit %d: %s", cmd.ProcessState.ExitCode(), &out)
	}
	d.expectClean(report)
}

// drillStores gives a worker another adapter for the vector store.
type drillStores struct {
	*stores.Set
	vectors adapters.Store
}

func (s drillStores) Get(destination string) adapters.Store {
	if destination == "vectors" {
		return s.vectors
	}
	return s.Set.Get(destination)
}

type drillEnv map[string]string

func (drillEnv) Environ() []string { return nil }
func (e drillEnv) LookupEnv(name string) (string, bool) {
	value, ok := e[name]
	return value, ok
}

// workWith runs a worker in this process, with the vector store's adapter wrapped.
func (d *drilled) workWith(wrap func(adapters.Store) adapters.Store) {
	d.t.Helper()
	text := d.config + "limits: {attention_after: 1s}\n"
	d.writeConfig(text)
	cfg, err := config.Parse([]byte(text), func(string) string { return "" })
	must(d.t, err)
	service, err := cases.Open(cfg, cases.Options{Environment: drillEnv(d.env)})
	must(d.t, err)
	d.t.Cleanup(service.Close)
	set, err := stores.Open(cfg)
	must(d.t, err)
	d.t.Cleanup(set.Close)
	worker := workflows.NewWorker(&activities.Activities{
		Config: cfg, Casefile: service.Casefile, Log: service.Log, Temporal: service.Temporal,
		Stores: drillStores{set, wrap(set.Get("vectors"))}, Embedder: stores.Embedder(cfg),
	})
	must(d.t, worker.Start())
	d.t.Cleanup(worker.Stop)
}

type undeletingStore struct{ adapters.Store }

func (undeletingStore) Delete(context.Context, string, []string, adapters.Guard) ([]adapters.Result, error) {
	return nil, adapters.Faultf(adapters.Denied, nil, "the key may not delete")
}

func TestDrillFailsWhenAnAdapterFails(t *testing.T) {
	d := newDrilled(t, nil)
	d.workWith(func(s adapters.Store) adapters.Store { return undeletingStore{s} })
	d.expectClean(d.expectDrill(drill.Fail, "needs_attention (vectors: the key may not delete", "the canary is still in"))
}

// lyingStore deletes nothing, and hides what it claims to have deleted, so that the case's own verification is fooled.
type lyingStore struct {
	adapters.Store
	hidden sync.Map
}

func (s *lyingStore) hides(r adapters.Record) bool {
	_, hidden := s.hidden.Load(r.Key)
	return hidden
}

func (s *lyingStore) Delete(_ context.Context, _ string, keys []string, _ adapters.Guard) (results []adapters.Result, _ error) {
	for _, key := range keys {
		s.hidden.Store(key, true)
		results = append(results, adapters.Result{Outcome: adapters.Done})
	}
	return results, nil
}

func (s *lyingStore) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	records, err := s.Store.Read(ctx, collection, keys)
	return slices.DeleteFunc(records, s.hides), err
}

func (s *lyingStore) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	visit := scan.Visit
	scan.Visit = func(r *adapters.Record) error {
		if s.hides(*r) {
			return nil
		}
		return visit(r)
	}
	return s.Store.Scan(ctx, collection, scan)
}

func TestDrillFailsWhenAnAdapterClaimsSuccessAndDoesNothing(t *testing.T) {
	d := newDrilled(t, nil)
	d.workWith(func(s adapters.Store) adapters.Store { return &lyingStore{Store: s} })
	d.expectClean(d.expectDrill(drill.Fail, "ended erased", "the canary is still in vectors/"))
}
