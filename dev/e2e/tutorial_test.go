package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"unrecall/dev/testenv"
)

// TestTheTutorialWorks runs each "$" line of the tutorial, and looks in its output for the lines that the page shows below it.
func TestTheTutorialWorks(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "tutorial.md"))
	must(t, err)
	dir, servers := t.TempDir(), testenv.All(t)
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "docs", "tutorial"))))
	casefile, _ := testenv.Postgres(t, "SELECT")
	shell := func(ctx context.Context, line string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "sh", "-c", "exec "+line)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + dir,
			"CASEFILE_URL=" + casefile, "TEMPORAL_ADDRESS=" + servers["TEMPORAL_ADDRESS"], "UNRECALL_KEY=" + servers["UNRECALL_KEY"]}
		return cmd
	}
	ctx, cancel := context.WithTimeout(t.Context(), commandTimeout)
	defer cancel()
	var id, command, output string
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			typed, isCommand := strings.CutPrefix(line, "$ ")
			background, isBackground := strings.CutSuffix(typed, " &")
			switch {
			case !isCommand && !strings.Contains(output, line):
				t.Fatalf("%s did not print %q:\n%s", command, line, output)
			case isBackground:
				worker := shell(ctx, background)
				must(t, worker.Start())
				t.Cleanup(func() { _ = worker.Wait() }) // the context's end kills it
			case isCommand:
				cmd := shell(ctx, strings.ReplaceAll(typed, "CASE", id))
				out, _ := cmd.CombinedOutput()
				if command, output = typed, string(out); cmd.ProcessState.ExitCode() != 0 && cmd.ProcessState.ExitCode() != 3 { // 3 means that it waits for a person
					t.Fatalf("%s: %v\n%s", command, cmd.ProcessState, output)
				}
				if started := regexp.MustCompile(`Started case (erase-\w+)`).FindStringSubmatch(output); started != nil {
					id = started[1]
				}
			}
		}
	}
	if command != "starter recheck" {
		t.Errorf("the last command that was run is %q", command)
	}
}
