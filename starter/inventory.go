package main

import (
	"time"

	"github.com/spf13/cobra"

	"unrecall/internal/setup/inventory"
)

func newInventoryCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "inventory",
		Short: "Say what delete does in each destination, and what is kept",
		Long: "Prints, as Markdown or JSON, what a delete does in each destination, and what is retained, why and until when.\n" +
			"It is written to be shown beside a delete button. It reads the config alone.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			inv := inventory.Of(cfg, time.Now())
			return a.print(cmd, inv, inv.Markdown())
		},
	}
}
