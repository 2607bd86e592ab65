package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"unrecall/internal/config"
	"unrecall/internal/text/lang"
)

const lookEvery = time.Second

// runAndReload runs the worker, and restarts it when the config file changes what is searched or
// which models are used. If the worker fails with the new config, it goes back to the previous one.
func runAndReload(ctx context.Context, path string, cfg *config.Config) error {
	file := &configFile{path: path}
	var last *config.Config
	for {
		running, stop := context.WithCancel(ctx)
		current := cfg
		outdated := func() bool {
			changed := file.differsFrom(current) != nil
			if changed {
				stop()
			}
			return changed
		}
		go func() {
			for sleep(running, lookEvery) && !outdated() {
			}
		}()
		err := run(running, cfg, outdated)
		stop()
		switch next := file.differsFrom(cfg); {
		case ctx.Err() != nil, err != nil && last == nil:
			return err
		case err != nil:
			slog.Warn("the changed config cannot be used; going on with the one before", "error", err)
			file.reject()
			cfg, last = last, nil
		case next != nil:
			slog.Info("the config has changed; taking it up")
			cfg, last = next, cfg
		}
	}
}

// configFile reads the config again whenever its file has been written. It is safe for concurrent use.
type configFile struct {
	path string

	mu    sync.Mutex
	stamp string
	// read is the config that was last loaded from the file, or nil if that config cannot be used.
	read *config.Config
}

// differsFrom returns the file's config if it differs from cfg in what is searched, or in its
// models or languages. Otherwise it returns nil.
func (f *configFile) differsFrom(cfg *config.Config) *config.Config {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, err := os.Stat(f.path)
	if err != nil || !info.Mode().IsRegular() { // do not reload a pipe, which can be read only once
		return nil
	}
	if stamp := fmt.Sprint(info.ModTime().UnixNano(), info.Size()); stamp != f.stamp {
		f.stamp = stamp
		if f.read, err = config.Load(f.path); err != nil {
			slog.Warn("the config's file has changed and does not load; going on with the config as it was", "error", err)
		}
	}
	if f.read == nil || f.read == cfg {
		return nil
	}
	if f.read.Digest() == cfg.Digest() && models(f.read) == models(cfg) {
		f.read = cfg // lets the next call skip the comparison
		return nil
	}
	return f.read
}

func models(cfg *config.Config) string {
	return fmt.Sprint(cfg.Embedder, cfg.Reader, cmp.Or(cfg.Languages, lang.BuiltIn()).Names())
}

// reject makes differsFrom ignore the file's config until the file is written again.
func (f *configFile) reject() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.read = nil
}
