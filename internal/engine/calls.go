package engine

import (
	"context"

	"unrecall/adapters"
	"unrecall/internal/casefile"
)

// recordingStores wraps the stores for one case, so that each call to an external service is recorded for its receipt.
type recordingStores struct {
	Stores
	file *casefile.Case
}

func (w recordingStores) Get(destination string) adapters.Store {
	store := w.Stores.Get(destination)
	if service, ok := store.(adapters.Witnessed); ok {
		return service.Witness(func(ctx context.Context, action, answer string) error {
			// record the call even after a cancel, since it was made
			return w.file.Called(context.WithoutCancel(ctx), destination, action, answer)
		})
	}
	return store
}
