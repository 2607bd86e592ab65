package mongodb

import (
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
	"unrecall/internal/text/decode"
)

// Why a document cannot be rewritten. A field's name can be data, so none is given.
var (
	errFixed = errors.New("_id, a GridFS file's content and a field that the document lacks cannot be rewritten; delete the record instead")
	errType  = errors.New("a new value does not fit the BSON type of the old one; if it is a person's id, " +
		"list its path under `refers`, and let any `ghost` be of that type, such as 24 zeros for an ObjectId; or delete the document")
	errVector = errors.New("the new vector has another length than the old one, or the old one is quantized; check the embedder's model, or delete the document instead")
)

// edits returns the stages of an update that makes a change. The document's fields keep their order and their types.
func edits(doc bson.Raw, change adapters.Change) (bson.A, error) {
	stages, values := bson.A{}, map[string]any{}
	for _, f := range change.Set {
		old, err := doc.LookupErr(f.Name)
		if err != nil || f.Name == idField {
			return nil, errFixed
		}
		if values[f.Name], err = retyped(old, f.Value); err != nil {
			return nil, err
		}
	}
	for _, v := range change.Vectors {
		old, ok := doc.Lookup(v.Name), false
		if old.Type == bson.TypeArray || old.Type == bson.TypeBinary {
			values[v.Name], ok = encodeVector(old, v.Values)
		}
		if !ok {
			return nil, errVector
		}
	}
	if slices.Contains(change.Clear, idField) || slices.Contains(change.Clear, adapters.FieldValue) {
		return nil, errFixed
	}
	// Unlike $set, $setField takes a name with a dot or a dollar sign in it as one name.
	set := func(name string, value any) {
		stages = append(stages, command("$replaceWith", command("$setField", command("field", command("$literal", name), "input", "$$ROOT", "value", value))))
	}
	for name, value := range values {
		set(name, command("$literal", value))
	}
	for _, name := range change.Clear {
		set(name, "$$REMOVE")
	}
	return stages, nil
}

// retyped undoes the function field: it reads a field's new bytes as a value of the old one's type.
func retyped(old bson.RawValue, value []byte) (any, error) {
	switch subtype, _, isBinary := old.BinaryOK(); {
	case isBinary && !isUUID(old):
		return bson.Binary{Subtype: subtype, Data: value}, nil
	case old.Type != bson.TypeEmbeddedDocument && old.Type != bson.TypeArray:
		return fromText(old, string(value))
	case !gjson.ValidBytes(value):
		return nil, errType
	}
	l := leaves{same: map[string][]bson.RawValue{}, typical: map[string]bson.RawValue{}}
	l.collect("", old)
	return l.rebuild("", gjson.ParseBytes(value))
}

// fromText converts text that appendText wrote, and that may have been edited, back to a BSON value like old.
func fromText(old bson.RawValue, text string) (value any, err error) {
	switch old.Type {
	case bson.TypeString, bson.TypeNull:
		value = text
	case bson.TypeSymbol:
		value = bson.Symbol(text)
	case bson.TypeJavaScript:
		value = bson.JavaScript(text)
	case bson.TypeObjectID:
		value, err = bson.ObjectIDFromHex(text)
	case bson.TypeInt32:
		var n int64
		n, err = strconv.ParseInt(text, 10, 32)
		value = int32(n)
	case bson.TypeInt64:
		value, err = strconv.ParseInt(text, 10, 64)
	case bson.TypeDouble:
		value, err = strconv.ParseFloat(text, 64)
	case bson.TypeDecimal128:
		value, err = bson.ParseDecimal128(text)
	case bson.TypeBoolean:
		value, err = strconv.ParseBool(text)
	case bson.TypeDateTime:
		value, err = time.Parse(time.RFC3339Nano, text)
	case bson.TypeBinary:
		subtype, was := old.Binary()
		data := []byte(text)
		if isUUID(old) {
			var id uuid.UUID
			id, err = uuid.Parse(text)
			data = id[:]
		} else if !decode.IsText(was) {
			data, err = base64.StdEncoding.DecodeString(text)
		}
		value = bson.Binary{Subtype: subtype, Data: data}
	default:
		err = errType
	}
	if err != nil {
		return nil, errType // do not return the parser's error, which quotes customer data
	}
	return value, nil
}

// leaves remembers the BSON types inside a nested value, which its JSON form loses. A rewrite can remove array
// elements, so paths have no array indexes, and an unchanged value is recognized by its text.
type leaves struct {
	// same holds the document's old values, so that unchanged text gets its old BSON value back. Each is stored under its path and text,
	// and also under its text alone, in case a rewrite renames a key.
	same map[string][]bson.RawValue
	// typical has an old value for each path and JSON type. A new value there takes its BSON type.
	typical map[string]bson.RawValue
}

func leafType(j gjson.Result) string { return "\x00" + j.Type.String() + "\x00" }

func leafText(j gjson.Result) string {
	if j.Type == gjson.String {
		return j.Str
	}
	return j.Raw
}

func (l leaves) collect(path string, v bson.RawValue) {
	if _, packed := packedScalar(v); !packed && (v.Type == bson.TypeEmbeddedDocument || v.Type == bson.TypeArray) {
		for name, member := range elements(v.Value) {
			if v.Type == bson.TypeArray {
				name = nil
			}
			l.collect(path+"."+string(name), member)
		}
		return
	}
	j := gjson.ParseBytes(appendJSON(nil, v))
	for _, at := range []string{path, "anywhere"} {
		l.same[at+leafType(j)+leafText(j)] = append(l.same[at+leafType(j)+leafText(j)], v)
	}
	if _, known := l.typical[path+leafType(j)]; !known || v.Type == bson.TypeString {
		l.typical[path+leafType(j)] = v
	}
}

func (l leaves) rebuild(path string, j gjson.Result) (value any, err error) {
	if j.Type == gjson.JSON {
		document, array := bson.D{}, bson.A{}
		j.ForEach(func(name, member gjson.Result) bool {
			value, err = l.rebuild(path+"."+name.Str, member)
			document, array = append(document, bson.E{Key: name.Str, Value: value}), append(array, value)
			return err == nil
		})
		if j.IsArray() {
			return array, err
		}
		return document, err
	}
	here := path + leafType(j) + leafText(j)
	if same := l.same[here]; len(same) > 0 {
		l.same[here] = same[min(1, len(same)-1):]
		return same[0], nil
	}
	if old, ok := l.typical[path+leafType(j)]; ok {
		return fromText(old, leafText(j))
	}
	if same := l.same["anywhere"+strings.TrimPrefix(here, path)]; len(same) > 0 {
		return same[0], nil
	}
	if _, wasNumber := l.typical[path+leafType(gjson.Result{Type: gjson.Number})]; wasNumber && j.Type == gjson.String {
		return nil, errType
	}
	return j.Value(), nil
}
