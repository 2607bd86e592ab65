package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/setup/drill"
)

func newDrillCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "drill",
		Short: "Store a canary through the app, erase it, and try to get it back",
		Long: `Store a canary through the app, erase it, and try to get it back.

It uses the calls in the config's drill section, as two made-up users whom it removes afterwards.
A pass exits 0, a fail 1, and an inconclusive drill 4.`,
		Args: cobra.NoArgs,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, _ []string) error {
			report, err := drill.Run(cmd.Context(), service, func(step string) { cmd.PrintErrln(step) })
			if err != nil {
				return badInput(err)
			}
			err = a.print(cmd, report, plain(describeDrill(report)))
			switch {
			case err != nil || report.Verdict == drill.Pass:
				return err
			case report.Verdict == drill.Fail:
				return exitCode(exitFailed)
			}
			return exitCode(exitUnfinished)
		}),
	}
}

func describeDrill(r drill.Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\nDrill: %s\nThe canary is the user %s, and the control %s.\n", r.Verdict, r.Canary, r.Control)
	rows := "\nCHECK\tRESULT\tDETAIL\n"
	for _, c := range r.Checks {
		rows += fmt.Sprintf("%s\t%s\t%s\n", c.Name, c.Result, c.Detail)
	}
	writeTable(&out, rows)

	if len(r.Destinations) > 0 {
		count := func(n *int) string {
			if n == nil {
				return "not read"
			}
			return strconv.Itoa(*n)
		}
		rows = "\nRECORDS IN\tCANARY BEFORE\tAFTER\tCONTROL BEFORE\tAFTER\n"
		for _, d := range r.Destinations {
			rows += fmt.Sprintf("%s\t%s\t%s\t%s\t%s\n", d.Name, count(d.CanaryBefore), count(d.CanaryAfter), count(d.ControlBefore), count(d.ControlAfter))
		}
		writeTable(&out, rows)
	}
	fmt.Fprintf(&out, "\nNot inspected:\n  - %s\n", strings.Join(r.NotInspected, "\n  - "))
	if len(r.LeftBehind) > 0 {
		fmt.Fprintf(&out, "\nCleaning up left:\n  - %s\n", strings.Join(r.LeftBehind, "\n  - "))
	} else {
		out.WriteString("\nCleaning up left nothing of the canary or the control in what was inspected.\n")
	}
	return out.String() + r.Scope + "\n"
}
