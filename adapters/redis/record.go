package redis

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/adapters/internal/content"
)

// fieldBytes starts the names of the fields $bytes0, $bytes1 and so on, which hold members that are not valid UTF-8.
const fieldBytes = "$bytes"

// record returns a record that is valid until the next call.
func (r *reader) record(v *value) *adapters.Record {
	r.last, r.bytes = adapters.Record{Key: v.key, Fields: r.last.Fields[:0]}, r.bytes[:0]
	r.add(adapters.FieldKey, v.key).Fixed = true
	r.last.Fields[0].Required = true
	if v.unread {
		r.last.Fields = append(r.last.Fields, adapters.Unread(adapters.FieldValue, v.kind))
		return &r.last
	}
	switch v.kind {
	case kindString:
		r.add(adapters.FieldValue, strings.Join(v.items, "")).Required = true
	case kindHash:
		r.addHash(v.items)
	case kindJSON:
		r.addDocument(v.items[0])
	default:
		r.addMembers(v)
	}
	return &r.last
}

func (r *reader) add(name, content string) *adapters.Field {
	from := len(r.bytes)
	r.bytes = append(r.bytes, content...)
	field := adapters.Field{Name: name, Kind: adapters.Text, Value: slices.Clip(r.bytes[from:])}
	if !utf8.ValidString(content) {
		field.Kind = adapters.Binary
	}
	r.last.Fields = append(r.last.Fields, field)
	return &r.last.Fields[len(r.last.Fields)-1]
}

func (r *reader) addHash(items []string) {
	size := 0
	for i := 1; i < len(items); i += 2 {
		size += len(items[i])
	}
	r.last.Fields, r.bytes = slices.Grow(r.last.Fields, len(items)/2), slices.Grow(r.bytes, size)
	for i := 0; i+1 < len(items); i += 2 {
		name, content := items[i], items[i+1]
		if content == "" || len(content)%4 != 0 || !slices.Contains(r.vectors, name) {
			field := r.add(name, content)
			field.Dynamic, field.Fixed = true, name == adapters.FieldKey
		} else if r.withVectors {
			values := make([]float32, len(content)/4)
			_, _ = binary.Decode([]byte(content), binary.LittleEndian, values) // the lengths agree
			r.last.Vectors = append(r.last.Vectors, adapters.Vector{Name: name, Values: values})
		}
	}
	// Sort the fields and drop duplicates, because HSCAN gives them in any order and may repeat one.
	fields := r.last.Fields[1:]
	slices.SortFunc(fields, func(a, b adapters.Field) int { return strings.Compare(a.Name, b.Name) })
	fields = slices.CompactFunc(fields, func(a, b adapters.Field) bool { return a.Name == b.Name })
	r.last.Fields = r.last.Fields[:1+len(fields)]
	slices.SortFunc(r.last.Vectors, func(a, b adapters.Vector) int { return strings.Compare(a.Name, b.Name) })
	r.last.Vectors = slices.CompactFunc(r.last.Vectors, func(a, b adapters.Vector) bool { return a.Name == b.Name })
}

func (r *reader) addDocument(document string) {
	if members, vectors := r.splitDocument(document); len(vectors) > 0 {
		document = encode(members)
		if r.withVectors {
			r.last.Vectors = vectors
		}
	}
	field := r.add(adapters.FieldValue, document)
	field.Kind, field.Required = adapters.JSON, true
}

// splitDocument takes the collection's vectors out of a JSON object.
func (c *collection) splitDocument(document string) (members map[string]json.RawMessage, vectors []adapters.Vector) {
	if len(c.vectors) == 0 || json.Unmarshal([]byte(document), &members) != nil {
		return nil, nil
	}
	for _, name := range c.vectors {
		var values []float32
		if json.Unmarshal(members[name], &values) == nil && len(values) > 0 {
			vectors = append(vectors, adapters.Vector{Name: name, Values: values})
			delete(members, name)
		}
	}
	return members, vectors
}

// addMembers adds a list, set, sorted set, stream or array as a JSON field. A member that is not UTF-8 is in base64
// there, and is also added as a field of its own so that its bytes are searched.
func (r *reader) addMembers(v *value) {
	var raw []string
	text := func(member string) string {
		if utf8.ValidString(member) {
			return member
		}
		raw = append(raw, member)
		return base64.StdEncoding.EncodeToString([]byte(member))
	}
	var document any
	var encoded []byte
	switch v.kind {
	case kindSet, kindList:
		members := make([]string, len(v.items))
		for i, member := range v.items {
			members[i] = text(member)
		}
		if v.kind == kindSet {
			slices.Sort(members)
			members = slices.Compact(members)
		}
		document = members
	case kindZSet:
		scores := map[string]any{}
		for pair := range slices.Chunk(v.items, 2) {
			scores[text(pair[0])] = score(pair[1])
		}
		document = scores
	case kindArray:
		elements := map[string]string{}
		for pair := range slices.Chunk(v.items, 2) {
			elements[pair[0]] = text(pair[1])
		}
		document = elements
	case kindStream:
		encoded = encodeEntries(v.items, text)
	}
	if encoded == nil {
		encoded = content.AppendJSON(nil, document)
	}
	r.last.Fields = append(r.last.Fields, adapters.Field{Name: adapters.FieldValue, Value: encoded})
	field := &r.last.Fields[len(r.last.Fields)-1]
	field.Kind, field.Required = adapters.JSON, true
	field.Fixed = len(raw) > 0 || v.kind == kindArray
	slices.Sort(raw)
	for i, member := range slices.Compact(raw) {
		field := r.add(fieldBytes+strconv.Itoa(i), member)
		field.Required, field.Fixed = true, true
	}
}

// score is a number, or the text "inf" or "-inf", which JSON has no number for.
func score(text string) any {
	if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(n, 0) {
		return n
	}
	return text
}

type entry struct {
	ID     string            `json:"id"`
	Fields map[string]string `json:"fields"`
}

// entries groups a stream's items into entries. If a field repeats within an entry, it starts a second entry with the
// same id, so that both values are searched. To save memory, an entry is valid only until the next.
func entries(items []string, text func(string) string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		last := entry{Fields: map[string]string{}}
		for item := range slices.Chunk(items, 3) {
			id, name := item[0], text(item[1])
			if _, repeated := last.Fields[name]; last.ID != "" && (repeated || id != last.ID) {
				if !yield(last) {
					return
				}
				clear(last.Fields)
			}
			last.ID, last.Fields[name] = id, text(item[2])
		}
		if last.ID != "" {
			yield(last)
		}
	}
}

func encodeEntries(items []string, text func(string) string) []byte {
	size := 2
	for _, item := range items {
		size += len(item) + 4
	}
	out := append(make([]byte, 0, size), '[')
	for e := range entries(items, text) {
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = content.AppendJSON(out, e)
	}
	return append(out, ']')
}

func encode(document any) string { return string(content.AppendJSON(nil, document)) }
