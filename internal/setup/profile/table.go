// Package profile reads a sample of each collection, and works out which tables hold people and what each field points to.
// It goes by foreign keys and values, and names break ties. init drafts a config from that, and doctor checks one.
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
	// longestValue is more than a key or a path takes.
	longestValue = 512
)

// Table is a collection of any kind, under the name that a config gives it.
type Table struct {
	adapters.Listing
	Destination string
	Driver      adapters.Driver
	// URL is the destination's, by which a stored path becomes a file's key.
	URL string
	// Members are the names that a pattern is known to cover.
	Members []string
	// Keys are its foreign keys with their actions, where the store has said.
	Keys []adapters.ForeignKey

	// Sample holds the first records whole, and Columns the short values of all the Rows that were read.
	Sample  []adapters.Record
	Columns []*Column
	Rows    int
	// Complete is true if there are no more.
	Complete bool
	// Rank is set for a table of people.
	Rank Rank
	// PerTenant is true, in place of a Rank, of people whose ids start again in each tenant, and so name nobody by themselves.
	PerTenant bool
	// Referenced is true if a foreign key leads to it.
	Referenced bool

	groups    bool            // people belong to its rows
	japanese  bool            // some table of the app has kana
	usualKeys map[string]bool // the names that the app gives to keys of one field
	id        *Column
	noun      []string
	store     adapters.Store
	byPath    map[string]*Column
	// found holds the keys that were looked up, beyond the sample.
	found map[string]bool
}

var errEnough = errors.New("the sample is large enough")

// Read samples the table. One that is not read, or cannot be, is judged by its names alone.
func (t *Table) Read(ctx context.Context, store adapters.Store) error {
	t.declare()
	if slices.Contains(t.Key, adapters.FieldTenant) {
		return nil // reading would wake the inactive tenants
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

// plainName is a name that an app's author wrote. Any other is data, such as an id.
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
			// A document keeps in a list of objects what SQL keeps in a table of its own, such as the members of a team.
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

// ID returns the column by which others know a record, or nil if there is no such one.
// Of a key such as (workspace, id), that is the part which does not say the tenant.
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
	// A row that only joins two others has no id of its own.
	last := key[len(key)-1]
	if c := t.Column(last); c != nil && (t.Email() != nil || c.Tokens() && !c.NamesPerson() && len(t.Fields) > len(key) || t.Referenced || t.usualKeys[last]) &&
		!slices.ContainsFunc(t.References, func(ref adapters.Reference) bool { return ref.Fields[len(ref.Fields)-1] == last }) {
		return c
	}
	return nil
}

// Relational reports whether it is a table of a SQL database, or a collection of documents that serves as one.
func (t *Table) Relational() bool { return t.Driver.Shape.Primary() }

// Files reports whether its records are files, which rows name by their paths.
func (t *Table) Files() bool { return t.Driver.KeyOf != nil }

// Ref names it as `source.of` does.
func (t *Table) Ref() string { return t.Destination + "/" + t.Name }

// Prose reports whether some field has running text.
func (t *Table) Prose() bool {
	return slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.Prose })
}

// Links returns what its columns point to.
func (t *Table) Links() (links []*Link) {
	for _, c := range t.Columns {
		links = append(links, c.Links...)
	}
	return links
}
