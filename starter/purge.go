package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

func newPurgeCommand(a *app) *cobra.Command {
	var every time.Duration
	var request erasure.PurgeRequest
	cmd := &cobra.Command{
		Use:   "purge [DESTINATION…]",
		Short: "Clear what the closed cases erased from the stores' files, and check that it has gone",
		Long: `After a case, the erased text and vectors are still in the stores' files. purge compacts what the closed cases touched,
and Unrecall's own casefile. Where a destination has a data_dir, it then searches the files there.
Compacting a table keeps the app out of it meanwhile, so run it in a maintenance window, and try --dry-run first.
It exits 4 if erased bytes remain anywhere.`,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			if len(args) > 0 {
				request.Destinations = args
			}
			if cmd.Flags().Changed("every") {
				name, err := service.SchedulePurge(cmd.Context(), request, every)
				return a.showSchedule(cmd, name, "purges", every, err)
			}
			cmd.PrintErrln("Waiting for a worker to do it…")
			report, err := service.Purge(cmd.Context(), request)
			if err != nil {
				return err
			}
			if err := a.print(cmd, report, describePurge(report)); err != nil {
				return err
			}
			if slices.ContainsFunc(report.Stores(), func(s *erasure.Purged) bool { return s.State == erasure.Remains }) {
				return exitCode(exitUnfinished)
			}
			return nil
		}),
	}
	cmd.Flags().DurationVar(&every, "every", 0, "set up a Temporal Schedule with this interval, such as 168h, in place of a purge now; 0 removes it")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "list what would be locked and how large it is, and change nothing")
	return cmd
}

func describePurge(report erasure.Purge) string {
	var out, notes strings.Builder
	rows := "STORE\tCASES\tCOMPACTED\tSTATE\tFILES WITH ERASED BYTES\n"
	if report.DryRun {
		out.WriteString("A dry run; nothing was changed.\n\n")
		rows = "STORE\tPART\tSIZE\tMEANWHILE\n"
	}
	for _, s := range report.Stores() {
		switch {
		case !report.DryRun:
			files := map[bool]string{true: fmt.Sprintf("%d of %d", s.Files, s.Searched), false: "not searched"}[s.Searched > 0]
			rows += fmt.Sprintf("%s\t%d\t%s\t%s\t%s\n", s.Name, s.Cases, humanize.Bytes(uint64(s.Bytes)), s.State, files)
		case s.StepCount == 0:
			rows += s.Name + "\tnothing\t\t\n"
		}
		for i := 0; i < len(s.Steps) && report.DryRun; i++ {
			rows += fmt.Sprintf("%s\t%s\t%s\t%s\n", s.Name, oneLine(s.Steps[i].What), humanize.Bytes(uint64(s.Steps[i].Bytes)), s.Steps[i].Lock)
		}
		if more := s.StepCount - len(s.Steps); more > 0 && report.DryRun {
			rows += fmt.Sprintf("%s\tand %s\t%s in all\t\n", s.Name, receipt.Count(more, "more part"), humanize.Bytes(uint64(s.Bytes)))
		}
		for _, problem := range s.Problems {
			fmt.Fprintf(&notes, "\n%s: %s\n", s.Name, oneLine(problem))
		}
		for _, path := range s.Paths {
			fmt.Fprintf(&notes, "    %s\n", oneLine(path))
		}
	}
	writeTable(&out, rows)
	return out.String() + notes.String()
}
