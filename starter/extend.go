package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

func newExtendCommand(a *app) *cobra.Command {
	var reason string
	var by erasure.Actor
	cmd := &cobra.Command{
		Use:   "extend CASE --reason TEXT",
		Short: "Move the due date, once: to three months from receipt under gdpr, or 90 days under ccpa",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			if err := service.Extend(cmd.Context(), args[0], reason, by); err != nil {
				return err
			}
			status, _, err := service.Status(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if status.Extension != nil && status.Extension.Late() {
				cmd.PrintErrln("Warning: the first due date had passed, and the law wants the customer told before it. The receipt will say so.")
			}
			text := fmt.Sprintf("Now due %s. The customer must be told.\n\nNext:\n  starter letter %s\n", due(status), status.Case)
			return a.print(cmd, status, text)
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why more time is needed, for the letter and the receipt; it must not name the subject")
	cobra.CheckErr(cmd.MarkFlagRequired("reason"))
	return actorFlag(cmd, &by)
}
