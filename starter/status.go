package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/text/match"
)

func newStatusCommand(a *app) *cobra.Command {
	var wait bool
	var of match.Party
	var reference string
	cmd := &cobra.Command{
		Use:   "status [CASE]",
		Short: "Show where a case stands, or list the requests, the soonest due first",
		Args:  cobra.MaximumNArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			lookUp := slices.ContainsFunc([]string{"id", "email", "name", "reference"}, cmd.Flags().Changed)
			switch {
			case len(args) == 0 && wait:
				return badInput(errors.New("--wait needs a case"))
			case len(args) == 0:
				return a.list(cmd, service, lookUp, of, reference)
			case lookUp:
				return badInput(errors.New("give either a case, or --id, --email, --name or --reference to find one"))
			case wait:
				return a.follow(cmd, service, args[0])
			}
			status, live, err := service.Status(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if !live {
				cmd.PrintErrln("No worker is answering, so this is the last status that the case published.")
			}
			return a.conclude(cmd, service.WithProgress(cmd.Context(), status))
		}),
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "return when the case closes or needs a person")
	cmd.Flags().StringVar(&of.ID, "id", "", "list the cases of the subject with this id")
	cmd.Flags().StringArrayVar(&of.Emails, "email", nil, "list the cases of the subject with this e-mail `ADDRESS`")
	cmd.Flags().StringVar(&of.Name, "name", "", "list the cases of the subject with this full name, or the open ones with a part of it")
	cmd.Flags().StringVar(&reference, "reference", "", "list the cases with this `TICKET` number")
	for _, flag := range []string{"id", "email", "name"} {
		cmd.MarkFlagsMutuallyExclusive("reference", flag)
	}
	return cmd
}

func (a *app) list(cmd *cobra.Command, service *cases.Service, lookUp bool, of match.Party, reference string) (err error) {
	var all []erasure.Status
	switch {
	case cmd.Flags().Changed("reference"):
		all, err = service.Referenced(cmd.Context(), reference)
	case lookUp:
		all, err = service.List(cmd.Context(), &of)
	default:
		all, err = service.List(cmd.Context(), nil)
	}
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(cmd.OutOrStdout(), all)
	}
	var rows, out strings.Builder
	for _, s := range cases.Requests(all) {
		var notes []string
		if s.Unmet && s.Changed() > 0 {
			notes = append(notes, "NOT ERASED")
		} else if s.Unmet {
			notes = append(notes, "NOBODY ERASED")
		} else if s.FollowedBy != "" {
			notes = append(notes, "followed by "+s.FollowedBy)
		} else if s.Closure != nil && !s.Met {
			notes = append(notes, "closed")
		}
		if s.Scope != nil {
			notes = append(notes, "forgets "+receipt.Asked(s.Scope))
		}
		for _, earlier := range s.Earlier {
			notes = append(notes, fmt.Sprintf("after %s (%s)", earlier.Case, earlier.State))
		}
		note := strings.Join(notes, "; ")
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\t%s\t%d\t%s\t%s\n", s.Case, s.State, s.Trigger, s.StartedAt.Local().Format(time.DateTime), due(s.Status), s.Pending, plain(s.Reference), note)
	}
	switch {
	case len(all) > 0:
		writeTable(&out, "CASE\tSTATE\tTRIGGER\tSTARTED\tDUE\tPENDING\tREFERENCE\tNOTE\n"+rows.String())
	case lookUp:
		out.WriteString("No case has that subject or reference, or its digests have expired.\n")
	default:
		out.WriteString("There are no cases. Start one with: starter erase\n")
	}
	_, err = io.WriteString(cmd.OutOrStdout(), out.String())
	return err
}
