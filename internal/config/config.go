// Package config reads and checks unrecall.yaml.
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
	// Languages are the built-in ones with the config's own, or nil if it adds none.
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

// Controller is who answers for the data, as receipts and letters name them. It is optional.
type Controller struct {
	Name, Contact string
}

// Casefile locates Unrecall's own database.
type Casefile struct {
	URL string
	// DataDir is as a destination's.
	DataDir string
}

// Limits are the thresholds of a case.
type Limits struct {
	ApproveAbove   int           // default 10,000
	AttentionAfter time.Duration // default 1m
	KeepDigests    time.Duration // how long a closed case can be rechecked and found; default 1095d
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

// Proxy is a sign-on proxy whose header names the person.
type Proxy struct {
	Header string
	From   []string // the proxy's addresses, as CIDR prefixes; the header counts from these alone
	Roles  []string
}

// Embedder is an OpenAI-compatible embeddings endpoint.
type Embedder struct {
	URL, Model, Token string
	Dimensions        int
}

// Reader is an OpenAI-compatible chat endpoint.
type Reader struct {
	URL, Model, Token string
	Timeout           time.Duration // of one call; default 2m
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

// Webhook is told when a case needs a person, is nearly due, or closes.
type Webhook struct {
	URL, Secret string
}

// Evidence says which keys may have signed evidence.
type Evidence struct {
	PublicKeys []string
}

// Drill gives the app's own calls. Delete, of a user, and Forget, of one message, are optional.
type Drill struct {
	Ingest, Retrieve, Chat, Delete, Forget *Call
	Wait                                   time.Duration // for the canary to arrive; default 1m
}

// Call is an HTTP request with {placeholders} in its URL and body.
type Call struct {
	Method, URL string
	Headers     map[string]string
	Body        string
}

// Destination is one store or service that holds user content.
type Destination struct {
	// DataDir is where the worker can read the store's files, for the check of a purge.
	DataDir string
	Name    string
	Kind    string // one of all.Kinds

	URL, GRPC, User, Password, Token, Database string
	TLS                                        *TLS
	// Settings holds the keys that only its kind has, and that have no field here.
	Settings map[string]string

	Timeout     time.Duration
	Concurrency int     // calls at once from one worker; default 4
	Rate        float64 // records a second from one worker; 0 is no limit

	// Ghost is the id that takes the subject's place in an owner field or a reference. It is optional.
	Ghost string

	Collections []*Collection
	Exclude     []string
	ContactsVia []string
	// GhostLine is where the file has the ghost, and Lines where it has each collection, by name.
	GhostLine int
	Lines     map[string]int

	// Presets names those that gave Collections and Exclude their first entries.
	Presets []string

	// Check is the URL of an http destination's check call.
	Check string
	// Unverified is true of an http destination that has no check call.
	Unverified bool
	// By is what an http destination knows customers by: "id" (default) or "email".
	By string
}

// Driver describes the destination's kind.
func (d *Destination) Driver() adapters.Driver { return all.Driver(d.Kind) }

// Service reports whether the destination is somebody else's store, which is asked about one customer at a time.
func (d *Destination) Service() bool { return d.Driver().Shape == adapters.Service }

// HTTPCollection is the name of an http destination's one collection.
const HTTPCollection = "customers"

// TLS names the files of a private authority and a client certificate.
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
	// Order is the path of the time or number by which a conversation's records follow one another. It is optional.
	Order string
	// Expire is how long its records are kept, by the time in Order. Zero is for good.
	Expire time.Duration
	// WholeConversation is true if records cannot be edited or deleted singly. All that share a
	// conversation, in every such collection of the destination, go or stay together.
	WholeConversation bool
	// Files hold the paths of files that belong to a record, one for each place in which the app keeps them.
	Files []Selector
	// Sources are its links to the records that its own derive from.
	Sources []*Source
	// Joins lead from a join row to the record that it attaches to something. NotesOn lead from a remark
	// to the record whose owner it tells of. Each is nil where the config does not say, and empty where it says none.
	Joins, NotesOn []*Source
	// Shared is true if nobody owns these records, so that they are found by what they say.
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
	// FlushUnowned deletes the entries of a cache that have no owner, conversation or source, and so may be anyone's.
	FlushUnowned bool
	// OwnerOnly is `search: owner`: the store is asked for the subject's own records alone.
	OwnerOnly bool
}

// Ref names the collection as `source.of` does: destination/name.
func (c *Collection) Ref() string { return c.Destination + "/" + c.Name }

// Selector picks values from a record. Path is a field, or a dotted path into its JSON; a list there
// gives each element. Pattern, if set, has one group, and picks that part of each of its matches.
type Selector struct {
	Path    string
	Pattern *regexp.Regexp
	// Where limits it to records that have, at each of these paths, one of these values.
	Where map[string][]string

	// The rest is for `owner` and `refers`, and is no part of a record's version.

	// As is empty where the config does not say.
	As Role
	// Of is the table of people that the id belongs to, as destination/name, or empty.
	Of string
	// Details are the fields that describe that person.
	Details []string
}

// Role is the part that someone who does not own a record has in it.
type Role string

// The roles.
const (
	Reference Role = "reference" // the record only points to them, as to an assignee
	Party     Role = "party"     // they have a stake in it, as in a gift card that they redeemed
	About     Role = "about"     // it tells of them, as a complaint does
)

// Identity names the fields of a person's own row. The parts of Name are joined with spaces.
type Identity struct {
	Name, Email, Phone []string
}

// Paths returns all its fields.
func (i Identity) Paths() []string { return slices.Concat(i.Name, i.Email, i.Phone) }

// Retain says that a collection's records must be kept by law. The subject's are emptied but for
// their key and Fields.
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
	// KeyOf, if set, turns what the source holds, such as an absolute path, into the derived record's key.
	KeyOf func(stored string) (key string, ok bool)
	// Tag goes before the link's values wherever those of several links meet, so that ticket 7 is not order 7.
	// Links that read the same values have the same one. The first link's is empty, as in stored digests.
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

// DerivesFrom reports whether one of the collection's sources is in the other.
func (c *Collection) DerivesFrom(other *Collection) bool {
	return slices.ContainsFunc(c.Sources, func(source *Source) bool { return source.Of == other })
}

// Vector says that a record's vector embeds the field Of: its own, or else its source's.
type Vector struct {
	// Name is the column, property, hash field or named vector. Empty means the record's only vector.
	Name string
	Of   string
	// Template, if set, is the text that is embedded, with fields in braces. Of is among them.
	Template string
	// OneLine is true if line breaks become spaces first.
	OneLine bool
}

// Placeholder matches a field in a vector's template. Its group is the path.
var Placeholder = regexp.MustCompile(`\{([^{}"\n]+)\}`)

// Twin is a field that is computed from another, and renewed when that one is rewritten.
type Twin struct {
	Field, Of string
	// As is copy (also right for a tsvector column), words (lower-case words), md5 or sha256.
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

// Lookup returns the collection that a person has named as destination/name, in any spelling that its store takes, or nil.
func (c *Config) Lookup(ref string) *Collection {
	destination, name, _ := strings.Cut(ref, "/")
	if d := c.Destination(destination); d != nil {
		if i := slices.IndexFunc(d.Collections, func(c *Collection) bool { return sameName(d.Driver(), c.Name, name) }); i >= 0 {
			return d.Collections[i]
		}
	}
	return nil
}
