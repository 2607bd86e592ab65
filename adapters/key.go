package adapters

import (
	"encoding/json"
	"errors"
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
