package neo4j

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"unrecall/adapters"
)

// newProperties turns a change into a map for SET +=, or returns the reason for refusing. A reason never names a
// property, since an LLM may have put personal data in the name.
func newProperties(e element, record *adapters.Record, change adapters.Change) (properties params, refusal string) {
	const fixed = "labels and relationship types cannot be rewritten; delete the record instead"
	if slices.ContainsFunc(slices.Collect(maps.Values(e.properties)), untransmitted) {
		return nil, "it has a property of the type VECTOR, which cannot be made again from here; delete the record instead"
	}
	properties = params{}
	for _, name := range change.Clear {
		if old := record.Field(name); old != nil && old.Fixed {
			return nil, fixed
		}
		properties[name] = nil
	}
	for _, field := range change.Set {
		old := record.Field(field.Name)
		if old != nil && old.Fixed {
			return nil, fixed
		}
		if old != nil && bytes.Equal(old.Value, field.Value) {
			continue
		}
		value, ok := parse(field, e.properties[field.Name])
		if !ok {
			return nil, "a new value does not fit its property's type; delete the record instead"
		}
		properties[field.Name] = value
	}
	for _, v := range change.Vectors {
		// Refuse a vector of another length. Neo4j would accept it, and then silently drop the record from its vector index.
		if old, _ := e.properties[v.Name].([]any); len(v.Values) == 0 || len(old) > 0 && len(old) != len(v.Values) {
			return nil, "the new vector is not as long as the old; configure the embedder that the app uses"
		}
		properties[v.Name] = v.Values
	}
	return properties, ""
}

// parse converts a field's bytes to the type of the property's old value. For a new property it uses the field's Kind.
// Times and points are not supported, since they hold no names.
func parse(field adapters.Field, old any) (value any, ok bool) {
	if old == nil {
		old = map[adapters.Kind]any{adapters.Text: "", adapters.JSON: []any{}, adapters.Binary: []byte{}}[field.Kind]
	}
	text := string(field.Value)
	switch old := old.(type) {
	case string:
		return text, utf8.ValidString(text)
	case []byte:
		return []byte(text), true
	case []any:
		return parseList(field.Value, old)
	case int64:
		n, err := strconv.ParseInt(text, 10, 64)
		return n, err == nil
	case float64:
		f, err := strconv.ParseFloat(text, 64)
		return f, err == nil
	case bool:
		b, err := strconv.ParseBool(text)
		return b, err == nil
	}
	return nil, false
}

func parseList(data []byte, old []any) (value any, ok bool) {
	var item any = ""
	if len(old) > 0 {
		item = old[0]
	}
	switch item.(type) {
	case string:
		return listOf[string](data)
	case int64:
		return listOf[int64](data)
	case float64:
		return listOf[float64](data)
	case bool:
		return listOf[bool](data)
	}
	return nil, false
}

func listOf[T any](data []byte) (value any, ok bool) {
	var list []T
	err := json.Unmarshal(data, &list)
	return list, err == nil && list != nil
}
