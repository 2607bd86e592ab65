package adapters

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"
)

// JoinKey makes a record's key from the texts of its key columns.
func JoinKey(parts []string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	key, _ := json.Marshal(parts) // strings always encode
	return string(key)
}

// SplitKey undoes JoinKey for a key of n columns.
func SplitKey(key string, n int) ([]string, error) {
	if n == 1 {
		return []string{key}, nil
	}
	var parts []string
	if json.Unmarshal([]byte(key), &parts) != nil || len(parts) != n {
		return nil, errors.New("the key does not fit the collection's key columns")
	}
	return parts, nil
}

// MemberKey makes the key of a record in a pattern such as chat_*, from the matching table's name and the key in that
// table.
func MemberKey(member, key string) string {
	if !utf8.ValidString(member) || !utf8.ValidString(key) { // use hex, because JSON would change bytes that are not UTF-8
		return JoinKey([]string{hex.EncodeToString([]byte(member)), hex.EncodeToString([]byte(key)), "hex"})
	}
	return JoinKey([]string{member, key})
}

// SplitMemberKey splits a key that MemberKey made into the member's name and the record's own key.
func SplitMemberKey(key string) (member, own string, ok bool) {
	if parts, err := SplitKey(key, 2); err == nil {
		return parts[0], parts[1], true
	}
	parts, err := SplitKey(key, 3)
	if err != nil || parts[2] != "hex" {
		return "", "", false
	}
	name, errName := hex.DecodeString(parts[0])
	inner, errInner := hex.DecodeString(parts[1])
	return string(name), string(inner), errName == nil && errInner == nil
}

// KeyDetail starts the last part of a key whose text is not enough to find its record. In MongoDB, for
// example, the ids 7 and "7" can both be in one collection.
const KeyDetail = " $exact:"

// PlainKey returns a key without its KeyDetail suffix. Other records refer to the record by this text.
func PlainKey(key string) string {
	if at := strings.LastIndex(key, KeyDetail); at >= 0 {
		return key[:at]
	}
	return key
}
