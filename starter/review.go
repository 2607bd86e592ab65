package main

import (
	"fmt"
	"io"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

func newReviewCommand(a *app) *cobra.Command {
	var review erasure.Review
	cmd := &cobra.Command{
		Use:   "review CASE --decision D (--all mixed|uncertain | ITEM…)",
		Short: "Decide items that also concern someone else",
		Example: `  starter review CASE --decision redact m3 m7
  starter review CASE --decision keep --all uncertain
  starter review CASE --decision hold --ground "tax records" --review-by 2030-01-31 m4`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			review.Items = args[1:]
			if me, err := user.Current(); err == nil && review.Reviewer == "" {
				review.Reviewer = me.Username
			}
			outcome, err := service.Review(cmd.Context(), args[0], casefile.Ticket{Review: review})
			if err != nil {
				return err
			}
			return a.showOutcome(cmd, args[0], outcome)
		}),
	}
	f := cmd.Flags()
	f.StringVar((*string)(&review.Decision), "decision", "", "delete, redact, anonymize, keep or hold")
	f.StringVar((*string)(&review.All), "all", "", "every waiting item of this `CLASS`: mixed or uncertain")
	f.StringVar(&review.Reviewer, "reviewer", "", "`WHO` decided, for the receipt (default: your user name)")
	f.BoolVar(&review.AcceptRisk, "accept-risk", false, "allow anonymize under gdpr or ccpa")
	f.StringVar(&review.Ground, "ground", "", "a hold's legal ground, for the receipt")
	f.StringVar(&review.ReviewBy, "review-by", "", "the `DATE` by which a hold is looked at again")
	offer(cmd, "decision", "delete", "redact", "anonymize", "keep", "hold")
	offer(cmd, "all", "mixed", "uncertain")
	return cmd
}

func (a *app) showOutcome(cmd *cobra.Command, id string, outcome erasure.Outcome) (err error) {
	for _, r := range outcome.Refused {
		cmd.PrintErrf("starter: %s: %s\n", strings.TrimSpace("refused "+r.Item), plain(r.Why))
	}
	if a.json {
		err = printJSON(cmd.OutOrStdout(), outcome)
	} else {
		text := fmt.Sprintf("Decided %s.\n", receipt.Count(outcome.Taken, "item"))
		if len(outcome.Stale) > 0 {
			text += "Changed since they were found, and back under new ids if they still match: " + strings.Join(outcome.Stale, ", ") + ".\n"
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text+"\nNext:\n  starter status "+id+" --wait\n")
	}
	if err == nil && len(outcome.Refused) > 0 {
		return exitCode(exitBadInput)
	}
	return err
}
