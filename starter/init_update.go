package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/setup/survey"
)

func runUpdate(cmd *cobra.Command, a *app, path string) error {
	for _, part := range initParts() {
		for _, in := range part.Inputs {
			if cmd.Flags().Changed(in.Flag) && cmd.Flags().Lookup(in.Flag).Value.String() != "" {
				fmt.Fprintf(cmd.ErrOrStderr(), "--%s is not used: --update reads the stores that the config names.\n", in.Flag)
			}
		}
	}
	if _, err := a.config(); err != nil {
		return err
	}
	before, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	updated, err := survey.Update(cmd.Context(), string(before), os.Getenv)
	if err != nil {
		return surveyError(fmt.Errorf("%s was not changed: %w", path, err))
	}
	changed := updated.Text != string(before)
	if changed {
		if err := replaceFile(path, string(before), updated.Text); err != nil {
			return err
		}
	}
	return a.print(cmd, map[string]any{"config": path, "changed": changed, "settled": updated.Settled, "left": updated.Left}, updateReport(path, updated))
}

// replaceFile replaces a file atomically, and keeps its permissions and any symbolic link to it. It
// fails if the file's content is no longer equal to before.
func replaceFile(path, before, text string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".unrecall-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // fails harmlessly after the rename
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close()); err != nil {
		return err
	}
	if now, err := os.ReadFile(path); err != nil || string(now) != before {
		return fmt.Errorf("%s was edited while the stores were read; run this again", path)
	}
	return os.Rename(file.Name(), path)
}

func updateReport(path string, updated survey.Updated) string {
	var b strings.Builder
	if len(updated.Settled) == 0 {
		fmt.Fprintf(&b, "Nothing to add to %s.\n", path)
	} else {
		fmt.Fprintf(&b, "Added to %s. These are guesses, so read them:\n", path)
	}
	for _, gap := range updated.Settled {
		fmt.Fprintf(&b, "  %s\n", graphic(gap.Destination+"/"+gap.Collection+": "+gap.Added))
	}
	if len(updated.Left) > 0 {
		b.WriteString("\nLeft for you to map:\n")
	}
	for _, gap := range updated.Left {
		fmt.Fprintf(&b, "  %s\n    → %s\n", graphic(gap.Destination+"/"+gap.Collection+": "+gap.Problem), graphic(gap.Fix))
	}
	return b.String()
}
