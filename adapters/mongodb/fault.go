package mongodb

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"unrecall/adapters"
)

// These are the server's error codes that are handled specially.
const (
	codeUnauthorized = 13
	codeTimeLimit    = 50
	codeUnreplicated = 64
	codeValidation   = 121
	codeDuplicateKey = 11000
)

// steppingDown are the codes of a server that is shutting down, is no longer the primary, or has lost a cursor in a restart.
var steppingDown = []int{43, 91, 189, 10107, 11600, 11602, 13435, 13436}

// codeOf returns the server's error code, or zero if the error is not the server's.
func codeOf(err error) int {
	if e, ok := errors.AsType[mongo.ServerError](err); ok && len(e.ErrorCodes()) > 0 {
		return e.ErrorCodes()[0]
	}
	return 0
}

// fault makes a driver's error safe to show. MongoDB's messages quote values, and its codes do not.
func fault(err error) error {
	if err == nil {
		return nil
	}
	_, noServer := errors.AsType[topology.ServerSelectionError](err)
	_, noConnection := errors.AsType[topology.ConnectionError](err)
	switch code, text := codeOf(err), err.Error(); {
	case code == codeUnauthorized:
		return adapters.Faultf(adapters.Denied, err, "MongoDB does not allow this; log in as a user who has the role readWrite on the database")
	case code == codeUnreplicated:
		return adapters.Faultf(adapters.Timeout, err, "most members of the replica set have not confirmed the change; check that they are up")
	case (noServer || noConnection) && strings.Contains(text, "auth error") && strings.Contains(text, "AuthenticationFailed"):
		return adapters.Faultf(adapters.Denied, err, "MongoDB refused the credentials; check the user, the password and authSource")
	case (noServer || noConnection) && strings.Contains(text, "tls: "):
		return adapters.Faultf(adapters.Unreachable, err, "the TLS handshake with MongoDB failed; check tls.ca, the client certificate and the host's name")
	case !noServer && errors.Is(err, context.DeadlineExceeded):
		return adapters.Faultf(adapters.Timeout, err, "MongoDB did not answer in time; check its load, or raise the destination's timeout")
	case noServer, noConnection, mongo.IsNetworkError(err), slices.Contains(steppingDown, code):
		return adapters.Faultf(adapters.Unreachable, err, "no MongoDB primary can be reached; check that it is up, the url, and whether it needs tls")
	case code != 0:
		return adapters.Faultf(adapters.Failed, err, "MongoDB answered with error %d; see the server's log", code)
	}
	return adapters.Faultf(adapters.Failed, err, "the call to MongoDB was cancelled, or could not be sent")
}
