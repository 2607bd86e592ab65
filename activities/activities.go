// Package activities is Temporal's face on the engine: each activity is one call into it. What an
// activity takes and returns is written to history, so it is only ever references, counts and codes.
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

// Activities is registered with a worker, together with Interceptor. Its methods' names are in
// the histories of open cases, so they never change.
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

// Begin notes the run in the casefile.
func (a *Activities) Begin(ctx context.Context, step engine.Step) (engine.Brief, error) {
	brief, err := a.engine().Begin(ctx, thisRun(ctx).RunID, step)
	brief.Workers = a.workers(ctx)
	return brief, err
}

// ResolveSubject completes the subject from the directory.
func (a *Activities) ResolveSubject(ctx context.Context, step engine.Step) error {
	return a.engine().ResolveSubject(ctx, step)
}

// ResolveIDs completes the subject from the people tables.
func (a *Activities) ResolveIDs(ctx context.Context, step engine.Step) error {
	return a.engine().ResolveIDs(ctx, step)
}

// ResolveContacts adds the contacts that a graph gives an organization.
func (a *Activities) ResolveContacts(ctx context.Context, step engine.Step) error {
	return a.engine().ResolveContacts(ctx, step)
}

// Survey prepares the search of a destination, and returns what it will not cover.
func (a *Activities) Survey(ctx context.Context, step engine.Step) ([]erasure.Exception, error) {
	return a.engine().Survey(ctx, step)
}

// NextWave plans the scans that come next.
func (a *Activities) NextWave(ctx context.Context, s engine.Search) (engine.Wave, error) {
	wave, err := a.engine().NextWave(ctx, s)
	wave.Workers = a.workers(ctx)
	return wave, err
}

// Identify runs scans, and returns how many items the manifest now has.
func (a *Activities) Identify(ctx context.Context, s engine.Search) (int, error) {
	return a.engine().Identify(ctx, s)
}

// FindEchoes finds what the subject said in others' records.
func (a *Activities) FindEchoes(ctx context.Context, s engine.Search) error {
	return a.engine().FindEchoes(ctx, s)
}

// FileExpiry seals a scheduled expiry, and returns its case's id.
func (a *Activities) FileExpiry(ctx context.Context) (string, error) {
	return a.engine().FileExpiry(ctx, thisRun(ctx))
}

// Locate looks a scope up, or refuses it.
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

// Decide takes or refuses a review signal.
func (a *Activities) Decide(ctx context.Context, step engine.Step, signal engine.Signal) (engine.Decided, error) {
	return a.engine().Decide(ctx, step, signal)
}

// NoteControls notes records that must outlast a deletion stage.
func (a *Activities) NoteControls(ctx context.Context, step engine.Step) error {
	return a.engine().NoteControls(ctx, step)
}

// StagedDelete deletes and rewrites a stage's items, and returns how many.
func (a *Activities) StagedDelete(ctx context.Context, s engine.Stage) (int, error) {
	return a.engine().StagedDelete(ctx, s)
}

// CheckControls reads back what NoteControls noted.
func (a *Activities) CheckControls(ctx context.Context, step engine.Step) (engine.Controls, error) {
	return a.engine().CheckControls(ctx, step)
}

// Verify reads back what was done in a destination.
func (a *Activities) Verify(ctx context.Context, step engine.Step) (engine.Verification, error) {
	return a.engine().Verify(ctx, step)
}

// Count returns the manifest's figures.
func (a *Activities) Count(ctx context.Context, step engine.Step) (casefile.Tally, error) {
	return a.engine().Count(ctx, step)
}

// Publish stores the status in the casefile.
func (a *Activities) Publish(ctx context.Context, status erasure.Status) ([]erasure.Destination, error) {
	return a.engine().Publish(ctx, status)
}

// Notify calls the webhook.
func (a *Activities) Notify(ctx context.Context, event engine.Event) error {
	return a.engine().Notify(ctx, event)
}

// Audit signs the run's receipt and closes the case.
func (a *Activities) Audit(ctx context.Context, end engine.Ending) (erasure.Status, error) {
	return a.engine().Audit(ctx, thisRun(ctx).RunID, end)
}
