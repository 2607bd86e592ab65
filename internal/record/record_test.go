package record_test

import (
	"regexp"
	"slices"
	"testing"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/record"
)

func TestSelect(t *testing.T) {
	r := &adapters.Record{Fields: []adapters.Field{
		{Name: "id", Kind: adapters.Scalar, Value: []byte("7")},
		{Name: "owners", Kind: adapters.JSON, Value: []byte(`["a", 9007199254740993, null]`)},
		{Name: "meta", Kind: adapters.JSON, Value: []byte(`{"user": "\u00fc1", "inner": "{\"user\": \"deep\"}", "*": "star"}`)},
		{Name: "a.b", Value: []byte("dotted")},
		{Name: "scope", Value: []byte("run_id=r&user_id=a%26b")},
		{Name: adapters.FieldValue, Value: []byte(`{"owner": "cached"}`)},
	}}
	for path, want := range map[string][]string{
		"id": {"7"}, "owners": {"a", "9007199254740993"}, "meta.user": {"ü1"}, "meta.inner.user": {"deep"},
		"meta.*": {"star"}, "a.b": {"dotted"}, "owner": {"cached"}, "meta.none": nil, "none": nil,
	} {
		if got := record.Values(r, path); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	scope := []config.Selector{{Path: "scope", Pattern: regexp.MustCompile(`user_id=([^&]+)`)}}
	if got := record.Select(r, scope); !slices.Equal(got, []string{"a&b"}) {
		t.Errorf("the pattern picked %q", got)
	}
}

func TestAVersionIsOwnersSourcesAndText(t *testing.T) {
	key := keyring.NewKey()
	c := &config.Collection{Owner: []config.Selector{{Path: "meta.user"}}, Ignore: []string{"meta.trace"}}
	version := func(meta, hits string) keyring.Digest {
		return record.Version(key, &adapters.Record{Fields: []adapters.Field{
			{Name: "meta", Kind: adapters.JSON, Value: []byte(meta)}, {Name: "hits", Kind: adapters.Scalar, Value: []byte(hits)},
		}}, c)
	}
	original := version(`{"user": 7, "text": "tea", "seen": 1}`, "1")
	for meta, same := range map[string]bool{
		`{"text":"tea","user":7,"seen":2}`:                           true,
		`{"user": 7, "text": "tea", "at": "2026-01-02T03:04:05.6Z"}`: true,
		`{"user": 7, "text": "tea", "trace": "abc"}`:                 true,
		`{"user": 8, "text": "tea"}`:                                 false,
		`{"user": 7, "text": "Tea"}`:                                 false,
		`{"user": 7, "note": "tea"}`:                                 false,
	} {
		if got := version(meta, "2") == original; got != same {
			t.Errorf("%s: same is %t", meta, got)
		}
	}
}
