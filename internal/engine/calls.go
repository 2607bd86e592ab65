package engine

import (
	"context"

	"unrecall/adapters"
	"unrecall/internal/casefile"
)

// witnessed are the stores as one case uses them. Each call to a service is recorded for its receipt.
type witnessed struct {
	Stores
	file *casefile.Case
}

func (w witnessed) Get(destination string) adapters.Store {
	store := w.Stores.Get(destination)
	if service, ok := store.(adapters.Witnessed); ok {
		return service.Witness(func(ctx context.Context, action, answer string) error {
			return w.file.Called(context.WithoutCancel(ctx), destination, action, answer) // a cancel does not unsend it
		})
	}
	return store
}
