// Package adapters is the contract between Unrecall and the stores it erases from. It depends on no other package of
// this project.
//
// An adapter knows records, never subjects, cases or Temporal. It streams everything and leaves matching to the caller,
// because the stores' own filters return both too little and too much.
package adapters

import "context"

// Store is one destination. It is safe for concurrent use. Opening a store makes no connection, so that a worker can
// start while the store is down.
//
// Collections are named as in Options.Collections. A record that several collections cover (two labels, two key
// patterns) belongs only to the first. A listed table or class that does not exist is a Fault, unless it is Optional.
//
// In a store of Tables or Classes that is opened through its Driver, a pattern such as chat_* is one collection of all
// matching tables, called its members. Their records have a MemberKey and FieldCollection. Faults and reasons never
// name a member.
type Store interface {
	// Catalog describes everything that the store holds, listed or not. It changes nothing.
	Catalog(ctx context.Context) ([]Listing, error)

	// Split divides a collection into at most n ranges that together cover it, records written
	// later included. A small collection gives one. Ranges are opaque and may hold keys.
	Split(ctx context.Context, collection string, n int) ([]string, error)

	// Scan streams a range. It is complete or it fails: it never returns nil after passing over
	// a record. It may repeat one. An error from a callback stops it and is returned as it is.
	Scan(ctx context.Context, collection string, scan Scan) error

	// Read returns the records that exist at these keys, vectors included, in any order.
	// Their fields are byte for byte those that Scan gives.
	Read(ctx context.Context, collection string, keys []string) ([]Record, error)

	// Delete rereads each key, under a lock where the store has one, and deletes the record if
	// the guard accepts it. It removes nothing else: a delete that would is Refused. It returns one
	// result for each key, in order. Deleting what is absent succeeds, so a retry is safe.
	// It never holds a lock while it waits for another: a record that someone else has locked is Busy.
	Delete(ctx context.Context, collection string, keys []string, guard Guard) ([]Result, error)

	// Rewrite rereads one key in the same way and applies the change whole or not at all. What the
	// change does not name (fields, vectors, an expiry) stays. It never creates a record.
	Rewrite(ctx context.Context, collection, key string, guard Guard, change Change) (Result, error)

	// Close releases the connections.
	Close() error
}

// Scan holds the arguments of Store.Scan: what to stream, and the callbacks that receive it.
type Scan struct {
	// Range is one of Split's. Empty means the whole collection.
	Range string
	// Resume is a position that an earlier scan of this range gave to Checkpoint.
	Resume string
	// Owners, if set, allows the store to leave out records that have none of these values in a
	// Collection.Owner field. It may return more than those, never fewer.
	Owners []string
	// Having, if set, allows the store to leave out records that have none of these values at the given paths. The
	// value "" also matches a missing value. The store may return more records, never fewer. Such a scan covers a whole
	// collection and is not resumed.
	Having map[string][]string
	// Visit receives each record, without vectors. The record and its bytes are only valid until
	// Visit returns. Calls are never concurrent.
	Visit func(*Record) error
	// Checkpoint, if set, is called now and then with a position from which the scan can resume
	// and miss nothing that it has not yet visited. A position may hold a key.
	Checkpoint func(position string) error
}

// Guard is given a record's current state, and returns true if the change should go ahead. The record may lack its
// vectors.
type Guard func(*Record) bool

// Change is a rewrite of one record.
type Change struct {
	// Set gives fields their new values, in the form in which Read gave them.
	Set []Field
	// Clear names fields to remove or set to null.
	Clear []string
	// Vectors replace the vectors of the same names.
	Vectors []Vector
}

// Outcome is what became of one key.
type Outcome int

// The outcomes of Delete and Rewrite.
const (
	Done    Outcome = iota + 1 // the record was deleted or rewritten by this call
	Absent                     // there was no such record
	Changed                    // the guard rejected the record
	Refused                    // it cannot be done safely as things stand; nothing changed
	Busy                       // another client has a lock that it needs; nothing changed, and it can be tried again
)

// Result is an outcome and, for Refused and Busy, the cause and the fix. The reason goes on receipts:
// like a Fault's hint, it may name schema objects and never quotes a key or a value.
type Result struct {
	Outcome Outcome
	Reason  string
}

// Edit is one record's rewrite, with the arguments of Store.Rewrite.
type Edit struct {
	Key    string
	Guard  Guard
	Change Change
}

// BatchRewriter is a store that can rewrite several records for the cost of one commit.
type BatchRewriter interface {
	// RewriteTogether makes the edits in order, in one transaction, and checks each as Rewrite does. If the outcome is
	// not Done, it has changed nothing, and Rewrite can tell which of the edits was in the way.
	RewriteTogether(ctx context.Context, collection string, edits []Edit) (Result, error)
}

// Nearest is a store that searches by vector.
type Nearest interface {
	// Nearest returns the keys of up to n records closest to the vector, through the index that an app would query.
	// With tenants, it searches only the tenant of key.
	Nearest(ctx context.Context, collection, key string, vector Vector, n int) ([]string, error)
}

// VectorScanner is a store whose Nearest, for a vector with no index, reads the whole collection and ranks it by cosine.
// A caller with many queries can then read the vectors once and rank them itself.
type VectorScanner interface {
	// ScanVectors streams the vector of this name from every record that Nearest would rank for the same key. The values are valid
	// until visit returns. Where Nearest would use an index, or cannot search at all, it visits nothing and returns an Unsupported fault.
	ScanVectors(ctx context.Context, collection, key, name string, visit func(key string, values []float32) error) error
}

// Graph is a store whose records are joined by typed relationships.
type Graph interface {
	// Related streams the two nodes of every relationship of these types.
	Related(ctx context.Context, types []string, visit func(from, to *Record) error) error
}

// Querier is a store that can hold the directory.
type Querier interface {
	// Query runs a configured query, read-only, and streams its rows as records without keys.
	Query(ctx context.Context, query string, visit func(*Record) error) error
}

// Tidier is a store that keeps values outside its records, such as planner statistics.
type Tidier interface {
	// Tidy refreshes those values after records of the collection were deleted or rewritten. If it cannot refresh some,
	// it does the rest and returns an Unsupported fault, whose hint goes on the receipt.
	Tidy(ctx context.Context, collection string) error
}

// MemberTidier is a Tidier that can tidy just the changed tables of a pattern such as chat_*.
type MemberTidier interface {
	TidyMembers(ctx context.Context, collection string, members []string) error
}

// Transactional is a store in which other clients' transactions can stay open, with writes that no search sees yet.
type Transactional interface {
	// Mark returns a short text that identifies this moment, such as a transaction id. It contains no customer data.
	Mark(ctx context.Context) (string, error)
	// AwaitWriters waits a few seconds for the transactions that began to write before the mark, and have written to
	// a listed collection. If one is still open then, it returns a Timeout fault that says which.
	AwaitWriters(ctx context.Context, mark string) error
}

// Examiner is a store that can tell, without changing anything, what would obstruct an erasure.
type Examiner interface {
	// Examine checks rights, triggers, cascades and the like for the listed collections.
	Examine(ctx context.Context) ([]Finding, error)
}

// Finding is one result of Examine.
type Finding struct {
	Collection string
	Blocks     bool   // an erasure would fail; otherwise this is a warning
	Problem    string // what is wrong
	Fix        string // what to do, such as the GRANT to run
}

// Listing is a table, class, label, relationship type or family of keys that a store holds.
type Listing struct {
	// Name is what a config would list. For a graph or a cache it comes from data and can hold a name.
	Name string
	// Kind is the store's word for it: table, materialized view, class, label, relationship type, keys.
	Kind string
	// Covered is true if a listed collection or Options.Exclude accounts for it.
	Covered bool
	// Pattern is the listed name with a * in it that covers a table or class, if one does.
	Pattern string `json:",omitempty"`
	// Gap, if set, says why a search of it may miss records, and the fix. It goes on the receipt.
	Gap string `json:",omitempty"`
	// Records is an estimate, or -1.
	Records int64
	// Key, Fields and Vectors are the names that the schema declares, or that a sample shows.
	Key, Fields, Vectors []string
	// References are its foreign keys.
	References []Reference
}

// Reference is a foreign key.
type Reference struct {
	Fields   []string
	To       string
	ToFields []string
}
