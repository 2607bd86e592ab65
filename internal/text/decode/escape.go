package decode

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// View is a text with its escapes decoded. It remembers where each byte was in the original.
type View struct {
	Text    []byte
	offsets []int32 // nil if nothing was escaped
}

// Source converts offset i in the decoded text to an offset in the original text. i may equal len(Text).
func (v View) Source(i int) int {
	if v.offsets == nil {
		return i
	}
	return int(v.offsets[i])
}

// Views decodes backslash, URL and HTML escapes, even if they were applied several times. It returns a second decoding
// of the text if a backslash could also be part of a path, as in C:\Users\nora.
func Views(text []byte) []View {
	views := []View{{Text: text}}
	for range MaxLayers {
		from := views[0]
		next, u := from.resolve(unescaper{})
		if !u.changed {
			break
		}
		views[0] = next
		if u.ambiguous {
			path, _ := from.resolve(unescaper{paths: true})
			views = append(views, path)
		}
	}
	return views
}

// Unquote decodes the contents of a JSON string, given without its quotes.
func Unquote(inside []byte) View {
	v, _ := View{Text: inside}.resolve(unescaper{json: true})
	return v
}

// Quote writes a text as a JSON string. It leaves <, > and & as they are, as most apps do.
func Quote(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func (v View) resolve(u unescaper) (View, unescaper) {
	if !bytes.ContainsAny(v.Text, `\%&`) {
		return v, u
	}
	u.offsets = make([]int32, 0, len(v.Text)+1)
	u.run(v.Text)
	u.offsets = append(u.offsets, int32(len(v.Text)))
	for i, at := range u.offsets {
		u.offsets[i] = int32(v.Source(int(at)))
	}
	return View{u.out, u.offsets}, u
}

// unescaper decodes one layer of escapes. The standard library's decoders do not fit: they reject a whole
// text for one stray character, and do not report source offsets.
type unescaper struct {
	json  bool // decode only JSON escapes
	paths bool // keep \n, \r and \t before a lower-case letter, as in C:\new

	out                []byte
	offsets            []int32 // recorded only if not nil
	changed, ambiguous bool
}

func (u *unescaper) run(b []byte) {
	for i := 0; i < len(b); {
		start := i
		if u.json { // fast path: in JSON only a backslash starts an escape
			plain, _, _ := bytes.Cut(b[i:], []byte{'\\'})
			i += len(plain)
		}
		for i < len(b) && byteTraits[b[i]]&escapeByte == 0 {
			i++
		}
		u.out = append(u.out, b[start:i]...)
		for ; u.offsets != nil && start < i; start++ {
			u.offsets = append(u.offsets, int32(start))
		}
		if i == len(b) {
			return
		}
		size := u.escape(b[i:])
		if size == 0 {
			u.out, size = append(u.out, b[i]), 1
		} else {
			u.changed = true
		}
		for u.offsets != nil && len(u.offsets) < len(u.out) {
			u.offsets = append(u.offsets, int32(i))
		}
		i += size
	}
}

// escape resolves the escape that b starts with, and returns its length, or 0 if there is none.
func (u *unescaper) escape(b []byte) int {
	switch {
	case len(b) < 2 || u.json && b[0] != '\\':
		return 0
	case b[0] == '%':
		return u.octets(b, "%")
	case b[0] == '&':
		return u.entity(b)
	case b[1] == 'u':
		return u.codePoint(b)
	case b[1] == 'x':
		if len(b) > minRun && bytes.IndexFunc(b[2:minRun], func(r rune) bool { return r > 'f' || !isHex(byte(r)) }) < 0 {
			return 0 // a long hex string, which eachRun decodes
		}
		return u.octets(b, `\x`)
	}
	k := strings.IndexByte(`"\/nrtbf`, b[1])
	if k < 0 || !u.json && k > 5 {
		return 0
	}
	if !u.json && k > 2 && len(b) > 2 && isLower(b[2]) {
		u.ambiguous = true
		if u.paths {
			return 0
		}
	}
	u.out = append(u.out, "\"\\/\n\r\t\b\f"[k])
	return 2
}

// octets decodes one character written as escaped UTF-8 bytes, such as %C3%AB. Invalid UTF-8 is left alone,
// so 100%acme does not change.
func (u *unescaper) octets(b []byte, prefix string) int {
	var char [utf8.UTFMax]byte
	step := len(prefix) + 2
	for n := 0; n < len(char) && len(b) >= step && string(b[:len(prefix)]) == prefix; n++ {
		if !unhex(char[n:n+1], b[len(prefix):step]) {
			break
		}
		if utf8.Valid(char[:n+1]) {
			if byteTraits[char[0]]&controlByte != 0 {
				break
			}
			u.out = append(u.out, char[:n+1]...)
			return (n + 1) * step
		}
		b = b[step:]
	}
	return 0
}

func (u *unescaper) codePoint(b []byte) int {
	r, ok := codeUnit(b)
	if !ok {
		return 0
	}
	size := 6
	if low, ok := codeUnit(b[6:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
		r, size = utf16.DecodeRune(r, low), 12
	}
	u.out = utf8.AppendRune(u.out, r)
	return size
}

func codeUnit(b []byte) (rune, bool) {
	var unit [2]byte
	ok := len(b) >= 6 && b[0] == '\\' && b[1] == 'u' && unhex(unit[:], b[2:6])
	return rune(unit[0])<<8 | rune(unit[1]), ok
}

func unhex(dst, src []byte) bool {
	_, err := hex.Decode(dst, src)
	return err == nil
}

func (u *unescaper) entity(b []byte) int {
	const longest = 32
	end := 1
	for end < len(b) && end < longest && (isAlnum(b[end]) || b[end] == '#') {
		end++
	}
	if end == len(b) || b[end] != ';' {
		return 0
	}
	written := string(b[:end+1])
	char := html.UnescapeString(written)
	if utf8.RuneCountInString(char) > 2 || char == written { // not a known entity, or only a prefix of it is
		return 0
	}
	u.out = append(u.out, char...)
	return len(written)
}
