package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"unrecall/dev/testenv"
)

// buildWorker builds the real worker into a directory, and returns its path.
func buildWorker(ctx context.Context, dir string) (string, error) {
	program := filepath.Join(dir, "worker")
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", program, "./worker")
	build.Dir = testenv.Root()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the worker: %w\n%s", err, out)
	}
	return program, nil
}

// workers are two worker processes.
type workers struct {
	program string
	env     []string
	log     io.Writer

	mu      sync.Mutex
	running [2]*exec.Cmd
	// died counts those that ended without being killed.
	died int
}

// start starts those that are not running.
func (w *workers) start() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The caller's own settings for Temporal or Unrecall may point at servers that matter.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TEMPORAL_") || strings.HasPrefix(v, "UNRECALL_") })
	for i := range w.running {
		if w.running[i] == nil {
			cmd := exec.Command(w.program)
			cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(env, w.env), w.log, w.log
			if err := cmd.Start(); err != nil {
				return err
			}
			w.running[i] = cmd
		}
	}
	return nil
}

// stop is kill -9. It returns how many were running.
func (w *workers) stop(victims ...int) (killed int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, i := range victims {
		if cmd := w.running[i]; cmd != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
			if cmd.ProcessState.Exited() {
				w.died++
			}
			w.running[i] = nil
			killed++
		}
	}
	return killed
}

// kill stops workers, and replaces them after a while.
func (w *workers) kill(ctx context.Context, victims []int, downFor time.Duration) (killed int, err error) {
	killed = w.stop(victims...)
	if err := sleep(ctx, downFor); err != nil {
		return killed, err
	}
	return killed, w.start()
}
