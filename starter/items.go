package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
)

func newItemsCommand(a *app) *cobra.Command {
	var page cases.Page
	cmd := &cobra.Command{
		Use:   "items CASE",
		Short: "List the manifest of an open or planned case, with each record's text",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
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
			out := bufio.NewWriter(cmd.OutOrStdout())
			for _, item := range items {
				_, _ = io.WriteString(out, describeItem(item, isTerminal(cmd.OutOrStdout()))+"\n") // Flush reports it
			}
			if len(items) == 0 {
				cmd.PrintErrln("There are no such items.")
			}
			return out.Flush()
		}),
	}
	cmd.Flags().BoolVar(&page.Pending, "pending", false, "only those that wait for review")
	return cmd
}

func describeItem(item cases.Item, colour bool) string {
	var out strings.Builder
	state := strings.TrimSpace(string(item.State) + " " + string(item.Action))
	if item.Follows != "" {
		state += ", with " + item.Follows
	}
	fmt.Fprintf(&out, "%s  %s  %s  %s/%s %s\n", item.ID, item.Class, state, item.Destination, item.Collection, plain(item.Key))
	if item.Text != "" {
		fmt.Fprintf(&out, "    %s\n", strings.ReplaceAll(marked(item.Text, item.Spans, colour), "\n", "\n    "))
	}
	fmt.Fprintf(&out, "    why: %s", strings.Join(item.Why, ", "))
	if len(item.Others) > 0 {
		fmt.Fprintf(&out, "; also names: %s", plain(strings.Join(item.Others, ", ")))
	}
	if item.Refusal != "" {
		fmt.Fprintf(&out, "\n    refused: %s", item.Refusal)
	}
	return out.String() + "\n"
}

// marked returns text that is safe to print, with its mentions in reverse video if there is colour.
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
