package decode

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
)

// Printable reports whether a text shows signs of quoted-printable: a soft line break, or an escape
// of a kind that mailers write.
func Printable(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '=')
		if i < 0 || i+2 >= len(text) {
			return false
		}
		padding := i > 0 && text[i-1] == '='
		text = text[i+1:]
		if c, ok := octet(text); ok && (c >= utf8.RuneSelf || strings.IndexByte(" =@.\n", c) >= 0) || !padding && softBreak(text) > 0 {
			return true
		}
	}
}

// octet reads the two capital hex digits that b starts with.
func octet(b []byte) (byte, bool) {
	var c [1]byte
	ok := len(b) >= 2 && !isLower(b[0]) && !isLower(b[1]) && isHex(b[0]) && isHex(b[1]) && unhex(c[:], b[:2])
	return c[0], ok
}

// softBreak returns the length of the line break that b starts with, or 0.
func softBreak(b []byte) int {
	for _, end := range [...]string{"\r\n", "\n"} {
		if len(b) >= len(end) && string(b[:len(end)]) == end {
			return len(end)
		}
	}
	return 0
}

// unquotePrintable decodes quoted-printable. The standard library's reader does not report source offsets.
// Bytes that are not UTF-8 are read as Windows-1252.
func unquotePrintable(v View) View {
	b, text := newBuilder(v), v.Text
	for i := 0; i < len(text); {
		if text[i] == '=' && softBreak(text[i+1:]) > 0 {
			i += 1 + softBreak(text[i+1:])
			continue
		}
		var char []byte
		var ends []int
		for j := i; j < len(text) && text[j] == '=' && !utf8.FullRune(char); {
			c, ok := octet(text[j+1:])
			if n := softBreak(text[j+1:]); n > 0 {
				j += 1 + n
			} else if !ok {
				break
			} else {
				j += 3
				char, ends = append(char, c), append(ends, j)
			}
		}
		switch {
		case len(char) == 0 || byteTraits[char[0]]&controlByte != 0:
			b.keep(i, i+1)
			i++
		case utf8.Valid(char):
			b.put(i, string(char))
			i = ends[len(ends)-1]
		default:
			b.put(i, string(charmap.Windows1252.DecodeByte(char[0])))
			i = ends[0]
		}
	}
	return b.done()
}

const encodedWord = `=\?[\w.:*-]{1,40}\?[bBqQ]\?[^?\s]*\?=`

var encodedWords = regexp.MustCompile(encodedWord + `(?:\s+` + encodedWord + `)*`)

// wordRuns returns the encoded words of mail headers, as in =?utf-8?Q?Zo=C3=AB?=.
func wordRuns(text []byte) (runs []Run) {
	if !bytes.Contains(text, []byte("=?")) {
		return nil
	}
	decoder := mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
	for _, at := range encodedWords.FindAllIndex(text, -1) {
		words := string(text[at[0]:at[1]])
		if plain, err := decoder.DecodeHeader(words); err == nil && plain != words {
			runs = append(runs, Run{Start: at[0], End: at[1], Data: []byte(plain), header: true})
		}
	}
	return runs
}

// mail decodes the parts of an e-mail that declare a character set other than UTF-8. The other parts need no
// special handling.
func (w *walker) mail(b []byte, layer int) {
	const headers = 64 << 10
	if head := b[:min(len(b), headers)]; !bytes.Contains(head, []byte("ontent-Type:")) && !bytes.Contains(head, []byte("ontent-type:")) {
		return
	}
	if message, err := mail.ReadMessage(bytes.NewReader(b)); err == nil {
		w.part(textproto.MIMEHeader(message.Header), message.Body, layer+1)
	}
}

func (w *walker) part(header textproto.MIMEHeader, body io.Reader, layer int) {
	_, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if layer > MaxLayers {
		w.unreadable = true
		return
	}
	if boundary := params["boundary"]; boundary != "" {
		parts := multipart.NewReader(body, boundary)
		for p, err := parts.NextRawPart(); err == nil; p, err = parts.NextRawPart() {
			w.part(p.Header, p, layer+1)
		}
		return
	}
	label := strings.ToLower(params["charset"])
	if label == "" || label == "utf-8" || label == "us-ascii" {
		return
	}
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	body, err := charset.NewReaderLabel(label, body)
	if err != nil {
		w.unreadable = true
		return
	}
	text, _ := io.ReadAll(body) // on an error, still search what was read
	w.value(text, layer)
}

// western converts b to UTF-8 if it looks like Windows-1252 text. This is only a guess.
func western(b []byte) (text []byte, ok bool) {
	high := 0
	for _, c := range b {
		if byteTraits[c]&controlByte != 0 {
			return nil, false
		}
		high += int(c >> 7)
	}
	if len(b) < minFragment || high*4 > len(b) || bytes.IndexByte(b, ' ') < 0 {
		return nil, false
	}
	text, err := charmap.Windows1252.NewDecoder().Bytes(b)
	return text, err == nil
}
