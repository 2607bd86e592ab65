package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/receipt"
	"unrecall/internal/sheet"
)

// mildestFirst is the order in which a sheet's decisions are sent. The least destructive go first,
// in case the command is interrupted.
var mildestFirst = []erasure.Decision{erasure.Hold, erasure.Keep, erasure.Anonymize, erasure.Redact, erasure.Delete}

func writeSheet(cmd *cobra.Command, id string, items []cases.Item) error {
	rows := [][]string{{"case", "id", "decision", "text", "class", "why", "also_names", "refused", "ground", "review_by", "state", "destination", "collection", "key", "owner", "subject_said"}}
	for _, item := range items {
		var said []string
		for _, e := range item.Echoes {
			said = append(said, e.Repeats)
		}
		rows = append(rows, []string{
			id, item.ID, "", plain(item.Text), string(item.Class), strings.Join(item.Why, ", "), plain(strings.Join(item.Others, ", ")),
			plain(item.Refusal), "", "", string(item.State), item.Destination, plain(item.Collection), plain(item.Key),
			plain(strings.Join(item.Owners, ", ")), plain(strings.Join(said, "\n")),
		})
	}
	if err := sheet.Write(cmd.OutOrStdout(), rows); err != nil {
		return err
	}
	cmd.PrintErrf("Warning: this sheet is itself a copy of the personal data that is being erased, and Unrecall cannot reach it.\n"+
		"Fill in its decision column, send it with: starter review %s --from FILE\nThen delete it, and any copy that a spreadsheet or a mailbox has made.\n", id)
	return nil
}

// reviewSheet sends the decisions in a CSV file. If any row is invalid, it sends none. base holds
// the values from the command's flags, such as the reviewer's name.
func reviewSheet(cmd *cobra.Command, service *cases.Service, id, path string, base erasure.Review) (total erasure.Outcome, err error) {
	text, err := readInput(cmd, path, sheet.MaxBytes, sheet.Bounded)
	if err != nil {
		return total, badInput(fmt.Errorf("--from: %w", err))
	}
	check, err := rowCheck(cmd, service, id, base)
	if err != nil {
		return total, err
	}
	decisions, undecided, err := sheet.Decisions(string(text), id, check)
	if err == nil && len(decisions) == 0 {
		err = errors.New("no row has a decision; fill in delete, redact, anonymize, keep or hold, and save the file")
	}
	if err != nil {
		return total, badInput(fmt.Errorf("--from: nothing was sent:\n%w", err))
	}
	var tickets []casefile.Ticket
	for _, review := range gather(decisions, base) {
		tickets = append(tickets, casefile.Ticket{Review: review})
	}
	if total, err = service.Review(cmd.Context(), id, tickets...); err != nil {
		return total, fmt.Errorf("%w\nSome items may have been decided by then; the same file can be sent again", err)
	}
	if undecided > 0 {
		cmd.PrintErrf("Passed over %s with no decision.\n", receipt.Count(undecided, "row"))
	}
	return total, nil
}

// rowCheck returns a function that validates one row of a review sheet against the case's items.
func rowCheck(cmd *cobra.Command, service *cases.Service, id string, base erasure.Review) (func(sheet.Decision) error, error) {
	ctx := cmd.Context()
	if _, err := reviewable(cmd, service, id); err != nil {
		return nil, err
	}
	check, err := service.ReviewCheck(ctx, id)
	if err != nil {
		return nil, err
	}
	items, err := service.ItemStates(ctx, id)
	if err != nil {
		return nil, err
	}
	return func(d sheet.Decision) error {
		if err := check(reviewOf(d, base)); err != nil {
			return err
		}
		switch item, known := items[d.Item]; {
		case !known:
			return fmt.Errorf("the case has no item %s", d.Item)
		case item.State == plan.Waiting, item.State == plan.Changed, item.Decision == d.Decision:
			return nil
		case item.Decision != "":
			return fmt.Errorf("%s has already decided %s for %s; empty the cell", item.DecidedBy, item.Decision, d.Item)
		case item.Follows != "":
			return fmt.Errorf("%s follows %s, and is not reviewed by itself; empty the cell", d.Item, item.Follows)
		}
		return fmt.Errorf("%s does not wait for review; empty the cell", d.Item)
	}, nil
}

func reviewOf(d sheet.Decision, base erasure.Review) erasure.Review {
	review := erasure.Review{Reviewer: base.Reviewer, Decision: d.Decision, Items: []string{d.Item},
		AcceptRisk: base.AcceptRisk && d.Decision == erasure.Anonymize, Ground: d.Ground, ReviewBy: d.ReviewBy}
	if d.Decision == erasure.Hold {
		review.Ground, review.ReviewBy = cmp.Or(d.Ground, base.Ground), cmp.Or(d.ReviewBy, base.ReviewBy)
	}
	return review
}

// gather merges rows with the same decision into as few reviews as possible.
func gather(decisions []sheet.Decision, base erasure.Review) (reviews []erasure.Review) {
	open := map[sheet.Decision]int{}
	for _, d := range decisions {
		alike := sheet.Decision{Decision: d.Decision, Ground: d.Ground, ReviewBy: d.ReviewBy}
		if i, ok := open[alike]; ok && len(reviews[i].Items) < erasure.MaxItems {
			reviews[i].Items = append(reviews[i].Items, d.Item)
		} else {
			open[alike], reviews = len(reviews), append(reviews, reviewOf(d, base))
		}
	}
	slices.SortStableFunc(reviews, func(a, b erasure.Review) int {
		return slices.Index(mildestFirst, a.Decision) - slices.Index(mildestFirst, b.Decision)
	})
	return reviews
}
