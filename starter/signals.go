package main

import (
	"context"
	"os/user"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

// newSignalCommand returns a command that sends a signal to a case, and does not wait for the
// result.
func newSignalCommand(a *app, use, short, sent string, args int, send func(context.Context, *cases.Service, []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(args), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			if err := send(cmd.Context(), service, args); err != nil {
				return err
			}
			if !a.json {
				_, err := cmd.OutOrStdout().Write([]byte(sent + "\n\nNext:\n  starter status " + args[0] + " --wait\n"))
				return err
			}
			status, _, err := service.Status(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return printJSON(cmd.OutOrStdout(), status)
		}),
	}
}

// actorFlag adds --by to a command.
func actorFlag(cmd *cobra.Command, by *erasure.Actor) *cobra.Command {
	cmd.Flags().StringVar(&by.By, "by", userName(), "`WHO` you are, for the receipt")
	return cmd
}

// userName returns the name of the operating system's current user, or "" if it is unknown.
func userName() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return ""
}

func newApproveCommand(a *app) *cobra.Command {
	var by erasure.Actor
	return actorFlag(newSignalCommand(a, "approve CASE", "Let a plan go ahead that is very large, or rests on a guess at the subject's id", "Approved.", 1,
		func(ctx context.Context, s *cases.Service, args []string) error {
			return s.Approve(ctx, args[0], "", by)
		}), &by)
}

func newRetryCommand(a *app) *cobra.Command {
	return newSignalCommand(a, "retry CASE", "Try a failing destination now, or finish an incomplete case", "Trying again.", 1,
		func(ctx context.Context, s *cases.Service, args []string) error { return s.Retry(ctx, args[0]) })
}

func newSkipCommand(a *app) *cobra.Command {
	var by erasure.Actor
	return actorFlag(newSignalCommand(a, "skip CASE DESTINATION", "Go on without a destination; the case then ends incomplete",
		"Skipped. The case will end incomplete, and starter retry can finish it later.", 2,
		func(ctx context.Context, s *cases.Service, args []string) error {
			return s.Skip(ctx, args[0], args[1], by)
		}), &by)
}

func newDoneCommand(a *app) *cobra.Command {
	var by erasure.Actor
	return actorFlag(newSignalCommand(a, "done CASE DESTINATION", "Say that a manual step was carried out",
		"Marked done. The receipt will give that as your word.", 2,
		func(ctx context.Context, s *cases.Service, args []string) error {
			return s.Done(ctx, args[0], args[1], by)
		}), &by)
}

func newCancelCommand(a *app) *cobra.Command {
	var by erasure.Actor
	return actorFlag(&cobra.Command{
		Use:   "cancel CASE",
		Short: "Stop a case after the batch under way, or give up an incomplete one",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			status, err := service.Stop(cmd.Context(), args[0], by)
			if err != nil {
				return err
			}
			return a.stopped(cmd, service, status.Case)
		}),
	}, &by)
}

// stopped waits until a case that was told to stop has closed, and then prints its status.
func (a *app) stopped(cmd *cobra.Command, service *cases.Service, id string) error {
	watch, done := progress(cmd.ErrOrStderr())
	status, err := service.WaitClosed(cmd.Context(), id, watch)
	if done(); err != nil {
		return err
	}
	return a.show(cmd, status)
}
