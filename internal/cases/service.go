// Package cases has the operations that people perform on erasure cases: start, list, review,
// approve, cancel and so on. The command line and package web both call it. It works through the
// casefile and Temporal, and must not change a store or import the workflows.
package cases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/receipt/audit"
	"unrecall/internal/search/share"
)

// Service performs the operations on cases. It never changes the app's stores.
type Service struct {
	Config   *config.Config
	Casefile *casefile.File
	Log      *audit.Log
	Temporal client.Client
	// Namespace and Address say which Temporal namespace and server the client uses.
	Namespace, Address string
	// UI is the URL of Temporal's web UI, or empty if it is unknown.
	UI string
	// Stores is set only in a worker. TryAlias reads the stores to show what an alias would find.
	Stores share.Stores

	groupings *groupings
}

// InputError is an error caused by the caller's input. Nothing was changed.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

// Invalid marks an error as the caller's mistake.
func Invalid(err error) error { return InputError{err} }

func invalidf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// Environment is where Open reads UNRECALL_KEY and Temporal's own TEMPORAL_* variables.
type Environment = envconfig.EnvLookup

// Options are Open's optional parts.
type Options struct {
	// Environment defaults to the process's.
	Environment Environment
	// Logger gets the Temporal client's messages, which are dropped without one.
	Logger  *slog.Logger
	Metrics client.MetricsHandler
}

// Open creates a Service. It connects only on first use, so any error is about the config or the
// environment variables.
func Open(cfg *config.Config, o Options) (*Service, error) {
	getenv := os.Getenv
	if o.Environment != nil {
		getenv = func(name string) string {
			value, _ := o.Environment.LookupEnv(name)
			return value
		}
	}
	ring, err := keyring.FromEnv(getenv)
	if err != nil {
		return nil, Invalid(err)
	}
	earlier, err := audit.ParsePublicKeys(cfg.Evidence.PublicKeys)
	if err != nil {
		return nil, invalidf("evidence.public_keys: %w", err)
	}
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{EnvLookup: o.Environment})
	if err != nil {
		return nil, invalidf("the TEMPORAL_* settings: %w", err)
	}
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	options.Logger, options.MetricsHandler = log.NewStructuredLogger(o.Logger), o.Metrics
	options.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{} // messages are too small to gain from it
	temporal, err := client.NewLazyClient(options)
	if err != nil {
		return nil, invalidf("the TEMPORAL_* settings: %w", err)
	}
	file, err := casefile.Open(cfg.Casefile.URL, ring)
	if err != nil {
		temporal.Close()
		return nil, Invalid(err)
	}
	s := &Service{Config: cfg, Casefile: file, Log: audit.New(file.Pool(), ring, earlier...), Temporal: temporal,
		Namespace: cmp.Or(options.Namespace, client.DefaultNamespace), Address: cmp.Or(options.HostPort, client.DefaultHostPort),
		groupings: &groupings{waits: map[string]context.Context{}}}
	s.UI = strings.TrimSuffix(getenv("TEMPORAL_UI_URL"), "/")
	if s.UI == "" && (s.Address == client.DefaultHostPort || s.Address == "127.0.0.1:7233") {
		s.UI = "http://localhost:8233" // the default of Temporal's development server
	}
	return s, nil
}

// Close releases the connections.
func (s *Service) Close() {
	s.Temporal.Close()
	s.Casefile.Close()
}

// open reads a case from the casefile. If there is no such case, the error says how to list the
// cases.
func (s *Service) open(ctx context.Context, id string) (*casefile.Case, error) {
	c, err := s.Casefile.Case(ctx, id)
	return c, casefileError(err)
}

// sealed is like open, but fails if the case's key has been destroyed, so its items cannot be read.
func (s *Service) sealed(ctx context.Context, id string) (*casefile.Case, error) {
	c, err := s.open(ctx, id)
	if err == nil && !c.Sealed() {
		return nil, Invalid(casefile.ErrNoKey)
	}
	return c, err
}

func casefileError(err error) error {
	if _, unreachable := errors.AsType[*pgconn.ConnectError](err); unreachable {
		return fmt.Errorf("the casefile cannot be reached; start it, or check casefile.url: %w", err)
	}
	switch {
	case errors.Is(err, casefile.ErrNoCase):
		return invalidf("%w; starter status lists them", err)
	case errors.Is(err, keyring.ErrWrongKey), errors.Is(err, casefile.ErrOtherRequest), errors.Is(err, casefile.ErrNoKey):
		return Invalid(err)
	}
	return err
}

func (s *Service) temporalError(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("no answer from Temporal at %s; start it, or check TEMPORAL_ADDRESS: %w", s.Address, err)
}

func notFound(err error) bool {
	_, ok := errors.AsType[*serviceerror.NotFound](err)
	return ok
}
