package activities

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/sourcegraph/conc/panics"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/engine"
	"unrecall/internal/keyring"
	"unrecall/internal/progress"
	"unrecall/internal/receipt/audit"
)

// These are the error types that the workflow checks for. All other types are codes of adapters.Fault.
const (
	// ErrorRefused is input that no retry can fix.
	ErrorRefused = "refused"
	// ErrorCasefile is a failure of Unrecall's own database, whatever the activity was working on.
	ErrorCasefile = "casefile"
	errorInternal = "internal"
)

// HeartbeatEvery is how often a running activity heartbeats, which is also how it learns of a cancel. Temporal Cloud
// bills each heartbeat.
const HeartbeatEvery = 2500 * time.Millisecond

// Interceptor makes every activity heartbeat, and turns its errors and panics into a code and a safe
// hint. Temporal writes an error's whole chain to history, and drivers quote values in theirs.
func Interceptor() interceptor.WorkerInterceptor { return &guard{} }

type guard struct {
	interceptor.WorkerInterceptorBase
}

func (*guard) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &guardedActivity{interceptor.ActivityInboundInterceptorBase{Next: next}}
}

type guardedActivity struct {
	interceptor.ActivityInboundInterceptorBase
}

func (g *guardedActivity) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (result any, err error) {
	done := make(chan struct{})
	defer close(done)
	ctx, meter := progress.With(ctx)
	go heartbeat(ctx, meter, done)
	defer func() {
		if value := recover(); value != nil {
			// Log only the stack and the value's type, since the value itself may contain customer data.
			stack := debug.Stack()
			if inner, ok := value.(*panics.Recovered); ok { // the panic was in a goroutine that the activity started
				value, stack = inner.Value, inner.Stack
			}
			slog.ErrorContext(ctx, "activity panicked", "type", fmt.Sprintf("%T", value), "stack", string(stack))
			result, err = nil, temporal.NewApplicationError("the worker panicked; its log has the stack", errorInternal)
		}
	}()
	if result, err = g.Next.ExecuteActivity(ctx, in); err != nil {
		return nil, safe(ctx, err)
	}
	return result, nil
}

func heartbeat(ctx context.Context, meter *progress.Meter, done <-chan struct{}) {
	ticker := time.NewTicker(HeartbeatEvery)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			// Keep heartbeating after a cancel, so that the current batch can finish without timing out.
			activity.RecordHeartbeat(context.WithoutCancel(ctx), meter.Count())
		}
	}
}

func safe(ctx context.Context, err error) error {
	if temporal.IsCanceledError(context.Cause(ctx)) || errors.Is(ctx.Err(), context.Canceled) {
		return context.Canceled
	}
	if r, ok := errors.AsType[engine.Refusal](err); ok {
		return temporal.NewNonRetryableApplicationError(r.Error(), ErrorRefused, nil)
	}
	if fault, ok := errors.AsType[*adapters.Fault](err); ok {
		options := temporal.ApplicationErrorOptions{NextRetryDelay: fault.RetryAfter}
		if trouble, ok := errors.AsType[engine.Trouble](err); ok {
			options.Details = []any{trouble.Destination}
		}
		return temporal.NewApplicationErrorWithOptions(fault.Hint, string(fault.Code), options)
	}
	for _, known := range []error{casefile.ErrNoCase, casefile.ErrNoKey} {
		if errors.Is(err, known) {
			return temporal.NewNonRetryableApplicationError(known.Error(), ErrorRefused, nil)
		}
	}
	for _, known := range []error{keyring.ErrWrongKey, audit.ErrTampered, audit.ErrUnknownSigner} {
		if errors.Is(err, known) {
			return temporal.NewApplicationError(known.Error(), ErrorCasefile)
		}
	}
	// Adapters return only Faults, so a bare Postgres error must come from the casefile.
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return temporal.NewApplicationError("the database answered SQLSTATE "+answer.Code+"; check casefile.url and its rights", ErrorCasefile)
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	if _, broken := errors.AsType[net.Error](err); unreachable || broken || pgconn.SafeToRetry(err) {
		return temporal.NewApplicationError("the database cannot be reached; start it, or check casefile.url", ErrorCasefile)
	}
	if answer, ok := errors.AsType[temporalError](err); ok {
		return temporal.NewApplicationError("Temporal answered "+answer.Status().Code().String(), errorInternal)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return temporal.NewApplicationError(fmt.Sprintf("an unexpected %T, whose text is withheld since it may quote a record", err), errorInternal)
}

type temporalError = serviceerror.ServiceError
