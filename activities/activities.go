// Package activities exposes the engine to Temporal: each activity is one call into the engine or package purge. Inputs
// and results are written to history, so they hold only references, counts and codes. Only the workflows and the worker
// may depend on this package.
package activities

import (
	"context"
	"sync"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/engine"
	"unrecall/internal/erasure"
	"unrecall/internal/reader"
	"unrecall/internal/receipt/audit"
)

// Activities is registered with a worker, together with Interceptor. Never rename its methods: open workflows refer to
// them by name.
type Activities struct {
	Config   *config.Config
	Casefile *casefile.File
	Log      *audit.Log
	Stores   engine.Stores
	// Embedder is nil if none is configured.
	Embedder *embed.Client
	// Reader is nil if none is configured.
	Reader   *reader.Client
	Temporal client.Client
	// Outdated, if set, reports whether the config's file has changed since Config was read.
	Outdated func() bool

	once  sync.Once
	steps *engine.Engine
	list  workerList
}

func (a *Activities) engine() *engine.Engine {
	a.once.Do(func() {
		a.steps = &engine.Engine{Config: a.Config, Casefile: a.Casefile, Log: a.Log, Stores: a.Stores, Embedder: a.Embedder, Reader: a.Reader, Outdated: a.Outdated}
	})
	return a.steps
}

func thisRun(ctx context.Context) engine.Run {
	run := activity.GetInfo(ctx).WorkflowExecution
	return engine.Run{WorkflowID: run.ID, RunID: run.RunID}
}

// Begin records the run in the casefile, and returns what the workflow needs to know about the case.
func (a *Activities) Begin(ctx context.Context, step engine.Step) (engine.Brief, error) {
	brief, err := a.engine().Begin(ctx, thisRun(ctx).RunID, step)
	brief.Workers = a.workers(ctx)
	return brief, err
}

// ResolveSubject adds the subject's other names, ids and addresses from the directory.
func (a *Activities) ResolveSubject(ctx context.Context, step engine.Step) error {
	return a.engine().ResolveSubject(ctx, step)
}

// ResolveIDs adds the subject's ids and details from the people tables, such as users.
func (a *Activities) ResolveIDs(ctx context.Context, step engine.Step) error {
	return a.engine().ResolveIDs(ctx, step)
}

// ResolveContacts adds an organization's contacts, from a graph, to the subject.
func (a *Activities) ResolveContacts(ctx context.Context, step engine.Step) error {
	return a.engine().ResolveContacts(ctx, step)
}

// Survey prepares the search of a destination, and returns what it will not cover.
func (a *Activities) Survey(ctx context.Context, step engine.Step) ([]erasure.Exception, error) {
	return a.engine().Survey(ctx, step)
}

// NextWave plans the next group of scans that a search can run in parallel.
func (a *Activities) NextWave(ctx context.Context, s engine.Search) (engine.Wave, error) {
	wave, err := a.engine().NextWave(ctx, s)
	wave.Workers = a.workers(ctx)
	return wave, err
}

// Identify runs scans, and returns how many items the manifest now has.
func (a *Activities) Identify(ctx context.Context, s engine.Search) (int, error) {
	return a.engine().Identify(ctx, s)
}

// FindEchoes finds other records that repeat what the subject said.
func (a *Activities) FindEchoes(ctx context.Context, s engine.Search) error {
	return a.engine().FindEchoes(ctx, s)
}

// FileExpiry creates the case for a scheduled expiry, and returns its id.
func (a *Activities) FileExpiry(ctx context.Context) (string, error) {
	return a.engine().FileExpiry(ctx, thisRun(ctx))
}

// Locate finds the records that a scope names and who owns them, or refuses the scope.
func (a *Activities) Locate(ctx context.Context, s engine.Search) error {
	return a.engine().Locate(ctx, s)
}

// FindInScope searches for a scope, and classifies the manifest.
func (a *Activities) FindInScope(ctx context.Context, s engine.Search) (engine.Found, error) {
	return a.engine().FindInScope(ctx, s)
}

// Classify gives every item its class and action.
func (a *Activities) Classify(ctx context.Context, step engine.Step, search int) (engine.Plan, error) {
	return a.engine().Classify(ctx, step, search)
}

// Decide applies or refuses a review signal.
func (a *Activities) Decide(ctx context.Context, step engine.Step, signal engine.Signal) (engine.Decided, error) {
	return a.engine().Decide(ctx, step, signal)
}

// NoteControls picks records of other customers that must still exist after the deletion.
func (a *Activities) NoteControls(ctx context.Context, step engine.Step) error {
	return a.engine().NoteControls(ctx, step)
}

// StagedDelete deletes and rewrites a stage's items, and returns how many.
func (a *Activities) StagedDelete(ctx context.Context, s engine.Stage) (int, error) {
	return a.engine().StagedDelete(ctx, s)
}

// CheckControls checks that the records picked by NoteControls still exist.
func (a *Activities) CheckControls(ctx context.Context, step engine.Step) (engine.Controls, error) {
	return a.engine().CheckControls(ctx, step)
}

// Verify reads back what was done in a destination.
func (a *Activities) Verify(ctx context.Context, step engine.Step) (engine.Verification, error) {
	return a.engine().Verify(ctx, step)
}

// Count returns the numbers of records in the case's manifest, for its status and receipt.
func (a *Activities) Count(ctx context.Context, step engine.Step) (casefile.Tally, error) {
	return a.engine().Count(ctx, step)
}

// Publish stores the status in the casefile.
func (a *Activities) Publish(ctx context.Context, status erasure.Status) ([]erasure.Destination, error) {
	return a.engine().Publish(ctx, status)
}

// Notify posts an event about a case to the webhook in the config, if there is one.
func (a *Activities) Notify(ctx context.Context, event engine.Event) error {
	return a.engine().Notify(ctx, event)
}

// Audit signs the run's receipt and closes the case.
func (a *Activities) Audit(ctx context.Context, end engine.Ending) (erasure.Status, error) {
	return a.engine().Audit(ctx, thisRun(ctx).RunID, end)
}
