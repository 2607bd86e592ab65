package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

// recheckResult is a recheck's report, with the status of the repair cases that the recheck
// started.
type recheckResult struct {
	erasure.Recheck
	// Case is the repair case that most needs attention, and State is its state. State is
	// nothing_found if no erased data came back.
	Case    string           `json:"case,omitempty"`
	State   erasure.State    `json:"state"`
	Pending int              `json:"pending"`
	Cases   []erasure.Status `json:"cases"`
}

func newRecheckCommand(a *app) *cobra.Command {
	var every time.Duration
	cmd := &cobra.Command{
		Use:   "recheck [CASE]",
		Short: "Look for erased subjects that have come back, and erase them again",
		Long: `Look for erased subjects that have come back, by a restore or a late write, and start a case for each.
A record that is back unchanged gets its old action. Any other goes to review.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			id := strings.Join(args, "")
			if cmd.Flags().Changed("every") {
				name, err := service.ScheduleRecheck(cmd.Context(), id, every)
				return a.showSchedule(cmd, name, "rechecks", every, err)
			}
			return a.recheck(cmd, service, id)
		}),
	}
	cmd.Flags().DurationVar(&every, "every", 0, "set up a Temporal Schedule with this interval, such as 24h, in place of a recheck now; 0 removes it")
	return cmd
}

func (a *app) showSchedule(cmd *cobra.Command, name, does string, every time.Duration, err error) error {
	if err != nil {
		return err
	}
	text := fmt.Sprintf("The schedule %s %s every %s. The cases that it starts show in: starter status\n", name, does, every)
	if every == 0 {
		text = "Removed the schedule " + name + ".\n"
	}
	return a.print(cmd, map[string]string{"schedule": name, "every": every.String()}, text)
}

func (a *app) recheck(cmd *cobra.Command, service *cases.Service, id string) error {
	cmd.PrintErrln("Reading every store; this needs a running worker.")
	report, err := service.Recheck(cmd.Context(), id)
	if err != nil {
		return err
	}
	result := recheckResult{Recheck: report, Case: id, State: erasure.NothingFound, Cases: []erasure.Status{}}
	if len(report.Failed) > 0 {
		result.State = erasure.Incomplete
	}
	urgency := []erasure.State{
		erasure.NothingFound, erasure.Erased, erasure.ErasedWithExceptions, erasure.AwaitingReview, erasure.AwaitingApproval,
		erasure.Cancelled, erasure.Incomplete, erasure.NeedsAttention,
	}
	watch, done := progress(cmd.ErrOrStderr())
	for _, r := range report.Returned {
		status, err := service.Wait(cmd.Context(), r.Case, watch)
		if err != nil {
			return err
		}
		result.Cases, result.Pending = append(result.Cases, status), result.Pending+status.Pending
		if slices.Index(urgency, status.State) >= slices.Index(urgency, result.State) {
			result.Case, result.State = status.Case, status.State
		}
	}
	done()
	if err := a.print(cmd, result, describeRecheck(result)); err != nil {
		return err
	}
	return exitFor(result.State)
}

func describeRecheck(r recheckResult) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Looked for the subjects of %s in %s. ", receipt.Count(r.Rechecked, "erased case"), receipt.Count(r.Searched, "record"))
	if len(r.Cases) == 0 {
		out.WriteString("None has come back there.\n")
	} else {
		fmt.Fprintf(&out, "%d had come back.\n\n", len(r.Cases))
		rows := "ERASED CASE\tHITS\tREPAIR\tSTATE\tPENDING\n"
		for i, s := range r.Cases {
			rows += fmt.Sprintf("%s\t%d\t%s\t%s\t%d\n", r.Returned[i].Of, r.Returned[i].Hits, s.Case, s.State, s.Pending)
		}
		writeTable(&out, rows)
	}
	for _, failed := range r.Failed {
		fmt.Fprintf(&out, "\nNOT rechecked: %s: %s\n", failed.Destination, failed.Cause)
	}
	if len(r.Unsearched) > 0 {
		fmt.Fprintf(&out, "\nNot rechecked:\n  - %s\n", strings.Join(r.Unsearched, "\n  - "))
	}
	if len(r.Cases) > 0 {
		fmt.Fprintf(&out, "\nNext:\n  starter status %s\n", r.Cases[max(0, slices.IndexFunc(r.Cases, func(s erasure.Status) bool { return s.Case == r.Case }))].Case)
	}
	return out.String()
}
