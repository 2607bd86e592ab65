package casefile

import (
	"context"
	"fmt"
	"slices"

	"unrecall/internal/casefile/internal/query"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/plan/finding"
	"unrecall/internal/search/find"
	"unrecall/internal/search/recheck"
	"unrecall/internal/text/match"
)

// Terms returns the digests of the names and ids of erased subjects, and each subject's kind by case. If only is set,
// it returns just that case's.
func (f *File) Terms(ctx context.Context, only string) (terms map[keyring.Digest][]recheck.Term, kinds map[string]string, err error) {
	if _, err := f.Ready(ctx); err != nil {
		return nil, nil, err
	}
	rows, err := f.q.Terms(ctx, only)
	terms, kinds = map[keyring.Digest][]recheck.Term{}, map[string]string{}
	for _, row := range rows {
		if kinds[row.ID] = row.Kind; row.Kind != ScopeKind { // with a scope the customer stays, so their name is not looked for
			terms[row.Digest] = append(terms[row.Digest], recheck.Term{Case: row.ID, Role: row.Role})
		}
	}
	return terms, kinds, err
}

// Traces returns, by case, what erased cases did to the records of a collection. If only is set, it returns just that
// case's. It leaves out the case named by asking, and caches, where other customers' entries were deleted too and may
// come back.
func (f *File) Traces(ctx context.Context, only, asking string, c *config.Collection) (map[string]find.Traces, error) {
	rows, err := f.q.Traces(ctx, query.TracesParams{Root: only, Destination: c.Destination, Collection: c.Name})
	all := map[string]find.Traces{}
	for _, row := range rows {
		if row.State == plan.Kept {
			row.Action = plan.Keep
		}
		changed := row.Action == plan.Delete || row.Action.Rewrites() && row.Version != row.Expected
		if traces := all[row.Root]; c.Layer != config.Cache && row.CaseID != asking && (changed || row.Action == plan.Keep) {
			traces.Add(row.Ref, row.Version, plan.Trace{Class: row.Class, Action: row.Action, Expected: row.Expected, Named: row.Findings&(finding.Sure|finding.Derived) == finding.Sure})
			all[row.Root] = traces
		}
	}
	for _, source := range c.Sources {
		if err != nil || len(source.Key) > 0 {
			continue
		}
		rows, err = f.q.Traces(ctx, query.TracesParams{Root: only, Destination: source.Of.Destination, Collection: source.Of.Name})
		for _, row := range rows {
			if traces := all[row.Root]; row.Action == plan.Delete && !row.Reused {
				traces.AddSource(row.Ref)
				all[row.Root] = traces
			}
		}
	}
	return all, err
}

// Recheck returns the unfinished case that erases again what came back after the case of, and creates it if needed. A
// new one has an empty subject, which the recheck fills in from what it finds.
func (f *File) Recheck(ctx context.Context, of string) (*Case, error) {
	erased, err := f.q.OpenCase(ctx, of)
	if err != nil {
		return nil, err
	}
	repairs, err := f.q.Repairs(ctx, of)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(repairs, func(r query.RepairsRow) bool { return r.Open }); at >= 0 {
		return f.Case(ctx, repairs[at].ID)
	}
	request := erasure.Request{Subject: match.Party{Kind: erased.Kind}, Trigger: erased.Status.Trigger, RequestedBy: erasure.ByRecheck}
	if erased.Kind == ScopeKind {
		request.Subject.Kind, request.Scope = "", &erasure.Scope{}
	}
	c, _, err := f.Create(ctx, Opening{Request: request, RecheckOf: of, Idempotency: fmt.Sprintf("recheck %d of %s", len(repairs)+1, of)})
	return c, err
}

// Unstarted returns the cases that an interrupted recheck created and never started.
func (f *File) Unstarted(ctx context.Context, only string) ([]erasure.Returned, error) {
	rows, err := f.q.Unstarted(ctx, only)
	return column(rows, func(row query.UnstartedRow) erasure.Returned {
		return erasure.Returned{Of: row.RecheckOf, Case: row.ID}
	}), err
}
