package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/plan"
)

func newItemsCommand(a *app) *cobra.Command {
	var page cases.Page
	var asCSV bool
	cmd := &cobra.Command{
		Use:   "items CASE",
		Short: "List the manifest of an open or planned case, with each record's text",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			if asCSV && a.json {
				return badInput(errors.New("give either --csv or --json"))
			}
			items := []cases.Item{}
			err := service.Items(cmd.Context(), args[0], page, func(item cases.Item) error {
				items = append(items, item)
				return nil
			})
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(cmd.OutOrStdout(), items)
			}
			if asCSV {
				return writeSheet(cmd, args[0], items)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			for _, item := range items {
				_, _ = io.WriteString(out, describeItem(item, isTerminal(cmd.OutOrStdout()))+"\n") // Flush returns any write error
			}
			if len(items) == 0 {
				cmd.PrintErrln("There are no such items.")
			}
			return out.Flush()
		}),
	}
	cmd.Flags().BoolVar(&page.Pending, "pending", false, "only those that wait for review")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "write a sheet to fill in, for starter review --from")
	return cmd
}

func describeItem(item cases.Item, colour bool) string {
	var out strings.Builder
	state := strings.TrimSpace(string(item.State) + " " + string(item.Action))
	if item.Follows != "" {
		state += ", with " + item.Follows
	}
	fmt.Fprintf(&out, "%s  %s  %s  %s/%s %s\n", item.ID, item.Class, state, item.Destination, oneLine(item.Collection), oneLine(item.Key))
	if item.Text != "" {
		fmt.Fprintf(&out, "    %s\n", strings.ReplaceAll(marked(item.Text, item.Spans, colour), "\n", "\n    "))
	}
	if values := otherValues(item); values != "" {
		fmt.Fprintf(&out, "    fields: %s\n", values)
	}
	for _, e := range item.Echoes {
		fmt.Fprintf(&out, "    %s: %s\n      the subject said: %s\n", map[bool]string{false: "echo", true: "copy"}[e.Copy], oneLine(e.Clause), oneLine(e.Repeats))
	}
	if len(item.Owners) > 0 {
		fmt.Fprintf(&out, "    owner: %s\n", oneLine(strings.Join(item.Owners, ", ")))
	}
	if len(item.Echoes) > 0 && item.Conversation != "" {
		fmt.Fprintf(&out, "    conversation: %s\n", oneLine(item.Conversation))
	}
	fmt.Fprintf(&out, "    why: %s (%s)", strings.Join(item.Why, ", "), item.Reasons())
	if len(item.Others) > 0 {
		fmt.Fprintf(&out, "; also names: %s", oneLine(strings.Join(item.Others, ", ")))
	}
	if item.Refusal != "" {
		fmt.Fprintf(&out, "\n    refused: %s", oneLine(item.Refusal))
	}
	return out.String() + "\n"
}

// otherValues lists the numbers, dates and links in an item that waits for review. The item's text
// leaves these fields out, but the reviewer may need them to decide.
func otherValues(item cases.Item) string {
	const most = 20
	var values []string
	for _, f := range item.Fields {
		if item.State == plan.Waiting && !f.Written && (f.Text != item.Key || !strings.EqualFold(f.Name, "id")) {
			values = append(values, fmt.Sprintf("%.60s=%.60s", oneLine(f.Name), oneLine(f.Text)))
		}
	}
	if len(values) > most {
		values = append(values[:most], fmt.Sprintf("and %d more", len(values)-most))
	}
	return strings.Join(values, ", ")
}

// marked returns text that is safe to print. With colour, the spans are shown in reverse video.
func marked(text string, spans [][2]int, colour bool) string {
	if !colour {
		return plain(text)
	}
	var out strings.Builder
	at := 0
	for _, span := range spans {
		if span[0] >= at {
			out.WriteString(plain(text[at:span[0]]) + "\x1b[7m" + plain(text[span[0]:span[1]]) + "\x1b[0m")
			at = span[1]
		}
	}
	return out.String() + plain(text[at:])
}

// oneLine makes stored text safe to print, and joins its lines so that none looks like our own
// output.
func oneLine(text string) string { return strings.ReplaceAll(plain(text), "\n", " ") }

// describePlan says what a case that waits for approval, or a dry run, would do.
func describePlan(p cases.Plan) string {
	var out strings.Builder
	for _, row := range p.Guessed {
		fmt.Fprintf(&out, "\nThe subject's id comes from this row, %s in %s/%s:\n", row.ID, row.Destination, oneLine(row.Collection))
		for _, f := range row.Fields {
			fmt.Fprintf(&out, "    %s: %.200s\n", oneLine(f.Name), oneLine(f.Text))
		}
	}
	rows := "\nCOLLECTION\tRECORDS\tFIRST\tPLAN\n"
	for _, line := range p.Lines {
		rows += fmt.Sprintf("%s/%s\t%d\t%s\t%s\n", line.Destination, oneLine(line.Collection), line.Records, line.Sample.ID, line.Standing())
	}
	if len(p.Lines) > 0 {
		writeTable(&out, rows)
	}
	return out.String()
}
