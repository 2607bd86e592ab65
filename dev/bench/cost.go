package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// cost is what one case took on a fresh worker.
type cost struct {
	history
	// cpu is the worker's own time, which a busy machine changes less than it does the clock's.
	cpu  time.Duration
	peak int
}

func (s *site) cost(ctx context.Context, dryRun bool, planted int) (cost, error) {
	return s.spend(ctx, func() (history, error) { return s.runCase(ctx, dryRun, planted) })
}

func (s *site) spend(ctx context.Context, run func() (history, error)) (c cost, err error) {
	if err := s.start(ctx, ""); err != nil {
		return c, err
	}
	before, err := s.cpu()
	if err != nil {
		return c, err
	}
	if c.history, err = run(); err != nil {
		return c, err
	}
	after, err := s.cpu()
	if err != nil {
		return c, err
	}
	c.cpu = after - before
	c.peak, err = s.peak()
	return c, err
}

func (s *site) cpu() (time.Duration, error) { return cpuOf(s.process.Process.Pid) }

// cpuOf returns the CPU time that a process has used.
func cpuOf(pid int) (time.Duration, error) {
	const userAt, systemAt, tick = 11, 12, 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	user, errUser := strconv.Atoi(fields[userAt])
	system, errSystem := strconv.Atoi(fields[systemAt])
	return time.Duration(user+system) * tick, errors.Join(errUser, errSystem)
}

// grows adds the times of some work beside those of a tenth of it.
func (t *table) grows(work string, tenth, full cost) {
	t.within(work, full.took, "a tenth of it", tenth.took, 12)
	t.within("The same, in the worker's CPU time", full.cpu, "a tenth of it", tenth.cpu, 12)
	t.bounded(work, tenth.peak, full.peak)
}

// starter runs the command that lies beside the worker, on the site's config.
func (s *site) starter(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(filepath.Dir(s.worker), "starter"), append(args, "--config", filepath.Join(s.dir, "unrecall.yaml"))...) //nolint:gosec // the user's own flag
	cmd.Env = s.process.Env
	return cmd
}
