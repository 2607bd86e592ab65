// Command worker runs Unrecall's Temporal workflows and activities, and serves the review pages and
// the API. It only wires the internal packages together.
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
	"unrecall/internal/config"
)

// version is set by the linker.
var version = "dev"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	var configPath string
	started := false
	configured := func(do func(*config.Config) error) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			cfg, err := config.Load(configPath)
			if err != nil {
				return err
			}
			started = true
			return do(cfg)
		}
	}
	command := &cobra.Command{
		Use:     "worker",
		Short:   "Run Unrecall's erasures",
		Long:    "Run Unrecall's erasures. It reads UNRECALL_KEY and Temporal's own TEMPORAL_* variables.",
		Version: version, Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: configured(func(cfg *config.Config) error { return runAndReload(ctx, config.Path(configPath), cfg) }),
	}
	command.PersistentFlags().StringVar(&configPath, "config", "", "config `FILE` (default $UNRECALL_CONFIG, then unrecall.yaml)")
	command.AddCommand(&cobra.Command{
		Use:   "ready",
		Short: "Exit 0 if the worker at http.listen is ready",
		Args:  cobra.NoArgs,
		RunE:  configured(func(cfg *config.Config) error { return askReady(ctx, cfg.HTTP.Listen, os.Stdout) }),
	})
	if err := command.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "worker:", err)
		if _, bad := errors.AsType[cases.InputError](err); bad || !started {
			os.Exit(2)
		}
		os.Exit(1)
	}
}
