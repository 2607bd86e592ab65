package rewrite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
)

// remove takes the unwanted values out of the selected paths: an element from its list, a member
// from its JSON, or the whole field.
func remove(r *adapters.Record, selectors []config.Selector, unwanted func(string) bool) error {
	for _, s := range selectors {
		drop := func(value string) bool { return unwanted(record.Pick(s, value)) }
		if !slices.ContainsFunc(record.Values(r, s.Path), drop) {
			continue
		}
		f, inner := record.Locate(r, s.Path)
		name, held := fieldName(f), gjson.ParseBytes(f.Value)
		if inner != "" {
			held = held.Get(inner)
		}
		var err error
		switch {
		case f.Fixed:
			return fmt.Errorf("%s is part of the key", name)
		case held.IsArray() && inner == "":
			f.Value = without(held, drop)
		case held.IsArray():
			f.Value, err = sjson.SetRawBytes(f.Value, inner, without(held, drop))
		case inner != "":
			f.Value, err = sjson.DeleteBytes(f.Value, inner)
		case f.Required:
			return fmt.Errorf("%s cannot be null", name)
		default:
			gone := f.Name
			r.Fields = slices.DeleteFunc(r.Fields, func(g adapters.Field) bool { return g.Name == gone })
		}
		if err != nil || slices.ContainsFunc(record.Values(r, s.Path), drop) {
			return fmt.Errorf("it is inside an encoded value in %s", name)
		}
	}
	return nil
}

func without(list gjson.Result, drop func(string) bool) []byte {
	var kept []string
	for _, element := range list.Array() {
		if !drop(element.String()) {
			kept = append(kept, element.Raw)
		}
	}
	return []byte("[" + strings.Join(kept, ",") + "]")
}

// restore puts the paths that were set aside back into a field's new value.
func restore(original *adapters.Record, f *adapters.Field, value []byte, aside []string) []byte {
	for _, path := range aside {
		if at, inner := record.Locate(original, path); at == f && inner != "" {
			if was := gjson.GetBytes(f.Value, inner); was.Exists() {
				value, _ = sjson.SetRawBytes(value, inner, []byte(was.Raw)) // the path was just read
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
			out = gjson.AppendJSONString(out, replacement)
		} else {
			out = append(out, literal.Raw...)
		}
		value = value[start+len(literal.Raw):]
	}
}
