package workflows_test

import (
	"compress/gzip"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"unrecall/workflows"
)

// A case that was open under an earlier release must go on under this one. The histories in
// testdata are never recorded again: a change that breaks one needs workflow.GetVersion.
// To add a release's histories: go test ./dev/e2e -run TestPath -record RELEASE
func TestRecordedHistoriesReplay(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.json.gz")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no histories: %v", err)
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			file, err := os.Open(path)
			must(err)
			defer func() { must(file.Close()) }()
			text, err := gzip.NewReader(file)
			must(err)
			history, err := client.HistoryFromJSON(text, client.HistoryJSONOptions{})
			must(err)

			var options worker.ReplayWorkflowHistoryOptions
			started := history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
			options.OriginalExecution.ID, options.OriginalExecution.RunID = started.GetWorkflowId(), started.GetOriginalExecutionRunId()
			replayer := worker.NewWorkflowReplayer()
			replayer.RegisterWorkflow(workflows.ErasureWorkflow)
			replayer.RegisterWorkflow(workflows.RecheckWorkflow)
			must(replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history, options))
		})
	}
}
