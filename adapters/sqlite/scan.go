package sqlite

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/gob"
	"fmt"
	"math"
	"strings"

	codes "modernc.org/sqlite/lib"

	"unrecall/adapters"
)

// pageSize is how many rows one transaction reads, which limits how long the app may have to wait.
const pageSize = 1000

// pageBytes ends a page of long rows early.
const pageBytes = 8 << 20

// position is the handle of the last row visited, under one version of the schema.
type position struct {
	Schema string
	After  []any
}

// Split gives one range: a file is read on one machine.
func (s *Store) Split(ctx context.Context, collection string, _ int) ([]string, error) {
	return []string{""}, s.InTable(ctx, reading, collection, func(*session, *table) error { return nil })
}

// Scan streams a whole table. It holds no lock while rows are visited.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	var at position
	if scan.Resume != "" {
		if err := gob.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(scan.Resume))).Decode(&at); err != nil {
			return adapters.Faultf(adapters.Failed, err, "the position is not one of %s; scan it from the start", collection)
		}
	}
	for {
		var page []stored
		err := s.InTable(ctx, reading, collection, func(tx *session, t *table) (err error) {
			page, err = tx.nextPage(ctx, t, &at)
			return err
		})
		if err != nil {
			return err
		}
		size := 0
		for i := range page {
			size += page[i].values.size() + page[i].handle.size()
			if err := scan.Visit(&page[i].Record); err != nil {
				return err
			}
		}
		if len(page) < pageSize && size <= pageBytes {
			return nil
		}
		at.After = page[len(page)-1].handle
		if scan.Checkpoint != nil {
			var encoded bytes.Buffer
			_ = gob.NewEncoder(&encoded).Encode(at) // numbers, strings and bytes always encode
			if err := scan.Checkpoint(base64.StdEncoding.EncodeToString(encoded.Bytes())); err != nil {
				return err
			}
		}
	}
}

func (s *session) nextPage(ctx context.Context, t *table, at *position) ([]stored, error) {
	where := t.compare(">")
	// If the schema's version has changed, scan from the start again: a VACUUM or a migration may have renumbered the rows.
	if at.Schema != s.version {
		*at, where = position{Schema: s.version}, ""
		if len(t.Collection.Key) > 0 { // check that a key from the config is unique, since no index may guarantee that
			if err := t.CheckKey(ctx, s.Exists); err != nil {
				return nil, err
			}
		}
	}
	order := fmt.Sprintf("%s ORDER BY %s LIMIT %d", where, strings.Join(t.handle, ", "), pageSize)
	return s.readUpTo(ctx, pageBytes, t, false, order, at.After...)
}

// Query streams the rows of one SELECT.
func (s *Store) Query(ctx context.Context, query string, visit func(*adapters.Record) error) error {
	var rows []row
	var names []string
	err := s.Transact(ctx, reading, "the directory query", func(tx *session) (err error) {
		if rows, names, err = tx.query(ctx, math.MaxInt, "SELECT * FROM (\n"+strings.TrimRight(query, "; \t\r\n")+"\n)"); code(err) == codes.SQLITE_ERROR {
			return adapters.Faultf(adapters.Failed, err, "the directory query is not a valid SELECT on this file; try it in the sqlite3 shell")
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, r := range rows {
		var record adapters.Record
		for i, value := range r {
			if value != nil {
				record.Fields = append(record.Fields, field(newColumn(names[i]), value))
			}
		}
		if err := visit(&record); err != nil {
			return err
		}
	}
	return nil
}
