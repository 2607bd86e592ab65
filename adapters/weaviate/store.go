// Package weaviate erases objects from Weaviate. It may depend on package adapters, its shared helpers and Weaviate's
// client.
//
// A collection is a class. A key is an object's UUID or, if the class has tenants, adapters.JoinKey of the tenant and
// the UUID. No filter on a property is ever sent: Weaviate compares text word by word and drops stop words, so "user-a"
// matches every user.
package weaviate

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"time"

	"github.com/weaviate/weaviate-go-client/v4/weaviate/batch"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/connection"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/except"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/graphql"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/schema"
	"google.golang.org/grpc"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

const connectTimeout = 5 * time.Second

// Store is a Weaviate server or cluster.
type Store struct {
	options adapters.Options
	list    names.List
	http    *http.Client
	rest    *connection.Connection
	schema  *schema.API
	batch   *batch.API
	graphql *graphql.API
	grpc    *grpc.ClientConn // nil without Options.GRPC
	leases  leases
}

var (
	_ adapters.Store    = (*Store)(nil)
	_ adapters.Nearest  = (*Store)(nil)
	_ adapters.Examiner = (*Store)(nil)
)

// Open checks the options and makes no connection.
func Open(o adapters.Options) (*Store, error) {
	u, err := url.Parse(o.URL)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the Weaviate url is not valid; write it as http://HOST:PORT or https://HOST")
	}
	if u.User != nil || o.User != "" || o.Password != "" {
		return nil, errors.New("a user and password do not work with Weaviate; give an API key as the token")
	}
	seen := map[string]bool{}
	for i, c := range o.Collections {
		if !identifier.MatchString(strings.ReplaceAll(c.Name, "*", "A")) || seen[className(c.Name)] {
			return nil, fmt.Errorf("collection %d is not a class name, or repeats an earlier one; list each class once, in letters, digits, _ and *", i+1)
		}
		seen[className(c.Name)] = true
	}
	o.Timeout = cmp.Or(o.Timeout, adapters.DefaultTimeout)
	if o.TLS != nil {
		u.Scheme = "https"
	} else if u.Scheme == "https" {
		o.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	s := &Store{options: o, list: listOf(o), http: newHTTPClient(o)}
	headers := map[string]string{}
	if o.Token != "" {
		headers["Authorization"] = "Bearer " + o.Token
	}
	// Build the client from its parts. Its own constructor calls the server, and if that call fails it omits the class
	// from object URLs, so that one delete would reach every class.
	s.rest = connection.NewConnection(u.Scheme, u.Host+strings.TrimSuffix(u.EscapedPath(), "/"), s.http, o.Timeout, headers)
	// Remove the connection's finalizer. It blocks forever on a channel, which would stop all other finalizers in the
	// process.
	runtime.SetFinalizer(s.rest, nil)
	s.schema, s.batch, s.graphql = schema.New(s.rest), batch.New(s.rest, nil, nil), graphql.New(s.rest)
	if o.GRPC != "" {
		if s.grpc, err = newGRPCClient(o); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func newHTTPClient(o adapters.Options) *http.Client {
	return &http.Client{
		Timeout: o.Timeout,
		// Do not follow redirects, which would turn a DELETE into a GET that succeeds.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: transport{&http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:     o.TLS.Clone(),
			TLSHandshakeTimeout: connectTimeout,
			MaxIdleConnsPerHost: 4 * readers,
			IdleConnTimeout:     30 * time.Second,
		}},
	}
}

// Close releases the connections.
func (s *Store) Close() error {
	s.http.CloseIdleConnections()
	if s.grpc != nil {
		return fault(s.grpc.Close())
	}
	return nil
}

// call makes a REST request for which the client has no safe method, and decodes the answer.
func (s *Store) call(ctx context.Context, method, path string, body, answer any) error {
	response, err := s.rest.RunREST(ctx, path, method, body)
	if err := except.CheckResponseDataErrorAndStatusCode(response, err, http.StatusOK, http.StatusNoContent); err != nil || answer == nil {
		return fault(err)
	}
	return fault(json.Unmarshal(response.Body, answer))
}
