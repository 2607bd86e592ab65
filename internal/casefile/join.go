package casefile

import (
	"context"
	"errors"
	"slices"
	"time"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/erasure"
	"unrecall/internal/search/people"
)

// join attaches a new case to an open request for the same subject or scope, if there is one. The case then gets that
// request's dates. It returns the subject, completed with what the earlier cases found.
func (c *Case) join(ctx context.Context, q *query.Queries, o *Opening) (k Kept, err error) {
	k = Kept{Request: o.Request, Parties: Parties{Subject: o.Request.Subject}}
	s := stated{Request: c.ID, Trigger: c.Status.Trigger, ReceivedAt: c.Status.ReceivedAt, DueAt: c.Status.DueAt}
	var earlier []filed
	if o.RecheckOf == "" {
		if earlier, err = c.earlierCases(ctx, q, o); err != nil {
			return k, err
		}
	}
	for _, e := range earlier {
		s.Request = e.Status.RequestID()
		// Filing a request again must not restart the legal deadline. So take over the earlier case's deadline if it comes first, or if it
		// was extended.
		if was := e.Status; !was.DueAt.IsZero() && (s.DueAt.IsZero() || was.Extension != nil || s.Extension == nil && !was.DueAt.After(s.DueAt)) {
			s.ReceivedAt, s.DueAt, s.Extension, s.Trigger = was.ReceivedAt, was.DueAt, was.Extension, was.Trigger
		}
	}
	if k.Request.Trigger = s.Trigger; s.Trigger != o.Request.Trigger && k.Request.Mixed == erasure.Anonymize && !k.Request.AcceptRisk {
		k.Request.Mixed = "" // under this trigger, anonymizing needs AcceptRisk, so drop that choice
	}
	k.Request.ReceivedAt = s.ReceivedAt.Format(time.RFC3339Nano)
	k.inherit(identityOf(c.Digests, o.Request.Subject), earlier)
	if err := q.State(ctx, query.StateParams{Ids: column(earlier, func(e filed) string { return e.ID }), Stated: s.json()}); err != nil {
		return k, err
	}
	s.Reference, s.Scope = o.Request.Reference, o.Request.Scope.Extent()
	for i := 0; s.Reference == "" && i < len(earlier); i++ {
		s.Reference = earlier[i].Status.Reference
	}
	p := query.FollowParams{ID: c.ID, Follows: o.Follows, Stated: s.json(), Scope: c.scope}
	if o.TypedAs != "" {
		p.TypedAs = new(c.Digests.Digest("typed as", o.TypedAs))
	}
	return k, errors.Join(q.Follow(ctx, p), q.Lead(ctx, s.Request))
}

// earlierCases returns the cases of the open request that a new case continues, newest first.
func (c *Case) earlierCases(ctx context.Context, q *query.Queries, o *Opening) ([]filed, error) {
	if err := q.LockRequests(ctx, c.scope); err != nil {
		return nil, err
	}
	who := identityOf(c.Digests, o.Request.Subject)
	all, err := c.unmet(ctx, q, who, o.Follows)
	at := slices.IndexFunc(all, func(e filed) bool {
		unknown := e.ID == o.Follows && len(e.asked) == 0 && e.scope == nil // the case to follow was refused, so it has no subject to compare
		return unknown || c.sameScope(e.Case) || !c.Scoped() && e.isFor(who)
	})
	if err != nil || at < 0 {
		return nil, err
	}
	request := all[at].Status.RequestID()
	all, err = c.unmet(ctx, q, nil, request)
	return slices.DeleteFunc(all, func(e filed) bool { return e.Status.RequestID() != request }), err
}

// inherit adds to the subject what the request's earlier cases found out. If the new filing omits some details, that
// may be a correction, so they are inherited only when an earlier case has changed records and they may no longer be
// findable. If the details could be another customer's, it sets Guess, so that a person must approve the plan.
func (k *Kept) inherit(who identity, earlier []filed) {
	changed := slices.ContainsFunc(earlier, func(e filed) bool { return e.Status.Changed() > 0 })
	at := slices.IndexFunc(earlier, func(e filed) bool {
		return e.kept != nil && e.Status.State != erasure.Refused && (!e.Scoped() || e.kept.Notes != nil)
	})
	if at < 0 {
		return
	}
	e, was := earlier[at], earlier[at].kept.Parties
	tied := e.found.agrees(who, byID, byEmail) || !e.asked.lacks(who)
	repeated := tied && !who.lacks(e.asked)
	if !changed && (!repeated || was.Guess != "" || was.Cautious || e.Scoped()) {
		return
	}
	if e.Scoped() {
		// Reuse the earlier case's owner, unless this request gives an id that the earlier case did not find. Such an owner is checked
		// against the records instead.
		if !e.found.lacks(who, byName, byEmail, byPhone, "hash") {
			k.Parties, k.Notes = was, e.kept.Notes
		}
		return
	}
	p := &k.Parties
	p.Subject = people.Merge(p.Subject, was.Subject)
	p.Subject.Conversations = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Subject.Conversations, was.Subject.Conversations))))
	if len(p.Subject.Contacts) == 0 {
		p.Subject.Contacts = was.Subject.Contacts
	}
	p.Shared, p.Ties.Claims, p.Guess, p.Cautious, p.AliasesBy = was.Shared, was.Ties.Claims, was.Guess, was.Cautious, was.AliasesBy
	if p.Guess == "" && (!tied || who.lacks(e.asked, byName, byEmail, byPhone, "hash")) {
		p.Guess = "the subject's details were completed from case " + e.ID + ", which was filed with others"
	}
}
