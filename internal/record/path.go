// Package record reads records as the config describes them: values by path, the text to search, and the
// version. It does no I/O, and depends on internal/text and packages adapters, config and keyring.
package record

import (
	"net/url"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// Locate returns the field that a dotted path starts in, and the rest as a gjson path.
// The field is nil if the record has none.
func Locate(r *adapters.Record, path string) (field *adapters.Field, inner string) {
	// A field's own name may hold dots, so the longest name wins.
	if f := r.Field(path); f != nil {
		return f, ""
	}
	for end := strings.LastIndexByte(path, '.'); end > 0; end = strings.LastIndexByte(path[:end], '.') {
		if f := r.Field(path[:end]); f != nil {
			return f, escape(strings.TrimPrefix(path[end:], "."))
		}
	}
	return r.Field(adapters.FieldValue), escape(path)
}

func escape(path string) string {
	if !strings.ContainsAny(path, `\*?#@|!{[:`) {
		return path
	}
	parts := strings.Split(path, ".")
	for i, part := range parts {
		parts[i] = gjson.Escape(part)
	}
	return strings.Join(parts, ".")
}

// get is like gjson.Get, but also looks into JSON that is stored in a string.
func get(json, path string) gjson.Result {
	if result := gjson.Get(json, path); result.Exists() {
		return result
	}
	if outer, below, ok := splitAtString(json, path); ok {
		return get(gjson.Get(json, outer).Str, below)
	}
	return gjson.Result{}
}

// splitAtString splits a path at the first string value that the path continues into.
func splitAtString(json, path string) (outer, below string, ok bool) {
	for i := range len(path) {
		if path[i] == '.' && gjson.Get(json, path[:i]).Type == gjson.String {
			return path[:i], path[i+1:], true
		}
	}
	return "", "", false
}

// view reads bytes as a string without copying: a scan does this for every row.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Each visits the non-empty values at a path: each element, if it is a list. Like the record's
// bytes, the strings are only valid until the scan moves on.
func Each(r *adapters.Record, path string, visit func(value string)) {
	f, inner := Locate(r, path)
	if f == nil || len(f.Value) == 0 {
		return
	}
	switch text := view(f.Value); {
	case inner != "":
		eachAt(text, inner, visit)
	case f.Kind == adapters.JSON || text[0] == '[' && gjson.Valid(text):
		eachOf(gjson.Parse(text), visit)
	default:
		visit(text)
	}
}

// eachAt follows a path into JSON. Where the path meets a list, it goes on in every element: members.id is each member's id.
func eachAt(json, path string, visit func(value string)) {
	if result := get(json, path); result.Exists() {
		eachOf(result, visit)
	} else if list, below, ok := splitAtList(json, path); ok {
		list.ForEach(func(_, element gjson.Result) bool {
			if element.Type == gjson.JSON {
				eachAt(element.Raw, below, visit)
			}
			return true
		})
	}
}

// splitAtList returns the first list that a path leads into, and the rest of the path.
func splitAtList(json, path string) (list gjson.Result, below string, ok bool) {
	list, below, ok = gjson.Parse(json), path, true
	for ok && list.IsObject() {
		var member string
		if member, below, ok = strings.Cut(below, "."); ok {
			list = list.Get(member)
		}
	}
	return list, below, ok && list.IsArray()
}

func eachOf(result gjson.Result, visit func(value string)) {
	one := func(_, element gjson.Result) bool {
		if value := element.String(); value != "" {
			visit(value)
		}
		return true
	}
	if result.IsArray() {
		result.ForEach(one)
	} else {
		one(result, result)
	}
}

// Values returns copies of the values at a path.
func Values(r *adapters.Record, path string) []string {
	return Select(r, []config.Selector{{Path: path}})
}

// Text returns the text at a path, and whether the record has the path at all. JSON that is not a
// string is given as it is written.
func Text(r *adapters.Record, path string) (string, bool) {
	f, inner := Locate(r, path)
	switch {
	case f == nil:
		return "", false
	case inner != "":
		result := get(string(f.Value), inner)
		return result.String(), result.Exists()
	case f.Kind == adapters.JSON:
		return gjson.ParseBytes(f.Value).String(), true
	}
	return string(f.Value), true
}

// EachSelected is like Each, but takes selectors instead of a path.
func EachSelected(r *adapters.Record, selectors []config.Selector, visit func(value string)) {
	for _, s := range selectors {
		if len(s.Where) > 0 && !applies(s, r) {
			continue
		}
		if s.Pattern == nil {
			Each(r, s.Path, visit)
			continue
		}
		Each(r, s.Path, func(value string) {
			for _, at := range s.Pattern.FindAllStringSubmatchIndex(value, -1) {
				if part := picked(value, at); part != "" {
					visit(part)
				}
			}
		})
	}
}

// applies reports whether the record has the values that a selector's `where` requires.
func applies(s config.Selector, r *adapters.Record) bool {
	for path, wanted := range s.Where {
		has := false
		if Each(r, path, func(value string) { has = has || slices.Contains(wanted, value) }); !has {
			return false
		}
	}
	return true
}

// picked returns the text of the pattern's capture group in one match.
func picked(value string, match []int) string {
	if match[2] < 0 {
		return ""
	}
	part := value[match[2]:match[3]]
	// Parts of a compound string are often URL-escaped so that they cannot contain the separator.
	if decoded, err := url.PathUnescape(part); err == nil {
		return decoded
	}
	return part
}

// Select returns copies of the selected values.
func Select(r *adapters.Record, selectors []config.Selector) []string {
	var values []string
	EachSelected(r, selectors, func(value string) { values = append(values, strings.Clone(value)) })
	return values
}
