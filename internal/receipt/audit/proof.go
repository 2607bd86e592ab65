package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"
)

// Proof shows that an entry is in the log, to someone who has only a public key.
type Proof struct {
	ID string `json:"id"`
	// Entry is left out of the JSON: a bundle holds it as a file of its own.
	Entry []byte `json:"-"`
	// Position counts from zero.
	Position int64 `json:"position"`
	// Path is the RFC 6962 audit path from the entry to the checkpoint's root.
	Path tlog.RecordProof `json:"path"`
	// Checkpoint is the log's signed size and root.
	Checkpoint []byte `json:"-"`
}

// Prove returns the audit log entry with this id and its proof. The checkpoint is signed with the current keys.
func (l *Log) Prove(ctx context.Context, id string) (proof Proof, err error) {
	err = l.read(ctx, func(t *tree) error {
		if proof, err = t.prove(id); err != nil {
			return err
		}
		proof.Checkpoint, err = l.Sign(checkpointText(t.Tree))
		return err
	})
	return proof, err
}

func (t *tree) prove(id string) (Proof, error) {
	p := Proof{ID: id}
	err := t.tx.QueryRow(t.ctx, `SELECT position, entry FROM audit_log WHERE id = $1`, id).Scan(&p.Position, &p.Entry)
	if errors.Is(err, pgx.ErrNoRows) {
		return Proof{}, ErrNotFound
	}
	if err != nil {
		return Proof{}, err
	}
	if p.Path, err = tlog.ProveRecord(t.N, p.Position, t); err != nil {
		return Proof{}, err
	}
	if tlog.CheckRecord(p.Path, t.N, t.Hash, p.Position, leaf(id, p.Entry)) != nil {
		return Proof{}, fmt.Errorf("%w: entry %d is not what was signed", ErrTampered, p.Position+1)
	}
	return p, nil
}

// Check verifies the proof against the keys, and returns the number of entries that the log then had.
func (p Proof) Check(keys []PublicKey) (size int64, err error) {
	head, _, err := openCheckpoint(p.Checkpoint, keys)
	if err != nil {
		return 0, fmt.Errorf("the checkpoint is bad: %w", err)
	}
	if tlog.CheckRecord(p.Path, head.N, head.Hash, p.Position, leaf(p.ID, p.Entry)) != nil {
		return 0, errors.New("the proof does not lead from the entry to the signed checkpoint")
	}
	return head.N, nil
}
