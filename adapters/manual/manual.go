// Package manual is the destination for a vendor with no API, or a recipient who must be told. A person does the work
// and the workflow waits for their confirmation, so the store holds no records. It depends only on package adapters.
package manual

import (
	"context"

	"unrecall/adapters"
)

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "manual", Shape: adapters.Service, Keys: []string{"instructions"},
	Open: func(adapters.Options) (adapters.Store, error) { return store{}, nil },
}

type store struct{}

func (store) Catalog(context.Context) ([]adapters.Listing, error)  { return nil, nil }
func (store) Split(context.Context, string, int) ([]string, error) { return []string{""}, nil }
func (store) Scan(context.Context, string, adapters.Scan) error    { return nil }
func (store) Close() error                                         { return nil }

func (store) Read(context.Context, string, []string) ([]adapters.Record, error) { return nil, nil }

func (store) Delete(context.Context, string, []string, adapters.Guard) ([]adapters.Result, error) {
	return nil, errByHand
}

func (store) Rewrite(context.Context, string, string, adapters.Guard, adapters.Change) (adapters.Result, error) {
	return adapters.Result{}, errByHand
}

var errByHand = adapters.Faultf(adapters.Unsupported, nil, "it was a store when the case searched it, and is a manual step now; put it back, or skip it")
