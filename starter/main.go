// Command starter is the command line of Unrecall: it sets up, starts, reviews and proves erasures.
// It works on cases through package cases, and leaves all deleting to the worker.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
)

// version is set by the linker.
var version = "dev"

// The exit codes.
const (
	exitFailed      = 1
	exitBadInput    = 2
	exitNeedsPerson = 3
	exitUnfinished  = 4
)

// exitCode is an error that sets the exit code and prints nothing. A command returns it after
// printing its own output.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprintf("exit %d", int(e)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	a := &app{}
	command, err := newRootCommand(a).ExecuteContextC(ctx)
	a.close()
	if err == nil {
		return
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	code := exitFailed
	switch _, bad := errors.AsType[cases.InputError](err); {
	case !a.running: // cobra refused the command line
		code, err = exitBadInput, fmt.Errorf("%w\nSee: %s --help", err, command.CommandPath())
	case bad:
		code = exitBadInput
	case ctx.Err() != nil:
		err = errors.New("interrupted; what was started goes on, and starter status shows it")
	}
	fmt.Fprintln(os.Stderr, "starter:", err)
	os.Exit(code)
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "starter",
		Short: "Erase one customer from an AI memory system, and prove it",
		Long: `Erase one customer from an AI memory system, and prove it.

Exit codes: 0 done or under way, 1 error, 2 bad input or config, 3 needs a person, 4 incomplete or cancelled.`,
		Version: version, SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.running = err == nil
			return err
		},
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "config `FILE` (default $UNRECALL_CONFIG, then unrecall.yaml)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value")
	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		title    string
		commands []func(*app) *cobra.Command
	}{
		{"Set up", []func(*app) *cobra.Command{newInitCommand, newDoctorCommand, newInventoryCommand, newMatchCommand}},
		{"Erase", []func(*app) *cobra.Command{
			newEraseCommand, newForgetCommand, newExpireCommand, newStatusCommand, newItemsCommand, newReviewCommand,
			newApproveCommand, newRunCommand, newRetryCommand, newSkipCommand, newDoneCommand, newCancelCommand, newExtendCommand, newCloseCommand, newReleaseCommand,
		}},
		{"Prove", []func(*app) *cobra.Command{newReceiptCommand, newLetterCommand, newEvidenceCommand, newCheckCommand, newRecheckCommand, newPurgeCommand, newDrillCommand}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, construct := range group.commands {
			command := construct(a)
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}
