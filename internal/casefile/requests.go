package casefile

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/erasure"
)

// stated is the part of a status that people give. It is laid over what the workflow publishes.
type stated struct {
	Reference string             `json:"reference,omitempty"`
	Scope     *erasure.Extent    `json:"scope,omitempty"`
	DueAt     time.Time          `json:"due_at,omitzero"`
	Extension *erasure.Extension `json:"extension,omitempty"`
}

func (c *Case) follow(ctx context.Context, q *query.Queries, o Opening) (err error) {
	p := query.FollowParams{ID: c.ID, Follows: o.Follows}
	if o.TypedAs != "" {
		p.TypedAs = new(c.Digests.Digest("typed as", o.TypedAs))
	}
	if p.Stated, err = json.Marshal(stated{Reference: o.Request.Reference, Scope: o.Request.Scope.Extent()}); err != nil {
		return err
	}
	return q.Follow(ctx, p)
}

// TypedAs returns the id of the latest case that was typed under a workflow id, or ErrNoCase.
func (f *File) TypedAs(ctx context.Context, workflowID string) (string, error) {
	digests, err := f.Ready(ctx)
	if err != nil {
		return "", err
	}
	id, err := f.q.CaseTypedAs(ctx, new(digests.Digest("typed as", workflowID)))
	if errors.Is(err, pgx.ErrNoRows) {
		return "", ErrNoCase
	}
	return id, err
}

// Successors gives, for every case or for only one, the latest case that has taken its request up.
func (f *File) Successors(ctx context.Context, only string) (map[string]string, error) {
	rows, err := f.q.Successors(ctx, only)
	later := map[string]string{}
	for _, row := range rows {
		later[row.ID] = row.Later
	}
	return later, err
}

// OpenCases returns the ids of the cases that should have a run under way.
func (f *File) OpenCases(ctx context.Context) ([]string, error) { return f.q.OpenCases(ctx) }

// Extend moves the due date. It reports false if the case has been extended before.
func (c *Case) Extend(ctx context.Context, due time.Time, e erasure.Extension) (bool, error) {
	text, err := json.Marshal(stated{DueAt: due, Extension: &e})
	if err != nil {
		return false, err
	}
	rows, err := c.file.q.Extend(ctx, query.ExtendParams{ID: c.ID, Stated: text})
	return rows == 1, err
}

// DropReference removes a reference that has turned out to name the subject.
func (c *Case) DropReference(ctx context.Context) error { return c.file.q.DropReference(ctx, c.ID) }

// SignOut ends a session on every worker.
func (f *File) SignOut(ctx context.Context, session string, ends time.Time) error {
	digests, err := f.Ready(ctx)
	if err != nil {
		return err
	}
	return f.q.SignOut(ctx, query.SignOutParams{Session: digests.Digest("session", session), Ends: ends})
}

// SignedOut reports whether a session has been ended.
func (f *File) SignedOut(ctx context.Context, session string) (bool, error) {
	digests, err := f.Ready(ctx)
	if err != nil {
		return false, err
	}
	return f.q.SignedOut(ctx, digests.Digest("session", session))
}
