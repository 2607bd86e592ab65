// Package config reads and validates unrecall.yaml, and expands its presets. It may depend on the
// adapters' drivers and on the language files, and must not connect to anything.
package config

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"unrecall/adapters"
	"unrecall/adapters/all"
	"unrecall/internal/text/lang"
)

// Config is a checked configuration, with presets expanded and defaults filled in.
type Config struct {
	Casefile  Casefile
	TaskQueue string
	Limits    Limits
	HTTP      HTTP
	Embedder  *Embedder
	Reader    *Reader
	// Languages are the built-in languages plus those that the config adds. It is nil if none are
	// added.
	Languages *lang.Set
	Directory *Directory
	// Destinations are in the file's order.
	Destinations []*Destination
	Policies     []Policy
	Retained     []Retained
	Webhook      *Webhook
	Drill        *Drill
	Evidence     Evidence
	Controller   Controller
}

// Controller is the company that is legally responsible for the data, as named on receipts and
// letters. It is optional.
type Controller struct {
	Name, Contact string
}

// Casefile locates Unrecall's own database.
type Casefile struct {
	URL string
	// DataDir is where the worker can read the database's files, so that a purge can check them.
	DataDir string
}

// Limits are the thresholds of a case.
type Limits struct {
	ApproveAbove   int           // default 10,000
	AttentionAfter time.Duration // default 1m
	KeepDigests    time.Duration // how long a closed case can be rechecked or looked up; default 1095d
}

// HTTP configures the worker's server. It is off without Listen.
type HTTP struct {
	Listen string
	// PublicURL is where people reach the server, for links. It defaults to http://<Listen>.
	PublicURL string
	Tokens    []Token
	Proxy     *Proxy
}

// Token is a named secret with roles: requester, reviewer or both.
type Token struct {
	Name, Token string
	Roles       []string
}

// Proxy is a single sign-on proxy, which passes the user's name in an HTTP header.
type Proxy struct {
	Header string
	From   []string // CIDR prefixes; the header is trusted only from these addresses
	Roles  []string
}

// Embedder is an OpenAI-compatible embeddings endpoint.
type Embedder struct {
	URL, Model, Token string
	Dimensions        int
}

// Reader is an optional language model, at an OpenAI-compatible chat endpoint, that picks the
// clauses to redact.
type Reader struct {
	URL, Model, Token string
	Timeout           time.Duration // for one call; default 2m
}

// Directory is the query that lists known customers and their contacts.
type Directory struct {
	Destination, Query string
}

// Retained is a copy that Unrecall does not reach, such as a backup.
type Retained struct {
	Name, Kind, Note string
	ExpiresAfter     time.Duration
}

// Webhook is called when a case needs a person, is nearly due, or closes.
type Webhook struct {
	URL, Secret string
}

// Evidence says which keys may have signed evidence.
type Evidence struct {
	PublicKeys []string
}

// Drill lists the calls to the app's API that `starter drill` makes. Chat, Delete (a whole user)
// and Forget (one message) are optional.
type Drill struct {
	Ingest, Retrieve, Chat, Delete, Forget *Call
	Wait                                   time.Duration // how long the app may take to store or delete; default 1m
}

// Call is an HTTP request with {placeholders} in its URL and body.
type Call struct {
	Method, URL string
	Headers     map[string]string
	Body        string
}

// Destination is one store or service that holds user content.
type Destination struct {
	// DataDir is where the worker can read the store's files, so that a purge can check them.
	DataDir string
	Name    string
	Kind    string // one of all.Kinds

	URL, GRPC, User, Password, Token, Database string
	TLS                                        *TLS
	// Settings holds the keys that are specific to this kind of store, and have no field in this
	// struct.
	Settings map[string]string

	Timeout     time.Duration
	Concurrency int     // simultaneous calls from one worker; default 4
	Rate        float64 // records a second from one worker; 0 is no limit

	// Ghost is an optional placeholder id. It replaces an erased customer's id in records that
	// stay.
	Ghost string

	Collections []*Collection
	Exclude     []string
	ContactsVia []string
	// GhostLine and Lines are line numbers in the config file: of `ghost`, and of each collection
	// by name.
	GhostLine int
	Lines     map[string]int

	// Presets are the names of the presets that the destination uses.
	Presets []string

	// Check is the URL of an http destination's check call.
	Check string
	// Unverified is true of an http destination that has no check call.
	Unverified bool
	// By is how an http destination identifies customers: "id" (the default) or "email".
	By string
}

// Driver returns the adapter's description of this kind of store, such as Postgres or Redis.
func (d *Destination) Driver() adapters.Driver { return all.Driver(d.Kind) }

// Service reports whether the destination is an outside service or a manual step. Its records
// cannot be scanned; it can only be asked about one customer at a time.
func (d *Destination) Service() bool { return d.Driver().Shape == adapters.Service }

// HTTPCollection is the name of an http destination's one collection.
const HTTPCollection = "customers"

// TLS has the file paths of a private certificate authority, and of a client certificate and its
// key.
type TLS struct {
	CA, Cert, Key string
}

// Layer is a collection's place in the order of deletion.
type Layer string

// The layers, in the order of deletion.
const (
	Cache     Layer = "cache"
	Edge      Layer = "edge"
	Node      Layer = "node"
	Embedding Layer = "embedding"
	File      Layer = "file"
	Content   Layer = "content"
)

// Collection is a table, class, label, relationship type or key pattern, and how to read its records.
type Collection struct {
	Destination string
	Name        string
	Layer       Layer
	Key         []string
	Optional    bool

	Owner []Selector
	// Refers holds the fields with the id of someone who does not own the record. Each says in what role.
	Refers       []Selector
	Conversation []Selector
	// Order is the path of the time or number that sorts a conversation's records. It is optional.
	Order string
	// Expire is how long records are kept, counted from the time in Order. Zero means forever.
	Expire time.Duration
	// WholeConversation is true if single records cannot be edited or deleted. All records of one
	// conversation, across all such collections of the destination, are deleted or kept together.
	WholeConversation bool
	// Files are the fields that hold the paths of a record's files, one for each place that stores
	// files.
	Files []Selector
	// Sources link a record to the records that it derives from, as a chunk derives from its
	// document.
	Sources []*Source
	// Joins link a row of a join table to the record that it attaches. NotesOn link a note to the
	// record whose owner the note is about. Each is nil if the config omits it, and empty if the
	// config says [].
	Joins, NotesOn []*Source
	// Shared is true if nobody owns these records, so they can be found only by their text.
	Shared bool
	// Identity is set for a table of people.
	Identity Identity

	Retain  *Retain
	Vectors []Vector
	Twins   []Twin
	// Ignore holds paths that are not searched.
	Ignore []string
	// Flush deletes every entry of a cache.
	Flush bool
	// FlushUnowned deletes the cache entries that have no owner, conversation or source, because
	// they could be anyone's.
	FlushUnowned bool
	// OwnerOnly is `search: owner`: only the erased customer's own records are read, with no full
	// scan.
	OwnerOnly bool
}

// Ref names the collection as `source.of` does: destination/name.
func (c *Collection) Ref() string { return c.Destination + "/" + c.Name }

// Selector picks values from a record. Path is a field, or a dotted path into its JSON; a list
// yields each of its elements. Pattern is optional and has one group, which picks a part of the
// value: `^user:(\d+)` picks 7 from "user:7".
type Selector struct {
	Path    string
	Pattern *regexp.Regexp
	// Where limits the selector to records that have one of the listed values at each listed path.
	Where map[string][]string

	// The remaining fields are only for `owner` and `refers`. They do not affect a record's
	// version.

	// As is the person's role in the record. It is empty if the config does not give one.
	As Role
	// Of is the table of people that the id belongs to, as destination/name, or empty.
	Of string
	// Details are the fields that describe that person.
	Details []string
}

// Role says how a record concerns a person who does not own it.
type Role string

// The roles.
const (
	Reference Role = "reference" // the record only points to the person, such as an assignee
	Party     Role = "party"     // the person needs the record, such as a gift card they redeemed
	About     Role = "about"     // the record is about the person, such as a complaint
)

// Identity lists the fields of a table of people that identify a person. The fields in Name are
// joined with spaces.
type Identity struct {
	Name, Email, Phone []string
}

// Paths returns the name, e-mail and phone fields together.
func (i Identity) Paths() []string { return slices.Concat(i.Name, i.Email, i.Phone) }

// Retain says that the law requires a collection's records to be kept. An erased customer's records
// are emptied, except for their key and Fields. Ground is the legal reason.
type Retain struct {
	Fields []string
	Ground string
}

// Source links a record to those it derives from.
type Source struct {
	// Field holds the source's key, or a list of keys. Several fields make one composite key.
	Field []Selector
	// Of is the source's collection.
	Of *Collection
	// Key holds the paths in the source that Field refers to. Empty means the source's own key.
	Key []string
	// KeyOf, if set, converts a value in the source record, such as an absolute file path, into the
	// key of the derived record.
	KeyOf func(stored string) (key string, ok bool)
	// Tag is a prefix that keeps the values of a collection's different links apart, so that ticket
	// 7 is not confused with order 7. Links that read the same fields have the same tag. The first
	// link's tag is empty, which stored digests depend on.
	Tag string
}

// SourceFields returns the fields of all the collection's sources.
func (c *Collection) SourceFields() []Selector {
	if len(c.Sources) == 1 {
		return slices.Clip(c.Sources[0].Field)
	}
	var fields []Selector
	for _, source := range c.Sources {
		fields = append(fields, source.Field...)
	}
	return fields
}

// DerivesFrom reports whether the collection has a source that links directly to other.
func (c *Collection) DerivesFrom(other *Collection) bool {
	return slices.ContainsFunc(c.Sources, func(source *Source) bool { return source.Of == other })
}

// Vector says that a record's vector is the embedding of the field Of. If the record lacks that
// field, it is read from the record's source.
type Vector struct {
	// Name is the column, property, hash field or named vector. Empty means the record's only vector.
	Name string
	Of   string
	// Template is optional. It is the whole text that is embedded, with fields in braces, such as
	// "{title}: {body}". It must contain {Of}.
	Template string
	// OneLine is true if the app replaces line breaks with spaces before embedding.
	OneLine bool
}

// Placeholder matches a field in a vector's template. Its group is the path.
var Placeholder = regexp.MustCompile(`\{([^{}"\n]+)\}`)

// Twin is a field that is computed from the field Of, such as its hash. It is computed again when
// Of is rewritten.
type Twin struct {
	Field, Of string
	// As says how the field is computed: copy (also for a tsvector column), words (in lower case),
	// md5 or sha256.
	As string
}

// Destination returns the destination of that name, or nil.
func (c *Config) Destination(name string) *Destination {
	for _, d := range c.Destinations {
		if d.Name == name {
			return d
		}
	}
	return nil
}

// Collections returns every destination's collections.
func (c *Config) Collections() []*Collection {
	var list []*Collection
	for _, d := range c.Destinations {
		list = append(list, d.Collections...)
	}
	return list
}

// Collection returns a destination's collection of that name, or nil.
func (c *Config) Collection(destination, name string) *Collection {
	if d := c.Destination(destination); d != nil {
		for _, col := range d.Collections {
			if col.Name == name {
				return col
			}
		}
	}
	return nil
}

// Lookup returns the collection for a "destination/name" that a user typed, or nil. It ignores
// letter case if the store does.
func (c *Config) Lookup(ref string) *Collection {
	destination, name, _ := strings.Cut(ref, "/")
	if d := c.Destination(destination); d != nil {
		if i := slices.IndexFunc(d.Collections, func(c *Collection) bool { return sameName(d.Driver(), c.Name, name) }); i >= 0 {
			return d.Collections[i]
		}
	}
	return nil
}
