package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.temporal.io/api/enums/v1"

	"unrecall/internal/cases"
	"unrecall/internal/web"
)

const (
	// probeTimeout limits the calls to the casefile and Temporal in a readiness check or a metrics
	// scrape.
	probeTimeout = 3 * time.Second
	// drainTimeout is how long requests under way get to finish on shutdown.
	drainTimeout = 5 * time.Second
)

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; stop what is using that address, or change http.listen", err)
	}
	return listener, nil
}

// serve runs the HTTP server until the context ends. The health and metrics endpoints need no
// token, and reveal nothing about a single case.
func serve(ctx context.Context, listener net.Listener, service *cases.Service, metrics prometheus.Gatherer) error {
	errorLog := slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.Handle("GET /readyz", readiness(service))
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{ErrorLog: errorLog, ErrorHandling: promhttp.ContinueOnError}))
	mux.Handle("/", web.Handler(service))
	server := &http.Server{
		Handler: mux, ErrorLog: errorLog, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	slog.Info("listening", "address", listener.Addr().String())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// readiness checks the casefile and Temporal, but not the stores. When a store is down, the worker
// must stay in service to report that, and to work on the other stores.
func readiness(service *cases.Service) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
		defer cancel()
		var casefileErr, temporalErr error
		var probes sync.WaitGroup
		probes.Go(func() {
			if casefileErr = service.Casefile.Pool().Ping(ctx); casefileErr == nil {
				_, casefileErr = service.Casefile.Ready(ctx)
			}
		})
		probes.Go(func() {
			// Unlike Temporal's own health check, this needs the right namespace and credentials.
			_, temporalErr = service.Temporal.DescribeTaskQueue(ctx, service.Config.TaskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW)
		})
		probes.Wait()
		if casefileErr != nil || temporalErr != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		// Do not show the errors: they name hosts and users, and this endpoint is public.
		word := map[bool]string{true: "ok", false: "unavailable"}
		_, _ = fmt.Fprintf(w, "casefile: %s\ntemporal: %s\n", word[casefileErr == nil], word[temporalErr == nil])
	}
}
