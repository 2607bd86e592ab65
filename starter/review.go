package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

func newReviewCommand(a *app) *cobra.Command {
	var review erasure.Review
	var from string
	var common bool
	cmd := &cobra.Command{
		Use:   "review CASE [--decision D (--all mixed|uncertain|echoes | ITEM…) | --from FILE]",
		Short: "Decide items that also concern someone else",
		Long: `Decide items that also concern someone else.

With no decision, it walks through the waiting items, and shows what each decision would do.

A decision also covers the records that were made from an item, such as its vector or an extracted
fact. After redact, a copy is redacted too, and a record that says the same in other words is deleted.`,
		Example: `  starter review CASE
  starter review CASE --decision redact m3 m7
  starter review CASE --decision keep --all uncertain
  starter review CASE --decision redact --all echoes --conversation-of m12
  starter review CASE --decision hold --ground "tax records" --review-by 2030-01-31 m4
  starter review CASE --from decided.csv`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			id, given := args[0], cmd.Flags().Changed
			review.Items = args[1:]
			review.Reviewer = cmp.Or(review.Reviewer, userName())
			var outcome erasure.Outcome
			var err error
			switch {
			case common:
				if err = service.ReviewCommon(cmd.Context(), id); err == nil {
					cmd.PrintErrf("What was passed over goes to review.\n\nNext:\n  starter status %s --wait\n", id)
				}
				return err
			case given("from") && len(review.Items) > 0:
				return badInput(errors.New("--from takes its items from the file; leave out those on the command line"))
			case given("from"):
				outcome, err = reviewSheet(cmd, service, id, from, review)
			case given("decision"):
				outcome, err = service.Review(cmd.Context(), id, casefile.Ticket{Review: review})
			case len(review.Items) > 0 || given("all") || given("conversation-of") || given("ground") || given("review-by") || a.json:
				return badInput(errors.New("--decision is missing; give one, or walk through the queue with: starter review CASE"))
			default:
				return walkQueue(cmd, service, id, review)
			}
			if err != nil {
				return err
			}
			return a.showOutcome(cmd, id, outcome)
		}),
	}
	f := cmd.Flags()
	f.StringVar((*string)(&review.Decision), "decision", "", "delete, redact, anonymize, keep or hold")
	f.StringVar((*string)(&review.All), "all", "", "every waiting item of this `CLASS`: mixed, uncertain or echoes")
	f.StringVar(&review.ConversationOf, "conversation-of", "", "with --all echoes, only those in the conversation of this `ITEM`")
	f.StringVar(&review.Reviewer, "reviewer", "", "`WHO` decided, for the receipt (default: your user name)")
	f.BoolVar(&review.AcceptRisk, "accept-risk", false, "allow anonymize under gdpr or ccpa")
	f.StringVar(&review.Ground, "ground", "", "a hold's legal ground, for the receipt")
	f.StringVar(&review.ReviewBy, "review-by", "", "the `DATE` by which a hold is looked at again")
	f.StringVar(&from, "from", "", "a CSV `FILE` with the columns id and decision, or - for standard input")
	f.BoolVar(&common, "common", false, "send to review what the case has passed over as too common")
	cmd.MarkFlagsMutuallyExclusive("from", "decision", "common")
	cmd.MarkFlagsMutuallyExclusive("from", "all")
	offer(cmd, "decision", "delete", "redact", "anonymize", "keep", "hold")
	offer(cmd, "all", "mixed", "uncertain", "echoes")
	return cmd
}

func (a *app) showOutcome(cmd *cobra.Command, id string, outcome erasure.Outcome) (err error) {
	for _, r := range outcome.Refused {
		cmd.PrintErrf("starter: %s: %s\n", strings.TrimSpace("refused "+r.Item), plain(r.Why))
	}
	text := fmt.Sprintf("Decided %s.\n", receipt.Count(outcome.Taken, "item"))
	if len(outcome.Accepted) > 0 {
		text += "Accepted for " + receipt.Count(len(outcome.Accepted), "item") + ": " + erasure.AcceptedWhy + ".\n"
	}
	if len(outcome.Stale) > 0 {
		text += "Not taken for " + strings.Join(outcome.Stale, ", ") + ": " + erasure.StaleWhy + ".\n"
	}
	err = a.print(cmd, outcome, text+"\nNext:\n  starter status "+id+" --wait\n")
	if err == nil && len(outcome.Refused)+len(outcome.Stale) > 0 {
		return exitCode(exitBadInput)
	}
	return err
}

// reviewable returns the status of a case, or an error if the case cannot be reviewed now.
func reviewable(cmd *cobra.Command, service *cases.Service, id string) (erasure.Status, error) {
	status, live, err := service.Status(cmd.Context(), id)
	switch {
	case err != nil:
	case status.State == erasure.Incomplete:
		err = badInput(fmt.Errorf("the case is incomplete; take it up again with: starter retry %s", status.Case))
	case status.State.Closed():
		err = badInput(fmt.Errorf("the case is %s, and takes no reviews", status.State))
	case !live:
		cmd.PrintErrln("No worker is answering, so each decision will wait for one. Start one with: worker")
	}
	return status, err
}
