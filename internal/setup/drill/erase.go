package drill

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

const (

	// workerPatience is how long the drill waits for a worker to answer, and cancelPatience is how
	// long it waits for a cancelled case to stop.
	workerPatience = 20 * time.Second
	cancelPatience = 30 * time.Second
)

var errNoWorker = errors.New("no worker is answering; start one with: worker")

// erase erases the canary as a real request would. It returns false if the drill cannot go on. The
// case gets only the user's id: given the secret too, it would find more than a real case could.
func (d *drill) erase(ctx context.Context) bool {
	d.progress("erasing the canary")
	if d.config.Drill.Delete != nil {
		d.report.ErasedBy = "app"
		if err := d.app.delete(ctx, d.canary); err != nil {
			d.check(ctx, "erase", Fail, "%v", err)
		} else {
			d.check(ctx, "erase", Pass, "the app's own delete call succeeded")
		}
		return ctx.Err() == nil
	}
	d.report.ErasedBy = "workflow"
	status, err := d.runCase(ctx, match.Party{ID: d.canary.user}, nil)
	d.report.Case = status.Case
	switch {
	case err != nil:
		d.check(ctx, "erase", Inconclusive, "%v", err)
		return false
	case status.State == erasure.Erased, status.State == erasure.ErasedWithExceptions:
		d.check(ctx, "erase", Pass, "case %s ended %s", status.Case, status.State)
	case status.State == erasure.AwaitingApproval, status.State == erasure.AwaitingReview:
		d.check(ctx, "erase", Inconclusive, "case %s was %s, which the drill does not decide, so it was cancelled", status.Case, status.State)
		return false
	default:
		why := status.Why
		for _, trouble := range status.Attention {
			why = trouble.Destination + ": " + trouble.Cause
		}
		d.check(ctx, "erase", Fail, "case %s came to %s (%s)", status.Case, status.State, cmp.Or(why, "check the config's owner fields"))
	}
	return ctx.Err() == nil
}

// runCase runs an erasure case, and cancels it if it does not close by itself. Mixed items are
// redacted, and uncertain matches are kept.
func (d *drill) runCase(ctx context.Context, subject match.Party, scope *erasure.Scope) (erasure.Status, error) {
	if slices.ContainsFunc(d.config.Destinations, func(to *config.Destination) bool { return to.By == "email" }) {
		subject.Emails = []string{subject.ID + "@" + subject.ID + ".invalid"} // those destinations need an e-mail address to delete by
	}
	request := erasure.Request{Subject: subject, Scope: scope, Trigger: erasure.Business, RequestedBy: erasure.ByDrill, Mixed: erasure.Redact}
	started, _, err := d.service.Start(context.WithoutCancel(ctx), request, cases.Origin{})
	id := started.Case
	if err != nil {
		d.stuck = true
		return erasure.Status{Case: id}, err
	}
	status, err := d.wait(ctx, id)
	if err == nil && status.State == erasure.AwaitingReview && slices.ContainsFunc(status.Waiting, func(w erasure.Waiting) bool { return w.Class == erasure.Uncertain }) {
		keep := erasure.Review{Reviewer: erasure.ByDrill, Decision: erasure.Keep, All: erasure.Uncertain}
		if _, err = d.service.Review(ctx, id, casefile.Ticket{Review: keep}); err == nil {
			status, err = d.wait(ctx, id)
		}
	}
	if status.Case = id; err != nil || !status.State.Closed() || status.State == erasure.Incomplete {
		d.stuck = ctx.Err() == nil
		d.cancel(context.WithoutCancel(ctx), id, errors.Is(err, errNoWorker))
	}
	return status, err
}

func (d *drill) wait(ctx context.Context, id string) (erasure.Status, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	heard := time.Now()
	status, err := d.service.Wait(ctx, id, func(_ erasure.Status, live bool) {
		if live {
			heard = time.Now()
		} else if time.Since(heard) > workerPatience {
			stop(errNoWorker)
		}
	})
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return status, err
}

func (d *drill) cancel(ctx context.Context, id string, noWorker bool) {
	ctx, stop := context.WithTimeout(ctx, cancelPatience)
	defer stop()
	if noWorker { // do not wait: the next worker to start closes the case
		_ = d.service.Temporal.CancelWorkflow(ctx, id, "") // ignore an error: the report lists the case as open anyway
	} else if status, err := d.service.Cancel(ctx, id, nil); err == nil || status.State != "" && status.State.Closed() && status.State != erasure.Incomplete {
		return
	}
	d.stuck = true
	d.leave("case %s is still open; once a worker runs: starter cancel %[1]s", id)
}
