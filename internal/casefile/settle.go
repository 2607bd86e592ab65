package casefile

import (
	"context"
	"errors"
	"slices"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/erasure"
)

// settle ends the request if this case has fulfilled it. Otherwise it saves the subject for the request's next case.
func (c *Case) settle(ctx context.Context, q *query.Queries, status erasure.Status) error {
	now, err := c.file.open(ctx, q, c.Digests, c.ID) // reread the case, since its request may have been closed or joined
	if err != nil || !now.Sealed() {
		return err
	}
	kept, err := now.keptIn(ctx, q)
	if err != nil {
		return err
	}
	request, who, nothing := now.Status.RequestID(), identityOf(c.Digests, kept.Parties.Subject), status.State == erasure.NothingFound
	met := status.State.Erased() || nothing && (c.Scoped() || c.RecheckOf != "")
	if !met && nothing && len(who.sure()) > 0 { // nothing was found, so the request is met if an earlier case erased the subject
		if met, err = q.ErasedBefore(ctx, who.all()); err != nil {
			return err
		}
	}
	switch {
	case met:
		return now.meet(ctx, q, kept, status.State.Erased())
	case now.Status.Met || now.Status.Closure != nil:
		err = q.DropKept(ctx, []string{c.ID})
	case !nothing || !now.Status.DueAt.IsZero():
		if status.Changed() == 0 && request == c.ID { // no record was changed, so drop the saved texts: a later case can read them again
			kept.Notes = nil
		}
		err = now.keep(ctx, q, kept)
	}
	return errors.Join(err, q.Lead(ctx, request))
}

// meet ends the case's request as fulfilled. If the case erased a whole subject, their other open requests end too.
func (c *Case) meet(ctx context.Context, q *query.Queries, kept Kept, erased bool) error {
	request, whole := c.Status.RequestID(), erased && !c.Scoped()
	asked, who := identityOf(c.Digests, kept.Request.Subject), identityOf(c.Digests, kept.Parties.Subject)
	others, err := c.unmet(ctx, q, who, request)
	if err != nil {
		return err
	}
	ended, requests := []string{c.ID}, []string{request}
	for _, e := range others {
		switch theirs := e.Status.RequestID(); {
		case theirs == request && !c.Scoped() && e.asked.contradicts(who) && !asked.agrees(e.asked, byName):
			// The earlier case e had the same id by mistake, and was for another person. Leave e's request open, and record this case as a
			// request of its own.
			requests = slices.Insert(requests, 0, c.ID)
		case theirs == request, c.sameScope(e.Case), whole && e.isFor(who) && e.found.agrees(who, byID, byEmail),
			whole && e.Scoped() && e.Status.State != erasure.Refused && e.found.agrees(who, byID):
			ended, requests = append(ended, e.ID), append(requests, theirs)
		}
	}
	err = errors.Join(q.State(ctx, query.StateParams{Ids: ended, Stated: stated{Request: requests[0], Met: true}.json()}), q.DropKept(ctx, ended))
	for _, id := range requests {
		err = errors.Join(err, q.Lead(ctx, id))
	}
	return err
}
