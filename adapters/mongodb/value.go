package mongodb

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"iter"
	"math"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"unrecall/adapters"
	"unrecall/internal/text/decode"
)

// elements gives the names and values of a document or an array. Unlike bson.Raw.Elements, it allocates nothing.
func elements(doc []byte) iter.Seq2[[]byte, bson.RawValue] {
	return func(yield func([]byte, bson.RawValue) bool) {
		for rest := doc[4 : len(doc)-1]; len(rest) > 0; {
			element, after, ok := bsoncore.ReadElement(rest)
			if !ok {
				return // the server stores only valid documents
			}
			name := element.KeyBytes()
			if rest = after; !yield(name, bson.RawValue{Type: bson.Type(element[0]), Value: element[len(name)+2:]}) {
				return
			}
		}
	}
}

func isNull(v bson.RawValue) bool { return v.Type == bson.TypeNull || v.Type == bson.TypeUndefined }

func isUUID(v bson.RawValue) bool {
	subtype, data, ok := v.BinaryOK()
	return ok && len(data) == len(uuid.UUID{}) && (subtype == bson.TypeBinaryUUID || subtype == bson.TypeBinaryUUIDOld)
}

// isData reports whether a field's name looks like data, such as an id or an e-mail address, and not like an identifier
// in code.
func isData(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && (!unicode.IsDigit(r) || i == 0 || i < len(name)-1) {
			return true
		}
	}
	return name == ""
}

// field describes a value at the top of a document. Text that has to be made is appended to the buffer.
func field(name string, dynamic bool, v bson.RawValue, buffer *[]byte) adapters.Field {
	f := adapters.Field{Name: name, Kind: adapters.Text, Dynamic: dynamic, Required: name == idField, Fixed: name == idField}
	switch v.Type {
	case bson.TypeString:
		f.Value = stringBytes(v)
		return f
	case bson.TypeBinary:
		if f.Typed = isUUID(v); !f.Typed {
			f.Kind = adapters.Binary
			_, f.Value = v.Binary()
			return f
		}
	case bson.TypeObjectID:
		f.Typed = true
	case bson.TypeEmbeddedDocument, bson.TypeArray:
		f.Kind = adapters.JSON
	case bson.TypeInt32, bson.TypeInt64, bson.TypeDouble, bson.TypeDecimal128, bson.TypeBoolean, bson.TypeDateTime, bson.TypeTimestamp:
		f.Kind = adapters.Scalar
	default:
	}
	start := len(*buffer)
	if f.Kind == adapters.JSON {
		*buffer = appendJSON(*buffer, v)
	} else {
		*buffer = appendText(*buffer, v)
	}
	f.Value = (*buffer)[start:len(*buffer):len(*buffer)]
	return f
}

// stringBytes leaves out the length before a BSON string and the zero after it.
func stringBytes(v bson.RawValue) []byte { return v.Value[4 : len(v.Value)-1 : len(v.Value)-1] }

// appendText writes a value as the app would print it: an ObjectId as its hex, a date in RFC 3339, and
// bytes that are no text in base64.
func appendText(out []byte, v bson.RawValue) []byte {
	switch v.Type {
	case bson.TypeString, bson.TypeSymbol, bson.TypeJavaScript:
		return append(out, stringBytes(v)...)
	case bson.TypeObjectID:
		return hex.AppendEncode(out, v.Value)
	case bson.TypeInt32, bson.TypeInt64:
		return strconv.AppendInt(out, v.AsInt64(), 10)
	case bson.TypeDouble:
		return strconv.AppendFloat(out, v.Double(), 'f', -1, 64)
	case bson.TypeDecimal128:
		return append(out, v.Decimal128().String()...)
	case bson.TypeBoolean:
		return strconv.AppendBool(out, v.Boolean())
	case bson.TypeDateTime:
		return v.Time().UTC().AppendFormat(out, time.RFC3339Nano)
	case bson.TypeEmbeddedDocument, bson.TypeArray:
		return appendJSON(out, v)
	case bson.TypeBinary:
		switch _, data := v.Binary(); {
		case isUUID(v):
			return append(out, uuid.UUID(data).String()...)
		case decode.IsText(data):
			return append(out, data...)
		default:
			return base64.StdEncoding.AppendEncode(out, data)
		}
	default:
		return append(out, v.String()...)
	}
}

// appendJSON writes plain JSON, without the wrappers of Extended JSON, so that a path such as meta.user_id leads to the id itself.
func appendJSON(out []byte, v bson.RawValue) []byte {
	if text, ok := packedScalar(v); ok {
		return appendQuoted(out, text)
	}
	switch v.Type {
	case bson.TypeEmbeddedDocument, bson.TypeArray:
		brackets := "[]"
		if v.Type == bson.TypeEmbeddedDocument {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		start := len(out)
		for name, member := range elements(v.Value) {
			if len(out) > start {
				out = append(out, ',')
			}
			if v.Type == bson.TypeEmbeddedDocument {
				out = append(appendQuoted(out, name), ':')
			}
			out = appendJSON(out, member)
		}
		return append(out, brackets[1])
	case bson.TypeNull, bson.TypeUndefined:
		return append(out, "null"...)
	case bson.TypeString:
		return appendQuoted(out, stringBytes(v))
	case bson.TypeInt32, bson.TypeInt64, bson.TypeBoolean:
		return appendText(out, v)
	case bson.TypeDouble:
		if !math.IsNaN(v.Double()) && !math.IsInf(v.Double(), 0) {
			return appendText(out, v)
		}
	default:
	}
	return appendQuoted(out, appendText(nil, v))
}

// appendQuoted writes a JSON string. Unlike encoding/json, it keeps bytes that are not UTF-8, so that they can be searched.
func appendQuoted(out, text []byte) []byte {
	out = append(out, '"')
	start := 0
	for i, c := range text {
		switch {
		case c == '"' || c == '\\':
			out, start = append(append(out, text[start:i]...), '\\'), i
		case c == '\n':
			out, start = append(append(out, text[start:i]...), `\n`...), i+1
		case c < ' ':
			out, start = fmt.Appendf(append(out, text[start:i]...), `\u%04x`, c), i+1
		}
	}
	return append(append(out, text[start:]...), '"')
}

// packedScalar decodes the array ["msgpack", bytes] if the bytes hold one string or one non-negative integer. LangGraph
// stores checkpoint metadata in this form, including the user's id.
func packedScalar(v bson.RawValue) (text []byte, ok bool) {
	const start = "\x020\x00\x08\x00\x00\x00msgpack\x00\x051\x00" // the BSON for "msgpack", and the header of a binary value
	if v.Type != bson.TypeArray || len(v.Value) < 4+len(start) || string(v.Value[4:4+len(start)]) != start {
		return nil, false
	}
	_, data, rest, _ := bsoncore.ReadBinary(v.Value[4+len(start):])
	if len(data) == 0 || len(rest) != 1 {
		return nil, false
	}
	switch code := data[0]; {
	case code < 0x80 && len(data) == 1:
		return strconv.AppendInt(nil, int64(code), 10), true
	case code >= 0xcc && code <= 0xcf && len(data) == 1+1<<(code-0xcc):
		return strconv.AppendUint(nil, binary.BigEndian.Uint64(append(make([]byte, 9-len(data)), data[1:]...)), 10), true
	case code >= 0xa0 && code < 0xc0:
		return data[1:], utf8.Valid(data[1:])
	case code == 0xd9 && len(data) > 1:
		return data[2:], utf8.Valid(data[2:])
	}
	return nil, false
}
