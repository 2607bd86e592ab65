package casefile

import (
	"context"
	"encoding/json"
	"errors"

	"unrecall/internal/casefile/internal/query"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/jackc/pgx/v5"

	"unrecall/internal/erasure"
)

const (
	noteRequest = "request"
	noteParties = "parties"
	noteSubject = "subject"
	// NoteVectors, followed by a destination's name, holds erased vectors that verification uses as queries.
	NoteVectors = "vectors/"
	// NoteVia holds the name of the API token or of the signed-in person that started the case.
	NoteVia = "via"
	// NoteListed holds the collections, as destination/name, in the config with which the request was filed.
	NoteListed = "listed"
	// NoteActor, followed by the id that a signal carries (its ticket), holds who sent the signal. NoteCancel holds who
	// asked to cancel the case.
	NoteActor  = "actor/"
	NoteCancel = "cancel"
)

// Note decrypts the note of this name. If there is no such note, into is left unchanged.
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

// SetNote stores a value, encrypted. The name is not encrypted, so it must contain no personal data.
func (c *Case) SetNote(ctx context.Context, name string, value any) error {
	return c.setNote(ctx, c.file.q, name, value)
}

// write runs a transaction that stores encrypted data. It locks the case's row, so that a late activity cannot write
// after the case's key has been destroyed.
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

// Request returns the erasure request that the case was created with.
func (c *Case) Request(ctx context.Context) (r erasure.Request, err error) {
	err = c.Note(ctx, noteRequest, c.asSealed(&r))
	return r, err
}

// asSealed wraps a request that has a scope in a JSON list. An old worker that does not know scopes would ignore the
// scope and erase the whole customer. It cannot decode the list, so it fails and leaves the case to a newer worker.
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
	return jsonv2.Unmarshal(plain, into, asWritten)
}

// asWritten makes jsonv2 read what encoding/json wrote. It is twice as fast, and a large case reads its items many times.
var asWritten = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))
