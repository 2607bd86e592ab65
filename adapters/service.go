package adapters

import "context"

// Witnessed is an external service that can report each call made to it, and the answer. Unrecall cannot see the
// service's records, so these calls are the only evidence on a receipt.
type Witnessed interface {
	// Witness returns the same store, but it reports each call to tell. An error from tell fails the call.
	Witness(tell func(ctx context.Context, action, answer string) error) Store
}
