package chroma

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/internal/content"
)

// A record's fields, beside $key.
const (
	fieldDocument = "document"
	fieldMetadata = "metadata"
	fieldURI      = "uri"
)

const pageSize = 250

// columns is Chroma's answer to a get request: one list for each field, in the order of IDs.
type columns struct {
	IDs             []string
	Documents, URIs []*string
	Metadatas       []map[string]json.RawMessage
	Embeddings      [][]float32
}

// Split gives one range, since Chroma has no way to divide a collection.
func (s *Store) Split(ctx context.Context, name string, _ int) ([]string, error) {
	_, err := s.find(ctx, name)
	return []string{""}, err
}

// Scan takes all the ids at once, and then the records by id.
func (s *Store) Scan(ctx context.Context, name string, scan adapters.Scan) error {
	c, err := s.find(ctx, name)
	if c == nil {
		return err
	}
	ids, err := s.ids(ctx, c)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return scan.Resume != "" && id <= scan.Resume })
	for page := range slices.Chunk(ids, pageSize) {
		records, err := s.get(ctx, c, page, false)
		for i := 0; i < len(records) && err == nil; i++ {
			err = scan.Visit(&records[i])
		}
		if err == nil && scan.Checkpoint != nil {
			err = scan.Checkpoint(page[len(page)-1])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ids returns a collection's ids, sorted. An empty collection that a pattern matched gets the single id "", which
// represents the collection itself. Its name may contain a customer's id, so it must be erasable too.
func (s *Store) ids(ctx context.Context, c *collection) ([]string, error) {
	ids, err := whole(ctx, s, c.path("count"), func() ([]string, error) {
		var got columns
		err := s.ask(ctx, http.MethodPost, c.path("get"), map[string]any{"include": []string{}}, &got)
		return got.IDs, err
	})
	if c.matched && isMissing(err) { // the app dropped a collection that a pattern matched, so treat it as empty
		return nil, nil
	}
	if c.matched && err == nil && len(ids) == 0 {
		return []string{""}, nil
	}
	slices.Sort(ids)
	return ids, err
}

// Read returns the records that exist at these keys.
func (s *Store) Read(ctx context.Context, name string, keys []string) ([]adapters.Record, error) {
	c, err := s.find(ctx, name)
	if c == nil {
		return nil, err
	}
	var all []adapters.Record
	for page := range pages(keys) {
		records, err := s.get(ctx, c, page, true)
		if err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return all, nil
}

func pages(ids []string) iter.Seq[[]string] {
	return slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), pageSize)
}

// get reads the records with these ids. The list must not be empty, because Chroma could then return all records.
func (s *Store) get(ctx context.Context, c *collection, ids []string, vectors bool) ([]adapters.Record, error) {
	include := []string{"documents", "metadatas", "uris"}
	if vectors {
		include = append(include, "embeddings")
	}
	var got columns
	err := s.ask(ctx, http.MethodPost, c.path("get"), map[string]any{"ids": ids, "include": include}, &got)
	count := -1
	if err == nil && c.matched && ids[0] == "" {
		err = s.ask(ctx, http.MethodGet, c.path("count"), nil, &count)
	}
	switch n := len(got.IDs); {
	case c.matched && isMissing(err):
		return nil, nil
	case err != nil:
		return nil, err
	case got.IDs == nil, len(got.Documents) != n, len(got.Metadatas) != n, len(got.URIs) != n, vectors && len(got.Embeddings) != n:
		return nil, errNotChroma
	}
	records := make([]adapters.Record, len(got.IDs))
	for i, id := range got.IDs {
		records[i] = c.record(id, got.Documents[i], got.URIs[i], got.Metadatas[i])
		if vectors {
			records[i].Vectors = []adapters.Vector{{Values: got.Embeddings[i]}}
		}
	}
	if count == 0 {
		records = append(records, c.record("", nil, nil, c.Metadata))
	}
	return records, nil
}

func (c *collection) record(id string, document, uri *string, metadata map[string]json.RawMessage) adapters.Record {
	r := adapters.Record{Key: id}
	// Every field is Required, because Chroma cannot clear a field: a null in an update keeps the old value.
	add := func(name string, kind adapters.Kind, value string, fixed bool) {
		r.Fields = append(r.Fields, adapters.Field{Name: name, Kind: kind, Value: []byte(value), Required: true, Fixed: fixed})
	}
	if id != "" {
		add(adapters.FieldKey, adapters.Text, id, true)
	}
	if document != nil {
		add(fieldDocument, adapters.Text, *document, false)
	}
	if uri != nil {
		add(fieldURI, adapters.Text, *uri, false)
	}
	if len(metadata) > 0 {
		// Encode the metadata with sorted keys, because Chroma returns the keys in a different order each time.
		add(fieldMetadata, adapters.JSON, string(content.AppendJSON(nil, metadata)), id == "")
	}
	return r
}

// Nearest returns the keys of the n records closest to a vector, according to the collection's index.
func (s *Store) Nearest(ctx context.Context, name, _ string, vector adapters.Vector, n int) ([]string, error) {
	c, err := s.find(ctx, name)
	if c == nil {
		return nil, err
	}
	var got struct{ IDs [][]string }
	query := map[string]any{"query_embeddings": [][]float32{vector.Values}, "n_results": n, "include": []string{}}
	err = s.ask(ctx, http.MethodPost, c.path("query"), query, &got)
	return slices.Concat(got.IDs...), err
}
