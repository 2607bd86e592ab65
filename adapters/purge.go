package adapters

import "context"

// Purger is a store that can clear the bytes of deleted records from its files on disk.
type Purger interface {
	// PurgeSteps returns the steps of a purge, in order. It does not run them.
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
	// Member reports whether a table or class that matches one of the patterns in Collections was changed.
	Member func(collection, member string) bool
	// Marks are points in time after the changes, from Transactional.Mark. An empty mark means now.
	Marks []string
}

// PurgeStep compacts one part of a store. Its texts may name schema objects, never a key or a value.
type PurgeStep struct {
	// ID is unique among the store's steps, so that a purge can resume. It may contain a table name that identifies a
	// customer.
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
	// Run runs the step, and is safe to repeat. It returns a Timeout fault if it cannot get a lock within seconds.
	Run func(context.Context) error
}
