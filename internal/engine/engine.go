// Package engine does the steps of an erasure. It may depend on the casefile, the adapters and the packages that
// search, plan and rewrite, and never on Temporal.
//
// Each step is safe to repeat. Inputs and results are written to the workflow's history, so they hold only references,
// counts and codes. Everything else is in the casefile.
package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/reader"
	"unrecall/internal/receipt"
	"unrecall/internal/receipt/audit"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/search/share"
	"unrecall/internal/text/match"
)

// Stores are the destinations' adapters, and their limits.
type Stores = share.Stores

// Engine works on cases. It is safe for concurrent use.
type Engine struct {
	Config   *config.Config
	Casefile *casefile.File
	Log      *audit.Log
	Stores   Stores
	// Embedder is nil if none is configured.
	Embedder *embed.Client
	// Reader is nil if none is configured.
	Reader *reader.Client
	// Outdated, if set, reports whether the config's file has changed, so that the engine is about to be replaced.
	Outdated func() bool

	hub        share.Hub
	directory  directoryCache
	ranges     sync.Map     // the latest split of each *config.Collection
	subjects   sync.Map     // a *subject for each subjectKey
	announced  atomic.Int64 // when this worker last announced its config, in Unix seconds
	digestOnce sync.Once
	digest     string
	planBatch  int // replaces the constant in tests
}

// Refusal is an error that no retry can fix. Its text must contain no customer data.
type Refusal struct{ error }

// Step says which case to work on, and how far that has got.
type Step struct {
	Case        string `json:"case"`
	Destination string `json:"destination,omitempty"`
	// Pass counts searches of every store. Round counts the times that the manifest was planned.
	Pass  int `json:"pass,omitempty"`
	Round int `json:"round,omitempty"`
	// Approved is true once a person has approved a plan of this run.
	Approved bool `json:"approved,omitempty"`
}

// subjectLasts is how long a worker remembers a subject, to save building its matcher for each step.
const subjectLasts = 30 * time.Second

type subjectKey struct {
	id       string
	revision int
}

type subject struct {
	// wanted is the subject to search for and remove, and is empty if the case has a scope. named is always the real
	// subject, whose name must stay out of labels and receipts.
	wanted, named *find.Subject
	request       erasure.Request
	parties       casefile.Parties
	// probed holds the collections for which the embedder is known to produce the same vectors as the app.
	probed  sync.Map
	tracers tracerCache
	trails  trailCache
}

// open is a case that has been opened for one step, with its key and its subject.
type open struct {
	*Engine
	*subject
	file    *casefile.Case
	Party   match.Party
	Matcher *match.Matcher
	Stores  Stores
}

func (e *Engine) open(ctx context.Context, id string) (*open, error) {
	c, err := e.Casefile.Case(ctx, id)
	if err != nil {
		return nil, err
	}
	if !c.Sealed() {
		return nil, casefile.ErrNoKey
	}
	if err := e.accept(ctx, c); err != nil {
		return nil, err
	}
	e.hub.Note(id)
	s, err := e.subjectOf(ctx, c)
	if err != nil {
		return nil, err
	}
	return &open{e, s, c, s.named.Party, s.named.Matcher, recordingStores{e.Stores, c}}, nil
}

func (e *Engine) subjectOf(ctx context.Context, c *casefile.Case) (*subject, error) {
	key := subjectKey{c.ID, c.Revision}
	if s, ok := e.subjects.Load(key); ok {
		return s.(*subject), nil
	}
	request, err := c.Request(ctx)
	if err != nil {
		return nil, err
	}
	parties, err := c.Parties(ctx)
	if err != nil {
		return nil, err
	}
	s := &subject{wanted: parties.Wanted(e.Config), request: request, parties: parties}
	if s.named = s.wanted; c.Scoped() {
		s.named = parties.Named(e.Config)
	}
	s.parties.Cautious = parties.Cautious || c.RecheckOf != ""
	e.subjects.Delete(subjectKey{c.ID, c.Revision - 1})
	e.subjects.Store(key, s)
	time.AfterFunc(subjectLasts, func() { e.subjects.Delete(key) })
	return s, nil
}

// openAt opens a case for work on one destination.
func (e *Engine) openAt(ctx context.Context, step Step) (*open, error) {
	if e.Config.Destination(step.Destination) == nil {
		return nil, adapters.Faultf(adapters.Missing, nil, "this worker's config has no such destination; put it back, or skip it")
	}
	return e.open(ctx, step.Case)
}

// openWithSlot is openAt, and also waits for one of the destination's concurrency slots. Do not join a shared scan
// before calling release, since that scan needs a slot of its own.
func (e *Engine) openWithSlot(ctx context.Context, step Step) (o *open, release func(), err error) {
	if o, err = e.openAt(ctx, step); err == nil {
		release, err = e.Stores.Acquire(ctx, step.Destination)
	}
	return o, release, err
}

// withSlot runs work while holding one of the destination's concurrency slots.
func (e *Engine) withSlot(ctx context.Context, destination string, work func() error) error {
	release, err := e.Stores.Acquire(ctx, destination)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

func (o *open) collection(destination, name string) (*config.Collection, error) {
	if c := o.Config.Collection(destination, name); c != nil {
		return c, nil
	}
	return nil, adapters.Faultf(adapters.Missing, nil, "this worker's config no longer lists %s; put it back, or skip the destination", name)
}

func (o *open) search(c *config.Collection) *find.Search { return o.wanted.In(c, o.file.Digests) }

func (o *open) version(c *config.Collection, r *adapters.Record) keyring.Digest {
	return record.Version(o.file.Digests, r, c)
}

// tally counts the manifest, and adds the receipt's exceptions that result from it.
func (e *Engine) tally(ctx context.Context, c *casefile.Case) (casefile.Tally, error) {
	tally, err := c.Tally(ctx)
	if err != nil {
		return tally, err
	}
	var unsaved common
	if err := c.Note(ctx, noteCommon, &unsaved); err != nil {
		return tally, err
	}
	for _, destination := range slices.Sorted(maps.Keys(unsaved.Passed)) {
		tally.Stay(erasure.PassedOver, destination, "", unsaved.Passed[destination])
	}
	if err := c.Note(ctx, noteUnmapped, &tally.Exceptions); err != nil {
		return tally, err
	}
	if c.Scoped() {
		var left outcome
		err := c.Note(ctx, noteOutcome, &left)
		if tally.Exceptions, tally.SaidElsewhere = append(tally.Exceptions, left.Exceptions...), left.SaidElsewhere; err != nil {
			return tally, err
		}
	}
	var traced tracing
	if err := c.Note(ctx, noteTracing, &traced); err != nil {
		return tally, err
	}
	for _, destination := range slices.Sorted(maps.Keys(traced.Untraced)) {
		tally.Stay(erasure.Untraced, destination, "", traced.Untraced[destination])
	}
	if e.Reader != nil {
		use, err := readerUseOf(ctx, c)
		if tally.ReaderTokens = use.Tokens; err != nil {
			return tally, err
		}
	}
	for _, s := range tally.Staying {
		tally.Exceptions = append(tally.Exceptions, receipt.Staying(e.Config, s.Kind, s.Destination, s.Collection, s.Records))
	}
	return tally, nil
}
