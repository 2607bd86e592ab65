package record

import (
	"bytes"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"unrecall/adapters"
	"unrecall/internal/text/decode"
)

var date = regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?)?`)

// Blank returns an empty value that still fits a field's type. An enum or a UUID has no such value, and is
// returned unchanged.
func Blank(f *adapters.Field) []byte {
	text := string(f.Value)
	_, notNumber := strconv.ParseFloat(text, 64)
	_, notAddress := netip.ParseAddr(strings.Split(text, "/")[0])
	switch isJSON := f.Kind == adapters.JSON || gjson.Valid(text); {
	case isJSON && strings.HasPrefix(text, "{"):
		return []byte("{}")
	case isJSON && strings.HasPrefix(text, "["):
		return []byte("[]")
	case text == "null": // keep JSON null: ORMs store None that way, and fail on an empty string
		return f.Value
	case isJSON && strings.HasPrefix(text, `"`) && decode.IsJSON([]byte(gjson.Parse(text).Str)): // JSON that was encoded twice
		return gjson.AppendJSONString(nil, string(Blank(&adapters.Field{Kind: adapters.JSON, Value: []byte(gjson.Parse(text).Str)})))
	case f.Kind == adapters.JSON, isJSON && strings.HasPrefix(text, `"`):
		return []byte(`""`)
	case f.Kind != adapters.Scalar && !f.Typed && !date.MatchString(text):
		return []byte{}
	case date.MatchString(text) && counterOrTime.MatchString(text), len(text) == len("2006-01-02") && date.MatchString(text):
		const epoch = "1970-01-01 00:00:00"
		at := len(date.FindString(text))
		blank := []byte(epoch[:min(at, len(epoch))] + text[at:])
		if at > len("2006-01-02") {
			blank[10] = text[10]
		}
		return blank
	case f.Kind != adapters.Scalar && !f.Typed:
		return []byte{}
	case notNumber == nil:
		return []byte("0")
	case notAddress == nil:
		return []byte("0.0.0.0")
	}
	return f.Value
}

// Empty sets every field to null, or to a blank value if the field is required. It keeps the key, the given
// paths, and required links such as foreign keys. It reports whether the record changed. The record must be a
// clone.
func Empty(r *adapters.Record, paths, links []string) (changed bool) {
	whole, inside := map[string]bool{}, map[string][]byte{}
	for _, path := range paths {
		switch f, inner := Locate(r, path); {
		case f == nil:
		case inner == "":
			whole[f.Name] = true
		case gjson.GetBytes(f.Value, inner).Exists():
			// Cannot fail: the path was just read.
			inside[f.Name], _ = sjson.SetRawBytes(inside[f.Name], inner, []byte(gjson.GetBytes(f.Value, inner).Raw))
		}
	}
	var fields []adapters.Field
	for _, f := range r.Fields {
		was := f.Value
		switch {
		case f.Fixed || whole[f.Name] || f.Required && slices.Contains(links, f.Name):
		case inside[f.Name] != nil:
			if gjson.GetBytes(was, `@pretty:{"sortKeys":true}`).Raw != gjson.GetBytes(inside[f.Name], `@pretty:{"sortKeys":true}`).Raw {
				f.Value = inside[f.Name]
			}
		case f.Required:
			f.Value = Blank(&f)
		default:
			changed = true
			continue
		}
		fields, changed = append(fields, f), changed || !bytes.Equal(was, f.Value) && f.Kind != adapters.Scalar
	}
	r.Fields = fields
	return changed
}
