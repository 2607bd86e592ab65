package content

import (
	"bytes"
	"encoding/json"
)

// AppendJSON appends a value as JSON. Unlike json.Marshal it leaves <, > and & as they are, as the app stored them.
// The value must be one that always encodes: strings, finite numbers, booleans, and lists and maps of them.
func AppendJSON(to []byte, value any) []byte {
	out := bytes.NewBuffer(to)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
