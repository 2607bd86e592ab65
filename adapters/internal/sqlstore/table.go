package sqlstore

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
)

// Described is a pointer to a dialect's description of a table.
type Described interface {
	comparable
	Core() *Table
}

// Table is what every dialect knows about a collection.
type Table struct {
	// Name is what messages call the table. From is its FROM clause, with a WHERE clause that conditions can be added to.
	Name, From string
	Collection adapters.Collection
	Columns    []*Column
	// Key is nil if the table has no key. Its rows are then known by Digest, an expression that hashes a whole row.
	Key    []*Column
	Digest string
	// Unique is true if an index guarantees that a key identifies one row.
	Unique bool
	// Derived is true of a materialized view, whose rows are computed from other tables.
	Derived bool
	// Fold, if set, normalizes a column's name, so that two spellings of one name compare equal.
	Fold func(string) string
}

// Core returns t, so that a dialect's table which embeds Table is Described.
func (t *Table) Core() *Table { return t }

// Type is a column's type, in the dialect's own terms. The core does not read it.
type Type struct {
	Base     string // the type's name, such as int4 or varchar
	Cast     string // the SQL that converts a value to the type
	Schema   string // the schema that defines the type
	Category string // the family of types that it belongs to
}

// Column is a column of a table or of a query.
type Column struct {
	Type
	// Field is the column's field in a record, without a value.
	adapters.Field
	// These are SQL expressions. SQL is the column itself, and Whole is the field's value. Bounded is like Whole, but
	// gives TooLarge for a value over adapters.MaxValue. KeyText is the column as text, for use in a key.
	SQL, Whole, Bounded, KeyText string
	Generated                    bool
	// Vector is true of an embedding. If its Kind is Binary, it is stored as packed floats.
	Vector bool
	// Label is true if the values are ids or fixed choices, such as an enum, and not free text.
	Label bool
	// HexInCopies is true if a copy of the row as text would have this column's bytes in hex.
	HexInCopies bool
}

// Rows holds the rows at each key. A key can have several rows if it has no unique index.
type Rows map[string][]adapters.Record

// Quote writes a name, or the parts of a qualified name, as SQL.
func Quote(parts ...string) string {
	return Join(parts, ".", func(part string) string { return `"` + strings.ReplaceAll(part, `"`, `""`) + `"` })
}

// ColumnList writes the names of columns as SQL, each after the prefix.
func ColumnList(prefix string, columns []string) string {
	return Join(columns, ", ", func(name string) string { return prefix + Quote(name) })
}

// Map returns the result of f for each item.
func Map[A, B any](items []A, f func(A) B) (results []B) {
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}

// Join writes each item as text, and joins the texts.
func Join[A any](items []A, separator string, text func(A) string) string {
	return strings.Join(Map(items, text), separator)
}

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column {
	for _, c := range t.Columns {
		if c.Name == name || t.Fold != nil && t.Fold(c.Name) == t.Fold(name) {
			return c
		}
	}
	return nil
}

// ChooseKey takes the config's key, or else the first of the unique indexes. Each index is a list of columns.
func (t *Table) ChooseKey(indexes ...[]string) error {
	key := t.Collection.Key
	if len(key) == 0 && len(indexes) > 0 {
		key = indexes[0]
	}
	for _, name := range key {
		c := t.Column(name)
		if c == nil {
			return adapters.Faultf(adapters.Missing, nil, "%s has no column %s; correct its key", t.Name, name)
		}
		t.Key = append(t.Key, c)
	}
	for _, c := range t.Columns {
		c.Fixed = c.Fixed || t.Key == nil || slices.Contains(t.Key, c)
	}
	t.Unique = !slices.ContainsFunc(t.Key, func(c *Column) bool { return !c.Required }) && slices.ContainsFunc(indexes, func(index []string) bool {
		return !slices.ContainsFunc(index, func(name string) bool { return !slices.Contains(t.Key, t.Column(name)) })
	})
	return nil
}

// KeyNames returns the names of the key's columns.
func (t *Table) KeyNames() []string { return Map(t.Key, func(c *Column) string { return c.Name }) }

// KeyList is the key's columns as SQL, or the digest.
func (t *Table) KeyList() string {
	if t.Key == nil {
		return t.Digest
	}
	return Join(t.Key, ", ", func(c *Column) string { return c.SQL })
}

// CheckKey looks for nulls and repeats in a key that no index guarantees.
func (t *Table) CheckKey(ctx context.Context, exists func(context.Context, string) (bool, error)) error {
	if t.Unique || t.Key == nil {
		return nil
	}
	bad, err := exists(ctx, "SELECT 1 "+t.From+" GROUP BY "+Join(t.Key, ", ", func(c *Column) string { return c.KeyText })+
		" HAVING count(*) > 1"+Join(t.Key, "", func(c *Column) string { return " OR count(" + c.SQL + ") = 0" }))
	if bad {
		return t.BadKey()
	}
	return err
}

// BadKey is the fault for a key that does not identify one row.
func (t *Table) BadKey() *adapters.Fault {
	return adapters.Faultf(adapters.Unsupported, nil,
		"the key of %s (%s) is null or the same in several rows; set its key to columns that identify one row, or in SQLite to rowid", t.Name, strings.Join(t.KeyNames(), ", "))
}

// NoTable is the fault for a listed table that does not exist. It is nil if the table is optional.
func NoTable(c adapters.Collection) error {
	if c.Optional {
		return nil
	}
	return adapters.Faultf(adapters.Missing, nil, "there is no table %s; check its name, its schema and its case, or mark it optional", c.Name)
}

// ColumnAt splits a path such as meta.user_id into a column, which may be nil, and the steps inside its value.
func (t *Table) ColumnAt(path string) (*Column, []string) {
	// A column's own name may hold dots, so try the longest prefix of the path first.
	steps := strings.Split(path, ".")
	for n := len(steps); n > 0; n-- {
		if c := t.Column(strings.Join(steps[:n], ".")); c != nil {
			return c, steps[n:]
		}
	}
	return nil, nil
}

// Owners writes Scan.Owners in the form of Scan.Having.
func (t *Table) Owners(owners []string) map[string][]string {
	values := map[string][]string{}
	for _, path := range t.Collection.Owner {
		if len(owners) > 0 {
			values[path] = owners
		}
	}
	return values
}

// Filter returns a clause " AND (…)" that keeps at least the rows that have one of the values at the given path. The
// function condition writes the SQL for one path. If it returns "" because it cannot filter safely, Filter returns ""
// too.
func (t *Table) Filter(values map[string][]string, condition func(c *Column, steps, values []string) string) string {
	conditions := Map(slices.Sorted(maps.Keys(values)), func(path string) string {
		if c, steps := t.ColumnAt(path); c != nil {
			return condition(c, steps, values[path])
		}
		return ""
	})
	if conditions == nil || slices.Contains(conditions, "") {
		return ""
	}
	return " AND (" + strings.Join(conditions, " OR ") + ")"
}

var (
	choicePattern = regexp.MustCompile(`(?i)\bcheck\s*\([\s(]*(?:"([^"]+)"|\[([^]]+)]|\x60([^\x60]+)\x60|([\w$]+))\s+in\s*\(((?:\s*(?:_\w+)?'(?:[^']|'')*'\s*,?)+)\)`)
	emptyChoice   = regexp.MustCompile(`(^|,)\s*(_\w+)?''\s*(,|$)`)
)

// MarkChoices sets Typed on each column that has a constraint such as CHECK (role IN ('user', 'bot')) in a CREATE TABLE
// statement, unless the empty string is one of the choices.
func (t *Table) MarkChoices(definition string) {
	for _, groups := range choicePattern.FindAllStringSubmatch(definition, -1) {
		if c := t.Column(strings.Join(groups[1:5], "")); c != nil && !emptyChoice.MatchString(groups[5]) {
			c.Typed = true
		}
	}
}
