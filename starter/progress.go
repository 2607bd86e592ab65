package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"unrecall/internal/cases"
	"unrecall/internal/erasure"
)

const (
	// lineEvery is how often a long step prints its progress when the output is not a terminal.
	lineEvery = 10 * time.Second
	// lineWidth limits the progress line on a terminal, because a line that wraps cannot be
	// cleared.
	lineWidth = 79
)

// progress returns a function that shows a case's progress. On a terminal it rewrites a single
// line, which done clears. On other outputs it prints a new line from time to time.
func progress(w io.Writer) (watch cases.Watch, done func()) {
	last, printed, terminal := "", time.Now(), isTerminal(w)
	watch = func(s erasure.Status, live bool) {
		step := s.Step
		if !live {
			step, s.Progress = "no worker has answered yet; if none is running, start one with: worker", nil
		}
		line := strings.TrimSuffix(step+": "+strings.Join(s.Progress, "; "), ": ")
		if terminal {
			_, _ = fmt.Fprintf(w, "\r\x1b[K%.*s", lineWidth, line)
		} else if step != "" && (step != last || len(s.Progress) > 0 && time.Since(printed) >= lineEvery) {
			_, _ = fmt.Fprintln(w, line)
			printed = time.Now()
		}
		last = step
	}
	return watch, func() {
		if terminal && last != "" {
			_, _ = io.WriteString(w, "\r\x1b[K")
		}
	}
}
