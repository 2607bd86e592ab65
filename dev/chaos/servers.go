package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"unrecall/dev/testenv"
)

// servers is one set of the five.
type servers struct {
	// instance is empty for the set that `make up` starts, which is never restarted or stopped from here.
	instance string
	env      map[string]string
}

// claim names the set, and keeps a second run in this checkout from crashing and wiping it as well.
func (s *servers) claim(instance string) (release func(), err error) {
	dir, err := os.Open(filepath.Join(testenv.Root(), "dev", "chaos"))
	if err != nil {
		return nil, err
	}
	release = func() { _ = dir.Close() }
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		release()
		return nil, fmt.Errorf("another run in this checkout has the second set of servers; wait for it, or give -shared: %w", err)
	}
	s.instance = instance
	return release, nil
}

func (s *servers) script(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(testenv.Root(), "dev", "servers", "servers.sh"), args...)
	cmd.Env, cmd.WaitDelay = append(os.Environ(), "UNRECALL_SERVERS="+s.instance), time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("servers.sh %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

func (s *servers) readEnv() error {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), ".dev", strings.TrimPrefix(s.instance+".env", ".")))
	if err != nil {
		return fmt.Errorf("the servers are not up; run `make up`: %w", err)
	}
	s.env = map[string]string{}
	for line := range strings.Lines(string(data)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		s.env[name] = value
	}
	return nil
}

// databases are a MongoDB replica set and a MySQL server. They are a site's own, so they can be crashed in any run.
type databases struct {
	program testenv.Program
	// restarts has each one's Restart, by the name of its proxy.
	restarts map[string]func(testing.TB)
}

// start adds their URLs to the environment. Without directConnection the driver would go round the proxy,
// and with TLS the proxy could not see a commit.
func (d *databases) start(env environment) error {
	return d.program.Do(func() {
		mongodb, mysql := testenv.MongoReplicaSet(&d.program, 1)[0], testenv.MySQL(&d.program, "mysql")
		address, _ := mysql.Database(&d.program, "")
		env["MONGODB_URL"], env["MYSQL_URL"] = mongodb.URL("app")+"?directConnection=true", address+"?tls=false"
		d.restarts = map[string]func(testing.TB){"mongodb": mongodb.Restart, "mysql": mysql.Restart}
	})
}

func (d *databases) restart(server string) error {
	return d.program.Do(func() { d.restarts[server](&d.program) })
}
