// Package profile samples each collection, and works out which tables hold people and what each
// field points to. It relies on foreign keys and values, and uses names (package rules) to break
// ties. It only reads the stores. Packages survey and doctor use its results.
package profile

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
)

// The bounds of a sample.
const (
	SampleSize  = 1000
	sampleBytes = 32 << 20
	keptRecords = 100
	mostColumns = 500
	deepest     = 3
	// longestValue is the longest value that is kept, in bytes. Keys and paths are shorter.
	longestValue = 512
)

// Table is a collection of any kind, under the name that a config gives it.
type Table struct {
	adapters.Listing
	Destination string
	Driver      adapters.Driver
	// URL is the destination's URL. It is needed to turn a stored path into a file's key.
	URL string
	// Members are the names of the tables that match Name, if Name has a *.
	Members []string
	// Keys are the table's foreign keys with their ON DELETE actions, if the store reports them.
	Keys []adapters.ForeignKey

	// Sample has the first records in full. Columns has the short values of all records that were
	// read, and Rows is the number of those records.
	Sample  []adapters.Record
	Columns []*Column
	Rows    int
	// Complete is true if every record of the table was read.
	Complete bool
	// Rank is set for a table of people.
	Rank Rank
	// PerTenant is true for a table of people whose ids are unique only within a tenant. An id
	// alone then identifies nobody, so the table has no Rank.
	PerTenant bool
	// Referenced is true if a foreign key points to this table.
	Referenced bool

	groups    bool            // its rows are groups that people belong to
	japanese  bool            // some table of the app has Japanese kana
	usualKeys map[string]bool // the names of the app's single-field keys, such as "id"
	id        *Column
	noun      []string
	store     adapters.Store
	byPath    map[string]*Column
	// found holds the keys outside the sample that lookUp found in the store.
	found map[string]bool
}

var errEnough = errors.New("the sample is large enough")

// Read samples the table. A table that is not read is later judged by its names alone.
func (t *Table) Read(ctx context.Context, store adapters.Store) error {
	t.declare()
	if slices.Contains(t.Key, adapters.FieldTenant) {
		return nil // reading would activate Weaviate's inactive tenants
	}
	size := 0
	err := store.Scan(ctx, t.Name, adapters.Scan{Visit: func(r *adapters.Record) error {
		for _, f := range r.Fields {
			size += len(f.Value)
		}
		if t.add(r); t.Rows == SampleSize || size > sampleBytes {
			return errEnough
		}
		return nil
	}})
	if t.Complete = err == nil; t.Complete || errors.Is(err, errEnough) {
		t.store, err = store, nil
	}
	return err
}

func (t *Table) declare() {
	for _, name := range t.Fields {
		t.column(name, name)
	}
}

func (t *Table) column(path, name string) *Column {
	if t.byPath == nil {
		t.byPath = map[string]*Column{}
	}
	if t.byPath[path] == nil {
		t.byPath[path] = newColumn(t, path, name)
		t.Columns = append(t.Columns, t.byPath[path])
	}
	return t.byPath[path]
}

func (t *Table) add(r *adapters.Record) {
	if len(t.Sample) < keptRecords {
		t.Sample = append(t.Sample, r.Clone())
	}
	for _, f := range r.Fields {
		if t.byPath[f.Name] == nil && (len(t.Columns) >= mostColumns || f.Dynamic && !plainName.MatchString(f.Name)) ||
			f.Name == adapters.FieldValue && t.Files() {
			continue
		}
		c := t.column(f.Name, f.Name)
		c.Required, c.Fixed, c.Scalar = f.Required, f.Fixed, f.Kind == adapters.Scalar
		text := string(f.Value)
		if f.Kind == adapters.JSON || (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && gjson.Valid(text) {
			t.addJSON(c, gjson.Parse(text), 0)
		} else if f.Kind != adapters.Binary || f.Name == adapters.FieldValue || !t.Relational() {
			c.add(t.Rows, text)
		}
	}
	t.Rows++
}

// plainName matches a field name that a programmer chose. Any other JSON key is data, such as an
// id.
var plainName = regexp.MustCompile(`^[\pL_]+\d?$`)

func (t *Table) addJSON(c *Column, value gjson.Result, depth int) {
	switch {
	case value.IsObject():
		c.Object = true
		value.ForEach(func(name, member gjson.Result) bool {
			path := strings.TrimPrefix(c.Path+"."+name.Str, adapters.FieldValue+".")
			if depth < deepest && plainName.MatchString(name.Str) && (t.byPath[path] != nil || len(t.Columns) < mostColumns) {
				inner := t.column(path, name.Str)
				inner.Parent, inner.List = c, inner.List || c.List
				t.addJSON(inner, member, depth+1)
			} else if distinctive(name.Str) {
				c.addText(t.Rows, name.Str)
			}
			return true
		})
	case value.IsArray():
		c.List = true
		for _, element := range value.Array() {
			if element.Type == gjson.JSON {
				c.Object, c.Prose = true, c.Prose || sentenceInJSON.MatchString(element.Raw)
			}
			// In a document store, also look inside lists of objects, such as a team's members. SQL
			// would keep these in a table of their own.
			if element.Type != gjson.JSON {
				t.addJSON(c, element, deepest)
			} else if t.Driver.Shape == adapters.Documents && depth < deepest {
				t.addJSON(c, element, depth+1)
			}
		}
	case value.Type == gjson.String && strings.HasPrefix(value.Str, "{") && gjson.Valid(value.Str):
		c.Encoded = true
		c.addText(t.Rows, value.Str)
		t.addJSON(c, gjson.Parse(value.Str), depth)
	case value.Type == gjson.String || value.Type == gjson.Number:
		c.add(t.Rows, strings.Clone(value.String()))
	}
}

// Column returns the field or JSON member at a path, or nil.
func (t *Table) Column(path string) *Column { return t.byPath[path] }

// ID returns the column by which other tables refer to a record, or nil if there is none. For a key
// such as (workspace, id), it returns id.
func (t *Table) ID() *Column {
	if t.id == nil {
		t.id = t.findID()
	}
	return t.id
}

func (t *Table) findID() *Column {
	key := slices.DeleteFunc(slices.Clone(t.Key), func(name string) bool { return name == adapters.FieldCollection })
	if len(key) == 1 {
		return t.Column(key[0])
	}
	if id := t.Column("id"); id != nil && (slices.Contains(key, "id") || id.Unique() && id.Distinctive()) {
		return id
	}
	if len(key) == 0 || !t.Relational() {
		return nil
	}
	// Use the key's last field only if it looks like an id. A join table has no id of its own.
	last := key[len(key)-1]
	if c := t.Column(last); c != nil && (t.Email() != nil || c.Tokens() && !c.NamesPerson() && len(t.Fields) > len(key) || t.Referenced || t.usualKeys[last]) &&
		!slices.ContainsFunc(t.References, func(ref adapters.Reference) bool { return ref.Fields[len(ref.Fields)-1] == last }) {
		return c
	}
	return nil
}

// Relational reports whether this is a SQL table, or a collection of documents used like one.
func (t *Table) Relational() bool { return t.Driver.Shape.Primary() }

// Files reports whether the records are files, which rows in other tables refer to by path.
func (t *Table) Files() bool { return t.Driver.KeyOf != nil }

// Ref returns "destination/name", the form in which `source.of` names a collection.
func (t *Table) Ref() string { return t.Destination + "/" + t.Name }

// Prose reports whether some field has running text.
func (t *Table) Prose() bool {
	return slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.Prose })
}

// Links returns the links of all the table's columns.
func (t *Table) Links() (links []*Link) {
	for _, c := range t.Columns {
		links = append(links, c.Links...)
	}
	return links
}
