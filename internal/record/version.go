package record

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
)

// maxDepth is how deep into JSON Version looks for counters to ignore. Deeper JSON is hashed as it is
// written.
const maxDepth = 32

var counterOrTime = regexp.MustCompile(`^(-?\d+(\.\d+)?|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*( ?(Z|UTC|[+-][\d:]+))?)$`)

func isCounterOrTime(text string) bool {
	return text != "" && (text[0]-'0' < 10 || text[0] == '-') && counterOrTime.MatchString(text)
}

// Searched returns a field's value without what the collection ignores. It is nil if all is ignored.
func Searched(r *adapters.Record, f *adapters.Field, c *config.Collection) []byte {
	value := f.Value
	for _, path := range c.Ignore {
		switch ignored, inner := Locate(r, path); {
		case ignored != f:
		case inner == "":
			return nil
		case gjson.GetBytes(value, inner).Exists():
			value, _ = sjson.DeleteBytes(value, inner) // cannot fail: the path was just found
		}
	}
	return value
}

// Ref returns the keyed digest of a record's location: its destination, collection and key.
func Ref(key keyring.Key, c *config.Collection, recordKey string) keyring.Digest {
	return key.Digest("ref", c.Destination, c.Name, recordKey)
}

// Version returns the keyed digest of a record's owners, references, sources and text. It ignores counters,
// timestamps and the order of JSON members, which stores change by themselves.
func Version(key keyring.Key, r *adapters.Record, c *config.Collection) keyring.Digest {
	parts := make([][2]string, 0, len(r.Fields))
	add := func(label string, values ...string) {
		label, rest, cut := strings.Cut(label, "\x00") // keeps the sort order, and so stored digests, the same as for joined strings
		for _, value := range values {
			if cut {
				value = rest + "\x00" + value
			}
			parts = append(parts, [2]string{label, value})
		}
	}
	add("$owner", Select(r, c.Owner)...)
	add("$refers", Select(r, c.Refers)...)
	add("$conversation", Select(r, c.Conversation)...)
	add("$source", Sources(r, c)...)
	add("$ends", r.Ends...)

	var walk func(path string, value gjson.Result, depth int)
	walk = func(path string, value gjson.Result, depth int) {
		switch {
		case slices.ContainsFunc(c.Twins, func(t config.Twin) bool { return t.Field == path }):
		case value.Type == gjson.JSON && depth < maxDepth:
			value.ForEach(func(name, member gjson.Result) bool {
				walk(path+"."+name.Str, member, depth+1)
				return true
			})
		case value.Type == gjson.JSON, value.Type == gjson.String && !isCounterOrTime(value.Str):
			add(path, value.String())
		}
	}
	for i := range r.Fields {
		f := &r.Fields[i]
		text := view(Searched(r, f, c))
		switch {
		case f.Kind == adapters.Scalar || text == "":
		case f.Kind == adapters.JSON || text[0] == '{' && gjson.Valid(text):
			walk(f.Name, gjson.Parse(text), 0)
		default:
			walk(f.Name, gjson.Result{Type: gjson.String, Str: text}, 0)
		}
	}
	slices.SortFunc(parts, func(a, b [2]string) int {
		if a[0] != b[0] {
			return strings.Compare(a[0], b[0])
		}
		return strings.Compare(a[1], b[1])
	})
	return key.DigestJoined(parts, "version")
}
