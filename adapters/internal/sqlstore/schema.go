package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/result"
)

// Parent returns the table that a foreign key points to, even if the config lists it by a pattern.
func Parent(fk adapters.ForeignKey) string { return cmp.Or(fk.ToMember, fk.To) }

// Child returns the table that a foreign key points from.
func Child(fk adapters.ForeignKey) string { return cmp.Or(fk.FromMember, fk.From) }

// SchemaOf makes a Schema from all foreign keys and the tables that have triggers, both named as the catalog names them.
func SchemaOf(list names.List, keys []adapters.ForeignKey, triggered []string) adapters.Schema {
	schema := adapters.Schema{Triggers: slices.ContainsFunc(triggered, list.Listed)}
	for _, fk := range keys {
		if list.Listed(fk.From) || list.Listed(fk.To) {
			fk.FromExcluded = list.Excluded(fk.From)
			fk.From, fk.FromMember = list.Side(fk.From)
			fk.To, fk.ToMember = list.Side(fk.To)
			schema.ForeignKeys = append(schema.ForeignKeys, fk)
		}
	}
	return schema
}

// References returns each table's foreign keys, for Catalog.
func References(keys []adapters.ForeignKey) map[string][]adapters.Reference {
	references := map[string][]adapters.Reference{}
	for _, fk := range keys {
		references[fk.From] = append(references[fk.From], adapters.Reference{Fields: fk.Fields, To: fk.To, ToFields: fk.ToFields})
	}
	return references
}

// Findings gathers what Examine finds about one collection.
type Findings struct {
	collection string
	all        []adapters.Finding
}

// Add records a problem for doctor to report. Blocks is true if an erasure would fail.
func (f *Findings) Add(blocks bool, problem, fix string) {
	f.all = append(f.all, adapters.Finding{Collection: f.collection, Blocks: blocks, Problem: problem, Fix: fix})
}

// AddRefusal records a Refusal as a problem that would make an erasure fail. It returns any other error.
func (f *Findings) AddRefusal(err error) error {
	refusal, ok := errors.AsType[Refusal](err)
	if !ok {
		return err
	}
	problem, fix, _ := strings.Cut(refusal.Reason, "; ")
	f.Add(true, problem, fix)
	return nil
}

// Trigger warns of a trigger or a rule.
func (f *Findings) Trigger(problem string) {
	f.Add(false, problem, "check that it neither keeps the old row nor deletes others, and list any table that it copies to")
}

// Catalogued is the part of a dialect's Store that ExamineTables needs.
type Catalogued interface {
	Schema(context.Context) (adapters.Schema, error)
	Names(context.Context) ([]string, error)
}

// ExamineTables checks the columns, foreign keys and key of each listed table. Before the key it calls the dialect's
// check, which returns false if the rows cannot be read. catalogNames maps a table's name in the config to its name in
// Catalog where the two differ; findings use the Catalog name for a referring table.
func (s *Store[S, T]) ExamineTables(ctx context.Context, store Catalogued, catalogNames map[string]string, check func(S, T, *Findings) (readable bool, err error)) ([]adapters.Finding, error) {
	schema, err := store.Schema(ctx)
	if err != nil {
		return nil, err
	}
	keysTo := map[string][]adapters.ForeignKey{}
	for _, fk := range schema.ForeignKeys {
		keysTo[Parent(fk)] = append(keysTo[Parent(fk)], fk)
	}
	entries, err := s.List.Expand(ctx, store.Names)
	if err != nil {
		return nil, err
	}
	var f Findings
	for _, entry := range entries {
		f.collection = entry.Name
		err := s.InTable(ctx, Reading, entry.Name, func(tx S, t T) error {
			f.checkColumns(t.Core())
			for _, fk := range keysTo[entry.Name] {
				listed := s.List.Has(fk.From)
				fk.From = cmp.Or(catalogNames[fk.From], fk.From)
				f.checkForeignKey(fk, listed)
			}
			if readable, err := check(tx, t, &f); !readable || err != nil {
				return err
			}
			return t.Core().CheckKey(ctx, tx.Exists)
		})
		if finding, ok := result.Blocking(entry.Name, err, adapters.Missing, adapters.Unsupported, adapters.Denied, adapters.Failed); ok && ctx.Err() == nil {
			f.all = append(f.all, finding)
		} else if err != nil {
			return nil, err
		}
	}
	return f.all, nil
}

func (f *Findings) checkColumns(t *Table) {
	if t.Key == nil && !t.Derived {
		f.Add(false, "it has no key, so its rows can be deleted but not rewritten, and each batch reads the whole table", "set its key to columns that identify one row")
	}
	for _, path := range t.Collection.Owner {
		if c, _ := t.ColumnAt(path); c == nil && path != "rowid" { // SQLite's rowid is not a declared column
			f.Add(false, "it has no column for the owner "+path, "correct its owner")
		}
	}
	for _, name := range t.Collection.Vectors {
		if t.Column(name) == nil {
			f.Add(true, "it has no vector column "+name, "correct its vector")
		}
	}
}

func (f *Findings) checkForeignKey(fk adapters.ForeignKey, listed bool) {
	by, cascades := strings.Join(fk.Fields, ", "), fk.OnDelete == adapters.Cascade
	problem, fix := "rows of "+fk.From+" refer to it by "+by+", so a delete is refused while they remain", "list "+fk.From
	if cascades {
		problem = "a delete cascades to " + fk.From + " by " + by + ", so it is refused while rows there depend on it"
		fix += ", or exclude it if it holds no user content"
	}
	if listed {
		fix = "give " + fk.From + " an owner or a source that finds those rows, so that they go first"
	}
	if fk.OnDelete == adapters.Restrict || cascades && !fk.FromExcluded {
		f.Add(false, problem, fix)
	}
}
