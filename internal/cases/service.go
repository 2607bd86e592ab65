// Package cases is what people can do with cases. The command line and the web page are two faces on it.
package cases

import (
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

// Service reaches the casefile and Temporal. It never changes the memory stores.
type Service struct {
	Config   *config.Config
	Casefile *casefile.File
	Log      *audit.Log
	Temporal client.Client
	// Namespace and Address are Temporal's.
	Namespace, Address string
	// UI is the address of Temporal's own pages, if that is known.
	UI string
	// Stores is set in a worker, where an alias can be tried before it is added.
	Stores share.Stores

	groupings *groupings
}

// InputError is the caller's mistake. Nothing was changed.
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

// Open makes no connection. Its errors are the config's or the environment's.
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
	options.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{} // the messages are small, so it would only cost time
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
		Namespace: options.Namespace, Address: options.HostPort, groupings: &groupings{waits: map[string]context.Context{}}}
	if s.Namespace == "" {
		s.Namespace = client.DefaultNamespace
	}
	if s.Address == "" {
		s.Address = client.DefaultHostPort
	}
	s.UI = strings.TrimSuffix(getenv("TEMPORAL_UI_URL"), "/")
	if s.UI == "" && (s.Address == client.DefaultHostPort || s.Address == "127.0.0.1:7233") {
		s.UI = "http://localhost:8233" // as Temporal's development server has it
	}
	return s, nil
}

// Close releases the connections.
func (s *Service) Close() {
	s.Temporal.Close()
	s.Casefile.Close()
}

// open returns a case, or an error that says how to find the right one.
func (s *Service) open(ctx context.Context, id string) (*casefile.Case, error) {
	c, err := s.Casefile.Case(ctx, id)
	return c, casefileError(err)
}

// sealed is open, for a case whose items must still be readable.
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
