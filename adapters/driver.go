package adapters

// Driver describes a kind of store: all that the config, init, doctor and the drill need to know of it.
// Each adapter has one, and package all lists them.
type Driver struct {
	// Kind is the store's name in a config.
	Kind string
	// Open checks the options and makes no connection.
	Open func(Options) (Store, error)
	// Shape says what its collections are.
	Shape Shape

	// Keys are the destination's config keys beyond those that every store has. One that Options has no
	// field for arrives in Options.Settings.
	Keys []string
	// Schemes are those that its URL may have. Without them, any text passes.
	Schemes []string
	// Database, if set, checks a URL and returns a text that is the same for all URLs of one database.
	// Its error is shown with the config's line, and must not quote the URL.
	Database func(url string) (string, error)
	// Layer is the default layer of a collection. Without it, the config must choose.
	Layer string

	// Spell, if set, writes a collection's name as the store does.
	Spell func(name string) string
	// Fold, if set, makes the names that mean one collection equal.
	Fold func(name string) string
	// Qualified is true if Catalog puts a schema and a dot before a name that a config may give bare.
	Qualified bool
	// UntypedVectors is true if a vector cannot be told from other bytes unless the config names it.
	UntypedVectors bool

	// KeyOf, if set, turns what an app stores to refer to a record, such as a file's absolute path, into the
	// record's key in the destination at that URL. It reports false if the value leads to nothing there.
	KeyOf func(url, stored string) (key string, ok bool)
	// Note says what the store itself keeps of an erased record, for the receipt.
	Note string
	// Residue says what an operator can do if a purge finds erased bytes in the store's files.
	Residue string
	// PartialPurge is true if its purge steps can leave erased bytes behind, so that only a search of the files shows them gone.
	PartialPurge bool

	// Inputs are what `starter init` asks for. The first is the url, without which the store is left out.
	Inputs []Input
}

// Shape is what a store's collections are.
type Shape int

// The shapes of store.
const (
	// Tables have declared columns and keys. Such a store is Relational and a Querier.
	Tables Shape = iota + 1
	// Classes are created by name, and gain a field when the first record has it.
	Classes
	// Labels are those of a Graph's nodes, and its relationship types. It has AllNodes and AllEdges.
	Labels
	// KeyPatterns are not created: a collection is the keys that match its name, and "*" is all of them.
	KeyPatterns
	// Service is somebody else's store, which is asked about one customer at a time.
	Service
	// Documents are created by name and gain their fields as Classes do. They hold the app's own records, as Tables do.
	// Such a store is a Querier.
	Documents
)

// Declared is true if collections exist by name, so that Catalog has each and one can be missing.
func (s Shape) Declared() bool { return s == Tables || s == Classes || s == Documents }

// Primary is true if an app keeps its own records there, such as its users, and they refer to one another by key.
func (s Shape) Primary() bool { return s == Tables || s == Documents }

// Input is a config key whose value `starter init` takes from a flag, or else from a variable.
type Input struct {
	Key string
	// Flag is empty for a secret. Usage has the value's name in backquotes.
	Flag, Usage string
	// Variable is also what the drafted config refers to. Without one, the value is written out.
	Variable string
	// Clean, if set, turns what was given into the config's value.
	Clean func(string) (string, error)
}

// Opener adapts an adapter's own Open to Driver.Open.
func Opener[S Store](open func(Options) (S, error)) func(Options) (Store, error) {
	return func(o Options) (Store, error) {
		store, err := open(o)
		if err != nil {
			return nil, err
		}
		return store, nil
	}
}

// ServedAt is the parameter of a URL that gives a driver's KeyOf another prefix by which the app names its records.
const ServedAt = "served_at"
