package main

import (
	"cmp"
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
			resumed, err := service.Release(cmd.Context(), args[0], args[1:], cmp.Or(by, userName()))
			if err != nil {
				return err
			}
			text := "Released. No case that can be resumed was waiting on it.\n"
			if len(resumed) > 0 {
				text = "Released. The items go back to review.\n\nNext:\n  starter status " + strings.Join(resumed, " --wait\n  starter status ") + " --wait\n"
			}
			return a.print(cmd, map[string][]string{"resumed": append([]string{}, resumed...)}, text)
		}),
	}
	cmd.Flags().StringVar(&by, "reviewer", "", "`WHO` released it, for the audit log (default: your user name)")
	return cmd
}
