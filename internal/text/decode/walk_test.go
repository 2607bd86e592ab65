package decode_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"unrecall/dev/testenv/clock"
	"unrecall/internal/text/decode"
)

const secret = `Jürgen "J" Müller & 山田?`

func must(b []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return b
}

func compress[W io.WriteCloser](open func(io.Writer) W) func([]byte) []byte {
	return func(b []byte) []byte {
		var out bytes.Buffer
		w := open(&out)
		if _, err := w.Write(b); err != nil {
			panic(err)
		}
		err := w.Close()
		return must(out.Bytes(), err)
	}
}

type encoding struct {
	name     string
	textOnly bool
	encode   func([]byte) []byte
}

var encodings = []encoding{
	{"json", true, func(b []byte) []byte { return must(json.Marshal(map[string]any{"a": []any{1.5, nil, string(b)}})) }},
	{"json key", true, func(b []byte) []byte { return must(json.Marshal(map[string]bool{string(b): true})) }},
	{"url", true, func(b []byte) []byte { return []byte(strings.ReplaceAll(url.QueryEscape(string(b)), "+", "%20")) }},
	{"base64", false, func(b []byte) []byte { return base64.StdEncoding.AppendEncode(nil, b) }},
	{"base64 in a key", false, func(b []byte) []byte { return base64.RawURLEncoding.AppendEncode([]byte("k:answer_"), b) }},
	{"hex", false, func(b []byte) []byte { return hex.AppendEncode(nil, b) }},
	{"bytea", false, func(b []byte) []byte { return hex.AppendEncode([]byte(`\x`), b) }},
	{"gzip", false, compress(gzip.NewWriter)},
	{"zlib", false, compress(zlib.NewWriter)},
	{"msgpack", false, func(b []byte) []byte {
		return must(msgpack.Marshal([]any{-70000, 1.5, uint64(1 << 40), time.Unix(9, 9), map[string]any{"v": b}, slices.Repeat([]any{nil}, 20)}))
	}},
	{"msgpack extension", false, func(b []byte) []byte { return append([]byte{0xc8, byte(len(b) >> 8), byte(len(b)), 5}, b...) }},
}

func walk(value []byte) (texts []string, unreadable bool) {
	unreadable = decode.Walk(value, func(text []byte) { texts = append(texts, string(text)) })
	return texts, unreadable
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, err := rand.NewChaCha8([32]byte{1}).Read(b)
	return must(b, err)
}

func TestEveryEncodingInsideEveryOther(t *testing.T) {
	for _, inner := range encodings {
		for _, outer := range encodings {
			value := inner.encode([]byte(secret))
			if outer.textOnly && !decode.IsText(value) {
				continue
			}
			if texts, unreadable := walk(outer.encode(value)); unreadable || !slices.Contains(texts, secret) {
				t.Errorf("%s in %s: %q, unreadable %v", inner.name, outer.name, texts, unreadable)
			}
		}
	}
}

func TestTexts(t *testing.T) {
	long := strings.Repeat("Rates rose. ", 6)
	wrapped := base64.StdEncoding.EncodeToString([]byte(long))
	for value, want := range map[string]string{
		`M&uuml;ller &#38; S&#xF8;n &nope;`: "Müller & Søn &nope;",
		`log: "\ud83d\ude00 M\xc3\xbcller"`: `log: "😀 Müller"`,
		`C:\Users\nora`:                     `C:\Users\nora`,
		`ilsa\nvarnhagen`:                   "ilsa\nvarnhagen",
		"100%acme 5% %":                     "100%acme 5% %",
		"Y3VzXzQy":                          "cus_42",
		"[note] not JSON":                   "[note] not JSON",
		`{"cut": "off`:                      `{"cut": "off`,
		"{\"a\":1}\n{\"b\":4155550132}":     "4155550132",
		wrapped[:76] + "\n" + wrapped[76:]:  long,
	} {
		if texts, unreadable := walk([]byte(value)); unreadable || !slices.Contains(texts, want) {
			t.Errorf("%q: %q, unreadable %v", value, texts, unreadable)
		}
	}
}

func TestUnreadable(t *testing.T) {
	zipped := compress(gzip.NewWriter)([]byte(secret))
	layered := []byte(secret)
	for range decode.MaxLayers + 1 {
		layered = base64.StdEncoding.AppendEncode(nil, layered)
	}
	for name, c := range map[string]struct {
		value []byte
		want  bool
	}{
		"empty":                 {nil, false},
		"hash":                  {hex.AppendEncode(nil, noise(64)), false},
		"token":                 {base64.StdEncoding.AppendEncode(nil, noise(48)), false},
		"long token in text":    {base64.StdEncoding.AppendEncode([]byte("Bearer "), noise(300)), false},
		"filler":                {bytes.Repeat([]byte("x"), 200), false},
		"stray control":         {[]byte("Rates\x01 rose in March."), false},
		"ciphertext":            {noise(300), true},
		"ciphertext as base64":  {base64.StdEncoding.AppendEncode(nil, noise(300)), true},
		"ciphertext in msgpack": {must(msgpack.Marshal([]any{noise(300)})), true},
		"cut gzip":              {zipped[:len(zipped)-9], true},
		"bomb":                  {bytes.Repeat(compress(gzip.NewWriter)(make([]byte, 1<<20)), 4000), true},
		"deep JSON":             {[]byte(strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6)), true},
		"deep msgpack":          {append(bytes.Repeat([]byte{0x91}, 1e6), 0), true},
		"msgpack that lies":     {[]byte{0xdd, 0xff, 0xff, 0xff, 0xff, 0}, true},
		"too many layers":       {layered, true},
	} {
		start := clock.Processor()
		if _, got := walk(c.value); got != c.want {
			t.Errorf("%s: unreadable is %v", name, got)
		}
		if took := clock.Processor() - start; took > 5*time.Second {
			t.Errorf("%s: took %v", name, took)
		}
	}
}

func TestTextInUnknownBinaryIsStillSeen(t *testing.T) {
	texts, unreadable := walk([]byte("\x80\x04\x95\x12\x00\x8c\x0eIlsa Varnhagen\x94."))
	if !unreadable || !slices.Contains(texts, "Ilsa Varnhagen") {
		t.Errorf("%q, unreadable %v", texts, unreadable)
	}
}

func FuzzWalk(f *testing.F) {
	for _, e := range encodings {
		f.Add(e.encode([]byte(secret)))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		before := bytes.Clone(value)
		decode.Walk(value, func(text []byte) {
			if len(text) == 0 {
				t.Error("an empty text")
			}
		})
		if !bytes.Equal(value, before) {
			t.Error("the value changed")
		}
	})
}

func FuzzViews(f *testing.F) {
	f.Add([]byte(`a%2520b &amp;uuml; \u00fc \nora \xc3\xbc`))
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, v := range append(decode.Views(text), decode.Unquote(text)) {
			for i := range v.Text {
				if v.Source(i) > v.Source(i+1) {
					t.Fatalf("offsets go back at %d", i)
				}
			}
			if end := v.Source(len(v.Text)); end != len(text) {
				t.Fatalf("the view ends at %d of %d", end, len(text))
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`x"\` + "\n<é")
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "")
		doc := must(json.Marshal([]string{s}))
		if !decode.IsJSON(doc) {
			t.Fatalf("%s is not JSON", doc)
		}
		var got []string
		decode.Tokens(doc, func(start, end int) { got = append(got, string(decode.Unquote(doc[start:end]).Text)) })
		if !slices.Equal(got, []string{s}) {
			t.Fatalf("%s gives %q", doc, got)
		}
	})
}

func TestSearchLeavesOutOnlyRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var strs []string
		for range 600 { // many of these share a hash
			strs = append(strs, fmt.Sprintf("a%d%sb", random.IntN(300), []string{"", "\n", " SWxzYSBWYXJuaGFnZW4= "}[random.IntN(3)]))
		}
		doc, _ := json.Marshal(strs)
		walked, searched, saved := map[string]bool{}, map[string]bool{}, 0
		decode.Walk(doc, func(text []byte) { walked[string(text)], saved = true, saved+1 })
		decode.Search(doc, func(text []byte, _ bool) { searched[string(text)], saved = true, saved-1 })
		if !maps.Equal(searched, walked) || saved <= 0 {
			t.Fatalf("Search gave %d texts of %d, and saved %d visits", len(searched), len(walked), saved)
		}
	}
}
