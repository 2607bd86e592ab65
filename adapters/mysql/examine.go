package mysql

import (
	"context"
	"errors"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/result"
	"unrecall/adapters/internal/sqlstore"
)

// unlisted returns an entry with no settings, to describe a table without regard to the config.
func unlisted(r relation) names.Entry {
	return names.Entry{Collection: adapters.Collection{Name: r.name}}
}

// Catalog lists the database's tables.
func (s *Store) Catalog(ctx context.Context) (listings []adapters.Listing, err error) {
	err = s.Transact(ctx, sqlstore.Reading, "the catalog", func(tx *session) error {
		keys, err := tx.foreignKeys(ctx)
		if err != nil {
			return err
		}
		references := sqlstore.References(keys)
		tables, err := tx.tables(ctx)
		for _, r := range tables {
			t, err := tx.describe(ctx, r, unlisted(r))
			if err != nil {
				return err
			}
			l := adapters.Listing{Name: r.name, Kind: "table", Records: -1, Key: t.KeyNames(), References: references[r.name]}
			if r.rows > 0 { // treat 0 as unknown, because the estimate stays 0 for a while after the first writes
				l.Records = r.rows
			}
			for _, c := range t.Columns {
				if c.Vector {
					l.Vectors = append(l.Vectors, c.Name)
				} else {
					l.Fields = append(l.Fields, c.Name)
				}
			}
			if s.List.Mark(&l); r.kind == versioned && s.List.Listed(r.name) {
				l.Gap = s.List.Label(r.name) + " has system versioning, and its old rows are not searched; run ALTER TABLE … DROP SYSTEM VERSIONING"
			}
			listings = append(listings, l)
		}
		return err
	})
	return listings, err
}

// Names returns the tables that a pattern can match.
func (s *Store) Names(ctx context.Context) (all []string, err error) {
	err = s.Transact(ctx, sqlstore.Reading, "the catalog", func(tx *session) error {
		tables, err := tx.tables(ctx)
		all = sqlstore.Map(tables, func(r relation) string { return r.name })
		return err
	})
	return all, err
}

// Examine checks the server, the user's rights, and each collection's engine, key, triggers and foreign keys.
func (s *Store) Examine(ctx context.Context) ([]adapters.Finding, error) {
	var triggers []trigger
	err := s.Transact(ctx, sqlstore.Reading, "the catalog", func(tx *session) (err error) {
		if !tx.mayWrite() {
			return tx.lacksRights()
		}
		triggers, err = tx.triggers(ctx)
		return err
	})
	// A fault with no cause comes from our own check of the user's rights, and becomes a finding in doctor's report. A
	// refused login stays an error.
	if finding, ok := result.Blocking("", err, adapters.Denied); ok && errors.Unwrap(err) == nil {
		return []adapters.Finding{finding}, nil
	} else if err != nil {
		return nil, err
	}
	return s.ExamineTables(ctx, s, nil, func(tx *session, t *table, f *sqlstore.Findings) (bool, error) {
		for _, trigger := range triggers {
			if trigger.table == t.name && trigger.event != "insert" {
				f.Trigger("the trigger " + trigger.name + " runs on " + trigger.event)
			}
		}
		if _, err := tx.renewals(ctx, t); adapters.HasCode(err, adapters.Unsupported) {
			problem, fix, _ := strings.Cut(err.Error(), "; ")
			f.Add(false, problem, fix)
		} else if err != nil {
			return false, err
		}
		return true, f.AddRefusal(tx.obstacle(ctx, t))
	})
}
