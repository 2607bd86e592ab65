package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"unrecall/internal/cases"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
)

const loadBatch = 2000

// store is the bench's own corner of one server, reached without Unrecall's adapters.
type store interface {
	// destination is its entry in the config, as a YAML flow mapping that is still open. Linked says that Postgres is there too.
	destination(linked bool) string
	// load writes the records numbered from from, up to to.
	load(ctx context.Context, of memories, from, to int) error
	// stream reads every record over one connection, and discards it.
	stream(ctx context.Context) (records int, err error)
	drop(ctx context.Context) error
}

// opener makes a store. One that it returns with an error is still to be dropped.
type opener func(ctx context.Context, env map[string]string, name string) (store, error)

// site is an installation: stores, a casefile, a task queue and a worker.
type site struct {
	*bench
	name, dir string
	// top is added at the top level of the config.
	top      string
	stores   []store
	casefile *database
	service  *cases.Service
	process  *exec.Cmd
	output   bytes.Buffer
	// mixed is the policy of its cases, if they have one.
	mixed erasure.Decision
}

// at works on a new site, and then removes it.
func (b *bench) at(ctx context.Context, openers []opener, work func(*site) error) (err error) {
	s := &site{bench: b, name: "bench" + strings.ToLower(rand.Text()[:10])}
	if s.dir, err = os.MkdirTemp("", s.name); err != nil {
		return err
	}
	defer func() {
		s.stop()
		if err != nil {
			log.Printf("the worker's log ends:\n%s", s.output.Bytes()[max(0, s.output.Len()-2000):])
		}
		ctx := context.WithoutCancel(ctx)
		for _, store := range s.stores {
			err = errors.Join(err, store.drop(ctx))
		}
		if s.casefile != nil {
			err = errors.Join(err, s.casefile.drop(ctx))
		}
		err = errors.Join(err, os.RemoveAll(s.dir))
	}()
	if s.casefile, err = createDatabase(ctx, b.env["CASEFILE_URL"], s.name+"_casefile"); err != nil {
		return err
	}
	for _, open := range openers {
		store, err := open(ctx, b.env, s.name)
		if store != nil {
			s.stores = append(s.stores, store)
		}
		if err != nil {
			return err
		}
	}
	return work(s)
}

func (s *site) load(ctx context.Context, of memories, from, to int) error {
	for _, store := range s.stores {
		if err := store.load(ctx, of, from, to); err != nil {
			return err
		}
	}
	return nil
}

// stream reads each store once, and checks that it holds so many records.
func (s *site) stream(ctx context.Context, each int) error {
	for _, store := range s.stores {
		n, err := store.stream(ctx)
		if err != nil {
			return err
		}
		if n != each {
			return fmt.Errorf("%T holds %d records, and should hold %d", store, n, each)
		}
	}
	return nil
}

// start replaces the worker with a fresh one, whose peak memory is thus of the work that follows.
// Settings are added to every destination.
func (s *site) start(ctx context.Context, settings string) error {
	s.stop()
	yaml := s.top + fmt.Sprintf("casefile: {url: %q}\ntask_queue: %s\nlimits: {approve_above: 10000000}\ndestinations:\n", s.casefile.url, s.name)
	for _, store := range s.stores {
		yaml += "  " + store.destination(len(s.stores) > 1) + settings + "}\n"
	}
	path := filepath.Join(s.dir, "unrecall.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		return err
	}
	cfg, err := config.Load(path)
	if err != nil {
		return err
	}
	env := environment(maps.Clone(s.env))
	env["TEMPORAL_CONFIG_FILE"] = filepath.Join(s.dir, "none.toml") // the user's own may name another server
	if s.service, err = cases.Open(cfg, cases.Options{Environment: env}); err != nil {
		return err
	}
	if !s.old { // an earlier release keeps its own casefile's format
		if _, err := s.service.Casefile.Ready(ctx); err != nil {
			return err
		}
	}
	process := exec.CommandContext(ctx, s.worker, "--config", path) //nolint:gosec // the user's own flag
	process.Env, process.Stdout, process.Stderr = env.Environ(), &s.output, &s.output
	if err := process.Start(); err != nil {
		return fmt.Errorf("%w; run make build", err)
	}
	s.process = process
	return s.awaitWorker(ctx)
}

// awaitWorker keeps the worker's start out of the first timing.
func (s *site) awaitWorker(ctx context.Context) error {
	identity := strconv.Itoa(s.process.Process.Pid) + "@"
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		queue, err := s.service.Temporal.DescribeTaskQueue(ctx, s.name, activityQueue)
		if err != nil {
			return err
		}
		for _, poller := range queue.Pollers {
			if strings.HasPrefix(poller.Identity, identity) {
				return nil
			}
		}
	}
	return errors.New("the worker did not start")
}

func (s *site) stop() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
	}
	if s.service != nil {
		s.service.Close()
	}
	s.process, s.service = nil, nil
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peak is the most memory that the worker has had resident, in MB. The figure in rusage will not
// do, since a child starts with its parent's.
func (s *site) peak() (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	found := highWaterMark.FindSubmatch(status)
	if found == nil {
		return 0, errors.Join(errors.New("the worker's peak memory cannot be read; that needs Linux"), err)
	}
	kilobytes, err := strconv.Atoi(string(found[1]))
	return kilobytes / 1024, err
}

type environment map[string]string

func (e environment) LookupEnv(name string) (string, bool) {
	value, ok := e[name]
	return value, ok
}

func (e environment) Environ() (all []string) {
	for name, value := range e {
		all = append(all, name+"="+value)
	}
	return all
}
