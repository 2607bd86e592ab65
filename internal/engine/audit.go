package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/text/match"
)

// Ending is how a run ended, as far as the workflow knows.
type Ending struct {
	// Status has the state in which the steps stopped. receipt.Final works out the final state from it.
	Status    erasure.Status            `json:"status"`
	Checks    map[string]erasure.Checks `json:"checks"`
	Approved  bool                      `json:"approved,omitempty"`
	FollowUps int                       `json:"follow_ups,omitempty"`
	Acts      []Act                     `json:"acts,omitempty"`
}

// Audit appends the run's receipt to the audit log, and then closes the case, destroying its key.
// It returns the final status. A repeat appends nothing.
func (e *Engine) Audit(ctx context.Context, run string, end Ending) (erasure.Status, error) {
	status := end.Status
	entry := status.Case + "/" + run
	c, err := e.Casefile.Case(ctx, status.Case)
	if err != nil {
		return status, err
	}
	if c.Entry == entry {
		return c.Status, nil
	}
	o, err := e.open(ctx, status.Case)
	if err != nil {
		return status, err
	}
	e.hub.Leave(status.Case)
	r, err := o.receipt(ctx, end)
	if err != nil {
		return status, err
	}
	text, err := json.Marshal(r)
	if err != nil {
		return status, err
	}
	if text, err = e.Log.Append(ctx, entry, text); err != nil {
		return status, err
	}
	r = erasure.Receipt{}
	if err := json.Unmarshal(text, &r); err != nil {
		return status, err
	}
	status.DueAt, status.Scope = r.DueAt, r.Scope
	status.State, status.Why, status.Exceptions, status.Destinations = r.State, r.Why, r.Exceptions, nil
	for _, d := range r.Destinations {
		status.Destinations = append(status.Destinations, d.Destination)
	}
	e.subjects.Delete(subjectKey{c.ID, c.Revision})
	if err := c.Close(ctx, status, entry); err != nil {
		return status, err
	}
	slog.InfoContext(ctx, "case closed", "case", c.ID, "state", status.State)
	return status, nil
}

func (o *open) receipt(ctx context.Context, end Ending) (erasure.Receipt, error) {
	c, status, now := o.file, end.Status, time.Now().UTC().Truncate(time.Millisecond)
	r := erasure.Receipt{
		Format: erasure.ReceiptFormat, Case: c.ID, Runs: c.Runs, State: status.State, Why: status.Why,
		Subject: fmt.Sprintf("%x", c.Subject), Trigger: status.Trigger, RecheckOf: c.RecheckOf,
		DueAt: c.Status.DueAt, Extension: c.Status.Extension, StartedAt: status.StartedAt, ClosedAt: now,
		Approved: end.Approved, FollowUps: end.FollowUps,
	}
	var err error
	if r.Decisions, err = c.Decisions(ctx); err != nil {
		return r, err
	}
	for i, d := range r.Decisions {
		if !erasure.Automatic(d.Reviewer) {
			r.Decisions[i].Reviewer = receipt.Person(o.Matcher, d.Reviewer)
		}
	}
	if err := o.noteRequest(ctx, &r); err != nil {
		return r, err
	}
	if r.Acts, err = o.acts(ctx, end.Acts); err != nil {
		return r, err
	}
	holds, err := c.HoldCounts(ctx)
	if err != nil {
		return r, err
	}
	// The receipt's exceptions that follow from the config, such as backups, are replaced with dated ones. Those that
	// follow from the manifest are dropped, and added again below with final counts.
	undated := o.known(time.Time{})
	r.Exceptions = append(o.known(now), slices.DeleteFunc(slices.Clone(status.Exceptions), func(e erasure.Exception) bool {
		return slices.Contains(undated, e) || slices.Contains([]erasure.ExceptionKind{erasure.PassedOver, erasure.RetainedRows, erasure.KeyStays, erasure.FileOutside, erasure.EchoesKept, erasure.Untraced}, e.Kind)
	})...)
	for _, h := range holds {
		if receipt.Names(o.Matcher, h.Ground) { // the ground contains an alias that was added after the hold
			if err := c.Reground(ctx, h.Ground, receipt.WithheldWords); err != nil {
				return r, err
			}
			h.Ground = receipt.WithheldWords
		}
		r.Exceptions = append(r.Exceptions, receipt.Hold(h.Destination, h.PlacedBy, h.Ground, h.ReviewBy, h.Records))
	}
	idOnly := o.Party.Name == "" && len(o.Party.Aliases)+len(o.Party.Emails)+len(o.Party.Phones) == 0 && c.RecheckOf == "" && !c.Scoped()
	if idOnly && o.Config.Directory != nil {
		earlier, err := o.Casefile.Cases(ctx, match.Terms(match.Party{IDs: o.Party.AllIDs()}))
		if err != nil {
			return r, err
		}
		if id := receipt.Abandoned(earlier); id != "" {
			r.Exceptions = append(r.Exceptions, receipt.IDOnly(id))
		}
	}
	unknown, err := o.reconcile(ctx)
	if err != nil {
		return r, err
	}
	tally, err := o.tally(ctx, c) // count again, since after a cancel the workflow's counts can miss the last batch
	if err != nil {
		return r, err
	}
	r.Exceptions = append(slices.DeleteFunc(r.Exceptions, func(e erasure.Exception) bool { return slices.Contains(tally.Exceptions, e) }), tally.Exceptions...)
	if r.Scope = o.request.Scope.Extent(); r.Scope != nil {
		r.Scope.SaidElsewhere = tally.SaidElsewhere
	}
	for _, e := range tally.Exceptions {
		if e.Kind == erasure.PassedOver {
			r.PassedOver += e.Count
		}
	}
	for _, d := range status.Destinations {
		if d = tally.Into(d); unknown[d.Name] > 0 {
			d.Problems = append(d.Problems, receipt.Count(unknown[d.Name], "record")+" counted as left may have gone, since the store did not answer")
		}
		if d.State == erasure.Verified && slices.ContainsFunc(o.steps(r.Acts), func(s erasure.ManualStep) bool { return s.Destination == d.Name }) {
			d.State = erasure.Pending // the manual step was added to the config while the case ran
		}
		calls, err := c.Calls(ctx, d.Name)
		if err != nil {
			return r, err
		}
		r.Destinations = append(r.Destinations, erasure.ReceiptDestination{Destination: d, Checks: end.Checks[d.Name], Calls: calls})
		if d.Held > 0 && !slices.ContainsFunc(holds, func(h casefile.HoldCount) bool { return h.Destination == d.Name }) {
			r.Exceptions = append(r.Exceptions, receipt.Released(d.Name, c.ID, d.Held))
		}
	}
	receipt.Finish(&r, o.Config)
	if len(r.SearchedBy) > 0 && idOnly {
		r.Notes = append(r.Notes, "Only an id was known of the subject, so mentions by name or e-mail were not looked for.")
	} else if len(r.SearchedBy) > 0 && !slices.Contains(r.SearchedBy, "name") {
		r.Notes = append(r.Notes, "No name was known of the subject, so mentions by name were not looked for.")
	}
	use, err := readerUseOf(ctx, c)
	if err != nil {
		return r, err
	}
	r.Notes = append(r.Notes, use.note()...)
	if o.parties.Guess != "" && !c.Scoped() {
		r.Notes = append(r.Notes, "Who the subject is was not certain: "+o.parties.Guess+".")
	}
	for _, reviewer := range o.parties.AliasesBy {
		r.Notes = append(r.Notes, "An alias was added during review by "+receipt.Person(o.Matcher, reviewer)+".")
	}
	for _, reviewer := range o.parties.WithdrawnBy {
		r.Notes = append(r.Notes, "An alias was withdrawn by "+receipt.Person(o.Matcher, reviewer)+", before any record was decided or changed because of it.")
	}
	return r, nil
}
