// Package call posts JSON that holds personal data to another service. It never follows redirects, which
// would send the data elsewhere, and its errors never quote the URL, request or response. It depends only on
// package adapters.
package call

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"time"

	"unrecall/adapters"
)

const (
	connectTimeout = 5 * time.Second
	// Patience is the longest that one call waits to retry. Longer waits are left to the caller's retries.
	Patience = 5 * time.Second
	// minWait stops a Retry-After of zero from causing a flood of requests.
	minWait = 200 * time.Millisecond
	maxWait = 24 * time.Hour
)

// Caller posts to one service. It is safe for concurrent use.
type Caller struct {
	name, token string
	maxAnswer   int64
	client      *http.Client
}

// Answer is a response with a 2xx status.
type Answer struct {
	Status     int
	Body       []byte
	RetryAfter time.Duration
}

// New returns a caller that uses Token, TLS and Timeout from the options, and accepts responses of up to
// maxAnswer bytes. Its errors refer to the service by name.
func New(name string, opts adapters.Options, maxAnswer int64) *Caller {
	return &Caller{name: name, token: opts.Token, maxAnswer: maxAnswer, client: &http.Client{
		Timeout:       cmp.Or(opts.Timeout, adapters.DefaultTimeout),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:     opts.TLS.Clone(),
			TLSHandshakeTimeout: connectTimeout,
			IdleConnTimeout:     time.Minute,
			ForceAttemptHTTP2:   true,
		},
	}}
}

// ErrRejected is the cause of a fault when the service may have rejected the request's content, as opposed to
// being down.
var ErrRejected = errors.New("the request was rejected")

// Close releases the connections.
func (c *Caller) Close() { c.client.CloseIdleConnections() }

// Post sends the body as JSON, and again if the service asks for a short wait. Any status but 2xx is a fault.
func (c *Caller) Post(ctx context.Context, url string, header http.Header, body any) (Answer, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return Answer{}, adapters.Faultf(adapters.Failed, err, "the request to %s could not be written as JSON", c.name)
	}
	return c.Send(ctx, http.MethodPost, url, header, data)
}

// Send is Post for any method, with a body that is JSON already, or nil.
func (c *Caller) Send(ctx context.Context, method, url string, header http.Header, data []byte) (Answer, error) {
	giveUp := time.Now().Add(Patience)
	for {
		answer, err := c.once(ctx, method, url, header, data)
		if err != nil {
			return Answer{}, err
		}
		if answer.Status/100 == 2 {
			return answer, nil
		}
		busy := answer.Status == http.StatusTooManyRequests || answer.Status == http.StatusServiceUnavailable
		if !busy || answer.RetryAfter == 0 || !Wait(ctx, answer.RetryAfter, giveUp) {
			fault := c.refusal(answer.Status)
			fault.RetryAfter, fault.Cause = answer.RetryAfter, ctx.Err()
			if s := answer.Status; s == http.StatusBadRequest || s == http.StatusRequestEntityTooLarge || s == http.StatusUnprocessableEntity || s == http.StatusInternalServerError {
				fault.Cause = ErrRejected
			}
			return Answer{}, fault
		}
	}
}

// Wait reports whether it waited for d. It does not start a wait that would end after giveUp.
func Wait(ctx context.Context, d time.Duration, giveUp time.Time) bool {
	if time.Until(giveUp) < d {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (c *Caller) once(ctx context.Context, method, url string, header http.Header, data []byte) (Answer, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(data))
	if err != nil || req.URL.Host == "" || (req.URL.Scheme != "http" && req.URL.Scheme != "https") {
		return Answer{}, adapters.Faultf(adapters.Missing, err, "the URL of %s is not valid; write it as https://host/path", c.name)
	}
	maps.Copy(req.Header, header)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return Answer{}, c.broken(err)
	}
	defer func() { _ = resp.Body.Close() }()
	answer := Answer{Status: resp.StatusCode, RetryAfter: retryAfter(resp.Header.Get("Retry-After"))}
	if answer.Status/100 != 2 {
		return answer, nil
	}
	if answer.Body, err = io.ReadAll(io.LimitReader(resp.Body, c.maxAnswer+1)); err != nil {
		return Answer{}, c.broken(err)
	}
	if int64(len(answer.Body)) > c.maxAnswer {
		return Answer{}, adapters.Faultf(adapters.Failed, nil, "%s answered with over %d bytes; check its URL", c.name, c.maxAnswer)
	}
	return answer, nil
}

// retryAfter reads either form of the header, and returns zero if there is none.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(max(time.Duration(seconds)*time.Second, minWait), maxWait)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(time.Until(at), minWait), maxWait)
	}
	return 0
}

func (c *Caller) refusal(status int) *adapters.Fault {
	code, fix := adapters.Failed, "its own log will say why"
	switch {
	case status/100 == 3:
		fix = "redirects are not followed, so configure the final URL"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		code, fix = adapters.Denied, "check its token"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusGone:
		code, fix = adapters.Missing, "check its URL and the names in its config"
	case status == http.StatusTooManyRequests:
		fix = "it is limiting the rate, so wait or raise its quota"
	case status == http.StatusBadGateway || status == http.StatusServiceUnavailable:
		code, fix = adapters.Unreachable, "check that it is running"
	case status == http.StatusRequestTimeout || status == http.StatusGatewayTimeout:
		code = adapters.Timeout
	}
	return adapters.Faultf(code, nil, "%s answered HTTP %d; %s", c.name, status, fix)
}

func (c *Caller) broken(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return adapters.Faultf(adapters.Denied, err, "the certificate of %s is not trusted; check its host name and authority", c.name)
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return adapters.Faultf(adapters.Timeout, err, "%s did not answer in time; check its load", c.name)
	}
	return adapters.Faultf(adapters.Unreachable, err, "no connection to %s; check its URL and that it is running", c.name)
}
