package neo4j

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	bolt "github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"unrecall/adapters"
	"unrecall/adapters/internal/content"
)

// vectorLength is the shortest list of floats that counts as an embedding when the config does not name it.
const vectorLength = 16

// element is a node or a relationship.
type element struct {
	id         int64
	key        string
	properties map[string]any
	tokens     []string // its labels, or its type
	ends       []string
}

// newElement reads a node, a relationship, or the list that collection.withoutVectors returns for either.
//
//nolint:staticcheck,nolintlint // The numeric id is deprecated, but it is the only thing that ranges can be made of.
func newElement(value any) element {
	switch v := value.(type) {
	case bolt.Node:
		return element{v.Id, v.ElementId, v.Props, v.Labels, nil}
	case bolt.Relationship:
		return element{v.Id, v.ElementId, v.Props, []string{v.Type}, []string{v.StartElementId, v.EndElementId}}
	}
	list := value.([]any)
	properties, _ := list[2].(map[string]any)
	return element{list[0].(int64), list[1].(string), properties, texts(list[3]), texts(list[4:])}
}

func texts(value any) []string {
	list, _ := value.([]any)
	var out []string
	for _, item := range list {
		text, _ := item.(string)
		out = append(out, text)
	}
	return out
}

// builder turns elements into records. It reuses its memory, so a record is valid only until the next is built.
type builder struct {
	vectors []string    // the properties that the config calls vectors
	of      *collection // the records' collection, or nil for the end nodes of a relationship
	record  adapters.Record
	names   []string
	buffer  []byte
	labels  []string
	encoded []byte // labels as JSON, cached because the next record often has the same labels
}

func (b *builder) build(e element) *adapters.Record {
	r := &b.record
	*r = adapters.Record{Key: e.key, Ends: e.ends, Fields: r.Fields[:0]}
	if len(e.ends) > 0 {
		r.Fields = append(r.Fields, adapters.Field{Name: adapters.FieldType, Value: []byte(e.tokens[0]), Required: true, Fixed: true})
	} else {
		slices.Sort(e.tokens)
		if b.encoded == nil || !slices.Equal(b.labels, e.tokens) {
			b.labels, b.encoded = e.tokens, content.AppendJSON(nil, append([]string{}, e.tokens...))
		}
		r.Fields = append(r.Fields, adapters.Field{Name: adapters.FieldLabels, Kind: adapters.JSON, Value: b.encoded, Required: true, Fixed: true})
	}
	if b.of != nil {
		if member := b.of.member(e.tokens); member != "" {
			r.Fields = append(r.Fields, adapters.Field{Name: adapters.FieldCollection, Value: []byte(member), Required: true, Fixed: true})
		}
	}
	b.names, b.buffer = b.names[:0], b.buffer[:0]
	for name, value := range e.properties {
		if value != nil {
			b.names = append(b.names, name)
		}
	}
	slices.Sort(b.names)
	for _, name := range b.names {
		value := e.properties[name]
		if values := vector(value, slices.Contains(b.vectors, name)); values != nil || untransmitted(value) {
			r.Vectors = append(r.Vectors, adapters.Vector{Name: name, Values: values})
			continue
		}
		start, field := len(b.buffer), adapters.Field{Name: name, Dynamic: true}
		b.buffer, field.Kind = appendValue(b.buffer, value)
		field.Value = slices.Clip(b.buffer[start:])
		r.Fields = append(r.Fields, field.Bounded())
	}
	return r
}

// untransmitted is true of a property of the type VECTOR, which is too new for the driver. The server sends a map in
// its place, and no real property can be a map. Such a property is treated as a vector with no values.
func untransmitted(value any) bool {
	_, is := value.(map[string]any)
	return is
}

// vector returns a property as an embedding, or nil if it is not a list of numbers. Declared means that the config
// calls the property a vector. Any other value stays a field and is searched.
func vector(value any, declared bool) []float32 {
	list, _ := value.([]any)
	if len(list) == 0 || len(list) < vectorLength && !declared {
		return nil
	}
	values := make([]float32, len(list))
	for i, item := range list {
		if f, ok := item.(float64); ok {
			values[i] = float32(f)
		} else if n, ok := item.(int64); ok && declared {
			values[i] = float32(n)
		} else {
			return nil
		}
	}
	return values
}

func appendValue(to []byte, value any) ([]byte, adapters.Kind) {
	switch v := value.(type) {
	case string:
		return append(to, v...), adapters.Text
	case []byte:
		return append(to, v...), adapters.Binary
	case []any:
		return content.AppendJSON(to, plain(v)), adapters.JSON
	case int64:
		return strconv.AppendInt(to, v, 10), adapters.Scalar
	case float64:
		return strconv.AppendFloat(to, v, 'f', -1, 64), adapters.Scalar
	case time.Time:
		return v.AppendFormat(to, time.RFC3339Nano), adapters.Scalar
	}
	return fmt.Append(to, value), adapters.Scalar
}

// plain turns the items that JSON has no form for (times, points, NaN) into their text.
func plain(list []any) []any {
	out := make([]any, len(list))
	for i, item := range list {
		switch v := item.(type) {
		case string, int64, bool:
			out[i] = v
			continue
		case float64:
			if !math.IsNaN(v) && !math.IsInf(v, 0) {
				out[i] = v
				continue
			}
		}
		text, _ := appendValue(nil, item)
		out[i] = string(text)
	}
	return out
}
