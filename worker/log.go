package main

import (
	"log/slog"
	"os"
)

// newLogger returns a logger that writes JSON lines to standard error. It drops the workflow id
// that Temporal's SDK adds, because a typed id may contain a customer's name. The run id is still
// logged.
func newLogger() *slog.Logger {
	return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == "WorkflowID" {
				return slog.Attr{}
			}
			return a
		},
	}))
}
