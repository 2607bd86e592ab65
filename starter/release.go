package main

import "github.com/spf13/cobra"

func newReleaseCommand(*app) *cobra.Command { return &cobra.Command{Use: "release"} }
