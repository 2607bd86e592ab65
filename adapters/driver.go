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

	// Keys are the config keys that only some kinds of store accept. A key with no field in Options is put in
	// Options.Settings.
	Keys []string
	// Schemes are the allowed schemes of the store's URL. If there are none, any scheme is accepted.
	Schemes []string
	// Database, if set, checks a URL and returns a text that is the same for all URLs of one database.
	// Its error is shown with the config's line, and must not quote the URL.
	Database func(url string) (string, error)
	// Layer is a collection's default layer, such as "content". If it is empty, the config must name a layer.
	Layer string

	// Spell, if set, converts a collection's name to the store's own spelling.
	Spell func(name string) string
	// Fold, if set, normalizes a collection's name, so that two spellings of one name compare equal.
	Fold func(name string) string
	// Qualified is true if Catalog returns names such as public.users, which a config may shorten to users.
	Qualified bool
	// UntypedVectors is true if the store has no type for vectors, so the config must say which fields are vectors.
	UntypedVectors bool

	// KeyOf, if set, converts a reference that the app stored, such as a file's absolute path, to the record's key. It
	// returns false if the reference points outside the destination at that URL.
	KeyOf func(url, stored string) (key string, ok bool)
	// Note says what the store itself keeps of an erased record, for the receipt.
	Note string
	// Residue says what an operator can do if a purge finds erased bytes in the store's files.
	Residue string
	// PartialPurge is true if a purge can leave erased bytes on disk. Only a search of the files can then prove that
	// they are gone.
	PartialPurge bool

	// Inputs are the values that `starter init` asks for. The first is the url; if that is not given, init skips the
	// store.
	Inputs []Input
}

// Shape is what a store's collections are.
type Shape int

// The shapes of store.
const (
	// Tables have declared columns and keys. Such a store is Relational and a Querier.
	Tables Shape = iota + 1
	// Classes are created by name, and gain a field when a record first uses it. Weaviate is an example.
	Classes
	// Labels are the node labels and relationship types of a Graph. Such a store also has the collections AllNodes and
	// AllEdges.
	Labels
	// KeyPatterns are not created: a collection is the keys that match its name, and "*" is all of them.
	KeyPatterns
	// Service is an external system that can only be asked about one customer at a time.
	Service
	// Documents have no fixed fields, like Classes, but hold the app's primary data, like Tables. Such a store is a
	// Querier.
	Documents
)

// Declared is true if collections are created by name. Catalog then lists each of them, and a listed one can be
// missing.
func (s Shape) Declared() bool { return s == Tables || s == Classes || s == Documents }

// Primary is true if an app keeps its main records, such as its users, in this shape of store, and links them by key.
func (s Shape) Primary() bool { return s == Tables || s == Documents }

// Input is a config key whose value `starter init` takes from a flag, or else from a variable.
type Input struct {
	Key string
	// Flag is the flag's name, and is empty for a secret. Usage is its help text, with the value's name in backquotes.
	Flag, Usage string
	// Variable is an environment variable, which the drafted config refers to. If it is empty, the config gets the
	// value itself.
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

// ServedAt is a parameter of a destination's URL. It gives a prefix, such as /uploads/, that the app puts before a
// record's key when it stores a reference to the record.
const ServedAt = "served_at"
