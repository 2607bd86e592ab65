// Package truth knows what the stores must hold, because it wrote it. It reads them with their own
// clients, and imports nothing of Unrecall: a mistake in the matcher or an adapter cannot hide itself here.
package truth

import (
	"slices"
	"strings"
	"time"
)

// Kind is a collection.
type Kind string

// The collections.
const (
	CustomerRow  Kind = "customer row"
	Row          Kind = "row"
	Thread       Kind = "thread" // a row that loses its owner if the customer's row goes first
	Object       Kind = "object"
	CustomerNode Kind = "customer node"
	Node         Kind = "node"
	Edge         Kind = "edge"
	CacheEntry   Kind = "cache entry"
	Note         Kind = "note"     // a Redis key that is content, and so can be rewritten
	Document     Kind = "document" // in MongoDB
	Message      Kind = "message"  // a row in MySQL
)

// Destinations are the six stores, as the config names them.
var Destinations = []string{"app", "vectors", "graph", "cache", "documents", "chats"}

// Destination is the store that holds the collection.
func (k Kind) Destination() string {
	switch k {
	case CustomerRow, Row, Thread:
		return "app"
	case Object:
		return "vectors"
	case CustomerNode, Node, Edge:
		return "graph"
	case Document:
		return "documents"
	case Message:
		return "chats"
	}
	return "cache"
}

// Key names a record.
type Key struct {
	Kind Kind
	ID   string
}

func (k Key) String() string { return string(k.Kind) + " " + k.ID }

// Record is a record as the app wrote it, labelled with what an erasure must do to it.
type Record struct {
	Key
	Owner string
	// Source is the row that it derives from. For an edge, it is the memory's node, and Owner is the customer's.
	Source    string
	Sentences []Sentence
	// GoesWith are the customers whose erasure deletes it.
	GoesWith []string
	// Landed is when the store confirmed the write that gave it GoesWith. It is zero for what was there before any case.
	Landed time.Time
	// Lookalike is true if it is someone else's, and has part of a subject's name or a sentence like one of theirs. A reviewer keeps it.
	Lookalike bool
	// HandedOver is true if it was a subject's, or named one, until the app made it someone else's alone.
	HandedOver bool
}

// Sentence is one sentence of a record.
type Sentence struct {
	Text string
	// About is the customer whose erasure takes it out, leaving Redacted.
	About, Redacted string
	Landed          time.Time
}

// Text is the record's text as written.
func (r *Record) Text() string {
	var texts []string
	for _, s := range r.Sentences {
		texts = append(texts, s.Text)
	}
	return strings.Join(texts, " ")
}

// redactedFor reads a stored text as this record's, and returns the customers whose sentences are
// out of it. It reports false if the text differs in any other way.
func (r *Record) redactedFor(text string) (customers []string, ok bool) {
	take := func(sentence string) (found bool) {
		if text, found = strings.CutPrefix(text, sentence); found {
			text = strings.TrimPrefix(text, " ")
		}
		return found
	}
	for _, s := range r.Sentences {
		switch {
		case take(s.Text):
		case s.About == "" || !take(s.Redacted):
			return nil, false
		case !slices.Contains(customers, s.About):
			customers = append(customers, s.About)
		}
	}
	return customers, text == ""
}

// Stored is a record as a store has it.
type Stored struct {
	Owner, Source, Text string
	Vector              []float32
}

// Snapshot is all that the stores hold.
type Snapshot map[Key]Stored
