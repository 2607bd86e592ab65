// Package content turns a stored value, or a file of any size, into bytes that can be searched.
// It depends on adapters and on text/decode.
package content

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/internal/text/decode"
)

const (
	// MaxWhole is the largest file that is held in memory, and so can be rewritten.
	MaxWhole = 4 << 20
	// maxSearched is the largest file that is searched.
	maxSearched = 1 << 30
	// A larger file is searched in parts of up to partSize. Each repeats at least the last overlap bytes of
	// the one before, so that no name is cut in two.
	partSize = 1 << 20
	overlap  = 4 << 10
	// separators are the characters at which a file can be cut into parts without splitting a word.
	separators = "\n\t ,\"，。、"
)

// Opener opens a file's content. It fails if the file has been replaced since it was listed.
type Opener func() (io.ReadCloser, error)

// opaque marks bytes as unreadable, by adding a first byte that no text and no known format starts with.
func opaque(rest []byte) []byte { return append([]byte{0xc1}, rest...) }

// Field returns a file's content as the field $value. Stamp identifies the content, and must change whenever the
// content does.
func Field(size int64, stamp string, open Opener) (adapters.Field, error) {
	if size > MaxWhole {
		f := adapters.Unread(adapters.FieldValue, stamp)
		f.Parts = Parts(size, open)
		return f, nil
	}
	r, err := open()
	if err != nil {
		return adapters.Field{}, err
	}
	defer func() { _ = r.Close() }()
	data, err := io.ReadAll(io.LimitReader(r, MaxWhole+1))
	if len(data) > MaxWhole { // the file has grown too large since it was listed, so report it as unread
		return adapters.Unread(adapters.FieldValue, stamp), nil
	}
	if isText(data) {
		return adapters.Field{Name: adapters.FieldValue, Kind: adapters.Text, Value: data, Required: true}, err
	}
	return adapters.Field{Name: adapters.FieldValue, Kind: adapters.Binary, Value: searchable(data), Required: true, Fixed: true}, err
}

// isPDF detects a PDF. A PDF is never treated as text, because even one that is all ASCII may store its words as codes.
func isPDF(data []byte) bool  { return bytes.HasPrefix(data, []byte("%PDF-")) }
func isText(data []byte) bool { return decode.IsText(data) && !isPDF(data) }

func searchable(data []byte) []byte {
	if isPDF(data) {
		return opaque(data)
	}
	return data
}

// Parts streams a file in parts. If some of the file cannot be read or searched, it adds a part that is marked as
// unreadable.
func Parts(size int64, open Opener) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if size > maxSearched {
			yield(opaque(nil))
			return
		}
		r, err := open()
		if err != nil {
			yield(opaque(nil))
			return
		}
		defer func() { _ = r.Close() }()
		if !divide(r, size, yield) {
			yield(opaque(nil))
		}
	}
}

// divide yields a file in overlapping parts. It returns false if some of the file was left out or cannot be searched.
func divide(r io.Reader, size int64, yield func([]byte) bool) (whole bool) {
	buffer, kept, whole := make([]byte, min(size+1, partSize)), 0, true
	for first := true; ; first = false {
		n, err := io.ReadFull(r, buffer[kept:])
		size -= int64(n)
		data := buffer[:kept+n]
		if err != nil || len(data) < partSize {
			ended := size == 0 && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF))
			return !yield(searchable(data)) || whole && ended
		}
		end, clean := boundary(data)
		if !yield(data[:end]) {
			return true
		}
		if first && !isText(data[:end]) { // stop if the first part is not text, as in a video or an archive
			return false
		}
		start, cleanStart := boundary(data[:end-overlap])
		whole = whole && clean && cleanStart
		kept = copy(buffer, data[start:])
	}
}

// boundary returns the last place near the end of data where it can be cut, and whether that is between words.
func boundary(data []byte) (at int, clean bool) {
	from := len(data) - partSize/4
	if i := bytes.LastIndexAny(data[from:], separators); i >= 0 {
		_, width := utf8.DecodeRune(data[from+i:])
		return from + i + width, true
	}
	at = len(data) - 1
	for at > len(data)-utf8.UTFMax && !utf8.RuneStart(data[at]) {
		at--
	}
	return at, false
}
