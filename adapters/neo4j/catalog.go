package neo4j

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

// sampleSize is about how many nodes, and how many relationships, Catalog reads property names from.
const sampleSize = 5000

// Catalog lists the labels and relationship types in use. Nodes with no label are AllNodes.
func (s *Store) Catalog(ctx context.Context) ([]adapters.Listing, error) {
	if err := s.checkServer(ctx); err != nil {
		return nil, err
	}
	var all []adapters.Listing
	for _, edges := range []bool{false, true} {
		err := retryOnConflict(func() error {
			found, err := s.listings(ctx, edges)
			if err == nil {
				all = append(all, found...)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// checkServer fails if the server is too old, or is read-only and so may be a replica that lags. Every search calls it,
// through Catalog.
func (s *Store) checkServer(ctx context.Context) error {
	err := s.stream(ctx, "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions[0]", nil, func(row []any) error {
		var major, minor int
		if _, err := fmt.Sscanf(fmt.Sprint(row[0]), "%d.%d", &major, &minor); err == nil && (major < 5 || major == 5 && minor < 11) {
			return adapters.Faultf(adapters.Unsupported, nil, "the Neo4j server is too old; use 5.11 or later")
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Test for write access with a write that creates nothing and is never committed.
	err = s.stream(ctx, "UNWIND [] AS nothing CREATE ()", nil, func([]any) error { return nil })
	switch code := status(err); {
	case strings.HasSuffix(code, ".NotALeader"), strings.Contains(code, "ReadOnly"):
		return adapters.Faultf(adapters.Denied, err, "the Neo4j server is a secondary or read-only, and may lack the latest records; use a neo4j:// url, and a database that takes writes")
	case strings.HasSuffix(code, ".Forbidden"): // a read-only user is accepted, because a dry run does not write
		return nil
	}
	return err
}

// listings counts every combination of labels in one pass. One query per label would be slow when an LLM has invented
// thousands of labels, and would not show whether a node is covered through another of its labels.
func (s *Store) listings(ctx context.Context, edges bool) ([]adapters.Listing, error) {
	match, kind, covers := "MATCH "+pattern(edges, ""), "label", s.coverage(edges)
	if edges {
		match, kind = "MATCH ()-[x]->()", "relationship type"
	}
	found := map[string]*adapters.Listing{}
	var sample []any
	count := match + " WITH count(x) / $size + 1 AS step " + match + " RETURN " + tokens(edges) +
		", count(*), [min(id(x)), max(id(x))] + collect(CASE WHEN id(x) % step = 0 THEN id(x) END)"
	err := s.stream(ctx, count, params{"size": sampleSize}, func(row []any) error {
		for _, name := range listingNames(row[0]) {
			if found[name] == nil {
				found[name] = &adapters.Listing{Name: name, Kind: kind, Covered: true}
			}
			found[name].Records += row[1].(int64)
			found[name].Covered = found[name].Covered && covers(texts(row[0]))
		}
		sample = append(sample, row[2].([]any)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	describe := match + " WHERE id(x) IN $ids UNWIND keys(x) AS name WITH x, name, x[name] AS value" +
		" RETURN DISTINCT " + tokens(edges) + ", name, " + isVector("value", vectorLength)
	err = s.stream(ctx, describe, params{"ids": sample}, func(row []any) error {
		for _, name := range listingNames(row[0]) {
			if h := found[name]; h != nil && row[2] == true {
				h.Vectors = append(h.Vectors, row[1].(string))
			} else if h != nil {
				h.Fields = append(h.Fields, row[1].(string))
			}
		}
		return nil
	})
	var list []adapters.Listing
	for _, name := range slices.Sorted(maps.Keys(found)) {
		h := found[name]
		slices.Sort(h.Fields)
		slices.Sort(h.Vectors)
		h.Fields, h.Vectors = slices.Compact(h.Fields), slices.Compact(h.Vectors)
		list = append(list, *h)
	}
	return list, err
}

// listingNames returns the names of the listings under which a record with these labels is counted.
func listingNames(labels any) []string {
	if list := texts(labels); len(list) > 0 {
		// Drop the empty name, which Neo4j gives as the type of a relationship that was deleted during the count.
		return slices.DeleteFunc(list, func(name string) bool { return name == "" })
	}
	return []string{adapters.AllNodes}
}

// coverage returns a function that reports whether the config lists or excludes a record with these labels or this
// type.
func (s *Store) coverage(edges bool) func(tokens []string) bool {
	excluded := regexp.MustCompile(names.Expression(s.exclude...))
	return func(tokens []string) bool {
		for _, c := range s.collections {
			if c.Edges == edges && (c.all || slices.Contains(tokens, c.Name) || c.member(tokens) != "") {
				return true
			}
		}
		return len(s.exclude) > 0 && len(tokens) > 0 && !slices.ContainsFunc(tokens, func(t string) bool { return !excluded.MatchString(t) })
	}
}
