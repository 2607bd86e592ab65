package main

import (
	"log/slog"
	"os"
)

// newLogger writes JSON lines to standard error. The SDK tags its lines with the workflow id, which
// a person may have typed with the subject's name in it; the run id leads to the same place.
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
