package weaviate

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/content"
)

// object is an object as REST gives it; a gRPC result is converted to the same values. The
// client's own type cannot decode multi-vectors.
type object struct {
	ID         string                     `json:"id"`
	Class      string                     `json:"class"`
	Tenant     string                     `json:"tenant,omitempty"`
	Properties map[string]any             `json:"properties"`
	Vector     []float32                  `json:"vector,omitempty"`
	Vectors    map[string]json.RawMessage `json:"vectors,omitempty"`
	// Named replaces Vectors in a gRPC result.
	Named []adapters.Vector `json:"-"`
}

// vectors returns the object's plain vectors, and the name of a multi-vector if it has one.
func (o *object) vectors(c *class) (vectors []adapters.Vector, multi string) {
	add := func(name string, values []float32) {
		if module, _ := c.vectorizer(name); len(values) > 0 {
			vectors = append(vectors, adapters.Vector{Name: name, Values: values, Auto: module != ""})
		}
	}
	add("", o.Vector)
	for _, v := range slices.SortedFunc(slices.Values(o.Named), func(a, b adapters.Vector) int { return strings.Compare(a.Name, b.Name) }) {
		add(v.Name, v.Values)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Vectors)) {
		var values []float32
		if json.Unmarshal(o.Vectors[name], &values) != nil {
			multi = name
			continue
		}
		add(name, values)
	}
	return vectors, multi
}

// builder turns objects into records. It reuses its memory, so a record is valid only until the next is built.
type builder struct {
	class  *class
	record adapters.Record
	names  []string
	buffer []byte
}

func (b *builder) build(tenant string, o *object) *adapters.Record {
	b.record = adapters.Record{Key: b.class.key(address{tenant, o.ID}), Fields: b.record.Fields[:0]}
	b.names, b.buffer = b.names[:0], b.buffer[:0]
	b.add(adapters.Field{Name: adapters.FieldKey, Required: true, Fixed: true}, o.ID, "")
	if b.class.tenanted {
		b.add(adapters.Field{Name: adapters.FieldTenant, Required: true, Fixed: true}, tenant, "")
	}
	for name, value := range o.Properties {
		if value != nil {
			b.names = append(b.names, name)
		}
	}
	slices.Sort(b.names)
	for _, name := range b.names {
		dataType := b.class.types[name]
		b.add(adapters.Field{Name: name, Fixed: dataType == reference}, o.Properties[name], dataType)
	}
	return &b.record
}

func (b *builder) add(field adapters.Field, value any, dataType string) {
	start := len(b.buffer)
	b.buffer, field.Kind = appendValue(b.buffer, value, dataType)
	field.Value = slices.Clip(b.buffer[start:])
	b.record.Fields = append(b.record.Fields, field.Bounded())
}

func appendValue(to []byte, value any, dataType string) ([]byte, adapters.Kind) {
	switch v := value.(type) {
	case string:
		switch dataType {
		case "date":
			return append(to, v...), adapters.Scalar
		case "blob":
			if decoded, err := base64.StdEncoding.AppendDecode(to, []byte(v)); err == nil {
				return decoded, adapters.Binary
			}
		}
		return append(to, v...), adapters.Text
	case float64:
		return strconv.AppendFloat(to, v, 'f', -1, 64), adapters.Scalar
	case bool:
		return strconv.AppendBool(to, v), adapters.Scalar
	}
	return content.AppendJSON(to, value), adapters.JSON
}
