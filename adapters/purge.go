package adapters

import "context"

// Purger is a store from whose files a client can clear the bytes of deleted records.
type Purger interface {
	// PurgeSteps returns the steps that would do so, in order. It changes nothing.
	PurgeSteps(ctx context.Context, changes Changes) ([]PurgeStep, error)
}

// Compressor is a store that may compress its files. A search of such files can miss erased bytes
// that are there, even if it happens to find some records that were not erased.
type Compressor interface {
	Compresses(ctx context.Context) (bool, error)
}

// Changes say where records were deleted or rewritten.
type Changes struct {
	Collections []string
	// Member reports whether a member of a pattern among them changed.
	Member func(collection, member string) bool
	// Marks are moments after the changes, from Transactional.Mark. An empty one stands for now.
	Marks []string
}

// PurgeStep compacts one part of a store. Its texts may name schema objects, never a key or a value.
type PurgeStep struct {
	// ID tells it from the store's other steps, so that a purge can resume. It may hold a member's name.
	ID string
	// Collection is empty for a step on the whole store.
	Collection string
	// What names the part, and Lock says what the app cannot do while the step runs.
	What, Lock string
	// Bytes is the part's size. The step needs as much free space again, in Dir if that is known.
	Bytes int64
	Dir   string
	// Obstacle, if set, says why the step cannot work, and the fix, such as the grant to run.
	Obstacle string
	// Run can be repeated. It gives up a lock that it cannot get within seconds, with a Timeout fault.
	Run func(context.Context) error
}
