package rewrite

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"unrecall/adapters"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
)

// dropKeys takes the keys of erased records out of every field but a foreign key, which untag has seen to.
func (e Edit) dropKeys(r *adapters.Record) error {
	if len(e.Keys) == 0 {
		return nil
	}
	holds := func(text []byte) bool {
		return slices.ContainsFunc(e.Keys, func(key string) bool { return bytes.Contains(text, []byte(key)) })
	}
	var fields []adapters.Field
	for _, f := range r.Fields {
		whole := slices.Contains(e.Keys, string(f.Value))
		switch {
		case f.Dynamic && holds([]byte(f.Name)):
			continue
		case slices.Contains(e.Collection.Ignore, f.Name), e.Layout(e.Collection, r).IsLink(f.Name):
			fields = append(fields, f)
			continue
		case f.Fixed && holds(f.Value):
			return errors.New("its own key holds the key of an erased record, and cannot be changed")
		case whole && !f.Required:
			continue
		case whole && f.Typed:
			f.Value = []byte(uuid.Nil.String())
		case whole:
			f.Value = record.Blank(&f)
		case decode.IsText(f.Value):
			for _, key := range e.Keys {
				f.Value = withoutKey(f.Value, key)
			}
		}
		hidden := false
		if decode.Walk(f.Value, func(text []byte) { hidden = hidden || holds(text) }); hidden {
			return fmt.Errorf("the key of an erased record is inside an encoded value in %s", record.FieldName(&f))
		}
		fields = append(fields, f)
	}
	r.Fields = fields
	return nil
}

// withoutKey takes a key out of a text. In JSON, an element goes from its list and a member becomes null.
func withoutKey(value []byte, key string) []byte {
	if !bytes.Contains(value, []byte(key)) {
		return value
	}
	const space = " \t\r\n"
	for from, isJSON := 0, json.Valid(value); isJSON; {
		at := bytes.Index(value[from:], []byte(`"`+key+`"`))
		if at < 0 {
			break
		}
		before, after := bytes.TrimRight(value[:from+at], space), bytes.TrimLeft(value[from+at+len(key)+2:], space)
		switch from += at + 1; {
		case bytes.HasPrefix(after, []byte(":")) || bytes.HasSuffix(before, []byte(`\`)):
			continue
		case bytes.HasSuffix(before, []byte(",")):
			value = slices.Concat(before[:len(before)-1], after)
		case bytes.HasSuffix(before, []byte("[")):
			value = slices.Concat(before, bytes.TrimPrefix(after, []byte(",")))
		default:
			value = slices.Concat(before, []byte("null"), after)
		}
		from = max(len(before)-1, 0)
	}
	return bytes.ReplaceAll(value, []byte(key), []byte("[removed]"))
}
