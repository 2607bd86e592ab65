package engine

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/text/match"
)

// SmallCase is the number of items up to which planning and verifying take well under a second.
const SmallCase = 5000

// Brief is what the workflow needs to know of a case and of the worker's config.
type Brief struct {
	Trigger string `json:"trigger"`
	DryRun  bool   `json:"dry_run,omitempty"`
	// Scope is set if the request is for less than a whole customer.
	Scope *erasure.Extent `json:"scope,omitempty"`
	// Refused says why a typed request was invalid. Such a case only records the refusal.
	Refused string `json:"refused,omitempty"`
	// Small is true if the manifest has at most SmallCase items. The workflow then uses local activities.
	Small bool `json:"small,omitempty"`
	// NoID is true while the subject is known by name or e-mail alone.
	NoID      bool      `json:"no_id,omitempty"`
	StartedAt time.Time `json:"started_at"`
	DueAt     time.Time `json:"due_at,omitzero"`
	// Pass and Round are where an earlier run left off.
	Pass  int `json:"pass,omitempty"`
	Round int `json:"round,omitempty"`

	Destinations []string `json:"destinations"`
	// Resolvers are the destinations that can complete the subject, in order: the directory, people tables, then
	// graphs.
	Resolvers      []Resolver          `json:"resolvers,omitempty"`
	AttentionAfter time.Duration       `json:"attention_after"`
	Exceptions     []erasure.Exception `json:"exceptions,omitempty"`
	// Steps are the manual steps that have yet to be marked done.
	Steps []erasure.ManualStep `json:"steps,omitempty"`
	// Unchecked are the destinations that no search can verify.
	Unchecked []string `json:"unchecked,omitempty"`
	// Workers has one Temporal task queue name for each worker process, if several are running.
	Workers []string `json:"workers,omitempty"`
	// Page is the case's address on the review page, if that is served.
	Page    string         `json:"page,omitempty"`
	Webhook bool           `json:"webhook,omitempty"`
	Tally   casefile.Tally `json:"tally"`
}

// Begin records the run in the casefile, and returns what the workflow needs to know about the case.
func (e *Engine) Begin(ctx context.Context, run string, step Step) (Brief, error) {
	o, err := e.open(ctx, step.Case)
	if err != nil {
		return Brief{}, err
	}
	c := o.file
	if err := cmp.Or(c.Begin(ctx, run), e.followHolds(ctx)); err != nil {
		return Brief{}, err
	}
	slog.InfoContext(ctx, "case started", "case", c.ID, "trigger", o.request.Trigger, "dry_run", o.request.DryRun)
	brief := Brief{
		Trigger: o.request.Trigger, DryRun: o.request.DryRun, NoID: len(o.Party.AllIDs()) == 0, StartedAt: c.Status.StartedAt, DueAt: c.Status.DueAt,
		Small: c.LastItem <= SmallCase, Pass: c.Pass, Round: c.Round, AttentionAfter: e.Config.Limits.AttentionAfter,
		Scope: o.request.Scope.Extent(), Exceptions: o.known(time.Time{}), Page: e.page(c.ID), Webhook: e.Config.Webhook != nil,
	}
	if err := c.Note(ctx, noteRefused, &brief.Refused); err != nil {
		return brief, err
	}
	acts, err := o.acts(ctx, nil)
	if brief.Steps = o.steps(acts); err != nil {
		return brief, err
	}
	if e.Config.Directory != nil {
		brief.Resolvers = append(brief.Resolvers, Resolver{Destination: e.Config.Directory.Destination})
	}
	if c.Pass == 0 && c.RecheckOf == "" { // only before the first pass, since later the subject's rows may be deleted
		brief.Resolvers = append(brief.Resolvers, e.peopleResolvers()...)
	}
	for _, d := range e.Config.Destinations {
		brief.Destinations = append(brief.Destinations, d.Name)
		if d.Unverified || d.Service() && c.Scoped() {
			brief.Unchecked = append(brief.Unchecked, d.Name)
		}
		if len(d.ContactsVia) > 0 {
			brief.Resolvers = append(brief.Resolvers, Resolver{Destination: d.Name, Graph: true})
		}
	}
	// A request with a scope usually skips the resolvers, because the records that it names show their owner. The first pass still runs them
	// if the scope is a topic, or if the subject has a name or address but no id.
	if c.Scoped() && (c.Pass > 0 || !brief.Scope.Topic && (!brief.NoID || len(match.Terms(o.Party)) == 0)) {
		brief.Resolvers = nil
	}
	if brief.Tally, err = e.tally(ctx, c); err != nil {
		return brief, err
	}
	// Keep an unfinished destination in the case, even if it has been removed from the config.
	for _, d := range slices.Concat(c.Status.Destinations, brief.Tally.Destinations) {
		unfinished := d.Left > 0 || d.State != "" && d.State != erasure.Verified && receipt.MarkedDone(acts, d.Name) == nil
		if unfinished && !slices.Contains(brief.Destinations, d.Name) {
			brief.Destinations = append(brief.Destinations, d.Name)
		}
	}
	return brief, nil
}

// known returns the exceptions that follow from the config alone, as receipt.Known does.
func (o *open) known(erased time.Time) []erasure.Exception {
	all := receipt.Known(o.Config, erased)
	if o.file.Scoped() {
		return receipt.KnownInScope(o.Config, all)
	}
	return all
}

func (e *Engine) page(id string) string {
	if e.Config.HTTP.Listen == "" {
		return ""
	}
	return erasure.Page(e.Config.HTTP.PublicURL, id)
}

// Publish stores the status in the casefile, from which cases are listed. If a failing store is blocking a deletion, it
// also returns current counts, which the workflow would otherwise get only when the deletion ends.
func (e *Engine) Publish(ctx context.Context, status erasure.Status) ([]erasure.Destination, error) {
	c, err := e.Casefile.Case(ctx, status.Case)
	if err != nil {
		return nil, err
	}
	var tally casefile.Tally
	if status.State == erasure.NeedsAttention && status.Step == "delete" {
		if tally, err = c.Tally(ctx); err != nil {
			return nil, err
		}
	}
	status.DueAt = c.Status.DueAt // the due date comes from the casefile, so that a signal alone cannot change it
	return tally.Destinations, c.Publish(ctx, status)
}

// Count returns the numbers of records in the case's manifest, for its status and receipt.
func (e *Engine) Count(ctx context.Context, step Step) (casefile.Tally, error) {
	c, err := e.Casefile.Case(ctx, step.Case)
	if err != nil {
		return casefile.Tally{}, err
	}
	return e.tally(ctx, c)
}
