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
	// probeTimeout bounds what a readiness check or a scrape asks of the casefile and Temporal.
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

// serve answers until the context ends. Probes and metrics need no token, and tell nothing of any one case.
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

// readiness leaves the stores out: with one down, the worker is needed to say so and to go on with the rest.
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
		// The errors name hosts and users, and anyone may ask.
		word := map[bool]string{true: "ok", false: "unavailable"}
		_, _ = fmt.Fprintf(w, "casefile: %s\ntemporal: %s\n", word[casefileErr == nil], word[temporalErr == nil])
	}
}
