// Package audit is the append-only, signed log of what Unrecall did, kept in the casefile's
// Postgres. It may depend only on package keyring.
//
// The entries are the leaves of a Merkle tree, and each append signs the new root. The database is
// not trusted: whatever is read from it is checked against a signature by one of the caller's keys.
package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"unrecall/internal/keyring"
)

var (
	// ErrNotFound means that the log has no entry of that id.
	ErrNotFound = errors.New("the audit log has no such entry")
	// ErrTampered means that the log's table differs from what was signed.
	ErrTampered = errors.New("the audit log has been altered")
	// ErrUnknownSigner means that the key is wrong, or that someone rewrote the log with another
	// key.
	ErrUnknownSigner = errors.New("the audit log was not signed with UNRECALL_KEY; if the key was changed, " +
		"list the earlier one in UNRECALL_OLD_KEYS, or its public key in evidence.public_keys; if not, the log has been altered")
)

// Log is the audit log. Any number of processes may use it at once.
type Log struct {
	pool    *pgxpool.Pool
	signers []signer
	// trusted are the keys whose signatures are accepted. The signers' keys come first.
	trusted []PublicKey
}

// New returns the log in a migrated casefile. The log signs with the ring's keys. It also accepts
// signatures by the earlier public keys, so it can continue after a secret key was lost. With an
// empty ring, only Verify works.
func New(pool *pgxpool.Pool, ring keyring.Ring, earlier ...PublicKey) *Log {
	return &Log{pool: pool, signers: signers(ring), trusted: append(PublicKeys(ring), earlier...)}
}

// Append adds a JSON entry and returns it. If the log already has an entry with this id, Append
// changes nothing and returns that entry.
func (l *Log) Append(ctx context.Context, id string, entry []byte) (stored []byte, err error) {
	if id == "" || strings.Contains(id, "\n") || !json.Valid(entry) {
		return nil, errors.New("an audit entry needs an id of one line, and JSON")
	}
	err = l.write(ctx, func(t *tree) error {
		first, err := t.prove(id)
		if !errors.Is(err, ErrNotFound) {
			stored = first.Entry
			return err
		}
		stored = entry
		return l.insert(t, id, entry)
	})
	if err != nil {
		return nil, err
	}
	return stored, nil
}

// Entry returns the audit log entry with this id, having checked that it is in the signed tree.
func (l *Log) Entry(ctx context.Context, id string) ([]byte, error) {
	proof, err := l.Prove(ctx, id)
	return proof.Entry, err
}

// Rotate signs the log with the current key, if it was last signed with an earlier one. The earlier
// key can then be removed. Append rotates too, but a worker calls Rotate at startup, because there
// may be no append before the operator removes the earlier key.
func (l *Log) Rotate(ctx context.Context) error {
	return l.write(ctx, func(*tree) error { return nil })
}

// rotation is the log entry that records a key rotation. It lists the earlier keys, so that someone
// who trusts the new key can trust them too.
type rotation struct {
	Key      PublicKey   `json:"key"`
	Replaces []PublicKey `json:"replaces"`
	At       time.Time   `json:"at"`
}

func rotationID(position int64) string { return fmt.Sprintf("key rotation at %d", position) }

// write runs f as the only writer, on a tree that was checked and is signed by the current key.
func (l *Log) write(ctx context.Context, f func(*tree) error) error {
	if len(l.signers) == 0 {
		return errNoKey
	}
	// Use read committed, whatever the server's default, so that the reads see the previous
	// writer's rows.
	return pgx.BeginTxFunc(ctx, l.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock('audit_log'::regclass::oid::int, 0)`); err != nil {
			return err
		}
		t, err := l.readTree(ctx, tx)
		if err != nil {
			return err
		}
		if err := t.checkRoot(); err != nil {
			return err
		}
		if current := l.signers[0].public; t.N > 0 && !slices.Contains(t.signedBy, current) {
			entry, err := json.Marshal(rotation{Key: current, Replaces: t.signedBy, At: time.Now().UTC()})
			if err != nil {
				return err
			}
			if err := l.insert(t, rotationID(t.N), entry); err != nil {
				return err
			}
		}
		return f(t)
	})
}

// read runs f on one snapshot of the log.
func (l *Log) read(ctx context.Context, f func(*tree) error) error {
	return pgx.BeginTxFunc(ctx, l.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		t, err := l.readTree(ctx, tx)
		if err != nil {
			return err
		}
		return f(t)
	})
}

func (l *Log) insert(t *tree, id string, entry []byte) error {
	hashes, err := t.grow(id, entry)
	if err != nil {
		return err
	}
	checkpoint, err := l.Sign(checkpointText(t.Tree))
	if err != nil {
		return err
	}
	_, err = t.tx.Exec(t.ctx, `INSERT INTO audit_log (position, id, entry, hashes, checkpoint) VALUES ($1, $2, $3, $4, $5)`,
		t.N-1, id, entry, hashes, checkpoint)
	return err
}
