package main

import (
	"io"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
)

func newReleaseCommand(a *app) *cobra.Command {
	var by string
	cmd := &cobra.Command{
		Use:   "release CASE [ITEM…]",
		Short: "End a case's holds, and resume every erasure that they stopped",
		Args:  cobra.MinimumNArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			if me, err := user.Current(); err == nil && by == "" {
				by = me.Username
			}
			resumed, err := service.Release(cmd.Context(), args[0], args[1:], by)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(cmd.OutOrStdout(), map[string][]string{"resumed": append([]string{}, resumed...)})
			}
			text := "Released. No case that can be resumed was waiting on it.\n"
			if len(resumed) > 0 {
				text = "Released. The items go back to review.\n\nNext:\n  starter status " + strings.Join(resumed, " --wait\n  starter status ") + " --wait\n"
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text)
			return err
		}),
	}
	cmd.Flags().StringVar(&by, "reviewer", "", "`WHO` released it, for the audit log (default: your user name)")
	return cmd
}
