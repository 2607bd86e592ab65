package main

import "github.com/spf13/cobra"

func newRecheckCommand(*app) *cobra.Command { return &cobra.Command{Use: "recheck"} }
