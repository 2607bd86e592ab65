package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"unrecall/internal/receipt/audit"
	"unrecall/internal/receipt/evidence"
)

// checkpointHeading comes before the checkpoint in the output of check --log. --since looks for
// this heading, so a saved copy of that output can be used as a checkpoint file.
const checkpointHeading = "Checkpoint (keep it away from the casefile, and give it to --since next time):\n"

type logCheck struct {
	OK      bool  `json:"ok"`
	Entries int64 `json:"entries"`
	shownKey
	EarlierKeys []shownKey `json:"earlier_keys,omitempty"`
	// RotationDue is true if the current key has not signed the log yet, as after a key rotation.
	RotationDue bool   `json:"rotation_due,omitempty"`
	Since       string `json:"since,omitempty"`
	Checkpoint  string `json:"checkpoint"`
}

func (o checkOptions) checkLog(ctx context.Context, a *app) (checkResult, error) {
	ring, keys, err := o.trust(a)
	if err != nil {
		return nil, badInput(err)
	}
	trusted := append(audit.PublicKeys(ring), keys...)
	if len(trusted) == 0 {
		return nil, badInput(errors.New("there is no key to check the log against; set UNRECALL_KEY, or give a public key with --key"))
	}
	since, isBundle, err := o.earlierCheckpoint()
	if err != nil {
		return nil, err
	}
	cfg, err := a.config()
	if err != nil {
		return nil, err
	}
	// The database is opened without running migrations, so that a read-only role can do the check.
	pool, err := pgxpool.New(ctx, cfg.Casefile.URL)
	if err != nil {
		return nil, badInput(fmt.Errorf("casefile.url: %w", err))
	}
	defer pool.Close()
	report, err := audit.New(pool, ring, keys...).Verify(ctx, since)
	if err == nil && isBundle {
		_, err = evidence.Check(o.since, slices.Concat(trusted, report.Earlier))
	}
	if err != nil {
		return nil, fmt.Errorf("check failed: %w", err)
	}
	if o.save != "" && report.Checkpoint != nil {
		if err := os.WriteFile(o.save, report.Checkpoint, 0o644); err != nil {
			return nil, err
		}
	}

	key := trusted[0]
	if ring.Current == nil && report.Entries > 0 {
		key = report.SignedBy[0]
	}
	c := logCheck{OK: true, Entries: report.Entries, shownKey: showKey(key), Since: o.since, Checkpoint: string(report.Checkpoint),
		RotationDue: report.Entries > 0 && !slices.Contains(report.SignedBy, key)}
	for _, earlier := range report.Earlier {
		c.EarlierKeys = append(c.EarlierKeys, showKey(earlier))
	}
	return c, nil
}

func (c logCheck) print(w io.Writer) {
	fmt.Fprintln(w, "The audit log is intact: every entry is as signed.")
	if c.Since == "" {
		fmt.Fprintln(w, "Entries cut from its end would not show; give an earlier checkpoint with --since to see that.")
	} else {
		fmt.Fprintf(w, "%s is genuine, and the log still holds all that it did then.\n", c.Since)
	}
	if c.RotationDue {
		fmt.Fprintln(w, "The current key has not signed it yet. Start a worker with both keys before you drop the earlier one.")
	}
	fmt.Fprintf(w, "\nEntries      %d\nPublic key   %s\nFingerprint  %s\n", c.Entries, c.PublicKey, c.Fingerprint)
	for _, key := range c.EarlierKeys {
		fmt.Fprintf(w, "Earlier key  %s\n             %s\n", key.PublicKey, key.Fingerprint)
	}
	if c.Checkpoint != "" {
		fmt.Fprint(w, "\n", checkpointHeading, c.Checkpoint)
	}
}

// earlierCheckpoint returns the checkpoint from the file or the evidence bundle that --since names.
func (o checkOptions) earlierCheckpoint() (checkpoint []byte, isBundle bool, err error) {
	if o.since == "" {
		return nil, false, nil
	}
	if info, err := os.Stat(o.since); err == nil && info.IsDir() {
		// The caller checks the bundle's signer later, when it has read the earlier keys from the
		// log.
		c, err := evidence.Check(o.since, nil)
		if err != nil {
			return nil, true, fmt.Errorf("check failed: %s: %w", o.since, err)
		}
		return c.Proof.Checkpoint, true, nil
	}
	data, err := readSmallFile(o.since)
	if err != nil {
		return nil, false, badInput(fmt.Errorf("--since: %w", err))
	}
	if _, after, isReport := bytes.Cut(data, []byte(checkpointHeading)); isReport {
		data = after
	}
	return data, false, nil
}
