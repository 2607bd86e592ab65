package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/internal/members"
	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/result"
	"unrecall/adapters/internal/sqlstore"
)

// pageSize is how many records a scan visits between checkpoints.
const pageSize = 100

// Store is the adapters.Store for a DB. As with the Postgres adapter, a delete is Refused while another row refers to
// the row, unless the foreign key sets null or cascades into a table excluded in the config.
type Store struct{ abilities }

type abilities interface {
	adapters.Store
	adapters.Relational
	adapters.Nearest
}

// source is a Store without patterns.
type source struct {
	db   *DB
	list names.List
}

// Open returns a store. Of the options it reads Exclude, and each collection's Name, which may have a *, and Optional.
func (db *DB) Open(options adapters.Options) *Store {
	s := &source{db: db, list: names.Of(options, nil)}
	return &Store{members.Wrap(s, s.list).(abilities)}
}

func (s *source) Names(ctx context.Context) (tables []string, err error) {
	err = s.locked(ctx, func() error {
		tables = slices.Collect(maps.Keys(s.db.tables))
		return nil
	})
	return tables, err
}

// Close does nothing.
func (s *source) Close() error { return nil }

func (s *source) locked(ctx context.Context, do func() error) error {
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return adapters.Faultf(adapters.Failed, ctx.Err(), "the work was cancelled")
	case s.db.down:
		return adapters.Faultf(adapters.Unreachable, nil, "the store is down")
	}
	return do()
}

// table gives an empty table for an optional one that does not exist.
func (s *source) table(name string) (*table, error) {
	if listed, ok := s.list.Find(name); !ok || s.db.tables[name] == nil && !listed.Optional {
		return nil, adapters.Faultf(adapters.Missing, nil, "there is no listed table %s", name)
	}
	return cmp.Or(s.db.tables[name], &table{}), nil
}

func (s *source) inTable(ctx context.Context, name string, do func(*table) error) error {
	return s.locked(ctx, func() error {
		t, err := s.table(name)
		if err != nil {
			return err
		}
		return do(t)
	})
}

// Catalog lists every table.
func (s *source) Catalog(ctx context.Context) (all []adapters.Listing, err error) {
	err = s.locked(ctx, func() error {
		for _, name := range slices.Sorted(maps.Keys(s.db.tables)) {
			t := s.db.tables[name]
			l := adapters.Listing{Name: name, Kind: "table", Records: int64(len(t.rows)), Key: t.Key, References: sqlstore.References(t.ForeignKeys)[name]}
			for _, c := range t.Columns {
				l.Fields = append(l.Fields, c.Name)
			}
			s.list.Mark(&l)
			all = append(all, l)
		}
		return nil
	})
	return all, err
}

// Split returns the whole table as one range, so it is not scanned in parallel.
func (s *source) Split(ctx context.Context, collection string, _ int) ([]string, error) {
	return []string{""}, s.inTable(ctx, collection, func(*table) error { return nil })
}

// Scan visits a snapshot of the table in key order. It ignores Scan.Owners.
func (s *source) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	var records []*adapters.Record
	err := s.inTable(ctx, collection, func(t *table) error {
		for _, key := range slices.Sorted(maps.Keys(t.rows)) {
			if key >= scan.Resume {
				records = append(records, t.record(key, false))
			}
		}
		return nil
	})
	for i := 0; i < len(records) && err == nil; i++ {
		if i > 0 && i%pageSize == 0 && scan.Checkpoint != nil {
			err = scan.Checkpoint(records[i].Key)
		}
		if err == nil {
			err = scan.Visit(records[i])
		}
	}
	return err
}

// Read returns the rows at these keys.
func (s *source) Read(ctx context.Context, collection string, keys []string) (records []adapters.Record, err error) {
	err = s.inTable(ctx, collection, func(t *table) error {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			if t.rows[key] != nil {
				records = append(records, *t.record(key, true))
			}
		}
		return nil
	})
	return records, err
}

func (t *table) change(key string, guard adapters.Guard, apply func() (reason string)) adapters.Result {
	switch {
	case t.rows[key] == nil:
		return adapters.Result{Outcome: adapters.Absent}
	case !guard(t.record(key, false)):
		return adapters.Result{Outcome: adapters.Changed}
	}
	return result.Of(apply())
}

// Delete takes the keys one by one, as SQLite does, so a child must come before its parent.
func (s *source) Delete(ctx context.Context, collection string, keys []string, guard adapters.Guard) (results []adapters.Result, err error) {
	err = s.inTable(ctx, collection, func(t *table) error {
		for _, key := range keys {
			results = append(results, t.change(key, guard, func() string { return s.remove(address{t, key}) }))
		}
		return nil
	})
	return results, err
}

// Rewrite changes one row.
func (s *source) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (outcome adapters.Result, err error) {
	err = s.inTable(ctx, collection, func(t *table) error {
		outcome = t.change(key, guard, func() string {
			row, changed, vectors := maps.Clone(t.rows[key]), slices.Clone(change.Clear), slices.Clone(t.vectors[key])
			for _, name := range change.Clear {
				delete(row, name)
			}
			for _, f := range change.Set {
				row[f.Name], changed = string(f.Value), append(changed, f.Name)
			}
			for _, name := range changed {
				if c := t.column(name); c == nil || c.Fixed {
					return "the column " + name + " of " + t.Name + " cannot be changed"
				}
			}
			for _, v := range change.Vectors {
				vectors = append(slices.DeleteFunc(vectors, func(old adapters.Vector) bool { return old.Name == v.Name }), v)
			}
			slices.SortFunc(vectors, func(a, b adapters.Vector) int { return cmp.Compare(a.Name, b.Name) })
			return s.db.write(t, row, vectors)
		})
		return nil
	})
	return outcome, err
}

// Nearest returns the keys of the n rows closest to a vector. The search is exact, by Euclidean distance.
func (s *source) Nearest(ctx context.Context, collection, _ string, vector adapters.Vector, n int) (keys []string, err error) {
	distance := map[string]float32{}
	err = s.inTable(ctx, collection, func(t *table) error {
		for key, vectors := range t.vectors {
			for _, v := range vectors {
				if v.Name == vector.Name && len(v.Values) == len(vector.Values) {
					for i, x := range v.Values {
						distance[key] += (x - vector.Values[i]) * (x - vector.Values[i])
					}
				}
			}
		}
		return nil
	})
	keys = slices.SortedFunc(maps.Keys(distance), func(a, b string) int { return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b)) })
	return keys[:min(n, len(keys))], err
}
