package truth

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// Log is the audit log, in order. It is checked from the formats in docs/regulator.md alone.
type Log []Entry

// Entry is a row of the audit log.
type Entry struct {
	ID                  string
	Receipt, Checkpoint []byte
}

// Receipt is the part of an entry that is checked.
type Receipt struct {
	Case, State, Why string
	Destinations     []Counts
}

// Counts are a receipt's figures for one destination.
type Counts struct {
	Name                                          string
	Found, Deleted, Rewritten, Kept, Absent, Left int
}

// ClaimsErased reports whether the receipt says that nothing is left.
func (r Receipt) ClaimsErased() bool { return endings[r.State] == "completed" }

// In returns the figures for a destination.
func (r Receipt) In(destination string) Counts {
	for _, n := range r.Destinations {
		if n.Name == destination {
			return n
		}
	}
	return Counts{}
}

// endings are how Temporal must show a run that ended in each state.
var endings = map[string]string{
	"erased": "completed", "erased_with_exceptions": "completed", "nothing_found": "completed",
	"incomplete": "failed", "cancelled": "canceled",
}

// ReadLog reads the audit log in a casefile.
func ReadLog(ctx context.Context, url string) (Log, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	rows, _ := conn.Query(ctx, "SELECT id, entry, checkpoint FROM audit_log ORDER BY position")
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Entry])
}

// Of returns a run's receipt, which has no state if it is missing or unreadable.
func (l Log) Of(c *Case, run Run) (r Receipt) {
	for _, e := range l {
		if e.ID == c.ID+"/"+run.ID && json.Unmarshal(e.Receipt, &r) == nil && r.Case == c.ID {
			return r
		}
	}
	return Receipt{}
}

// Last returns the receipt of a case's last run.
func (l Log) Last(c *Case) Receipt {
	if len(c.Runs) == 0 {
		return Receipt{}
	}
	return l.Of(c, c.Runs[len(c.Runs)-1])
}

// Check reports whether every entry is signed into one tree, with one for each run that ended and no other.
func (l Log) Check(publicKey string, cases []*Case) []Violation {
	var v violations
	if err := l.verify(publicKey); err != nil {
		v.add(BrokenLog, "%v", err)
	}
	runs := 0
	for _, c := range cases {
		for _, run := range c.Runs {
			runs++
			if state := l.Of(c, run).State; endings[state] != run.Ending {
				v.add(BrokenLog, "a run of %s is %s in Temporal, and %q in the log", c.ID, run.Ending, state)
			}
		}
	}
	if len(l) != runs {
		v.add(BrokenLog, "%d runs ended, and the log has %d entries", runs, len(l))
	}
	return v
}

func (l Log) verify(publicKey string) error {
	verifier, err := note.NewVerifier(publicKey)
	if err != nil {
		return err
	}
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	for i, e := range l {
		more, err := tlog.StoredHashes(int64(i), append([]byte(e.ID+"\n"), e.Receipt...), reader)
		if err != nil {
			return err
		}
		stored = append(stored, more...)
		root, err := tlog.TreeHash(int64(i+1), reader)
		if err != nil {
			return err
		}
		signed, err := note.Open(e.Checkpoint, note.VerifierList(verifier))
		if err != nil || signed.Text != fmt.Sprintf("unrecall audit log\n%d\n%s\n", i+1, root) {
			return fmt.Errorf("entry %d is not what was signed", i+1)
		}
	}
	return nil
}
