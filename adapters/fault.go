package adapters

import (
	"errors"
	"fmt"
	"time"
)

// Fault is an error that is safe to show. Drivers quote keys and values in their errors, and
// Temporal writes errors to history, so Code and Hint are all of an error that leaves the worker.
type Fault struct {
	Code Code
	// Hint gives the cause and the fix. It may name schema objects, never a key or a value.
	Hint string
	// RetryAfter is how long the store asked us to wait, if it did.
	RetryAfter time.Duration
	// Cause is the driver's error, for errors.Is and errors.As. Error never prints it.
	Cause error
}

// Code is a kind of fault.
type Code string

// The kinds of fault.
const (
	Unreachable Code = "unreachable" // no connection, or it broke
	Timeout     Code = "timeout"
	Denied      Code = "denied"      // credentials, rights or row-level security
	Missing     Code = "missing"     // the config names what the store does not have
	Unsupported Code = "unsupported" // a shape of data that the adapter cannot handle
	Failed      Code = "failed"      // anything else that the store answered
)

// Faultf returns a Fault whose hint is formatted from safe parts.
func Faultf(code Code, cause error, hint string, args ...any) *Fault {
	return &Fault{Code: code, Hint: fmt.Sprintf(hint, args...), Cause: cause}
}

// HasCode reports whether err is, or wraps, a Fault with this code.
func HasCode(err error, code Code) bool {
	fault, ok := errors.AsType[*Fault](err)
	return ok && fault.Code == code
}

func (f *Fault) Error() string { return f.Hint }
func (f *Fault) Unwrap() error { return f.Cause }
