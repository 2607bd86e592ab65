// Package memory is a store in memory, for quick tests of what is built on adapters.Store.
// No config can name it.
//
// A test acts as the app through a DB, and gives Unrecall the Store that DB.Open returns:
//
//	db := memory.New(memory.Table{Name: "users", Columns: []memory.Column{{Name: "id"}, {Name: "email"}}})
//	key, err := db.Put("users", memory.Row{"id": "7", "email": "ilsa@example.com"})
//	store := db.Open(adapters.Options{Collections: []adapters.Collection{{Name: "users"}}})
package memory

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"unrecall/adapters"
)

// Table defines a collection.
type Table struct {
	Name string
	// Columns are in the order of a record's fields.
	Columns []Column
	// Key names the key columns, which are Required and Fixed. The default is the first column.
	Key []string
	// ForeignKeys need Fields and To. ToFields defaults to the key of To, and OnDelete to Restrict.
	ForeignKeys []adapters.ForeignKey
}

// Column defines a field. A JSON column takes only valid JSON, and a Scalar or Typed one no empty text.
type Column struct {
	Name                   string
	Kind                   adapters.Kind
	Required, Fixed, Typed bool
}

// Row holds a record's values by column. A column that it lacks is null.
type Row map[string]string

// DB is the data, as the app sees it. It is safe for concurrent use. A method that is given a table
// that does not exist panics. A Visit may call a DB's methods, but a Guard runs under its lock and may not.
type DB struct {
	mu     sync.Mutex
	tables map[string]*table
	down   bool
}

type table struct {
	Table
	rows    map[string]Row // a Row is replaced, never changed
	vectors map[string][]adapters.Vector
}

// New returns a database with these empty tables.
func New(tables ...Table) *DB {
	db := &DB{tables: map[string]*table{}}
	db.Create(tables...)
	return db
}

// Create adds empty tables. Their foreign keys may refer to one another, and to existing tables.
func (db *DB) Create(tables ...Table) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, t := range tables {
		if t.Key == nil {
			t.Key = []string{t.Columns[0].Name}
		}
		t.Columns, t.ForeignKeys = slices.Clone(t.Columns), slices.Clone(t.ForeignKeys)
		for i, c := range t.Columns {
			if slices.Contains(t.Key, c.Name) {
				t.Columns[i].Required, t.Columns[i].Fixed = true, true
			}
		}
		db.tables[t.Name] = &table{Table: t, rows: map[string]Row{}, vectors: map[string][]adapters.Vector{}}
	}
	for _, t := range tables {
		for i := range t.ForeignKeys {
			fk := &db.tables[t.Name].ForeignKeys[i]
			fk.From = t.Name
			if fk.ToFields == nil {
				fk.ToFields = db.tables[fk.To].Key
			}
			if fk.OnDelete == "" {
				fk.OnDelete = adapters.Restrict
			}
		}
	}
}

// Drop removes a table, to which no other may refer.
func (db *DB) Drop(name string) {
	db.mu.Lock()
	defer db.mu.Unlock()
	delete(db.tables, name)
}

// SetDown makes every call of a Store fail as Unreachable, or work again.
func (db *DB) SetDown(down bool) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.down = down
}

// Put inserts a row or replaces the one with its key, vectors included, and returns the key. It fails,
// and changes nothing, if the row does not fit its columns or breaks a foreign key. To make a cycle,
// use PutTogether.
func (db *DB) Put(name string, row Row, vectors ...adapters.Vector) (string, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	t := db.tables[name]
	if reason := db.write(t, maps.Clone(row), slices.Clone(vectors)); reason != "" {
		return "", errors.New(reason)
	}
	return t.key(row), nil
}

// PutTogether stores rows by table without checking them, as for a cycle of required references.
func (db *DB) PutTogether(rows map[string][]Row) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for name, list := range rows {
		for _, row := range list {
			db.tables[name].rows[db.tables[name].key(row)] = maps.Clone(row)
		}
	}
}

// Get returns a copy of a row, or nil if there is none.
func (db *DB) Get(name, key string) Row {
	db.mu.Lock()
	defer db.mu.Unlock()
	return maps.Clone(db.tables[name].rows[key])
}

// Vectors returns a row's vectors.
func (db *DB) Vectors(name, key string) []adapters.Vector {
	db.mu.Lock()
	defer db.mu.Unlock()
	return slices.Clone(db.tables[name].vectors[key])
}

// Keys returns a table's keys, sorted as texts, which is the order of a scan.
func (db *DB) Keys(name string) []string {
	db.mu.Lock()
	defer db.mu.Unlock()
	return slices.Sorted(maps.Keys(db.tables[name].rows))
}

// Remove deletes a row as the app would: a cascade takes the rows that refer to it. It fails, and
// changes nothing, if a foreign key forbids it.
func (db *DB) Remove(name, key string) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if reason := db.remove([]address{{db.tables[name], key}}, func(string) bool { return true }, strings.Clone); reason != "" {
		return errors.New(reason)
	}
	return nil
}

func (t *table) key(row Row) string { return adapters.JoinKey(row.values(t.Key)) }

// values returns nil if any of the columns is null.
func (r Row) values(columns []string) []string {
	var values []string
	for _, name := range columns {
		value, ok := r[name]
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return values
}

func (t *table) column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// misfit returns the reason why a row does not fit the columns, or "" if it fits.
func (t *table) misfit(row Row) string {
	for name := range row {
		if t.column(name) == nil {
			return t.Name + " has no column " + name
		}
	}
	for _, c := range t.Columns {
		switch value, ok := row[c.Name]; {
		case !ok && c.Required:
			return "the column " + c.Name + " of " + t.Name + " cannot be null"
		case ok && (c.Kind == adapters.JSON && !json.Valid([]byte(value)) || value == "" && (c.Typed || c.Kind == adapters.Scalar)):
			return "a value does not fit the column " + c.Name + " of " + t.Name
		}
	}
	return ""
}

func (t *table) record(key string, withVectors bool) *adapters.Record {
	r := &adapters.Record{Key: key}
	for _, c := range t.Columns {
		if value, ok := t.rows[key][c.Name]; ok {
			r.Fields = append(r.Fields, adapters.Field{Name: c.Name, Kind: c.Kind, Value: []byte(value), Required: c.Required, Fixed: c.Fixed, Typed: c.Typed})
		}
	}
	if withVectors {
		r.Vectors = slices.Clone(t.vectors[key])
	}
	return r
}
