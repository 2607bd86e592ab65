package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"unrecall/internal/receipt/audit"
	"unrecall/internal/receipt/evidence"
)

type checkOptions struct {
	keys        []string
	log         bool
	since, save string
}

func newCheckCommand(a *app) *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check (DIR | --log)",
		Short: "Verify a bundle of evidence, or the whole audit log",
		Long: `Verify a bundle of evidence, or the whole audit log. A failed check exits 1.

A bundle needs no server or secret. Its signer must be a key given with --key or, without that,
one in the config's evidence.public_keys or that of UNRECALL_KEY or UNRECALL_OLD_KEYS.`,
		Example: `  starter check evidence/ --key unrecall.pub
  starter check --log --since last.checkpoint --save last.checkpoint`,
		RunE: func(cmd *cobra.Command, args []string) error {
			var result checkResult
			var err error
			switch {
			case o.log && len(args) == 0:
				result, err = o.checkLog(cmd.Context(), a)
			case !o.log && len(args) == 1 && o.since == "" && o.save == "":
				result, err = o.checkBundle(a, args[0])
			default:
				err = badInput(errors.New("give one bundle's directory, or --log; --since and --save go with --log"))
			}
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(cmd.OutOrStdout(), result)
			}
			result.print(cmd.OutOrStdout())
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&o.keys, "key", nil, "trust only this public `KEY`, or those in this file; may be repeated")
	cmd.Flags().BoolVar(&o.log, "log", false, "verify the audit log in the casefile, and print its public key and checkpoint")
	cmd.Flags().StringVar(&o.since, "since", "", "the log must still hold all that it did at this checkpoint `FILE`, or bundle")
	cmd.Flags().StringVar(&o.save, "save", "", "write the checkpoint to `FILE`, if the log passes")
	return cmd
}

type checkResult interface{ print(io.Writer) }

type shownKey struct {
	PublicKey   audit.PublicKey `json:"public_key"`
	Fingerprint string          `json:"fingerprint"`
}

func showKey(key audit.PublicKey) shownKey { return shownKey{key, key.Fingerprint()} }

type bundleCheck struct {
	OK              bool `json:"ok"`
	SignerConfirmed bool `json:"signer_confirmed"`
	shownKey
	Case          string    `json:"case"`
	State         string    `json:"state"`
	ClosedAt      time.Time `json:"closed_at"`
	Files         int       `json:"files"`
	Entry         int64     `json:"entry"`
	Entries       int64     `json:"entries"`
	HistoriesGone []string  `json:"histories_gone,omitempty"`
}

func (o checkOptions) checkBundle(a *app, dir string) (checkResult, error) {
	ring, keys, err := o.trust(a)
	if err != nil {
		return nil, badInput(err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, badInput(fmt.Errorf("%s is not a directory; name one that `starter evidence` wrote", dir))
	}
	c, err := evidence.Check(dir, append(audit.PublicKeys(ring), keys...))
	if errors.Is(err, evidence.ErrUntrusted) {
		return nil, fmt.Errorf("check failed: %w\nIf that was an earlier key of yours, give its public key with --key or in evidence.public_keys, "+
			"or let the audit log vouch for it: starter check --log --since %s", err, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("check failed: %w", err)
	}
	return bundleCheck{OK: true, SignerConfirmed: c.Confirmed, shownKey: showKey(c.Signer), Case: c.Receipt.Case, State: string(c.Receipt.State),
		ClosedAt: c.Receipt.ClosedAt, Files: c.Files, Entry: c.Proof.Position + 1, Entries: c.LogSize, HistoriesGone: c.HistoriesGone}, nil
}

func (c bundleCheck) print(w io.Writer) {
	if c.SignerConfirmed {
		fmt.Fprintf(w, "The evidence is intact: all %d files are as signed, by a key that you trust.\n\n", c.Files)
	} else {
		fmt.Fprintf(w, "The signer is NOT confirmed. All %d files agree with the bundle's own key, but anyone can make a key.\n\n", c.Files)
	}
	// The values are quoted, because a bundle from a stranger could hold terminal escape codes.
	fmt.Fprintf(w, "Case         %q\nOutcome      %q, %s\n", c.Case, c.State, c.ClosedAt.UTC().Format("2006-01-02 15:04 UTC"))
	fmt.Fprintf(w, "Audit log    entry %d of %d\nFingerprint  %s\n", c.Entry, c.Entries, c.Fingerprint)
	if len(c.HistoriesGone) > 0 {
		fmt.Fprintf(w, "No history   %q: Temporal no longer had it at the export\n", c.HistoriesGone)
	}
	if !c.SignerConfirmed {
		fmt.Fprint(w, "\nTo confirm the signer, get the public key from the operator by another route (`starter check --log`\n"+
			"prints it for them), then run this again with --key KEY.\n")
	}
}
