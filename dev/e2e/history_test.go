package e2e

import (
	"encoding/hex"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"unrecall/dev/sampleapp"
	"unrecall/internal/erasure"
)

func (r *rig) dialTemporal() client.Client {
	r.t.Helper()
	c, err := client.NewLazyClient(client.Options{HostPort: r.env["TEMPORAL_ADDRESS"], Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	must(r.t, err)
	r.t.Cleanup(c.Close)
	return c
}

// temporalShows checks how Temporal shows a case's latest run.
func (r *rig) temporalShows(id, want string) {
	r.t.Helper()
	described, err := r.dialTemporal().DescribeWorkflow(r.t.Context(), id, "")
	must(r.t, err)
	if got := described.Status.String(); got != want {
		r.t.Errorf("Temporal shows %s, want %s", got, want)
	}
}

// events returns the history of every run of a case.
func (r *rig) events(id string) (all []*history.HistoryEvent) {
	r.t.Helper()
	var runs []string
	must(r.t, r.casefile.QueryRow(r.t.Context(), "SELECT runs FROM cases WHERE id = $1", id).Scan(&runs))
	temporal := r.dialTemporal()
	for _, run := range runs {
		for events := temporal.GetWorkflowHistory(r.t.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			must(r.t, err)
			all = append(all, event)
		}
	}
	return all
}

// keepsNoCopy looks for the markers wherever Unrecall writes: history, logs, status, receipt and casefile.
func (r *rig) keepsNoCopy(id string, markers ...string) {
	r.t.Helper()
	var decoded strings.Builder
	for _, event := range r.events(id) {
		wire, err := event.Marshal() // payloads stand in this as they are, where JSON would show base64
		must(r.t, err)
		decoded.Write(wire)
	}
	places := map[string]string{
		"history":      decoded.String(),
		"the casefile": strings.Join(everyRow(r.t, r.casefile), "\n"),
		"the status":   r.starter("status", id, "--json").stdout,
	}
	for place, text := range places {
		if !strings.Contains(text, `"trigger"`) || !strings.Contains(text, id) {
			r.t.Fatalf("%s was not read in the clear: %.300q", place, text)
		}
	}
	places["the log"], places["the receipt"] = r.log.String(), r.starter("receipt", id, "--json").stdout
	for place, text := range places {
		text = strings.ToLower(text)
		for _, marker := range markers {
			for _, form := range []string{strings.ToLower(marker), hex.EncodeToString([]byte(marker))} {
				if at := strings.Index(text, form); at >= 0 {
					r.t.Errorf("%s holds %q: %q", place, marker, text[max(0, at-150):min(len(text), at+100)])
				}
			}
		}
	}
}

// deletedInOrder checks, in history, which layers were deleted, and that each ended before the next began.
func (r *rig) deletedInOrder(id string, want ...string) {
	t := r.t
	t.Helper()
	var layers []string
	running := map[int64]string{}
	for _, event := range r.events(id) {
		delete(running, event.GetActivityTaskCompletedEventAttributes().GetScheduledEventId())
		scheduled := event.GetActivityTaskScheduledEventAttributes()
		if scheduled.GetActivityType().GetName() != "StagedDelete" {
			continue
		}
		var stage struct{ Destination, Layer string }
		must(t, json.Unmarshal(scheduled.GetInput().GetPayloads()[0].GetData(), &stage))
		for _, earlier := range running {
			if earlier != stage.Layer {
				t.Errorf("%s began before %s had ended", stage.Layer, earlier)
			}
		}
		if summary := string(event.GetUserMetadata().GetSummary().GetData()); !strings.Contains(summary, stage.Destination+": delete layer "+stage.Layer) {
			t.Errorf("the Temporal UI shows %s for %+v", summary, stage)
		}
		running[event.GetEventId()], layers = stage.Layer, append(layers, stage.Layer)
	}
	if !slices.Equal(layers, want) {
		t.Errorf("the layers ran as %v, want %v", layers, want)
	}
}

func TestHistoryShowsTheLayersInOrderAndNamesNobody(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	s.configure(s.config + "limits: {approve_above: 1}\n")
	before := s.contents()

	id := s.erase(erasure.AwaitingApproval, "--id", sampleapp.Acme, "--mixed", "redact").Case
	markers := []string{"Acme", "Santos", "cus_42", "con_17", "in euros", "Beta Inc", "th-1001"}
	for _, item := range s.items(id) {
		markers = append(markers, item.Key)
	}
	s.keepsNoCopy(id, markers...)
	s.ok("approve", id)
	s.wait(erasure.Erased, id)
	s.keepsNoCopy(id, markers...)
	s.forgot(before, "Acme", "Santos", "cus_42", "con_17")

	s.deletedInOrder(id, "cache", "edge", "node", "embedding", "content")
	for _, d := range s.receipt(id).Destinations {
		control := map[bool]string{false: erasure.ControlIntact, true: erasure.NoControl}[d.Name == "cache"]
		if c := d.Checks; c.Searched == 0 || c.ReadBack == 0 || c.Control != control || d.Name == "vectors" && (c.VectorsRecalled != 2 || c.VectorsCompared != 1) {
			t.Errorf("%s was checked as %+v", d.Name, c)
		}
	}
}

// forgot checks that no record of the sample app holds a term, and that all which held none are as before.
func (s *sample) forgot(before map[string][]string, terms ...string) {
	s.t.Helper()
	mentions := func(record string) bool {
		record = strings.ReplaceAll(record, "cus_420", "")
		return slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(record, term) })
	}
	after := s.contents()
	for destination, records := range before {
		if !slices.ContainsFunc(records, mentions) {
			s.t.Errorf("%s never held %v", destination, terms)
		}
		for _, record := range records {
			if !mentions(record) && !slices.Contains(after[destination], record) {
				s.t.Errorf("%s lost someone else's %.200s", destination, record)
			}
		}
		if at := slices.IndexFunc(after[destination], mentions); at >= 0 {
			s.t.Errorf("%s still holds %.200s", destination, after[destination][at])
		}
	}
}
