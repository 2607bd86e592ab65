// Package purge removes the bytes of erased records from the stores' files, and checks that they
// are gone. Each step can be repeated, and takes and returns no personal data. It depends on the
// casefile, the audit log and the adapters, and must not depend on Temporal.
package purge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/postgres"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/receipt/audit"
)

// Casefile is the name of Unrecall's own database in a request and a report, unless a destination has that name.
const Casefile = "casefile"

// Purger does the steps of a purge.
type Purger struct {
	Config   *config.Config
	Casefile *casefile.File
	Log      *audit.Log
	Stores   interface {
		Get(destination string) adapters.Store
	}
}

// Task is the purge of one store. It covers the cases that had closed by Before.
type Task struct {
	Run         string    `json:"run"`
	Destination string    `json:"destination"` // casefile.Itself for the casefile
	Before      time.Time `json:"before"`
	DryRun      bool      `json:"dry_run,omitempty"`
}

// Name returns the store's name as a report shows it.
func (t Task) Name() string {
	if t.Destination == casefile.Itself {
		return Casefile
	}
	return t.Destination
}

// Member returns the keyed digest of a table's name. For a collection such as chat_*, a case saves
// these digests to record which tables it changed, because the names may be personal data.
func Member(key keyring.Key, name string) keyring.Digest { return key.Digest("member", name) }

// Choose returns the stores that a request names, with the casefile last.
func Choose(cfg *config.Config, request erasure.PurgeRequest) (chosen []string, err error) {
	var known []string
	for _, d := range cfg.Destinations {
		if !d.Service() {
			known = append(known, d.Name)
		}
	}
	for _, name := range request.Destinations {
		if !slices.Contains(known, name) && name != Casefile {
			return nil, fmt.Errorf("%.64q is no store in the config; choose among %q", name, append(known, Casefile))
		}
	}
	chosen = slices.DeleteFunc(known, func(name string) bool {
		return request.Destinations != nil && !slices.Contains(request.Destinations, name)
	})
	if len(request.Destinations) == 0 || slices.Contains(request.Destinations, Casefile) {
		chosen = append(chosen, casefile.Itself)
	}
	return chosen, nil
}

// Plan returns a task for each store.
func (p *Purger) Plan(ctx context.Context, run string, stores []string, dryRun bool) (tasks []Task, err error) {
	if _, err := p.Casefile.Ready(ctx); err != nil {
		return nil, err
	}
	now, err := p.Casefile.Now(ctx)
	for _, name := range stores {
		tasks = append(tasks, Task{run, name, now, dryRun})
	}
	return tasks, err
}

// target is the store of a Task. due lists what closed cases erased there and no purge has cleared.
type target struct {
	*Purger
	Task
	key         keyring.Key
	store       adapters.Store
	collections []string // all collections that the config lists
	dataDir     string
	advice      string
	due         []casefile.Remains
}

// with builds the target for a task, and calls do with it.
func (p *Purger) with(ctx context.Context, task Task, do func(*target) error) (err error) {
	t := &target{Purger: p, Task: task}
	if t.key, err = p.Casefile.Ready(ctx); err != nil {
		return err
	}
	if t.due, err = p.Casefile.Remains(ctx, task.Destination, task.Before); err != nil {
		return err
	}
	switch d := p.Config.Destination(task.Destination); {
	case task.Destination == casefile.Itself:
		own, err := postgres.Open(adapters.Options{URL: p.Config.Casefile.URL, Collections: []adapters.Collection{{Name: casefile.KeysTable}}})
		if err != nil {
			return err
		}
		defer func() { _ = own.Close() }()
		t.store, t.collections, t.dataDir, t.advice = own, []string{casefile.KeysTable}, p.Config.Casefile.DataDir, postgres.Driver.Residue
	case d == nil:
		return adapters.Faultf(adapters.Missing, nil, "this worker's config has no such destination; give every worker the same config")
	default:
		t.store, t.dataDir, t.advice = p.Stores.Get(d.Name), d.DataDir, d.Driver().Residue
		for _, c := range d.Collections {
			t.collections = append(t.collections, c.Name)
		}
	}
	return do(t)
}

// cases returns the ids of the cases in t.due that pass the test is.
func (t *target) cases(is func(casefile.Remains) bool) (ids []string) {
	for _, r := range t.due {
		if is(r) {
			ids = append(ids, r.CaseID)
		}
	}
	return slices.Compact(ids)
}

// note returns the name of a casefile note that is deleted when this purge ends.
func (t Task) note(what string) string { return "run/" + t.Run + "/" + t.Destination + "/" + what }

// Finish appends the report to the audit log. It then records, for each case, the stores in which
// its bytes were confirmed gone.
func (p *Purger) Finish(ctx context.Context, id string, tasks []Task, results []erasure.Purged) (erasure.Purge, error) {
	report := erasure.Purge{Format: erasure.ReceiptFormat, ID: id, At: time.Now().UTC().Truncate(time.Millisecond), Destinations: []erasure.Purged{}}
	if _, err := p.Casefile.Ready(ctx); err != nil || len(tasks) == 0 {
		return report, err
	}
	for i, task := range tasks {
		if err := p.Casefile.PurgeNote(ctx, task.note("gone"), &results[i].Gone); err != nil {
			return report, err
		}
		if report.DryRun = task.DryRun; task.Destination == casefile.Itself {
			report.Casefile = &results[i]
		} else {
			report.Destinations = append(report.Destinations, results[i])
		}
	}
	if report.DryRun {
		return report, nil
	}
	entry := "purge/" + tasks[0].Run
	text, err := json.Marshal(report)
	if err == nil {
		text, err = p.Log.Append(ctx, entry, text)
	}
	if err != nil {
		return report, err
	}
	report = erasure.Purge{}
	err = json.Unmarshal(text, &report) // on a retry, Append returned the entry written the first time
	for i, store := range report.Stores() {
		err = errors.Join(err, p.Casefile.SetGone(ctx, tasks[i].Destination, tasks[i].Before, store.Gone, entry))
		store.Gone = nil // the list may be too long for a workflow's history
	}
	if err != nil {
		return report, err
	}
	return report, p.Casefile.DropPurgeNotes(ctx, "run/"+tasks[0].Run)
}
