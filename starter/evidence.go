package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
)

func newEvidenceCommand(a *app) *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "evidence CASE --out DIR",
		Short: "Write a signed bundle: the receipt, each run's history, and proof that the audit log has it",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			if _, err := service.Evidence(cmd.Context(), args[0], dir); err != nil {
				return err
			}
			text := fmt.Sprintf("Wrote the evidence to %s. The page to print is receipt.html.\n\nNext:\n  starter check %s\n", dir, dir)
			return a.print(cmd, map[string]string{"case": args[0], "dir": dir}, text)
		}),
	}
	cmd.Flags().StringVar(&dir, "out", "", "a new or empty `DIR`")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}
