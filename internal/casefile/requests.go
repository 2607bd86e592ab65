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

// stated is the part of a status that belongs to the request. Its fields override those that the workflow publishes.
type stated struct {
	Request    string             `json:"request,omitempty"`
	Trigger    string             `json:"trigger,omitempty"`
	Reference  string             `json:"reference,omitempty"`
	Scope      *erasure.Extent    `json:"scope,omitempty"`
	ReceivedAt time.Time          `json:"received_at,omitzero"`
	DueAt      time.Time          `json:"due_at,omitzero"`
	Extension  *erasure.Extension `json:"extension,omitempty"`
	Met        bool               `json:"met,omitempty"`
	Closure    *erasure.Closure   `json:"closure,omitempty"`
}

func (s stated) json() []byte {
	text, _ := json.Marshal(s) // only an invalid time could fail, and the times were validated
	return text
}

// TypedAs returns the id of the latest case that was started by hand under this workflow id, or ErrNoCase.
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

// OfRequest returns all cases of the same request, including this one, newest first.
func (c *Case) OfRequest(ctx context.Context) ([]*Case, error) {
	ids, err := c.file.q.OfRequest(ctx, c.Status.RequestID())
	if err != nil {
		return nil, err
	}
	return c.file.openAll(ctx, c.file.q, c.Digests, ids)
}

// CloseRequest ends the case's request without erasing, and destroys the subject's details that the request kept.
func (c *Case) CloseRequest(ctx context.Context, closure erasure.Closure) error {
	return c.file.transact(ctx, pgx.TxOptions{}, func(q *query.Queries) error {
		if err := q.LockRequests(ctx, c.scope); err != nil {
			return err
		}
		ids, err := q.OfRequest(ctx, c.Status.RequestID())
		return errors.Join(err, q.State(ctx, query.StateParams{Ids: ids, Stated: stated{Closure: &closure}.json()}), q.DropKept(ctx, ids))
	})
}

// OpenCases returns the ids of the cases that should have a run under way.
func (f *File) OpenCases(ctx context.Context) ([]string, error) { return f.q.OpenCases(ctx) }

// Extend moves the request's due date. It reports false if that has been extended before.
func (c *Case) Extend(ctx context.Context, due time.Time, e erasure.Extension) (bool, error) {
	rows, err := c.file.q.Extend(ctx, query.ExtendParams{Request: c.Status.RequestID(), Stated: stated{DueAt: due, Extension: &e}.json()})
	return rows > 0, err
}

// Reword replaces the request's extension. It is used when the extension's reason turns out to name the subject.
func (c *Case) Reword(ctx context.Context, e erasure.Extension) error {
	ids, err := c.file.q.OfRequest(ctx, c.Status.RequestID())
	return errors.Join(err, c.file.q.State(ctx, query.StateParams{Ids: ids, Stated: stated{Extension: &e}.json()}))
}

// DropReference removes the request's reference. It is used when the reference turns out to name the subject.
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
