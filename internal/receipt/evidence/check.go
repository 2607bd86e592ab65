package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"unrecall/internal/erasure"
	"unrecall/internal/receipt/audit"
)

// ErrUntrusted means that a bundle is signed, but by none of the trusted keys.
var ErrUntrusted = errors.New("the bundle is not signed by a key that you trust")

// Checked describes a bundle that passed.
type Checked struct {
	Receipt   erasure.Receipt
	WrittenAt time.Time
	// Files is the number of files in the bundle, including the signed list.
	Files         int
	HistoriesGone []string
	Proof         audit.Proof
	// LogSize is the number of entries that the log had when the bundle was written.
	LogSize int64
	Signer  audit.PublicKey
	// Confirmed is false if no trusted key was given. Signer is then only the key that the bundle
	// names.
	Confirmed bool
}

// Check verifies a bundle, and needs no server or secret. It fails if any file was changed, added
// or removed. If trusted is not empty, it also fails unless one of those keys signed the bundle.
func Check(dir string, trusted []audit.PublicKey) (Checked, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Checked{}, err
	}
	defer root.Close()
	l, err := readList(root)
	if err != nil {
		return Checked{}, err
	}
	c := Checked{WrittenAt: l.WrittenAt, Files: len(l.Files) + 1, HistoriesGone: l.HistoriesGone}
	c.Signer, c.Confirmed = l.signer(trusted)
	if len(trusted) > 0 && !c.Confirmed {
		return Checked{}, fmt.Errorf("%w: its signer is %s", ErrUntrusted, c.Signer.Fingerprint())
	}
	if err := checkFiles(root, l); err != nil {
		return Checked{}, err
	}
	if c.Proof, err = readProof(root); err != nil {
		return Checked{}, err
	}
	if c.LogSize, err = c.Proof.Check([]audit.PublicKey{c.Signer}); err != nil {
		return Checked{}, fmt.Errorf("%s is not in the audit log: %w", receiptFile, err)
	}
	if json.Unmarshal(c.Proof.Entry, &c.Receipt) != nil || c.Receipt.Case != l.Case {
		return Checked{}, fmt.Errorf("%s is not the receipt of the bundle's case", receiptFile)
	}
	return c, nil
}

// signer returns a trusted key that signed the list, or else the first that did.
func (l list) signer(trusted []audit.PublicKey) (key audit.PublicKey, isTrusted bool) {
	for _, key := range l.Keys {
		if slices.Contains(trusted, key) {
			return key, true
		}
	}
	return l.Keys[0], false
}

func checkFiles(root *os.Root, l list) error {
	problems := []error{checkNothingAdded(root, l)}
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		problems = append(problems, checkFile(root, name, l.Files[name]))
	}
	return errors.Join(problems...)
}

func checkNothingAdded(root *os.Root, l list) error {
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if _, listed := l.Files[entry.Name()]; !listed && entry.Name() != listFile {
			return fmt.Errorf("%q was added: it is not on the signed list", entry.Name())
		}
	}
	return nil
}

func checkFile(root *os.Root, name, sum string) error {
	file, err := openFile(root, name)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != sum {
		return fmt.Errorf("%q has been changed", name)
	}
	return nil
}

func readProof(root *os.Root) (proof audit.Proof, err error) {
	data, err := readFile(root, proofFile)
	if err != nil {
		return proof, err
	}
	if json.Unmarshal(data, &proof) != nil {
		return proof, fmt.Errorf("%s is not a proof", proofFile)
	}
	if proof.Entry, err = readFile(root, receiptFile); err != nil {
		return proof, err
	}
	proof.Checkpoint, err = readFile(root, checkpointFile)
	return proof, err
}
