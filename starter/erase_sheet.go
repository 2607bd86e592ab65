package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"unrecall/internal/casefile"
	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/sheet"
)

// rowCase is a row's case. It names the line, and not the subject, since output is often kept.
type rowCase struct {
	Line int `json:"line"`
	// Started is false if the row already had this case.
	Started bool `json:"started"`
	erasure.Status
}

// runSheet starts a case for each row, once every row has been checked.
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
	if a.json {
		err = printJSON(cmd.OutOrStdout(), rows)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), describeRows(rows))
	}
	if err != nil {
		return err
	}
	return exitForRows(rows, o.detach)
}

// startRow returns the row's latest case, and starts one if it has none. Each restart has a key of its own.
func (o *eraseOptions) startRow(ctx context.Context, service *cases.Service, request sheet.Request) (row rowCase, err error) {
	key := "" // a dry run is always made afresh, and stands in no real run's way
	for attempt := 1; !request.DryRun; attempt++ {
		key = fmt.Sprint(request.Key(), attempt)
		c, err := service.Casefile.CaseFor(ctx, key)
		if errors.Is(err, casefile.ErrNoCase) {
			break
		} else if err != nil {
			return row, err
		}
		if row.Status = c.Status.At(time.Now()); len(c.Runs) == 0 { // an interrupted run may have sealed it and no more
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

// abandoned reports whether a case has ended for good without erasing its subject. A request that was closed may have been withdrawn.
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

// exitForRows is the gravest of the cases' exit codes. Detached, it only tells of rows that nothing is under way for.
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
