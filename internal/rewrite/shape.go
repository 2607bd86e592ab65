package rewrite

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/redact"
	"unrecall/internal/text/shape"
)

// keepsShape rejects an edit that would change a field's structure, so that the app could no longer read it.
func keepsShape(before, after *adapters.Record) error {
	old := make(map[string][]byte, len(before.Fields))
	for _, f := range before.Fields {
		old[f.Name] = f.Value
	}
	for i := range after.Fields {
		f := &after.Fields[i]
		if bytes.Equal(old[f.Name], f.Value) {
			continue
		}
		err := shape.Of(old[f.Name]).Check(f.Value)
		if err == nil && f.Kind == adapters.JSON && gjson.ValidBytes(old[f.Name]) && !gjson.ValidBytes(f.Value) {
			err = shape.ErrUnparsed
		}
		if err != nil {
			return fmt.Errorf("the rewrite would break %s: %w; choose delete or keep, or mend the record by hand", record.FieldName(f), err)
		}
	}
	return nil
}

// Shapes returns a sample of the shapes of the fields that a change sets, for verification to check. It holds no text.
func Shapes(change adapters.Change) map[string]shape.Shape {
	const mostFields, mostPlaces = 8, 24
	shapes := map[string]shape.Shape{}
	for _, f := range change.Set {
		if s := shape.Of(f.Value); len(s) > 0 && len(shapes) < mostFields {
			shapes[f.Name] = s.Sample(mostPlaces)
		}
	}
	return shapes
}

// dropMembers removes whole members of a set, list or map, where editing would leave a broken member.
// Examples are reply:40:uid:17 for the subject 17, and a hash field that holds only the subject's name.
func (e Edit) dropMembers(r *adapters.Record) {
	if e.Action == plan.Anonymize {
		return
	}
	original := shallow(r)
	r.Fields = slices.DeleteFunc(r.Fields, func(f adapters.Field) bool {
		return f.Dynamic && !f.Fixed && (len(e.ShortIDsIn(e.Collection, &original, &f, []byte(f.Name))) > 0 ||
			strings.ContainsAny(f.Name, "0123456789") && e.Matcher.Is(string(f.Value)))
	})
	for i := range r.Fields {
		f := &r.Fields[i]
		var spans [][2]int
		for _, place := range e.ShortIDsIn(e.Collection, &original, f, f.Value) {
			if span := [2]int{place.Start, place.End}; redact.IsMember(f.Value, span) {
				spans = append(spans, span)
			}
		}
		if len(spans) > 0 && !f.Fixed && !slices.Contains(e.Collection.Ignore, f.Name) {
			f.Value = redact.Spans(f.Value, spans)
		}
	}
}

// members counts the members of a key-value record that is a hash, set, list or map. It is zero for other
// records.
func members(r *adapters.Record) (n int) {
	if r.Field(adapters.FieldKey) == nil || r.Field(adapters.FieldLabels) != nil {
		return 0
	}
	for _, f := range r.Fields {
		if f.Dynamic {
			n++
		} else if whole := gjson.ParseBytes(f.Value); f.Name == adapters.FieldValue && whole.Type == gjson.JSON {
			whole.ForEach(func(_, _ gjson.Result) bool { n++; return true })
		}
	}
	return n
}
