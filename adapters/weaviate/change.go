package weaviate

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/weaviate/weaviate/entities/models"

	"unrecall/adapters"
)

// newProperties returns the properties that a change alters, with nil for a removed one, or the reason for refusing. It
// refuses an undeclared property, which Weaviate would add to the schema.
func (c *class) newProperties(record *adapters.Record, change adapters.Change) (properties map[string]any, refusal string) {
	const fixed = "an object's UUID, tenant and references cannot be rewritten; delete it instead"
	properties = map[string]any{}
	for _, name := range change.Clear {
		if old := record.Field(name); old != nil && old.Fixed {
			return nil, fixed
		} else if old != nil {
			properties[name] = nil
		}
	}
	for _, field := range change.Set {
		old := record.Field(field.Name)
		if old != nil && old.Fixed || c.types[field.Name] == reference {
			return nil, fixed
		}
		if old != nil && bytes.Equal(old.Value, field.Value) {
			continue
		}
		i := slices.IndexFunc(c.Properties, func(p *models.Property) bool { return p.Name == field.Name })
		if i < 0 {
			return nil, "the change sets a property that " + c.name + " does not have; check the config"
		}
		value, ok := parse(field.Value, c.Properties[i])
		if !ok {
			return nil, fmt.Sprintf("the new value of %s is not a valid %s; delete the object instead", field.Name, c.types[field.Name])
		}
		properties[field.Name] = value
	}
	return properties, ""
}

func parse(data []byte, p *models.Property) (value any, ok bool) {
	switch p.DataType[0] {
	case "text", "string", "uuid", "date":
		return string(data), utf8.Valid(data)
	case "blob":
		return base64.StdEncoding.EncodeToString(data), true
	}
	if json.Unmarshal(data, &value) != nil {
		return nil, false
	}
	return value, declared(value, p.NestedProperties)
}

// declared reports whether all the keys in a value are among an object type's nested properties.
func declared(value any, nested []*models.NestedProperty) bool {
	if len(nested) == 0 {
		return true
	}
	switch v := value.(type) {
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !declared(item, nested) })
	case map[string]any:
		for name, item := range v {
			i := slices.IndexFunc(nested, func(p *models.NestedProperty) bool { return p.Name == name })
			if i < 0 || !declared(item, nested[i].NestedProperties) {
				return false
			}
		}
	}
	return true
}

// checkVectors returns a reason for refusing if the change would leave a vector invalid or out of date.
func (c *class) checkVectors(record *adapters.Record, change adapters.Change, properties map[string]any) (refusal string) {
	for _, v := range change.Vectors {
		if _, named := c.VectorConfig[v.Name]; !named && (v.Name != "" || c.VectorIndexType == "") {
			return "the change sets a vector that " + c.name + " does not have; check the config"
		}
		// Check the length here, because Weaviate may store the object before its index rejects the vector.
		wrong := func(old adapters.Vector) bool { return old.Name == v.Name && len(old.Values) != len(v.Values) }
		if len(v.Values) == 0 || slices.ContainsFunc(record.Vectors, wrong) {
			return "the new vector is not as long as the old; configure the embedder that the app uses"
		}
	}
	for _, v := range record.Vectors {
		given := slices.ContainsFunc(change.Vectors, func(given adapters.Vector) bool { return given.Name == v.Name })
		if stale := c.unnoticed(v.Name, properties); stale != "" && !given {
			return "Weaviate embeds " + stale + " but keeps the old vector when only that changes; delete the object instead"
		}
	}
	return ""
}

// unnoticed returns a changed property that feeds the vector but would not make Weaviate recompute it, or "". Weaviate
// recomputes a vector only when a text or blob property changes.
func (c *class) unnoticed(vector string, changed map[string]any) (property string) {
	_, settings := c.vectorizer(vector)
	sources, _ := settings["properties"].([]any)
	for _, source := range sources {
		name, _ := source.(string)
		if _, ok := changed[name]; !ok {
			continue
		}
		if slices.Contains([]string{"text", "text[]", "blob"}, c.types[name]) {
			return ""
		}
		property = name
	}
	return property
}
