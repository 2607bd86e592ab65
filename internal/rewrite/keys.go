package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"unrecall/adapters"
	"unrecall/internal/record"
	"unrecall/internal/text/redact"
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
