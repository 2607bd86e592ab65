// Package evidence writes and checks a case's bundle. A bundle is a signed directory that proves
// what was done, even after Temporal has deleted the history, and needs only a public key to check.
// The package uses the audit log, and must not depend on Temporal or a store.
package evidence

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/receipt/audit"
)

// ErrOccupied means that the target directory holds files that Write must not overwrite.
var ErrOccupied = errors.New("name a new or empty directory")

var runID = regexp.MustCompile(`^[\w-]{1,100}$`)

// Bundle is the input of Write.
type Bundle struct {
	Log *audit.Log
	// EntryID is the receipt's id in the log.
	EntryID string
	// Histories maps each run's id to its history, as Temporal's JSON.
	Histories map[string][]byte
	// Gone are the runs that Temporal no longer has.
	Gone []string
	// BytesGone is the value for Receipt.BytesGone, and Purges are the log entries that confirm it.
	BytesGone map[string]time.Time
	Purges    [][]byte
}

// Write writes a bundle into dir, and returns the result of checking it. The directory must be new
// or empty, or hold an earlier bundle of the same case, which is replaced. Histories that Temporal
// has since deleted are carried over from the earlier bundle, which has their last copy.
func Write(ctx context.Context, dir string, b Bundle) (Checked, error) {
	proof, err := b.Log.Prove(ctx, b.EntryID)
	if err != nil {
		return Checked{}, err
	}
	var r erasure.Receipt
	if json.Unmarshal(proof.Entry, &r) != nil || r.Format != erasure.ReceiptFormat {
		return Checked{}, errors.New("the audit entry is not a receipt in a format that this version knows")
	}
	files := map[string][]byte{receiptFile: proof.Entry, checkpointFile: proof.Checkpoint}
	for i, entry := range b.Purges {
		files[fmt.Sprintf("purge-%d.json", i+1)] = entry
	}
	for run, history := range b.Histories {
		if !runID.MatchString(run) {
			return Checked{}, fmt.Errorf("%q is not a run's id", run)
		}
		files[historyFile(run)] = history
	}

	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return Checked{}, fmt.Errorf("%s is a file; %w", dir, ErrOccupied)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return Checked{}, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Checked{}, err
	}
	defer root.Close()
	l := list{Format: listFormat, Case: r.Case, WrittenAt: time.Now().UTC().Truncate(time.Second), Keys: b.Log.Keys()}
	earlier, err := earlierList(root, l.Case)
	if err != nil {
		return Checked{}, err
	}
	for _, run := range b.Gone {
		if name := historyFile(run); earlier.Files[name] == "" {
			l.HistoriesGone = append(l.HistoriesGone, run)
		} else if files[name], err = carryOver(root, earlier, name, l.Keys); err != nil {
			return Checked{}, err
		}
	}

	if files[proofFile], err = json.MarshalIndent(proof, "", "  "); err != nil {
		return Checked{}, err
	}
	files[pageFile], err = render(receipt.Purged(r, b.BytesGone), &signing{Entry: proof.Position + 1, Key: l.Keys[0], At: l.WrittenAt, HistoriesGone: l.HistoriesGone})
	if err != nil {
		return Checked{}, err
	}
	l.Files = map[string]string{}
	for name, data := range files {
		l.Files[name] = digest(data)
	}
	if files[listFile], err = l.sign(b.Log); err != nil {
		return Checked{}, err
	}
	if err := replace(root, earlier, files); err != nil {
		return Checked{}, err
	}
	return Check(dir, l.Keys)
}

// earlierList returns the signed list of the bundle already in the directory, or an empty list if
// the directory is empty. It fails if the directory holds anything else.
func earlierList(root *os.Root, caseID string) (list, error) {
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil || len(entries) == 0 {
		return list{}, err
	}
	earlier, err := readList(root)
	switch {
	case err != nil:
		return list{}, fmt.Errorf("%s is not empty, and is not an earlier bundle; %w", root.Name(), ErrOccupied)
	case earlier.Case != caseID:
		return list{}, fmt.Errorf("%s holds the evidence of another case; %w", root.Name(), ErrOccupied)
	}
	for _, entry := range entries {
		if _, listed := earlier.Files[entry.Name()]; !listed && entry.Name() != listFile || !entry.Type().IsRegular() {
			return list{}, fmt.Errorf("%s holds %q, which is no part of the earlier bundle; %w", root.Name(), entry.Name(), ErrOccupied)
		}
	}
	return earlier, nil
}

// carryOver reads a history from the earlier bundle. The history will be signed again, so it must
// match a list that one of our keys signed.
func carryOver(root *os.Root, earlier list, name string, keys []audit.PublicKey) ([]byte, error) {
	history, err := root.ReadFile(name)
	if _, ours := earlier.signer(keys); err != nil || !ours || digest(history) != earlier.Files[name] {
		return nil, fmt.Errorf("the bundle in %s lists %s, which Temporal no longer has and today's keys cannot vouch for; keep that bundle, and %w",
			root.Name(), name, ErrOccupied)
	}
	return history, nil
}

// replace writes the bundle's files. The list comes first, so an interrupted Write can be run
// again.
func replace(root *os.Root, earlier list, files map[string][]byte) error {
	for name := range earlier.Files {
		if _, stays := files[name]; !stays {
			if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	if err := root.WriteFile(listFile, files[listFile], 0o644); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if name == listFile || checkFile(root, name, digest(files[name])) == nil {
			continue // do not rewrite an unchanged file, which may be a history's last copy
		}
		if err := root.WriteFile(name, files[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
