package casefile

import (
	"context"
	"encoding/json"
	"errors"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
)

// The notes of a scope that a later case cannot make again, once its records have gone.
const (
	NoteLocated = "scope/located"
	NoteSaid    = NoteCopies + "said"
)

// Kept is what an open request keeps of a case: what was asked, and who the subject turned out to be.
type Kept struct {
	Request erasure.Request `json:"request"`
	Parties Parties         `json:"parties"`
	// Notes are those of a scope.
	Notes map[string]json.RawMessage `json:"notes,omitempty"`
}

// Kept can be read until the case's request ends. After that it gives ErrNoKey.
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
	k.Parties.Others, k.Parties.Listed = nil, false // other customers are read afresh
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

// keep seals Kept under a key of its own, so that the manifest's can be destroyed.
func (c *Case) keep(ctx context.Context, q *query.Queries, k Kept) error {
	key := keyring.NewKey()
	sealed, err := (&Case{sealer: key.Sealer()}).seal(k)
	if err != nil {
		return err
	}
	return q.Keep(ctx, query.KeepParams{ID: c.ID, Kept: sealed, KeptKey: c.file.ring.Wrap(key, c.ID)})
}
