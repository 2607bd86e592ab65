package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

const walkPrompt = "[r]edact  [a]nonymize  [d]elete  [k]eep  [h]old  [s]kip  [q]uit > "

var errQuit = errors.New("the reviewer quit")

// walk is an interactive review, which shows the waiting items in turn. It reads whole lines, so
// that a key pressed by accident decides nothing.
type walk struct {
	service *cases.Service
	status  erasure.Status
	base    erasure.Review
	out     io.Writer
	colour  bool
	input   *bufio.Scanner

	// passed holds the ids of the items that the reviewer skipped.
	passed map[string]bool
	// single holds the ids of the items that the reviewer took out of a group, to decide alone.
	single map[string]bool

	decided, accepted, skipped, stale int
}

func walkQueue(cmd *cobra.Command, service *cases.Service, id string, base erasure.Review) error {
	if err := erasure.CheckLabel("reviewer", base.Reviewer); err != nil {
		return badInput(err)
	}
	status, err := reviewable(cmd, service, id)
	if err != nil {
		return err
	}
	w := &walk{service: service, status: status, base: base, passed: map[string]bool{}, single: map[string]bool{},
		out: cmd.OutOrStdout(), colour: isTerminal(cmd.OutOrStdout()), input: bufio.NewScanner(cmd.InOrStdin())}
	left := true
	for after := 0; left && err == nil; {
		after, left, err = w.next(cmd.Context(), after)
	}
	if err != nil && !errors.Is(err, errQuit) {
		return err
	}
	if w.decided+w.accepted+w.skipped+w.stale == 0 && !left {
		fmt.Fprintln(w.out, "Nothing waits for review.")
	} else {
		fmt.Fprintf(w.out, "\nDecided %s.\n", receipt.Count(w.decided, "item"))
	}
	if w.accepted > 0 {
		fmt.Fprintf(w.out, "Accepted for %s: %s.\n", receipt.Count(w.accepted, "item"), erasure.AcceptedWhy)
	}
	if w.stale > 0 {
		fmt.Fprintf(w.out, "\nNot taken for %s. Next:\n  starter review %s\n", receipt.Count(w.stale, "item"), status.Case)
		return exitCode(exitBadInput)
	}
	if left || w.skipped > 0 {
		fmt.Fprintf(w.out, "\nThe rest still wait. Next:\n  starter review %s\n", status.Case)
		return exitCode(exitNeedsPerson)
	}
	fmt.Fprintf(w.out, "\nNext:\n  starter status %s --wait\n", status.Case)
	return nil
}

// next shows the first waiting item whose number is above after, and asks for a decision. It reads
// the queue again each time, because other reviewers and earlier decisions change the queue.
func (w *walk) next(ctx context.Context, after int) (number int, found bool, err error) {
	var item cases.Item
	err = w.service.Items(ctx, w.status.Case, cases.Page{Pending: true, After: after, Limit: 1}, func(it cases.Item) error {
		item, found = it, true
		return nil
	})
	if errors.Is(err, casefile.ErrNoKey) { // the last decision has closed the case
		return 0, false, nil
	}
	if err != nil || !found {
		return 0, false, err
	}
	if number = erasure.ItemNumber(item.ID); w.passed[item.ID] {
		return number, true, nil
	}
	at := w.decided + w.accepted + w.skipped + 1
	heading := fmt.Sprintf("\n--- %d of %d ---\n", at, max(at, w.status.Pending))
	if !w.single[item.ID] {
		group, err := w.service.Bonded(ctx, w.status.Case, item.ID)
		if err != nil {
			return number, true, err
		}
		group.Shown = slices.DeleteFunc(group.Shown, func(m cases.Member) bool { return w.single[m.ID] || w.passed[m.ID] })
		if len(group.Shown) > 1 {
			fmt.Fprint(w.out, heading+describeGroup(group, w.colour))
			var ids []string
			for _, m := range group.Shown {
				ids = append(ids, m.ID)
			}
			if err = w.decide(ctx, ids); w.single[item.ID] {
				number = after // show this item again, without its group
			}
			return number, true, err
		}
	}
	previews, err := w.service.Previews(ctx, w.status.Case, []string{item.ID})
	if preview, waits := previews[item.ID]; waits {
		fmt.Fprintln(w.out, heading+describeItem(item, w.colour))
		fmt.Fprintln(w.out, describeEffect(erasure.Redact, preview.Redact)+describeEffect(erasure.Anonymize, preview.Anonymize)+describeEffect(erasure.Delete, preview.Delete))
		err = w.decide(ctx, []string{item.ID})
	}
	return number, true, err
}

// decide asks until the items are decided, skipped, or left to be shown one by one.
func (w *walk) decide(ctx context.Context, ids []string) error {
	for len(ids) > 0 {
		prompt := walkPrompt
		if len(ids) > 1 {
			prompt = fmt.Sprintf("For all %d: [o]ne by one, or an id to leave out  %s", len(ids), prompt)
		}
		answer, err := w.ask(ctx, prompt)
		if err != nil {
			return err
		}
		answer = strings.ToLower(answer)
		means := func(word erasure.Decision) bool { return answer == string(word) || answer == string(word[:1]) }
		choice := slices.IndexFunc(mildestFirst, means)
		switch {
		case means("quit"):
			return errQuit
		case means("skip"):
			for _, id := range ids {
				w.passed[id] = true
			}
			w.skipped += len(ids)
			return nil
		case means("conversation"): // the conversation is already shown
			continue
		case means("one") && len(ids) > 1, slices.Contains(ids, answer) && len(ids) > 1:
			ids = slices.DeleteFunc(ids, func(id string) bool {
				w.single[id] = means("one") || id == answer
				return w.single[id]
			})
			continue
		case choice < 0:
			fmt.Fprintln(w.out, "Type one of the letters, then Enter. Keep means that this is someone else; hold, that the law wants it kept.")
			continue
		}
		review := erasure.Review{Reviewer: w.base.Reviewer, Decision: mildestFirst[choice], Items: ids}
		if err := w.complete(ctx, &review); err != nil {
			return err
		}
		if done, err := w.send(ctx, review); done || err != nil {
			return err
		}
	}
	return nil
}

// complete asks the extra questions that a decision needs: the ground and the date for a hold, or
// whether the reviewer accepts the risk of anonymizing.
func (w *walk) complete(ctx context.Context, review *erasure.Review) (err error) {
	switch {
	case review.Decision == erasure.Hold:
		if review.Ground, err = w.ask(ctx, "Legal ground, for the receipt > "); err == nil {
			review.ReviewBy, err = w.ask(ctx, "Review it again by (YYYY-MM-DD) > ")
		}
	case review.Decision == erasure.Anonymize && w.status.Trigger != erasure.Business:
		answer := "y"
		if !w.base.AcceptRisk {
			answer, err = w.ask(ctx, "A nameless sentence can still single someone out. Accept that risk, on the receipt? [y/N] > ")
		}
		review.AcceptRisk = strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
	}
	return err
}

// send sends a decision and prints the outcome. It returns false if the decision was rejected, so
// that the reviewer is asked again.
func (w *walk) send(ctx context.Context, review erasure.Review) (done bool, err error) {
	outcome, err := w.service.Review(ctx, w.status.Case, casefile.Ticket{Review: review})
	_, invalid := errors.AsType[cases.InputError](err)
	switch {
	case invalid && !errors.Is(err, casefile.ErrNoKey):
		fmt.Fprintf(w.out, "Not sent: %v.\n", err)
		return false, nil
	case err != nil:
		return false, err
	case len(outcome.Refused) > 0:
		fmt.Fprintf(w.out, "Refused: %s.\n", oneLine(outcome.Refused[0].Why))
		if outcome.Taken+len(outcome.Accepted) == 0 {
			return false, nil
		}
	case len(outcome.Stale) > 0:
		fmt.Fprintf(w.out, "Not taken for %s: %s.\n", strings.Join(outcome.Stale, ", "), erasure.StaleWhy)
	case len(outcome.Accepted) > 0:
		fmt.Fprintf(w.out, "Accepted for %s: %s.\n", strings.Join(outcome.Accepted, ", "), erasure.AcceptedWhy)
	default:
		fmt.Fprintf(w.out, "%s: %s.\n", strings.Join(review.Items, ", "), review.Decision)
	}
	w.decided, w.accepted = w.decided+outcome.Taken, w.accepted+len(outcome.Accepted)
	w.stale += len(review.Items) - outcome.Taken - len(outcome.Accepted)
	return true, nil
}

// ask prints a prompt and reads one line. It returns errQuit at the end of the input or on Ctrl-C.
func (w *walk) ask(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(w.out, prompt)
	read := make(chan bool, 1)
	go func() { read <- w.input.Scan() }()
	select {
	case <-ctx.Done():
	case ok := <-read:
		if ok {
			return strings.TrimSpace(w.input.Text()), nil
		}
	}
	fmt.Fprintln(w.out)
	return "", errQuit
}
