package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"unrecall/internal/erasure"
)

// onOwnPostgres works with a server of its own in place of the shared one, since a purge renews the log of a whole server.
func (b *bench) onOwnPostgres(ctx context.Context, work func(b *bench, dataDir string) error) error {
	tools, err := exec.CommandContext(ctx, "dev/servers/servers.sh", "extra", "tools").Output()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "bench")
	defer func() { _ = os.RemoveAll(dir) }()
	port, data := listener.Addr().(*net.TCPAddr).Port, filepath.Join(dir, "data")
	if err := errors.Join(err, listener.Close(), os.Chmod(dir, 0o777|os.ModeSticky)); err != nil {
		return err
	}
	control := func(args ...string) error {
		line := append([]string{filepath.Join(strings.TrimSpace(string(tools)), "pg_ctl"), "-s", "-D", data}, args...)
		if os.Geteuid() == 0 {
			line = append(strings.Fields("setpriv --reuid nobody --regid nogroup --clear-groups"), line...)
		}
		cmd := exec.CommandContext(context.WithoutCancel(ctx), line[0], line[1:]...) //nolint:gosec // the checkout's own tools
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		return cmd.Run()
	}
	if err := errors.Join(control("init", "-o", "-U unrecall -A trust -E UTF8 --no-locale --no-sync"),
		control("start", "-l", "log", "-o", fmt.Sprintf("-p %d -h 127.0.0.1 -k ''", port))); err != nil {
		return err
	}
	own := bench{env: maps.Clone(b.env), worker: b.worker}
	own.env["POSTGRES_URL"] = fmt.Sprintf("postgres://unrecall@127.0.0.1:%d/postgres", port)
	return errors.Join(work(&own, data), control("stop", "-m", "immediate"))
}

// purgeByHand is the commands that clear the same bytes.
func (p *postgres) purgeByHand(ctx context.Context) (err error) {
	run := func(statements ...string) {
		for i := 0; i < len(statements) && err == nil; i++ {
			_, err = p.conn.Exec(ctx, statements[i])
		}
	}
	const next = "SELECT txid_current(); SELECT pg_switch_wal()"
	run("VACUUM FULL memories", "ANALYZE memories", "VACUUM FULL pg_statistic, pg_statistic_ext_data", next, "CHECKPOINT")
	recycled := 0
	err = errors.Join(err, p.conn.QueryRow(ctx, "SELECT count(*) FROM pg_ls_waldir()").Scan(&recycled))
	for range recycled {
		run(next)
	}
	run("CHECKPOINT")
	return err
}

// readAll reads every file below a directory, and discards it.
func readAll(dir string) (size int64, err error) {
	buffer := make([]byte, 256<<10)
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if file, err := os.Open(path); err == nil { //nolint:gosec // the bench's own server, which may remove a file at any time
			n, _ := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{file}, buffer) // a directory gives nothing
			size += n
			return file.Close()
		}
		return nil
	})
	return size, err
}

// purge measures compaction and the check apart: a purge without a data_dir only compacts, and the next, with one, only checks.
func (b *bench) purge(ctx context.Context) error {
	const erased = 50
	rows := b.scaled(1_000_000)
	return b.onOwnPostgres(ctx, func(own *bench, dataDir string) error {
		return own.at(ctx, []opener{openPostgres}, func(s *site) error {
			var table, files int64
			peak := 0
			purge := func(want erasure.BytesState) (time.Duration, error) {
				began := time.Now()
				report, err := s.service.Purge(ctx, erasure.PurgeRequest{Destinations: []string{"app"}})
				if err != nil || report.Destinations[0].State != want {
					return 0, errors.Join(err, fmt.Errorf("the purge ended as %+v", report.Destinations))
				}
				table = max(table, report.Destinations[0].Bytes)
				return time.Since(began), nil
			}
			compact := func() (time.Duration, error) {
				if err := errors.Join(s.load(ctx, unlike, 0, erased), s.start(ctx, "")); err != nil {
					return 0, err
				}
				if _, err := s.runCase(ctx, false, erased); err != nil {
					return 0, err
				}
				return purge(erasure.Unchecked)
			}
			check := func() (time.Duration, error) {
				if err := s.start(ctx, fmt.Sprintf(", data_dir: %q", dataDir)); err != nil {
					return 0, err
				}
				took, err := purge(erasure.Clean)
				used, failed := s.peak()
				peak = max(peak, used)
				return took, errors.Join(err, failed)
			}
			read := clocked(func() (err error) {
				files, err = readAll(dataDir)
				return err
			})
			if err := s.load(ctx, others, 0, rows); err != nil {
				return err
			}
			p := s.stores[0].(*postgres)
			times, err := medians(b.repeats, clocked(func() error { return p.purgeByHand(ctx) }), compact, check, read)
			if err != nil {
				return err
			}
			work := sprintf("The check of %d MB of files", files>>20)
			b.table.within(sprintf("A purge of a Postgres table of %d MB", table>>20), times[1], "the bare commands", times[0], 1.5)
			b.table.within(work, times[2], "reading them", times[3], 2)
			b.table.limited(work, peak)
			return nil
		})
	})
}

// unlike are memories of the subject's that share no sentence with another's.
func unlike(n int) memory {
	return memory{key("own", n), subject.ID, fmt.Sprintf("Keeps the spare key of flat %d under the pot that is marked %s", n, key("pot", n))}
}
