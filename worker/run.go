package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"unrecall/activities"
	"unrecall/internal/cases"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/stores"
	"unrecall/workflows"
)

const (
	reconnectEvery = 2 * time.Second
	expireEvery    = time.Minute
	closeTimeout   = 2 * time.Second
	// softMemoryLimit makes the garbage collector run more often near this heap size. Otherwise the
	// heap could double while a very large case is planned.
	softMemoryLimit = 176 << 20
	// gcPercent lets a small heap grow further between collections than Go's 100, which spends a tenth of a search on them.
	gcPercent = 300
)

// run runs the worker until the context ends. It starts even if a store, the casefile or Temporal
// is down.
func run(ctx context.Context, cfg *config.Config, outdated func() bool) error {
	slog.SetDefault(newLogger())
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(gcPercent)
		}
	}
	sdk := sdkMetrics{series: new(sync.Map)}
	service, err := cases.Open(cfg, cases.Options{Logger: slog.Default(), Metrics: sdk})
	if err != nil {
		return err
	}
	defer release(service.Close)
	set, err := stores.Open(cfg)
	if err != nil {
		return cases.Invalid(err)
	}
	defer release(set.Close)
	service.Stores = set

	group, ctx := errgroup.WithContext(ctx)
	if cfg.HTTP.Listen != "" {
		listener, err := listen(ctx, cfg.HTTP.Listen)
		if err != nil {
			return err
		}
		group.Go(func() error { return serve(ctx, listener, service, newRegistry(service, sdk)) })
	}
	slog.Info("starting", "version", version, "temporal", service.Address, "namespace", service.Namespace, "task_queue", cfg.TaskQueue)
	group.Go(func() error {
		return work(ctx, &activities.Activities{
			Config: cfg, Casefile: service.Casefile, Log: service.Log, Temporal: service.Temporal,
			Stores: set, Embedder: stores.Embedder(cfg), Reader: stores.Reader(cfg), Outdated: outdated,
		})
	})
	group.Go(func() error { return keepCasefile(ctx, service) })
	<-ctx.Done()
	slog.Info("stopping")
	return group.Wait()
}

// release closes connections, but waits at most closeTimeout, in case a store is blocking a batch.
// Another worker resumes that batch, as it would after a crash.
func release(closeAll func()) {
	ctx, closed := context.WithCancel(context.Background())
	go func() {
		closeAll()
		closed()
	}()
	sleep(ctx, closeTimeout)
}

func work(ctx context.Context, a *activities.Activities) error {
	for {
		w := workflows.NewWorker(a)
		stop := make(chan any)
		forget := context.AfterFunc(ctx, func() { close(stop) })
		err := w.Run(stop)
		forget()
		if ctx.Err() != nil {
			return nil
		}
		slog.Warn("Temporal cannot be used; trying again", "error", err)
		if !sleep(ctx, reconnectEvery) {
			return nil
		}
	}
}

// keepCasefile maintains the casefile. It migrates it and re-encrypts it with the current key, and
// then deletes expired data every minute. It retries while the casefile is down.
func keepCasefile(ctx context.Context, service *cases.Service) error {
	for rotated := false; ; {
		err := service.Casefile.Expire(ctx, service.Config.Limits.KeepDigests)
		if errors.Is(err, keyring.ErrWrongKey) {
			return cases.Invalid(err)
		}
		if err == nil {
			err = service.Casefile.Announce(ctx, service.Config.Digest())
		}
		if err == nil && !rotated {
			err = errors.Join(service.Casefile.Rewrap(ctx), service.Log.Rotate(ctx))
			if rotated = err == nil; rotated {
				slog.Info("the casefile is ready, under the current key")
			}
		}
		wait := expireEvery
		if err != nil && ctx.Err() == nil {
			slog.Warn("the casefile cannot be used; trying again", "error", err)
			wait = reconnectEvery
		}
		if !sleep(ctx, wait) {
			return nil
		}
	}
}

func sleep(ctx context.Context, d time.Duration) (awake bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
