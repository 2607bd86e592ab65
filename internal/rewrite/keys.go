package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"unrecall/adapters"
	"unrecall/internal/record"
	"unrecall/internal/text/redact"
	"unrecall/internal/text/shape"
)

// dropKeys removes the keys of erased records from every field except foreign keys, which untag handles.
func (e Edit) dropKeys(r *adapters.Record) error {
	if len(e.Keys) == 0 {
		return nil
	}
	keys := redact.NewKeys(e.Keys...)
	var fields []adapters.Field
	for _, f := range r.Fields {
		switch {
		case f.Dynamic && keys.In([]byte(f.Name)):
			continue
		case slices.Contains(e.Collection.Ignore, f.Name), e.Layout(e.Collection, r).IsLink(f.Name), !keys.In(f.Value):
			fields = append(fields, f)
			continue
		case f.Fixed:
			return errors.New("its own key holds the key of an erased record, and cannot be changed")
		}
		switch rest := keys.Without(f.Value); {
		case keys.In(rest):
			return fmt.Errorf("the key of an erased record is inside an encoded value in %s", record.FieldName(&f))
		case len(rest) > 0:
			f.Value = rest
		case !f.Required:
			continue
		case f.Typed:
			f.Value = []byte(uuid.Nil.String())
		default:
			f.Value = record.Blank(&f)
		}
		fields = append(fields, f)
	}
	r.Fields = fields
	return nil
}

// lostItsName reports whether the edit blanked a required name that was built from the subject's id, such as
// u_1001_notes.txt, in a record with no text and no other owner or party. No app could find that record
// again.
func (e Edit) lostItsName(before, after *adapters.Record, texts []string) bool {
	blanked := slices.ContainsFunc(after.Fields, func(f adapters.Field) bool {
		was := before.Field(f.Name)
		return f.Required && len(f.Value) == 0 && was != nil && shape.IsReference(string(was.Value)) && e.mentions(was.Value)
	})
	return blanked && len(record.Select(after, e.Collection.Owner)) == 0 &&
		!slices.ContainsFunc(texts, func(text string) bool { return !shape.IsReference(text) }) &&
		!slices.ContainsFunc(after.Fields, func(f adapters.Field) bool { return len(e.Matcher.Read(f.Value).Others) > 0 })
}
