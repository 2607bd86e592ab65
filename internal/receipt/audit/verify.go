package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"
)

// Report describes a log that was verified.
type Report struct {
	Entries int64
	// Checkpoint is the log's signed size and root hash. If it is kept elsewhere, a later check can
	// detect that entries were removed from the end.
	Checkpoint []byte
	// SignedBy are the trusted keys that signed the latest entry of the audit log.
	SignedBy []PublicKey
	// Earlier are the replaced keys, as listed in the log's key rotation entries.
	Earlier []PublicKey
}

// Verify reads every log entry, and checks that together they form the tree that was signed. That cannot detect entries
// removed from the end. To detect those, pass an earlier checkpoint as since.
func (l *Log) Verify(ctx context.Context, since []byte) (report Report, err error) {
	err = l.read(ctx, func(signed *tree) error {
		rebuilt, replaced, err := rebuild(ctx, signed.tx)
		if err != nil {
			return err
		}
		if rebuilt.Tree != signed.Tree {
			return fmt.Errorf("%w: its entries are not those that were signed", ErrTampered)
		}
		report = Report{Entries: signed.N, Checkpoint: signed.checkpoint, SignedBy: signed.signedBy,
			Earlier: slices.Compact(slices.Sorted(slices.Values(replaced)))}
		if since != nil {
			if err := rebuilt.extends(since, slices.Concat(l.trusted, replaced)); err != nil {
				return err
			}
		}
		if signed.N == 0 && len(l.signers) > 0 { // an empty log has no stored checkpoint, so sign one now
			report.Checkpoint, err = l.Sign(checkpointText(signed.Tree))
		}
		return err
	})
	if err != nil {
		return Report{}, err
	}
	return report, nil
}

// rebuild makes the Merkle tree again from the log entries alone, and collects the keys that rotations replaced.
func rebuild(ctx context.Context, tx pgx.Tx) (*tree, []PublicKey, error) {
	rows, err := tx.Query(ctx, `SELECT position, id, entry, hashes, checkpoint FROM audit_log ORDER BY position`)
	if err != nil {
		return nil, nil, err
	}
	// The loop below adds each row's hashes to t.rows, so this tree never queries the database and its tx can stay nil.
	t := &tree{rows: map[int64][]byte{}}
	t.Hash, _ = tlog.TreeHash(0, t)
	var (
		replaced                  []PublicKey
		position                  int64
		id                        string
		entry, hashes, checkpoint []byte
	)
	_, err = pgx.ForEachRow(rows, []any{&position, &id, &entry, &hashes, &checkpoint}, func() error {
		if position != t.N {
			return fmt.Errorf("%w: entry %d is missing", ErrTampered, t.N+1)
		}
		want, err := t.grow(id, entry)
		if err != nil {
			return err
		}
		if !bytes.Equal(hashes, want) || !bytes.HasPrefix(checkpoint, []byte(checkpointText(t.Tree))) {
			return fmt.Errorf("%w: entry %d is not what was signed", ErrTampered, t.N)
		}
		var r rotation
		if id == rotationID(position) && json.Unmarshal(entry, &r) == nil {
			replaced = append(replaced, r.Replaces...)
		}
		return nil
	})
	return t, replaced, err
}

func (t *tree) extends(checkpoint []byte, keys []PublicKey) error {
	earlier, _, err := openCheckpoint(checkpoint, keys)
	if err != nil {
		return fmt.Errorf("the earlier checkpoint is damaged, or from a log with other keys: %w", err)
	}
	if earlier.N > t.N {
		return fmt.Errorf("%w: it was cut from %d entries to %d", ErrTampered, earlier.N, t.N)
	}
	root, err := tlog.TreeHash(earlier.N, t)
	if err == nil && root != earlier.Hash {
		return fmt.Errorf("%w: its first %d entries are not those of the earlier checkpoint", ErrTampered, earlier.N)
	}
	return err
}
