package main

import "github.com/spf13/cobra"

func newDrillCommand(*app) *cobra.Command { return &cobra.Command{Use: "drill"} }
