package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

// follow waits until a case closes or needs a person, and then prints its status.
func (a *app) follow(cmd *cobra.Command, service *cases.Service, id string) error {
	watch, done := progress(cmd.ErrOrStderr())
	status, err := service.Wait(cmd.Context(), id, watch)
	done()
	if err != nil {
		return err
	}
	return a.conclude(cmd, status)
}

// conclude shows a status, and ends the command with the state's exit code.
func (a *app) conclude(cmd *cobra.Command, status erasure.Status) error {
	if err := a.show(cmd, status); err != nil {
		return err
	}
	return exitFor(status.State)
}

func exitFor(state erasure.State) error {
	switch {
	case state.NeedsPerson():
		return exitCode(exitNeedsPerson)
	case state == erasure.Incomplete, state == erasure.Cancelled:
		return exitCode(exitUnfinished)
	case state == erasure.Refused:
		return exitCode(exitBadInput)
	}
	return nil
}

func (a *app) show(cmd *cobra.Command, s erasure.Status) error {
	if s.State == erasure.Refused {
		cmd.PrintErrln("starter:", s.Why)
	}
	if a.json {
		return printJSON(cmd.OutOrStdout(), s)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Case %s: %s\n%s\n", s.Case, s.State, headline(s))
	if s.Scope != nil && s.State != erasure.Refused {
		fmt.Fprintln(&out, receipt.ScopeLine(s.Scope))
	}
	for _, line := range s.Progress {
		fmt.Fprintf(&out, "  %s\n", line)
	}
	if s.FollowedBy != "" {
		fmt.Fprintf(&out, "The request goes on as case %s.\n", s.FollowedBy)
	}
	if s.Closure != nil {
		fmt.Fprintln(&out, plain(receipt.Closed(*s.Closure)))
	}
	if !s.DueAt.IsZero() && s.Outstanding() {
		fmt.Fprintf(&out, "Due %s.\n", due(s))
	}
	if s.State != erasure.Refused {
		writeDestinations(&out, s.Destinations)
	}
	if s.State == erasure.Planned || s.State == erasure.AwaitingApproval {
		summary, err := a.service.Plan(cmd.Context(), s.Case)
		if err != nil && !errors.Is(err, casefile.ErrNoKey) {
			return err
		}
		out.WriteString(describePlan(summary))
	}
	for _, trouble := range s.Attention {
		fmt.Fprintf(&out, "\n%s: %s\n", trouble.Destination, plain(trouble.Cause))
	}
	for _, waiting := range s.Waiting {
		if waiting.Refusal != "" {
			fmt.Fprintf(&out, "\n%s waits again: %s\n", waiting.ID, waiting.Refusal)
		}
	}
	if len(s.Refused) > 0 && !s.State.Closed() {
		out.WriteString("\nSignals that changed nothing:\n")
		for _, r := range s.Refused {
			fmt.Fprintf(&out, "  - %s: %s\n", strings.TrimSpace(r.Signal+" "+r.Item), plain(r.Why))
		}
	}
	writeExceptions(&out, "Exceptions", s.Exceptions)
	if next := nextSteps(s); len(next) > 0 {
		fmt.Fprintf(&out, "\nNext:\n  %s\n", strings.Join(next, "\n  "))
	}
	_, err := io.WriteString(cmd.OutOrStdout(), out.String())
	return err
}

func headline(s erasure.Status) string {
	switch s.State {
	case erasure.AwaitingApproval:
		return "Nothing more is deleted until someone approves: " + s.Why + "."
	case erasure.AwaitingReview:
		return "Waiting for a decision on " + receipt.Count(s.Pending, "item") + " that may also concern someone else."
	case erasure.NeedsAttention:
		if s.WaitsForSteps() {
			return "Waiting for " + receipt.Count(len(s.Steps), "manual step") + "."
		}
		return "Something keeps failing. The later layers are held back, and it is being retried."
	case erasure.Planned:
		if s.FollowedBy != "" {
			return "This was the dry run."
		}
		return strings.TrimSpace(fmt.Sprintf("A dry run; nothing was changed. %s would go to review. %s", receipt.Count(s.Pending, "item"),
			strings.TrimSpace(s.ReaderCost()+" "+sentence(s.Why))))
	case erasure.Erased:
		return "Verified in every destination, with no exceptions."
	case erasure.ErasedWithExceptions:
		return "Verified, but for the exceptions below."
	case erasure.NothingFound:
		return receipt.NothingFound(s)
	case erasure.Incomplete:
		return "NOT erased: " + s.Why + "."
	case erasure.Cancelled:
		return "Stopped on request. What had been deleted by then stays deleted."
	case erasure.Refused:
		return "Nothing was changed."
	}
	return strings.TrimSpace("Under way. " + sentence(s.Step))
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

func due(s erasure.Status) string {
	switch {
	case s.DueAt.IsZero():
		return "-"
	case s.Overdue:
		return s.DueAt.Format(time.DateOnly) + " (OVERDUE)"
	}
	return s.DueAt.Format(time.DateOnly)
}

func nextSteps(s erasure.Status) []string {
	command := func(format string, args ...any) string {
		return fmt.Sprintf("starter "+format, append([]any{s.Case}, args...)...)
	}
	if s.FollowedBy != "" && s.State != erasure.Incomplete {
		return []string{"starter status " + s.FollowedBy}
	}
	var open []string
	if s.Runnable() {
		open = append(open, command("run %s")+"    to carry the request out")
	}
	if s.Unmet && s.Outstanding() {
		open = append(open, command("close %s --reason TEXT")+"    if it needs nothing more; until then it stays open")
	}
	switch s.State {
	case erasure.Running:
		return []string{command("status %s --wait")}
	case erasure.AwaitingApproval:
		return []string{command("items %s"), command("approve %s"), command("cancel %s")}
	case erasure.AwaitingReview:
		next := []string{command("items %s --pending"), command("review %s")}
		if slices.ContainsFunc(s.Waiting, func(w erasure.Waiting) bool {
			return w.Class == erasure.Uncertain && (slices.Contains(w.Why, "echo") || slices.Contains(w.Why, "copy"))
		}) {
			next = append(next, command("review %s --decision redact --all echoes"))
		}
		if slices.ContainsFunc(s.Exceptions, func(e erasure.Exception) bool { return e.Kind == erasure.PassedOver }) {
			next = append(next, command("review %s --common"))
		}
		if page, _, served := strings.Cut(s.ReadAt, ", or "); served {
			next = append(next, "or open "+page)
		}
		return next
	case erasure.NeedsAttention:
		next := []string{command("retry %s")}
		if s.WaitsForSteps() {
			next = nil
			for _, step := range s.Steps {
				next = append(next, command("done %s %s", step.Destination))
			}
		}
		for _, d := range s.Destinations {
			if d.State == erasure.Failed {
				next = append(next, command("skip %s %s", d.Name))
			}
		}
		return append(next, command("cancel %s"))
	case erasure.Planned:
		return append([]string{command("items %s")}, open...)
	case erasure.Incomplete:
		return []string{command("retry %s") + "    once the cause is fixed", command("cancel %s") + "   to give it up"}
	case erasure.Refused:
		return open
	}
	return append(open, command("receipt %s"), command("letter %s"), command("evidence %s --out DIR"))
}

func writeDestinations(out *strings.Builder, destinations []erasure.Destination) {
	if len(destinations) == 0 {
		return
	}
	rows := "\nDESTINATION\tSTATE\tFOUND\tDELETED\tREWRITTEN\tKEPT\tHELD\tABSENT\tLEFT\n"
	for _, d := range destinations {
		rows += fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", d.Name, d.State, d.Found, d.Deleted, d.Rewritten, d.Kept, d.Held, d.Absent, d.Left)
	}
	writeTable(out, rows)
	for _, d := range destinations {
		if d.Cleared+d.Retained > 0 {
			fmt.Fprintf(out, "\n%s: of the rewritten, %d only lost a reference to the subject, and %d were emptied and are retained by law.\n", d.Name, d.Cleared, d.Retained)
		}
		for _, problem := range d.Problems {
			fmt.Fprintf(out, "\n%s: %s\n", d.Name, problem)
		}
	}
}

// writeTable aligns tab-separated rows.
func writeTable(out *strings.Builder, rows string) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, _ = io.WriteString(table, rows) // a Builder does not fail
	_ = table.Flush()
}

func writeExceptions(out *strings.Builder, title string, exceptions []erasure.Exception) {
	if len(exceptions) > 0 {
		fmt.Fprintf(out, "\n%s:\n", title)
	}
	for _, e := range exceptions {
		fmt.Fprintf(out, "  - %s\n", plain(e.Text))
	}
}

// plain makes stored text safe to print. It replaces control and bidirectional characters, which
// could change what the terminal shows.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
