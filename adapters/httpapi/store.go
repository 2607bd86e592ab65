// Package httpapi is the adapter for data that another service manages. The service offers a call
// that deletes a customer and, if it can, one that says whether it holds anything on them.
//
// A record is one customer identifier. docs/stores/http.md has the protocol.
package httpapi

import (
	"context"
	"crypto/rand"
	"net/url"
	"slices"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/internal/call"
)

// fieldID is a record's only field.
const fieldID = "id"

const maxAnswer = 64 << 10

// Store is one service.
type Store struct {
	collection          string
	deleteURL, checkURL string
	caller              *call.Caller
	tell                func(ctx context.Context, action, answer string) error
}

var (
	_ adapters.Store     = (*Store)(nil)
	_ adapters.Examiner  = (*Store)(nil)
	_ adapters.Witnessed = (*Store)(nil)
)

// Open takes the delete call from opts.URL. Without a checkURL, every identifier counts as present.
func Open(opts adapters.Options, checkURL string) (*Store, error) {
	switch {
	case len(opts.Collections) != 1:
		return nil, adapters.Faultf(adapters.Unsupported, nil, "an http destination has exactly one collection; make a destination for each call")
	case !valid(opts.URL) || (checkURL != "" && !valid(checkURL)):
		return nil, adapters.Faultf(adapters.Failed, nil, "a URL of the service is not valid; write it as https://host/path")
	case opts.URL == checkURL:
		return nil, adapters.Faultf(adapters.Failed, nil, "the check call and the delete call are the same, so a dry run would delete; give each its own URL")
	}
	return &Store{collection: opts.Collections[0].Name, deleteURL: opts.URL, checkURL: checkURL,
		caller: call.New("the service", opts, maxAnswer)}, nil
}

func valid(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// Witness returns a copy of the store that reports each call and its answer to tell. The copy shares the connections.
func (s *Store) Witness(tell func(ctx context.Context, action, answer string) error) adapters.Store {
	witnessed := *s
	witnessed.tell = tell
	return &witnessed
}

// Close releases the connections.
func (s *Store) Close() error {
	s.caller.Close()
	return nil
}

// Catalog names the one collection. The service cannot be asked what else it holds.
func (s *Store) Catalog(context.Context) ([]adapters.Listing, error) {
	return []adapters.Listing{{Name: s.collection, Kind: "service", Covered: true, Records: -1, Key: []string{fieldID}, Fields: []string{fieldID}}}, nil
}

// Split returns the whole collection as one range, so it is not scanned in parallel.
func (s *Store) Split(_ context.Context, collection string, _ int) ([]string, error) {
	return []string{""}, s.listed(collection)
}

// Scan returns a record for each of Scan.Owners about whom the service has data.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	if len(scan.Owners) == 0 {
		return adapters.Faultf(adapters.Unsupported, nil, "the service can only be asked about a given customer; give the subject the id or e-mail that it knows them by")
	}
	return s.each(ctx, collection, scan.Owners, scan.Visit)
}

// Read returns a record for each customer id about which the service has data.
func (s *Store) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	var records []adapters.Record
	err := s.each(ctx, collection, keys, func(r *adapters.Record) error {
		records = append(records, *r)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

func (s *Store) each(ctx context.Context, collection string, ids []string, visit func(*adapters.Record) error) error {
	if err := s.accepts(collection, ids); err != nil {
		return err
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		present, err := s.check(ctx, id)
		if err == nil && present {
			err = visit(record(id))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Delete makes the delete call for each identifier that the guard accepts.
func (s *Store) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	if err := s.accepts(collection, keys); err != nil {
		return nil, err
	}
	results := make([]adapters.Result, len(keys))
	for i, id := range keys {
		// A service's record consists only of its id, so call the guard without asking the service again.
		if !guard(record(id)) {
			results[i].Outcome = adapters.Changed
			continue
		}
		var err error
		if results[i], err = s.delete(ctx, id); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Rewrite is always refused, because the service can only delete a whole customer.
func (s *Store) Rewrite(_ context.Context, collection, _ string, _ adapters.Guard, _ adapters.Change) (adapters.Result, error) {
	return adapters.Result{Outcome: adapters.Refused, Reason: "the service can only delete a whole customer; delete instead"}, s.listed(collection)
}

// Examine makes the check call for an identifier that nobody has. It never makes the delete call.
func (s *Store) Examine(ctx context.Context) ([]adapters.Finding, error) {
	finding := adapters.Finding{Collection: s.collection}
	if s.checkURL == "" {
		finding.Problem = "the service has no check call, so its URL and token go untried and its deletes unverified"
		finding.Fix = "add a check call to the service and to the config"
		return []adapters.Finding{finding}, nil
	}
	// The made-up id is an e-mail address, because some services accept no other kind of id.
	present, err := s.check(ctx, "unrecall-"+rand.Text()+"@example.invalid")
	if err != nil || !present {
		return nil, err
	}
	finding.Blocks, finding.Problem = true, "the check call says that a made-up customer is present, so no delete could be verified"
	finding.Fix = `have it answer {"present": false} for an id that it does not know`
	return []adapters.Finding{finding}, nil
}

func (s *Store) listed(collection string) error {
	if collection != s.collection {
		return adapters.Faultf(adapters.Missing, nil, "the service has no collection %s; its only one is %s", collection, s.collection)
	}
	return nil
}

// accepts rejects an empty id, which a service might take to mean every customer, and invalid UTF-8, which JSON would
// alter.
func (s *Store) accepts(collection string, ids []string) error {
	if slices.ContainsFunc(ids, func(id string) bool { return id == "" || !utf8.ValidString(id) }) {
		return adapters.Faultf(adapters.Unsupported, nil, "an identifier is empty or is not UTF-8, so it was not sent to the service; correct the subject")
	}
	return s.listed(collection)
}

func record(id string) *adapters.Record {
	return &adapters.Record{Key: id, Fields: []adapters.Field{{Name: fieldID, Kind: adapters.Text, Value: []byte(id), Required: true, Fixed: true}}}
}
