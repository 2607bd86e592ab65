package mongodb

import (
	"context"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
)

// pageSize is the most keys that are looked up at once.
const pageSize = 1000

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
		case i < len(earlier) && earlier[i].Name == string(name): // reuse the name from the previous document, to save an allocation
			r.Fields = append(r.Fields, field(earlier[i].Name, earlier[i].Dynamic, v, &d.buffer))
		default:
			r.Fields = append(r.Fields, field(string(name), isData(string(name)), v, &d.buffer))
		}
	}
	if d.chunks == "" {
		return r, nil
	}
	return r, d.addContent(ctx, r, doc)
}

// hashOfDocument is the expression by which the server hashes a whole document. The hash ignores a collation, so
// Ana and ana differ. It also ignores the digits after a number's decimal point.
var hashOfDocument = command("$toHashedIndexKey", "$$ROOT")

type stored struct {
	doc  bson.Raw
	hash int64
}

func (s stored) id() bson.RawValue { return s.doc.Lookup(idField) }

// fetch returns the documents at these keys. A key that matches two documents, such as the ids 7 and "7", returns
// neither.
func (c *collection) fetch(ctx context.Context, keys []string) (map[string]*stored, error) {
	ids, candidates := bson.A{}, map[string][]*stored{}
	for _, key := range keys {
		ids = append(ids, idsOf(key)...)
	}
	// Under a collation the server may return Ana for the id ana. Filing each document under its own key keeps them
	// apart.
	note := func(doc bson.Raw, hash int64) error {
		s := &stored{doc, hash}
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
