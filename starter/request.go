package main

import (
	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

func newRunCommand(a *app) *cobra.Command {
	var detach bool
	cmd := &cobra.Command{
		Use:   "run CASE",
		Short: "Carry out the open request of a dry run or a stopped case",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			status, err := service.RunForReal(cmd.Context(), args[0], cases.Origin{})
			if err != nil {
				return err
			}
			return a.started(cmd, service, status, detach)
		}),
	}
	cmd.Flags().BoolVar(&detach, "detach", false, "return as soon as the case has started")
	return cmd
}

func newCloseCommand(a *app) *cobra.Command {
	var reason string
	var by erasure.Actor
	cmd := &cobra.Command{
		Use:   "close CASE --reason TEXT",
		Short: "Close a request that was withdrawn or filed by mistake, and stop its cases",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			if err := service.CloseRequest(cmd.Context(), args[0], reason, by); err != nil {
				return err
			}
			return a.stopped(cmd, service, args[0])
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why it is closed, for the audit log; it must not name the subject")
	cobra.CheckErr(cmd.MarkFlagRequired("reason"))
	return actorFlag(cmd, &by)
}
