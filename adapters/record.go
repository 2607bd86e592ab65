package adapters

import (
	"bytes"
	"crypto/sha256"
	"iter"
	"slices"
)

// Record is one row, object, node, edge or key.
type Record struct {
	// Key identifies the record in its collection. For one key column it is that column's text. For several it is a
	// JSON array, as JoinKey writes it.
	Key string
	// Fields are all of the record's values except nulls and vectors, in a stable order. Any part of the key that could
	// contain a name is also a field: a column, FieldKey or FieldTenant.
	Fields []Field
	// Ends are the keys of an edge's start and end nodes.
	Ends []string
	// Vectors are all the record's vectors, whether or not the config knows them.
	Vectors []Vector
}

// Names of fields that a store holds outside a record's own properties.
const (
	FieldKey    = "$key"    // a Redis key, a file's path, or the id of a Weaviate or Chroma record
	FieldValue  = "$value"  // the value of a Redis key that is not a hash, or a file's content
	FieldTenant = "$tenant" // a Weaviate tenant
	FieldLabels = "$labels" // a node's labels, as a sorted JSON array
	FieldType   = "$type"   // a relationship's type
	// FieldCollection is the real name of the record's table or class, such as chat_42 in the collection chat_*.
	FieldCollection = "$collection"
)

// MaxValue is the size, in bytes, of the largest value that a store gives whole. A larger one is Unread.
const MaxValue = 64 << 20

// Unread returns a placeholder for a value that cannot be fetched. Its record counts as unreadable, and can be deleted
// but not rewritten. The stamp should change whenever the real value does.
func Unread(name, stamp string) Field {
	value := []byte{0xc1} // no text and no known format starts with this byte
	for _, b := range sha256.Sum256([]byte(stamp)) {
		value = append(value, b, 0) // the zeros keep the digest from looking like a name
	}
	return Field{Name: name, Kind: Binary, Value: value, Required: true, Fixed: true}
}

// Bounded returns the field, or a stand-in if its value is over MaxValue.
func (f Field) Bounded() Field {
	if len(f.Value) <= MaxValue {
		return f
	}
	digest := sha256.Sum256(f.Value)
	unread := Unread(f.Name, string(digest[:]))
	unread.Dynamic = f.Dynamic
	return unread
}

// Field is a named value.
type Field struct {
	Name  string
	Kind  Kind
	Value []byte
	// Dynamic is true if the field's name is user data, as in a Redis hash. The name is then searched too.
	Dynamic bool
	// Required is true if Rewrite cannot clear the field, and Fixed if it cannot change it at all.
	Required, Fixed bool
	// Typed is true for a Text field that accepts only certain values, such as an enum or a UUID. It cannot be set to "".
	Typed bool `json:",omitempty"`
	// Parts, if set, streams a value that is too large for memory as overlapping parts, which are searched instead of
	// Value. Each part is valid until the next. Content that cannot be fetched comes as an undecodable part. Value is
	// then a placeholder, which changes whenever the real value does.
	Parts iter.Seq[[]byte] `json:"-"`
}

// Kind says how to read a field's bytes.
type Kind uint8

// The kinds of field.
const (
	Text   Kind = iota // a string, a UUID, an enum
	JSON               // a document; also any array, list or map
	Binary             // bytes that may be anything
	Scalar             // a number, a boolean or a time, as text
)

// Vector is an embedding.
type Vector struct {
	// Name is the column, property, hash field or named vector. Weaviate's unnamed vector has none.
	Name   string
	Values []float32
	// Auto is true if the store makes this vector again by itself whenever the record is rewritten.
	Auto bool
}

// Field returns the field of that name, or nil.
func (r *Record) Field(name string) *Field {
	for i := range r.Fields {
		if r.Fields[i].Name == name {
			return &r.Fields[i]
		}
	}
	return nil
}

// Size returns the total length of the record's field values.
func (r *Record) Size() (bytes int) {
	for i := range r.Fields {
		bytes += len(r.Fields[i].Value)
	}
	return bytes
}

// Clone returns a record that outlives the scan that gave it.
func (r *Record) Clone() Record {
	c := Record{Key: r.Key, Fields: slices.Clone(r.Fields), Ends: slices.Clone(r.Ends), Vectors: slices.Clone(r.Vectors)}
	for i := range c.Fields {
		c.Fields[i].Value = bytes.Clone(c.Fields[i].Value)
	}
	return c
}
