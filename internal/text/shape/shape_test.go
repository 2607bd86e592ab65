package shape_test

import (
	"encoding/base64"
	"errors"
	"testing"

	"unrecall/internal/text/shape"
)

func TestCheck(t *testing.T) {
	b64 := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	for _, c := range []struct {
		before, after string
		want          error
	}{
		{`Plain text.`, `{`, nil},
		{`"A quotation."`, ``, nil},
		{`{"a": 1, "b": [2]}`, `{"b":[]}`, nil},
		{`{"a": 1, "b": [2]}`, `{, "b": [2]}`, shape.ErrUnparsed},
		{`{"a": 1}`, ``, shape.ErrUnparsed},
		{`{"a": 1}`, `[]`, shape.ErrKind},
		{`{"a": {"b": 1}}`, `{"a": ""}`, shape.ErrKind},
		{`{"a": {"b": 1}}`, `{"a": null}`, nil},
		{`{"d": "{\"m\": {\"k\": \"k\", \"j\": \"j\"}}"}`, `{"d": "{\"m\": {\"j\": \"j\"}}"}`, nil},
		{`{"d": "{\"m\": {\"k\": \"k\", \"j\": \"j\"}}"}`, `{"d": "{\"m\": {: , \"j\": \"j\"}}"}`, shape.ErrUnparsed},
		{`{"d": "{\"m\": 1}"}`, `{"d": ""}`, shape.ErrUnparsed},
		{`"{\"m\": 1}"`, `""`, shape.ErrUnparsed},
		{`[{"c": "Hello."}, {"c": "{\"m\": 1}"}]`, `[{"c": ""}, {"c": "{}"}]`, nil},
		{`[{"c": "Hello."}, {"c": "{\"m\": 1}"}]`, `[{"c": "{\"m\": }"}]`, shape.ErrUnparsed},
		{`[{"c": {"m": 1}}, {"c": "Hello."}]`, `[{"c": "Hello."}]`, nil},
		{"{\"a\": 1}\n{\"a\": 2}\n", "{\"a\": 2}\n", nil},
		{"{\"a\": 1}\n{\"a\": 2}\n", "{\"a\": }\n{\"a\": 2}\n", shape.ErrUnparsed},
		{b64(`{"a": "one", "b": "two"}`), b64(`{"b": "two"}`), nil},
		{b64(`{"a": "one", "b": "two"}`), b64(`{"a": , "b": "two"}`), shape.ErrUnparsed},
		{`[["Ada", "Bo"], ["Bo", "Cy"]]`, `[["Bo", "Cy"]]`, nil},
		{`[["Ada", "Bo"], ["Bo", "Cy"]]`, `[["Bo"], ["Bo", "Cy"]]`, shape.ErrTuple},
		{`[["Ada", "Bo"]]`, `[[]]`, shape.ErrTuple},
		{`{"d": "[[\"Ada\", \"knows\", \"Bo\"]]"}`, `{"d": "[[\"knows\", \"Bo\"]]"}`, shape.ErrTuple},
		{`{"best": ["Ada", 17]}`, `{"best": [17]}`, shape.ErrTuple},
		{`["Ada", 17]`, `[]`, nil},
		{`["Ada", "Bo"]`, `["Bo"]`, nil},
		{`[["Ada", "Bo"], ["Bo", "Cy", "Di"]]`, `[["Bo"], ["Bo", "Cy", "Di"]]`, nil},
		{`[["u1", "u2", "u3"]]`, `[["u2", "u3"]]`, nil},
	} {
		if got := shape.Of([]byte(c.before)).Check([]byte(c.after)); !errors.Is(got, c.want) {
			t.Errorf("%s\nto %s: got %v, want %v", c.before, c.after, got, c.want)
		}
	}
}
