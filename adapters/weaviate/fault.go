package weaviate

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	client "github.com/weaviate/weaviate-go-client/v4/weaviate/fault"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"unrecall/adapters"
)

// fault makes the client's error safe to show. URLs and answers quote tenants, UUIDs and values.
func fault(err error) error {
	if err == nil {
		return nil
	}
	if wrapped := (*client.WeaviateClientError)(nil); errors.As(err, &wrapped) {
		if wrapped.DerivedFromError != nil {
			return fault(wrapped.DerivedFromError) // WeaviateClientError has no Unwrap method
		}
		return statusFault(wrapped)
	}
	var (
		known       *adapters.Fault
		network     net.Error
		certificate *tls.CertificateVerificationError
		syntax      *json.SyntaxError
		shape       *json.UnmarshalTypeError
	)
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, context.Canceled):
		return adapters.Faultf(adapters.Failed, err, "the call to Weaviate was cancelled")
	case errors.As(err, &network) && network.Timeout():
		return adapters.Faultf(adapters.Timeout, err, "Weaviate did not answer in time; check its address and load, or raise the timeout")
	case errors.As(err, &certificate):
		return adapters.Faultf(adapters.Unreachable, err, "Weaviate's TLS certificate is not trusted; check the host name and the certificate authority")
	case errors.As(err, &syntax), errors.As(err, &shape):
		return notWeaviate(err)
	}
	return adapters.Faultf(adapters.Unreachable, err, "there is no connection to Weaviate; start it, or check the url")
}

func notWeaviate(cause error) error {
	return adapters.Faultf(adapters.Failed, cause, "the answer is not one that Weaviate gives; check the url, which should not end in /v1")
}

func statusFault(err *client.WeaviateClientError) error {
	switch code := err.StatusCode; code {
	case http.StatusUnauthorized:
		return adapters.Faultf(adapters.Denied, err, "Weaviate refused the API key; check the token")
	case http.StatusForbidden:
		return adapters.Faultf(adapters.Denied, err, "the API key lacks a right; it needs to read collections, read and update tenants, and read, update and delete data")
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		return adapters.Faultf(adapters.Unreachable, err, "a proxy cannot reach Weaviate (HTTP %d); start it", code)
	}
	return adapters.Faultf(adapters.Failed, err, "Weaviate answered HTTP %d: %s", err.StatusCode, explain(err.Msg))
}

// explain returns the cause and the fix for a server message. It never quotes the message, which may contain customer
// data.
func explain(message string) string {
	for _, known := range [][2]string{
		{"read-only", "a shard is read-only; free some disk, and set the shard to READY"},
		{"not active", "a tenant was made inactive meanwhile; try again"},
		{"vectorize", "the class's vectorizer failed; check that it is up, and that Weaviate has its API key"},
		{"consistency level", "not every replica answered; bring all nodes up"},
		{"replicas", "not every replica answered; bring all nodes up"},
		{"maximum results", "QUERY_MAXIMUM_RESULTS is too low; set it to 1000 or more"},
	} {
		if strings.Contains(message, known[0]) {
			return known[1]
		}
	}
	return "its log has the details"
}

// answer returns the HTTP status and body behind a fault, if the server answered.
func answer(err error) (code int, body string) {
	if wrapped := (*client.WeaviateClientError)(nil); errors.As(err, &wrapped) {
		return wrapped.StatusCode, wrapped.Msg
	}
	return 0, ""
}

func notFound(err error) bool {
	code, _ := answer(err)
	return code == http.StatusNotFound
}

func grpcFault(err error) error {
	switch answer := status.Convert(err); answer.Code() {
	case codes.Canceled:
		return fault(errors.Join(err, context.Canceled))
	case codes.DeadlineExceeded:
		return fault(errors.Join(context.DeadlineExceeded, err))
	case codes.Unauthenticated, codes.PermissionDenied:
		return adapters.Faultf(adapters.Denied, err, "Weaviate refused the API key over gRPC; check the token and its rights")
	case codes.Unavailable, codes.Unimplemented:
		return adapters.Faultf(adapters.Unreachable, err, "there is no gRPC connection to Weaviate; check the grpc address and its TLS certificate, or leave grpc out")
	default:
		return adapters.Faultf(adapters.Failed, err, "Weaviate answered gRPC %s: %s", answer.Code(), explain(answer.Message()))
	}
}

// transport turns HTTP 429 and 503 into a fault with RetryAfter, because the Weaviate client drops response headers.
type transport struct{ *http.Transport }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return response, err
	}
	_ = response.Body.Close()
	busy := adapters.Faultf(adapters.Unreachable, nil, "Weaviate is busy or not ready (HTTP %d); wait for it", response.StatusCode)
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		busy.RetryAfter = time.Duration(seconds) * time.Second
	}
	return nil, busy
}
