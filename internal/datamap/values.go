package datamap

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
)

// longestValue is longer than any id, name or address.
const longestValue = 256

// EachValue visits the short values in a record's fields and their JSON, with their dotted paths. For a list
// it visits each element.
func EachValue(r *adapters.Record, visit func(f *adapters.Field, path, value string)) {
	const deepest = 3
	var walk func(f *adapters.Field, path string, value gjson.Result, depth int)
	walk = func(f *adapters.Field, path string, value gjson.Result, depth int) {
		switch {
		case value.IsObject() && depth < deepest:
			value.ForEach(func(name, member gjson.Result) bool {
				walk(f, path+"."+name.Str, member, depth+1)
				return true
			})
		case value.IsArray() && depth < deepest:
			value.ForEach(func(_, element gjson.Result) bool {
				walk(f, path, element, deepest)
				return true
			})
		case (value.Type == gjson.String || value.Type == gjson.Number) && len(value.String()) <= longestValue && value.String() != "":
			visit(f, path, value.String())
		}
	}
	for i := range r.Fields {
		f := &r.Fields[i]
		if len(f.Value) > 0 && (f.Kind == adapters.JSON || (f.Value[0] == '{' || f.Value[0] == '[') && gjson.ValidBytes(f.Value)) {
			walk(f, f.Name, gjson.ParseBytes(f.Value), 0)
		} else if len(f.Value) > 0 && len(f.Value) <= longestValue {
			visit(f, f.Name, string(f.Value))
		}
	}
}

// pathsIn returns the paths at which a record has a short value.
func pathsIn(r *adapters.Record) (paths []string) {
	EachValue(r, func(_ *adapters.Field, path, _ string) {
		paths = append(paths, strings.TrimPrefix(path, adapters.FieldValue+"."))
	})
	return slices.Compact(paths)
}

// fieldsOf returns the names of a record's non-empty fields that pass a test. It skips dynamic fields, whose names come
// from the data and not from a schema.
func fieldsOf(r *adapters.Record, pass func(*adapters.Field) bool) (names []string) {
	for i := range r.Fields {
		if f := &r.Fields[i]; !f.Dynamic && len(f.Value) > 0 && pass(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

// IsNumber reports whether a value is written as a number.
func IsNumber(value string) bool {
	return gjson.Valid(value) && gjson.Parse(value).Type == gjson.Number
}
