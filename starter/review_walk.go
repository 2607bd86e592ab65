package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/text/echo"
)

const walkPrompt = "[r]edact  [a]nonymize  [d]elete  [k]eep  [h]old  [s]kip  [q]uit > "

var errQuit = errors.New("the reviewer quit")

// walk takes a person through the waiting items. It reads whole lines, so that no stray key decides anything.
type walk struct {
	service *cases.Service
	status  erasure.Status
	base    erasure.Review
	out     io.Writer
	colour  bool
	input   *bufio.Scanner

	decided, skipped, stale int
}

func walkQueue(cmd *cobra.Command, service *cases.Service, id string, base erasure.Review) error {
	if err := erasure.CheckLabel("reviewer", base.Reviewer); err != nil {
		return badInput(err)
	}
	status, err := reviewable(cmd, service, id)
	if err != nil {
		return err
	}
	w := &walk{service: service, status: status, base: base,
		out: cmd.OutOrStdout(), colour: isTerminal(cmd.OutOrStdout()), input: bufio.NewScanner(cmd.InOrStdin())}
	left := true
	for after := 0; left && err == nil; {
		after, left, err = w.next(cmd.Context(), after)
	}
	if err != nil && !errors.Is(err, errQuit) {
		return err
	}
	if w.decided+w.skipped+w.stale == 0 && !left {
		fmt.Fprintln(w.out, "Nothing waits for review.")
	} else {
		fmt.Fprintf(w.out, "\nDecided %s.\n", receipt.Count(w.decided, "item"))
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

// next deals with the first waiting item after that number. It is read just now, since colleagues
// and earlier decisions change the queue.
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
	previews, err := w.service.Previews(ctx, w.status.Case, []string{item.ID})
	if preview, waits := previews[item.ID]; waits {
		at := w.decided + w.skipped + 1
		fmt.Fprintf(w.out, "\n--- %d of %d ---\n%s\n", at, max(at, w.status.Pending), describeItem(item, w.colour))
		fmt.Fprintln(w.out, describeEffect(erasure.Redact, preview.Redact)+describeEffect(erasure.Anonymize, preview.Anonymize)+describeEffect(erasure.Delete, preview.Delete))
		err = w.decide(ctx, item)
	}
	return erasure.ItemNumber(item.ID), true, err
}

func isEcho(item cases.Item) bool {
	return item.Class == erasure.Uncertain && len(item.Echoes) > 0 && !slices.ContainsFunc(item.Echoes, func(e echo.Echo) bool { return e.Apart })
}

// conversation shows the waiting echoes of an item's conversation, and returns their ids.
func (w *walk) conversation(ctx context.Context, of cases.Item) (ids []string, err error) {
	var echoes []cases.Item
	err = w.service.Items(ctx, w.status.Case, cases.Page{Pending: true}, func(it cases.Item) error {
		if isEcho(it) && it.Conversation == of.Conversation {
			echoes, ids = append(echoes, it), append(ids, it.ID)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	previews, err := w.service.Previews(ctx, w.status.Case, ids)
	for _, it := range echoes {
		fmt.Fprint(w.out, "\n"+describeItem(it, w.colour)+describeEffect(erasure.Redact, previews[it.ID].Redact))
	}
	fmt.Fprintf(w.out, "\nThe next decision is for %s.\n", receipt.Count(len(ids), "item"))
	return ids, err
}

// decide asks until the item is decided or skipped.
func (w *walk) decide(ctx context.Context, item cases.Item) error {
	ids, prompt := []string{item.ID}, walkPrompt
	if isEcho(item) {
		prompt = "all echoes in this [c]onversation  " + prompt
	}
	for {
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
			w.skipped++
			return nil
		case means("conversation") && isEcho(item):
			if ids, err = w.conversation(ctx, item); err != nil {
				return err
			}
			prompt = walkPrompt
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
}

// complete asks for what else the decision needs.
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

// send reports false if the decision was not taken, having said why.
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
		if outcome.Taken == 0 {
			return false, nil
		}
	case len(outcome.Stale) > 0:
		fmt.Fprintf(w.out, "Not taken for %s: %s.\n", strings.Join(outcome.Stale, ", "), erasure.StaleWhy)
	default:
		fmt.Fprintf(w.out, "%s: %s.\n", strings.Join(review.Items, ", "), review.Decision)
	}
	w.decided, w.stale = w.decided+outcome.Taken, w.stale+len(review.Items)-outcome.Taken
	return true, nil
}

// ask takes the end of the input, and Ctrl-C, for quitting.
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

func describeEffect(decision erasure.Decision, e cases.Effect) string {
	const indent = "\n             "
	text := strings.ReplaceAll(plain(e.Text), "\n", indent)
	switch {
	case e.Refusal != "":
		text = "would be refused: " + oneLine(e.Refusal)
	case e.Deleted && decision != erasure.Delete:
		text = "nothing would be left, so the record goes"
	case e.Deleted:
		text = "the record goes"
	case e.Retained, e.Shell && text == "":
		text = e.Outcome()
	case text == "":
		text = "(there is no text to show)"
	}
	for _, l := range e.Derived {
		text += fmt.Sprintf("%s- %s: what derives from it in %s/%s", indent, l.Fate, l.Destination, oneLine(l.Collection))
	}
	for _, l := range e.Edges {
		text += fmt.Sprintf("%s- %s: the edge %.100s", indent, l.Fate, oneLine(l.Text))
	}
	for _, fate := range slices.Sorted(maps.Keys(e.Unlisted)) {
		text += fmt.Sprintf("%s- %s: %d more", indent, fate, e.Unlisted[fate])
	}
	return fmt.Sprintf("  %-10s %s\n", decision, text)
}
