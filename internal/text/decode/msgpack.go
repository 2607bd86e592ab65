package decode

import "unicode/utf8"

// item is one msgpack header and its payload. The usual library is not used because it allocates for each
// item, and every hash in every record is tried as msgpack.
type item struct {
	payload  []byte
	text     bool
	children int
}

const (
	timestampExt = 0xff
	// maxOpaque is the size of a UUID. Binary data up to this size is assumed to be a number or an id.
	maxOpaque = 16
)

// nextItem splits the first item from b, which is not empty.
func nextItem(b []byte) (it item, rest []byte, ok bool) {
	code, b := b[0], b[1:]
	var width, size, each int // size of the length field; payload size; children per element
	var ext, number bool
	switch {
	case code < 0x80 || code >= 0xe0 || code == 0xc0 || code == 0xc2 || code == 0xc3:
	case code < 0x90:
		size, each = int(code&0x0f), 2
	case code < 0xa0:
		size, each = int(code&0x0f), 1
	case code < 0xc0:
		size, it.text = int(code&0x1f), true
	case code == 0xc1:
		return it, nil, false
	case code <= 0xc6:
		width = 1 << (code - 0xc4)
	case code <= 0xc9:
		width, ext = 1<<(code-0xc7), true
	case code <= 0xcb:
		size, number = 4<<(code-0xca), true
	case code <= 0xd3:
		size, number = 1<<(code&3), true
	case code <= 0xd8:
		size, ext = 1<<(code-0xd4), true
	case code <= 0xdb:
		width, it.text = 1<<(code-0xd9), true
	default:
		width, each = 2<<(code&1), 1+int(code-0xdc)/2
	}
	if len(b) < width {
		return it, nil, false
	}
	for _, c := range b[:width] {
		size = size<<8 | int(c)
	}
	b = b[width:]
	if ext {
		if len(b) == 0 {
			return it, nil, false
		}
		number, b = b[0] == timestampExt, b[1:]
	}
	if size < 0 || size > len(b) {
		return it, nil, false
	}
	if each > 0 {
		it.children = size * each
		return it, b, true
	}
	if !number {
		it.payload = b[:size]
	}
	return it, b[size:], true
}

// isMsgpack reports whether b is exactly one value, within MaxNesting, whose strings are UTF-8.
func isMsgpack(b []byte) bool {
	rest, ok := skipValue(b, 0)
	return ok && len(rest) == 0
}

func skipValue(b []byte, depth int) (rest []byte, ok bool) {
	if len(b) == 0 || depth > MaxNesting {
		return nil, false
	}
	it, rest, ok := nextItem(b)
	ok = ok && (!it.text || utf8.Valid(it.payload))
	for n := 0; ok && n < it.children; n++ {
		rest, ok = skipValue(rest, depth+1)
	}
	return rest, ok
}

// msgpack walks strings, binaries and extensions in the same way, because LangGraph nests msgpack in
// extensions.
func (w *walker) msgpack(b []byte, layer int) {
	for len(b) > 0 {
		var it item
		it, b, _ = nextItem(b)
		w.payload(it.payload, layer+1)
	}
}
