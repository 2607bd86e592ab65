// Package adaptertest is the conformance suite for adapters.Store. It depends on no adapter.
//
// An adapter's test fills in a Harness and calls Run. The harness writes and reads through the store's own client, so
// that the results are checked without the adapter.
package adaptertest

import (
	"slices"
	"testing"

	"unrecall/adapters"
)

// Harness connects the suite to one kind of store.
type Harness struct {
	// New creates an empty collection that no other test uses, and cleans it up afterwards. Its
	// records have the text fields "owner", "text" and "note", and "owner" is its Collection.Owner.
	New func(t *testing.T) Fixture
	// Missing opens a store that lists one collection, which does not exist, and returns its name.
	Missing func(t *testing.T, optional bool) (adapters.Store, string)
	// Down opens a store that lists one collection, at a loopback host:port that hangs up on every
	// caller, and returns the collection's name. It gives the store the password, if it takes one.
	Down func(t *testing.T, address, password string) (adapters.Store, string)
	// Group sets up the tests of patterns such as chat_*. It is nil if the store does not create collections by name.
	Group func(t *testing.T) Group
	// Vector is the name of the vector that Put writes.
	Vector string
	// Many is a number of records that is larger than one page of the adapter's scans. Zero means 2,350.
	Many int
	// Batches is true if the store is a BatchRewriter.
	Batches bool
	// Lacks names what does not apply to this store.
	Lacks []Feature
}

// Fixture is one collection, seen through the adapter and directly. The suite closes the Store.
type Fixture struct {
	Store      adapters.Store
	Collection string
	// Put writes new records directly, and returns their keys in order.
	Put func(rows []Row) []string
	// Get reads one record directly. It need not fill in the ID.
	Get func(key string) (row Row, exists bool)
	// Count counts the collection's records directly.
	Count func() int
}

// Row is a record as a harness writes and reads it.
type Row struct {
	// ID is unique and never empty. Where the writer chooses keys, the harness makes it part of the key.
	ID          string
	Owner, Text string
	// Note is left out of the record, or null, when it is empty.
	Note string
	// Vector has three dimensions. It is nil if the harness lacks the feature Vectors.
	Vector []float32
}

// Feature is a part of the contract that does not apply to every store.
type Feature string

// The features that a harness may lack.
const (
	Vectors     Feature = "vectors"     // records have no embeddings
	Rewrite     Feature = "rewrite"     // Rewrite changes nothing
	Schema      Feature = "schema"      // collections are not declared, so none can be missing; Missing may be nil
	Checkpoints Feature = "checkpoints" // a scan of Many records gives no position to resume from
	Members     Feature = "members"     // the adapter handles a * in a name by itself, so Group is nil
	Catalog     Feature = "catalog"     // Catalog does not name a collection as the config does
)

// Run runs the conformance tests that apply to the harness's store.
func Run(t *testing.T, h Harness) {
	if h.has(Schema) && h.has(Catalog) && h.Group == nil && !slices.Contains(h.Lacks, Members) {
		t.Error("a store with declared collections needs a Group")
	}
	if h.Many == 0 {
		h.Many = 2350
	}
	for _, test := range []struct {
		name  string
		needs Feature
		run   func(*testing.T, Harness)
	}{
		{"EmptyCollection", "", emptyCollection},
		{"AwkwardStrings", "", awkwardStrings},
		{"ManyRecords", "", manyRecords},
		{"Owners", "", owners},
		{"VisitErrorStopsScan", "", visitError},
		{"CancelledScanFails", "", cancelledScan},
		{"Catalog", Catalog, catalog},
		{"ReadGivesVectors", Vectors, readVectors},
		{"DeleteTakesExactKeys", "", deleteExact},
		{"DeleteOutcomes", "", deleteOutcomes},
		{"ConcurrentUse", "", concurrentUse},
		{"RewriteLeavesTheRest", Rewrite, rewriteRest},
		{"RewriteAwkwardStrings", Rewrite, rewriteAwkward},
		{"RewriteObeysGuard", Rewrite, rewriteGuard},
		{"RewriteNeverCreates", Rewrite, rewriteAbsent},
		{"MissingCollection", Schema, missingCollection},
		{"OptionalCollection", Schema, optionalCollection},
		{"PatternKeepsTheContract", Members, patternContract},
		{"PatternMembers", Members, patternMembers},
		{"PatternRanges", Members, patternRanges},
		{"StoreDown", "", storeDown},
	} {
		if h.has(test.needs) {
			t.Run(test.name, func(t *testing.T) { test.run(t, h) })
		}
	}
	if h.Batches {
		t.Run("RewriteTogetherIsAllOrNothing", func(t *testing.T) { allOrNothing(t, h) })
	}
	if h.Batches && h.has(Members) {
		t.Run("RewriteTogetherKeepsToOneMember", func(t *testing.T) { oneMember(t, h) })
	}
}

func (h Harness) has(f Feature) bool {
	return !slices.Contains(h.Lacks, f) && (f != Members || h.Group != nil)
}

// Awkward returns strings that break a store which treats text as syntax, splits it into words, or ignores case.
// Several are prefixes, patterns or other spellings of one another.
func Awkward() []string {
	return []string{
		"user-1", "user-1-b", "org-1-user-2", "user-a", "a", "the", "Ana", "ana", "ana-maria", "ana ", " ana",
		"u1", "u2", "u[12]", "u?", "u*", "*", "%", "u_", "007", "7", "7.0", "null", "NULL", "true",
		"O'Brien", `say "hi"`, `back\slash`, `ends\`, `\x41`, `\u00fc`, "`tick`", "$1", "${x}", "{a,b}", `["a","b"]`, `{"a":1}`,
		"'; DROP TABLE x; --", "'}) DETACH DELETE n //", `"}){x}#`, "a/b", "../a", "a:b", "a,b", "a%20b", "a+b", "a?b=c&d#e", "<b>&amp;",
		"two\nlines", "cr\r\nlf", "tab\there", "M\u00fcller", "Mu\u0308ller", "Łukasz Øre", "山田 太郎", "محمد", "zero\u200bwidth", "🙂",
	}
}
