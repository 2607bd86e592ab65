package sqlite

import (
	"context"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// Catalog lists the tables and virtual tables. A shadow table counts as part of its virtual table.
func (s *Store) Catalog(ctx context.Context) ([]adapters.Listing, error) {
	var listings []adapters.Listing
	err := s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		keys, err := tx.foreignKeys(ctx)
		references := sqlstore.References(keys)
		for _, r := range slices.SortedFunc(maps.Values(tx.schema), func(a, b relation) int { return strings.Compare(a.name, b.name) }) {
			h := adapters.Listing{Name: r.name, Kind: "table", Records: -1, References: references[r.name]}
			if r.kind == "virtual" {
				h.Kind = "virtual table"
			} else if r.kind != "table" && (!r.closed || !s.List.Has(r.name)) {
				continue
			}
			if !r.closed {
				if err := tx.fill(ctx, &h); err != nil {
					return err
				}
			}
			if s.List.Mark(&h); h.Pattern != "" && !r.erasable() {
				h.Covered, h.Pattern = false, ""
			}
			if h.Covered && s.List.Listed(r.name) {
				h.Gap = r.gap(r.name)
			}
			h.Covered = h.Covered || tx.follows(r)
			if r.fullText() && r.erasable() { // offer the rowid as a field, since it is usually the key of the original row
				h.Fields = append(h.Fields, "rowid")
			}
			if r.vectors() {
				elements := r.elements()
				h.Key = h.Fields[:1]
				h.Vectors = slices.DeleteFunc(slices.Clone(h.Fields), func(name string) bool { return elements[lower(name)] == "" })
				h.Fields = slices.DeleteFunc(slices.Clone(h.Fields), func(name string) bool { return elements[lower(name)] != "" })
			}
			listings = append(listings, h)
		}
		return err
	})
	return listings, err
}

// Names returns the tables that a pattern can match: those that can be erased from.
func (s *Store) Names(ctx context.Context) (tables []string, err error) {
	err = s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		schema, err := tx.relations(ctx)
		for _, r := range schema {
			if r.erasable() {
				tables = append(tables, r.name)
			}
		}
		return err
	})
	return tables, err
}

func (s *session) fill(ctx context.Context, h *adapters.Listing) (err error) {
	if h.Key, err = s.declaredKey(ctx, h.Name); err != nil {
		return err
	}
	columns, err := s.rows(ctx, "SELECT name FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid", h.Name)
	for _, c := range columns {
		h.Fields = append(h.Fields, c.text(0))
	}
	return err
}

// Examine checks that the file can be written, and each collection's key, triggers and foreign keys.
func (s *Store) Examine(ctx context.Context) ([]adapters.Finding, error) {
	ctx, release := s.Hold(ctx)
	defer release()
	entries, err := s.List.Expand(ctx, s.Names)
	if err != nil {
		return nil, err
	}
	var findings []adapters.Finding
	err = s.Transact(ctx, reading, "the catalog", func(tx *session) error {
		_, err := tx.relations(ctx)
		for _, c := range entries {
			if problem, fix, has := strings.Cut(tx.schema[lower(c.Name)].gap("it"), "; "); has {
				findings = append(findings, adapters.Finding{Collection: c.Name, Problem: problem, Fix: fix})
			}
		}
		for _, name := range tx.unchecked() {
			findings = append(findings, adapters.Finding{Problem: "the index " + name + " is excluded, and " + uncheckedProblem, Fix: uncheckedFix})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	more, err := s.ExamineTables(ctx, s, nil, func(tx *session, t *table, f *sqlstore.Findings) (bool, error) {
		triggers, err := tx.rows(ctx, "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE ORDER BY 1", t.name)
		if err != nil {
			return false, err
		}
		for _, r := range triggers {
			f.Trigger("it has the trigger " + r.text(0))
		}
		// Test for write access with a delete that matches nothing and is never committed.
		return true, s.Transact(ctx, writing, t.Name, func(tx *session) error { return tx.exec(ctx, "DELETE "+t.From+" WHERE 0") })
	})
	return append(findings, more...), err
}
