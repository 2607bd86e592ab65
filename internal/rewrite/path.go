package rewrite

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"unrecall/adapters"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
)

// restore copies the values at the paths in aside from the original field into its new value.
func restore(original *adapters.Record, f *adapters.Field, value []byte, aside []string) []byte {
	for _, path := range aside {
		if at, inner := record.Locate(original, path); at == f && inner != "" {
			if was := gjson.GetBytes(f.Value, inner); was.Exists() {
				value, _ = sjson.SetRawBytes(value, inner, []byte(was.Raw)) // cannot fail: the path was just read
			}
		}
	}
	return value
}

// replaceText replaces a text that is a whole value, or a whole string in JSON.
func replaceText(value []byte, old, replacement string) []byte {
	if string(value) == old {
		return []byte(replacement)
	}
	if !json.Valid(value) {
		return value
	}
	var out []byte
	for {
		start := bytes.IndexByte(value, '"')
		if start < 0 {
			return append(out, value...)
		}
		literal := gjson.ParseBytes(value[start:])
		out = append(out, value[:start]...)
		if literal.Str == old {
			out = append(out, decode.Quote(replacement)...)
		} else {
			out = append(out, literal.Raw...)
		}
		value = value[start+len(literal.Raw):]
	}
}
