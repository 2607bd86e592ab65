package chroma

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// maxFlush is the largest sync_threshold that flush tries to reach, and flushBatch is under the server's limit for one request.
const maxFlush, flushBatch = 20_000, 5_000

// Delete deletes by id, never by filter. Chroma has no locks, so if the app updates a record just after the guard has
// checked it, the record is still deleted.
func (s *Store) Delete(ctx context.Context, name string, keys []string, guard adapters.Guard) ([]adapters.Result, error) {
	c, err := s.find(ctx, name)
	if err != nil {
		return nil, err
	} else if c == nil {
		return result.InOrder(keys, nil), nil
	}
	found := map[string]adapters.Result{}
	for page := range pages(keys) {
		records, err := s.get(ctx, c, page, false)
		if err != nil {
			return nil, err
		}
		var doomed []string
		for i, r := range records {
			if found[r.Key] = (adapters.Result{Outcome: adapters.Changed}); guard(&records[i]) {
				doomed, found[r.Key] = append(doomed, r.Key), adapters.Result{Outcome: adapters.Done}
			}
		}
		if slices.Equal(doomed, []string{""}) {
			return result.InOrder(keys, found), s.drop(ctx, c)
		}
		if err := s.deleteIDs(ctx, c, doomed); err != nil {
			return nil, err
		}
	}
	// Flush even if nothing was deleted now, because an earlier attempt may have crashed before its flush.
	return result.InOrder(keys, found), s.flush(ctx, c)
}

func (s *Store) deleteIDs(ctx context.Context, c *collection, ids []string) error {
	if len(ids) == 0 { // send nothing, because Chroma could take an empty list to mean all records
		return nil
	}
	return s.ask(ctx, http.MethodPost, c.path("delete"), map[string]any{"ids": ids}, nil)
}

func (s *Store) drop(ctx context.Context, c *collection) error {
	if err := s.ask(ctx, http.MethodDelete, "/collections/"+url.PathEscape(c.Name), nil, nil); !isMissing(err) {
		return err
	}
	return nil
}

// flush removes old text and vectors from Chroma's log, the table embeddings_queue. Chroma trims the log only after
// sync_threshold more writes to a collection, so flush deletes that many made-up ids, which count as writes.
func (s *Store) flush(ctx context.Context, c *collection) error {
	if c.Configuration.HNSW.SyncThreshold > maxFlush {
		return nil
	}
	unused, ids := "unrecall-"+rand.Text(), make([]string, max(0, c.Configuration.HNSW.SyncThreshold))
	for i := range ids {
		ids[i] = unused + strconv.Itoa(i)
	}
	for batch := range slices.Chunk(ids, flushBatch) {
		if err := s.deleteIDs(ctx, c, batch); err != nil {
			return err
		}
	}
	return nil
}

// Rewrite updates one record. Chroma's server does not compute embeddings, so the old vector stays unless the change
// has a new one.
func (s *Store) Rewrite(ctx context.Context, name, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	c, err := s.find(ctx, name)
	if c == nil {
		return adapters.Result{Outcome: adapters.Absent}, err
	}
	records, err := s.get(ctx, c, []string{key}, true)
	switch {
	case len(records) == 0:
		return adapters.Result{Outcome: adapters.Absent}, err
	case !guard(&records[0]):
		return adapters.Result{Outcome: adapters.Changed}, nil
	}
	body, refusal := update(key, &records[0], change)
	if refusal != "" {
		return result.Refused(refusal), nil
	}
	if err := s.ask(ctx, http.MethodPost, c.path("update"), body, nil); err != nil {
		return adapters.Result{}, err
	}
	return adapters.Result{Outcome: adapters.Done}, s.flush(ctx, c)
}

// update returns the body of the update request, or the reason why Chroma cannot make the change.
func update(id string, r *adapters.Record, change adapters.Change) (body map[string]any, refusal string) {
	if id == "" || len(change.Clear) > 0 {
		return nil, "Chroma cannot clear a field, or rewrite an empty collection; delete it instead"
	}
	body = map[string]any{"ids": []string{id}}
	for _, f := range change.Set {
		switch {
		case !utf8.Valid(f.Value):
			return nil, "Chroma holds only UTF-8; delete the record instead"
		case f.Name == fieldDocument, f.Name == fieldURI:
			body[f.Name+"s"] = []string{string(f.Value)}
		case f.Name == fieldMetadata:
			changed, ok := difference(r.Field(fieldMetadata), f.Value)
			if !ok {
				return nil, "Chroma's metadata holds only texts, numbers, booleans and lists of one of those; delete the record instead"
			}
			if len(changed) > 0 {
				body["metadatas"] = []any{changed}
			}
		default:
			return nil, "only the document, the metadata and the uri can be rewritten; delete the record instead"
		}
	}
	for _, v := range change.Vectors {
		if v.Name != "" || len(v.Values) != len(r.Vectors[0].Values) {
			return nil, "the new vector does not fit the collection; give it no name, and check the embedder's model"
		}
		body["embeddings"] = [][]float32{v.Values}
	}
	return body, ""
}

// difference returns the metadata keys whose values change. A removed key gets null, which makes Chroma delete it.
func difference(before *adapters.Field, after []byte) (changed map[string]json.RawMessage, ok bool) {
	var old map[string]json.RawMessage
	if json.Unmarshal(after, &changed) != nil || before != nil && json.Unmarshal(before.Value, &old) != nil || changed == nil {
		return nil, false
	}
	for name, value := range old {
		if now, kept := changed[name]; !kept {
			changed[name] = json.RawMessage("null")
		} else if slices.Equal(now, value) {
			delete(changed, name)
		}
	}
	for _, value := range changed {
		if !storable(value) {
			return nil, false
		}
	}
	return changed, true
}

func storable(value json.RawMessage) bool {
	return value[0] != '{' && (value[0] != '[' || isListOf[string](value) || isListOf[float64](value) || isListOf[bool](value))
}

func isListOf[T any](value json.RawMessage) bool {
	var list []*T
	return json.Unmarshal(value, &list) == nil && !slices.Contains(list, nil)
}
