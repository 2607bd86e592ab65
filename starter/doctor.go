package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"unrecall/internal/config"
	"unrecall/internal/setup/doctor"
	"unrecall/internal/stores"
)

func newDoctorCommand(a *app) *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that an erasure would work, changing nothing",
		Long: "Checks the key, the casefile, Temporal, each connection, rights, every mapped name, the embedder against\n" +
			"a stored vector, triggers, cascades and the ghost. It lists what is unlisted or unmapped, with the lines\n" +
			"that would settle it. It exits 1 if anything blocks an erasure.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runDoctor(cmd.Context(), a, strict, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "also exit 1 if anything is unlisted or unmapped, as after a migration")
	return cmd
}

func runDoctor(ctx context.Context, a *app, strict bool, out io.Writer) error {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	set, err := stores.Open(cfg)
	if err != nil {
		return badInput(err)
	}
	defer set.Close()
	checks := []doctor.Check{doctor.Key(os.Getenv), doctor.Casefile(ctx, cfg.Casefile.URL, os.Getenv), checkTemporal(ctx, cfg)}
	checks = append(checks, doctor.Examine(ctx, cfg, set)...)
	count, unmapped := map[doctor.Level]int{}, 0
	for _, check := range checks {
		if count[check.Level]++; strict && check.Unmapped {
			unmapped++
		}
	}
	ok := count[doctor.Blocks]+unmapped == 0
	if a.json {
		err = printJSON(out, map[string]any{"ok": ok, "checks": checks})
	} else {
		_, err = io.WriteString(out, doctorReport(checks, ok, count[doctor.Warning]))
	}
	if count[doctor.Blocks] > 0 {
		return fmt.Errorf("checks that block an erasure: %d; fix them, and run `starter doctor` again", count[doctor.Blocks])
	}
	if unmapped > 0 {
		return fmt.Errorf("unlisted or unmapped: %d; add the lines above, or run `starter init --update` and read what it adds", unmapped)
	}
	return err
}

func checkTemporal(ctx context.Context, cfg *config.Config) doctor.Check {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return doctor.Failed("temporal", err)
	}
	c, err := client.NewLazyClient(options)
	if err != nil {
		return doctor.Failed("temporal", err)
	}
	defer c.Close()
	return doctor.Temporal(ctx, c, cfg.TaskQueue)
}

// graphic replaces unprintable characters. Names that come from a store, such as graph labels,
// could otherwise send escape codes to the terminal.
func graphic(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

func doctorReport(checks []doctor.Check, ok bool, warnings int) string {
	var report strings.Builder
	table := tabwriter.NewWriter(&report, 0, 0, 2, ' ', 0)
	for _, check := range checks {
		text := check.Text
		if check.Collection != "" {
			text = check.Collection + ": " + text
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", check.Level, check.Part, graphic(text))
		if check.Line > 0 && check.Fix != "" {
			check.Fix += fmt.Sprintf(" (line %d)", check.Line)
		}
		if check.Fix != "" {
			_, _ = fmt.Fprintf(table, "\t\t  → %s\n", graphic(check.Fix))
		}
	}
	_ = table.Flush() // writing to a strings.Builder cannot fail
	if ok {
		fmt.Fprintf(&report, "\nNothing blocks an erasure. Warnings: %d. Next, with a worker running:\n"+
			"  starter erase --id ID --name NAME --trigger gdpr --requested-by YOU --dry-run\n", warnings)
	}
	return report.String()
}
