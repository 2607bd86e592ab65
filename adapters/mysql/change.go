package mysql

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

type batch = sqlstore.Batch[*table]

func (s *session) Lock(ctx context.Context, t *table, keys []string, withVectors bool) (sqlstore.Rows, error) {
	if !s.mayWrite() {
		return nil, s.lacksRights()
	} else if err := s.obstacle(ctx, t); err != nil {
		return nil, err
	}
	return s.fetch(ctx, t, keys, withVectors, " FOR UPDATE SKIP LOCKED")
}

// obstacle returns a Refusal if a change to the table would keep the old row, or could not be rolled back.
func (s *session) obstacle(ctx context.Context, t *table) error {
	if t.kind == versioned {
		return sqlstore.Refuse("%s has system versioning, which keeps every deleted row; run ALTER TABLE … DROP SYSTEM VERSIONING, or name it under retained", t.Name)
	} else if t.engine != "InnoDB" {
		return sqlstore.Refuse("%s uses the engine %s, so a change cannot be checked and rolled back; run ALTER TABLE … ENGINE = InnoDB", t.Name, t.engine)
	}
	triggers, err := s.triggers(ctx)
	if err != nil || triggers == nil {
		return err
	}
	tables, err := s.tables(ctx)
	// Follow the triggers from table to table: a trigger may write to any table that it names, and so set off that table's triggers.
	for reached, i := []string{t.name}, 0; i < len(reached); i++ {
		for _, trigger := range triggers {
			if trigger.table != reached[i] || i == 0 && trigger.event == "insert" {
				continue
			}
			for _, r := range tables {
				if slices.Contains(reached, r.name) || !mentions(trigger.body, r.name) {
					continue
				}
				if reached = append(reached, r.name); r.engine != "InnoDB" {
					return sqlstore.Refuse("a trigger on %s uses %s, whose engine %s cannot roll back; run ALTER TABLE … ENGINE = InnoDB on that table", t.Name, s.store.List.Label(r.name), r.engine)
				}
			}
		}
	}
	return err
}

// mentions reports whether a statement has a name as a whole word.
func mentions(statement, name string) bool {
	return strings.Contains(strings.ToLower(statement), strings.ToLower(name)) && regexp.MustCompile(`(?i)(^|\W)`+regexp.QuoteMeta(name)+`(\W|$)`).MatchString(statement)
}

// Delete deletes one row after another, in the caller's order, since InnoDB checks foreign keys at each row.
func (s *session) Delete(ctx context.Context, batches []*batch) ([]sqlstore.Effect, error) {
	keys, err := s.foreignKeys(ctx)
	if err != nil {
		return nil, err
	}
	d := dependents{session: s, keys: keys, batches: batches}
	var deletes []string
	for _, b := range batches {
		t := b.Table
		if err := d.follow(ctx, t.name, t.From+" AND "+t.at(b.Keys), 0); err != nil {
			return nil, err
		}
		size := 1
		if !t.pageable { // without a usable index each DELETE reads the whole table, so use one for all keys
			size = len(b.Keys)
		}
		for keys := range slices.Chunk(b.Keys, size) {
			deletes = append(deletes, "DELETE t "+t.From+" AND "+t.at(keys))
		}
	}
	// InnoDB cannot defer foreign key checks, so turn them off to delete rows that refer to each other. That is safe: d.follow has checked
	// the foreign keys, and Close turns the checks on again.
	if s.mode == sqlstore.WritingCycle {
		deletes = slices.Insert(deletes, 0, "SET foreign_key_checks = 0")
	}
	return s.watch(ctx, batches[0].Table, append(d.statements, deletes...)...)
}

func (s *session) Update(ctx context.Context, t *table, old *adapters.Record, assignments []sqlstore.Assignment) ([]sqlstore.Effect, error) {
	set := sqlstore.Map(assignments, func(a sqlstore.Assignment) string { return a.Column.SQL + " = " + assigned(a) })
	for _, c := range t.stamped {
		if !slices.ContainsFunc(assignments, func(a sqlstore.Assignment) bool { return a.Column == c }) {
			set = append(set, c.SQL+" = "+c.SQL) // otherwise ON UPDATE would set the column to the current time
		}
	}
	return s.watch(ctx, t, "UPDATE "+quote(t.name)+" t SET "+strings.Join(set, ", ")+" WHERE "+t.at([]string{old.Key}))
}

func (s *session) Holds(ctx context.Context, t *table, key string, a sqlstore.Assignment) (bool, error) {
	stored, asked := a.Column.SQL, assigned(a)
	if a.Column.Base == "json" {
		asked = "CAST(" + asked + " AS JSON)"
	} else if a.Column.Base == "vector" {
		stored = "CAST(" + stored + " AS BINARY)"
	} else if a.Column.Category == texts {
		stored, asked = exactly(stored), exactly(asked)
	}
	return s.Exists(ctx, "SELECT 1 "+t.From+" AND "+t.at([]string{key})+" AND "+stored+" <=> "+asked)
}

// rowCounts is how many rows a connection has deleted, and how many it has inserted or updated.
type rowCounts struct{ deleted, written int }

func (s *session) rowCounts(ctx context.Context) (counts rowCounts, _ error) {
	rows, err := s.rows(ctx, "SHOW SESSION STATUS LIKE 'Handler\\_%e'")
	for _, row := range rows {
		switch n, _ := strconv.Atoi(row[1]); row[0] {
		case "Handler_delete":
			counts.deleted = n
		case "Handler_write", "Handler_update":
			counts.written += n
		}
	}
	return counts, err
}

// watch runs statements and reports what triggers did as well. MySQL counts rows per connection and not per table, so
// watch learns only whether triggers deleted or wrote any rows, and not where.
func (s *session) watch(ctx context.Context, t *table, statements ...string) ([]sqlstore.Effect, error) {
	triggers, err := s.triggers(ctx)
	if err != nil {
		return nil, err
	} else if triggers == nil {
		_, err := s.exec(ctx, statements...)
		return nil, err
	}
	before, err := s.rowCounts(ctx)
	for i := 0; i < len(statements) && err == nil; i++ {
		var changed int
		if changed, err = s.exec(ctx, statements[i]); strings.HasPrefix(statements[i], "DELETE") {
			before.deleted += changed
		} else {
			before.written += changed
		}
	}
	if err != nil {
		return nil, err
	}
	switch after, err := s.rowCounts(ctx); {
	case err != nil:
		return nil, err
	case after.deleted > before.deleted:
		return nil, sqlstore.Refuse("a trigger on %s would delete other rows; list their table so that they are erased first, or let this user's changes pass the trigger", t.Name)
	case after.written > before.written:
		return []sqlstore.Effect{{FindCopy: func(excerpts []string) error { return s.findCopy(ctx, excerpts) }}}, nil
	}
	return nil, nil
}

// findCopy returns a Refusal if this transaction has written one of the excerpts to a table excluded in the config. It detects
// that by comparing the number of matching rows that this transaction sees with the number that a second transaction sees.
func (s *session) findCopy(ctx context.Context, excerpts []string) error {
	tables, err := s.tables(ctx)
	for _, r := range tables {
		if !s.store.List.Excluded(r.name) || len(excerpts) == 0 {
			continue
		}
		t, err := s.describe(ctx, r, unlisted(r))
		if err != nil {
			return err
		}
		conditions := []string{"FALSE"}
		for _, c := range t.Columns {
			for _, excerpt := range excerpts {
				if c.Category == texts {
					conditions = append(conditions, fmt.Sprintf("LOCATE(X'%x', %s)", excerpt, exactly(c.SQL)))
				} else if c.Category == blobs && !c.Vector {
					conditions = append(conditions, fmt.Sprintf("LOCATE(X'%x', %s)", excerpt, c.SQL))
				}
			}
		}
		query := "SELECT COUNT(*) " + t.From + " AND (" + strings.Join(conditions, " OR ") + ")"
		var committed [][]string
		err = s.store.Transact(ctx, sqlstore.Reading, r.name, func(other *session) (err error) {
			committed, err = other.rows(ctx, query)
			return err
		})
		if err != nil {
			return err
		}
		if more, err := s.Exists(ctx, query+" HAVING COUNT(*) > "+committed[0][0]); more || err != nil {
			return cmp.Or(err, sqlstore.Copies(r.name))
		}
	}
	return err
}
