package engine

import (
	"context"
	"slices"
	"strings"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/receipt"
	"unrecall/internal/text/match"
)

const noteActs = "acts"

// Act is an action that a person took on a case, such as approving or skipping, as the workflow recorded it.
type Act struct {
	Act    erasure.Act    `json:"act"`
	Sender erasure.Sender `json:"sender,omitzero"`
}

// acts adds this run's actions to those of earlier runs, fills in who took each, and returns them all.
func (o *open) acts(ctx context.Context, seen []Act) (all []erasure.Act, err error) {
	if err := o.file.Note(ctx, noteActs, &all); err != nil || len(seen) == 0 {
		return all, err
	}
	for _, s := range seen {
		act := s.Act
		switch {
		case act.Kind == erasure.DidCancel:
			err = o.file.Note(ctx, casefile.NoteCancel, &act.Actor)
		case s.Sender.Ticket != "":
			err = o.file.Note(ctx, casefile.NoteActor+s.Sender.Ticket, &act.Actor)
		case erasure.CheckLabel("by", s.Sender.By) == nil:
			act.By = s.Sender.By
		}
		if err != nil {
			return nil, err
		}
		act.By = receipt.Person(o.Matcher, act.By)
		if !slices.ContainsFunc(all, func(a erasure.Act) bool { return a.Kind == act.Kind && a.Of == act.Of && a.At.Equal(act.At) }) {
			all = append(all, act)
		}
	}
	return all, o.file.SetNote(ctx, noteActs, all)
}

// steps returns the manual steps that are not yet done. A recheck, a drill and a delete button's request have none.
func (o *open) steps(done []erasure.Act) (steps []erasure.ManualStep) {
	if o.file.RecheckOf != "" || o.request.Trigger == erasure.Business && (o.file.Scoped() || o.request.RequestedBy == erasure.ByDrill) {
		return nil
	}
	for _, d := range o.Config.Destinations {
		if d.Manual() && receipt.MarkedDone(done, d.Name) == nil {
			steps = append(steps, erasure.ManualStep{Destination: d.Name, Instructions: d.Instructions()})
		}
	}
	return steps
}

// noteRequest adds to a receipt who made the request and when, leaving out anything that names the subject.
func (o *open) noteRequest(ctx context.Context, r *erasure.Receipt) (err error) {
	if r.ReceivedAt, err = o.request.Received(o.file.ReceivedAt.UTC()); err != nil {
		return err
	}
	cases, err := o.file.OfRequest(ctx)
	if err != nil {
		return err
	}
	for _, c := range slices.Backward(cases) {
		if earlier := (erasure.Earlier{Case: c.ID}); c.Closed && c.ID != o.file.ID && c.Status.Changed() > 0 {
			for _, d := range c.Status.Destinations {
				earlier.Deleted, earlier.Rewritten = earlier.Deleted+d.Deleted, earlier.Rewritten+d.Rewritten
			}
			r.Earlier = append(r.Earlier, earlier)
		}
	}
	r.Closure = o.file.Status.Closure
	if p := o.Party; o.file.Pass > 0 && o.file.RecheckOf == "" && !o.file.Scoped() {
		for i, terms := range []int{len(p.AllIDs()), len(p.Name) + len(p.Aliases), len(p.Emails), len(p.Phones)} {
			if terms > 0 {
				r.SearchedBy = append(r.SearchedBy, []string{"id", "name", "email", "phone"}[i])
			}
		}
	}
	if e := r.Extension; e != nil && receipt.Names(o.Matcher, e.Reason) {
		e.Reason = receipt.WithheldWords
		if err := o.file.Reword(ctx, *e); err != nil {
			return err
		}
	}
	if err := o.file.Note(ctx, casefile.NoteVia, &r.RequestedVia); err != nil {
		return err
	}
	if r.RequestedBy, err = o.requester(ctx, r.RequestedVia); err != nil {
		return err
	}
	r.RequestedVia = receipt.Person(o.Matcher, r.RequestedVia)
	// Check the reference again, since the case may now know more of the subject's names than when the request was
	// filed.
	if r.Reference = o.file.Status.Reference; r.Reference != "" && erasure.Identifies(r.Reference, o.Party) {
		r.Reference = ""
		return o.file.DropReference(ctx)
	}
	return nil
}

// requester returns requested_by for the receipt. It withholds an e-mail address that may be the subject's, such as one
// that appears in their records.
func (o *open) requester(ctx context.Context, via string) (string, error) {
	by := o.request.RequestedBy
	if recorded := receipt.Person(o.Matcher, by); recorded != by || by == via || !strings.Contains(by, "@") {
		return recorded, nil
	}
	switch staff, known := receipt.Staff(o.Config.Controller, o.Party, by); {
	case staff:
		return by, nil
	case known:
		return receipt.WithheldAddress, nil
	}
	address, found := strings.ToLower(by), false
	err := o.file.EachBody(ctx, casefile.Filter{Listed: true}, func(it *plan.Item, body casefile.Body) error {
		for i := 0; i < len(body.Record.Fields) && !found && it.Own(); i++ {
			found = strings.Contains(strings.ToLower(strings.Join(match.Texts(body.Record.Fields[i].Value), " ")), address)
		}
		return nil
	})
	if found {
		return receipt.WithheldAddress, err
	}
	return by, err
}
