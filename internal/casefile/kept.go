package casefile

import (
	"context"
	"encoding/json"
	"errors"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
)

// These notes describe a scope. A later case needs them, because it cannot rebuild them once the records are deleted.
const (
	NoteLocated = "scope/located"
	NoteSaid    = NoteCopies + "said"
)

// Kept is the part of a closed case that is kept while its request is open: the request, and the resolved subject.
type Kept struct {
	Request erasure.Request `json:"request"`
	Parties Parties         `json:"parties"`
	// Notes holds NoteLocated and NoteSaid, if the request has a scope.
	Notes map[string]json.RawMessage `json:"notes,omitempty"`
}

// Kept returns the request and the resolved subject. Once the request has ended, it returns ErrNoKey.
func (c *Case) Kept(ctx context.Context) (Kept, error) { return c.keptIn(ctx, c.file.q) }

func (c *Case) keptIn(ctx context.Context, q *query.Queries) (k Kept, err error) {
	if !c.Sealed() {
		if c.keptKey == nil {
			return k, ErrNoKey
		}
		key, err := c.file.ring.Unwrap(c.keptKey, c.ID)
		if err == nil {
			err = (&Case{sealer: key.Sealer()}).unseal(c.kept, &k)
		}
		return k, err
	}
	err = errors.Join(c.note(ctx, q, noteRequest, c.asSealed(&k.Request)), c.note(ctx, q, noteParties, &k.Parties))
	k.Parties.Others, k.Parties.Listed = nil, false // do not save the other customers: the next case reads them again
	if c.Scoped() && !c.Status.Scope.Expired {
		k.Notes = map[string]json.RawMessage{}
		for _, name := range []string{NoteLocated, NoteSaid} {
			var note json.RawMessage
			if err = errors.Join(err, c.note(ctx, q, name, &note)); note != nil {
				k.Notes[name] = note
			}
		}
	}
	return k, err
}

// keep encrypts Kept with a key of its own, so that the case's key can be destroyed.
func (c *Case) keep(ctx context.Context, q *query.Queries, k Kept) error {
	key := keyring.NewKey()
	sealed, err := (&Case{sealer: key.Sealer()}).seal(k)
	if err != nil {
		return err
	}
	return q.Keep(ctx, query.KeepParams{ID: c.ID, Kept: sealed, KeptKey: c.file.ring.Wrap(key, c.ID)})
}
