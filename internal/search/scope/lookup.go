package scope

import (
	"context"
	"maps"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
)

// query asks a collection for the records that have one of some values.
type query struct {
	// paths are the fields that the store can filter by. If there are none, the whole collection is scanned.
	paths  []string
	pick   func(*adapters.Record) []string
	values map[string]bool
}

func newQuery(fields []config.Selector, pick func(*adapters.Record) []string, values []string) query {
	q := query{pick: pick, values: map[string]bool{}}
	for _, value := range values {
		for _, spelling := range find.Spellings(value) {
			q.values[spelling] = true
		}
	}
	if !slices.ContainsFunc(fields, func(s config.Selector) bool { return s.Pattern != nil }) {
		for _, s := range fields {
			q.paths = append(q.paths, s.Path)
		}
	}
	return q
}

// inAny asks for a value in any of these fields.
func inAny(fields []config.Selector, values []string) query {
	if len(fields) == 0 {
		return query{}
	}
	return newQuery(fields, func(r *adapters.Record) []string { return record.Select(r, fields) }, values)
}

// linking asks for the records whose link has a value.
func linking(link *config.Source, values []string) query {
	q := newQuery(link.Field, func(r *adapters.Record) []string { return record.SourceKeys(r, link) }, values)
	if len(link.Field) > 1 {
		q.paths = nil
	}
	return q
}

func (q query) finds(r *adapters.Record) bool {
	return slices.ContainsFunc(q.pick(r), func(value string) bool { return q.values[value] })
}

// lookUp visits the records that any of the queries finds, in one scan.
func (s *Search) lookUp(ctx context.Context, c *config.Collection, queries []query, visit func(row)) error {
	queries = slices.DeleteFunc(queries, func(q query) bool { return len(q.values) == 0 })
	if len(queries) == 0 || !slices.Contains(s.Collections, c) {
		return nil
	}
	having := map[string][]string{}
	for _, q := range queries {
		if len(q.paths) == 0 {
			having = nil
			break
		}
		for _, path := range q.paths {
			having[path] = slices.AppendSeq(having[path], maps.Keys(q.values))
		}
	}
	return s.scan(ctx, c, having, func(r *adapters.Record) bool {
		return slices.ContainsFunc(queries, func(q query) bool { return q.finds(r) })
	}, visit)
}

func (s *Search) scan(ctx context.Context, c *config.Collection, having map[string][]string, wanted func(*adapters.Record) bool, visit func(row)) error {
	seen, count := map[string]bool{}, s.Count(c)
	return s.Scan(ctx, c, adapters.Scan{Having: having, Visit: func(r *adapters.Record) error {
		if count.Searched++; wanted(r) && !seen[r.Key] {
			kept := r.Clone()
			seen[kept.Key] = true
			visit(s.row(c, &kept))
		}
		return nil
	}})
}

func (s *Search) read(ctx context.Context, c *config.Collection, keys []string, visit func(row)) error {
	if len(keys) == 0 || !slices.Contains(s.Collections, c) {
		return nil
	}
	records, err := s.Read(ctx, c, keys)
	s.Count(c).Searched += len(records)
	for _, key := range slices.Sorted(maps.Keys(records)) {
		visit(s.row(c, records[key]))
	}
	return err
}

// linkedTo visits the records that a link's values lead to.
func (s *Search) linkedTo(ctx context.Context, link *config.Source, values []string, visit func(row)) error {
	if len(link.Key) == 0 && !isPattern(link.Of) {
		return s.read(ctx, link.Of, values, visit)
	}
	q := newQuery(nil, func(r *adapters.Record) []string { return record.KnownBy(r, link) }, values)
	if len(link.Key) == 1 && link.KeyOf == nil {
		q.paths = link.Key
	}
	return s.lookUp(ctx, link.Of, []query{q}, visit)
}
