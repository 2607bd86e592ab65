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

// dropKeys takes the keys of erased records out of every field but a foreign key, which untag has seen to.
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

// lostItsName reports whether a record that nobody else has a part in was filed under a key made of the
// subject's id, such as u_1001_notes.txt, and says nothing. With that blanked, no app could find it again.
func (e Edit) lostItsName(before, after *adapters.Record, texts []string) bool {
	blanked := slices.ContainsFunc(after.Fields, func(f adapters.Field) bool {
		was := before.Field(f.Name)
		return f.Required && len(f.Value) == 0 && was != nil && shape.IsReference(string(was.Value)) && e.mentions(was.Value)
	})
	return blanked && len(record.Select(after, e.Collection.Owner)) == 0 &&
		!slices.ContainsFunc(texts, func(text string) bool { return !shape.IsReference(text) }) &&
		!slices.ContainsFunc(after.Fields, func(f adapters.Field) bool { return len(e.Matcher.Read(f.Value).Others) > 0 })
}
