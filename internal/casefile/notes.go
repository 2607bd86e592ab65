package casefile

import (
	"context"
	"encoding/json"
	"errors"

	"unrecall/internal/casefile/internal/query"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/erasure"
)

const (
	noteRequest = "request"
	noteParties = "parties"
	noteSubject = "subject"
	// NoteVectors, and a destination's name, is the note of erased vectors that verification queries with.
	NoteVectors = "vectors/"
	// NoteVia is the note of the token or the person signed in that started the case.
	NoteVia = "via"
	// NoteListed is the note of the collections, as destination/name, in the config of whoever filed the request.
	NoteListed = "listed"
	// NoteActor, and a signal's ticket, is the note of who sent it. NoteCancel is the erasure.Act of who asked to cancel.
	NoteActor  = "actor/"
	NoteCancel = "cancel"
)

// Note reads a sealed note. It leaves into as it is if there is none.
func (c *Case) Note(ctx context.Context, name string, into any) error {
	return c.note(ctx, c.file.q, name, into)
}

func (c *Case) note(ctx context.Context, q *query.Queries, name string, into any) error {
	if !c.Sealed() {
		return ErrNoKey
	}
	sealed, err := q.Note(ctx, query.NoteParams{CaseID: c.ID, Name: name})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return c.unseal(sealed, into)
}

// SetNote seals a value under a name that is not itself personal.
func (c *Case) SetNote(ctx context.Context, name string, value any) error {
	return c.setNote(ctx, c.file.q, name, value)
}

// write runs a transaction that stores something sealed. It holds the case's row, so that an
// attempt that outlived its activity cannot write after the case has been shredded.
func (c *Case) write(ctx context.Context, do func(*query.Queries) error) error {
	return c.file.transact(ctx, pgx.TxOptions{}, func(q *query.Queries) error {
		rows, err := q.LockCase(ctx, c.ID)
		if err != nil {
			return err
		}
		if rows == 0 {
			return ErrNoKey
		}
		return do(q)
	})
}

func (c *Case) setNote(ctx context.Context, q *query.Queries, name string, value any) error {
	sealed, err := c.seal(value)
	if err != nil {
		return err
	}
	rows, err := q.SetNote(ctx, query.SetNoteParams{CaseID: c.ID, Name: name, Sealed: sealed})
	if err == nil && rows == 0 {
		return ErrNoKey
	}
	return err
}

// Request returns what the case was asked.
func (c *Case) Request(ctx context.Context) (r erasure.Request, err error) {
	err = c.Note(ctx, noteRequest, c.asSealed(&r))
	return r, err
}

// asSealed puts a request with a scope into a list. A worker that knows no scopes would pass over that
// field and erase the whole owner; this it cannot read, so it leaves the case to one that can.
func (c *Case) asSealed(r *erasure.Request) any {
	if c.Scoped() {
		return &[1]*erasure.Request{r}
	}
	return r
}

func (c *Case) seal(v any) ([]byte, error) {
	if c.sealer == nil {
		return nil, ErrNoKey
	}
	plain, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return c.sealer.Seal(nil, nil, plain, nil), nil
}

func (c *Case) unseal(sealed []byte, into any) error {
	if c.sealer == nil {
		return ErrNoKey
	}
	plain, err := c.sealer.Open(nil, nil, sealed, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}
