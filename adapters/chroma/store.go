// Package chroma is the adapter for Chroma's HTTP API. It may depend on package adapters and its shared helpers.
package chroma

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
	"unrecall/internal/call"
)

// maxAnswer is the largest response that is read, in bytes. It fits the ids of about six million records.
const maxAnswer = 256 << 20

// Store is one database of one tenant.
type Store struct {
	database string // the database's URL
	header   http.Header
	caller   *call.Caller
	list     names.List
}

var (
	_ adapters.Store   = (*Store)(nil)
	_ adapters.Nearest = (*Store)(nil)
)

// Open returns a Store for a Chroma server. Options.Database is either DATABASE or TENANT/DATABASE.
func Open(opts adapters.Options) (*Store, error) {
	u, err := url.Parse(opts.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery != "" || u.Fragment != "" {
		return nil, adapters.Faultf(adapters.Unsupported, nil, "the url is not valid; write it as http://host:8000, and serve an embedded Chroma with: chroma run --path DIR")
	}
	tenant, database, both := strings.Cut(cmp.Or(opts.Database, "default_database"), "/")
	if !both {
		tenant, database = "default_tenant", tenant
	}
	if tenant == "" || database == "" || strings.Contains(database, "/") {
		return nil, adapters.Faultf(adapters.Unsupported, nil, "the database is not valid; write it as DATABASE or TENANT/DATABASE")
	}
	s := &Store{
		database: strings.TrimSuffix(opts.URL, "/") + "/api/v2/tenants/" + url.PathEscape(tenant) + "/databases/" + url.PathEscape(database),
		header:   http.Header{}, caller: call.New("Chroma", opts, maxAnswer), list: listOf(opts),
	}
	if opts.Token != "" {
		s.header.Set("X-Chroma-Token", opts.Token)
	}
	return s, nil
}

// Close releases the connections.
func (s *Store) Close() error {
	s.caller.Close()
	return nil
}

// ask sends one request to a path under the database's URL, and decodes the JSON response. Body and answer may be nil.
func (s *Store) ask(ctx context.Context, method, path string, body, answer any) error {
	var data []byte
	if body != nil {
		var err error
		if data, err = json.Marshal(body); err != nil {
			return adapters.Faultf(adapters.Unsupported, err, "a value cannot be written as JSON; check the embedder's vectors")
		}
	}
	got, err := s.caller.Send(ctx, method, s.database+path, s.header, data)
	if err == nil && answer != nil && json.Unmarshal(got.Body, answer) != nil {
		return errNotChroma
	}
	return err
}

var errNotChroma = adapters.Faultf(adapters.Failed, nil, "the answer is not Chroma's; check the url, and that the server is of version 1")

func isMissing(err error) bool { return adapters.HasCode(err, adapters.Missing) }
