package neo4j

import (
	"context"
	"errors"
	"strings"

	bolt "github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"unrecall/adapters"
)

// fault makes a driver's error safe to show. Neo4j's messages quote values; its codes do not.
func fault(err error) error {
	if err == nil {
		return nil
	}
	cause := err
	if broken := (*bolt.ConnectivityError)(nil); errors.As(err, &broken) {
		cause = errors.Join(err, broken.Inner) // ConnectivityError has no Unwrap method
	}
	code, text := status(cause), err.Error()
	switch {
	case strings.Contains(code, ".Security.Forbidden"), strings.Contains(code, "ReadOnly"):
		return adapters.Faultf(adapters.Denied, cause, "Neo4j does not allow this (%s); give the user MATCH, WRITE and CREATE NEW PROPERTY NAME on a writable database", code)
	case strings.Contains(code, ".Security."):
		return adapters.Faultf(adapters.Denied, cause, "Neo4j refused the credentials (%s); check user and password", code)
	case strings.HasSuffix(code, ".DatabaseNotFound"):
		return adapters.Faultf(adapters.Missing, cause, "Neo4j has no database of that name; check database in the config")
	case strings.HasSuffix(code, ".DatabaseUnavailable"):
		return adapters.Faultf(adapters.Unreachable, cause, "the Neo4j database is not online; start it")
	case strings.Contains(code, "TimedOut"), strings.Contains(code, "Timeout"), strings.HasSuffix(code, ".LockClientStopped"):
		return adapters.Faultf(adapters.Timeout, cause, "Neo4j stopped a transaction that took too long; look for one that holds locks, or raise the timeout")
	case code != "":
		return adapters.Faultf(adapters.Failed, cause, "Neo4j answered %s; its log has the details", code)
	// The driver does not wrap the following errors, so they can only be recognized by their text.
	case strings.Contains(text, context.Canceled.Error()):
		return adapters.Faultf(adapters.Failed, errors.Join(cause, context.Canceled), "the call to Neo4j was cancelled")
	case strings.Contains(text, context.DeadlineExceeded.Error()):
		return adapters.Faultf(adapters.Timeout, errors.Join(cause, context.DeadlineExceeded), "Neo4j did not answer in time; check its load and locks, or raise the timeout")
	case strings.Contains(text, "tls: "):
		return adapters.Faultf(adapters.Unreachable, cause, "the TLS handshake with Neo4j failed; check the url's scheme and the certificate authority")
	}
	return adapters.Faultf(adapters.Unreachable, cause, "there is no connection to Neo4j; start it, or check the url and whether it needs TLS")
}

// status returns the code that the server answered with, if it did.
func status(err error) string {
	if answer := (*bolt.Neo4jError)(nil); errors.As(err, &answer) {
		return answer.Code
	}
	return ""
}

// lostRace reports whether another transaction's write made this one fail.
func lostRace(err error) bool {
	code := status(err)
	return strings.HasSuffix(code, ".DeadlockDetected") || strings.HasSuffix(code, ".EntityNotFound") || strings.HasSuffix(code, ".Outdated")
}

// retryOnConflict runs work up to three times while it fails because of another transaction's write. Even a read fails
// if a record is deleted while it runs.
func retryOnConflict(work func() error) (err error) {
	for range 3 {
		if err = work(); !lostRace(err) {
			break
		}
	}
	return err
}
