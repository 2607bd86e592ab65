package adapters

import (
	"crypto/tls"
	"time"
)

// Options is what every adapter's Open takes. An adapter ignores what does not apply to its store.
type Options struct {
	URL            string
	GRPC           string // Weaviate's gRPC address; without it, scans use HTTP
	User, Password string
	Token          string // an API key or bearer token
	Database       string // a named Neo4j database
	Check          string // the URL that asks an HTTP service whether it has a customer
	// Settings holds the values of the keys in Driver.Keys that have no field of their own here.
	Settings map[string]string
	// TLS holds a private certificate authority or a client certificate. If it is nil, the URL decides whether TLS is
	// used.
	TLS *tls.Config
	// Timeout bounds one statement, request or page, never a whole scan. Zero means DefaultTimeout.
	Timeout time.Duration
	// Collections are what the config lists, in its order.
	Collections []Collection
	// Exclude holds names of what has no user content. In a name, * stands for any run of characters.
	Exclude []string
}

// DefaultTimeout is Options.Timeout where none is given.
const DefaultTimeout = time.Minute

// These collections hold every node and every relationship that no other collection covers.
const (
	AllNodes = "(*)"
	AllEdges = "[*]"
)

// Collection is a table, class, label, relationship type or key pattern.
type Collection struct {
	Name string
	// Edges is true for a relationship type, and false for a label.
	Edges bool
	// Key names the key columns of a table, where they are not its primary key.
	Key []string
	// Owner holds the paths of the owner fields, such as meta.user_id, for Scan.Owners.
	Owner []string
	// Vectors names the fields that hold embeddings, for stores that have no vector type.
	Vectors []string
	// Optional is true if the collection may not have been created yet, and is then empty.
	Optional bool
}
