package audit

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// origin is the first line of a checkpoint, so that no other signed text can be mistaken for one.
const origin = "unrecall audit log"

// leaf hashes a log entry together with its id, so that two cases' receipts cannot be swapped.
func leaf(id string, entry []byte) tlog.Hash {
	return tlog.RecordHash(append([]byte(id+"\n"), entry...))
}

func checkpointText(head tlog.Tree) string {
	return fmt.Sprintf("%s\n%d\n%s\n", origin, head.N, head.Hash)
}

func openCheckpoint(signed []byte, keys []PublicKey) (tlog.Tree, []PublicKey, error) {
	opened, by, err := Open(signed, keys)
	if err != nil {
		return tlog.Tree{}, nil, err
	}
	var head tlog.Tree
	if lines := strings.Split(opened.Text, "\n"); len(lines) == 4 {
		// Parse errors are ignored here, because the comparison below then fails.
		head.N, _ = strconv.ParseInt(lines[1], 10, 64)
		head.Hash, _ = tlog.ParseHash(lines[2])
	}
	if head.N < 0 || checkpointText(head) != opened.Text {
		return tlog.Tree{}, nil, errors.New("the signed text is not a checkpoint")
	}
	return head, by, nil
}

// tree is the Merkle tree as one transaction sees it, under a checkpoint whose signature was good.
type tree struct {
	tlog.Tree
	checkpoint []byte
	signedBy   []PublicKey
	ctx        context.Context // stored because tlog.HashReader's method takes no context
	tx         pgx.Tx
	// rows caches each row's hashes, so that a new entry is built on the same hashes that were
	// checked.
	rows map[int64][]byte
}

// readTree reads the latest checkpoint, and checks its signature.
func (l *Log) readTree(ctx context.Context, tx pgx.Tx) (*tree, error) {
	t := &tree{ctx: ctx, tx: tx, rows: map[int64][]byte{}}
	var position int64
	err := tx.QueryRow(ctx, `SELECT position, checkpoint FROM audit_log ORDER BY position DESC LIMIT 1`).Scan(&position, &t.checkpoint)
	if errors.Is(err, pgx.ErrNoRows) {
		t.Hash, err = tlog.TreeHash(0, t)
		return t, err
	}
	if err != nil {
		return nil, err
	}
	t.Tree, t.signedBy, err = openCheckpoint(t.checkpoint, l.trusted)
	if _, unknown := errors.AsType[*note.UnverifiedNoteError](err); unknown {
		return nil, ErrUnknownSigner
	}
	if err != nil {
		return nil, fmt.Errorf("%w: its latest checkpoint is bad: %w", ErrTampered, err)
	}
	if t.N != position+1 {
		return nil, fmt.Errorf("%w: it ends at entry %d, and %d were signed", ErrTampered, position+1, t.N)
	}
	return t, nil
}

// ReadHashes implements tlog.HashReader.
func (t *tree) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, n := tlog.SplitStoredHashIndex(index)
		position := (n+1)<<level - 1 // a node's hash is stored in the row of its last leaf
		row, ok := t.rows[position]
		if !ok {
			err := t.tx.QueryRow(t.ctx, `SELECT hashes FROM audit_log WHERE position = $1`, position).Scan(&row)
			if err != nil && !errors.Is(err, pgx.ErrNoRows) {
				return nil, err
			}
			t.rows[position] = row
		}
		if len(row) < (level+1)*tlog.HashSize {
			return nil, fmt.Errorf("%w: entry %d or its hashes are missing", ErrTampered, position+1)
		}
		hashes[i] = tlog.Hash(row[level*tlog.HashSize:])
	}
	return hashes, nil
}

// checkRoot checks the stored hashes that the next log entry builds on. Without this check, the next append would sign
// any hashes that an attacker had written into the table.
func (t *tree) checkRoot() error {
	root, err := tlog.TreeHash(t.N, t)
	if err == nil && root != t.Hash {
		return fmt.Errorf("%w: its hashes are not those that were signed", ErrTampered)
	}
	return err
}

// grow adds a log entry to the Merkle tree in memory, and returns the hashes to store with it.
func (t *tree) grow(id string, entry []byte) ([]byte, error) {
	hashes, err := tlog.StoredHashesForRecordHash(t.N, leaf(id, entry), t)
	if err != nil {
		return nil, err
	}
	var row []byte
	for _, hash := range hashes {
		row = append(row, hash[:]...)
	}
	t.rows[t.N] = row
	t.N++
	t.Hash, err = tlog.TreeHash(t.N, t)
	return row, err
}
