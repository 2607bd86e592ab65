package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"unrecall/internal/cases"
	"unrecall/internal/config"
)

// app holds the global flags and the service, which all commands share.
type app struct {
	configPath string
	json       bool
	// running is true once the command line has been accepted.
	running bool
	service *cases.Service
}

// badInput marks an error as a mistake in the user's input or config. The command then exits with
// 2.
func badInput(err error) error { return cases.Invalid(err) }

func (a *app) config() (*config.Config, error) {
	cfg, err := config.Load(a.configPath)
	if err != nil {
		return nil, badInput(err)
	}
	return cfg, nil
}

// cases returns the service that works on cases. It is opened at the first call.
func (a *app) cases() (*cases.Service, error) {
	if a.service != nil {
		return a.service, nil
	}
	cfg, err := a.config()
	if err != nil {
		return nil, err
	}
	a.service, err = cases.Open(cfg, cases.Options{})
	return a.service, err
}

// withCases returns a command's RunE function, which opens the service and passes it to run.
func (a *app) withCases(run func(cmd *cobra.Command, service *cases.Service, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		service, err := a.cases()
		if err != nil {
			return err
		}
		return run(cmd, service, args)
	}
}

func (a *app) close() {
	if a.service != nil {
		a.service.Close()
	}
}

// completeCase offers the ids of cases for a command's first argument.
func (a *app) completeCase(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if service, err := a.cases(); err == nil && len(args) == 0 {
		all, _ := service.List(cmd.Context(), nil) // shell completion cannot show an error
		for _, status := range all {
			ids = append(ids, cobra.CompletionWithDesc(status.Case, string(status.State)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// print writes a command's result: value as JSON if --json is given, and otherwise text.
func (a *app) print(cmd *cobra.Command, value any, text string) error {
	if a.json {
		return printJSON(cmd.OutOrStdout(), value)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}
