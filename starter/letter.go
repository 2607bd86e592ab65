package main

import (
	"github.com/spf13/cobra"

	"unrecall/internal/cases"
)

func newLetterCommand(a *app) *cobra.Command {
	var asHTML bool
	cmd := &cobra.Command{
		Use:   "letter CASE",
		Short: "Print the answer to the customer: the outcome, or an extension",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: a.completeCase,
		RunE: a.withCases(func(cmd *cobra.Command, service *cases.Service, args []string) error {
			letter, err := service.Letter(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if service.Config.Controller.Name == "" {
				cmd.PrintErrln("Warning: the config has no controller, so the letter does not say who you are or how to reach you.")
			}
			text := []byte(plain(letter.Text()))
			if a.json {
				return printJSON(cmd.OutOrStdout(), letter)
			} else if asHTML {
				if text, err = letter.HTML(); err != nil {
					return err
				}
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		}),
	}
	cmd.Flags().BoolVar(&asHTML, "html", false, "write it as a page to print")
	return cmd
}
