package neo4j

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

// collection writes the Cypher for one collection. In every query, x is the node or relationship.
type collection struct {
	adapters.Collection
	all    bool     // true for AllNodes and AllEdges
	others []string // labels or types whose records belong to another collection
	// The next three are regular expressions that match labels or types. An empty one matches nothing.
	exclude  string // the names that the config excludes
	own      string // the collection's name, if that is a pattern
	rivals   string // the patterns of other collections that take precedence
	excluded []string

	mu      sync.Mutex
	learned []string // properties in which scans have found vectors
}

func newCollections(o adapters.Options) ([]*collection, error) {
	var list []*collection
	for i, listed := range o.Collections {
		if listed.Name == "" || slices.ContainsFunc(list, func(c *collection) bool { return c.Name == listed.Name }) {
			return nil, fmt.Errorf("collection %d has no name, or that of an earlier one; list each label and type once", i+1)
		}
		c := &collection{Collection: listed, all: catchAll(listed.Name), exclude: names.Expression(o.Exclude...), excluded: o.Exclude}
		if isPattern(c.Name) {
			c.own = names.Expression(c.Name)
		}
		rivals := o.Collections[:i]
		if c.all {
			c.Edges = listed.Name == adapters.AllEdges
			rivals = o.Collections
		}
		var patterns []string
		for _, rival := range rivals {
			if rival.Edges == c.Edges && !catchAll(rival.Name) {
				c.others = append(c.others, rival.Name)
			}
			if rival.Edges == c.Edges && isPattern(rival.Name) {
				patterns = append(patterns, rival.Name)
			}
		}
		c.rivals = names.Expression(patterns...)
		list = append(list, c)
	}
	return list, nil
}

func catchAll(name string) bool { return name == adapters.AllNodes || name == adapters.AllEdges }

func isPattern(name string) bool { return names.IsPattern(name) && !catchAll(name) }

// member returns the first label or type that the collection's pattern matches, such as User_42 for User_*. It returns
// "" if there is none, or if the record has the pattern itself as a label.
func (c *collection) member(tokens []string) string {
	if c.own == "" || slices.Contains(tokens, c.Name) {
		return ""
	}
	for _, token := range slices.Sorted(slices.Values(tokens)) {
		if names.Match(c.Name, token) && !slices.ContainsFunc(c.excluded, func(pattern string) bool { return names.Match(pattern, token) }) {
			return token
		}
	}
	return ""
}

func (c *collection) builder() builder { return builder{vectors: c.Vectors, of: c} }

func (s *Store) collection(name string) (*collection, error) {
	for _, c := range s.collections {
		if c.Name == name {
			return c, nil
		}
	}
	return nil, adapters.Faultf(adapters.Missing, nil, "the config does not list that label or relationship type; add it to the collections")
}

var escapes = strings.NewReplacer("`", "``", `\`, `\u005C`)

// quote makes a name safe in Cypher, which expands \u0060 to a backtick even between backticks.
func quote(name string) string { return "`" + escapes.Replace(name) + "`" }

// pattern matches x, given a label or type such as ":`Entity`", or none.
func pattern(edges bool, token string) string {
	if edges {
		return "(a)-[x" + token + "]->(b)"
	}
	return "(x" + token + ")"
}

// tokens is the list of x's labels, or of its one type.
func tokens(edges bool) string {
	if edges {
		return "[type(x)]"
	}
	return "labels(x)"
}

// match returns the MATCH clause for the collection's records. It ends in a WHERE clause, to which the caller can add
// conditions.
func (c *collection) match() string {
	token := ""
	if c.own != "" {
		return "MATCH " + pattern(c.Edges, "") + " WHERE true" + c.named() + c.unclaimed()
	} else if !c.all {
		token = ":" + quote(c.Name)
	}
	return "MATCH " + pattern(c.Edges, token) + " WHERE true" + c.unclaimed()
}

// seek is match for the records at $keys. The label is tested in WHERE, because a label in MATCH can make the planner
// scan all its nodes. IN is used and not UNWIND, because a plan cached for a tiny graph would scan once per key.
func (c *collection) seek() string {
	return "MATCH " + pattern(c.Edges, "") + " WHERE elementId(x) IN $keys" + c.named() + c.unclaimed()
}

func (c *collection) named() string {
	switch {
	case c.all:
		return ""
	case c.own != "":
		return " AND any(t IN " + tokens(c.Edges) + " WHERE t = $name OR t =~ $own AND NOT t =~ $exclude)"
	}
	return " AND any(t IN " + tokens(c.Edges) + " WHERE t = $name)"
}

// distinct sorts keys and removes duplicates.
func distinct(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }

func (c *collection) unclaimed() string {
	var where string
	if len(c.others) > 0 {
		where = " AND none(t IN " + tokens(c.Edges) + " WHERE t IN $others)"
	}
	if c.rivals != "" {
		where += " AND none(t IN " + tokens(c.Edges) + " WHERE t =~ $rivals AND NOT t =~ $exclude)"
	}
	if c.all && c.exclude != "" {
		where += fmt.Sprintf(" AND (size(%[1]s) = 0 OR any(t IN %[1]s WHERE NOT t =~ $exclude))", tokens(c.Edges))
	}
	return where
}

// args adds what match and seek need to a query's own parameters.
func (c *collection) args(own params) params {
	args := params{"name": c.Name, "others": c.others, "exclude": c.exclude, "own": c.own, "rivals": c.rivals}
	maps.Copy(args, own)
	return args
}

// isVector returns a Cypher condition that is true if the value is a list of at least length floats.
func isVector(value string, length int) string {
	return fmt.Sprintf("CASE WHEN %[1]s IS :: LIST<FLOAT NOT NULL> NOT NULL THEN size(%[1]s) >= %d ELSE false END", value, length)
}

// withoutVectors returns an expression for x without its known vector properties, which are most of a graph's bytes. It
// tests each value, since a property can be a vector in one record and text in the next. If there is nothing to leave
// out, the expression gives x itself, which is fastest.
func (c *collection) withoutVectors() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.Vectors)+len(c.learned) == 0 {
		return "x"
	}
	var absent []string
	properties := "x{.*"
	for _, name := range slices.Concat(c.Vectors, c.learned) {
		value, length := "x."+quote(name), vectorLength
		if slices.Contains(c.Vectors, name) {
			length = 1
		}
		absent = append(absent, value+" IS NULL")
		properties += fmt.Sprintf(", %s: CASE WHEN %s THEN null ELSE %s END", quote(name), isVector(value, length), value)
	}
	rest := tokens(c.Edges)
	if c.Edges {
		rest += ", elementId(a), elementId(b)"
	}
	return fmt.Sprintf("CASE WHEN %s THEN x ELSE [id(x), elementId(x), %s}, %s] END", strings.Join(absent, " AND "), properties, rest)
}

// learn remembers that a property held a vector. It returns true if withoutVectors will now leave out one more
// property.
func (c *collection) learn(name string) bool {
	const most = 8 // each remembered property costs the server a lookup in every record
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.learned) == most || slices.Contains(c.learned, name) || slices.Contains(c.Vectors, name) {
		return false
	}
	c.learned = append(c.learned, name)
	return true
}
