package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/sheet"
)

// rowCase is the case for one row of the CSV file. It gives the row's line number and not the
// person's name, because the output often ends up in logs.
type rowCase struct {
	Line int `json:"line"`
	// Started is false if the row already had this case.
	Started bool `json:"started"`
	erasure.Status
}

// runSheet starts a case for each row of the --from file. If any row is invalid, it starts none.
func (o *eraseOptions) runSheet(cmd *cobra.Command, a *app) error {
	ctx := cmd.Context()
	text, err := readInput(cmd, o.sheetFile, sheet.MaxBytes, sheet.Bounded)
	if err != nil {
		return badInput(fmt.Errorf("--from: %w", err))
	}
	requests, ignored, err := sheet.Requests(string(text), o.request, time.Now())
	if err != nil {
		return badInput(fmt.Errorf("--from: nothing was started:\n%w", err))
	}
	service, err := a.cases()
	if err != nil {
		return err
	}
	if len(ignored) > 0 {
		cmd.PrintErrf("These columns are not read: %s\n", oneLine(strings.Join(ignored, ", ")))
	}
	warnOfExceptions(cmd, service)

	rows, byKey := make([]rowCase, len(requests)), map[string]rowCase{}
	for i, request := range requests {
		row, repeat := byKey[request.Key()]
		if row.Started = false; !repeat {
			if row, err = o.startRow(ctx, service, request); err != nil {
				return fmt.Errorf("line %d: %w\nThe rows before it have their cases. Run this again to go on: it starts no duplicates", request.Line, err)
			}
		}
		row.Line = request.Line
		rows[i], byKey[request.Key()] = row, row
	}
	if !o.detach {
		cmd.PrintErrf("Waiting for the cases of %s.\n", receipt.Count(len(rows), "row"))
		watch, done := progress(cmd.ErrOrStderr())
		for i := 0; i < len(rows) && err == nil; i++ {
			rows[i].Status, err = service.Wait(ctx, rows[i].Case, watch)
		}
		if done(); err != nil {
			return err
		}
	}
	if err := a.print(cmd, rows, describeRows(rows)); err != nil {
		return err
	}
	return exitForRows(rows, o.detach)
}

// startRow returns the row's latest case, and starts a case if the row has none. Each attempt has
// its own idempotency key: the row's key, followed by 1, 2 and so on.
func (o *eraseOptions) startRow(ctx context.Context, service *cases.Service, request sheet.Request) (row rowCase, err error) {
	// A dry run has no idempotency key, so it always starts a new case and never blocks a real run.
	key := ""
	for attempt := 1; !request.DryRun; attempt++ {
		key = fmt.Sprint(request.Key(), attempt)
		c, err := service.Casefile.CaseFor(ctx, key)
		if errors.Is(err, casefile.ErrNoCase) {
			break
		} else if err != nil {
			return row, err
		}
		// A case without runs was saved by a command that was interrupted before it started the workflow, so start the workflow now.
		if row.Status = c.Status.At(time.Now()); len(c.Runs) == 0 {
			if _, _, err = service.Start(ctx, request.Request, cases.Origin{Idempotency: key}); errors.Is(err, casefile.ErrOtherRequest) {
				err = service.Retry(ctx, c.ID)
			}
			return row, err
		}
	}
	if row.Case != "" && (!o.restart || !abandoned(row.Status)) {
		return row, nil
	}
	row.Status, row.Started, err = service.Start(ctx, request.Request, cases.Origin{Idempotency: key, Zone: time.Local})
	return row, err
}

// abandoned reports whether --restart should start a new case: the last one was cancelled or
// refused. A request that someone closed is not restarted, because the customer may have withdrawn
// it.
func abandoned(s erasure.Status) bool {
	return (s.State == erasure.Cancelled || s.State == erasure.Refused) && s.Closure == nil
}

func describeRows(rows []rowCase) string {
	var out, table, notes strings.Builder
	started, restartable := 0, false
	for _, row := range rows {
		when := "earlier, " + row.StartedAt.Local().Format(time.DateOnly)
		if row.Started {
			started, when = started+1, "now"
		}
		fmt.Fprintf(&table, "%d\t%s\t%s\t%s\t%d\n", row.Line, row.Case, when, row.State, row.Pending)
		if row.State == erasure.Refused || row.State == erasure.Incomplete {
			fmt.Fprintf(&notes, "Line %d is NOT erased: %s\n", row.Line, row.Why)
		}
		restartable = restartable || abandoned(row.Status)
	}
	writeTable(&out, "LINE\tCASE\tSTARTED\tSTATE\tPENDING\n"+table.String())
	fmt.Fprintf(&out, "\nStarted %s for %s.\n%s\nNext:\n  starter status CASE\n", receipt.Count(started, "case"), receipt.Count(len(rows), "row"), &notes)
	if restartable {
		out.WriteString("  to give the cancelled and refused rows new cases, run this again with --restart\n")
	}
	return out.String()
}

// exitForRows returns the most serious exit code among the rows' cases. With --detach, cases that
// are still open do not count.
func exitForRows(rows []rowCase, detached bool) error {
	for _, code := range []exitCode{exitUnfinished, exitBadInput, exitNeedsPerson} {
		for _, row := range rows {
			if errors.Is(exitFor(row.State), code) && (!detached || row.State.Closed()) {
				return code
			}
		}
	}
	return nil
}
