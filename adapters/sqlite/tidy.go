package sqlite

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	codes "modernc.org/sqlite/lib"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

const (
	uncheckedProblem = "may keep words or vectors of erased rows, which cannot be checked from here"
	uncheckedFix     = "have the app rebuild it, or list it if it is sqlite-vec's"
)

// Tidy clears the copies that SQLite keeps outside rows: the words in full-text indexes, the
// planner's samples, and old pages in the write-ahead log.
func (s *Store) Tidy(ctx context.Context, collection string) error {
	return s.TidyMembers(ctx, collection, []string{collection})
}

// TidyMembers is Tidy for several members of a collection at once, since most of the work is on the whole file.
func (s *Store) TidyMembers(ctx context.Context, collection string, tables []string) error {
	var unchecked []string
	err := s.Transact(ctx, writing, collection, func(tx *session) error {
		samples, err := tx.rows(ctx, "SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat4'")
		if err != nil {
			return err
		}
		if unchecked, err = tx.renewIndexes(ctx); err != nil {
			return err
		}
		var statements []string
		for _, name := range tables {
			if r, exists := tx.schema[lower(name)]; exists && samples != nil {
				statements = append(statements, "ANALYZE main."+quote(r.name))
			}
		}
		// If the app is reading, the checkpoint does what it can and reports no error.
		for _, statement := range append(statements, "COMMIT", "PRAGMA busy_timeout = 1000", "PRAGMA wal_checkpoint(TRUNCATE)") {
			if err := tx.exec(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && unchecked != nil {
		return adapters.Faultf(adapters.Unsupported, nil, "an index (%s) %s; %s", strings.Join(unchecked, ", "), uncheckedProblem, uncheckedFix)
	}
	return err
}

// unchecked returns the indexes that are excluded in the config, and can be neither read nor compared with a table.
func (s *session) unchecked() (indexes []string) {
	for _, r := range s.schema {
		table, elsewhere := r.content()
		if opaque := r.kind == "virtual" && r.closed || r.vectors() || elsewhere && table == ""; opaque && s.list.Excluded(r.name) {
			indexes = append(indexes, r.name)
		}
	}
	slices.Sort(indexes)
	return indexes
}

// renewIndexes optimizes every full-text index, which drops deleted words. Any index may be fed by a trigger. An index
// over a table that we may have changed is first checked against that table, and rebuilt if they differ.
func (s *session) renewIndexes(ctx context.Context) (unchecked []string, err error) {
	keys, err := s.foreignKeys(ctx)
	if err != nil {
		return nil, err
	}
	unchecked = s.unchecked()
	for _, key := range slices.Sorted(maps.Keys(s.schema)) {
		r := s.schema[key]
		if !r.fullText() {
			continue
		}
		command := func(name string, rank any) error {
			return s.exec(ctx, "INSERT INTO "+quote(r.name)+"("+quote(r.name)+", rank) VALUES (?, ?)", name, rank)
		}
		table, _ := r.content()
		child := slices.ContainsFunc(keys, func(fk adapters.ForeignKey) bool { return sameName(fk.From, table) })
		if table != "" && (s.list.Listed(table) || child || s.schema[lower(table)].kind == "view") {
			if err = command("integrity-check", 1); code(err)&0xff == codes.SQLITE_CORRUPT {
				err = command("rebuild", nil)
			}
		}
		if err == nil {
			err = command("optimize", nil)
		}
		if code(err) == codes.SQLITE_ERROR { // for example, the table lacks an indexed column
			unchecked, err = append(unchecked, r.name), nil
		} else if err != nil {
			return nil, err
		}
	}
	return unchecked, nil
}

// findIndexedCopy returns a Refusal if a full-text table that the config excludes was not updated by the change and
// still has the erased text.
func (s *session) findIndexedCopy(ctx context.Context, seen *observed, erased []string) error {
	// Use only excerpts of at least this length. A shorter one could match another customer's text by chance.
	const shortest = 12
	distinctive := slices.DeleteFunc(slices.Clone(erased), func(excerpt string) bool { return len(excerpt) < shortest })
	for _, index := range s.copies {
		for i := 0; i < len(distinctive) && seen.behind[index]; i++ {
			words := strings.FieldsFunc(distinctive[i], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
			if len(words) < 2 {
				continue
			}
			// Search for the separate words, since not every index supports phrases. The * allows for a last word that
			// was cut short.
			rows, err := s.rows(ctx, "SELECT * FROM "+quote(index)+"(?) LIMIT 100", `"`+strings.Join(words, `" "`)+`" *`)
			if code(err) == codes.SQLITE_ERROR { // skip an excerpt that the index's tokenizer rejects
				continue
			}
			if err != nil || slices.ContainsFunc(rows, func(r row) bool { return r.has(distinctive[i]) }) {
				return cmp.Or(err, sqlstore.Refuse("the index %s has a copy of the text, and is excluded; list it instead, so that the copy is erased too", index))
			}
		}
	}
	return nil
}
