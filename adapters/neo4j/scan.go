package neo4j

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"unrecall/adapters"
)

const (
	// pageSize is the most records that one query returns. It is large because Neo4j cannot seek to an id, so every
	// page scans all ids of the collection.
	pageSize        = 250_000
	checkpointEvery = 1000
	smallestRange   = 10_000
	batchSize       = 1000
)

// Split divides the collection's ids evenly. The first and last ranges are open-ended.
func (s *Store) Split(ctx context.Context, collection string, n int) ([]string, error) {
	c, err := s.collection(collection)
	if err != nil {
		return nil, err
	}
	var count, lowest, highest int64
	query := c.match() + " RETURN count(x), coalesce(min(id(x)), 0), coalesce(max(id(x)), 0)"
	err = s.stream(ctx, query, c.args(nil), func(row []any) error {
		count, lowest, highest = row[0].(int64), row[1].(int64), row[2].(int64)
		return nil
	})
	if err != nil {
		return nil, err
	}
	parts := min(int64(n), count/smallestRange)
	var ranges []string
	after := int64(-1)
	for i := int64(1); i < parts; i++ {
		last := lowest + (highest-lowest)/parts*i
		ranges = append(ranges, fmt.Sprint(after, last))
		after = last
	}
	return append(ranges, fmt.Sprint(after, int64(math.MaxInt64))), nil
}

// Scan streams a range in order of id, so that a scan can resume after the last id that it saw.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	c, err := s.collection(collection)
	if err != nil {
		return err
	}
	cur := cursor{Scan: scan, collection: c, builder: c.builder(), after: -1, last: math.MaxInt64}
	if scan.Range != "" {
		_, err = fmt.Sscan(scan.Range, &cur.after, &cur.last)
	}
	if scan.Resume != "" && err == nil {
		cur.after, err = strconv.ParseInt(scan.Resume, 10, 64)
	}
	if err != nil {
		return adapters.Faultf(adapters.Failed, err, "the range or position is not one that this store gave; start the scan again")
	}
	for {
		from := cur.after
		err := retryOnConflict(func() error {
			cur.rows = 0
			args := c.args(params{"after": cur.after, "last": cur.last, "limit": s.pageSize, "owners": scan.Owners})
			return s.stream(ctx, cur.query(), args, cur.visit)
		})
		switch {
		case errors.Is(err, errNewVector), lostRace(err) && cur.after > from:
		case err != nil || cur.rows < s.pageSize:
			return err
		}
	}
}

// errNewVector ends a page early when a new vector property is found, so that the next query can leave that property
// out.
var errNewVector = errors.New("a new vector property was found")

type cursor struct {
	adapters.Scan
	collection  *collection
	builder     builder
	after, last int64
	rows        int // the rows read so far in this page
}

func (cur *cursor) query() string {
	c, kept := cur.collection, "x"
	if c.Edges {
		kept = "a, x, b"
	}
	return c.match() + " AND id(x) > $after AND id(x) <= $last" + cur.owned() +
		" WITH " + kept + " ORDER BY x LIMIT $limit RETURN " + c.withoutVectors()
}

// owned returns a condition that drops records whose owner fields are all missing or hold another customer's id as a
// string. It keeps numbers and lists, for the caller to compare. It returns "" if an owner path leads into JSON.
func (cur *cursor) owned() string {
	paths := cur.collection.Owner
	if len(cur.Owners) == 0 || len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return strings.ContainsAny(p, ".$[*") }) {
		return ""
	}
	tests := make([]string, len(paths))
	for i, path := range paths {
		tests[i] = fmt.Sprintf("x.%[1]s IN $owners OR NOT x.%[1]s IS :: STRING", quote(path))
	}
	return " AND (" + strings.Join(tests, " OR ") + ")"
}

func (cur *cursor) visit(row []any) error {
	e := newElement(row[0])
	if e.id <= cur.after {
		return adapters.Faultf(adapters.Unsupported, nil, "this Neo4j does not order records by id, so a scan could miss some")
	}
	cur.after = e.id
	cur.rows++
	record := cur.builder.build(e)
	learned := false
	for _, v := range record.Vectors {
		learned = cur.collection.learn(v.Name) || learned
	}
	record.Vectors = nil
	if err := cur.Visit(record); err != nil {
		return err
	}
	if cur.Checkpoint != nil && cur.rows%checkpointEvery == 0 {
		if err := cur.Checkpoint(strconv.FormatInt(cur.after, 10)); err != nil {
			return err
		}
	}
	if learned {
		return errNewVector
	}
	return nil
}

// Read returns the records at these keys that belong to the collection.
func (s *Store) Read(ctx context.Context, collection string, keys []string) ([]adapters.Record, error) {
	c, err := s.collection(collection)
	if err != nil {
		return nil, err
	}
	var records []adapters.Record
	b := c.builder()
	for batch := range slices.Chunk(distinct(keys), batchSize) {
		before := len(records)
		err := retryOnConflict(func() error {
			records = records[:before]
			return s.stream(ctx, c.seek()+" RETURN x", c.args(params{"keys": batch}), func(row []any) error {
				records = append(records, b.build(newElement(row[0])).Clone())
				return nil
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Related streams the two nodes of every relationship of these types, without their vectors.
func (s *Store) Related(ctx context.Context, types []string, visit func(from, to *adapters.Record) error) error {
	if len(types) == 0 {
		return nil
	}
	quoted := make([]string, len(types))
	for i, name := range types {
		quoted[i] = quote(name)
	}
	var start, end builder
	return s.stream(ctx, "MATCH (a)-[:"+strings.Join(quoted, "|")+"]->(b) RETURN a, b", nil, func(row []any) error {
		from, to := start.build(newElement(row[0])), end.build(newElement(row[1]))
		from.Vectors, to.Vectors = nil, nil
		return visit(from, to)
	})
}
