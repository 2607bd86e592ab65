package adapters

import "context"

// Witnessed is a service that can tell what it is asked and what it answers. Unrecall sees none of
// its records, so that is all that a receipt can say of it.
type Witnessed interface {
	// Witness returns the same store, which also tells of each call. An error from tell fails the call.
	Witness(tell func(ctx context.Context, action, answer string) error) Store
}
