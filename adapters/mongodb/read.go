package mongodb

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
)

const (
	// pageSize is the most documents in one answer. The server also ends an answer at 16 MB.
	pageSize = 1000
	// samplesPerRange is how many random ids decide each bound of a range.
	samplesPerRange = 32
)

// decoder turns documents into records. It reuses one record and its bytes.
type decoder struct {
	*collection
	record adapters.Record
	buffer []byte
}

func (d *decoder) decode(ctx context.Context, key string, doc bson.Raw, withVectors bool) (*adapters.Record, error) {
	r := &d.record
	earlier := r.Fields
	r.Key, r.Fields, r.Vectors, d.buffer = key, r.Fields[:0], nil, d.buffer[:0]
	for name, v := range elements(doc) {
		switch i := len(r.Fields); {
		case isNull(v):
		case d.isVector(name, v):
			if withVectors {
				r.Vectors = append(r.Vectors, adapters.Vector{Name: string(name), Values: vectorValues(v)})
			}
		case i < len(earlier) && earlier[i].Name == string(name): // most documents have the names of the one before
			r.Fields = append(r.Fields, field(earlier[i].Name, v, &d.buffer))
		default:
			r.Fields = append(r.Fields, field(string(name), v, &d.buffer))
		}
	}
	if d.chunks == "" {
		return r, nil
	}
	return r, d.addContent(ctx, r, doc)
}

// Split takes the bounds of its ranges from a random sample of the ids.
func (s *Store) Split(ctx context.Context, name string, n int) ([]string, error) {
	c, err := s.find(ctx, name)
	if c == nil || !c.indexed() || n < 2 {
		return []string{""}, err
	}
	if count, err := c.count(ctx); err != nil || count < 2*pageSize {
		return []string{""}, err
	}
	var ids, ranges []string
	sample := aggregate(c.Name, command("$sample", command("size", n*samplesPerRange)), command("$project", command(idField, 1)), command("$sort", command(idField, 1)))
	err = s.each(ctx, c.db, sample, func(doc bson.Raw) error {
		ids = append(ids, encodeID(doc.Lookup(idField)))
		return nil
	})
	ids, from := slices.Compact(ids), ""
	for i := samplesPerRange; i < len(ids); i += samplesPerRange {
		ranges, from = append(ranges, from+"-"+ids[i]), ids[i]
	}
	return append(ranges, from+"-"), err
}

// Scan follows the index on _id, which is the one index in which a document never moves. In any other, an update by the app
// could move a document behind the cursor. That is why Scan.Owners and Scan.Having are not used.
func (s *Store) Scan(ctx context.Context, name string, scan adapters.Scan) error {
	c, err := s.find(ctx, name)
	if c == nil {
		return err
	}
	find, mixed := command("find", c.Name, "batchSize", pageSize), false
	from, to, _ := strings.Cut(scan.Range, "-")
	if c.indexed() {
		find = append(find, command("hint", command(idField, 1))...)
		// Unlike $gte and $lt, min and max also take in the ids of other types.
		for option, bound := range map[string]string{"min": cmp.Or(scan.Resume, from), "max": to} {
			if id, ok := decodeID(bound); ok {
				find = append(find, command(option, command(idField, id))...)
			}
		}
		if mixed, err = c.hasMixedIDs(ctx); err != nil {
			return err
		}
	}
	d, seen := decoder{collection: c}, 0
	visit := func(doc bson.Raw) (err error) {
		id := doc.Lookup(idField)
		key := keyOf(id)
		if mixed {
			if key, err = c.keyAmongTwins(ctx, id); err != nil {
				return err
			}
		}
		r, err := d.decode(ctx, key, doc, false)
		if err != nil {
			return err
		}
		return scan.Visit(r)
	}
	err = s.each(ctx, c.db, find, func(doc bson.Raw) error {
		err := visit(doc)
		if seen++; err == nil && seen%pageSize == 0 && scan.Checkpoint != nil && c.indexed() {
			return scan.Checkpoint(encodeID(doc.Lookup(idField)))
		}
		return err
	})
	if err == nil && c.chunks != "" && to == "" {
		return c.orphans(ctx, bson.D{}, visit)
	}
	return err
}

// hasMixedIDs reports whether the collection can have twins. The index sorts by type first, so its two ends show that.
func (c *collection) hasMixedIDs(ctx context.Context) (bool, error) {
	types := map[[2]byte]bool{}
	for _, direction := range []int{1, -1} {
		find := command("find", c.Name, "sort", command(idField, direction), "projection", command(idField, 1), "limit", 1)
		err := c.store.each(ctx, c.db, find, func(doc bson.Raw) error {
			id := doc.Lookup(idField)
			subtype, _, _ := id.BinaryOK()
			if id.IsNumber() {
				id.Type = bson.TypeInt64
			}
			types[[2]byte{byte(id.Type), subtype}] = true
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	return len(types) > 1, nil
}

// keyAmongTwins returns the key of a document that may have a twin.
func (c *collection) keyAmongTwins(ctx context.Context, id bson.RawValue) (string, error) {
	key := keyOf(id)
	if len(idsOf(key)) == 1 {
		return key, nil
	}
	found, err := c.fetch(ctx, []string{key})
	if s := found[key]; s == nil || !s.id().Equal(id) {
		return exactKey(id), err
	}
	return key, err
}

// hashOfDocument is the expression by which the server hashes a whole document. The hash ignores a collation, so
// Ana and ana differ. It also ignores the digits after a number's decimal point.
var hashOfDocument = command("$toHashedIndexKey", "$$ROOT")

// stored is a document and the server's hash of it.
type stored struct {
	doc  bson.Raw
	hash int64
}

func (s stored) id() bson.RawValue { return s.doc.Lookup(idField) }

// fetch returns the documents at these keys. The plain key of twins leads to neither of them.
func (c *collection) fetch(ctx context.Context, keys []string) (map[string]*stored, error) {
	ids, candidates := bson.A{}, map[string][]*stored{}
	for _, key := range keys {
		ids = append(ids, idsOf(key)...)
	}
	// The server also gives ids that only compare as equal, such as Ana for ana under a collation. Their keys differ.
	note := func(doc bson.Raw, hash int64) error {
		s := &stored{slices.Clone(doc), hash}
		for _, key := range slices.Compact([]string{keyOf(s.id()), exactKey(s.id())}) {
			candidates[key] = append(candidates[key], s)
		}
		return nil
	}
	find := command("find", c.Name, "filter", command(idField, command("$in", ids)), "batchSize", pageSize,
		"projection", command(idField, 0, "doc", "$$ROOT", "hash", hashOfDocument))
	err := c.store.each(ctx, c.db, find, func(answer bson.Raw) error {
		return note(answer.Lookup("doc").Document(), answer.Lookup("hash").Int64())
	})
	if err == nil && c.chunks != "" {
		err = c.orphans(ctx, command("files_id", command("$in", ids)), func(doc bson.Raw) error { return note(doc, 0) })
	}
	found := map[string]*stored{}
	for _, key := range keys {
		if docs := candidates[key]; len(docs) == 1 || len(docs) > 1 && !c.indexed() {
			found[key] = docs[0]
		}
	}
	return found, err
}

// Read returns the documents at these keys.
func (s *Store) Read(ctx context.Context, name string, keys []string) (records []adapters.Record, err error) {
	c, err := s.find(ctx, name)
	if c == nil {
		return nil, err
	}
	for page := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(keys))), pageSize) {
		found, err := c.fetch(ctx, page)
		if err != nil {
			return nil, err
		}
		for _, key := range slices.Sorted(maps.Keys(found)) {
			r, err := (&decoder{collection: c}).decode(ctx, key, found[key].doc, true)
			if err != nil {
				return nil, err
			}
			records = append(records, *r)
		}
	}
	return records, nil
}
