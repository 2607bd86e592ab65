package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

func newReceiptCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "receipt CASE",
		Short: "Print a closed case's receipt, from the signed audit log",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			r, err := service.Receipt(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(cmd, r, describeReceipt(r))
		}),
	}
}

func describeReceipt(r erasure.Receipt) string {
	const moment = "2006-01-02 15:04:05 MST"
	var out strings.Builder
	requester := r.RequestedBy
	if r.RequestedVia != "" {
		requester += ", through " + r.RequestedVia + " (authenticated)"
	}
	fmt.Fprintf(&out, "Receipt for case %s: %s\n", r.Case, r.State)
	_, meaning, _ := receipt.Headline(r)
	fmt.Fprintln(&out, strings.TrimSpace(meaning+" "+sentence(r.Why)))
	for _, line := range receipt.Summary(r) {
		fmt.Fprintln(&out, line)
	}
	facts := fmt.Sprintf("\nSubject\t%s (a keyed digest)\nRequested by\t%s\nTrigger\t%s\nReceived\t%s\n",
		r.Subject, requester, r.Trigger, r.ReceivedAt.Format(moment))
	if !r.DueAt.IsZero() {
		facts += "Due\t" + r.DueAt.Format(time.DateOnly) + "\n"
	}
	facts += "Closed\t" + r.ClosedAt.Format(moment) + "\n"
	if r.Reference != "" {
		facts += "Reference\t" + r.Reference + "\n"
	}
	if r.Controller.Name != "" {
		facts += "Controller\t" + r.Controller.Name + ", " + r.Controller.Contact + "\n"
	}
	if r.RecheckOf != "" {
		facts += "Recheck of\t" + r.RecheckOf + "\n"
	}
	writeTable(&out, facts)

	var destinations []erasure.Destination
	for _, d := range r.Destinations {
		d.Problems = nil // the summary above has printed the problems
		destinations = append(destinations, d.Destination)
	}
	writeDestinations(&out, destinations)
	out.WriteString("\nWhat was done, and how it was checked:\n")
	for _, d := range r.Destinations {
		fmt.Fprintf(&out, "  - %s (%s): %s\n", d.Name, d.Kind, d.Summary)
	}
	if len(r.Decisions) > 0 {
		out.WriteString("\nDecisions:\n")
	}
	for _, d := range r.Decisions {
		fmt.Fprintf(&out, "  - %s, %s, by %s\n", d.Decision, receipt.Count(d.Items, "item"), decider(d))
	}
	writeExceptions(&out, "Exceptions", r.Exceptions)
	fmt.Fprintf(&out, "\nNotes:\n  - %s\n", strings.Join(r.Notes, "\n  - "))
	return out.String()
}

func decider(d erasure.Decided) string {
	who := d.Reviewer + " (a name given, not authenticated)"
	switch {
	case d.Authenticated:
		who = d.Reviewer + " (authenticated)"
	case d.Reviewer == erasure.ByPolicy:
		who = "the request's policy, with no review"
	case d.Policy() != "":
		who = "the standing policy \"" + d.Policy() + "\", with no review"
	case d.Reviewer == erasure.ByRecheck:
		who = "the earlier case, since the records were back unchanged"
	}
	if d.AcceptRisk {
		who += ", accepting the risk of singling out"
	}
	return who
}
