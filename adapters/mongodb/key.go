package mongodb

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
)

const idField = "_id"

// A key has one of two forms. The plain form is the text of the _id, such as an ObjectId's hex, so that a reference
// matches whether the app stored it as an ObjectId or as a string. The exact form adds the _id's type and bytes. It is
// used when the _id cannot be rebuilt from its text, as with a date, and for twins: two documents whose ids have the
// same text, such as 7 and "7".

// keyOf returns a document's key, assuming that no other _id in the collection has the same text.
func keyOf(id bson.RawValue) string {
	var short [64]byte
	text := string(appendText(short[:0], id))
	switch {
	case id.Type == bson.TypeObjectID, id.Type == bson.TypeInt32, id.Type == bson.TypeInt64, isUUID(id):
	case id.Type == bson.TypeString && text != "" && utf8.ValidString(text) && !strings.Contains(text, adapters.KeyDetail):
	case id.Type == bson.TypeDouble && id.Double() != 0 && strconv.FormatInt(int64(id.Double()), 10) == text:
	default:
		return exactKey(id)
	}
	return text
}

func exactKey(id bson.RawValue) string {
	return strings.ToValidUTF8(string(appendText(nil, id)), "?") + adapters.KeyDetail + encodeID(id)
}

func encodeID(id bson.RawValue) string {
	return hex.EncodeToString(append([]byte{byte(id.Type)}, id.Value...))
}

func decodeID(text string) (id bson.RawValue, ok bool) {
	data, err := hex.DecodeString(text)
	if err != nil || len(data) == 0 {
		return id, false
	}
	id = bson.RawValue{Type: bson.Type(data[0]), Value: data[1:]}
	return id, id.Validate() == nil
}

// idsOf returns every _id that a key can stand for.
func idsOf(key string) bson.A {
	if plain := adapters.PlainKey(key); plain != key {
		if id, ok := decodeID(key[len(plain)+len(adapters.KeyDetail):]); ok && id.Type != bson.TypeRegex { // never pass on a regex, which $in would run
			return bson.A{id}
		}
		return nil
	}
	ids := bson.A{key}
	if id, err := bson.ObjectIDFromHex(key); err == nil {
		ids = append(ids, id)
	}
	if number, err := strconv.ParseInt(key, 10, 64); err == nil {
		ids = append(ids, number) // one int64 is enough, because MongoDB compares numbers of all types by value
	}
	if id, err := uuid.Parse(key); err == nil {
		ids = append(ids, bson.Binary{Subtype: bson.TypeBinaryUUID, Data: id[:]}, bson.Binary{Subtype: bson.TypeBinaryUUIDOld, Data: id[:]})
	}
	return ids
}
