package evidence

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"unrecall/internal/receipt/audit"
)

// The names of a bundle's files, other than the workflow histories.
const (
	listFile       = "signed-files.txt"
	receiptFile    = "receipt.json"
	pageFile       = "receipt.html"
	proofFile      = "proof.json"
	checkpointFile = "checkpoint.txt"
)

const (
	listFormat = "unrecall evidence 1"
	// maxRead is the size limit for files that are parsed. Histories are only hashed, and have no
	// limit.
	maxRead = 16 << 20
)

func historyFile(run string) string { return "history-" + run + ".json" }

// list is the content of signed-files.txt: the bundle's signed table of contents.
type list struct {
	Format    string    `json:"format"`
	Case      string    `json:"case"`
	WrittenAt time.Time `json:"written_at"`
	// Keys are all the keys that signed the list, so that every signature can be checked. Being
	// listed here does not make a key trusted.
	Keys []audit.PublicKey `json:"keys"`
	// Files maps each other file's name to its SHA-256, in hex.
	Files map[string]string `json:"files"`
	// HistoriesGone are the runs that Temporal no longer had.
	HistoriesGone []string `json:"histories_gone,omitempty"`
}

func (l list) sign(log *audit.Log) ([]byte, error) {
	text, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return nil, err
	}
	return log.Sign(string(text) + "\n")
}

// readList reads a bundle's list, and checks that every key named in the list has signed it.
func readList(root *os.Root) (list, error) {
	signed, err := readFile(root, listFile)
	if err != nil {
		return list{}, err
	}
	changed := fmt.Errorf("%s has been changed: its signature does not hold", listFile)
	var l list
	if json.NewDecoder(bytes.NewReader(signed)).Decode(&l) != nil {
		return list{}, changed
	}
	opened, by, err := audit.Open(signed, l.Keys)
	if err != nil || len(by) != len(l.Keys) {
		return list{}, changed
	}
	// The note format allows signatures to be added, repeated, reordered or encoded differently.
	// Accept only the exact bytes that Write produces, so that any change to the file is detected.
	want := opened.Text + "\n"
	for i, sig := range opened.Sigs {
		if _, err := base64.StdEncoding.Strict().DecodeString(sig.Base64); err != nil || by[i] != l.Keys[i] {
			return list{}, changed
		}
		want += "— " + sig.Name + " " + sig.Base64 + "\n"
	}
	if want != string(signed) {
		return list{}, changed
	}
	if l.Format != listFormat {
		return list{}, errors.New("the bundle is in a format that this version does not know; use a newer starter")
	}
	return l, nil
}

// openFile opens a regular file. A link's target could change after the check, and a pipe could
// block.
func openFile(root *os.Root, name string) (*os.File, error) {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, fmt.Errorf("%q is missing", name)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%q is not a plain file", name)
	}
	return root.Open(name)
}

func readFile(root *os.Root, name string) ([]byte, error) {
	file, err := openFile(root, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxRead+1))
	if len(data) > maxRead {
		return nil, fmt.Errorf("%s is over %d MB, which is the limit", name, maxRead>>20)
	}
	return data, err
}
