package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
)

// runner is one of several pieces of work that are timed side by side.
type runner struct {
	name string
	run  timing
	// pids are the processes whose CPU time counts for the work.
	pids      []int
	took, cpu time.Duration
}

// race runs the runners in turn, again and again, and gives each its median time and its median CPU time.
func (s *site) race(runners ...*runner) error {
	timings, spent := make([]timing, len(runners)), make([][]time.Duration, len(runners))
	for i, r := range runners {
		timings[i] = func() (time.Duration, error) {
			before := cpuTime(r.pids)
			took, err := r.run()
			spent[i] = append(spent[i], cpuTime(r.pids)-before)
			return took, err
		}
	}
	times, err := medians(s.repeats, timings...)
	for i := range times {
		runners[i].took, runners[i].cpu = times[i], median(spent[i])
	}
	return err
}

// cpuTime adds up the CPU time that these processes have used. One that cannot be read counts as none.
func cpuTime(pids []int) (sum time.Duration) {
	for _, pid := range pids {
		used, _ := cpuOf(pid)
		sum += used
	}
	return sum
}

// against adds a time that may be so many times its baseline, and the same in CPU time, which a busy machine changes less.
func (t *table) against(work string, r, baseline *runner, goal float64) {
	t.within(work, r.took, baseline.name, baseline.took, goal)
	t.aside("The same, in CPU time", r.cpu, baseline.name, baseline.cpu)
}

// onWorker is work that the site's present worker does.
func (s *site) onWorker(name string, run timing) *runner {
	return &runner{name: name, run: run, pids: []int{s.process.Process.Pid}}
}

// streaming reads the site's one store and discards its records. Its CPU time is the benchmark's own, and
// also the server's if that is Postgres or Redis and runs on this machine.
func (s *site) streaming(ctx context.Context, records int) *runner {
	r := &runner{name: "stream and discard", run: clocked(func() error { return s.stream(ctx, records) }), pids: []int{os.Getpid()}}
	if server, ok := s.stores[0].(interface {
		server(context.Context) (name string, pid int)
	}); ok {
		name, pid := server.server(ctx)
		if running, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); strings.HasPrefix(string(running), name) {
			r.pids = append(r.pids, pid)
		}
	}
	return r
}

func (p *postgres) server(context.Context) (name string, pid int) {
	return "postgres", int(p.conn.PgConn().PID())
}

func (r *redis) server(ctx context.Context) (name string, pid int) {
	_, _ = fmt.Sscan(r.client.InfoMap(ctx, "server").Item("Server", "process_id"), &pid) // no process has the pid 0
	return "redis", pid
}
